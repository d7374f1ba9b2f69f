"""Each part's finding in one sentence, read from its table. It is also its figure's title."""

import pandas as pd

from strategiclasso.studies.theory.study import Theory
from strategiclasso.views import families
from strategiclasso.views.families import Row
from strategiclasso.views.numbers import number, percent, ratio, span


def family_names(result: Theory) -> list[str]:
    """The families from which the group's users choose."""
    group = next(each for each in result.scenario.users if each.name == result.group)
    return [lie.name for lie in group.lies]


def over_stake(table: pd.DataFrame, column: str) -> pd.Series:
    """A column as a share of the stake; NaN where nothing is at stake."""
    return table[column] / table["stake"].where(table["stake"] > 0)


def _gained(row: Row) -> str:
    if row["stake"] == 0:
        return number(row["gain"])
    return f"{percent(ratio(row['gain'], row['stake']))} of the stake"


def _sizes(table: pd.DataFrame) -> str:
    return "n = " + span(f"{table['n'].min():,}", f"{table['n'].max():,}")


def along_n(result: Theory) -> str:
    """The least and the greatest gain at the largest n."""
    table = result.tables["n"]
    last = families.rows(table[table["n"] == table["n"].max()].sort_values("gain"))
    ends = dict.fromkeys(f"{_gained(row)} under {row['policy']}" for row in (last[0], last[-1]))
    return f"At n = {last[0]['n']:,} the best lie gains {', and '.join(ends)}"


def along_lambda(result: Theory) -> str:
    """Where lying pays least among informative models, and how the paper's mechanism fades."""
    table = result.tables["lambda"]
    table = table.assign(gain=table["gain"].clip(lower=0))  # the truth is always among the lies
    rows, informative = families.rows(table), table[~table["uninformative"]]
    ends = dict.fromkeys(
        f"{number(row['zero_irrelevant_gain'])} at λ = {row['lambda']:g}"
        for row in (rows[0], rows[-1])
    )
    mechanism = f"Zeroing irrelevant attributes gains {' and '.join(ends)}"
    if informative.empty:
        return f"{mechanism}; no λ tried gives an informative model"
    gains = informative["gain"]
    least, most = (informative.loc[at] for at in (gains.idxmin(), gains.idxmax()))
    ends = dict.fromkeys(f"{number(row['gain'])} at λ = {row['lambda']:g}" for row in (least, most))
    return f"{mechanism}; the best lie gains {'from ' * (len(ends) - 1)}{' to '.join(ends)}"


def split(result: Theory) -> str:
    """How many fixed lies pay, and the one that pays most."""
    table = result.tables["split"]
    paying = families.rows(table[table["extra_loss_upper"] < 0].sort_values("extra_loss"))
    if not paying:
        return f"No fixed lie of the {len(table)} tried clearly lowers the loss"
    best = paying[0]
    return (
        f"The cross terms outweigh the square for {len(paying)} of {len(table)} fixed lies: "
        f"{best['lie']} saves {number(-best['extra_loss'])} of {number(best['truthful_loss'])}"
    )


def over_rate(table: pd.DataFrame, column: str) -> pd.Series:
    """A moment over its theorem's rate; NaN where the rate is 0."""
    rate = table[f"{column}_rate"]
    return table[column] / rate.where(rate > 0)


def moments(result: Theory) -> str:
    """The range of each moment over its rate."""
    table = result.tables["moments"]
    error, size = (
        span(number(shares.min(), 2), number(shares.max(), 2))
        for shares in (over_rate(table, "error"), over_rate(table, "size"))
    )
    return (
        f"At {_sizes(table)}, the moments of the estimate's error are {error} times s0 λ, and "
        f"those of its size {size} times √s0"
    )


def conditions(result: Theory) -> str:
    """The policies whose λ is between both bounds at every n."""
    table = result.tables["conditions"]
    always = (table["between"] == "yes").groupby(table["policy"], sort=False).all()
    inside = always.index[always].tolist()
    who = " and ".join(inside) if len(inside) <= 2 else f"{len(inside)} of {len(always)} policies"
    return (
        f"Throughout {_sizes(table)}, λ lies between the bound (7) and the consistency rate under "
        f"{who or 'none of these policies'}"
    )


def across_worlds(result: Theory) -> str:
    """Whether the world changes the verdict."""
    table = result.tables["worlds"]
    same = table.groupby("policy")["verdict"].nunique() == 1
    return (
        f"The verdict is the same in all {table['world'].nunique()} worlds under {same.sum()} of "
        f"{len(same)} policies"
    )


def worst(result: Theory) -> str:
    """The confirmed regret at the worst β."""
    row = families.rows(result.tables["worst"])[0]
    if not (result.tables["search"]["gain"] > 0).any():
        return f"No lie gains at any of the {len(result.tables['search'])} values of β tried"
    return (
        f"At the worst β found, s0 = {row['nonzero']:,} with effects of {number(row['effect'])}, "
        f"regret is {families.regret_share(row)} of the stake on fresh fits"
    )
