"""Priors: what a user believes about β."""

from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen, Kind
from strategiclasso.runtime.options import (
    NonNegative,
    Numbers,
    Share,
    Spreads,
    Whole,
    check_probabilities,
    for_each,
    normalised,
)
from strategiclasso.runtime.seeds import stream
from strategiclasso.world import variates
from strategiclasso.world.coefficients import Coefficients, PaperCoefficients, effects, resolve
from strategiclasso.world.world import World

_DRAWS_FOR_MOMENTS, _DRAWS_FOR_IDEALS = 20_000, 64
_USERS_FOR_MOMENTS, _NUMBERS_FOR_MOMENTS = 20_000, 1_000_000


class Prior(Kind):
    """A belief about β. Subclass it and define `draw` to add your own.

    Examples
    --------
    >>> class SignsOnly(sl.Prior):
    ...     def draw(self, beta, rng, count):
    ...         return np.sign(beta) * rng.exponential(size=(count, len(beta)))
    >>> sl.Scenario(users={"prior": SignsOnly()}).users[0].prior.name
    'SignsOnly'
    """

    role: ClassVar[str] = "prior"

    def draw(self, beta: Floats, rng: np.random.Generator, count: int) -> Floats:
        """Draw from the belief.

        Parameters
        ----------
        beta : ndarray of shape (p,)
            The world's true coefficients.
        rng : Generator
            The only source of randomness, so that results repeat.
        count : int
            The number of draws.

        Returns
        -------
        ndarray of shape (count, p)
        """
        raise InputError(f"the prior {self.name} should define draw(beta, rng, count)")

    def coefficients(self, world: World, rng: np.random.Generator, count: int) -> Floats:
        """`count` coefficient vectors: draws of β, each followed by the known intercept."""
        draws = np.asarray(self.draw(world.beta.copy(), rng, count), dtype=float)
        if draws.shape != (count, world.p) or not np.isfinite(draws).all():
            raise InputError(
                f"the prior {self.name} should draw finite numbers in the shape "
                f"{(count, world.p)} (got the shape {draws.shape})"
            )
        return np.column_stack([draws, np.full(count, world.intercept)])

    def moments(self, world: World) -> tuple[Floats, Floats]:
        """The mean and covariance of the coefficient vector, estimated unless overridden."""
        draws = self.coefficients(world, stream(0, "prior"), _DRAWS_FOR_MOMENTS)
        return draws.mean(axis=0), np.cov(draws - draws[0], rowvar=False)

    def ideal_variance(self, world: World) -> float:
        """The variance of the ideal option, over users and this prior."""
        if not world.outcomes.is_linear:
            return float(sampled_ideals(world, self).var())
        mean, covariance = self.moments(world)
        center, spread = world.user_moments
        average = np.append(center - world.origin, 1.0)
        across_users = world.variances(mean[:-1] * world.scale)
        across_users += np.sum(covariance[:-1, :-1] * spread)
        return max(float(across_users + average @ covariance @ average), 0.0)

    @property
    def rarest(self) -> float:
        """The probability of the rarest component; 1 where there is only one."""
        return 1.0

    @property
    def light_tailed(self) -> bool:
        """Whether its draws are known to have all moments."""
        return self.built_in


