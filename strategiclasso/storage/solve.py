"""The schema of `solve`."""

from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import (
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    ByName,
    Many,
    Maybe,
    OneOf,
    Record,
)
from strategiclasso.storage.verdicts import ESTIMATE, INTERVAL
from strategiclasso.studies.solve.study import Elsewhere, GroupAtRest, Solution

OUTCOME = OneOf("truthful", "lying", "none_found")
COURSE = OneOf("rest", "escalating", "cycling")

GROUP = Record(
    GroupAtRest,
    name=TEXT,
    deviation_rate=NUMBER,
    lie_size=NUMBER,
    loss=NUMBER,
    loss_if_all_honest=NUMBER,
    liar_loss=NUMBER,
    liar_loss_if_all_honest=NUMBER,
    honest_loss=NUMBER,
    honest_loss_if_all_honest=NUMBER,
    regret=INTERVAL,
    threshold=NUMBER,
    replies=FLAG,
)

ELSEWHERE = Record(
    Elsewhere, start=TEXT, outcome=OUTCOME, course=COURSE, deviation_rate=NUMBER, lie_size=NUMBER
)

SOLVE = Record(
    Solution,
    scenario=SCENARIO,
    outcome=OUTCOME,
    course=COURSE,
    stable=Maybe(FLAG),
    n=WHOLE,
    statistician=TEXT,
    feedback=NUMBER,
    coefficients=ByName(NUMBER),
    coefficients_if_all_honest=ByName(NUMBER),
    groups=Many(GROUP),
    errors=Many(ESTIMATE),
    others=Many(ELSEWHERE),
)
