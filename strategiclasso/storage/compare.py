"""The schema of `compare`."""

from typing import Any

from strategiclasso.storage.run import ROUNDS
from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import (
    FLAG,
    TEXT,
    Decided,
    Many,
    Maybe,
    NameOf,
    Record,
    StoredTable,
    named,
)
from strategiclasso.storage.verdicts import GAME_VERDICT, VERDICT_COLUMNS
from strategiclasso.studies.compare.recommendation import Contender, Recommendation
from strategiclasso.studies.compare.study import Comparison

CONTENDER = Record(
    Contender,
    name=TEXT,
    statistician=TEXT,
    estimator=TEXT,
    proxied=FLAG,
    unit_free=FLAG,
    lines=Maybe(TEXT),
    current=FLAG,
    judgement=GAME_VERDICT,
)


def _with_contenders(result: Any, by_name: Any) -> Recommendation:
    """The recommendation with the result's own contenders in place of their names."""
    return Recommendation(
        named(result.contenders, by_name.choice),
        named(result.contenders, by_name.most_accurate),
        None if by_name.current is None else named(result.contenders, by_name.current),
        by_name.rule,
    )


RECOMMENDATION = Decided(
    Maybe(
        Record(
            Recommendation,
            choice=NameOf(),
            most_accurate=NameOf(),
            current=Maybe(NameOf()),
            rule=TEXT,
        )
    ),
    link=_with_contenders,
)

COMPARE = Record(
    Comparison,
    scenario=SCENARIO,
    contenders=Many(CONTENDER),
    curves=StoredTable("estimator", *VERDICT_COLUMNS),
    rounds=StoredTable("policy", *ROUNDS.columns, others=ROUNDS.others.pattern),
    other_users=StoredTable("policy", *VERDICT_COLUMNS),
    recommendation=RECOMMENDATION,
)
