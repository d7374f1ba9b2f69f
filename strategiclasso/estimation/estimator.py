"""An estimator, and the batch of samples that it is fitted to and that a policy sees."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from strategiclasso.estimation.fits import Fits, Path
from strategiclasso.estimation.folds import Folds
from strategiclasso.estimation.moments import PLAIN, SampleMoments, moments, summed_moments
from strategiclasso.estimation.sums import PRODUCTS, SQUARES, VALUES
from strategiclasso.runtime.arrays import Floats, Ints
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind

Outcome = Literal["number", "positive", "binary"]


class Estimator(Kind):
    """How the statistician fits her model. For your own, pass a scikit-learn model instead.

    One with a λ defines `lambda_max` and `path`; one without defines `fit`.

    Examples
    --------
    >>> sl.Estimator.parse("ridge").default_policy
    'cv'
    """

    role: ClassVar[str] = "estimator"
    default_policy: ClassVar[str | None] = None
    """None where the estimator has no λ to choose."""
    selects: ClassVar[bool] = False
    """Whether λ is the Lasso's, which sets coefficients to zero."""
    unsuited: ClassVar[tuple[str, ...]] = ()
    """The policies whose reasoning does not hold for it."""
    needs_rows: ClassVar[bool] = True
    """False if the sums of products of each fold are all that it uses."""
    holds_gil: ClassVar[bool] = False
    """Whether fitting runs mostly in the interpreter, so that threads do not speed it up."""

    @property
    def learns(self) -> bool:
        """Whether its fit depends on the sample; that of a frozen model does not."""
        return True

    @property
    def is_affine(self) -> bool:
        """Whether its predictions are an intercept plus a weighted sum of the attributes."""
        return True

    @property
    def missing_fields(self) -> frozenset[str]:
        """The fields of a table that it sees as missing when they are withheld."""
        return frozenset()

    def outcome(self, y: Floats | None) -> Outcome:
        """The outcomes that it must be given, where a table's real ones are `y`."""
        return "number"

    def require(self, n: int, p: int, intercept: bool) -> None:
        """Raise an `InputError` if samples of this size cannot be fitted."""

    def fit(self, samples: Samples) -> Fits:
        """Fit without a λ."""
        raise InputError(f"the estimator '{self.name}' needs a policy to choose its λ")

    def lambda_max(self, samples: Samples) -> Floats:
        """(B,): where a path starts."""
        raise self._no_lambda()

    def depth(self, p: int) -> float:
        """Where a path ends by default, as a share of where it starts."""
        return 0.01

    def path(self, samples: Samples, grid: Floats, max_size: int | None) -> Path:
        """Fit at each λ of the grid (B, L)."""
        raise self._no_lambda()

    def fit_at(self, samples: Samples, lam: Floats) -> Fits:
        """Fit each sample at its own λ (B,)."""
        return self.path(samples, lam[:, None], None).at(np.zeros(len(lam), np.int64))

    def cross_validate(self, samples: Samples, grid: Floats, folds: Folds) -> tuple[Path, Floats]:
        """The whole samples' path, and each fold's held-out mean squared errors (B, K, L)."""
        errors_in = _errors_of_sums if folds.summed and not self.needs_rows else _errors_of_rows
        own, numbers = samples.for_estimator(self), range(folds.sizes.shape[1])
        errors = [errors_in(own, grid, folds, number) for number in numbers]
        return self.path(samples, grid, None), np.stack(errors, axis=1)

    def _no_lambda(self) -> InputError:
        return InputError(f"the estimator '{self.name}' has no λ")


