"""Tables and documents as CSV and JSON, in which a user's text stays text."""

import json
import math
import re
from typing import Any

lazy import pandas as pd

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _inert(cell: object) -> object:
    """A spreadsheet takes text that starts with one of these for a formula."""
    if not isinstance(cell, str):
        return cell
    cell = _CONTROL.sub(" ", cell)
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def csv(frame: pd.DataFrame) -> str:
    """A CSV file, without the index."""
    safe = frame.rename(columns=_inert)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_inert)
    return safe.to_csv(index=False, lineterminator="\n")


def finite(value: Any) -> Any:
    """The value with None for each NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(document: dict[str, Any]) -> str:
    """A JSON file."""
    return json.dumps(finite(document), indent=2) + "\n"
