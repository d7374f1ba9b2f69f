import gc
import itertools
import os
import shutil
import tracemalloc

import numpy as np
import pytest

import strategiclasso as sl
from strategiclasso.equilibrium.verdict import judge
from strategiclasso.studies.sweep import cells, store
from tests.every_command import assert_same, people, small
from tests.processes import contents, files_limited_to

SIZES = {"world.n": [20, 30, 40]}


@pytest.fixture
def checked(monkeypatch):
    """The n of each cell that is computed."""
    sizes = []

    def counted(game, **options):
        sizes.append(game.experiment.n)
        return judge(game, **options)

    monkeypatch.setattr(cells, "judge", counted)
    monkeypatch.setattr(cells, "_WORTH_PROCESSES", np.inf)
    return sizes


def test_each_cell_is_the_check_of_its_own_scenario_and_seed():
    vary = {"world.n": np.array([20, 40]), "statistician.policy": ["fixed(value=0.1)", "ebic"]}
    table = sl.sweep(small(seed=5), vary, replicates=2, fits=40, jobs=1).table
    grid = list(itertools.product(*vary.values(), [5, 6]))
    assert list(table[[*vary, "seed"]].itertuples(index=False)) == grid
    for row, values in zip(table.to_dict("records"), grid, strict=True):
        scenario = small().replace(dict(zip([*vary, "seed"], values, strict=True)))
        assert sl.check(scenario, fits=40).table.iloc[0].to_dict().items() <= row.items()


def test_the_bounds_hold_the_regret_that_enumeration_gives():
    vary = {"statistician.policy.value": [0.125, 0.5, 1.25]}
    table = sl.sweep("two_point", vary, jobs=1).table
    assert list(table["verdict"]) == ["equilibrium", "not_equilibrium", "equilibrium"]
    assert table["regret_lower"][1] <= 3 / 16 <= table["regret_upper"][1]  # half gain 3/8