class Samples:
    """B samples of `n` rows and `p` attributes, and the estimator that will be fitted to them.

    `x` (B, n, p) and `y` (B, n) are the data as given, which a policy must not modify; `moments`
    holds them centred. An instance serves one call of `fit`, in one thread.
    """

    x: Floats
    y: Floats
    groups: np.ndarray | None

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        rng: np.random.Generator,
        estimator: Estimator,
        standardize: bool = True,
        intercept: bool = True,
        groups: ArrayLike | None = None,
    ) -> None:
        x, y = np.require(x, np.float64, PLAIN), np.require(y, np.float64, PLAIN)
        if x.ndim != 3 or y.shape != x.shape[:2] or 0 in x.shape:
            raise InputError(
                "x needs the shape (samples, rows, attributes) and y (samples, rows), none of "
                f"them 0 (got {x.shape} and {y.shape})"
            )
        self._start(moments(x, y, bool(intercept)), rng, estimator, standardize, intercept)
        self.x, self.y, self.groups = x, y, None if groups is None else np.asarray(groups)
        if self.groups is not None and self.groups.shape != (self.n,):
            raise InputError(
                f"groups needs one entry for each of {self.n} rows (got {self.groups.shape})"
            )

    @classmethod
    def of_sums(
        cls,
        folds: Folds,
        rng: np.random.Generator,
        estimator: Estimator,
        standardize: bool,
        intercept: bool,
    ) -> Samples:
        """Samples that consist of these summed folds, for a procedure that needs no rows."""
        samples = cls.__new__(cls)
        samples._start(summed_moments(folds, intercept), rng, estimator, standardize, intercept)
        return samples

    def _start(
        self,
        data: SampleMoments,
        rng: np.random.Generator,
        estimator: Estimator,
        standardize: bool,
        intercept: bool,
    ) -> None:
        self.moments, self.x, self.y, self.groups = data, data.x, data.y, None
        (self.count, _, self.p), self.n = data.x.shape, data.n
        self.rng, self.estimator = rng, estimator
        self.standardize, self.intercept = bool(standardize), bool(intercept)
        self.loadings: Floats = np.ones((self.count, self.p))
        self._latest: Path | None = None
        self._max_size = self.p
        self._converged = np.ones(self.count, np.bool_)

    @cached_property
    def scale(self) -> Floats:
        """(B, p): what standardising divides each column by; 1 if it is off or nothing varies."""
        variance = self.moments.x_variance
        return np.sqrt(np.where((variance > 0) & self.standardize, variance, 1.0))

    @property
    def lambda_max(self) -> Floats:
        """(B,): the least λ that selects nothing. For ridge, one that shrinks by over 99%."""
        return self.estimator.lambda_max(self)

    def grid(self, count: int = 100, depth: float | None = None) -> Floats:
        """(B, count): λ falling geometrically from `lambda_max` to `depth` times it."""
        depth = self.estimator.depth(self.p) if depth is None else depth
        return self.lambda_max[:, None] * depth ** (np.arange(count) / max(count - 1, 1))

    def path(
        self, grid: ArrayLike, *, max_size: int | None = None, estimator: Estimator | None = None
    ) -> Path:
        """Fit at each λ of `grid`, (L,) or (B, L). Falling order is the fastest.

        With `max_size`, a falling path may stop at its first model with more coefficients than
        that, and repeat it. `estimator` replaces the statistician's own for this call.
        """
        path = (estimator or self.estimator).path(self, self._as_grid(grid), max_size)
        self._converged &= path.converged.all(axis=1)
        if estimator is None or estimator == self.estimator:
            self._latest, self._max_size = path, self.p if max_size is None else max_size
        return path

    def folds(self, count: int) -> Ints:
        """(B, n): each row's fold, shuffled, with each group whole. At most one fold a group."""
        group = np.arange(self.n)
        if self.groups is not None:
            group = np.unique(self.groups, return_inverse=True)[1]
        if group.max() < 1:
            raise InputError("cross-validation needs at least 2 distinct rows")
        turns = np.tile(np.arange(group.max() + 1) % count, (self.count, 1))
        return np.take(self.rng.permuted(turns, axis=1), group, axis=1)

    def split(self, count: int) -> Folds:
        """The samples in `count` shuffled folds, or in those that they were drawn in."""
        return self.moments.folds or self.in_folds(self.folds(count))

    def in_folds(self, folds: ArrayLike) -> Folds:
        """The samples in the folds that `folds` (B, n) gives their rows."""
        folds, data = np.asarray(folds, np.int64), self.moments
        if folds.shape != self.y.shape or folds.min() < 0 or not np.ptp(folds, axis=1).all():
            raise InputError(f"folds needs the shape {self.y.shape} and 2 or more folds, from 0")
        return Folds.of_rows(data.x, data.y, data.mean, folds)

    def held_out_errors(self, grid: ArrayLike, folds: Ints) -> Floats:
        """(B, K, L): the mean squared error in each fold of a fit to the other folds."""
        return self.cross_validate(grid, self.in_folds(folds))[1]

    def cross_validate(self, grid: ArrayLike, folds: Folds) -> tuple[Path, Floats]:
        """The whole samples' path, and the `held_out_errors`."""
        path, errors = self.estimator.cross_validate(self, self._as_grid(grid), folds)
        self._converged &= path.converged.all(axis=1)
        self._latest, self._max_size = path, self.p
        return path, errors

    def for_estimator(self, estimator: Estimator) -> Samples:
        """The same samples, to be fitted by another estimator."""
        other = copy.copy(self)
        other.estimator, other._latest = estimator, None
        return other

    @contextmanager
    def subset(self, positions: Ints) -> Iterator[Samples]:
        """The samples at rising positions, as a batch. Its unconverged fits count here too."""
        some, data = Samples.__new__(Samples), self.moments.take(positions)
        some._start(data, self.rng, self.estimator, self.standardize, self.intercept)
        rows = slice(None) if data is self.moments else positions
        some.x, some.y, some.groups = self.x[rows], self.y[rows], self.groups
        some.loadings = self.loadings[positions]
        yield some
        self._converged[positions] &= some._converged

    def reweigh(self, loadings: ArrayLike) -> None:
        """From now on, and in the final fit, multiply column j's penalty by `loadings[b, j]`."""
        loadings = np.asarray(loadings, np.float64)
        if loadings.shape not in ((self.p,), (self.count, self.p)) or not _usable(loadings):
            raise InputError(f"loadings needs {self.p} finite numbers a sample, none negative")
        self.loadings, self._latest = np.ones((self.count, self.p)) * loadings, None

    def fit(self, lam: Floats) -> Fits:
        """Each sample's model at its λ (B,), taken from the latest path if that holds it."""
        if self._latest is not None:
            found = (self._latest.lam == lam[:, None]) & (self._latest.df <= self._max_size)
            if found.any():
                fits = self._latest.at(found.argmax(axis=1))
                if len(missing := np.flatnonzero(~found.any(axis=1))):
                    with self.subset(missing) as some:
                        fresh = some.fit(lam[missing])
                    fits.coef[missing], fits.intercept[missing] = fresh.coef, fresh.intercept
                    self._converged[missing] &= fresh.converged
                return replace(fits, lam=lam, converged=self._converged)
        fits = self.estimator.fit_at(self, self._as_grid(lam[:, None])[:, 0].copy())
        return replace(fits, converged=fits.converged & self._converged)

    def _as_grid(self, grid: ArrayLike) -> Floats:
        grid = np.atleast_2d(np.asarray(grid, np.float64))
        if grid.ndim != 2 or len(grid) not in (1, self.count) or not grid.size or not _usable(grid):
            raise InputError(
                f"a grid of λ needs the shape (L,) or ({self.count}, L) and finite values, none "
                f"negative (got shape {grid.shape})"
            )
        full = np.empty((self.count, grid.shape[1]))
        full[:] = grid
        return full


