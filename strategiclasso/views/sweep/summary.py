"""A sweep with its replicates pooled, and the place of each key in tables and figures."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.sweep.grid import Label
from strategiclasso.studies.sweep.study import FAILED, Sweep

_MEANS = ("truthful_loss", "share_gaining", "lambda", "model_size", "deviation_rate")


def shown(value: Label) -> str:
    """A varied value."""
    if isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else f"{value:,.6g}"


def paper_name(key: str, scenario: Scenario, varied: Collection[str]) -> str:
    """A key as a paper would call it."""
    policy = scenario.statistician.chosen_policy
    fixed = policy and policy.name == "fixed" and "statistician.policy" not in varied
    if key == "statistician.policy.value" and fixed:
        return "λ"
    return key.removeprefix("world.").removeprefix("statistician.").removeprefix("users.*.")


def _like_groups_as_one(table: pd.DataFrame) -> pd.DataFrame:
    """Groups whose findings are the same in every cell keep one set of rows, with all names."""
    findings = {
        str(name): rows.drop(columns="group").reset_index(drop=True)
        for name, rows in table.groupby("group", sort=False)
    }
    like = {one: [k for k in findings if findings[k].equals(findings[one])] for one in findings}
    names = {one: ", ".join(same) for one, same in like.items() if same[0] == one}
    return table[table["group"].isin(names)].assign(group=lambda kept: kept["group"].map(names))


@dataclass(frozen=True, eq=False)
class Summary:
    """Regret as a share of the stake, and the verdict of most replicates, at each point."""

    sweep: Sweep
    points: pd.DataFrame
    """A row for each point and group, in the grid's order."""

    @classmethod
    def of(cls, sweep: Sweep) -> Summary:
        """Pool the replicates that did not fail."""
        table = _like_groups_as_one(sweep.table)
        stake = table["stake"].where(table["stake"] > 0)
        cells = table.assign(
            lower=table["regret_lower"] / stake,
            upper=table["regret_upper"] / stake,
            allowed=table["threshold"] / stake,
            variance=table["truthful_loss_se"] ** 2,
            useless=(table["uninformative"] | table["worse_than_constant"]).astype(float),
            finished=table["verdict"] != FAILED,
            honest=table["verdict"] == "equilibrium",
            lying=table["verdict"] == "not_equilibrium",
        )
        pooled = cells.groupby([*sweep.vary, "group"], sort=False)
        means = ["lower", "upper", "allowed", "variance", "useless"]
        means += [name for name in _MEANS if name in cells and name not in sweep.vary]
        points = pooled[means].mean().join(pooled[["finished", "honest", "lying"]].sum())
        half = points["finished"] / 2
        points["verdict"] = np.select(
            [half == 0, points["honest"] > half, points["lying"] > half],
            [FAILED, "equilibrium", "not_equilibrium"],
            "undecided",
        )
        points["useless"] = points["useless"] >= 0.5
        points["truthful_loss_se"] = np.sqrt(points["variance"] / points["finished"])
        return cls(sweep, points.reset_index())

    @property
    def varies_tolerance(self) -> bool:
        """Whether the tolerance is among the keys."""
        return any(key.startswith("tolerance") for key in self.sweep.vary)

    def numeric(self, key: str) -> bool:
        """Whether the key's values are numbers."""
        return not isinstance(self.sweep.vary[key][0], str)

    @property
    def across(self) -> str | None:
        """The key whose values are compared side by side: the last choice, else the last key."""
        keys = [key for key, values in self.sweep.vary.items() if len(values) > 1]
        choices = [key for key in keys if not self.numeric(key)]
        return (choices or keys)[-1] if len(keys) > 1 else None

    @property
    def down(self) -> list[str]:
        """The other keys, in the order given."""
        return [key for key in self.sweep.vary if key != self.across]

    @property
    def along(self) -> str:
        """The key on a figure's horizontal axis: the first number that varies, if there is one."""
        return min(
            self.down, key=lambda key: (len(self.sweep.vary[key]) == 1, not self.numeric(key))
        )

    @property
    def groups(self) -> list[str]:
        """The groups' names."""
        return list(self.points["group"].unique())

    def name(self, key: str) -> str:
        """A key as a paper would call it."""
        return paper_name(key, self.sweep.scenario, self.sweep.vary)

    def setting(self, key: str, value: Label) -> str:
        """`n = 100`, or a choice's own name."""
        bare = isinstance(value, str) and value not in ("true", "false")
        return shown(value) if bare else f"{self.name(key)} = {shown(value)}"

    @property
    def finding(self) -> str:
        """At how many points every group tells the truth, and at how many some group lies."""
        verdicts = self.verdicts
        useless = self.points.groupby(list(self.sweep.vary), sort=False)["useless"].any()
        hollow = int((useless & (verdicts == "equilibrium")).sum())
        said = {
            "equilibrium": "truth-telling is an equilibrium at {}"
            + f" ({hollow:,} without a useful model)" * bool(hollow),
            "not_equilibrium": "lying pays at {}",
            "undecided": "the verdict is undecided at {}",
            FAILED: "{} failed",
        }
        parts: list[str] = []
        for verdict, words in said.items():
            if count := int((verdicts == verdict).sum()):
                parts.append(
                    words.format(f"{count:,}" + f" of {len(verdicts):,} points" * (not parts))
                )
        sentence = "; ".join(parts)
        return sentence[0].upper() + sentence[1:]

    @property
    def verdicts(self) -> pd.Series:
        """Each point's verdict for all groups together."""
        order = pd.CategoricalDtype([FAILED, "not_equilibrium", "undecided", "equilibrium"], True)
        ranked = self.points.astype({"verdict": order})
        return ranked.groupby(list(self.sweep.vary), sort=False)["verdict"].min()