def test_with_rounds_a_cell_has_the_last_round_of_its_run():
    scenario = small(statistician={"growth": 5})
    row = sl.sweep(scenario, {"rounds": [2, 4]}, rounds=True, jobs=1).table.iloc[1]
    played = sl.run(scenario.replace({"rounds": 4}))
    assert (row["last_n"], row["ending"]) == (30 + 3 * 5, played.ending)
    assert row["loss"] == played.rounds["loss"].iloc[-1]
    assert row["regret_upper"] == played.last.groups[0].regret.upper


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"world.n": [20], "world.nn": [1]}, {}, "did you mean 'n'"),
        ({"statistician.policy": ["cv", "papr"]}, {}, "did you mean 'paper'"),
        ({"users.nobody.count": [1]}, {}, "there is no 'nobody'"),
        ({"world.n": [20, "many"]}, {}, "world.n: should be"),
        ({"world.n": [20, 20.0]}, {}, "listed twice"),
        ({"world.n": []}, {}, "no values"),
        ({"statistician.policy": "cv"}, {}, "expected a list"),
        ({}, {}, "name the keys"),
        ({"world.n": itertools.count(2)}, {}, "the limit is 100,000"),
        ({"seed": [1, 2]}, {"replicates": 2}, "vary the seed or replicate"),
        (SIZES, {"replicates": 0}, "replicates should be"),
        (SIZES, {"fits": 1}, "fits should be"),
    ],
)
def test_bad_input_is_one_error_before_any_work(checked, vary, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.sweep(small(), vary, **options)
    assert not checked


def test_a_choice_is_made_before_its_options_are_set():
    vary = {"statistician.policy.value": [0.1, 0.3], "statistician.policy": ["fixed"]}
    assert list(sl.sweep(small(), vary, jobs=1).table["lambda"]) == pytest.approx([0.1, 0.3])


def test_a_failed_cell_is_recorded_and_tried_again(checked, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        counted = cells.judge
        patch.setattr(
            cells, "judge", lambda g, **o: bytes(2**62) if g.experiment.n == 30 else counted(g, **o)
        )
        first = sl.sweep(small(), SIZES, store=tmp_path / "cells")
    assert first.failures.to_numpy().tolist() == [[30, 0, "MemoryError"]]
    assert list(first.table["verdict"] == "failed") == [False, True, False]
    assert_same(first, sl.load(first.save(tmp_path)))
    resumed = sl.sweep(small(), SIZES, store=tmp_path / "cells")
    assert checked == [20, 40, 30]
    assert_same(resumed, sl.sweep(small(), SIZES))


def test_keys_that_do_not_fit_together_fail_their_own_cells_only():
    scenario = small(statistician={"estimator": "ols"})
    (error,) = sl.sweep(scenario, {"world.n": [2, 30]}, jobs=1).failures["error"]
    assert "'ols' needs at least" in error
    with pytest.raises(sl.InputError, match="every cell failed"):
        sl.sweep(scenario, {"world.n": [2]})


def test_processes_give_the_same_numbers_and_outlive_a_cell_that_kills_one(monkeypatch):
    class Fatal(sl.Policy):
        def choose(self, samples):
            return os._exit(1) if samples.n == 21 else 0.1

    monkeypatch.setattr(cells, "_WORTH_PROCESSES", 0)
    swept = sl.sweep(small(statistician={"policy": Fatal()}), {"world.n": [20, 22, 21]}, jobs=2)
    assert "worker was killed" in swept.table["error"][2]
    here = sl.sweep(small(statistician={"policy": "fixed(value=0.1)"}), {"world.n": [20, 22]})
    assert list(swept.table["regret_upper"][:2]) == list(here.table["regret_upper"])


@pytest.mark.parametrize(
    "damage", [lambda text: text[:99], lambda text: "", lambda text: text.replace("0.", "1.")]
)
def test_only_a_damaged_cell_is_computed_again(checked, tmp_path, damage):
    whole = sl.sweep(small(), SIZES, store=tmp_path)
    before, victim = contents(tmp_path), next(tmp_path.iterdir())
    victim.write_text(damage(victim.read_text()))
    assert_same(whole, sl.sweep(small(), SIZES, store=tmp_path))
    assert (len(checked), contents(tmp_path)) == (4, before)


def test_a_full_disk_loses_no_finished_cell(checked, tmp_path):
    sl.sweep(small(), {"world.n": [20]}, store=tmp_path)
    before = contents(tmp_path)
    with files_limited_to(100), pytest.raises(sl.InputError, match="cannot store a cell"):
        sl.sweep(small(), SIZES, store=tmp_path)
    assert contents(tmp_path) == before
    resumed = sl.sweep(small(), SIZES, store=tmp_path)
    assert checked == [20, 30, 30, 40]
    assert_same(resumed, sl.sweep(small(), SIZES))


def test_a_cell_is_reused_only_if_nothing_that_determines_it_has_changed(tmp_path, monkeypatch):
    def cells_after(scenario, vary=None, **options):
        sl.sweep(scenario, vary or {"world.n": [30]}, store=tmp_path, **options)
        return len(contents(tmp_path))

    assert cells_after(small()) == cells_after(small(), {"tolerance": [0.01]}) == 1
    assert cells_after(small(seed=1)) == cells_after(small(), replicates=2) == 2
    assert cells_after(small().replace({"users.0.cost.quadratic": 0.1})) == 3
    assert cells_after(small(), fits=48) == 4
    assert cells_after(small(), rounds=True) == 5
    monkeypatch.setattr(store, "fingerprint", lambda: "edited code")
    assert cells_after(small()) == 6


def test_a_table_counts_by_its_content_and_not_its_path(checked, tmp_path):
    def swept(name):
        world = {"table": {"path": tmp_path / name, "target": "spend"}}
        scenario = small(world=world, statistician={"policy": "ebic"})
        sl.sweep(scenario, {"world.n": [30]}, store=tmp_path / "cells")
        return len(checked)

    people().to_csv(tmp_path / "a.csv", index=False)
    shutil.copy(tmp_path / "a.csv", tmp_path / "b.csv")
    assert swept("a.csv") == swept("b.csv") == 1
    people(seed=1).to_csv(tmp_path / "b.csv", index=False)
    assert swept("b.csv") == 2


def test_a_cell_with_a_python_object_is_never_stored(tmp_path):
    class Own(sl.Policy):
        value: float

        def choose(self, samples):
            return self.value

    vary = {"statistician.policy": [Own(value=0.1), Own(value=0.2), "paper"]}
    swept = sl.sweep(small(), vary, store=tmp_path, jobs=1)
    assert swept.vary["statistician.policy"] == ("Own(value=0.1)", "Own(value=0.2)", "paper")
    assert len(contents(tmp_path)) == 1


@pytest.mark.parametrize("rounds", [False, True])
def test_a_finished_cell_leaves_no_arrays_behind(rounds):
    def kept(cells):
        gc.collect()
        gc.disable()  # so that reference cycles show too
        tracemalloc.start()
        try:
            sl.sweep(small(), {"seed": range(cells)}, rounds=rounds, jobs=1)
            arrays = tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)
            return sum(
                each.size for each in tracemalloc.take_snapshot().filter_traces([arrays]).traces
            )
        finally:
            tracemalloc.stop()
            gc.enable()

    kept(1)  # fills the caches
    assert kept(6) < 2048 * 7 * 8  # the users of one cell


def test_a_huge_sweep_starts_at_once_and_still_refuses_a_bad_value(monkeypatch, tmp_path):
    def stop(*_, **__):
        raise KeyboardInterrupt

    built, inputs = [], cells.Work.inputs
    monkeypatch.setattr(cells.Work, "inputs", lambda *given: built.append(1) or inputs(*given))
    monkeypatch.setattr(cells, "judge", stop)
    vary = {"world.n": range(100, 400), "seed": range(300)}
    with pytest.raises(KeyboardInterrupt):
        sl.sweep("design1", vary, store=tmp_path)
    assert len(built) == 300
    with pytest.raises(sl.InputError, match="seed"):
        sl.sweep("design1", vary | {"seed": [*range(299), "last"]})
