"""Would people gain by lying to this predictor, and what happens when they do?

Start with `check` for a verdict on a scenario, or with `audit` for one on a table of your own.
"""

lazy from strategiclasso.estimation import Estimator, Policy
lazy from strategiclasso.game.lies import Lie
lazy from strategiclasso.game.motives import Motive
lazy from strategiclasso.runtime.cluster import cluster
lazy from strategiclasso.runtime.errors import InputError
lazy from strategiclasso.scenario.scenario import Scenario
lazy from strategiclasso.simulation.agents import Statistician, User
lazy from strategiclasso.simulation.model import Model
lazy from strategiclasso.storage.load import load
lazy from strategiclasso.strategies.behaviours import Behaviour
lazy from strategiclasso.strategies.regressor import PolicyRegressor
lazy from strategiclasso.strategies.strategic_lasso import StrategicLasso
lazy from strategiclasso.studies.audit.study import audit
lazy from strategiclasso.studies.check import check
lazy from strategiclasso.studies.compare.study import compare
lazy from strategiclasso.studies.reproduce.study import reproduce
lazy from strategiclasso.studies.run import run
lazy from strategiclasso.studies.score_lie import score_lie
lazy from strategiclasso.studies.solve.study import solve
lazy from strategiclasso.studies.sweep.study import sweep
lazy from strategiclasso.studies.theory.study import theory
lazy from strategiclasso.views.dashboard.server import app
lazy from strategiclasso.world import Prior

__all__ = [
    "Behaviour",
    "Estimator",
    "InputError",
    "Lie",
    "Model",
    "Motive",
    "Policy",
    "PolicyRegressor",
    "Prior",
    "Scenario",
    "Statistician",
    "StrategicLasso",
    "User",
    "app",
    "audit",
    "check",
    "cluster",
    "compare",
    "load",
    "reproduce",
    "run",
    "score_lie",
    "solve",
    "sweep",
    "theory",
]
