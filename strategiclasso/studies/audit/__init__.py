"""`audit`: who would gain by lying to a model of my table, and through which fields?"""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from strategiclasso.incentives.finding import Finding, Verdict
from strategiclasso.incentives.regret import Bracket
from strategiclasso.incentives.verdict import (
    FEWEST_FITS,
    FITS_TO_CERTIFY,
    Judgement,
    check_fits,
    judge,
)
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.scenario.table.findings import findings
from strategiclasso.scenario.table.options import REFERENCES
from strategiclasso.studies.audit.fields import Anatomy, anatomy
from strategiclasso.studies.audit.scenario import GROUP, audit_scenario
from strategiclasso.studies.check import finding_row
from strategiclasso.studies.compare.field import chosen_field
from strategiclasso.studies.compare.race import race
from strategiclasso.studies.compare.recommendation import Contender, Recommendation, recommend
from strategiclasso.studies.result import Result
from strategiclasso.world.tabular import TableWorld

_SIDE_CELLS = 40_000_000  # in all the samples of one figure that the gate does not rest on
_FEWEST_SIDE_FITS = 128
_RIVALS = ("lasso:cv", "post_lasso:cv", "post_lasso:ebic", "ridge:cv", "ols")


@dataclass(frozen=True)
class Reference:
    """What follows if one fit to the whole table is the truth."""

    name: str
    size: int
    """Its non-zero coefficients."""
    noise: float
    """The root mean square of its noise, in the target's units."""
    judgement: Judgement
    """On users who are as uncertain about β as the table leaves them."""
    informed: Finding
    """On users who know β: the worst case."""

    @decision
    def passes_gate(self) -> bool:
        """Whether there is anything to predict, and truth-telling holds under a useful model."""
        return self.size > 0 and self.judgement.passes_gate


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """The game on a user's own table. Anatomy and contenders are under the first reference."""

    command: ClassVar[str] = "audit"
    scenario: Scenario
    target: str
    rows: int
    references: tuple[Reference, ...]
    anatomy: Anatomy
    contenders: tuple[Contender, ...]
    """The audited statistician, then her rivals. Empty if she passes or nothing predicts."""
    left_out: dict[str, str]
    warnings: tuple[str, ...]
    """Columns that give the target away, and references that find nothing to predict from."""
    notes: tuple[str, ...]
    """What was done to the table."""

    @property
    def references_agree(self) -> bool:
        """Whether both references give the same verdict."""
        return len({each.judgement.verdict for each in self.references}) == 1

    @decision
    def verdict(self) -> Verdict:
        """The verdict on uncertain users; `undecided` unless both references give it."""
        return self.references[0].judgement.verdict if self.references_agree else "undecided"

    @decision
    def passes_gate(self) -> bool:
        """Whether truth-telling is an equilibrium of a useful model under both references."""
        return all(each.passes_gate for each in self.references)

    @property
    def groups(self) -> tuple[Finding, Finding]:
        """Uncertain users and informed ones, under the first reference."""
        return self.references[0].judgement.groups[0], self.references[0].informed

    @decision
    def recommendation(self) -> Recommendation | None:
        """The contender to adopt; None if none is useful, or none was tried."""
        return recommend(self.contenders)

    @property
    def recommended(self) -> str | None:
        """The statistician to use, as `estimator:policy`; None if none is useful."""
        if not self.contenders:
            return self.scenario.statistician.label if self.passes_gate else None
        best = self.recommendation
        return best.choice.name if best else None

    @property
    def table(self) -> pd.DataFrame:
        """A row for each reference and group."""
        return pd.DataFrame(
            {"reference": each.name} | finding_row(found)
            for each in self.references
            for found in (each.judgement.groups[0], each.informed)
        )

    @property
    def fields(self) -> pd.DataFrame:
        """A row for each field, by the size of its share of the gain."""
        frame = pd.DataFrame(
            asdict(part) | {"switch": " → ".join(part.switch)} for part in self.anatomy.fields
        )
        frame = frame.drop(columns=["low", "high", "sd"]).rename(columns={"name": "field"})
        return frame.astype({"gain_if_verified": float})

    @property
    def reports(self) -> pd.DataFrame:
        """The users who gain most: for each, a row of her truth and a row of her best report."""
        gainers = self.anatomy.gainers
        rows = [values for each in gainers for values in (each.lie.truth, each.lie.report)]
        labels = [each.row for each in gainers], ["truth", "report"]
        index = pd.MultiIndex.from_product(labels, names=["row", "told"])
        return pd.DataFrame(rows, index, [field.name for field in self.anatomy.fields])