def sampled_ideals(world: World, prior: Prior) -> Floats:
    """The ideals of many users under many draws from the prior, always the same ones."""
    rng = stream(0, "ideals")
    users = world.draw_users(rng, min(_USERS_FOR_MOMENTS, _NUMBERS_FOR_MOMENTS // world.p))
    return world.signal(users, prior.coefficients(world, rng, _DRAWS_FOR_IDEALS))


def _uncorrelated(world: World, mean: Floats, sd: Floats) -> tuple[Floats, Floats]:
    return np.append(mean, world.intercept), np.diag(np.append(sd**2, 0.0))


class _Normal(Prior):
    """Independent normal beliefs, of which certainty is the case sd = 0."""

    def _mean_and_sd(self, beta: Floats) -> tuple[Floats, Floats]:
        return beta, np.zeros(len(beta))

    def draw(self, beta: Floats, rng: np.random.Generator, count: int) -> Floats:
        mean, sd = self._mean_and_sd(beta)
        return mean + sd * variates.normal(rng, (count, len(beta)))

    def moments(self, world: World) -> tuple[Floats, Floats]:
        return _uncorrelated(world, *self._mean_and_sd(world.beta))


class Informed(_Normal):
    """She knows β."""

    kind: ClassVar[str] = "informed"


class Noisy(_Normal):
    """She believes in β plus independent normal errors."""

    kind: ClassVar[str] = "noisy"
    unit_free: ClassVar[bool] = False
    sd: Spreads = 0.5
    """The errors' standard deviation in the units of β: one for all, or a list."""

    def _mean_and_sd(self, beta: Floats) -> tuple[Floats, Floats]:
        return beta, for_each(self.sd, len(beta), "sd")


class Gaussian(_Normal):
    """She believes in independent normal coefficients, whatever β is."""

    kind: ClassVar[str] = "gaussian"
    unit_free: ClassVar[bool] = False
    mean: Numbers = 0.0
    """Their mean: one for all, or a list."""
    sd: Spreads = 1.0
    """Their standard deviation: one for all, or a list."""

    def _mean_and_sd(self, beta: Floats) -> tuple[Floats, Floats]:
        return for_each(self.mean, len(beta), "mean"), for_each(self.sd, len(beta), "sd")


class Point(_Normal):
    """She is sure of some other β."""

    kind: ClassVar[str] = "point"
    unit_free: ClassVar[bool] = False
    beta: Coefficients = PaperCoefficients()
    """Her β: a list or a pattern, as in `world.beta`."""

    def _mean_and_sd(self, beta: Floats) -> tuple[Floats, Floats]:
        return resolve(self.beta, len(beta)), np.zeros(len(beta))


class Sparse(Prior):
    """She believes in a few normal effects, equally likely to be anywhere."""

    kind: ClassVar[str] = "sparse"
    unit_free: ClassVar[bool] = False
    nonzero: Whole | None = Field(None, ge=0)
    """The number of effects; 20, or p if that is less."""
    sd: NonNegative = 1.0
    """The standard deviation of each."""

    def draw(self, beta: Floats, rng: np.random.Generator, count: int) -> Floats:
        draws = np.zeros((count, len(beta)))
        nonzero = effects(self.nonzero, len(beta))
        draws[:, :nonzero] = self.sd * variates.normal(rng, (count, nonzero))
        return rng.permuted(draws, axis=1)

    def moments(self, world: World) -> tuple[Floats, Floats]:
        sd = self.sd * np.sqrt(effects(self.nonzero, world.p) / world.p)
        return _uncorrelated(world, np.zeros(world.p), np.full(world.p, sd))


class Mixture(Prior):
    """She is unsure which of several priors is right."""

    kind: ClassVar[str] = "mixture"
    components: list[Annotated[Prior, Chosen]] = Field([Informed(), Gaussian()], min_length=1)
    """The priors."""
    weights: list[Share] | None = None
    """Their probabilities; equal if left out."""
    unit_free: ClassVar[bool] = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_probabilities(self.weights, len(self.components), "weights")
        return self

    @property
    def _chances(self) -> Floats:
        return normalised(self.weights, len(self.components))

    def coefficients(self, world: World, rng: np.random.Generator, count: int) -> Floats:
        picks = rng.choice(len(self.components), size=count, p=self._chances)
        draws = np.empty((count, world.p + 1))
        for pick, picked in zip(*np.unique(picks, return_counts=True), strict=True):
            draws[picks == pick] = self.components[pick].coefficients(world, rng, int(picked))
        return draws

    def moments(self, world: World) -> tuple[Floats, Floats]:
        means, covariances = zip(*(part.moments(world) for part in self.components), strict=True)
        mean = self._chances @ np.array(means)
        apart = np.array(means) - mean
        within = np.tensordot(self._chances, covariances, axes=1)
        return mean, within + (apart.T * self._chances) @ apart

    @property
    def rarest(self) -> float:
        pairs = zip(self._chances, self.components, strict=True)
        return min(float(chance) * part.rarest for chance, part in pairs if chance > 0)

    @property
    def light_tailed(self) -> bool:
        return all(part.light_tailed for part in self.components)
