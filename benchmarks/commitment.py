"""Held-out squared error after users lie, and the time to fit, beside `LassoCV`.

    python -m benchmarks.commitment FILE:TARGET [FILE:TARGET ...]

The target is standardised. Users want `high(value=1, sd=1)` at a quadratic cost of 0.25. Their
replies are computed here, from the closed form, and not by the package.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import Lasso, LassoCV
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

import strategiclasso as sl
from strategiclasso.tables.options import TableOptions

COST, COPIES, RETRAININGS, PACE = 0.25, 20, 40, 0.2


def replies(x, coef, value, training, categories):
    """Standardised reports. With `categories`, they keep to their ranges and levels."""
    reports = x + value[:, None] * coef / (2 * COST)
    if categories is None:
        return reports
    reports = reports.clip(np.minimum(training.min(axis=0), x), np.maximum(training.max(axis=0), x))
    for at, levels in categories:
        paid = COST * np.sum((levels - x[:, None, at]) ** 2, axis=2)
        reports[:, at] = levels[(value[:, None] * (levels @ coef[at]) - paid).argmax(axis=1)]
    return reports


def one_fold(design, y, train, test, limited, rng):
    sd = np.where(design.x[train].std(axis=0) > 0, design.x[train].std(axis=0), 1.0)
    z, categories = design.x / sd, None
    if limited:
        count = {field: len(field.levels) for field in design.fields if field.levels}
        categories = [(f.columns, np.eye(k, k - 1, -1) / sd[f.columns]) for f, k in count.items()]

    def lies(rows, coef):
        return replies(z[rows], coef, rng.exponential(size=len(rows)), z[train], categories)

    def error(coef, intercept):
        rows = np.repeat(test, COPIES)
        return np.mean((lies(rows, coef) @ coef + intercept - y[rows]) ** 2)

    started = time.process_time()
    plain = LassoCV().fit(z[train], y[train])
    between, frame = time.process_time(), z[train]
    model = sl.StrategicLasso(cost=COST, domain="range" if limited else "any")
    if limited:
        frame = design.decode(design.x[train]).infer_objects()
        for field in design.fields:  # so that the levels sort in the design's order
            if field.levels:
                frame[field.name] = [f"{code:04}" for code in field.codes(design.x[train])]
    began = time.process_time()
    model.fit(frame, y[train])
    seconds, coef = (between - started, time.process_time() - began), model.coef_
    if limited:
        known = dict(zip(model.coef_names_, coef, strict=True))
        names = (
            [f"{f.name}={k:04}" for k in range(1, len(f.levels))] or [f.name] for f in design.fields
        )
        coef = sd * [known.get(name, 0.0) for each in names for name in each]
    resting = plain.coef_, plain.intercept_
    for turn in range(RETRAININGS):  # whole steps would oscillate, which flatters us
        if turn % 10 == 0:
            alpha = LassoCV().fit(lies(train, resting[0]), y[train]).alpha_
        refit = Lasso(alpha).fit(lies(train, resting[0]), y[train])
        steps = zip(resting, (refit.coef_, refit.intercept_), strict=True)
        resting = [old + PACE * (new - old) for old, new in steps]
    honest = np.mean((plain.predict(z[test]) - y[test]) ** 2)
    after = error(plain.coef_, plain.intercept_), error(*resting)
    return honest, *after, error(coef, model.intercept_), *seconds


def row(path, target, limited):
    design, rng = TableOptions(path=path, target=target).design, np.random.default_rng(0)
    y, folds = design.y / design.y.std(), KFold(5, shuffle=True, random_state=0).split(design.x)
    *errors, theirs, ours = np.mean([one_fold(design, y, *each, limited, rng) for each in folds], 0)
    cells = " | ".join(f"{each:.2f}" for each in errors)
    print(f"| {Path(path).name.split('.')[0]} | {cells} | {theirs / ours:.1f}× |", flush=True)
    return errors[1] / errors[3]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sl.StrategicLasso(domain="range").fit(np.eye(10), np.arange(10.0))  # loads the compiled code
    for limited in (False, True):
        print("\nWithin ranges and levels" if limited else "Without bounds")
        print(
            "| Table | Nobody lies | `LassoCV` | Retrained | Ours | Speed-up |\n" + "|---" * 6 + "|"
        )
        with threadpool_limits(1):
            ratios = [row(*each.rsplit(":", 1), limited) for each in sys.argv[1:]]
        print(f"Below `LassoCV` by {np.exp(np.mean(np.log(ratios))):.1f}× in the geometric mean.")
