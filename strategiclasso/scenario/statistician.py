"""The `[statistician]` table."""

from typing import Annotated

from pydantic import Field

from strategiclasso.estimation import Estimator, Fitter, Policy, Procedure
from strategiclasso.incentives.game import Group
from strategiclasso.incentives.limits import Limits
from strategiclasso.runtime.kinds import Chosen
from strategiclasso.runtime.options import Options, Share, Whole, under
from strategiclasso.world import World


class StatisticianOptions(Options):
    """How the statistician fits, and how her sample changes over rounds."""

    estimator: Annotated[Estimator, Chosen] = Estimator.parse("lasso")
    """What she fits. From Python, also a scikit-learn regressor."""
    policy: Annotated[Policy, Chosen] | None = None
    """How she chooses λ. If left out: `paper` for a Lasso, `cv` for `ridge`. `ols` has no λ."""
    standardize: bool = True
    """Scale the columns before fitting."""
    intercept: bool = True
    """Fit an intercept."""
    growth: Whole = Field(0, ge=0)
    """The rows added to her sample in each round."""
    feedback: Share = 0.0
    """The share of her rows that are users, with their latest reports."""

    @property
    def chosen_policy(self) -> Policy | None:
        """The policy in force: the one named, else the estimator's own; None without a λ."""
        usual = self.estimator.default_policy
        return None if usual is None else self.policy or Policy.parse(usual)

    @property
    def label(self) -> str:
        """`estimator:policy`, as `compare` takes it."""
        parts = [self.estimator, self.chosen_policy]
        return ":".join(part.label for part in parts if part is not None)

    def require(self, world: World, n: int) -> Procedure:
        """Her procedure, checked against the size of her sample. Nothing is simulated."""
        with under("statistician.policy" if self.chosen_policy else "statistician.estimator"):
            procedure = Procedure(
                self.estimator, self.chosen_policy, self.standardize, self.intercept
            )
            procedure.require(n, world.p)
        return procedure

    def fitter(self, n: int, limits: Limits, groups: tuple[Group, ...], seed: int) -> Fitter:
        """How she turns a sample of n rows into predictions, facing these users."""
        return self.require(limits.world, n)
