"""`strategiclasso compare`."""

import click

import strategiclasso as sl
from strategiclasso.cli.common import Common, common_options, fits_option


@click.command("compare")
@click.argument("scenario")
@click.option(
    "--policies",
    multiple=True,
    metavar="LIST",
    help="The contenders, as in 'paper,fixed(value=0.1),post_lasso:ebic,ols,proxy:cv'. May be "
    "repeated. [default: the scenario's own statistician and a usual field]",
)
@fits_option
@click.option("--no-rounds", is_flag=True, help="Leave out the rounds and their deviation rates.")
@click.option("--no-curves", is_flag=True, help="Leave out the curves along λ.")
@common_options
def command(
    common: Common,
    scenario: str,
    policies: tuple[str, ...],
    fits: int | None,
    no_rounds: bool,
    no_curves: bool,
) -> None:
    """Compare policies and estimators, and recommend one."""
    common.carry_out(
        "compare",
        lambda: sl.compare(
            common.scenario(scenario),
            ",".join(policies) if policies else None,
            fits=fits,
            rounds=not no_rounds,
            curves=not no_curves,
        ),
    )
