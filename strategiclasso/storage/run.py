"""The schema of `run`."""

from strategiclasso.simulation.ending import Ending
from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import (
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    Decided,
    Many,
    Maybe,
    OneOf,
    Record,
    StoredTable,
)
from strategiclasso.storage.verdicts import GAME_VERDICT, VERDICT
from strategiclasso.studies.run import RestMark, Run

OUTCOME = OneOf("settled_at_truth", "settled_with_lying", "unsettled", "cycling", "escalating")

ENDING = Record(
    Ending,
    outcome=OUTCOME,
    group=TEXT,
    rounds=WHOLE,
    deviation_rate=NUMBER,
    lie_size=NUMBER,
    stopped=FLAG,
)

ROUNDS = StoredTable(
    *("replicate", "round", "group", "users", "n", "statistician", "lambda", "model_size"),
    *("estimation_error", "unconverged", "deviation_rate", "lie_size", "loss", "liar_loss"),
    *("honest_loss", "truthful_loss", "cost", "realised_gain", "believed_gain", "regret"),
    *("regret_se", "stake", "squared_error"),
    others="share_.+",
)

TRACES = StoredTable(
    *("round", "user", "group", "lie", "lie_size", "ideal", "prediction", "loss"),
    *("realised_gain", "changes"),
)

RUN = Record(
    Run,
    scenario=SCENARIO,
    rounds=ROUNDS,
    traces=TRACES,
    endings=Many(ENDING),
    first=GAME_VERDICT,
    last=GAME_VERDICT,
    rest=Many(Record(RestMark, group=TEXT, deviation_rate=NUMBER, loss=NUMBER)),
    survives=Maybe(FLAG),
    verdict=Decided(VERDICT),
    ending=Decided(OUTCOME),
)
