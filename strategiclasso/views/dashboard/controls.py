"""The dashboard's fields and buttons."""

from typing import Any

import solara

from strategiclasso.strategies.behaviours import Behaviour
from strategiclasso.views.dashboard.form import Form
from strategiclasso.views.dashboard.state import action, session
from strategiclasso.views.dashboard.text_field import TextField

_POLICIES = (
    *("paper", "cv", "cv_1se", "ebic", "bic", "plugin", "truthful", "post_lasso:ebic"),
    *("conservative_lasso:ebic", "ridge:cv", "ols", "strategic_lasso"),
)
_MOTIVES = ("accuracy", "bias", "high", "low")


def _with(first: list[str], others: Any) -> list[str]:
    return list(dict.fromkeys([*first, *others]))


@solara.component
def Settings(name: str, own: Form, form: Form, errors: dict[str, str]) -> None:
    """Drawn again only when these change, so that rounds do not disturb typing."""

    def edit(field: str) -> Any:
        return action(lambda value: session().edit(**{field: value}))

    def typed(field: str, label: str) -> None:
        TextField(label, getattr(form, field), edit(field), errors.get(field, ""))

    def listed(field: str, label: str, values: Any) -> None:
        with solara.Div():
            shown = _with([getattr(own, field)], values)
            solara.Select(label, shown, getattr(form, field), edit(field))
            Problem(errors.get(field, ""))

    solara.Select("Scenario", session().names, name, action(session().choose))
    solara.Text(session().offer.description, classes=["description"])
    choose = action(lambda names: session().edit(policies=tuple(names)))
    solara.SelectMultiple(
        "Policies", list(form.policies), _with(list(own.policies), _POLICIES), choose
    )
    Problem(errors.get("policies", ""))
    with solara.Div(classes=["pairs"]):
        typed("lam", "Also a fixed λ")
        typed("n", "Sample size n")
        typed("feedback", "Feedback, 0 to 1")
        typed("cost", "Cost of lying")
        listed("motive", "Users want", _MOTIVES)
        listed("behaviour", "Behaviour", Behaviour.kinds())
        typed("seed", "Seed")


@solara.component
def Problem(message: str) -> None:
    """A message beside the control that caused it."""
    solara.Text(message, classes=["problem"])


@solara.component
def Buttons(changes: int) -> None:
    """Play, Step and Cancel, and what is being computed."""
    now = session()
    job, done = now.worker.job, now.worker.share_done
    with solara.Div(classes=["buttons"]):
        solara.Button("Play", action(now.play), color="primary")
        solara.Button("Step", action(now.play, 1))
        solara.Button("Pause", action(now.pause), disabled=not now.is_playing)
        solara.Button("Cancel", action(now.cancel), disabled=job is None)
    solara.Text(f"{job.label}…" if job else "Ready.", classes=["status"])
    solara.ProgressLinear(bool(job) and (True if done is None else max(100 * done, 1.0)))
    beside = "A setting cannot be used; see the message at its field."
    in_form = now.errors.keys() - {"play", "invasion", "switch"}
    Problem(now.errors.get("play", beside if in_form else ""))


@solara.component
def Events(errors: dict[str, str]) -> None:
    """An invasion of the current plays, or a new policy for the selected one."""
    share, policy = solara.use_reactive("30"), solara.use_reactive("ebic")
    with solara.Div(classes=["pairs"]):
        TextField("Invaders, %", share.value, share.set, errors.get("invasion", ""))
        solara.Button("Invade", action(lambda: session().invade(share.value)))
        solara.Select("New policy", list(_POLICIES), policy)
        solara.Button("Switch", action(lambda: session().switch(policy.value)))
    Problem(errors.get("switch", ""))
    solara.Text(
        "From the next round, invaders triple their reports in all current plays, or the selected "
        "play changes its policy.",
        classes=["description"],
    )
