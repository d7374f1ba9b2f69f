"""The schema of a sweep's finished cell. One of another format is computed again, not converted."""

from typing import Any

from strategiclasso.studies.stored.results import FORMAT
from strategiclasso.studies.stored.shapes import CELL, ByName, Many, Mismatch, check_keys
from strategiclasso.studies.stored.verdicts import FINDING_COLUMNS

_ROWS = Many(ByName(CELL))
_WITH_ROUNDS = ("first_verdict", "last_n", "ending", "deviation_rate", "lie_size", "loss")


def write(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """A cell's rows, one for each group, as data for `json.dumps`."""
    return {"format": FORMAT, "rows": _ROWS.write(rows)}


def read(saved: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows again."""
    check_keys(saved, ["format", "rows"])
    if saved["format"] != FORMAT:
        raise Mismatch(f"has format {saved['format']}")
    rows = list(_ROWS.read(saved["rows"]))
    for row in rows:
        played = any(key in row for key in _WITH_ROUNDS)
        check_keys(row, FINDING_COLUMNS + _WITH_ROUNDS * played)
    return rows
