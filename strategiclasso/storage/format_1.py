"""From format 1, which release 0.1.0 wrote, to format 2. Each function changes plain data in place.

Format 1 left its decisions out, so they are made here by the rules of that release. Those rules are
frozen: they share no code with today's, which may change. What format 1 did not know becomes None.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import stdtrit

from strategiclasso.runtime.arrays import Floats
from strategiclasso.storage.shapes import NUMBER, Many

Saved = dict[str, Any]

_UNKNOWN = {"$float": "nan"}

_RULE = (
    "Of the useful models (informative, and no worse than a constant), take the most accurate one "
    "under which truth-telling is a certified equilibrium. If there is none, take the most "
    "accurate of the undecided ones under which lying gains no more than now or, failing that, of "
    "those under which it gains least. Paired tests tell ties, and the scenario's own "
    "statistician wins them."
)


def _own_lies(saved: Any) -> None:
    """Rename a constant of the user's own lie families, wherever the scenario names one."""
    if isinstance(saved, dict) and saved.get("role") == "lie":
        saved["holds_every_report"] = saved.pop("everything")
    elif isinstance(saved, dict | list):
        for item in saved.values() if isinstance(saved, dict) else saved:
            _own_lies(item)


def _scenario(tables: Saved) -> None:
    """A key that is new since 0.1.0 gets the value here under which the game is the same."""
    _own_lies(tables)
    tables["statistician"].setdefault("policy", None)  # or a table would bring its own default
    users = tables["world"].get("new_users") or tables["world"].get("attributes")
    if isinstance(users, dict) and users.get("kind") == "binary":
        tables["reports"]["domain"] = tables["reports"].get("domain") or "any"
    tables["reports"]["directions"] = {}
    for group in tables["users"]:
        group["wants"] = "accuracy"
        group["cost"] |= {"fixed": 0.0, "disclosure": 0.0}
    if table := tables["world"].get("table"):
        table |= {"private": [], "accept": [], "skip_rows": []}


def _blocks(estimate: Saved) -> Floats:
    return np.array(Many(NUMBER).read(estimate["blocks"]))


def _finding(found: Saved, tolerance: float) -> None:
    found["threshold"] = NUMBER.write(tolerance * NUMBER.read(found["stake"]))
    worse = bool(_blocks(found["truthful_loss"]).mean() > NUMBER.read(found["stake"]))
    found["worse_than_constant"] = worse
    found["useful"] = not (found["uninformative"] or worse)
    found |= {"doubts": [], "types": [], "wants": "accuracy", "error_after_lying": None}
    found |= {"squared_error": found["truthful_loss"], "ideal_variance": found["stake"]}


def _findings(table: Saved, result: Saved) -> None:
    """A table of the result that may have a finding in each row."""
    columns = {name: (kind, cells) for name, kind, cells in table["$columns"]}
    if "share_gaining" not in columns:
        return
    stakes = np.array(Many(NUMBER).read(columns["stake"][1]))
    tolerance = result["scenario"]["$scenario"]["tolerance"]
    thresholds = stakes * (columns["tolerance"][1] if "tolerance" in columns else tolerance)
    table["$columns"] += [
        ["threshold", "float64", Many(NUMBER).write(thresholds)],
        ["doubts", columns["verdict"][0], [""] * len(stakes)],
        ["squared_error", *columns["truthful_loss"]],
        ["error_after_lying", "float64", [_UNKNOWN] * len(stakes)],
    ]


def _rounds(table: Saved) -> None:
    rows = len(table["$columns"][0][2])
    table["$columns"].append(["squared_error", "float64", [_UNKNOWN] * rows])


def _judgement(judged: Saved) -> None:
    for found in judged["groups"]:
        _finding(found, judged["tolerance"])
    judged["useful"] = all(found["useful"] for found in judged["groups"])
    judged["passes_gate"] = judged["verdict"] == "equilibrium" and judged["useful"]


def _loss(contender: Saved) -> Floats:
    return np.mean([_blocks(g["truthful_loss"]) for g in contender["judgement"]["groups"]], axis=0)


def _gain(contender: Saved) -> Floats:
    groups = contender["judgement"]["groups"]
    shares = [_blocks(g["gain"]) / (NUMBER.read(g["stake"]) or np.inf) for g in groups]
    return max(shares, key=lambda share: share.mean())


