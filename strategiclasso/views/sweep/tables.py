"""A sweep's tables: one key's values side by side, and a row for each value of the others."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from strategiclasso.game import tolerance as tolerances
from strategiclasso.studies.sweep.study import FAILED
from strategiclasso.views.journal_words import in_words
from strategiclasso.views.latex import PAGE_CHARACTERS, Float, floats
from strategiclasso.views.numbers import number, percent
from strategiclasso.views.page import Table
from strategiclasso.views.sweep.summary import Summary, shown

Point = dict[str, Any]

_MARKS = {"equilibrium": "*", "undecided": "?"}
_PAGE_ROWS, _PAGE_LINES = 36, 46  # what LaTeX's article class holds in a small font


def _regret(point: Point) -> str:
    lower, upper = (
        "<0.001" if 0 < share < 1e-5 else number(100 * share, 2 if share < 0.01 else 3)
        for share in (point["lower"], point["upper"])
    )
    return f"[{lower}, {upper}]" + _MARKS.get(point["verdict"], "") + "†" * point["useless"]


def _loss(point: Point) -> str:
    return f"{number(point['truthful_loss'])} ({number(point['truthful_loss_se'], 2)})"


def _deviation(point: Point) -> str:
    return percent(point["deviation_rate"])


def _entry(write: Callable[[Point], str], point: Point | None) -> str:
    if point is None:
        return ""
    return FAILED if point["verdict"] == FAILED else write(point)


def _world(summary: Summary) -> str:
    """The distributions that the sweep holds fixed."""
    world, varied = summary.sweep.scenario.world, summary.sweep.vary
    said = [
        f"{name} {label}"
        for name in (() if world.table else ("attributes", "noise"))
        if len(label := getattr(world, name).label) <= 40
        and not any(key.split(".")[:2] in (["world"], ["world", name]) for key in varied)
    ]
    return f"World: {'; '.join(said)}." if said else ""


def _regret_caption(summary: Summary) -> str:
    points, sweep = summary.points, summary.sweep
    tolerance = (
        "" if summary.varies_tolerance else f", {tolerances.in_words(sweep.scenario.tolerance)}"
    )
    said = [
        f"Regret{' in the last round,' * sweep.rounds} in per cent of the stake (the variance "
        "of users' ideal options), with 95% bounds.",
        _world(summary),
        f"* Truth-telling is an equilibrium: regret is within the tolerance{tolerance}.",
        "? Undecided." * bool((points["verdict"] == "undecided").any()),
        "† The model is uninformative, or worse than a constant." * bool(points["useless"].any()),
        f"Means of {sweep.replicates:,} replicates, with the verdict of most."
        * (sweep.replicates > 1),
    ]
    return " ".join(filter(None, said))


def _rows(summary: Summary) -> tuple[list[str], dict[tuple[Any, ...], dict[Any, Point]]]:
    """The headings of the label columns, and each row's points by their value across."""
    groups, across = summary.groups, summary.across
    keys = ["group"] * (len(groups) > 1) + summary.down
    rows: dict[tuple[Any, ...], dict[Any, Point]] = {}
    points = summary.points.to_dict("records")
    for point in sorted(points, key=lambda point: groups.index(point["group"])):
        labels = tuple(point[key] for key in keys)
        rows.setdefault(labels, {})[across and point[across]] = point
    return [summary.name(key) for key in keys], rows


def tables(summary: Summary) -> list[Table]:
    """Regret first. With one key that is all; with more, each quantity has a table."""
    headings, rows = _rows(summary)
    quantities = [
        ("regret (%)", _regret, _regret_caption(summary)),
        ("truthful loss", _loss, "Truthful users' mean loss, with standard errors."),
    ]
    if summary.sweep.rounds:
        quantities.append(("deviation rate", _deviation, "Users who lie in the last round."))
    if (across := summary.across) is None:
        writers = {name: write for name, write, _ in quantities}
        if not summary.sweep.rounds:
            writers["gaining"] = lambda point: percent(point["share_gaining"])
            writers["model size"] = lambda point: number(point["model_size"])
        body = [
            [*map(shown, labels), *(_entry(write, row[None]) for write in writers.values())]
            for labels, row in rows.items()
        ]
        caption = f"{_regret_caption(summary)} Standard errors are in parentheses."
        caption += " Gaining: users who gain more than the tolerance." * ("gaining" in writers)
        return [Table([*headings, *writers], body, caption, len(headings))]
    values = summary.sweep.vary[across]
    return [
        Table(
            [*headings, *(summary.setting(across, value) for value in values)],
            [
                [*map(shown, labels), *(_entry(write, row.get(value)) for value in values)]
                for labels, row in rows.items()
            ],
            caption,
            len(headings),
        )
        for _, write, caption in quantities
    ]


def strips(table: Table, characters: int) -> Iterator[Table]:
    """The table in strips of at most this width, each with the label columns."""
    widths = table.widths
    labels = list(range(table.labels))
    parts: list[list[int]] = [[]]
    for column in range(table.labels, len(widths)):
        if parts[-1] and sum(widths[at] for at in [*labels, *parts[-1], column]) > characters:
            parts.append([])
        parts[-1].append(column)
    for place, part in enumerate(parts):
        head, *rows = ([row[at] for at in labels + part] for row in (table.columns, *table.rows))
        yield Table(head, rows, "Continued." if place else table.caption, table.labels)


def _panels(summary: Summary) -> Iterator[Table]:
    """Each quantity's table, in pieces that fit a page."""
    quantities = tables(summary)
    for letter, table in zip("ABC", quantities, strict=False):
        caption = "Regret." if letter == "A" else table.caption
        spelled = Table(
            [in_words(cell) for cell in table.columns],
            [[in_words(cell) for cell in row] for row in table.rows],
            f"{letter}. {caption}" if len(quantities) > 1 else "",
            table.labels,
        )
        for place, strip in enumerate(strips(spelled, PAGE_CHARACTERS)):
            for start in range(0, len(strip.rows), _PAGE_ROWS):
                rows, first = strip.rows[start : start + _PAGE_ROWS], not (place or start)
                yield replace(strip, rows=rows, caption=spelled.caption if first else "")


def latex(summary: Summary) -> str:
    """One table with a panel for each quantity, continued only where a page cannot hold it."""
    pages: list[list[Table]] = [[]]
    for panel in _panels(summary):
        if sum(len(each.rows) + 3 for each in [*pages[-1], panel]) > _PAGE_LINES:
            pages.append([])
        pages[-1].append(panel)
    captions = [tables(summary)[0].caption, *["Continued."] * (len(pages) - 1)]
    return floats(list(map(Float, captions, pages, strict=True)), "sweep")
