"""A group of users in plain words: what they want, what they know, and how they may lie."""

from collections.abc import Sequence

from strategiclasso.game.costs import TERMS, Cost
from strategiclasso.game.game import Group
from strategiclasso.game.motives import Accuracy, Bias, High, Motive
from strategiclasso.tables.words import listed

_PRIORS = {
    "informed": "know the true coefficients β",
    "bootstrap": "know β only as well as the table reveals it",
}
_LIES = {
    "opt_out": "withhold everything",
    "hide": "withhold any attributes",
    "shift": "add an amount to all their numbers",
    "scale": "multiply all their numbers",
}
_PER = {
    "quadratic": "× its squared size in standard deviations",
    "absolute": "× its size in standard deviations",
    "fixed": "for each attribute that is misreported",
    "disclosure": "for each attribute that is disclosed",
}


def is_squared(motive: Motive) -> bool:
    """Whether its loss is in squared units of the outcome."""
    return isinstance(motive, Accuracy | Bias)


def wish(motive: Motive) -> str:
    """What follows "users want"."""
    spread = f" (sd {motive.sd:g})" if isinstance(motive, Bias | High) and motive.sd else ""
    match motive:
        case Accuracy():
            return "an accurate prediction"
        case Bias():
            side = "above" if motive.amount >= 0 else "below"
            return f"a prediction {abs(motive.amount):g}{spread} {side} the truth"
        case High():
            worth = (
                f", worth {motive.value:g}{spread} a unit" if motive.value != 1 or spread else ""
            )
            return f"a {motive.name} prediction{worth}"
    return f"what the motive {motive.name} says"


def stake_meaning(motive: Motive) -> str:
    """What the stake is, under this motive."""
    if isinstance(motive, High):
        return "what one standard deviation of the right prediction is worth to a user"
    return (
        "the variance of the right prediction" if is_squared(motive) else "the size of their losses"
    )


def cost_words(cost: Cost) -> str:
    """What a report costs, as a sentence."""
    terms = []
    for term in TERMS:
        if isinstance(price := getattr(cost, term), dict):
            per = _PER[term] if term in TERMS[:2] else "if " + _PER[term].rpartition(" ")[2]
            terms += [f"{amount:,g} {per} ('{name}')" for name, amount in price.items()]
        elif price:
            terms.append(f"{price:,g} {_PER[term]}")
    terms += ["your own function"] * bool(cost.function)
    return f"A report costs {listed(terms, 8, '')}." if terms else "Lying costs nothing."


def describe(group: Group) -> str:
    """All that a verdict on the group covers."""
    label = group.prior.label if len(group.prior.label) <= 60 else group.prior.name
    knows = _PRIORS.get(label, f"hold the prior {label} on the coefficients β")
    ways = [_LIES.get(lie.label, f"tell the lies {lie.label}") for lie in group.lies]
    may = (
        "report anything"
        if any(lie.holds_every_report for lie in group.lies)
        else " or ".join(ways)
    )
    return f"They want {wish(group.wants)}, {knows}, and may {may}. {cost_words(group.cost)}"


def is_worst_case(group: Group) -> bool:
    """Whether its users want accuracy, know β and may report anything."""
    free = any(lie.holds_every_report for lie in group.lies)
    return free and group.prior.kind == "informed" and isinstance(group.wants, Accuracy)


def alike(groups: Sequence[Group], *, by_behaviour: bool = False) -> list[list[int]]:
    """The groups' places, in sets that have the same incentives and so the same verdict."""
    keys = [
        (g.incentives, by_behaviour and g.model_dump(exclude={"name", "count"})) for g in groups
    ]
    return [
        [place for place, other in enumerate(keys) if other == key]
        for first, key in enumerate(keys)
        if keys.index(key) == first
    ]
