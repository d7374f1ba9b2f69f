"""The Mesa agents: one statistician, and users who are light handles on rows of shared arrays."""

from dataclasses import replace
from typing import TYPE_CHECKING

import mesa
import numpy as np
from numpy.typing import ArrayLike

from strategiclasso.estimation import Fits
from strategiclasso.incentives.experiment import Experiment, Feedback
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.strategies.behaviours.population import OTHER, Told, checked

if TYPE_CHECKING:
    from strategiclasso.simulation.cohort import Cohort
    from strategiclasso.simulation.model import Model


class Statistician(mesa.Agent):
    """She refits on a fresh sample in every round, and turns reports into options."""

    model: Model
    experiment: Experiment
    """This round's sample size, procedure and feedback."""
    fit: Fits | None = None

    def step(self) -> None:
        """Draw this round's sample, in which users appear with their latest reports, and fit it."""
        model = self.model
        self.experiment = model.schedule.game(model.round).experiment
        if share := model.stage.statistician.feedback:
            feedback = Feedback(share, model.population.users, model.population.reports)
            self.experiment = replace(self.experiment, feedback=feedback)
        x, y = self.experiment.sample(model.stream("sample"), model.world.coefficients[None])
        persons = model.world.persons(self.experiment.n)
        self.fit = self.experiment.fitter.fit(x, y, model.stream("procedure"), persons)

    @property
    def _fitted(self) -> Fits:
        if self.fit is None:
            raise InputError("the statistician has no model before the first step")
        return self.fit

    @property
    def coef(self) -> Floats:
        """β̂, in the attributes' own units."""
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
        return reports @ self.coef + self.intercept


class User(mesa.Agent):
    """One user. Her group decides for her in one batched call.

    A subclass may define `step`, which is called in every round after the groups have revised
    and may set `report`.
    """

    model: Model

    def __init__(self, model: Model, cohort: Cohort, row: int) -> None:
        super().__init__(model)
        self.cohort, self.row = cohort, row

    @property
    def group(self) -> str:
        """Her group's name."""
        return self.cohort.group.name

    @property
    def attributes(self) -> Floats:
        """A copy of her true attributes."""
        return self.model.population.x[self.row].copy()

    @property
    def report(self) -> Floats:
        """A copy of her current report. One that is assigned is moved within `[reports]`."""
        return self.model.population.reports[self.row].copy()

    @report.setter
    def report(self, report: ArrayLike) -> None:
        population = self.model.population
        values = checked(report, population.x.shape[1:], f"user {self.row}")
        told = Told(values[None], population.code(OTHER))
        population.tell(np.array([self.row]), told, self.cohort.group.cost)

    @property
    def lie(self) -> str:
        """The family of her report, or `truth`."""
        return self.model.population.family_of(self.row)

    @property
    def lying(self) -> bool:
        """Whether her report is not the truth."""
        return bool(self.model.population.lie_size[self.row] > 0)

    @property
    def effort(self) -> float:
        """The gain that a lie must exceed for her, in units of loss."""
        return float(self.model.population.effort[self.row])

    @property
    def ideal(self) -> float:
        """Her ideal option."""
        return float(self.model.population.ideal[self.row])

    @property
    def prediction(self) -> float:
        """The option that she got in the latest round; NaN before the first."""
        return float(self.model.population.prediction[self.row])

    @property
    def loss(self) -> float:
        """Her loss in the latest round, with the cost of her lie; NaN before the first."""
        return float(self.model.population.loss[self.row])
