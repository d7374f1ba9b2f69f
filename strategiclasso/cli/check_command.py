"""`strategiclasso check`."""

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options, fits_option, gate_option


@click.command("check")
@click.argument("scenario")
@fits_option
@gate_option
@common_options
def command(common: Common, scenario: str, fits: int | None, gate: bool) -> None:
    """Say whether telling the truth is a Nash equilibrium."""
    result = common.carry_out("check", lambda: sl.check(common.scenario(scenario), fits=fits))
    if gate and not result.passes_gate:
        raise SystemExit(1)
