"""The Mesa agents: one statistician, and users who are light handles on rows of shared arrays."""

import mesa
import numpy as np
from numpy.typing import ArrayLike

from strategiclasso.estimation import Fits
from strategiclasso.game.experiment import Experiment
from strategiclasso.game.rules import checked_reports
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.simulation.cohort import Cohort
from strategiclasso.strategies.behaviours.population import OTHER, Reported


class Statistician(mesa.Agent):
    """The agent who refits on a fresh sample in every round. A `Model` makes her.

    Examples
    --------
    >>> model = sl.Model("design1")
    >>> model.step()
    >>> model.statistician.coef.shape
    (100,)
    """

    experiment: Experiment
    """This round's sample size, procedure and feedback."""
    fit: Fits | None = None

    def refit(
        self, experiment: Experiment, sampling: np.random.Generator, fitting: np.random.Generator
    ) -> None:
        """Draw this round's sample, and fit it."""
        self.experiment, world = experiment, experiment.world
        x, y = experiment.sample(sampling, world.coefficients[None])
        self.fit = experiment.fitter.fit(x, y, fitting, world.persons(experiment.n))

    @property
    def _fitted(self) -> Fits:
        if self.fit is None:
            raise InputError("the statistician has no model before the first step")
        return self.fit

    @property
    def coef(self) -> Floats:
        """β̂, in the attributes' own units; NaN where her model has no coefficients."""
        return self._fitted.coef[0]

    @property
    def intercept(self) -> float:
        """The fitted intercept."""
        return float(self._fitted.intercept[0])

    @property
    def lam(self) -> float:
        """The λ that she chose; NaN where her estimator has none."""
        return float(self._fitted.lam[0])

    @property
    def converged(self) -> bool:
        """Whether her solver met its tolerance."""
        return bool(self._fitted.converged[0])

    def predict(self, reports: Floats) -> Floats:
        """The option that she gives for each report."""
        return self._fitted.predict(reports)[:, 0]


class User(mesa.Agent):
    """One user. A `Model` makes her, and her group decides for her in one batched call.

    A subclass may define `step`, which is called in every round after the groups have revised.

    Examples
    --------
    >>> class Boaster(sl.User):
    ...     def step(self):
    ...         self.report = 2 * self.attributes
    >>> model = sl.Model("default", user_class=Boaster)
    >>> model.step()
    >>> model.users[0].lying
    True
    """

    def __init__(self, model: mesa.Model, cohort: Cohort, row: int) -> None:
        super().__init__(model)
        self.cohort, self.row = cohort, row

    @property
    def group(self) -> str:
        """Her group's name."""
        return self.cohort.group.name

    @property
    def attributes(self) -> Floats:
        """A copy of her true attributes."""
        return self.cohort.population.x[self.row].copy()

    @property
    def report(self) -> Floats:
        """A copy of her current report. One that is assigned is moved within `[reports]`."""
        return self.cohort.population.reports[self.row].copy()

    @report.setter
    def report(self, report: ArrayLike) -> None:
        population = self.cohort.population
        values = checked_reports(report, population.x.shape[1:], f"user {self.row}")
        told = Reported(values[None], population.code(OTHER))
        population.tell(np.array([self.row]), told, self.cohort.group.cost)

    @property
    def lie(self) -> str:
        """The family of her report, or `truth`."""
        return self.cohort.population.family_of(self.row)

    @property
    def lying(self) -> bool:
        """Whether her report is not the truth."""
        return bool(self.cohort.population.lie_size[self.row] > 0)

    @property
    def effort(self) -> float:
        """The gain that a lie must exceed for her, in units of loss."""
        return float(self.cohort.population.effort[self.row])

    @property
    def ideal(self) -> float:
        """Her ideal option."""
        return float(self.cohort.population.ideal[self.row])

    @property
    def prediction(self) -> float:
        """The option that she got in the latest round; NaN before the first."""
        return float(self.cohort.population.prediction[self.row])

    @property
    def loss(self) -> float:
        """Her loss in the latest round, with the cost of her lie; NaN before the first."""
        return float(self.cohort.population.loss[self.row])
