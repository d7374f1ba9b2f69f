"""Definition 1 says "for every β": a search over β for the largest regret.

Users know each β that is tried. The best of many noisy estimates is too high, so the winners are
measured again on fits that took no part in the search.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from strategiclasso.equilibrium.verdict import FEWEST_FITS
from strategiclasso.runtime import progress
from strategiclasso.studies.families import row_with_families
from strategiclasso.studies.theory.regrets import blocks_of, finding_on
from strategiclasso.studies.theory.setup import Setup, noise_sd
from strategiclasso.world.priors import Informed

Row = dict[str, Any]

_FACTORS = 2.0 ** (np.arange(-6, 7) / 2)  # times the scenario's largest effect
_SPARSITIES = 5
_SEARCH_SHARE = 4  # a point of the search has this many times fewer fits


def _measure(setup: Setup, nonzero: int, effect: float, fits: int, name: str) -> Row:
    beta = {"kind": "paper", "nonzero": nonzero, "value": effect}
    game = setup.scenario.replace({"world.p": setup.world.p, "world.beta": beta}).game()
    group = setup.group.model_copy(update={"prior": Informed()})
    found = finding_on(blocks_of(game, group, fits, name), game, group, name)
    share = found.gain.mean / found.stake if found.stake else 0.0
    return {"nonzero": nonzero, "effect": effect, "share": share} | row_with_families(found)


def search(setup: Setup) -> Iterator[Row]:
    """A row for each number of equal effects and each size. `share` is gain over stake."""
    world, fits = setup.world, max(setup.fits // _SEARCH_SHARE, FEWEST_FITS)
    spread = np.geomspace(1, world.p, _SPARSITIES).round().astype(int).tolist()
    sparsities = sorted({*spread, setup.s0} - {0})
    effects = (_FACTORS * (np.abs(world.beta).max() or noise_sd(world) or 1.0)).tolist()
    with progress.task("Search over β", len(sparsities) * len(effects)) as advance:
        for nonzero, effect in itertools.product(sparsities, effects):
            yield _measure(setup, nonzero, effect, fits, "search")
            advance(1)


def confirm(setup: Setup, searched: Sequence[Row]) -> Iterator[Row]:
    """The β with the largest gain over the stake, then in units of loss, on fresh fits."""
    effects = [row["effect"] for row in searched]
    for largest in ("share", "gain"):
        worst = searched[int(np.argmax([row[largest] for row in searched]))]
        yield (
            {"largest": largest}
            | _measure(setup, worst["nonzero"], worst["effect"], setup.fits, "confirmation")
            | {"searched_gain": worst["gain"]}
            | {"on_edge": worst["effect"] in (min(effects), max(effects))}
        )
