"""The page that Solara serves."""

from pathlib import Path
from typing import Any

import numpy as np
import solara

from strategiclasso.views import html
from strategiclasso.views.dashboard import charts, state, words
from strategiclasso.views.dashboard.be_a_user import BeAUser
from strategiclasso.views.dashboard.controls import Buttons, Events, Settings
from strategiclasso.views.dashboard.form import Form
from strategiclasso.views.dashboard.play import Play, labels
from strategiclasso.views.dashboard.state import action, session
from strategiclasso.views.figures import png

_STYLE = Path(__file__).with_name("page.css").read_text(encoding="utf-8")


@solara.component
def Chart(option: dict[str, Any], name: str) -> None:
    """Drawn again only when its data change, so that a zoom stays."""
    solara.FigureEcharts(option, attributes={"class": f"chart {name}"}, responsive=True)


def _list_of_plays(plays: list[Play]) -> None:
    """The chart's legend too."""
    for play, label in zip(plays, labels(plays), strict=True):
        line = "solid" if play in session().current else "dashed"
        with solara.Div(classes=["play", "selected" if play is session().selected else "other"]):
            solara.Div(classes=["swatch"], style=f"border-top: 5px {line} {play.colour}")
            with solara.Div(classes=["said"]):
                solara.Text(label, classes=["name"])
                solara.Text(words.standing(play))
            solara.Button("Show", action(session().select, play), text=True)
            solara.Button("Remove", action(session().remove, play), text=True)


def _downloads(selected: Play, plays: list[Play], measure: str) -> None:
    with solara.Div(classes=["buttons"]):
        solara.FileDownload(lambda: selected.scenario.to_toml(), "scenario.toml", "Scenario")
        solara.FileDownload(lambda: charts.rounds_table(plays), "rounds.csv", "Rounds")
        solara.FileDownload(
            lambda: png(charts.rounds_figure(plays, measure)), "rounds.png", "Figure"
        )


def _details(play: Play) -> None:
    assert play.snapshot
    with solara.Div(classes=["story"]):
        solara.HTML(unsafe_innerHTML=html.fragment(words.story(play)))
        if np.isfinite(play.snapshot.coef).all():
            Chart(charts.coefficients_chart(play.snapshot), "coefficients")
    with solara.Div(classes=["user"]):
        solara.HTML("h2", "Be a user")
        if trial := play.trial:
            BeAUser(trial).key(f"trial {id(trial)}")
        else:
            solara.Text("This opens when play pauses or ends.", classes=["description"])


@solara.component
def Page() -> None:
    """The settings, the chart of all plays, and the selected play in detail."""
    solara.use_thread(state.watch, intrusive_cancel=False)
    measure, now = solara.use_reactive("Lying"), session()
    changes, plays, selected = state.seen.value, list(now.plays), now.selected
    own = solara.use_memo(lambda: Form.of(now.offer.scenario), [now.name])
    with solara.Div(classes=["dashboard"]):
        solara.Title("strategiclasso")
        solara.Style(_STYLE)
        solara.HTML("h1", "Would people gain by lying to this predictor?")
        with solara.Div(classes=["settings"]):
            Settings(now.name, own, now.form, now.errors)
            Buttons(changes)
            Events(now.errors)
        with solara.Div(classes=["results"]):
            solara.ToggleButtonsSingle(measure, list(charts.MEASURES), dense=True)
            Chart(charts.rounds_chart(plays, now.current, measure.value), "rounds")
            with solara.Div():
                _list_of_plays(plays)
            if selected and selected.snapshot:
                _downloads(selected, plays, measure.value)
                with solara.Div(classes=["details"]):
                    _details(selected)
            elif not plays:
                solara.Text("Choose one policy or several, and press Play.")


@solara.component
def Layout(children: list[Any] = []) -> None:  # noqa: B006  (Solara inspects this signature)
    """In place of Solara's own frame, whose sidebar would cover a phone's screen."""
    solara.Div(children=children)
