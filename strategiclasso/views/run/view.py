"""The view of `run`."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import pandas as pd

from strategiclasso.scenario.events import Invasion
from strategiclasso.strategies.behaviours import BestResponse, Fictitious
from strategiclasso.studies.run import Run
from strategiclasso.tables.words import listed
from strategiclasso.views import exports
from strategiclasso.views.events import event_blocks
from strategiclasso.views.next_step import next_step
from strategiclasso.views.numbers import number, percent, span
from strategiclasso.views.page import (
    Block,
    Detail,
    Drawing,
    Heading,
    Page,
    Picture,
    Rendering,
    Table,
    Text,
)
from strategiclasso.views.run.words import ENDINGS, GLOSSARY_OF_ROUNDS, headline
from strategiclasso.views.verdict import (
    BOUNDS,
    cautions,
    coverage,
    group_blocks,
    share_of,
    share_of_loss,
    shared_findings,
    statement,
    verdict_document,
)
lazy from strategiclasso.views.run import figures

FILES = {
    "report.html": Rendering.REPORT,
    "deviation.png": Rendering.FIGURE,
    "rounds.csv": lambda result: exports.csv(result.rounds),
    "trace.csv": lambda result: exports.csv(result.traces),
    "verdict.json": Rendering.JSON,
}

_RECENT_ROUNDS = 5


def document(result: Run) -> dict[str, Any]:
    """The last round's verdict, with the first round's and the endings."""
    return verdict_document(result.last) | {
        "passes_gate": result.passes_gate,
        "survives": result.survives,
        "rest": [asdict(mark) for mark in result.rest],
        "ending": result.ending,
        "endings": [asdict(ending) for ending in result.endings],
        "first_round": verdict_document(result.first),
    }


def _picture(result: Run, figure: Drawing, caption: str) -> Picture:
    if result.scenario.replicates > 1:
        caption += " Lines are means of the replicates, and bands hold their middle 90%."
    return Picture(figure, caption)


def _groups_table(result: Run) -> Table:
    rounds, rows = result.rounds, []
    left = rounds.groupby("replicate")["round"].transform("max") - rounds["round"]
    for group in result.scenario.users:
        own = rounds["group"] == group.name
        recent = rounds[own & (left < _RECENT_ROUNDS)].mean(numeric_only=True)
        rows.append(
            [
                group.name,
                group.behaviour.label,
                f"{group.count:,}",
                percent(rounds[own].groupby("round")["deviation_rate"].mean().max()),
                percent(rounds[own & (left == 0)]["deviation_rate"].mean()),
                *(number(recent[name]) for name in ("loss", "believed_gain", "realised_gain")),
            ]
        )
    columns = ["group", "behaviour", "users", "lying at peak", "at end", "loss"]
    caption = f"Loss and gains are means for a user over the last {_RECENT_ROUNDS} rounds at most."
    return Table([*columns, "believed gain", "realised gain"], rows, caption, labels=2)


def _missed_gains(result: Run) -> str:
    """The forecasting groups whose first round shows far less regret than the verdict does."""
    if any(event.round == 0 and isinstance(event, Invasion) for event in result.scenario.events):
        return ""  # the two then concern different populations
    opening = result.rounds[result.rounds["round"] == 0]
    clear = opening["regret"].where(opening["regret"] > 2 * opening["regret_se"], 0.0)
    seen = clear.groupby(opening["group"]).mean()
    return listed(
        found.name
        for found, group in zip(result.first.groups, result.scenario.users, strict=True)
        if isinstance(group.behaviour, BestResponse | Fictitious)
        and found.verdict == "not_equilibrium"
        and seen[found.name] < found.regret.lower / 2
    )


def _warnings(result: Run) -> list[Block]:
    said: list[Block] = []
    if len(result.endings) > 1:
        counts = Counter(ending.outcome for ending in result.endings).most_common()
        listed = ", ".join(f"{count} {ENDINGS[outcome].name}" for outcome, count in counts)
        said.append(Text(f"Of {len(result.endings)} replicates: {listed}."))
    if unconverged := int((result.rounds.groupby("round")["unconverged"].sum() > 0).sum()):
        text = f"Some fits did not converge in {unconverged} rounds; rounds.csv counts them."
        said.append(Text(text, "unsure"))
    if missed := _missed_gains(result):
        text = (
            f"The forecasts of {missed} found under half of the gain that the first verdict shows, "
            "so these users lie less than they could. A larger round_fits sharpens them."
        )
        said.append(Text(text, "unsure"))
    played = result.rounds["round"].max()
    for event in result.scenario.events:
        if played < event.round < result.scenario.rounds:
            text = f"Play ended before the event of round {event.round} ({event.caption})."
            said.append(Text(text, "note"))
    return said


def _verdict(result: Run, title: str, row: pd.Series, *, last: bool) -> list[Block]:
    judgement = result.last if last else result.first
    rows = [
        [
            found.name,
            number(found.truthful_loss.mean),
            span(number(found.regret.lower), number(found.regret.upper)),
            share_of(found, found.stake),
            share_of_loss(found),
            percent(found.share_gaining),
        ]
        for found, _ in shared_findings(judgement, result.scenario.users)
    ]
    columns = ["group", "truthful loss", "regret", "of stake", "of truthful loss", "users who gain"]
    return [
        Heading(f"{title}: {row['statistician']} at n = {judgement.n:,}, if all others are honest"),
        Text(f"The verdict is {judgement.verdict}. {statement(judgement)}"),
        coverage(result.scenario.users),
        Table(columns, rows),
        *dict.fromkeys(block for found in judgement.groups for block in cautions(found)),
    ]


def page(result: Run) -> Page:
    """What happened, then the verdicts."""
    opening = result.rounds.iloc[0]
    closing = result.rounds.iloc[int(result.rounds["round"].argmax())]
    if all(opening[name] == closing[name] for name in ("n", "statistician")):
        verdicts = _verdict(result, "First and last round", closing, last=True)
    else:
        verdicts = _verdict(result, "First round", opening, last=False)
        verdicts += _verdict(result, "Last round", closing, last=True)
    users = sum(group.count for group in result.scenario.users)
    details = [
        Heading("The rounds in detail"),
        _picture(
            result,
            lambda: figures.lies_figure(result),
            "Which lies are told, by all users together.",
        ),
        _picture(result, lambda: figures.gains_figure(result), "What lying is worth, and to whom."),
        _picture(
            result,
            lambda: figures.statistician_figure(result),
            "The model that is fitted in each round.",
        ),
        Text(GLOSSARY_OF_ROUNDS, "note"),
        Text(f"The rest is the last round's verdict in detail, at n = {result.last.n:,}."),
        *group_blocks(result.last, result.scenario.users),
    ]
    return Page(
        f"{closing['round'] + 1:,} rounds of {users:,} users against {opening['statistician']}",
        [
            headline(result),
            next_step(result.last, result.scenario, result.survives),
            *event_blocks(result.scenario),
            *_warnings(result),
            _picture(
                result,
                lambda: figures.deviation_figure(result),
                "The deviation rate and the loss, by group.",
            ),
            _groups_table(result),
            *verdicts,
            Detail(details),
            BOUNDS,
        ],
    )
