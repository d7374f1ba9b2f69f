"""`strategiclasso app`."""

from pathlib import Path

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common
lazy from strategiclasso.scenario import files


@click.command("app")
@click.argument("scenario", default="default")
@click.option("--port", type=int, default=8765, show_default=True, help="0 takes any free port.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a key of the scenario, as in statistician.policy=cv. May be repeated.",
)
@click.option("--seed", type=int, help="The seed of all random draws.")
@click.option("--jobs", type=int, help="Local workers. [default: all cores]")
def command(
    scenario: str,
    port: int,
    no_browser: bool,
    settings: tuple[str, ...],
    seed: int | None,
    jobs: int | None,
) -> None:
    """Open the live dashboard, on this machine only."""
    common = Common(settings, seed, jobs, scheduler=None, out=None, as_json=False)
    sl.app(
        common.scenario(scenario),
        name=Path(scenario).stem,
        description=files.description(scenario),
        port=port,
        browser=not no_browser,
        jobs=jobs,
    )
