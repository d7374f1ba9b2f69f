"""The statistician's whole procedure as users imagine it: draw β, draw a sample, fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from strategiclasso.estimation import Fits, Fitter, Procedure
from strategiclasso.game.summed_samples import SummedSamples
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.parallel import checkpoint
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.world import Attributes, Prior, Rows, World
from strategiclasso.world.tails import Oversampling, Tail

_BATCH_NUMBERS = 1 << 19  # numbers in the samples that are drawn and fitted in one call
_BATCH_SAMPLES = 1024
_ROWS_OF_SUMS = 80  # a summed sample takes about as much memory as one of so many rows


class Batch(NamedTuple):
    """Fits to B samples."""

    truth: Floats
    """The coefficient vector behind each sample, (B, p + 1)."""
    fits: Fits
    weights: Floats
    """(B,): the mean of weight × anything estimates its expectation. 1 under light tails."""

    @classmethod
    def joined(cls, parts: Sequence[Batch]) -> Batch:
        """Several batches as one."""
        truths, fits, weights = zip(*parts, strict=True)
        return cls(np.concatenate(truths), Fits.joined(fits), np.concatenate(weights))

    def at_most(self, count: int) -> Batch:
        """So many of its fits, evenly spaced."""
        places = np.linspace(0, len(self.weights), min(count, len(self.weights)), False, dtype=int)
        return Batch(self.truth[places], self.fits.take(places), self.weights[places])


@dataclass(frozen=True, eq=False)
class Feedback:
    """A share of each sample's rows are users, who appear with their reports.

    Without `users` and `reports`, they are honest, and drawn afresh from the world's users.
    """

    share: float
    users: Rows | None = None
    reports: Floats | None = None


@dataclass(frozen=True, eq=False)
class Experiment:
    """Samples of n rows from a world, and the statistician who fits them."""

    world: World
    n: int
    fitter: Fitter
    feedback: Feedback | None = None
    folds: int | None = None
    """Those of a summed sample, to match another experiment's. With 0, rows are always drawn."""

    @property
    def holds_gil(self) -> bool:
        """Whether fits run Python code, so that only processes can run them side by side."""
        return self.fitter.holds_gil

    @property
    def is_linear(self) -> bool:
        """Whether both the ideal and the models' predictions are affine in the attributes."""
        return self.fitter.is_affine and self.world.outcomes.is_linear

    @property
    def _fed(self) -> int:
        return 0 if self.feedback is None else round(self.feedback.share * self.n)

    @property
    def _sources(self) -> list[tuple[Attributes, slice]]:
        """The distributions from which a sample's rows are drawn afresh, each with its rows."""
        fed = self._fed
        sources = [(self.world.attributes, slice(fed, None))] if fed < self.n else []
        if fed and self.feedback and self.feedback.users is None:
            sources.append((self.world.new_users, slice(fed)))
        return sources

    @property
    def finite(self) -> bool:
        """Whether a sample's attributes have finitely many values."""
        return all(source.finite for source, _ in self._sources)

    @property
    def _tails(self) -> list[Tail | None]:
        """The heavy tail of each source of rows, and last that of the noise."""
        return [*(source.heavy_tail for source, _ in self._sources), self.world.noise.heavy_tail]

    @property
    def rarest(self) -> float:
        """About the share of weighted samples that hold the rarest thing which can sway a fit.

        That is a discrete value, or a far value in one given column, or on one given kind of row.
        """
        world, (*of_attributes, of_noise) = self.world, self._tails
        rarest_row = min((source.rarest for source, _ in self._sources), default=1.0)
        chances = [1.0, self.n * min(world.noise.rarest, rarest_row)]
        share = 0.5 / max(sum(tail is not None for tail in self._tails), 1)
        if any(of_attributes):
            chances.append(share / world.p)
        if of_noise:
            chances.append(share * rarest_row)
        return min(chances)

    def _drawn(
        self, rng: np.random.Generator, coefficients: Floats, tails: Sequence[Tail | None]
    ) -> tuple[Floats, Floats, Floats]:
        count, fed, feedback = len(coefficients), self._fed, self.feedback
        rows, mixture = self.world.draw_rows(rng, count, self.n), Oversampling(rng, count, tails)
        reports = None
        if feedback and feedback.users and feedback.reports is not None:
            picks = rng.integers(len(feedback.users.x), size=(count, fed))
            rows.put(np.s_[:, :fed], feedback.users.take(picks))
            reports = feedback.reports[picks]
        elif fed:
            rows.x[:, :fed] = self.world.new_users.draw(rng, (count, fed), self.world.p)
        for place, (_, part) in enumerate(self._sources):
            mixture.redraw(place, rows.x[:, part])
        noise = self.world.draw_noise(rng, rows)
        mixture.redraw(len(tails) - 1, noise)
        y = self.world.observe(rows, coefficients, noise)
        if reports is not None:
            rows.x[:, :fed] = reports
        return rows.x, y, mixture.weights

    def sample(self, rng: np.random.Generator, coefficients: Floats) -> tuple[Floats, Floats]:
        """One sample for each coefficient vector: x (B, n, p) as reported, and y (B, n)."""
        return self._drawn(rng, coefficients, [None] * len(self._tails))[:2]

    def _beliefs(self, prior: Prior, count: int, seed: Seed, rows: int = 0) -> Iterator[Floats]:
        """In batches that suit samples as large as so many rows; by default, n."""
        beliefs = stream(*seed, "beliefs")
        size = int(np.clip(_BATCH_NUMBERS // ((rows or self.n) * self.world.p), 1, _BATCH_SAMPLES))
        for start in range(0, count, size):
            checkpoint()
            yield prior.coefficients(self.world, beliefs, min(size, count - start))

    def samples(
        self, prior: Prior, count: int, seed: Seed
    ) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Batches of (coefficient vectors, x, y), `count` samples in all.

        They do not depend on the fitter, so statisticians with one seed see the same samples.
        """
        data = stream(*seed, "samples")
        for coefficients in self._beliefs(prior, count, seed):
            yield coefficients, *self.sample(data, coefficients)

    def weighted_samples(
        self, prior: Prior, count: int, seed: Seed
    ) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
        """As `samples`, with heavy tails oversampled, and followed by the weights that undo it."""
        data = stream(*seed, "samples")
        for coefficients in self._beliefs(prior, count, seed):
            yield coefficients, *self._drawn(data, coefficients, self._tails)

    def fits(self, prior: Prior, count: int, seed: Seed) -> Iterator[Batch]:
        """Batches of fits to weighted samples, `count` fits in all."""
        folds, fitter = stream(*seed, "procedure"), self.fitter
        if isinstance(fitter, Procedure) and (summed := self.summed):
            data = stream(*seed, "samples")
            for coefficients in self._beliefs(prior, count, seed, _ROWS_OF_SUMS):
                fits = fitter.fit_sums(summed.draw(data, coefficients), folds)
                yield Batch(coefficients, fits, np.ones(len(coefficients)))
            return
        persons = self.world.persons(self.n)
        for coefficients, x, y, weights in self.weighted_samples(prior, count, seed):
            yield Batch(coefficients, fitter.fit(x, y, folds, persons), weights)

    @property
    def summed(self) -> SummedSamples | None:
        """How `fits` draws samples without their rows, where it can."""
        if self._fed or self.folds == 0 or not isinstance(self.fitter, Procedure):
            return None
        return SummedSamples.where_possible(self.world, self.n, self.fitter, self.folds)


def paired(experiments: Sequence[Experiment]) -> list[Experiment]:
    """The experiments, made to draw their samples in one way, so that a seed gives all the same."""
    asked = [each.fitter.fold_count for each in experiments if isinstance(each.fitter, Procedure)]
    alike = [replace(each, folds=next(filter(None, asked), None)) for each in experiments]
    ways = {len(summed.sizes) if (summed := each.summed) else 0 for each in alike}
    return alike if len(ways) == 1 else [replace(each, folds=0) for each in experiments]
