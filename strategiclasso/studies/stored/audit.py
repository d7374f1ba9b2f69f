"""The schema of `audit`."""

from strategiclasso.studies.audit import Audit, Reference
from strategiclasso.studies.audit.fields import Anatomy, FieldPart, Gainer, Trait
from strategiclasso.studies.stored.compare import CONTENDER, RECOMMENDATION
from strategiclasso.studies.stored.scenario import SCENARIO
from strategiclasso.studies.stored.shapes import (
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    ByName,
    Decided,
    Many,
    Maybe,
    NameOf,
    Record,
    named,
)
from strategiclasso.studies.stored.verdicts import EXAMPLE, FINDING, JUDGEMENT, VERDICT

REFERENCE = Record(
    Reference,
    name=TEXT,
    size=WHOLE,
    noise=NUMBER,
    judgement=JUDGEMENT,
    informed=FINDING,
    passes_gate=Decided(FLAG),
)

FIELD = Record(
    FieldPart,
    name=TEXT,
    kind=TEXT,
    low=NUMBER,
    high=NUMBER,
    sd=NUMBER,
    gain=NUMBER,
    changed=NUMBER,
    direction=TEXT,
    size=NUMBER,
    switch=Many(TEXT),
    gain_if_verified=Maybe(NUMBER),
)

ANATOMY = Record(
    Anatomy,
    gain=NUMBER,
    fields=Many(FIELD),
    gainers=Many(Record(Gainer, row=TEXT, lie=EXAMPLE)),
    top_gain=NUMBER,
    traits=Many(Record(Trait, name=TEXT, level=Maybe(TEXT), among_them=NUMBER, among_all=NUMBER)),
    verify=Decided(Maybe(NameOf()), link=lambda anatomy, name: named(anatomy.fields, name)),
)

AUDIT = Record(
    Audit,
    scenario=SCENARIO,
    target=TEXT,
    rows=WHOLE,
    references=Many(REFERENCE),
    anatomy=ANATOMY,
    contenders=Many(CONTENDER),
    left_out=ByName(TEXT),
    warnings=Many(TEXT),
    notes=Many(TEXT),
    verdict=Decided(VERDICT),
    passes_gate=Decided(FLAG),
    recommendation=RECOMMENDATION,
)
