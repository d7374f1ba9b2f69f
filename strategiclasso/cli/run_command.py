"""`strategiclasso run`."""

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options, gate_option


@click.command("run")
@click.argument("scenario", default="default")
@click.option("--replicates", type=int, metavar="N", help="Play N times, for bands across seeds.")
@click.option("--trace", type=int, metavar="N", help="Follow N users of each group in trace.csv.")
@gate_option
@common_options
def command(
    common: Common, scenario: str, replicates: int | None, trace: int | None, gate: bool
) -> None:
    """Play the rounds, and say whether telling the truth is an equilibrium."""
    for key, value in (("replicates", replicates), ("trace", trace)):
        if value is not None:
            common.refuse_also(key, f"--{key}")
    result = common.carry_out(
        "run", lambda: sl.run(common.scenario(scenario), replicates=replicates, trace=trace)
    )
    if gate and not result.passes_gate:
        raise SystemExit(1)
