"""Fitting a user's own scikit-learn models into a scenario's world."""

from dataclasses import replace

from strategiclasso.estimation import Estimator, Procedure
from strategiclasso.estimation.external import External
from strategiclasso.estimation.predictors import is_classifier
from strategiclasso.game.experiment import Experiment
from strategiclasso.runtime.seeds import stream
from strategiclasso.scenario.world import WorldOptions
from strategiclasso.world.outcomes import BinaryOutcomes
lazy from strategiclasso.tables.fitted import frozen_on_table
lazy from strategiclasso.tables.regressor import OnTable, for_table

_TRIAL_ROWS = 2000


def tried(estimator: Estimator, options: WorldOptions) -> Estimator:
    """The estimator, once a few fits have shown which columns it takes and whether it is affine."""
    if not isinstance(estimator, External):
        return estimator
    if table := options.table:
        design, frame = table.design, table.frame.data if table.frame else None
        if isinstance(estimator, OnTable) and estimator.layout.suits(design):
            return estimator
        if not estimator.learns:
            return frozen_on_table(estimator.regressor, design, frame)
        return for_table(estimator.regressor, design, frame)
    if estimator.affine is not None:
        return estimator
    world = options.build()
    if is_classifier(estimator.regressor):
        world = replace(world, outcomes=BinaryOutcomes())
    experiment = Experiment(world, min(options.n, _TRIAL_ROWS), Procedure(estimator, None))
    x, y = experiment.sample(stream(0, "trial"), world.coefficients[None])
    return estimator.tried_on(x[0], y[0]).model_copy(update={"positive": False})
