"""A result as the text of `result.json`, and back."""

import json
from typing import Any

from strategiclasso.studies.stored import format_1
from strategiclasso.studies.stored.shapes import Record

FORMAT = 2
"""The version of the schemas in this package. A folder's manifest names its own."""

FILE = "result.json"


def schema(command: str) -> Record:
    """The schema of this command's result. No other command's code is imported."""
    match command:
        case "check" | "score_lie":
            from strategiclasso.studies.stored.check import CHECK, SCORE_LIE

            return CHECK if command == "check" else SCORE_LIE
        case "run":
            from strategiclasso.studies.stored.run import RUN

            return RUN
        case "compare":
            from strategiclasso.studies.stored.compare import COMPARE

            return COMPARE
        case "audit":
            from strategiclasso.studies.stored.audit import AUDIT

            return AUDIT
        case "sweep":
            from strategiclasso.studies.stored.sweep import SWEEP

            return SWEEP
        case "reproduce" | "theory":
            from strategiclasso.studies.stored.paper import REPRODUCE, THEORY

            return REPRODUCE if command == "reproduce" else THEORY
    raise ValueError(f"there is no command '{command}'")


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
