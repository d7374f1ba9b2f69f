"""The project's terms, each defined under the block in which a page first uses it."""

import re
from dataclasses import replace

from strategiclasso.scenario.scenario import Scenario
from strategiclasso.views.page import Block, Page, Table, Text
from strategiclasso.views.users import stake_meaning


def _definitions(scenario: Scenario) -> dict[str, str]:
    stakes = dict.fromkeys(stake_meaning(group.wants) for group in scenario.users)
    return {
        "regret": "Regret is the mean loss that users would save by their best reports.",
        "stake": f"The stake is {' or, by motive, '.join(stakes)}.",
        "tolerance": "The tolerance is the mean gain from lying that an equilibrium allows.",
    }


def _words(block: Block) -> str:
    if isinstance(block, Table):
        return " ".join([block.caption, *block.columns])
    return block.text if isinstance(block, Text) else ""


def defined(page: Page, scenario: Scenario) -> Page:
    """The page with a note on each term. One that it does not use is left out."""
    waiting, blocks = _definitions(scenario), []
    for block in page.blocks:
        blocks.append(block)
        if used := [term for term in waiting if re.search(rf"(?i)\b{term}\b", _words(block))]:
            blocks.append(Text(" ".join(waiting.pop(term) for term in used), "note"))
    return replace(page, blocks=blocks)
