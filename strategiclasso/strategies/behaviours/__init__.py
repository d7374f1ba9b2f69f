"""How users choose their reports in rounds. Importing a module makes its kinds known."""

from strategiclasso.strategies.behaviours.bandit import Bandit
from strategiclasso.strategies.behaviours.behaviour import Behaviour, Turn
from strategiclasso.strategies.behaviours.imitate import Imitate
from strategiclasso.strategies.behaviours.responders import BestResponse, Fictitious, Truthful

__all__ = ["Bandit", "Behaviour", "BestResponse", "Fictitious", "Imitate", "Truthful", "Turn"]
