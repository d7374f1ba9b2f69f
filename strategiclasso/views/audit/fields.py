"""An audit's lies in the table's own names, levels and units."""

import math

from strategiclasso.studies.audit.breakdown import (
    TOP_SHARE,
    FieldPart,
    GainBreakdown,
    Gainer,
    Trait,
)
from strategiclasso.views.audit.verification import advised
from strategiclasso.views.numbers import number, percent, ratio
from strategiclasso.views.page import Block, Heading, Table, Text

FIELDS_SHOWN = 8
_CHANGES_SHOWN, _GAINERS_SHOWN = 4, 3
_DIRECTIONS = {
    "up": "overstated",
    "down": "understated",
    "outward": "pushed away from its mean",
    "inward": "pulled towards its mean",
    "mixed": "moved either way",
}


def root(square: float) -> str:
    """A squared error or gain in the target's own units."""
    return number(math.sqrt(max(square, 0.0)))


def in_units(value: float, sd: float) -> str:
    """A value, to about a hundredth of its column's standard deviation."""
    decimals = max(2 - math.floor(math.log10(sd)), 0) if sd > 0 else 3
    if decimals > 8 or abs(value) >= 1e15:
        return f"{value:.{max(decimals + math.ceil(math.log10(abs(value) or sd)), 3)}g}"
    text = f"{round(value, decimals) + 0.0:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def _told(value: float | str, part: FieldPart) -> str:
    """Rounded for reading, but never past the limits on reports."""
    if isinstance(value, str):
        return value
    texts = (in_units(value, part.sd / 10**finer) for finer in range(12))
    inside = (text for text in texts if part.low <= float(text.replace(",", "")) <= part.high)
    return next(inside, in_units(value, part.sd))


def direction(part: FieldPart) -> str:
    """How the field is misreported."""
    if part.switch:
        return f"most often {part.switch[0]:.40} → {part.switch[1]:.40}"
    if part.direction == "none":
        return "never misreported"
    return f"{_DIRECTIONS[part.direction]}, by about {number(part.size, 2)}"


def _fields_table(anatomy: GainBreakdown, parts: list[FieldPart], caption: str) -> Table:
    rows = [
        [
            part.name,
            direction(part),
            percent(part.changed),
            percent(ratio(part.gain, anatomy.gain)),
            ""
            if part.gain_if_verified is None
            else percent(ratio(part.gain_if_verified, anatomy.gain)),
        ]
        for part in parts
    ]
    columns = ["field", "the lie", "users", "share of gain", "gain left if verified"]
    return Table(columns, rows, caption, labels=2)


def shown_fields(anatomy: GainBreakdown) -> list[FieldPart]:
    """Those that carry most of the gain, and any that the advice names."""
    leading, named = (
        [part for part in anatomy.fields if part.changed][:FIELDS_SHOWN],
        advised(anatomy),
    )
    return [part for part in anatomy.fields if part in leading or part.name in named]


def field_blocks(anatomy: GainBreakdown) -> list[Block]:
    """Which fields carry the gain."""
    shown = shown_fields(anatomy)
    rest = [part for part in anatomy.fields if part.changed and part not in shown]
    caption = "A share is negative where a field's lie only offsets another's."
    blocks: list[Block] = [
        _fields_table(anatomy, shown, caption if min(p.gain for p in shown) < 0 else "")
    ]
    if rest:
        share = percent(sum(part.gain for part in rest) / anatomy.gain)
        blocks.append(Text(f"{len(rest):,} more in fields.csv carry {share} together.", "note"))
    return blocks


def _trait(trait: Trait, part: FieldPart) -> str:
    if trait.level is not None:
        them, everyone = percent(trait.among_them), percent(trait.among_all)
        return f"'{trait.name}' is {trait.level} for {them} ({everyone} of all)"
    them, everyone = (in_units(mean, part.sd) for mean in (trait.among_them, trait.among_all))
    return f"'{trait.name}' averages {them} ({everyone} in all)"


def _gainers_table(
    gainers: tuple[Gainer, ...], anatomy: GainBreakdown, target: str, sd: float
) -> Table:
    parts = {part.name: part for part in anatomy.fields}
    rows: list[list[str]] = []
    for gainer in gainers:
        lie, first = gainer.lie, len(rows)
        for name in list(lie.effects)[:_CHANGES_SHOWN]:
            told = (_told(values[name], parts[name]) for values in (lie.truth, lie.report))
            rows.append(["", name, *told, ""])
        if len(lie.effects) > _CHANGES_SHOWN:
            rows.append(["", f"{len(lie.effects) - _CHANGES_SHOWN} more", "...", "...", ""])
        options = lie.truthful_prediction, lie.lying_prediction, lie.ideal
        rows.append(["", f"→ predicted {target}", *(in_units(value, sd) for value in options)])
        rows[first][0] = gainer.row
    caption = (
        "Predictions are means over the samples that the model might see. "
        "reports.csv has these reports in full."
    )
    return Table(["row", "field", "truth", "best report", "ideal"], rows, caption, labels=2)


def gainer_blocks(anatomy: GainBreakdown, target: str, sd: float, squared: bool) -> list[Block]:
    """Who gains most, and a few of their rows."""
    parts = {part.name: part for part in anatomy.fields}
    share, top = TOP_SHARE * anatomy.top_gain / anatomy.gain, anatomy.top_gain
    each = f"{root(top)} in root mean square" if squared else f"{number(top)} each"
    said = (
        f"The {TOP_SHARE:.0%} who gain most take {percent(share) if share < 1 else 'all'} of the "
        f"gain, {each}."
    )
    if anatomy.traits:
        traits = (_trait(trait, parts[trait.name]) for trait in anatomy.traits)
        said += f" Among them, {'; '.join(traits)}."
    gainers = anatomy.gainers[:_GAINERS_SHOWN]
    table = _gainers_table(gainers, anatomy, target, sd)
    return [Heading("Who gains most"), Text(said), table]
