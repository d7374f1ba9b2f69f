"""What `reproduce` found, in sentences. Each claim about the tables is read from the result."""

from strategiclasso.equilibrium.verdict import FITS_TO_CERTIFY
from strategiclasso.game.tolerance import in_words
from strategiclasso.studies.reproduce.printed import CLOSE
from strategiclasso.studies.reproduce.study import Reproduction
from strategiclasso.views import families
from strategiclasso.views.numbers import number, percent, span
from strategiclasso.views.page import Block, Text
from strategiclasso.views.verdict import TONES

_DESIGNS = {
    1: "t(5) samples and new users",
    2: "t(5) samples, t(3) new users",
    3: "correlated normal samples, t(3) new users",
}

LEGEND = Text(
    "The statistician fits p attributes on a sample of n rows. Truth is a new user's mean squared "
    "error when she reports her attributes, and Report when she adds the table's shift to each. "
    "The families that she may choose from instead: opt_out reports zeros, shift adds or "
    "subtracts one of the paper's amounts, scale multiplies her attributes by one factor, and "
    "free is any report."
)


def design_title(result: Reproduction, design: int) -> str:
    """A design's heading."""
    return f"Design {design}" + (f": {_DESIGNS[design]}" if result.faithful else ", changed")


def agreement(result: Reproduction) -> str:
    """How near our numbers are to the printed ones."""
    found = result.agreement
    if not found.numbers:
        return "The paper prints none of these cells"
    return (
        f"{found.close} of {found.numbers} numbers are within {CLOSE:.0%} of the printed ones; the "
        f"median error is {percent(found.median_error)}"
    )


def reproduced(result: Reproduction) -> Text:
    """The paper's finding."""
    found = result.agreement
    return Text(
        f"The paper's test. {agreement(result)}. Its lie, the same shift for everyone, loses more "
        f"than the truth in {found.report_above_truth} of {found.cells} cells.",
        "good" if found.report_above_truth == found.cells else "unsure",
    )


def lying_pays(result: Reproduction) -> str:
    """In how many cells the verdict is `not_equilibrium`."""
    verdicts = result.regret["verdict"]
    return f"{(verdicts == 'not_equilibrium').sum()} of {len(verdicts)} settings of design, n and p"


def _saved(result: Reproduction) -> str:
    shares = (result.regret["regret_lower"] / result.regret["truthful_loss"]).fillna(0.0)
    return f"at least {percent(shares.min())}"


def untested(result: Reproduction) -> Text:
    """The verdicts."""
    verdicts = set(result.regret["verdict"])
    worst = next(v for v in ("not_equilibrium", "undecided", "equilibrium") if v in verdicts)
    return Text(
        f"What it does not test. When each user picks her own lie, lying pays more than "
        f"{in_words(result.scenario.tolerance)} in {lying_pays(result)}. In each, "
        f"users can save {_saved(result)} of their truthful loss.",
        TONES[worst],
    )


def cautions(result: Reproduction) -> list[Block]:
    """What a reader must know before she compares."""
    blocks = families.cautions(result.regret)
    if not result.faithful:
        changed = "These settings are not the paper's, so the printed numbers need not agree."
        blocks.insert(0, Text(changed, "unsure"))
    if result.regret["uninformative"].any():
        said = "In some cells the model is uninformative, so honesty under it means little."
        blocks.append(Text(said, "unsure"))
    return blocks


def _precision(result: Reproduction) -> str:
    errors = result.tables["truth_se"] / result.tables["truth"]
    typical = f"the median standard error of Truth is {percent(errors.median())}"
    if result.one_user:
        return (
            f"Each repetition draws one new user for each table, as in the paper, and {typical}. "
            "A t(3) user's loss has infinite variance, so its standard errors are too small."
        )
    return (
        f"The new user is integrated out exactly, so a design's three tables share their Truth, "
        f"and {typical}. The paper drew one user a repetition: --one-user shows that noise."
    )


def _why_choice_pays(result: Reproduction) -> str:
    lam = span(number(result.regret["lambda"].min()), number(result.regret["lambda"].max()))
    return (
        f"Why a chosen lie wins. Equation (13) puts the penalty λ at {lam} here, which shrinks "
        "every estimated coefficient and pulls predictions towards zero. A user who knows the "
        "true coefficients knows which way her prediction errs, and exaggerates to undo it. Such "
        "a user is the worst case; the command compare measures less informed users and limited "
        "lies."
    )


def explanation(result: Reproduction) -> list[Block]:
    """Why both findings hold. The reasons are about the paper's settings, and only shown there."""
    pays = (result.regret["verdict"] == "not_equilibrium").any()
    reasons = [
        "Why the paper's lie loses. It is the same for every user, and attributes have mean zero, "
        "so it raises as many predictions that were too high as too low. The cross terms (5) and "
        "(6) of its extra loss are exactly zero, and term (4) is a square. It cannot gain under "
        "any estimator.",
        *([_why_choice_pays(result)] if pays else []),
        "Theorem 3 is not contradicted. It is about large samples with λ falling to zero, while "
        "(13) stays above 1 at every n. The command theory shows regret vanishing under a λ that "
        "does fall.",
    ]
    blocks: list[Block] = [Text(text) for text in reasons if result.faithful]
    certify = f"equilibrium takes at least {FITS_TO_CERTIFY:,} repetitions to certify"
    return [
        *blocks,
        Text(f"{agreement(result)}. {_precision(result)}"),
        Text(
            "Regret is the mean loss that users would save by their best reports; each cell's "
            f"bounds hold with 95% confidence, and {certify}. The stake is the variance of users' "
            "ideal options. ± is one standard error. The exponent and the grid of C2 in (13) are "
            "reconstructed, and so is the scaling of columns.",
            "note",
        ),
    ]
