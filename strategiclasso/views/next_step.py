"""What to do after a verdict."""

from strategiclasso.equilibrium.verdict import GameVerdict
from strategiclasso.game.motives import High
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.views.page import Text


def _step(judgement: GameVerdict, scenario: Scenario, survives: bool | None) -> str:
    if judgement.verdict == "not_equilibrium":
        if any(isinstance(group.wants, High) for group in scenario.users):
            return "`strategiclasso compare` finds the model that errs least once users have lied."
        return "`strategiclasso compare` looks for a policy under which the truth pays."
    if survives is False:
        return "`strategiclasso solve` shows where lying comes to rest."
    if judgement.verdict == "undecided":
        if judgement.fits_needed:
            return f"run it again with `--set budget={judgement.fits_needed}`."
        return "treat it as unproven; `strategiclasso compare` may find a policy that is certified."
    if not judgement.passes_gate:
        return "the model is of no use; `strategiclasso compare` looks for one that is."
    return "`strategiclasso sweep --find` shows over which n or λ this holds."


def next_step(judgement: GameVerdict, scenario: Scenario, survives: bool | None) -> Text:
    """One sentence."""
    return Text(f"Next: {_step(judgement, scenario, survives)}")
