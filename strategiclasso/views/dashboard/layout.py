"""The page that Solara serves: SolaraViz's controls, beside the current round's panels."""

from typing import Any

import solara
from matplotlib.figure import Figure
from mesa.visualization import SolaraViz
from mesa.visualization.utils import update_counter

from strategiclasso.views import html
from strategiclasso.views.dashboard import live
from strategiclasso.views.dashboard.coefficients import coefficients_figure
from strategiclasso.views.dashboard.controls import controls
from strategiclasso.views.figures import png
from strategiclasso.views.numbers import number, percent, ratio
from strategiclasso.views.page import Block, Table, Text
from strategiclasso.views.page import Page as Blocks
from strategiclasso.views.run.figures import rounds_figure
from strategiclasso.views.run.words import ENDINGS
from strategiclasso.views.verdict import cautions, coverage, headline, share_of

_NOTE = Text(
    "Lies are measured in standard deviations. Loss is what a user's prediction costs her, "
    "plus any cost. Regret is the loss that a best report would save, as a share of the stake: "
    "the variance of users' ideal options. The verdict is about mean regret if all are honest, so "
    "some users may still gain. Feedback is the share of the sample that is users' reports.",
    "note",
)


def _standing(model: live.LiveModel, now: live.Snapshot) -> Blocks:
    """The round's verdict, and a row for each group."""
    latest = now.rounds.tail(len(now.judgement.groups)).to_dict("records")
    rows = [
        [
            group.name,
            group.behaviour.label,
            percent(row["deviation_rate"]),
            number(row["lie_size"]),
            number(row["loss"]),
            percent(ratio(row["regret"], row["stake"])),
            share_of(found, found.stake),
            percent(found.share_gaining),
        ]
        for row, found, group in zip(
            latest, now.judgement.groups, model.schedule.scenario.users, strict=True
        )
    ]
    columns = ["group", "behaviour", "lying", "mean lie", "loss"]
    blocks: list[Block] = [
        headline(now.judgement, model.schedule.scenario),
        Table([*columns, "regret now", "if all are honest", "users who gain"], rows, labels=2),
        *dict.fromkeys(block for found in now.judgement.groups for block in cautions(found)),
        coverage(model.schedule.scenario.users),
        _NOTE,
    ]
    row = latest[0]
    title = f"Round {row['round']}: {row['statistician']} on {row['n']:,} rows"
    lam = f", with λ = {number(row['lambda'])}" if row["lambda"] >= 0 else ""
    return Blocks(title + lam, blocks)


def _picture(figure: Figure, name: str) -> None:
    solara.Image(png(figure), width="100%", classes=[name])


@solara.component
def Panels(model: live.LiveModel) -> None:
    """Drawn again after every step."""
    update_counter.get()
    now = model.snapshot
    with solara.Column(gap="4px", style={"max-width": "1000px", "width": "100%"}):
        if model.problem:
            solara.Error(children=[solara.Text(f"{model.problem}. Correct it and press Reset.")])
        if now is not None:
            rounds = now.rounds
            latest = rounds[rounds["round"] == rounds["round"].max()]
            rate = (latest["deviation_rate"] * latest["users"]).sum() / latest["users"].sum()
            title = f"{percent(rate)} of all users lie in round {rounds['round'].max()}"
            if now.ending:
                title += f". Play has ended: {ENDINGS[now.ending.outcome].name}"
            events = model.schedule.scenario.events
            sizes = model.schedule.scenario.statistician.feedback > 0  # lies may then escalate
            _picture(rounds_figure(title, rounds, events, sizes=sizes, height=3.3), "rounds")
            solara.HTML(unsafe_innerHTML=html.fragment(_standing(model, now)))
            _picture(coefficients_figure(model.world, now.coef), "coefficients")


@solara.component
def Play(name: str) -> None:
    """One scenario's controls and panels."""
    first = solara.use_memo(lambda: live.LiveModel(name), [name])
    model: solara.Reactive[live.LiveModel] = solara.use_reactive(first)
    current = model.value
    solara.use_effect(lambda: current.close, [current])
    params: dict[str, Any] = solara.use_memo(lambda: controls(live.named(name)), [name])
    Panels(current)
    SolaraViz(model, model_params=params | {"source": name}, name="Does honesty survive?")


@solara.component
def Page() -> None:
    """The list of scenarios, and the chosen one."""
    name = solara.use_reactive(live.names()[0])
    shown, show = solara.use_state(name.value)
    solara.use_effect(lambda: show(name.value), [name.value])
    solara.Title("strategiclasso")
    with solara.Sidebar(), solara.Card():
        solara.Select("Scenario", value=name, values=live.names(), dense=True)
        solara.Text("Reset applies the parameters below.")
    # The sidebar keeps its controls' state by position, so it is emptied between scenarios.
    if shown == name.value:
        Play(shown)
