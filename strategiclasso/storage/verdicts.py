"""The schemas that all commands share: a verdict, and each group's part in it."""

from strategiclasso.equilibrium.group_verdict import Example, GroupVerdict
from strategiclasso.equilibrium.user_types import UserType
from strategiclasso.equilibrium.verdict import GameVerdict
from strategiclasso.response.estimate import Estimate, Interval
from strategiclasso.storage.shapes import (
    CELL,
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    ByName,
    Decided,
    Many,
    Maybe,
    NumberOrTable,
    OneOf,
    Record,
)

VERDICT = OneOf("not_equilibrium", "equilibrium", "undecided")
ESTIMATE = Record(Estimate, blocks=Many(NUMBER))
INTERVAL = Record(Interval, lower=NUMBER, upper=NUMBER)

EXAMPLE = Record(
    Example,
    truth=ByName(CELL),
    report=ByName(CELL),
    effects=ByName(NUMBER),
    ideal=NUMBER,
    truthful_prediction=NUMBER,
    lying_prediction=NUMBER,
    gain=NUMBER,
)

USER_TYPE = Record(UserType, truth=ByName(CELL), report=ByName(CELL), share=NUMBER, regret=INTERVAL)

GROUP_VERDICT = Record(
    GroupVerdict,
    name=TEXT,
    prior=TEXT,
    wants=TEXT,
    verdict=VERDICT,
    fits=WHOLE,
    stake=NUMBER,
    threshold=NUMBER,
    truthful_loss=ESTIMATE,
    squared_error=ESTIMATE,
    error_after_lying=Maybe(ESTIMATE),
    ideal_variance=NUMBER,
    regret=INTERVAL,
    approximate=FLAG,
    lies=ByName(ESTIMATE),
    best_lie=TEXT,
    gain=ESTIMATE,
    share_gaining=NUMBER,
    example=Maybe(EXAMPLE),
    uninformative=FLAG,
    lam=NUMBER,
    size=NUMBER,
    unconverged=WHOLE,
    types=Many(USER_TYPE),
    doubts=Many(TEXT),
    worse_than_constant=Decided(FLAG),
    useful=Decided(FLAG),
)

GAME_VERDICT = Record(
    GameVerdict,
    verdict=VERDICT,
    n=WHOLE,
    tolerance=NumberOrTable(),
    groups=Many(GROUP_VERDICT),
    fits_needed=Maybe(WHOLE),
    useful=Decided(FLAG),
    passes_gate=Decided(FLAG),
)

VERDICT_COLUMNS = (
    *("group", "verdict", "stake", "truthful_loss", "truthful_loss_se", "regret_lower"),
    *("regret_upper", "gain", "gain_se", "share_gaining", "lambda", "model_size"),
    *("uninformative", "worse_than_constant", "fits", "unconverged", "threshold", "doubts"),
    *("squared_error", "error_after_lying"),
)
"""A finding as a row of a table."""
