"""What users want. One loss covers the built-in motives:

    a (prediction − ideal − b)² − v · prediction

`accuracy` and `bias` have a = 1, and `high` and `low` a = 0. A user's *taste* is her own b or v.
Tastes are independent of the attributes.
"""

from typing import ClassVar

import numpy as np

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import NonNegative, Number, Positive
from strategiclasso.runtime.seeds import stream
from strategiclasso.world import Prior, World
from strategiclasso.world.priors import sampled_ideals


class Motive(Kind):
    """What a user wants from her prediction. Subclass it and define `loss` to add your own.

    Examples
    --------
    >>> class Approved(sl.Motive):
    ...     cutoff: float = 0.0
    ...     def loss(self, prediction, ideal, taste):
    ...         return 1.0 * (prediction < self.cutoff)
    >>> users = {"wants": Approved(), "cost": {"quadratic": 1.0}}
    >>> scenario = sl.Scenario(world={"beta": [1.0]}, statistician={"policy": "cv"}, users=users)
    >>> sl.check(scenario).verdict
    'not_equilibrium'
    """

    role: ClassVar[str] = "motive"
    unit_free: ClassVar[bool] = False
    never_negative: ClassVar[bool] = False
    """Whether the loss is at least 0, so that no lie saves more than the truth loses."""

    def loss(self, prediction: Floats, ideal: Floats, taste: Floats) -> Floats:
        """What users lose, before any cost of lying.

        Parameters
        ----------
        prediction, ideal, taste : ndarray
            They broadcast against each other. `taste` comes from `tastes`.

        Returns
        -------
        ndarray
            Shaped like `prediction`.
        """
        raise InputError(f"the motive {self.name} should define loss(prediction, ideal, taste)")

    def tastes(self, rng: np.random.Generator, count: int) -> Floats:
        """One number for each of `count` users, for a motive that differs between them."""
        return np.zeros(count)

    def checked_loss(self, prediction: Floats, ideal: Floats, taste: Floats) -> Floats:
        """`loss`, refused unless it gives a finite number for each finite prediction."""
        loss = np.asarray(self.loss(prediction, ideal, taste))
        valid = loss.shape == prediction.shape and loss.dtype.kind in "biuf"
        if not (valid and (np.isfinite(loss) | ~np.isfinite(prediction)).all()):
            raise InputError(
                f"the motive {self.name} should give a finite loss for each prediction (got "
                f"{loss!r:.60})"
            )
        return loss.astype(float, copy=False)

    @property
    def varies(self) -> bool:
        """Whether tastes differ between users."""
        return type(self).tastes is not Motive.tastes

    @property
    def rarest(self) -> float:
        """About the share of users whose tastes carry most of the gain."""
        return 1.0

    def stake(self, world: World, prior: Prior) -> float:
        """The larger of what a constant prediction would lose users, and the spread of their losses
        under perfect predictions."""
        ideal = sampled_ideals(world, prior).ravel()
        taste = self.tastes(stream(0, "stake"), len(ideal))
        perfect = self.checked_loss(ideal, ideal, taste)
        constant = self.checked_loss(np.full_like(ideal, ideal.mean()), ideal, taste)
        return float(max((constant - perfect).mean(), perfect.std()))


class QuadraticMotive(Motive):
    """A motive under which the loss of a move against an affine model is quadratic."""

    a: ClassVar[float] = 1.0
    never_negative: ClassVar[bool] = True

    @property
    def taste_moments(self) -> tuple[float, float]:
        """The mean and the standard deviation of b, or of v where a = 0."""
        return 0.0, 0.0

    @property
    def varies(self) -> bool:
        return self.taste_moments[1] > 0

    def tastes(self, rng: np.random.Generator, count: int) -> Floats:
        mean, sd = self.taste_moments
        return rng.normal(mean, sd, count) if sd else np.full(count, mean)

    def loss(self, prediction: Floats, ideal: Floats, taste: Floats) -> Floats:
        return (prediction - ideal - taste) ** 2

    def pull(self, offset: Floats, taste: Floats) -> Floats:
        """How hard each user is drawn to a higher prediction: a (offset + b) + v / 2."""
        return offset + taste

    def mean_loss(self, squared_error: float, error: float, prediction: float) -> float:
        """The users' mean loss, from these means over them."""
        mean, sd = self.taste_moments
        return squared_error - 2 * mean * error + mean**2 + sd**2

    def stake(self, world: World, prior: Prior) -> float:
        return prior.ideal_variance(world)


class Accuracy(QuadraticMotive):
    """She wants her prediction to be right, as in the paper."""

    kind: ClassVar[str] = "accuracy"
    unit_free: ClassVar[bool] = True


class Bias(QuadraticMotive):
    """She wants her prediction to be above her ideal by some amount, or below it."""

    kind: ClassVar[str] = "bias"
    amount: Number = 2.0
    """The mean amount, in the outcome's units."""
    sd: NonNegative = 0.0
    """The standard deviation of the users' amounts, which are normal."""

    @property
    def taste_moments(self) -> tuple[float, float]:
        return self.amount, self.sd


class High(QuadraticMotive):
    """She wants a high prediction, whatever the truth."""

    kind: ClassVar[str] = "high"
    a: ClassVar[float] = 0.0
    never_negative: ClassVar[bool] = False
    sign: ClassVar[float] = 1.0
    value: Positive = 1.0
    """What one unit of the prediction is worth to the mean user, in units of loss."""
    sd: NonNegative = 0.0
    """The standard deviation of the users' values, which have a gamma distribution."""

    @property
    def taste_moments(self) -> tuple[float, float]:
        return self.sign * self.value, self.sd

    @property
    def rarest(self) -> float:
        return min((self.value / self.sd) ** 2 / 10, 1.0) if self.sd else 1.0

    def tastes(self, rng: np.random.Generator, count: int) -> Floats:
        if not self.sd:
            return super().tastes(rng, count)
        return self.sign * rng.gamma((self.value / self.sd) ** 2, self.sd**2 / self.value, count)

    def loss(self, prediction: Floats, ideal: Floats, taste: Floats) -> Floats:
        return -taste * prediction

    def pull(self, offset: Floats, taste: Floats) -> Floats:
        return taste / 2

    def mean_loss(self, squared_error: float, error: float, prediction: float) -> float:
        return -self.taste_moments[0] * prediction

    def stake(self, world: World, prior: Prior) -> float:
        return self.value * prior.ideal_variance(world) ** 0.5


class Low(High):
    """She wants a low prediction, such as a premium."""

    kind: ClassVar[str] = "low"
    sign: ClassVar[float] = -1.0


ACCURACY = Accuracy()