def _under(scenario: Scenario, name: str, fits: int | None, side: int) -> tuple[Reference, Bracket]:
    scenario = scenario.replace({"world.table.reference": name})
    game = scenario.game()
    assert isinstance(game.world, TableWorld)
    progress.note(f"Taking a {name} fit to the whole table as the truth.")
    judgement, (evidence,) = judge(game, budget=scenario.budget, fits=fits)
    knowing = scenario.replace({"users.0.prior": "informed", "users.0.name": "informed"})
    worst, _ = judge(knowing.game(), budget=side, fits=side)
    size, noise = np.count_nonzero(game.world.beta), np.sqrt(np.mean(game.world.spread**2))
    return Reference(name, int(size), float(noise), judgement, worst.groups[0]), evidence


def _contenders(scenario: Scenario, fits: int) -> tuple[Contender, ...]:
    field = {scenario.statistician.label: scenario}
    for name in _RIVALS:
        with contextlib.suppress(InputError):  # not defined for so few rows or attributes
            field.setdefault(name, chosen_field(scenario, [name])[name])
    if fits < FITS_TO_CERTIFY:  # they certify nothing, so they need only rank
        fits = max(fits // 2, FEWEST_FITS)
    return race(scenario, field, fits, every_verdict=False)


def audit(
    table: pd.DataFrame | str | os.PathLike[str],
    target: str,
    *,
    estimator: Any = "lasso",
    policy: Any = None,
    lock: Sequence[str] = (),
    bounds: Mapping[str, Sequence[float | None]] | None = None,
    cost: Any = None,
    tolerance: float | None = None,
    seed: int | None = None,
    changes: Mapping[str, Any] | None = None,
    fits: int | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> Audit:
    """Play the game on a DataFrame or a file, whose column `target` the model predicts.

    `estimator` is a built-in one, or a scikit-learn regressor or Pipeline with affine predictions.
    `lock` lists fields that cannot be misreported, and `bounds` maps a number to its lowest and
    highest report. `cost` is a quadratic cost, or a group's `cost` table. `changes` sets dotted
    keys of the scenario. Other keywords are keys of `[world.table]`: `drop`, `categorical`,
    `numeric`, `missing`, `separator`, `decimal`, `header`, `sheet` and `encoding`.
    """
    if fits is not None:
        check_fits(fits)
    if not np.isscalar(target):
        raise InputError("the target is the name of a column of the table, not its values")
    given = {
        "statistician.policy": policy,
        f"users.{GROUP}.cost": {"quadratic": cost} if np.isscalar(cost) else cost,
        "tolerance": tolerance,
        "seed": seed,
    }
    given = {key: value for key, value in given.items() if value is not None} | dict(changes or {})
    with parallel.workers(jobs):
        reading["target"] = str(target)
        scenario = audit_scenario(table, reading, estimator, lock, bounds or {}, given)
        if policy is not None and scenario.statistician.chosen_policy is None:
            name = scenario.statistician.estimator.name
            raise InputError(f"the estimator '{name}' takes no policy; leave one of them out")
        options = scenario.world.table
        assert options is not None
        design = options.design
        warnings, collinear = findings(design)
        affordable = _SIDE_CELLS // (scenario.world.n * design.x.shape[1])
        side = min(max(affordable, _FEWEST_SIDE_FITS), FITS_TO_CERTIFY, fits or scenario.budget)
        names = sorted(REFERENCES, key=lambda name: name != options.reference)
        references, brackets = zip(*(_under(scenario, n, fits, side) for n in names), strict=True)
        settled = references[0].size == 0 or all(each.passes_gate for each in references)
        warnings += [
            f"The {each.name} reference finds no field that predicts '{design.target}'."
            for each in references
            if each.size == 0
        ]
        return Audit(
            scenario=scenario,
            target=design.target,
            rows=len(design.y),
            references=references,
            anatomy=anatomy(brackets[0], design, scenario.seed),
            contenders=() if settled else _contenders(scenario, side),
            left_out=design.left_out,
            warnings=tuple(warnings),
            notes=(*design.notes, *collinear),
        )
