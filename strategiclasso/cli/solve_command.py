"""`strategiclasso solve`."""

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options


@click.command("solve")
@click.argument("scenario")
@click.option("--fits", type=int, metavar="N", help="Verify the rest point on N fresh fits.")
@common_options
def command(common: Common, scenario: str, fits: int | None) -> None:
    """Find where play comes to rest, and who pays for the lying."""
    common.carry_out("solve", lambda: sl.solve(common.scenario(scenario), fits=fits))
