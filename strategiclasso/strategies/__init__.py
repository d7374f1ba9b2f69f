"""How each side plays: the behaviours of users, and statisticians who foresee them."""

from strategiclasso.estimation import Policy
from strategiclasso.strategies import truthful  # noqa: F401  (completes the kinds of `Policy`)

__all__ = ["Policy"]
