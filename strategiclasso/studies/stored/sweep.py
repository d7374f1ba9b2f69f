"""The schema of `sweep`."""

from strategiclasso.studies.stored.scenario import SCENARIO
from strategiclasso.studies.stored.shapes import (
    CELL,
    FLAG,
    WHOLE,
    ByName,
    Many,
    Maybe,
    Record,
    Table,
)
from strategiclasso.studies.stored.verdicts import FINDING_COLUMNS
from strategiclasso.studies.sweep import Sweep

SWEEP = Record(
    Sweep,
    scenario=SCENARIO,
    vary=ByName(Many(CELL)),
    replicates=WHOLE,
    rounds=FLAG,
    fits=Maybe(WHOLE),
    # Each varied key is a column too, whatever its name.
    table=Table("replicate", "seed", "tolerance", *FINDING_COLUMNS, "error", others=".+"),
)
