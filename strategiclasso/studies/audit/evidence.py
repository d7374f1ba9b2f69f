"""The evidence on a table, and the rule that makes one verdict of it.

Lying pays if it was observed to, or if every reference says so. Truth is an equilibrium only if
every reference says so and nothing observed refutes it. Everything else is undecided.

A model that is not affine may be right where all our references are wrong. So its own fit to the
whole table is one of them, in place of `post_lasso`.
"""

from dataclasses import dataclass, replace

import numpy as np

from strategiclasso.equilibrium.group_verdict import GroupVerdict, Verdict
from strategiclasso.equilibrium.regret import Bracket
from strategiclasso.equilibrium.verdict import (
    FITS_OF_A_SLOW_MODEL,
    FITS_TO_CERTIFY,
    FITS_TO_REFUTE,
    GameVerdict,
    judge,
)
from strategiclasso.estimation import Procedure
from strategiclasso.estimation.frozen import Frozen
from strategiclasso.game.game import Game
from strategiclasso.game.motives import ACCURACY, QuadraticMotive
from strategiclasso.game.tolerance import is_estimated, threshold_of
from strategiclasso.response.estimate import clustered_interval
from strategiclasso.runtime import progress
from strategiclasso.runtime.decisions import decision
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.seeds import stream
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.studies.audit.as_fitted import AsFitted, as_fitted
from strategiclasso.studies.audit.observed import HeldOut, Observed, observed_gain, play_held_out
from strategiclasso.studies.audit.pattern import Pattern, missed_pattern
from strategiclasso.tables.design import Design
from strategiclasso.tables.findings import leaks
from strategiclasso.tables.flexible import cross_fit
from strategiclasso.tables.options import REFERENCES
from strategiclasso.world.outcomes import BinaryOutcomes
from strategiclasso.world.tabular import TableWorld

OWN_FIT = "own fit"


@dataclass(frozen=True)
class Reference:
    """What follows if one fit to the whole table is the truth."""

    name: str
    size: int
    """Its non-zero coefficients."""
    noise: float
    """The root mean square of its noise, in the target's units."""
    judgement: GameVerdict
    """On users who are as uncertain about β as the table leaves them."""
    informed: GroupVerdict | None
    """On users who know β: the worst case. Where fits are costly, only under the first."""

    @property
    def useful(self) -> bool:
        """Whether there is anything to predict, and the model does predict some of it."""
        return self.size > 0 and self.judgement.useful

    @decision
    def passes_gate(self) -> bool:
        """Whether truth-telling holds under a useful model."""
        return self.useful and self.judgement.verdict == "equilibrium"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that bears on an audit's verdict."""

    references: tuple[Reference, ...]
    observed: Observed | None
    """None if the model cannot be fitted to four fifths of the rows."""
    as_fitted: AsFitted | None
    """On a model that arrived fitted."""
    pattern: Pattern | None
    """What the model misses, if that may be why lying pays."""
    leaks: tuple[str, ...]
    """Columns that give the target away, in sentences. They bar a certificate."""

    @property
    def references_agree(self) -> bool:
        """Whether all references give the same verdict."""
        return len({each.judgement.verdict for each in self.references}) == 1

    @property
    def statistician_verdict(self) -> Verdict:
        """The verdict on the model when it is fitted afresh or, if it is frozen, as it stands."""
        if self.as_fitted and self.as_fitted.frozen:
            return self.as_fitted.verdict
        if self.observed and self.observed.refutes:
            return "not_equilibrium"
        return self.references[0].judgement.verdict if self.references_agree else "undecided"

    @property
    def statistician_passes(self) -> bool:
        """Whether that verdict is `equilibrium`, of a useful model."""
        useful = all(each.useful for each in self.references)
        return useful and self.statistician_verdict == "equilibrium"

    @property
    def beyond_linear(self) -> bool:
        """Whether the statistician would pass if the truth were linear, and a pattern was found."""
        linear = [each for each in self.references if each.name not in ("flexible", OWN_FIT)]
        return self.pattern is not None and all(each.passes_gate for each in linear)

    @property
    def joint_verdict(self) -> Verdict:
        """The verdict on the statistician and, if it arrived fitted, on the model as it stands."""
        verdicts = {
            self.statistician_verdict,
            *([self.as_fitted.verdict] if self.as_fitted else []),
        }
        if "not_equilibrium" in verdicts:
            return "not_equilibrium"
        return "undecided" if "undecided" in verdicts or self.leaks else "equilibrium"


def _with_own_fit(game: Game, design: Design) -> Game:
    """The game in which the audited model's fit to the whole table gives each row's ideal."""
    world, rng = game.world, stream(0, "own fit")
    assert isinstance(world, TableWorld)
    x = world.attributes.x
    fit = game.experiment.fitter.fit(x[None], design.y[None], rng, design.persons)
    offset = fit.predict(x)[:, 0] - world.outcomes.ideal(
        world.ideal(x, world.coefficients), 0 * x[:, 0]
    )
    own = replace(world, offset=offset)
    experiment = replace(game.experiment, world=own)
    return replace(game, experiment=experiment, limits=replace(game.limits, world=own))


