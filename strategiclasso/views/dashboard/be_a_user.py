"""The panel in which a visitor writes one user's report."""

from typing import Any

import numpy as np
import solara

from strategiclasso.runtime.arrays import Floats
from strategiclasso.runtime.errors import InputError
from strategiclasso.views import html
from strategiclasso.views.dashboard.form import typed_number
from strategiclasso.views.dashboard.text_field import TextField
from strategiclasso.views.dashboard.trial import Trial
from strategiclasso.views.numbers import number
from strategiclasso.views.page import Page, Table, Text
from strategiclasso.views.users import wish
from strategiclasso.views.verdict import told
from strategiclasso.world import Attribute


def _outlooks(trial: Trial, user: int, report: Floats) -> Page:
    reports = {
        "Your report": report,
        "The truth": trial.users.x[user],
        "Her best lie": trial.best_reports[user],
    }
    rows = [[name, *map(number, trial.outlook(user, each))] for name, each in reports.items()]
    note = (
        f"Means over {len(trial.batch.weights):,} fits with all others honest, costs included. "
        "Her best lie was chosen on other fits, and may change attributes that are not shown."
    )
    return Page(
        f"User {user + 1} wants {wish(trial.group.wants)}",
        [Table(["", "prediction", "expected loss"], rows), Text(note, "note")],
    )


def _with_value(report: Floats, field: Attribute, text: str) -> Floats:
    changed = report.copy()
    if field.levels is None:
        changed[field.columns] = typed_number(text)
    else:
        changed[field.columns] = field.levels[field.labels.index(text)]
    return changed


@solara.component
def BeAUser(trial: Trial) -> None:
    """Her attributes as fields, and her expected loss beside the truth's and the best lie's."""
    user, report = solara.use_reactive(0), solara.use_reactive(trial.users.x[0].tolist())
    errors: solara.Reactive[dict[str, str]] = solara.use_reactive({})
    truth, current = trial.users.x[user.value], np.array(report.value)

    def tell(row: Floats) -> None:
        errors.set({})
        report.set(row.tolist())

    def another() -> None:
        user.set((user.value + 1) % len(trial.users))
        tell(trial.users.x[user.value])

    def editor(field: Attribute) -> Any:
        def edit(text: str) -> None:
            try:
                wanted = _with_value(current, field, text)
            except InputError as error:
                errors.set({field.name: str(error)})
                return
            tell(accepted := trial.accepted(user.value, wanted))
            if (accepted != wanted)[field.columns].any():
                errors.set({field.name: "the nearest that is accepted"})

        return edit

    with solara.Div(classes=["pairs"]):
        for field in trial.attributes:
            label, value = f"{field.name} (truly {told(field.told(truth))})", field.told(current)
            if field.levels is None:
                TextField(label, told(value), editor(field), errors.value.get(field.name, ""))
            else:
                solara.Select(label, list(field.labels), str(value), editor(field))
    with solara.Div(classes=["buttons"]):
        solara.Button("Truth", lambda: tell(truth))
        solara.Button("Delete cookies", lambda: tell(trial.without_cookies(user.value)))
        solara.Button("Best lie", lambda: tell(trial.best_reports[user.value]))
        solara.Button("Another user", another)
    solara.HTML(unsafe_innerHTML=html.fragment(_outlooks(trial, user.value, current)))
