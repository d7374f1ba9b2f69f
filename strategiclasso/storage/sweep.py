"""The schema of `sweep`."""

from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import (
    CELL,
    FLAG,
    WHOLE,
    ByName,
    Many,
    Maybe,
    Record,
    StoredTable,
)
from strategiclasso.storage.verdicts import VERDICT_COLUMNS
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
