"""The statistician's whole procedure as users imagine it: draw β, draw a sample, fit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from strategiclasso.estimation import Fits, Fitter
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.engines import checkpoint
from strategiclasso.runtime.seeds import Seed, stream
from strategiclasso.world import Prior, Rows, World

_BATCH_NUMBERS = 1 << 19  # numbers in the samples that are drawn and fitted in one call
_BATCH_SAMPLES = 1024


@dataclass(frozen=True, eq=False)
class Feedback:
    """A share of each sample's rows are users, who appear with their reports."""

    share: float
    users: Rows
    reports: Floats


@dataclass(frozen=True, eq=False)
class Experiment:
    """Samples of n rows from a world, and the statistician who fits them."""

    world: World
    n: int
    fitter: Fitter
    feedback: Feedback | None = None

    @property
    def holds_gil(self) -> bool:
        """Whether fits run Python code, so that only processes can run them side by side."""
        return bool(getattr(self.fitter, "holds_gil", False))

    def sample(self, rng: np.random.Generator, coefficients: Floats) -> tuple[Floats, Floats]:
        """One sample for each coefficient vector: x (B, n, p) as reported, and y (B, n)."""
        count = len(coefficients)
        rows = self.world.draw_rows(rng, count, self.n)
        if self.feedback is None:
            return rows.x, self.world.outcomes(rng, rows, coefficients)
        users, fed = self.feedback.users, round(self.feedback.share * self.n)
        picks = rng.integers(len(users.x), size=(count, fed))
        rows.put(np.s_[:, :fed], users.take(picks))
        y = self.world.outcomes(rng, rows, coefficients)
        rows.x[:, :fed] = self.feedback.reports[picks]
        return rows.x, y

    def samples(
        self, prior: Prior, count: int, seed: Seed
    ) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Batches of (coefficient vectors, x, y), `count` samples in all.

        They do not depend on the fitter, so statisticians with one seed see the same samples.
        """
        beliefs, data = stream(*seed, "beliefs"), stream(*seed, "samples")
        size = int(np.clip(_BATCH_NUMBERS // (self.n * self.world.p), 1, _BATCH_SAMPLES))
        for start in range(0, count, size):
            checkpoint()
            coefficients = prior.coefficients(self.world, beliefs, min(size, count - start))
            yield coefficients, *self.sample(data, coefficients)

    def fits(self, prior: Prior, count: int, seed: Seed) -> Iterator[tuple[Floats, Fits]]:
        """Batches of (coefficient vectors, their fits), `count` fits in all."""
        folds, persons = stream(*seed, "procedure"), self.world.persons(self.n)
        for coefficients, x, y in self.samples(prior, count, seed):
            yield coefficients, self.fitter.fit(x, y, folds, persons)
