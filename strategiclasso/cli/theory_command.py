"""`strategiclasso theory`."""

from typing import Any

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options
from strategiclasso.cli.lists import Listed

_WORDS = Listed(click.STRING)


@click.command("theory")
@click.argument("scenario", default="design1")
@click.option(
    "--parts",
    type=_WORDS,
    help="Any of n, lambda, split, moments, conditions, worlds and worst. [default: all]",
)
@click.option(
    "--sizes",
    type=Listed(click.INT),
    help="The values of n. [default: the scenario's and four doublings]",
)
@click.option(
    "--policies",
    type=_WORDS,
    help="The Lasso's policies, as in cv,rate(c=2). [default: the scenario's, paper and rate]",
)
@click.option(
    "--lambdas",
    type=Listed(click.FLOAT),
    help="The fixed values of λ. [default: round numbers up to the λ that selects nothing]",
)
@click.option("--orders", type=Listed(click.INT), help="The moments' orders k. [default: 1,2,4]")
@click.option(
    "--lies",
    type=_WORDS,
    help="Fixed lies to split: add(amount=A), multiply(factor=F) or zero_irrelevant. "
    "The first is the lie of condition (8).",
)
@click.option("--group", metavar="NAME", help="The group of users. [default: the first]")
@click.option("--fits", type=int, metavar="N", help="Fits for each point. [default: 2000]")
@common_options
def command(common: Common, scenario: str, **options: Any) -> None:
    """Measure the paper's theorems in a synthetic world, design1 by default."""
    given = {name: value for name, value in options.items() if value is not None}
    common.carry_out("theory", lambda: sl.theory(common.scenario(scenario), **given))
