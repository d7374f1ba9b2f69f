"""The `[[events]]` tables: what happens at the start of a round."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from strategiclasso.estimation import Policy
from strategiclasso.estimation.procedure import EstimatorChoice
from strategiclasso.game.rules import Replaced, ReportRule, Scaled, Shifted
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen, Kind
from strategiclasso.runtime.options import Number, Share, Whole


class Event(Kind):
    """Something that happens at the start of a round."""

    role: ClassVar[str] = "event"
    round: Whole = Field(0, ge=0)
    """The round, counted from 0."""

    @property
    def changes(self) -> dict[str, Any]:
        """The keys of `[statistician]` that it sets."""
        return {}

    @property
    def caption(self) -> str:
        """A few words for a figure."""
        return self.name


class Invasion(Event):
    """A share of the users start to tell one fixed lie.

    They keep it for that round, and then revise like the rest of their group unless stubborn.
    """

    kind: ClassVar[str] = "invasion"
    share: Share = 0.3
    """The share of users who turn invader, drawn at random."""
    group: str | None = None
    """The group that they are drawn from; every group if left out."""
    lie: Literal["scale", "shift", "opt_out"] = "scale"
    """The family of their lie."""
    amount: Number = 3.0
    """The factor of `scale`, or what `shift` adds in the attributes' own units."""
    stubborn: bool = False
    """Whether they never revise."""

    @property
    def rule(self) -> ReportRule:
        """How the invaders report."""
        rules = {"scale": Scaled(self.amount), "shift": Shifted(self.amount), "opt_out": Replaced()}
        return rules[self.lie]

    @property
    def caption(self) -> str:
        return f"{100 * self.share:g}% invade"


class PolicyChange(Event):
    """The statistician changes her policy, her estimator or both."""

    kind: ClassVar[str] = "policy"
    policy: Annotated[Policy, Chosen] | None = None
    """Her new policy."""
    estimator: EstimatorChoice | None = None
    """Her new estimator."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.changes:
            raise InputError("a policy event needs a policy or an estimator")
        return self

    @property
    def changes(self) -> dict[str, Any]:
        named = {"estimator": self.estimator, "policy": self.policy}
        return {key: value for key, value in named.items() if value is not None}

    @property
    def caption(self) -> str:
        return "switch to " + ":".join(choice.label for choice in self.changes.values())


class SampleChange(Event):
    """The statistician's sample changes in size, or in its share of users' reports."""

    kind: ClassVar[str] = "sample"
    n: Whole | None = Field(None, ge=2)
    """Its rows in this round. `statistician.growth` goes on from there."""
    feedback: Share | None = None
    """The share of its rows that are users, from this round on."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.n is None and self.feedback is None:
            raise InputError("a sample event needs n or feedback")
        return self

    @property
    def changes(self) -> dict[str, Any]:
        return {} if self.feedback is None else {"feedback": self.feedback}

    @property
    def caption(self) -> str:
        named = {"n": self.n, "feedback": self.feedback}
        return ", ".join(
            f"{key} = {value:,.10g}" for key, value in named.items() if value is not None
        )