def _game(scenario: Scenario, name: str) -> Game:
    """Under this reference, and without the table's doubts, which the audit weighs itself."""
    under = scenario.replace({"world.table.reference": "flexible" if name == OWN_FIT else name})
    game = replace(under.game(), doubts=())
    return _with_own_fit(game, scenario.world.design) if name == OWN_FIT else game


def _under(
    scenario: Scenario, name: str, fits: int | None, side: int | None, hasty: bool
) -> tuple[Reference, Bracket]:
    game, worst = _game(scenario, name), None
    assert isinstance(game.world, TableWorld)
    whose = "the model's own" if name == OWN_FIT else f"a {name}"
    progress.note(f"Taking {whose} fit to the whole table as the truth.")
    judgement, (bracket,) = judge(game, budget=scenario.budget, fits=fits, hasty=hasty)
    if side:
        knowing = scenario.replace({"users.0.prior": "informed", "users.0.name": "informed"})
        worst = judge(_game(knowing, name), budget=side, fits=side)[0].groups[0]
    noise = game.world.spread**2
    if game.world.outcomes == BinaryOutcomes():
        chance = game.world.signal(game.world.rows, game.world.coefficients)
        noise = chance * (1 - chance)
    size = int(np.count_nonzero(game.world.beta))
    return Reference(name, size, float(np.sqrt(noise.mean())), judgement, worst), bracket


def _played(game: Game, design: Design) -> HeldOut | None:
    try:
        return play_held_out(game, design)
    except InputError:  # the procedure needs more rows than four folds have
        return None


def _is_refuted(played: HeldOut, game: Game, design: Design) -> bool:
    """Whether the observed gain is past a tolerance that needs no simulated fits."""
    if is_estimated(game.tolerance):
        return False
    threshold = threshold_of(game.tolerance, game.groups[0].stake(game.world), 0.0)
    return clustered_interval(played.gain, design.persons[played.rows]).lower > threshold


def _pattern(evidence: Evidence, plays: list[HeldOut], design: Design) -> Pattern | None:
    """It is sought where lies were seen to gain, or where only the flexible truth says they do."""
    seen = [evidence.observed, evidence.as_fitted and evidence.as_fitted.observed]
    verdicts = {each.name: each.judgement.verdict for each in evidence.references}
    hidden = verdicts["flexible"] == "not_equilibrium" and verdicts["lasso"] == "equilibrium"
    gained = any(each and each.lower > 0 for each in seen)
    if not plays or evidence.joint_verdict == "equilibrium" or not (gained or hidden):
        return None
    return missed_pattern(max(plays, key=lambda played: played.gain.mean()), design)


def gather(
    scenario: Scenario, fitted: Frozen | None, fits: int | None, side: int
) -> tuple[Evidence, Bracket]:
    """The evidence, and the first reference's bracket. Informed users get `side` fits."""
    options = scenario.world.table
    assert options is not None
    (group,), estimator = scenario.users, scenario.statistician.estimator
    design, frozen = scenario.world.design, not estimator.learns
    names = sorted(REFERENCES, key=lambda name: name != options.reference)
    if not estimator.is_affine:
        names = [
            *dict.fromkeys([options.reference, "flexible", "lasso"]),
            *[OWN_FIT] * (not frozen),
        ]
    same_as = {"flexible": "lasso"} if cross_fit(design).weight == 0 else {}
    distinct = list(dict.fromkeys(same_as.get(name, name) for name in names))
    game, unbiased = _game(scenario, options.reference), isinstance(group.wants, QuadraticMotive)
    played = _played(game, design)
    decisive = unbiased and (frozen or scenario.world.n <= len(design.y))
    costly = side < FITS_TO_REFUTE and fits is None
    if costly and played and decisive and _is_refuted(played, game, design):
        fits = side  # the references can no longer change the verdict
    judged: dict[str, tuple[Reference, Bracket]] = {}
    for name in distinct:
        entered, sides = scenario, None if judged and (costly or not estimator.is_affine) else side
        if not (estimator.is_affine or all(each.passes_gate for each, _ in judged.values())):
            # No certificate is left to earn, and a few fits can refute.
            entered = scenario.replace({"budget": min(FITS_OF_A_SLOW_MODEL, scenario.budget)})
        # What to verify comes from the first reference, so it takes more fits if they are cheap.
        with progress.repeated(len(distinct) - len(judged)):
            judged[name] = _under(
                entered, name, fits, sides, bool(judged) or side < FITS_TO_CERTIFY
            )
    references = tuple(replace(judged[same_as.get(name, name)][0], name=name) for name in names)

    found = references[0].judgement.groups[0]
    plays, observed, standing = [], None, None
    if played:
        plays.append(played)
        observed = observed_gain(played, design, found, decisive)
    if fitted:
        experiment = replace(game.experiment, fitter=Procedure(fitted, None))
        if not frozen:
            plays.append(play_held_out(replace(game, experiment=experiment), design))
        games = [_game(scenario, name) for name in distinct if name != OWN_FIT]
        seen = observed_gain(plays[-1], design, found, unbiased)
        standing = as_fitted(fitted, games, seen, frozen)
    evidence = Evidence(
        references=references,
        observed=observed,
        as_fitted=standing,
        pattern=None,
        leaks=leaks(design),
    )
    pattern = _pattern(evidence, plays, design) if group.wants == ACCURACY else None
    return replace(evidence, pattern=pattern), next(iter(judged.values()))[1]
