"""Reading a model's coefficients from its predictions, where it has any."""

import numpy as np

from strategiclasso.estimation.predictors import Predictor
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError

_CHECKED_ROWS = 32
_AFFINE = 1e-6
"""How far a prediction may be from the affine map, as a share of the predictions' size."""


def affine_map(model: Predictor, x: Floats, rng: np.random.Generator) -> Floats:
    """The coefficients and then the intercept; NaN if the predictions are not affine.

    Each attribute is stepped by its own spread from the sample's centre. The map is then checked
    on rows of the sample, on points around them, and far outside the sample, where lies may go.
    """
    centre, p = x.mean(axis=0), x.shape[1]
    spread = np.ptp(x, axis=0)
    spread = np.where(spread > 0, spread, np.where(centre != 0, np.abs(centre), 1.0))
    step = (centre + np.maximum(spread, 1e-3 * np.abs(centre))) - centre
    reach = np.geomspace(0.1, 100, _CHECKED_ROWS)[:, None]
    around = centre + reach * spread * rng.standard_normal((_CHECKED_ROWS, p))
    rows = x[rng.integers(len(x), size=_CHECKED_ROWS)]
    checks = np.vstack([rows, model.withheld(rows), around])
    try:
        predicted = model.interpolated(np.vstack([centre, centre + np.diag(step), checks]))
    except InputError:  # it takes real rows, so a step such as a logarithm has failed
        return np.full(p + 1, np.nan)
    with np.errstate(all="ignore"):
        coef = (predicted[1 : p + 1] - predicted[0]) / step
        level = abs(predicted[0]) + np.abs(centre) @ np.abs(coef)
        distance = np.abs(checks - centre)
        allowed = _AFFINE * (distance + spread) @ np.abs(coef)
        allowed += 64 * np.finfo(np.float64).eps * level * (1 + (distance / step).sum(axis=1))
        error = np.abs(predicted[p + 1 :] - predicted[0] - (checks - centre) @ coef)
        return np.append(coef, predicted[0] - centre @ coef) * np.where(
            all(error <= allowed), 1, np.nan
        )
