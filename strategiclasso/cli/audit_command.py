"""`strategiclasso audit`."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options, fits_option, gate_option
from strategiclasso.runtime.errors import InputError
lazy from strategiclasso.runtime.syntax import parse_value


def _names(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name for row in csv.reader(values, skipinitialspace=True) for name in row if name]


def _columns(name: str, text: str) -> Callable[..., Any]:
    return click.option(name, multiple=True, metavar="COLUMNS", callback=_names, help=text)


def _bounds(settings: tuple[str, ...]) -> dict[str, list[float | None]]:
    bounds = {}
    for setting in settings:
        name, _, ends = setting.rpartition("=")
        try:
            low, high = ends.strip("[] ").split(":" if ":" in ends else ",")
            bounds[name] = [float(end) if end.strip() else None for end in (low, high)]
        except ValueError:
            name = ""
        if not name:
            raise InputError(f"--bounds takes COLUMN=LOW:HIGH, as in age=18:90 (got '{setting}')")
    return bounds


def _cost(text: str | None) -> dict[str, float] | None:
    if text is None:
        return None
    try:
        terms = (term.rpartition("=") for term in text.split(",") if "=" in text)
        return {key.strip(): float(value) for key, _, value in terms} or {"quadratic": float(text)}
    except ValueError:
        raise InputError(
            f"--cost takes a number, or quadratic=0.5,absolute=0.1 (got '{text}')"
        ) from None


def _tolerance(text: str | None) -> Any:
    return text and parse_value(f"{{{text.strip('{} ')}}}" if "=" in text else text)


@click.command("audit")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="What the model predicts.")
@click.option("--estimator", help="What it fits.  [default: lasso]")
@click.option("--policy", help="How it chooses λ.  [default: cv]")
@_columns("--lock", "Fields that are verified, so cannot be misreported.")
@_columns("--drop", "Columns that nobody knows before the outcome.")
@_columns("--private", "Columns that users know and the model does not use.")
@_columns("--accept", "Columns that give the target away, but are known before the outcome.")
@click.option(
    "--person", metavar="COLUMN", help="Whose each row is.  [default: an ID that repeats]"
)
@click.option(
    "--skip-rows", multiple=True, metavar="ROWS", callback=_names, help="Lines to leave out."
)
@_columns("--categorical", "Columns to read as categories.")
@_columns("--numeric", "Columns to read as numbers; their other cells count as missing.")
@click.option(
    "--bounds",
    multiple=True,
    metavar="COLUMN=LOW:HIGH",
    help="A number's lowest and highest report.  [default: its observed range]",
)
@click.option(
    "--cost",
    metavar="C",
    help="What a lie of one standard deviation costs, in squared units of the target; or "
    "quadratic=C2,absolute=C1.",
)
@click.option(
    "--tolerance",
    metavar="T",
    help="A share of the stake; or of_loss=0.1, or absolute=500.  [default: 0.01]",
)
@click.option("--missing", multiple=True, metavar="TEXT", help="A value that means missing.")
@click.option("--separator", metavar="CHAR", help="Between cells; also tab or space.")
@click.option("--decimal", metavar="[.|,]", help="The decimal mark.")
@click.option("--header", type=int, metavar="ROW", help="The row of column names, from 1.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--encoding", metavar="NAME", help="The encoding of a text file.")
@fits_option
@gate_option
@common_options
def command(common: Common, file: Path, gate: bool, **options: Any) -> None:
    """Find who would gain by lying to a model of your own table.

    FILE is delimited text, or an Excel, Parquet, Stata, SPSS or SAS file. COLUMNS are separated by
    commas, or the option is repeated; a name that holds a comma goes in double quotes.
    """
    options["tolerance"] = _tolerance(options["tolerance"])
    options |= {"bounds": _bounds(options["bounds"]), "cost": _cost(options["cost"])}
    result = common.carry_out("audit", lambda: sl.audit(file, changes=common.changes, **options))
    if gate and not result.passes_gate:
        raise SystemExit(1)
