"""A result as the text of `result.json`, and back."""

import json
from collections.abc import Callable
from typing import Any

from strategiclasso.storage import format_1
from strategiclasso.storage.shapes import Record
lazy from strategiclasso.storage.audit import AUDIT
lazy from strategiclasso.storage.check import CHECK, SCORE_LIE
lazy from strategiclasso.storage.compare import COMPARE
lazy from strategiclasso.storage.paper import REPRODUCE, THEORY
lazy from strategiclasso.storage.run import RUN
lazy from strategiclasso.storage.solve import SOLVE
lazy from strategiclasso.storage.sweep import FIND, SWEEP

FORMAT = 2
"""The version of the schemas in this package. A folder's manifest names its own."""

FILE = "result.json"


_SCHEMAS: dict[str, Callable[[], Record]] = {
    "check": lambda: CHECK,
    "run": lambda: RUN,
    "compare": lambda: COMPARE,
    "audit": lambda: AUDIT,
    "solve": lambda: SOLVE,
    "sweep": lambda: SWEEP,
    "find": lambda: FIND,
    "reproduce": lambda: REPRODUCE,
    "theory": lambda: THEORY,
    "score_lie": lambda: SCORE_LIE,
}
"""By command. Only the schema that is used, and its command's code, gets imported."""


def schema(command: str) -> Record:
    """The schema of this command's result."""
    return _SCHEMAS[command]()


def dumps(result: Any) -> str:
    """The result as strict JSON."""
    saved = schema(result.command).write(result)
    return json.dumps(saved, allow_nan=False, separators=(",", ":")) + "\n"


def loads(text: str, command: str, version: int) -> Any:
    """The result of this command that was saved in this version of the format."""
    record, saved = schema(command), json.loads(text)
    if version == 1:
        format_1.upgrade(command, saved)
    elif version != FORMAT:
        raise ValueError(f"there is no format {version}")
    return record.read(saved)
