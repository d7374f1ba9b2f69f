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


def _pairs(texts: tuple[str, ...], option: str, example: str) -> dict[str, Any]:
    """`NAME=VALUE`, separated by commas or in repeated options."""
    pairs: dict[str, Any] = {}
    for term in (term for row in csv.reader(texts, skipinitialspace=True) for term in row):
        name, _, value = (part.strip() for part in term.rpartition("="))
        if not (name and value):
            raise InputError(f"{option} takes NAME=VALUE, as in {example} (got '{term}')")
        if pairs.setdefault(name, parse_value(value)) != parse_value(value):
            raise InputError(f"{option} gives '{name}' two values; leave one of them out")
    return pairs


def _cost(texts: tuple[str, ...]) -> dict[str, Any] | None:
    named = tuple(text if "=" in text else f"quadratic={text}" for text in texts)
    cost: dict[str, Any] = {}
    for key, price in _pairs(named, "--cost", "quadratic=0.5 or fixed.smoker=5000").items():
        term, _, field = key.partition(".")
        if isinstance(price, str):
            raise InputError(f"--cost takes numbers, as in 0.5 or fixed.age=50 (got '{price}')")
        if term in cost and not (field and isinstance(cost[term], dict)):
            raise InputError(f"--cost gives '{term}' both for all fields and by field")
        cost[term] = cost.get(term, {}) | {field: price} if field else price
    return cost or None


def _tolerance(text: str | None) -> Any:
    return text and parse_value(f"{{{text.strip('{} ')}}}" if "=" in text else text)


@click.command("audit")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="What the model predicts.")
@click.option(
    "--estimator", help="What it fits, such as ols, logistic or boosting.  [default: lasso]"
)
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
    "--wants",
    metavar="MOTIVE",
    help="What users want: accuracy, high, low, or as in 'bias(amount=2)'.  [default: accuracy]",
)
@click.option(
    "--cost",
    multiple=True,
    metavar="C",
    help="What a lie of one standard deviation costs, in units of loss. Or terms such as "
    "quadratic=0.5, absolute=2, fixed.smoker=5000 and disclosure=10. May be repeated.",
)
@click.option(
    "--direction",
    "directions",
    multiple=True,
    metavar="COLUMN=up|down",
    help="A field that can be misreported one way only.",
)
@click.option(
    "--prices", multiple=True, metavar="COLUMN=PRICE,...", help="What verifying a field costs."
)
@click.option("--spend", type=float, metavar="AMOUNT", help="The most to spend on verifying.")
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
    options["directions"] = _pairs(options["directions"], "--direction", "age=up")
    options["prices"] = _pairs(options["prices"], "--prices", "smoker=40,bmi=15")
    result = common.carry_out("audit", lambda: sl.audit(file, changes=common.changes, **options))
    if gate and not result.passes_gate:
        raise SystemExit(1)
