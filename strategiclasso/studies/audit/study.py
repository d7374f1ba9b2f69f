"""`audit`: who would gain by lying to a model of my table, and through which fields?"""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from strategiclasso.equilibrium.group_verdict import GroupVerdict, Verdict
from strategiclasso.equilibrium.verdict import (
    FEWEST_FITS,
    FITS_TO_CERTIFY,
    FITS_TO_REFUTE,
    check_fits,
)
from strategiclasso.game.motives import High, Motive
from strategiclasso.game.tolerance import Tolerance
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario.keys import Setting, settings_of
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.audit.breakdown import GainBreakdown, anatomy
from strategiclasso.studies.audit.evidence import Evidence, gather
from strategiclasso.studies.audit.outlier import DecidingRow, oddities, suspect
from strategiclasso.studies.audit.scenario import as_lists, audit_scenario, checked_money
from strategiclasso.studies.audit.verification import Verification
from strategiclasso.studies.check import verdict_row
from strategiclasso.studies.compare.contenders import named_contenders
from strategiclasso.studies.compare.paired import judge_paired
from strategiclasso.studies.compare.recommendation import Contender, Recommendation, recommend
from strategiclasso.studies.result import Result
from strategiclasso.tables.design import Design
from strategiclasso.tables.findings import collinear
lazy from strategiclasso.runtime.progress_bars import shown_anyway

_SIDE_CELLS = 40_000_000  # in all the samples of one figure that the gate does not rest on
_FEWEST_SIDE_FITS = 64
_RIVALS = ("lasso:cv", "post_lasso:cv", "post_lasso:ebic", "ridge:cv", "ols")
_RIVALS_IF_CLIMBING = ("lasso:cv", "ridge:cv", "strategic_lasso")


