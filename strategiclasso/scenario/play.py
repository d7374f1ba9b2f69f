"""The keys of a scenario that only rounds use."""

from typing import Annotated

from pydantic import Field

from strategiclasso.equilibrium.verdict import FEWEST_FITS, MOST_FITS
from strategiclasso.runtime.kinds import Chosen
from strategiclasso.runtime.options import MANY, ONE, ONE_OR_MANY, Options, Whole
from strategiclasso.scenario.events import Event

MOST_ROUNDS, MOST_REPLICATES, MOST_EVENTS = 10_000, 1000, 1000

_Count = Annotated[Whole, Field(ge=0)]


class PlayOptions(Options):
    """How rounds are played."""

    rounds: Whole = Field(30, ge=1, le=MOST_ROUNDS)
    """How many rounds `run` plays."""
    round_fits: Whole | None = Field(None, ge=FEWEST_FITS, le=MOST_FITS)
    """The fits by which users forecast the statistician, under each prior. If left out: 400 where
    growth or feedback calls for a forecast in every round, and 2,000 where one serves many."""
    replicates: Whole = Field(1, ge=1, le=MOST_REPLICATES)
    """How many times the rounds are played, each with users and samples of its own."""
    trace: Annotated[Annotated[_Count, ONE] | Annotated[list[_Count], MANY], ONE_OR_MANY] = 2
    """The users whom `trace.csv` follows: this many of each group, or a list of their numbers,
    counted from 0 through the groups in order."""
    events: list[Annotated[Event, Chosen]] = Field([], max_length=MOST_EVENTS)
    """What happens at the start of some rounds."""

    @property
    def switches_estimator(self) -> bool:
        """Whether an event gives the statistician another estimator."""
        return any("estimator" in event.changes for event in self.events)
