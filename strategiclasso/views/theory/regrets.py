"""The sections about regret: along n, along λ, across worlds, and at the worst β."""

import math

from strategiclasso.studies.theory.study import Theory
from strategiclasso.views import families
from strategiclasso.views.families import Row
from strategiclasso.views.numbers import number, percent
from strategiclasso.views.page import Block, Detail, Picture, Table, Text
from strategiclasso.views.theory import findings
from strategiclasso.views.theory.section import section
lazy from strategiclasso.views.theory import figures

_VERDICT = ["truthful loss", "regret / stake", "verdict"]


def _verdict(row: Row) -> list[str]:
    return [number(row["truthful_loss"]), families.regret_share(row), families.verdict(row)]


def along_n(result: Theory) -> list[Block]:
    """Theorem 3's conclusion, measured."""
    table = Table(
        ["policy", "n", "mean λ", *_VERDICT],
        [
            [row["policy"], f"{row['n']:,}", number(row["lambda"]), *_verdict(row)]
            for row in families.rows(result.tables["n"])
        ],
    )
    about = (
        "Theorem 3 promises that lying stops paying as n grows, if λ falls to zero slowly enough. "
        "Under rate, λ = c √(ln p / n) falls; under paper, equation (13), it stays above 1."
    )
    caption = "Points are the best lie's gain where it is positive, and bands the bounds on regret."
    finding = findings.along_n(result)
    picture = Picture(lambda: figures.along_n(result, finding), caption)
    return section("Regret as n grows", finding, about, picture, [table])


def along_lambda(result: Theory) -> list[Block]:
    """The paper's mechanism beside the families."""
    rows, names = families.rows(result.tables["lambda"]), findings.family_names(result)
    verdicts = Table(
        ["λ", "attributes selected", "zero_irrelevant gains", *_VERDICT],
        [
            [
                f"{row['lambda']:g}",
                number(row["model_size"]),
                families.estimate(row, "zero_irrelevant_gain"),
                *_verdict(row),
            ]
            for row in rows
        ],
    )
    gains = Table(
        ["λ", *names],
        [[f"{row['lambda']:g}", *families.gains(row, names)] for row in rows],
        "The mean gain when each user picks her own lie from a family",
    )
    about = (
        "The paper's reason to lie is overfitting: a small λ lets irrelevant attributes into the "
        "model, and reporting them as 0 (zero_irrelevant) removes their noise. A large λ ends "
        "that, but shrinks the real effects, which users can undo by exaggerating. Of the "
        "families, opt_out reports zeros, hide zeroes some attributes, shift adds one amount to "
        "all, scale multiplies them by one factor, and free is any report."
    )
    caption = "Gains with 95% intervals. A gain that is not positive has no point."
    heading = f"Regret along λ, at n = {result.scenario.world.n:,}"
    finding = findings.along_lambda(result)
    picture = Picture(lambda: figures.along_lambda(result, finding), caption)
    return section(heading, finding, about, picture, [verdicts, gains])


def _theorem_cells(row: Row) -> list[str]:
    if math.isnan(row["exception"]):
        return ["n/a", "n/a"]
    return [percent(row["exception"]), number(row["error"])]


def across_worlds(result: Theory) -> list[Block]:
    """The worlds that the paper's assumptions admit."""
    table = Table(
        ["world", "policy", "A1 fails", "E‖β̂ − β‖₁", *_VERDICT[1:]],
        [
            [row["world"], row["policy"], *_theorem_cells(row), *_verdict(row)[1:]]
            for row in families.rows(result.tables["worlds"])
        ],
        labels=2,
    )
    about = (
        "The assumptions allow noise whose variance depends on the attributes (heteroskedastic) "
        "and noise that is not symmetric (skewed); both keep the scenario's variance here. "
        "Assumption 2(iii) asks for a bounded ‖β‖₂: local_to_zero keeps one full effect and "
        "divides the others by √(s0 − 1)."
    )
    heading = f"The worlds of the assumptions, at n = {result.scenario.world.n:,}"
    caption = "Points are the best lie's gain, and bars the bounds on regret."
    finding = findings.across_worlds(result)
    picture = Picture(lambda: figures.across_worlds(result, finding), caption)
    return section(heading, finding, about, picture, [table])


def _searched(result: Theory) -> Table:
    shares = result.tables["search"].pivot(index="effect", columns="nonzero", values="share")
    return Table(
        ["effect", *(f"s0 = {nonzero:,}" for nonzero in shares.columns)],
        [[number(effect), *map(percent, row)] for effect, row in shares.iterrows()],
        "The search: the best lie's gain as a share of the stake",
    )


def worst(result: Theory) -> list[Block]:
    """The search over β, and its winners on fresh fits."""
    rows = families.rows(result.tables["worst"])
    largest = {"share": "gain / stake", "gain": "gain"}
    table = Table(
        ["largest", "s0", "effect", "search's gain", "regret", *_VERDICT[1:]],
        [
            [
                largest[row["largest"]],
                f"{row['nonzero']:,}",
                number(row["effect"]),
                number(row["searched_gain"]),
                families.regret(row),
                *_verdict(row)[1:],
            ]
            for row in rows
        ],
        "The worst β, measured again on fresh fits",
    )
    blocks: list[Block] = [table, Detail([_searched(result)])]
    if edges := [largest[row["largest"]] for row in rows if row["on_edge"] and row["gain"] > 0]:
        said = f"The largest {' and '.join(edges)} lies at an end of the effects tried"
        blocks.append(Text(f"{said}, so it may be larger beyond them.", "note"))
    about = (
        "Definition 1 asks for honesty at every β. The search tries s0 equal effects of many "
        f"sizes under {result.scenario.statistician.label}, for users who know β. It can refute "
        "the definition, but never prove it."
    )
    caption = "Each line is one number of effects. The star is the worst β on fresh fits."
    heading = f"The worst β, at n = {result.scenario.world.n:,}"
    finding = findings.worst(result)
    picture = Picture(lambda: figures.worst(result, finding), caption)
    return section(heading, finding, about, picture, blocks)
