"""What a scenario may hold, as a list for the terminal and as a starter file."""

import json
import textwrap
from typing import Any

from strategiclasso.runtime.kinds import Kind
from strategiclasso.scenario import reference
from strategiclasso.scenario.files import bundled
from strategiclasso.views.page import Block, Page, Table

_STARTER_SETS = {
    "[world]": ("n", "beta", "attributes", "noise"),
    "[statistician]": ("estimator",),
    "[[users]]": ("name", "count", "prior", "lies", "behaviour"),
}
_EXAMPLES = {
    "p": "30",
    "new_users": '{ kind = "t", df = 3 }',
    "policy": '"cv"',
    "proxy": '{ prior = "sparse" }',
    "domain": '"range"',
    "default": '"typical"',
    "effort": "0.01",
}


def catalogue() -> dict[str, dict[str, str]]:
    """The bundled scenarios and every kind, by topic, each with its line."""
    scenarios = {}
    for name, path in bundled().items():
        lines = path.read_text(encoding="utf-8").splitlines()
        comment = " ".join(line.removeprefix("#").strip() for line in lines if line[:1] == "#")
        scenarios[name] = comment.split(". ")[0].rstrip(".") + "."
    return {"scenarios": scenarios} | {
        topic: {name: kind.summary() for name, kind in role.kinds().items()}
        for topic, role in reference.ROLES.items()
    }


def catalogue_page(topics: dict[str, dict[str, str]]) -> Page:
    """A table for each topic."""
    blocks: list[Block] = [
        Table([topic, ""], list(lines.items()), labels=2) for topic, lines in topics.items()
    ]
    return Page("What a scenario can name. Options are in docs/scenarios.md.", blocks)


def typed(value: Any) -> str:
    """A default as it is typed in TOML."""
    if isinstance(value, Kind):
        return typed(value.label)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(typed, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 98, initial_indent="# ", subsequent_indent="# ")


def starter() -> str:
    """A scenario file with each key explained, and the less usual ones commented out."""
    lines = _comment(
        "A scenario to start from. Every key has a default, so any line may be deleted. "
        "`strategiclasso list` shows the kinds; one with options is written as "
        '{ kind = "fixed", value = 0.1 }.'
    )
    for header, options in reference.tables():
        if header == "[world.table]":  # `audit` writes scenarios for tables
            continue
        lines += ["", header] if header else []
        for key in reference.keys(options):
            value = _EXAMPLES.get(key.name) if key.default is None else typed(key.default)
            if value is not None:
                off = "" if key.name in _STARTER_SETS.get(header, ()) else "# "
                lines += ["", *_comment(key.meaning), f"{off}{key.name} = {value}"]
    return "\n".join(lines) + "\n"
