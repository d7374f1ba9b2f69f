"""The view of `sweep`."""

from dataclasses import replace
from typing import Any

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY
from strategiclasso.studies.sweep.study import Sweep
from strategiclasso.views import exports, families
from strategiclasso.views.page import Block, Detail, Heading, Page, Picture, Rendering, Table, Text
from strategiclasso.views.sweep import tables
from strategiclasso.views.sweep.summary import Summary, shown
from strategiclasso.views.users import describe
from strategiclasso.views.verdict import TONES
lazy from strategiclasso.views.sweep import figures

FILES = {
    "sweep.csv": lambda result: exports.csv(result.table),
    "sweep.tex": lambda result: tables.latex(Summary.of(result)),
    "sweep.png": Rendering.FIGURE,
    "report.html": Rendering.REPORT,
}

_ROWS, _CHARACTERS, _FAILURES = 24, 108, 5  # the most that the terminal shows

_EACH_ALONE = Text("The 95% holds for each cell alone.", "note")


def document(result: Sweep) -> dict[str, Any]:
    """The grid, and the table's rows."""
    return {
        "vary": result.vary,
        "replicates": result.replicates,
        "rounds": result.rounds,
        "failed": len(result.failures),
        "rows": result.table.to_dict("records"),
    }


def _pictures(summary: Summary) -> list[Block]:
    phases = Picture(lambda: figures.phase_diagram(summary), "The verdict at each point.")
    curves = Picture(
        lambda: figures.regret_curves(summary),
        "Regret as a share of the stake. The scale is logarithmic, but linear next to 0.",
    )
    return [phases, curves] if summary.across else [curves]


def _tables(summary: Summary) -> list[Block]:
    """The start of the first table, and all the rest for the report."""
    first, *others = tables.tables(summary)
    strips = list(tables.strips(first, _CHARACTERS))
    if len(strips) * len(first.rows) <= _ROWS:
        return [*strips, Detail(others)]
    start = replace(strips[0], rows=strips[0].rows[:_ROWS])
    whole = Detail([Heading("The whole grid"), first, *others])
    return [start, Text("The table goes on in report.html and sweep.csv.", "note"), whole]


def _failures(summary: Summary) -> list[Block]:
    failures, keys = summary.sweep.failures, list(summary.sweep.vary)
    if failures.empty:
        return []
    causes = failures.drop_duplicates("error").head(_FAILURES).to_dict("records")
    rows = [[*(shown(cause[key]) for key in keys), cause["error"]] for cause in causes]
    return [
        Text(f"Cells that failed: {len(failures):,}. Resuming tries them again.", "bad"),
        Table([*map(summary.name, keys), "error"], rows, labels=len(keys) + 1),
    ]


def _idle_keys(result: Sweep) -> list[str]:
    """The keys whose values all gave the same numbers."""
    table = result.table[result.table["error"] == ""].drop(columns="error")
    return [
        key
        for key in result.vary
        if table[key].nunique() > 1
        and not key.startswith("tolerance")
        and table.drop(columns=key).duplicated(keep=False).all()
    ]


def _cautions(summary: Summary) -> list[Block]:
    result, said = summary.sweep, []
    points = summary.points
    if (points["useless"] & (points["verdict"] == "equilibrium")).any():
        said.append("An equilibrium marked † means little: nobody has a use for that model.")
    if (points["verdict"] == "undecided").any() and result.table["fits"].max() < FITS_TO_CERTIFY:
        said.append(f"No equilibrium is certified on fewer than {FITS_TO_CERTIFY:,} fits.")
    if unconverged := int(result.table["unconverged"].sum()):
        said.append(f"{unconverged:,} fits did not converge; the table has them by cell.")
    for key in _idle_keys(result):
        hint = "" if result.rounds else " Keys that only rounds use need --rounds."
        said.append(f"Varying {key} changed no number.{hint}")
    return [*families.doubts(result.table, "some cells"), *(Text(text, "unsure") for text in said)]


def page(result: Sweep) -> Page:
    """The count of each verdict, the figures and the tables."""
    summary, scenario = Summary.of(result), result.scenario
    verdicts = set(summary.verdicts)
    tone = TONES.get(verdicts.pop(), "plain") if len(verdicts) == 1 else "plain"
    groups = "; ".join(f"'{group.name}' ({describe(group)})" for group in scenario.users)
    held = (
        f"Unless varied: {scenario.statistician.label} at n = {scenario.world.n:,}, for {groups}."
    )
    return Page(
        f"Where would users gain by lying? A sweep over {' × '.join(result.vary)}",
        [
            Text(f"{summary.finding}.", tone),
            *_failures(summary),
            *_pictures(summary),
            *_tables(summary),
            *_cautions(summary),
            Text(held, "note"),
            _EACH_ALONE,
        ],
    )
