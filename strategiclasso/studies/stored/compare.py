"""The schema of `compare`."""

from typing import Any

from strategiclasso.studies.compare.recommendation import Contender, Recommendation
from strategiclasso.studies.compare.study import Comparison
from strategiclasso.studies.stored.run import ROUNDS
from strategiclasso.studies.stored.scenario import SCENARIO
from strategiclasso.studies.stored.shapes import (
    FLAG,
    TEXT,
    Decided,
    Many,
    Maybe,
    NameOf,
    Record,
    Table,
    named,
)
from strategiclasso.studies.stored.verdicts import FINDING_COLUMNS, JUDGEMENT

CONTENDER = Record(
    Contender,
    name=TEXT,
    statistician=TEXT,
    estimator=TEXT,
    proxied=FLAG,
    unit_free=FLAG,
    lines=Maybe(TEXT),
    current=FLAG,
    judgement=JUDGEMENT,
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
    curves=Table("estimator", *FINDING_COLUMNS),
    rounds=Table("policy", *ROUNDS.columns, others=ROUNDS.others.pattern),
    recommendation=RECOMMENDATION,
)
