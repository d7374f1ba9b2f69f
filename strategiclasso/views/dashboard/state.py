"""How the page's components reach the session, and learn that it has changed."""

import threading
from collections.abc import Callable
from typing import Any

import solara

from strategiclasso.views.dashboard import server
from strategiclasso.views.dashboard.session import Session

_SECONDS_BETWEEN_LOOKS = 0.2

seen = solara.reactive(-1)
"""The worker's count of changes when this tab was last drawn."""


def session() -> Session:
    """The one that is being served."""
    return server.sessions[-1]


def action(do: Callable[..., None], *first: Any) -> Callable[..., None]:
    """A handler whose effect is drawn at once."""

    def handle(*more: Any) -> None:
        do(*first, *more)
        seen.set(session().worker.changes)

    return handle


def watch(closed: threading.Event) -> None:
    """Draw the tab again after every change, until it is closed."""
    while not closed.wait(_SECONDS_BETWEEN_LOOKS):
        seen.set(session().worker.changes)