@dataclass(frozen=True, repr=False, kw_only=True)
class Audit(Result, Evidence):
    """The game on a user's own table. Its lies and contenders are under the first reference."""

    command: ClassVar[str] = "audit"
    scenario: Scenario
    target: str
    rows: int
    anatomy: GainBreakdown
    contenders: tuple[Contender, ...]
    """The audited statistician, then her rivals. Empty where no other policy could help."""
    left_out: dict[str, str]
    warnings: tuple[str, ...]
    """Columns that give the target away, and references that find nothing to predict from."""
    notes: tuple[str, ...]
    """What was done to the table."""
    deciding_row: DecidingRow | None

    @decision
    def verdict(self) -> Verdict:
        """The verdict of all the evidence. An equilibrium that one row decides is `undecided`."""
        fragile = self.deciding_row and self.joint_verdict == "equilibrium"
        return "undecided" if fragile else self.joint_verdict

    @decision
    def passes_gate(self) -> bool:
        """Whether truth-telling is an equilibrium, and the model useful under every reference."""
        return self.verdict == "equilibrium" and all(each.useful for each in self.references)

    @property
    def groups(self) -> tuple[GroupVerdict, GroupVerdict]:
        """Uncertain users and informed ones, under the first reference."""
        first = self.references[0]
        assert first.informed is not None
        return first.judgement.groups[0], first.informed

    @property
    def motive(self) -> Motive:
        """What the users want."""
        return self.scenario.users[0].wants

    @property
    def verification(self) -> Verification | None:
        """Which fields to verify. None in results of format 1."""
        return self.anatomy.verification

    @decision
    def recommendation(self) -> Recommendation | None:
        """The contender to adopt; None if none is useful, or none was tried."""
        return recommend(self.contenders)

    @property
    def recommended(self) -> str | None:
        """The statistician to use, as `estimator:policy`; None if none is useful."""
        if not self.contenders:
            return self.scenario.statistician.label if self.statistician_passes else None
        best = self.recommendation
        return best.choice.name if best else None

    @property
    def table(self) -> pd.DataFrame:
        """A row for each reference and group."""
        return pd.DataFrame(
            {"reference": each.name} | verdict_row(found)
            for each in self.references
            for found in (each.judgement.groups[0], each.informed)
            if found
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


def _deciding_row(
    design: Design, verdict: Verdict, without: Callable[[str], Evidence]
) -> DecidingRow | None:
    if (place := suspect(design)) is None:
        return None
    row = str(design.rows[place])
    progress.note(f"Row {row} stands out. Judging the table without it.")
    try:
        other = without(row).joint_verdict
    except InputError:  # too few rows are left, or a field that an option names is now constant
        return None
    return DecidingRow(row, oddities(design, place), other) if other != verdict else None


def _contenders(scenario: Scenario, fits: int) -> tuple[Contender, ...]:
    field = {scenario.statistician.label: scenario}
    climbing = isinstance(scenario.users[0].wants, High)
    if climbing:  # they are ranked by their errors, which few fits show
        fits = min(fits, 4 * FEWEST_FITS)
    for name in _RIVALS_IF_CLIMBING if climbing else _RIVALS:
        with contextlib.suppress(InputError):  # not defined for so few rows or attributes
            field.setdefault(name, named_contenders(scenario, [name])[name])
    if fits < FITS_TO_CERTIFY:  # they certify nothing, so they need only rank
        fits = max(fits // 2, FEWEST_FITS)
    return judge_paired(scenario, field, fits, every_verdict=False)


def audit(
    table: pd.DataFrame | str | os.PathLike[str],
    target: str,
    *,
    estimator: Any = None,
    policy: Any = None,
    lock: Sequence[str] = (),
    bounds: Mapping[str, Sequence[float | None]] | None = None,
    wants: Any = None,
    cost: Any = None,
    directions: Mapping[str, str] | None = None,
    prices: Mapping[str, float] | None = None,
    spend: float | None = None,
    tolerance: Tolerance | None = None,
    seed: int | None = None,
    changes: Mapping[str, Any] | None = None,
    fits: int | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> Audit:
    """Say who would gain by lying to a model of a table, and through which fields.

    Parameters
    ----------
    table : DataFrame or path
        A pandas, polars or other frame, or a file.
    target : str
        The column that the model predicts.
    estimator : str or scikit-learn model, optional
        `lasso` by default. A fitted model is also judged as it stands; a `FrozenEstimator` only so.
    policy : str or Policy, optional
        How λ is chosen; `cv` by default.
    lock : list of str
        Fields that cannot be misreported.
    bounds : dict, optional
        From a field to its lowest and highest report.
    wants : str or Motive, optional
        What users want, such as `"low"` or `"bias(amount=2)"`; `accuracy` by default.
    cost : float or dict, optional
        A quadratic cost, or a group's `cost` table, such as `{"fixed": {"smoker": 5000}}`.
    directions : dict, optional
        From a field to `"up"` or `"down"`, the only way in which it can be misreported.
    prices, spend : optional
        What verifying each field costs, and the most to spend. The best set is then found.
    tolerance, seed : optional
        As the scenario's keys of these names.
    changes : dict, optional
        Any other dotted keys of the scenario, with their values.
    fits, jobs : int, optional
        As for `check`.
    **reading
        Keys of `[world.table]`: `drop`, `private`, `person`, `accept`, `skip_rows`, `categorical`,
        `numeric`, `missing`, `separator`, `decimal`, `header`, `sheet` and `encoding`.

    Returns
    -------
    Audit
        `verdict`, `passes_gate`, `observed`, and the DataFrames `table`, `fields` and `reports`.

    Examples
    --------
    >>> x = np.random.default_rng(0).uniform(size=300)
    >>> sl.audit(pd.DataFrame({"x": x, "y": np.exp(5 * x)}), "y").verdict
    'not_equilibrium'
    """
    if fits is not None:
        check_fits(fits)
    if not np.isscalar(target):
        raise InputError("the target is the name of a column of the table, not its values")
    given = [
        Setting.of("statistician.policy", policy, "--policy"),
        Setting.of("users.0.cost", {"quadratic": cost} if np.isscalar(cost) else cost, "--cost"),
        Setting.of("users.0.wants", wants, "--wants"),
        Setting.of("reports.directions", dict(directions or {}) or None, "--direction"),
        Setting.of("tolerance", tolerance, "--tolerance"),
        Setting.of("seed", seed, "--seed"),
    ]
    given = [each for each in given if each.value is not None] + settings_of(changes or {})
    reading = as_lists(reading) | {"target": str(target)}

    def without(row: str) -> Evidence:
        assert scenario.world.table is not None
        fewer = reading | {"skip_rows": [*scenario.world.table.skip_rows, row]}
        others = [each for each in given if each.path[-1] != "skip_rows"]
        changed = audit_scenario(table, fewer, estimator, lock, bounds or {}, others)
        return gather(*changed, fits, FEWEST_FITS)[0]

    slow = hasattr(estimator, "fit") or "boosting" in str(estimator)
    with parallel.workers(jobs), shown_anyway() if slow else contextlib.nullcontext():
        scenario, fitted = audit_scenario(table, reading, estimator, lock, bounds or {}, given)
        design, money = scenario.world.design, checked_money(scenario, prices, spend)
        affine = scenario.statistician.estimator.is_affine
        affordable = _SIDE_CELLS // (scenario.world.n * design.x.shape[1])
        if scenario.statistician.estimator.holds_gil:  # milliseconds a fit, however small
            affordable = min(affordable, FITS_TO_REFUTE)
        side = min(max(affordable, _FEWEST_SIDE_FITS), FITS_TO_CERTIFY, fits or scenario.budget)
        evidence, bracket = gather(scenario, fitted, fits, side if affine else FEWEST_FITS)
        unpredicted = [
            f"The {each.name} reference finds no field that predicts '{design.target}'."
            for each in evidence.references
            if each.size == 0
        ]
        settled = evidence.statistician_passes or evidence.beyond_linear
        settled |= evidence.references[0].size == 0 or bracket.split.held_out.asks_models
        threshold = evidence.references[0].judgement.groups[0].threshold
        return Audit(
            **vars(evidence),
            scenario=scenario,
            target=design.target,
            rows=len(design.y),
            anatomy=anatomy(bracket, design, scenario.seed, threshold, money),
            contenders=() if settled else _contenders(scenario, side),
            left_out=design.left_out,
            warnings=(*evidence.leaks, *unpredicted),
            notes=(*design.notes, *collinear(design)),
            deciding_row=_deciding_row(design, evidence.joint_verdict, without),
        )
