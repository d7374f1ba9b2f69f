"""The schema of `sweep`."""

from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import (
    CELL,
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    ByName,
    Many,
    Maybe,
    Record,
    StoredTable,
)
from strategiclasso.storage.verdicts import VERDICT_COLUMNS
from strategiclasso.studies.sweep.find import Thresholds
from strategiclasso.studies.sweep.study import Sweep

SWEEP = Record(
    Sweep,
    scenario=SCENARIO,
    vary=ByName(Many(CELL)),
    replicates=WHOLE,
    rounds=FLAG,
    fits=Maybe(WHOLE),
    # Each varied key is a column too, whatever its name.
    table=StoredTable("replicate", "seed", "tolerance", *VERDICT_COLUMNS, "error", others=".+"),
)

FIND = Record(
    Thresholds,
    scenario=SCENARIO,
    key=TEXT,
    low=NUMBER,
    high=NUMBER,
    vary=ByName(Many(CELL)),
    edges=StoredTable("edge", "certified", "refuted", others=".+"),
    table=StoredTable(*VERDICT_COLUMNS, others=".+"),
)
