"""Families of lies. Importing a family's module makes its name known to scenarios."""

from strategiclasso.incentives.lies.family import Lie
from strategiclasso.incentives.lies.free import Free
from strategiclasso.incentives.lies.hide import Hide
from strategiclasso.incentives.lies.simple import OptOut, Scale, Shift

__all__ = ["Free", "Hide", "Lie", "OptOut", "Scale", "Shift"]