def _usable(values: Floats) -> bool:
    return bool(values.min() >= 0 and values.max() < np.inf)


def _errors_of_rows(samples: Samples, grid: Floats, folds: Folds, number: int) -> Floats:
    errors, sizes = np.zeros(grid.shape), folds.sizes[:, number]
    options = samples.rng, samples.estimator, samples.standardize, samples.intercept
    for size in np.unique(sizes[sizes > 0]):
        alike = np.flatnonzero(sizes == size)
        rows = np.argsort(folds.numbers[alike] != number, axis=1, kind="stable")
        held, kept = (alike[:, None], rows[:, :size]), (alike[:, None], rows[:, size:])
        rest = Samples(samples.x[kept], samples.y[kept], *options)
        rest.reweigh(samples.loadings[alike])
        x = samples.x[held] - rest.moments.x_mean[:, None]
        y = samples.y[held] - rest.moments.y_mean[:, None]
        errors[alike] = np.mean((y[:, :, None] - x @ rest.path(grid[alike]).coef.mT) ** 2, axis=1)
    return errors


def _errors_of_sums(samples: Samples, grid: Floats, folds: Folds, number: int) -> Floats:
    """The mean of (y − x'β − a)², expanded."""
    options = samples.rng, samples.estimator, samples.standardize, samples.intercept
    held = folds.only(np.array([number]))
    rest = Samples.of_sums(folds.only(np.delete(np.arange(folds.sizes.shape[1]), number)), *options)
    rest.reweigh(samples.loadings)
    coef, means = rest.path(grid).coef, held.means()[:, :, None]
    weights = np.concatenate([-coef, np.ones((*grid.shape, 1))], axis=2)  # of x and y in an error
    a = np.vecdot(weights, (rest.moments.mean - folds.origin)[:, None])
    squares = np.vecdot(coef @ held.gram(), coef) - means[:, SQUARES, :, -1]
    squares += 2 * np.vecdot(weights, means[:, PRODUCTS])
    errors = squares + a * (a - 2 * np.vecdot(weights, means[:, VALUES]))
    return np.maximum(errors, 0.0) * (held.sizes > 0)
