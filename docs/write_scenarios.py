"""Writes the scenario reference: python docs/write_scenarios.py > docs/scenarios.md"""

from strategiclasso.scenario import reference
from strategiclasso.views.reference import catalogue, typed

_INTRODUCTION = """\
# Scenario reference

<!-- Generated from the classes: python docs/write_scenarios.py > docs/scenarios.md -->

A scenario is a UTF-8 TOML file; `strategiclasso new my.toml` writes a commented one. It holds data
only and never runs code. Every key has a default, and an unknown key is an error that suggests the
nearest one. Numbers are finite and at most 1e30 in size.

A choice among kinds is written as `"cv"`, as `{ kind = "fixed", value = 0.1 }` or as
`"fixed(value=0.1)"`. `--set` and `Scenario.replace` take dotted keys: `world.n`,
`statistician.policy.value`, `users.insiders.prior` for one group and `users.*.prior` for all.
"""


def _cell(text: str) -> str:
    return text.replace("|", r"\|")


def _default(key: reference.Key) -> str:
    if key.required:
        return "required"
    return "" if key.default is None else f"`{typed(key.default)}`"


def _meaning(key: reference.Key) -> str:
    return _cell(key.meaning + (f" ({', '.join(key.limits)})" if key.limits else ""))


def markdown() -> str:
    """The manual's reference page."""
    lines = [_INTRODUCTION, "## Bundled scenarios", "", "| Name | What it shows |", "|---|---|"]
    lines += [f"| `{name}` | {_cell(line)} |" for name, line in catalogue()["scenarios"].items()]
    for header, options in reference.tables():
        lines += ["", f"## `{header}`" if header else "## Top level", ""]
        lines += ["| Key | Default | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{k.name}` | {_default(k)} | {_meaning(k)} |" for k in reference.keys(options)
        ]
    for topic, role in reference.ROLES.items():
        lines += ["", f"## Kinds: {topic}", "", "| Kind | Option | Default | Meaning |"]
        lines += ["|---|---|---|---|"]
        for name, kind in role.kinds().items():
            units = "" if kind.unit_free else " Depends on the data's units."
            lines.append(f"| `{name}` | | | {_cell(kind.summary())}{units} |")
            lines += [
                f"| | `{k.name}` | {_default(k)} | {_meaning(k)} |" for k in reference.keys(kind)
            ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(markdown(), end="")
