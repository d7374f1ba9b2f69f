"""How users choose their reports in rounds. Importing a module makes its kinds known."""

from strategiclasso.strategies.behaviours.bandit import Bandit
from strategiclasso.strategies.behaviours.behaviour import Behaviour, Turn
from strategiclasso.strategies.behaviours.imitate import Imitate
from strategiclasso.strategies.behaviours.responders import AlwaysTruthful, BestResponse, Fictitious

__all__ = ["AlwaysTruthful", "Bandit", "Behaviour", "BestResponse", "Fictitious", "Imitate", "Turn"]
