"""A `[[users]]` table."""

from pydantic import Field

from strategiclasso.incentives.game import Group
from strategiclasso.runtime.options import Whole

MOST_USERS = 5_000_000


class GroupOptions(Group):
    """A group of users, and how they play in rounds."""

    count: Whole = Field(1000, ge=1, le=MOST_USERS)
    """How many play in rounds. The verdict does not depend on it."""
