"""The strategic Lasso as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from strategiclasso.estimation import Procedure
from strategiclasso.estimation.committed import Committed
from strategiclasso.game.game import Group
from strategiclasso.game.limits import ReportOptions
from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.options import explained
from strategiclasso.strategies.commitment import Foreseen
from strategiclasso.world import Attribute, Rows, noise
from strategiclasso.world.tabular import TableRows, TableWorld


def _levels_of(frame: Any) -> dict[int, list[Any]]:
    """By place, the sorted levels of each column of a DataFrame that holds no numbers."""
    if not isinstance(frame, pd.DataFrame):
        return {}
    return {
        place: sorted(column.dropna().unique(), key=str)
        for place, (_, column) in enumerate(frame.items())
        if not pd.api.types.is_any_real_numeric_dtype(column)
    }


def _world(x: Floats, fields: list[Attribute]) -> TableWorld:
    """The rows as a population of users. Its truth is unknown."""
    rows, alike = TableRows.model_construct(x=x), Rows.of(x)
    typical = x.mean(axis=0)
    for field in fields:
        if field.levels is not None:
            typical[field.columns] = field.levels[0]
    return TableWorld(
        beta=np.full(x.shape[1], np.nan),
        intercept=np.nan,
        attributes=rows,
        noise=noise.NormalNoise(),
        new_users=rows,
        named=tuple(fields),
        defaults=typical,
        spread=alike.spread,
        offset=alike.offset,
        person=np.arange(len(x)),
        refits=x[:0],
    )


class StrategicLasso(RegressorMixin, BaseEstimator):
    """The Lasso that minimises the error which is left after users have lied to it.

    It takes its training rows for honest, and expects `predict` to be given reports.

    Parameters
    ----------
    wants : str, default "high(value=1, sd=1)"
        `"high(...)"` or `"low(...)"`: what a unit of the prediction is worth to users.
    cost : float or dict, default 1.0
        What a lie of one standard deviation costs, or a table such as `{"fixed": {"smoker": 50}}`.
    locked : list, optional
        The columns that cannot be misreported. Those of an array are named x1, x2, ...
    bounds, directions : dict, optional
        By column: the lowest and highest report, and `"up"` or `"down"`.
    domain : {"any", "range", "values"}, default "any"
        Whether numbers may be anything, within their range in X, or only those that occur in it.
        A DataFrame's other columns are categories, which take one of their levels.
    alpha : float, optional
        λ, on standardised columns; by cross-validation if left out.
    cv : int, default 5
        The number of folds.
    random_state : int, RandomState or None, default 0
        Seeds the folds and the users' values.

    Attributes
    ----------
    coef_ : ndarray
        One for each number, and one for each level of a category but the first.
    coef_names_ : list of str
    intercept_, alpha_ : float

    Examples
    --------
    The best w against these users minimises (1 − w)² + w⁴:

    >>> x = np.array([[-1.0], [1.0]])
    >>> model = sl.StrategicLasso("high(value=2, sd=1)", cost=0.5, alpha=0).fit(x, x[:, 0])
    >>> model.coef_.round(2)
    array([0.59])
    """

    def __init__(
        self,
        wants: Any = "high(value=1, sd=1)",
        cost: Any = 1.0,
        *,
        locked: Any = None,
        bounds: Any = None,
        directions: Any = None,
        domain: str = "any",
        alpha: float | None = None,
        cv: int = 5,
        random_state: Any = 0,
    ) -> None:
        self.wants = wants
        self.cost = cost
        self.locked = locked
        self.bounds = bounds
        self.directions = directions
        self.domain = domain
        self.alpha = alpha
        self.cv = cv
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on honest rows, for which it is not meant
        return tags

    def _coded(self, X: Any) -> Any:
        """The DataFrame with each level as its place in `levels_`."""
        if not self.levels_:
            return X
        coded = pd.DataFrame(X).copy()
        for place, levels in self.levels_.items():
            codes = pd.Index(levels, dtype=object).get_indexer(coded.iloc[:, place].astype(object))
            if (codes < 0).any():
                value = coded.iloc[codes.argmin(), place]
                raise InputError(f"'{coded.columns[place]}' has the unknown level {value!r}")
            coded.isetitem(place, codes)
        return coded

    def _spread(self, coded: Floats) -> list[Floats]:
        """Each column as it is, or as the indicators of its levels but the first."""
        return [
            1.0 * (column[:, None] == np.arange(1, max(len(self.levels_[place]), 2)))
            if place in self.levels_
            else column[:, None]
            for place, column in enumerate(coded.T)
        ]

    def _fields(self, blocks: list[Floats]) -> list[Attribute]:
        names = getattr(self, "feature_names_in_", [f"x{j + 1}" for j in range(len(blocks))])
        fields, start = [], 0
        for place, (name, block) in enumerate(zip(names, blocks, strict=True)):
            labels, width = tuple(map(str, self.levels_.get(place, ()))), block.shape[1]
            levels = np.eye(len(labels), width, -1) if labels else None
            fields.append(
                Attribute(str(name), slice(start, start := start + width), levels, labels)
            )
        return fields

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to honest rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n, p)
        y : array-like of shape (n,)

        Returns
        -------
        self
        """
        self.levels_ = _levels_of(X)
        options = {"dtype": float, "y_numeric": True, "ensure_min_samples": 2}
        coded, outcome = validate_data(self, self._coded(X), y, **options)
        x, fields = np.hstack(blocks := self._spread(coded)), self._fields(blocks)
        cost = {"quadratic": self.cost} if np.isscalar(self.cost) else self.cost
        reports = {key: getattr(self, key) for key in ("locked", "bounds", "directions", "domain")}
        with explained():
            group = Group.model_validate({"wants": self.wants, "cost": cost})
            given = ReportOptions(
                **{key: each for key, each in reports.items() if each is not None}
            )
            estimator = Committed(alpha=self.alpha, folds=self.cv)
        limits = given.limits(_world(x, fields))
        users = Foreseen.of(limits, [group], np.ones(1))
        group.require_a_best_reply(limits)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        fit = Procedure(estimator.facing(users), None).fit(x[None], outcome[None], rng)
        self.coef_, self.intercept_, self.alpha_ = fit.coef[0], fit.intercept[0], fit.lam[0]
        self.coef_names_ = [
            name
            for f in fields
            for name in [f"{f.name}={each}" for each in f.labels[1:]] or [f.name]
        ]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The prediction for each row of reports."""
        check_is_fitted(self)
        coded = validate_data(self, self._coded(X), dtype=float, reset=False)
        return np.hstack(self._spread(coded)) @ self.coef_ + self.intercept_