def _may_be_zero(difference: Floats) -> bool:
    se = difference.std(ddof=1) / np.sqrt(len(difference))
    return bool(difference.mean() - stdtrit(len(difference) - 1, 0.975) * se <= 0)


def _least(contenders: list[Saved], measure: Callable[[Saved], Floats]) -> list[Saved]:
    first, *rest = sorted(contenders, key=lambda each: measure(each).mean())
    return [first, *(each for each in rest if _may_be_zero(measure(each) - measure(first)))]


def _recommendation(contenders: list[Saved]) -> Saved | None:
    useful = [each for each in contenders if each["judgement"]["useful"]]
    if not useful:
        return None
    now = [_gain(each) for each in useful if each["current"]]
    certified = [each for each in useful if each["judgement"]["verdict"] == "equilibrium"]
    undecided = [each for each in useful if each["judgement"]["verdict"] == "undecided"]
    no_worse = [each for each in undecided if all(_may_be_zero(_gain(each) - g) for g in now)]
    tied = _least(certified or no_worse or _least(useful, _gain), _loss)
    choice = next((each for each in tied if each["current"]), tied[0])
    return {
        "choice": choice["name"],
        "most_accurate": min([choice, *contenders], key=lambda each: _loss(each).mean())["name"],
        "current": next((each["name"] for each in [choice, *contenders] if each["current"]), None),
        "rule": _RULE,
    }


def _contenders(result: Saved) -> None:
    for contender in result["contenders"]:
        _judgement(contender["judgement"])
    result["recommendation"] = _recommendation(result["contenders"])


def _check(checked: Saved) -> None:
    _judgement(checked)
    checked["survives"] = None


def _run(run: Saved) -> None:
    _rounds(run["rounds"])
    run |= {"rest": [], "survives": None}
    _judgement(run["first"])
    _judgement(run["last"])
    outcomes = [ending["outcome"] for ending in run["endings"]]
    run["verdict"], run["ending"] = run["last"]["verdict"], max(outcomes, key=outcomes.count)


def _anatomy(anatomy: Saved) -> None:
    tried = [field for field in anatomy["fields"] if field["gain_if_verified"] is not None]
    left = {field["name"]: NUMBER.read(field["gain_if_verified"]) for field in tried}
    helping = [name for name in left if left[name] < NUMBER.read(anatomy["gain"])]
    anatomy["verify"] = min(helping, key=lambda name: left[name], default=None)
    anatomy |= {"verification": None, "leeway": None}


def _audit(audit: Saved) -> None:
    references = audit["references"]
    for each in references:
        _judgement(each["judgement"])
        _finding(each["informed"], each["judgement"]["tolerance"])
        each["passes_gate"] = each["size"] > 0 and each["judgement"]["passes_gate"]
    audit |= {"observed": None, "as_fitted": None, "pattern": None, "deciding_row": None}
    audit["leaks"] = []  # they barred no certificate, and are among its warnings
    _anatomy(audit["anatomy"])
    _contenders(audit)
    verdicts = {each["judgement"]["verdict"] for each in references}
    audit["verdict"] = verdicts.pop() if len(verdicts) == 1 else "undecided"
    audit["passes_gate"] = all(each["passes_gate"] for each in references)


def _compare(compared: Saved) -> None:
    _contenders(compared)
    _rounds(compared["rounds"])
    _findings(compared["curves"], compared)
    compared["other_users"] = {"$columns": [["policy", "object", []], ["group", "object", []]]}


def _theory(theory: Saved) -> None:
    for table in theory["tables"].values():
        _findings(table, theory)


_COMMANDS: dict[str, Callable[[Saved], None]] = {
    "check": _check,
    "run": _run,
    "compare": _compare,
    "audit": _audit,
    "sweep": lambda swept: _findings(swept["table"], swept),
    "reproduce": lambda reproduced: _findings(reproduced["regret"], reproduced),
    "theory": _theory,
}


def upgrade(command: str, saved: Saved) -> None:
    """Turn what `result.json` held in format 1 into what it holds in format 2."""
    _scenario(saved["scenario"]["$scenario"])
    if command in _COMMANDS:
        _COMMANDS[command](saved)
