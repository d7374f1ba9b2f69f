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


def _found(setting: str) -> dict[str, Any]:
    key, ends = split_setting(setting, "--find")
    return {key: tuple(parse_value(end) for end in ends.split(":"))}


@click.command("sweep")
@click.argument("scenario")
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=VALUES",
    help="A key and its values, as in world.n=100,200. Repeat it for a grid.",
)
@click.option(
    "--find",
    metavar="KEY=LOW:HIGH",
    help="Find the values at which truth is an equilibrium, as in world.n=50:20000.",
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
    find: str | None,
    replicates: int,
    rounds: bool,
    fits: int | None,
) -> None:
    """Check a scenario over a grid of values. Repeat it with the same --out to resume."""
    if not (vary or find):
        raise click.UsageError("give --vary, --find or both")

    def compute(folder: Path) -> Any:
        varied = _varied(vary)
        for key in varied:
            common.refuse_also(key, "--vary")
        base, store = common.scenario(scenario), None if find else folder / CELLS
        options: dict[str, Any] = {"replicates": replicates, "rounds": rounds, "fits": fits}
        return sl.sweep(base, varied, find=_found(find) if find else None, store=store, **options)

    common.carry_out_in("find" if find else "sweep", compute)
