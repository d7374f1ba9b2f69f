"""The keys of a scenario that only rounds use."""

from pydantic import Field

from strategiclasso.runtime.options import Options, Whole

MOST_ROUNDS = 10_000


class PlayOptions(Options):
    """How rounds are played."""

    rounds: Whole = Field(30, ge=1, le=MOST_ROUNDS)
    """How many rounds `run` plays."""
