"""The comparison, and its result."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from strategiclasso.equilibrium.verdict import check_fits
from strategiclasso.runtime import parallel, progress
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.options import under
from strategiclasso.scenario.events import Invasion
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.studies.check import verdict_row
from strategiclasso.studies.compare.contenders import Entries, default_contenders, named_contenders
from strategiclasso.studies.compare.curves import curve_rows
from strategiclasso.studies.compare.other_users import other_users_rows
from strategiclasso.studies.compare.paired import judge_paired
from strategiclasso.studies.compare.recommendation import Contender, Recommendation, recommend
from strategiclasso.studies.result import Result
from strategiclasso.studies.run import play

_CURVE_KEYS = ["estimator", "group", "lambda"]
_ROUND_KEYS = ["policy", "replicate", "round", "group"]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Several statisticians in one scenario."""

    command: ClassVar[str] = "compare"
    scenario: Scenario
    contenders: tuple[Contender, ...]
    curves: pd.DataFrame
    """A row for each estimator, group and fixed λ. Empty if left out."""
    rounds: pd.DataFrame
    """`run`'s table of rounds for each contender, who is named in `policy`. Empty if left out."""
    other_users: pd.DataFrame
    """Each contender against a `limited` and an `uncertain` group. Left out with the curves."""

    @property
    def played(self) -> bool:
        return not self.rounds.empty

    @property
    def fits(self) -> int:
        """The fits that every contender had under each prior."""
        return self.contenders[0].judgement.fits

    @decision
    def recommendation(self) -> Recommendation | None:
        """The contender to adopt; None if no model is useful."""
        return recommend(self.contenders)

    @property
    def reference(self) -> Contender:
        """The contender from whom differences are taken: the recommended one, else the first."""
        best = self.recommendation
        return best.choice if best else self.contenders[0]

    def deviation_rate(self, policy: str, group: str) -> float:
        """The share of the group that lies in the last round; NaN without rounds."""
        if self.rounds.empty:
            return float("nan")
        own = self.rounds[(self.rounds["policy"] == policy) & (self.rounds["group"] == group)]
        return float(own.groupby("replicate")["deviation_rate"].last().mean())

    @property
    def table(self) -> pd.DataFrame:
        """A row for each contender and group. Differences are from `reference`, and paired."""
        best, reference, rows = self.recommendation, self.reference.judgement.groups, []
        for each in self.contenders:
            for found, base in zip(each.judgement.groups, reference, strict=True):
                row = {"policy": each.name} | verdict_row(found)
                row["deviation_rate"] = self.deviation_rate(each.name, found.name)
                for name, difference in (
                    ("loss_difference", found.squared_error - base.squared_error),
                    ("gain_difference", found.gain - base.gain),
                ):
                    row[name] = difference.mean
                    row |= {f"{name}_{end}": at for end, at in vars(difference.interval).items()}
                row["recommended"] = best is not None and each is best.choice
                rows.append(row | {"statistician": each.statistician, "unit_free": each.unit_free})
        return pd.DataFrame(rows)


def _for_rounds(field: Mapping[str, Scenario]) -> dict[str, Scenario]:
    """The field, checked for play, and without the events that would replace a contender."""
    playing = {}
    for name, entered in field.items():
        kept = [
            event
            for event in entered.events
            if isinstance(event, Invasion) or not {"estimator", "policy"} & event.changes.keys()
        ]
        with under(f"contender '{name}'"):
            playing[name] = Schedule(entered.model_copy(update={"events": kept})).scenario
    return playing


def _played(field: Mapping[str, Scenario]) -> pd.DataFrame:
    tables = []
    with progress.task("Rounds", len(field)) as advance:
        for name, entered in field.items():
            with under(f"contender '{name}'"):
                tables.append(play(entered))
            tables[-1].insert(0, "policy", name)
            advance(1)
    return pd.concat(tables, ignore_index=True)


def compare(
    scenario: Scenario | str | os.PathLike[str],
    policies: Entries | None = None,
    *,
    fits: int | None = None,
    rounds: bool = True,
    curves: bool = True,
    jobs: int | None = None,
) -> Comparison:
    """Judge several statisticians on the same random draws, and recommend one.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    policies : list or dict, optional
        The contenders: texts such as `"cv"`, `"post_lasso:ebic"` or `"proxy:paper"`, policies,
        scikit-learn models, or tuples of such parts. A dict gives them names. By default the
        scenario's own statistician meets the usual alternatives.
    rounds, curves : bool
        Whether to play the rounds, and to trace regret along λ and for other kinds of user.
    fits, jobs : int, optional
        As for `check`.

    Returns
    -------
    Comparison
        `recommendation`, and the DataFrames `table`, `curves` and `rounds`.

    Examples
    --------
    >>> compared = sl.compare("design1", ["paper", "ebic"], fits=200, rounds=False, curves=False)
    >>> compared.recommendation.choice.name
    'ebic'
    """
    scenario = as_scenario(scenario)
    check_fits(scenario.budget if fits is None else fits)
    field = (
        default_contenders(scenario) if policies is None else named_contenders(scenario, policies)
    )
    playing = _for_rounds(field) if rounds else {}
    with parallel.workers(jobs):
        contenders = judge_paired(scenario, field, fits, every_verdict=policies is not None)
        linear = all(each.world.outcome in (None, "number") for each in field.values())
        rows = curve_rows(field, contenders) if curves and linear else []
        along = pd.DataFrame(rows) if rows else pd.DataFrame(columns=_CURVE_KEYS)
        others = pd.DataFrame(columns=["policy", "group"])
        affine = all(each.statistician.estimator.is_affine for each in field.values())
        if curves and linear and affine and not contenders[0].faces_climbers:
            others = pd.DataFrame(other_users_rows(field, contenders[0].judgement.fits))
        played = _played(playing) if rounds else pd.DataFrame(columns=_ROUND_KEYS)
    return Comparison(scenario, contenders, along, played, others)
