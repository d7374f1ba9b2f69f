"""The schemas of `reproduce` and `theory`."""

from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import FLAG, TEXT, WHOLE, Many, Record, SomeOf, StoredTable
from strategiclasso.storage.verdicts import VERDICT_COLUMNS
from strategiclasso.studies.reproduce.study import Reproduction
from strategiclasso.studies.theory.study import Theory


def _findings(*columns: str, optional: tuple[str, ...] = ()) -> StoredTable:
    """A table with a finding in each row, and the gain of each of its families of lies."""
    others = "|".join([".+_gain(_se)?", *optional])
    return StoredTable(*columns, *VERDICT_COLUMNS, "approximate", others=others)


REPRODUCE = Record(
    Reproduction,
    scenario=SCENARIO,
    repetitions=WHOLE,
    one_user=FLAG,
    faithful=FLAG,
    tables=StoredTable(
        *("table", "design", "shift", "n", "p", "truth", "report", "truth_se", "report_se"),
        *("extra_loss", "extra_loss_se", "printed_truth", "printed_report", "regret_lower"),
        *("regret_upper", "verdict"),
    ),
    regret=_findings("design", "n", "p"),
)

_PARTS = {
    "n": _findings("policy", "n"),
    "lambda": _findings("zero_irrelevant_gain", "zero_irrelevant_gain_se"),
    "split": StoredTable(
        *("lie", "square", "square_se", "cross", "cross_se", "extra_loss", "extra_loss_se"),
        *("extra_loss_lower", "extra_loss_upper", "truthful_loss", "unconverged"),
    ),
    "moments": StoredTable(
        *("policy", "n", "k", "lambda", "error", "error_se", "error_rate", "error_premise", "size"),
        *("size_se", "size_rate", "size_rate_large_effects", "size_premise", "unconverged"),
    ),
    "conditions": StoredTable(
        *("policy", "n", "p", "lambda", "exception", "exception_lower", "exception_upper"),
        *("eq7_lower", "eq7_upper", "meets_eq7", "b3_lower", "b3_upper", "meets_b3"),
        *("meets_eq7_at_any_p", "ceiling", "within_rate", "between", "unconverged", "constant"),
        *("rate", "lie", "eq8_ln_p", "eq8_ln_n", "eq8_b3"),
    ),
    "worlds": _findings("world", "policy", optional=("exception", "error", "error_se")),
    "worst": _findings("largest", "nonzero", "effect", "share", "searched_gain", "on_edge"),
    "search": _findings("nonzero", "effect", "share"),
}

THEORY = Record(
    Theory,
    scenario=SCENARIO,
    group=TEXT,
    fits=WHOLE,
    p=WHOLE,
    s0=WHOLE,
    tables=SomeOf(_PARTS),
    skipped=Many(TEXT),
)
