"""The schema of `audit`."""

from strategiclasso.storage.compare import CONTENDER, RECOMMENDATION
from strategiclasso.storage.scenario import SCENARIO
from strategiclasso.storage.shapes import (
    CELL,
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
from strategiclasso.storage.verdicts import EXAMPLE, GAME_VERDICT, GROUP_VERDICT, INTERVAL, VERDICT
from strategiclasso.studies.audit.as_fitted import AsFitted
from strategiclasso.studies.audit.breakdown import FieldPart, GainBreakdown, Gainer, Trait
from strategiclasso.studies.audit.evidence import Reference
from strategiclasso.studies.audit.leeway import Leeway
from strategiclasso.studies.audit.observed import Observed
from strategiclasso.studies.audit.outlier import DecidingRow
from strategiclasso.studies.audit.pattern import Pattern, PatternCell
from strategiclasso.studies.audit.study import Audit
from strategiclasso.studies.audit.verification import Verification, Verified

REFERENCE = Record(
    Reference,
    name=TEXT,
    size=WHOLE,
    noise=NUMBER,
    judgement=GAME_VERDICT,
    informed=Maybe(GROUP_VERDICT),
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

VERIFIED = Record(Verified, fields=Many(TEXT), regret=NUMBER, spent=Maybe(NUMBER))
VERIFICATION = Record(Verification, steps=Many(VERIFIED), plan=Maybe(VERIFIED), exhaustive=FLAG)

ANATOMY = Record(
    GainBreakdown,
    gain=NUMBER,
    fields=Many(FIELD),
    gainers=Many(Record(Gainer, row=TEXT, lie=EXAMPLE)),
    top_gain=NUMBER,
    traits=Many(Record(Trait, name=TEXT, level=Maybe(TEXT), among_them=NUMBER, among_all=NUMBER)),
    verification=Maybe(VERIFICATION),
    leeway=Maybe(Record(Leeway, up=NUMBER, down=NUMBER, field=Maybe(TEXT), by_field=NUMBER)),
    verify=Decided(Maybe(NameOf()), link=lambda anatomy, name: named(anatomy.fields, name)),
)

OBSERVED = Record(
    Observed,
    gain=NUMBER,
    lower=NUMBER,
    upper=NUMBER,
    stake=NUMBER,
    threshold=NUMBER,
    truthful_error=NUMBER,
    lying_error=NUMBER,
    shift=NUMBER,
    share_gaining=NUMBER,
    rows=WHOLE,
    decisive=FLAG,
)

AS_FITTED = Record(AsFitted, observed=OBSERVED, upper=NUMBER, verdict=VERDICT, frozen=FLAG)

PATTERN = Record(
    Pattern,
    fields=Many(TEXT),
    share=NUMBER,
    cells=Many(Record(PatternCell, at=CELL, line=TEXT, error=NUMBER, bounds=INTERVAL)),
)

DECIDING_ROW = Record(DecidingRow, row=TEXT, oddities=ByName(NUMBER), verdict_without=VERDICT)

AUDIT = Record(
    Audit,
    scenario=SCENARIO,
    target=TEXT,
    rows=WHOLE,
    references=Many(REFERENCE),
    observed=Maybe(OBSERVED),
    as_fitted=Maybe(AS_FITTED),
    pattern=Maybe(PATTERN),
    leaks=Many(TEXT),
    deciding_row=Maybe(DECIDING_ROW),
    anatomy=ANATOMY,
    contenders=Many(CONTENDER),
    left_out=ByName(TEXT),
    warnings=Many(TEXT),
    notes=Many(TEXT),
    verdict=Decided(VERDICT),
    passes_gate=Decided(FLAG),
    recommendation=RECOMMENDATION,
)
