"""The schemas of `check` and `score_lie`."""

from strategiclasso.studies.check import Check
from strategiclasso.studies.score_lie import LieScore
from strategiclasso.studies.stored.scenario import SCENARIO
from strategiclasso.studies.stored.shapes import NUMBER, TEXT, WHOLE, Record
from strategiclasso.studies.stored.verdicts import INTERVAL, JUDGEMENT

CHECK = Record(Check, **JUDGEMENT.keys, scenario=SCENARIO)

SCORE_LIE = Record(
    LieScore,
    scenario=SCENARIO,
    group=TEXT,
    gain=NUMBER,
    se=NUMBER,
    interval=INTERVAL,
    truthful_loss=NUMBER,
    stake=NUMBER,
    limited=NUMBER,
    fits=WHOLE,
    unconverged=WHOLE,
)
