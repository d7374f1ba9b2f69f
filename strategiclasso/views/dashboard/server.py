"""Serving the dashboard: on loopback, offline, and until Ctrl-C."""

import asyncio
import contextlib
import os
import socket
import warnings
import webbrowser
from importlib.util import find_spec
from pathlib import Path

lazy import solara.server.settings
lazy import solara.settings
lazy import uvicorn

from strategiclasso.runtime import parallel
from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario import files
from strategiclasso.scenario.scenario import Scenario, as_scenario
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.views.style import default_style
lazy from strategiclasso.views.dashboard.session import Offer, Session

HOST = "127.0.0.1"

sessions: list[Session] = []
"""The one that is being served. Solara imports the page by name, so it cannot be passed."""

_EXTRA = ("solara", "uvicorn")


def _require_extra() -> None:
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        raise InputError(
            f"the dashboard needs {missing[0]}; install it with: pip install 'strategiclasso[app]'"
        )


def _require_no_notebook() -> None:
    with contextlib.suppress(RuntimeError):
        asyncio.get_running_loop()
        raise InputError("the dashboard cannot start in a notebook; run: strategiclasso app FILE")


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"the port should be between 0 and 65535 (got {port})")
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {cause}; choose another port") from None


def _configure_solara() -> None:
    """No telemetry, no identifier in the home folder, and no fetching of missing assets."""
    os.environ["SOLARA_TELEMETRY_SERVER_USER_ID"] = "none"
    os.environ["SOLARA_APP"] = f"{__package__}.layout"
    os.environ["MPLBACKEND"] = "agg"  # Solara applies it, and Mesa imports pyplot

    solara.server.settings.telemetry.mixpanel_enable = False
    solara.server.settings.main.mode = "production"  # development mode loads a remote page
    solara.server.settings.theme.show_banner = False
    solara.settings.assets.proxy, solara.settings.assets.cdn = True, ""
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # concerns embedded pages


def app(
    scenario: Scenario | str | os.PathLike[str] = "default",
    *,
    name: str | None = None,
    description: str | None = None,
    port: int = 8765,
    browser: bool = True,
    jobs: int | None = None,
) -> None:
    """Serve the dashboard on this machine until interrupted.

    Parameters
    ----------
    scenario : Scenario, path or str
        A scenario, its file, or the name of a bundled one.
    name, description : str, optional
        The scenario's, on the page. By default its file's name and opening comment.
    port : int
        0 takes any free one.
    browser : bool
        Whether to open the page.
    jobs : int, optional
        The number of workers; all cores by default.

    Examples
    --------
    >>> sl.app("arms_race", port=0)  # doctest: +SKIP
    """
    _require_extra()
    _require_no_notebook()
    name = name or ("my scenario" if isinstance(scenario, Scenario) else Path(scenario).stem)
    if description is None:
        description = "" if isinstance(scenario, Scenario) else files.description(scenario)
    scenario = as_scenario(scenario)
    Schedule(scenario)  # refuses here what could not be played there
    with parallel.workers(jobs), _listening(port) as listener, default_style:
        _configure_solara()
        config = uvicorn.Config(
            "solara.server.starlette:app", log_level="warning", timeout_graceful_shutdown=2
        )
        config.load()
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        print(f"The dashboard is at {address}. Ctrl-C stops it.", flush=True)
        if browser:
            webbrowser.open(address)
        sessions.append(Session(name, Offer(scenario, description), jobs))
        with contextlib.suppress(KeyboardInterrupt), contextlib.closing(sessions[-1].worker):
            uvicorn.Server(config).run(sockets=[listener])
