"""The schemas of `check` and `score_lie`."""

from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import FLAG, NUMBER, TEXT, WHOLE, Maybe, Record
from strategiclasso.storage.verdicts import GAME_VERDICT, INTERVAL
from strategiclasso.studies.check import Check
from strategiclasso.studies.score_lie import LieScore

CHECK = Record(Check, **GAME_VERDICT.keys, scenario=SCENARIO, survives=Maybe(FLAG))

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
