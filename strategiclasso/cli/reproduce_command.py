"""`strategiclasso reproduce`."""

from typing import Any
lazy from fractions import Fraction

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options
from strategiclasso.cli.lists import Listed


def fraction(text: str) -> float:
    """`1/16` or `0.0625`."""
    try:
        return float(Fraction(text))
    except ValueError, ArithmeticError:
        raise ValueError(f"'{text}' is not a number or a fraction such as 1/16") from None


@click.command("reproduce")
@click.option(
    "--designs", type=Listed(click.INT), default="1,2,3", show_default=True, help="The designs."
)
@click.option("--n", type=Listed(click.INT), help="Sample sizes. [default: 100,200,400]")
@click.option("--p", type=Listed(click.INT), help="Numbers of attributes. [default: 100,250,500]")
@click.option("--repetitions", default=1000, show_default=True, help="Fits in each cell.")
@click.option(
    "--one-user",
    is_flag=True,
    help="Draw one new user a repetition, as the paper did, instead of integrating her out.",
)
@click.option("--exponent", type=fraction, help="The exponent in equation 13. [default: 1/16]")
@click.option(
    "--c2",
    type=Listed(click.FLOAT),
    help="The grid of C2 in equation 13. [default: 0.1,0.5,1,2,10,20,50,100]",
)
@common_options
def command(common: Common, **options: Any) -> None:
    """Compute the paper's nine tables, and the verdict on each cell."""
    common.carry_out("reproduce", lambda: sl.reproduce(**options, changes=common.changes))
