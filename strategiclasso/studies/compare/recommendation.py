"""Which statistician to adopt, by a stated rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from strategiclasso.equilibrium.verdict import GameVerdict
from strategiclasso.response.estimate import Estimate
from strategiclasso.scenario import files
from strategiclasso.scenario.scenario import Scenario

RULE = (
    "Of the useful models (informative, and no worse than a constant), take the most accurate one "
    "under which truth-telling is a certified equilibrium. If there is none, take the most "
    "accurate of the undecided ones under which lying gains no more than now or, failing that, of "
    "those under which it gains least. Paired tests tell ties, and the scenario's own "
    "statistician wins them."
)
RULE_AFTER_LYING = (
    "Users want a high or a low prediction, so take the model whose error is least after they have "
    "lied. Paired tests tell ties, and the scenario's own statistician wins them."
)


@dataclass(frozen=True)
class Contender:
    """One statistician, and the verdict on her."""

    name: str
    """As typed."""
    statistician: str
    """Spelled out, as `estimator:policy`."""
    estimator: str
    proxied: bool
    unit_free: bool
    lines: str | None
    """The `[statistician]` table that adopts her; None where she holds a Python object."""
    current: bool
    """Whether she is the scenario's own statistician."""
    judgement: GameVerdict

    @classmethod
    def of(cls, name: str, entered: Scenario, own: Scenario, judgement: GameVerdict) -> Contender:
        """The contender who plays in `entered`, a copy of `own` with another statistician."""
        options = entered.statistician
        spelled = options.model_copy(update={"policy": options.chosen_policy})
        named = spelled.model_dump(mode="json", include={"estimator"})
        table = named | spelled.model_dump(mode="json", exclude_defaults=True)
        if isinstance(proxy := table.get("proxy"), dict | str):
            table["proxy"] = isinstance(proxy, str) or {k: proxy[k] for k in proxy if k != "kind"}
        writable = '"python_object"' not in (lines := files.write({"statistician": table}))
        return cls(
            name=name,
            statistician=options.label,
            estimator=options.estimator.label,
            proxied=options.proxy is not None,
            unit_free=all(part.unit_free for part in options.parts),
            lines=lines if writable else None,
            current=options.label == own.statistician.label
            and (writable or options.parts == own.statistician.parts),
            judgement=judgement,
        )

    @property
    def loss(self) -> Estimate:
        """The squared error of honest users' predictions, averaged over the groups."""
        by_group = [group.squared_error.blocks for group in self.judgement.groups]
        return Estimate.of(np.mean(by_group, axis=0))

    @property
    def error_after_lying(self) -> Estimate | None:
        """The same once users tell their best lies. None in results of format 1."""
        by_group = [group.error_after_lying for group in self.judgement.groups]
        known = [each.blocks for each in by_group if each]
        return Estimate.of(np.mean(known, axis=0)) if known else None

    @property
    def faces_climbers(self) -> bool:
        """Whether some of her users want a high or a low prediction."""
        return any(g.wants.partition("(")[0] in ("high", "low") for g in self.judgement.groups)

    @property
    def gain(self) -> Estimate:
        """The held-out gain by lying, as a share of the stake, in the group where it is largest."""
        groups = self.judgement.groups
        shares = [Estimate.of([x / (g.stake or np.inf) for x in g.gain.blocks]) for g in groups]
        return max(shares, key=lambda share: share.mean)


@dataclass(frozen=True)
class Recommendation:
    """The contender that `RULE` picks, and what she costs in accuracy."""

    choice: Contender
    most_accurate: Contender
    """The one with the least truthful loss, of all."""
    current: Contender | None
    """The scenario's own statistician, if she took part."""
    rule: str
    """The rule that picked her, in words."""

    @property
    def certified(self) -> bool:
        """Whether truth-telling is an equilibrium under the choice, and not just the nearest."""
        return self.choice.judgement.verdict == "equilibrium"

    @property
    def cost(self) -> Estimate:
        """The choice's truthful loss minus the most accurate contender's, paired."""
        return self.choice.loss - self.most_accurate.loss

    @property
    def change(self) -> Estimate | None:
        """The choice's truthful loss minus the current statistician's, paired."""
        return None if self.current is None else self.choice.loss - self.current.loss


def _least(
    contenders: list[Contender], measure: Callable[[Contender], Estimate]
) -> list[Contender]:
    """The one with the least mean, then those whose paired difference from her may be 0."""
    first, *rest = sorted(contenders, key=lambda each: measure(each).mean)
    return [first, *(c for c in rest if (measure(c) - measure(first)).interval.lower <= 0)]


def _most_honest(contenders: Sequence[Contender]) -> list[Contender]:
    useful = [each for each in contenders if each.judgement.useful]
    certified = [each for each in useful if each.judgement.verdict == "equilibrium"]
    now = [each.gain for each in useful if each.current]
    undecided = [
        each
        for each in useful
        if each.judgement.verdict == "undecided"
        and all((each.gain - gain).interval.lower <= 0 for gain in now)
    ]
    return useful and (certified or undecided or _least(useful, lambda each: each.gain))


def recommend(contenders: Sequence[Contender]) -> Recommendation | None:
    """Apply the rule to contenders who saw the same draws. None if no model is useful."""
    if contenders and contenders[0].faces_climbers:
        rule, tied = (
            RULE_AFTER_LYING,
            _least([*contenders], lambda c: c.error_after_lying or c.loss),
        )
    elif honest := _most_honest(contenders):
        rule, tied = RULE, _least(honest, lambda each: each.loss)
    else:
        return None
    choice = next((each for each in tied if each.current), tied[0])
    return Recommendation(
        choice,
        most_accurate=min([choice, *contenders], key=lambda each: each.loss.mean),
        current=next((each for each in [choice, *contenders] if each.current), None),
        rule=rule,
    )
