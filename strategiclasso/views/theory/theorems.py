"""The sections about the proof: the split (4)–(6), Theorems 1 and 2, and Theorem 3's conditions."""

import math

from strategiclasso.studies.theory.study import Theory
from strategiclasso.views import families
from strategiclasso.views.families import Row
from strategiclasso.views.numbers import number, percent, span
from strategiclasso.views.page import Block, Detail, Picture, Table, Text
from strategiclasso.views.theory import findings
from strategiclasso.views.theory.section import section
lazy from strategiclasso.views.theory import figures

_ROUNDING = 1e-12


def _cross(row: Row) -> str:
    if abs(row["cross"]) + row["cross_se"] <= _ROUNDING * row["square"]:
        return "0"
    return families.estimate(row, "cross")


def split(result: Theory) -> list[Block]:
    """Each fixed lie's extra loss, term by term."""
    table = Table(
        ["everyone's lie", "square (4)", "cross terms (5) + (6)", "extra loss"],
        [
            [
                row["lie"],
                families.estimate(row, "square"),
                _cross(row),
                families.estimate(row, "extra_loss"),
            ]
            for row in families.rows(result.tables["split"])
        ],
    )
    about = (
        "A report that differs from the attributes x by D adds the square E(D'β̂)² to the loss, "
        "and the cross terms 2 E[D'β̂ · x'(β̂ − β)]. A lie pays only if they are the larger and "
        "negative. They are zero for one shift of attributes with mean zero, which is the paper's "
        "test. Costs are left out."
    )
    heading = f"The extra loss of fixed lies, under {result.scenario.statistician.label}"
    finding = findings.split(result)
    picture = Picture(lambda: figures.split(result, finding), "Bars with 95% intervals.")
    return section(heading, finding, about, picture, [table])


def _moments_table(rows: list[Row]) -> Table:
    return Table(
        ["policy", "n", "error", "s0 λ", "premise 1", "size", "premise 2"],
        [
            [
                row["policy"],
                f"{row['n']:,}",
                families.estimate(row, "error"),
                number(row["error_rate"]),
                row["error_premise"],
                families.estimate(row, "size"),
                row["size_premise"],
            ]
            for row in rows
        ],
        f"k = {rows[0]['k']}",
    )


def moments(result: Theory) -> list[Block]:
    """The highest order's table, and the others' in the report."""
    *lower, highest = (
        _moments_table(families.rows(rows)) for _, rows in result.tables["moments"].groupby("k")
    )
    about = (
        "Theorem 1 bounds the error, (E‖β̂ − β‖₁^k)^(1/k), by a constant times s0 λ. Theorem 2 "
        "bounds the size, (E‖β̂‖₁^k)^(1/k), by a constant times √s0, or times s0 where all effects "
        "are large (Corollary B.2). A premise column says whether λ is as large as its theorem "
        "asks, by the event A1 alone."
    )
    caption = "Each theorem says that its ratio stays bounded in n. Thicker lines are higher k."
    finding = findings.moments(result)
    picture = Picture(lambda: figures.moments(result, finding), caption)
    return section("Theorems 1 and 2", finding, about, picture, [highest, Detail(lower)])


def _least(row: Row, form: str) -> list[str]:
    bounds = span(number(row[f"{form}_lower"], 2), number(row[f"{form}_upper"], 2))
    sure = form == "eq7" and row["meets_eq7_at_any_p"]
    return [bounds, "always" if sure else row[f"meets_{form}"]]


def _window_table(rows: list[Row]) -> Table:
    return Table(
        ["policy", "n", "mean λ", "A1 fails", "bound (7)", "met", "C × rate", "between"],
        [
            [
                row["policy"],
                f"{row['n']:,}",
                number(row["lambda"]),
                percent(row["exception"]),
                *_least(row, "eq7"),
                number(row["ceiling"]),
                row["between"],
            ]
            for row in rows
        ],
        "Bounds span P's 95% interval. 'always': λ ≥ 1/√s0, which meets (7) whatever P is.",
    )


def _corollary_table(rows: list[Row]) -> Table:
    return Table(
        ["policy", "n", "mean λ", "bound", "met"],
        [
            [row["policy"], f"{row['n']:,}", number(row["lambda"]), *_least(row, "b3")]
            for row in rows
        ],
        "Corollary B.3, for large effects, asks for λ ≥ max(P^(1/8), P^(1/16) / √s0)",
    )


def _remainder_table(rows: list[Row]) -> Table:
    columns = "eq8_ln_p", "eq8_ln_n", "eq8_b3"
    return Table(
        ["n", "form that applies", "with ln p", "with ln n", "Corollary B.3"],
        [
            [f"{n:,}", "ln p (p > n)" if row["p"] > n else "ln n (p ≤ n)"]
            + ["infinite" if math.isinf(row[key]) else number(row[key]) for key in columns]
            for n, row in {row["n"]: row for row in rows}.items()
        ],
        f"The quantity (8) for the lie {rows[0]['lie']}, which must tend to 0: s0^(3/2) × rate × "
        "(E M3⁴ E M4⁴)^(1/4), where M3 is a user's largest attribute and M4 her largest "
        "misreport. Corollary B.3 has s0² instead.",
        labels=2,
    )


def conditions(result: Theory) -> list[Block]:
    """The exception probability, the bounds on λ, and the quantity (8)."""
    rows = families.rows(result.tables["conditions"])
    about = (
        "Theorem 3 asks for λ ≥ P^(1/16) / √s0, the bound (7), where P is the exception "
        "probability. The consistency rate caps λ at C × rate, with the rate √(ln p / n), or "
        "√(ln n / n) where p ≤ n. The paper leaves C open; we take four times the noise's standard "
        f"deviation, C = {rows[0]['constant']:g}. These conditions are sufficient in large "
        "samples, not necessary."
    )
    left_out = Text(
        "P is estimated as the share of samples in which the event A1, 2 ‖X'u / n‖∞ ≤ λ for the "
        "attributes X and the noise u, fails. The event A2, about eigenvalues, is left out: its "
        "sufficient condition (A.18) fails at every practical n. So the true P, and the bounds, "
        "may be higher.",
        "note",
    )
    tables: list[Block] = [_window_table(rows), left_out, Detail([_corollary_table(rows)])]
    caption = "A policy's λ should lie above its own band and below the dashed line."
    heading = "Theorem 3's conditions"
    finding = findings.conditions(result)
    picture = Picture(lambda: figures.conditions(result, finding), caption)
    return section(heading, finding, about, picture, [*tables, _remainder_table(rows)])
