"""What is true: attributes, coefficients and noise, and what users believe about them."""

from strategiclasso.world import tabular  # noqa: F401  (completes the kinds of `Prior`)
from strategiclasso.world.attributes import Attributes
from strategiclasso.world.coefficients import Beta
from strategiclasso.world.noise import Noise
from strategiclasso.world.priors import Prior
from strategiclasso.world.world import Attribute, Rows, World

__all__ = ["Attribute", "Attributes", "Beta", "Noise", "Prior", "Rows", "World"]
