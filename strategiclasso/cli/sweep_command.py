"""`strategiclasso sweep`."""

from pathlib import Path
from typing import Any

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options, fits_option, split_setting
from strategiclasso.runtime.errors import InputError
lazy from strategiclasso.runtime.syntax import parse_value, split_list
lazy from strategiclasso.studies.sweep.store import CELLS


def _varied(settings: tuple[str, ...]) -> dict[str, list[Any]]:
    vary: dict[str, list[Any]] = {}
    for setting in settings:
        key, values = split_setting(setting, "--vary")
        if key in vary:
            raise InputError(f"--vary names {key} twice; list all its values in one")
        vary[key] = [parse_value(value) for value in split_list(values)]
    return vary


@click.command("sweep")
@click.argument("scenario")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=VALUES",
    help="A key and its values, as in world.n=100,200. Repeat it for a grid.",
)
@click.option(
    "--replicates",
    type=int,
    default=1,
    show_default=True,
    help="Cells at each point of the grid, with consecutive seeds.",
)
@click.option("--rounds", is_flag=True, help="Also play the rounds in each cell, as `run` does.")
@fits_option
@common_options
def command(
    common: Common,
    scenario: str,
    vary: tuple[str, ...],
    replicates: int,
    rounds: bool,
    fits: int | None,
) -> None:
    """Check a scenario over a grid of values. Repeat it with the same --out to resume."""

    def compute(folder: Path) -> Any:
        varied = _varied(vary)
        for key in varied:
            common.refuse_also(key, "--vary")
        base = common.scenario(scenario)
        return sl.sweep(
            base, varied, replicates=replicates, rounds=rounds, fits=fits, store=folder / CELLS
        )

    common.carry_out_in("sweep", compute)
