from dataclasses import replace

import pytest

import strategiclasso as sl
from strategiclasso.equilibrium.verdict import judge
from strategiclasso.views.verdict import statement
from tests import known

DOUBT = "The target is a sum of two columns."


def doubted(scenario):
    return judge(replace(scenario.game(), doubts=(DOUBT,)), budget=2000)[0]


def test_a_doubt_of_the_game_stops_a_certificate_and_is_given_as_the_reason():
    scenario = known.truthful()[0]
    assert judge(scenario.game(), budget=2000)[0].verdict == "equilibrium"
    judgement = doubted(scenario)
    assert (judgement.verdict, judgement.fits_needed) == ("undecided", None)
    assert judgement.groups[0].doubts == (DOUBT,)
    assert DOUBT in statement(judgement)


def test_a_doubt_does_not_excuse_a_lie_that_pays():
    assert doubted(known.free()[0]).verdict == "not_equilibrium"


def test_no_fits_are_spent_on_a_certificate_that_cannot_come():
    game = replace(known.truthful()[0].game(), doubts=(DOUBT,))
    assert judge(game, budget=64_000)[0].fits == 2000


@pytest.mark.parametrize(
    "study",
    [
        sl.check,
        lambda scenario: sl.run(scenario.replace({"rounds": 1})),
        lambda scenario: sl.sweep(scenario, {"seed": [0, 1]}, jobs=1),
        lambda scenario: sl.compare(scenario, ["ridge:fixed(value=0.1)"], fits=2000),
    ],
    ids=["check", "run", "sweep", "compare"],
)
def test_every_view_gives_the_reason(study, monkeypatch):
    game = sl.Scenario.game
    monkeypatch.setattr(sl.Scenario, "game", lambda *a: replace(game(*a), doubts=(DOUBT,)))
    assert DOUBT in " ".join(str(study(known.truthful()[0])).split())
