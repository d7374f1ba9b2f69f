"""The `[world]` table."""

from typing import Annotated, Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from strategiclasso.estimation.estimator import Outcome
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Chosen
from strategiclasso.runtime.options import Number, Options, Whole, under
from strategiclasso.tables.options import TableOptions
from strategiclasso.world import Attributes, Noise, World, attributes, noise
from strategiclasso.world.coefficients import Coefficients, PaperCoefficients, resolve
from strategiclasso.world.outcomes import BinaryOutcomes, Outcomes
lazy from strategiclasso.tables.design import Design
lazy from strategiclasso.tables.reference import reference_world

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 1_000_000, 2_500, 100_000_000
_USUAL_P = 100
_SYNTHETIC = ("p", "beta", "intercept", "attributes", "noise", "new_users")


def check_size(n: int, p: int) -> None:
    """Refuse a sample that is beyond the stated limits."""
    if n > MOST_ROWS or p > MOST_COLUMNS or n * p > MOST_CELLS:
        raise InputError(
            f"a sample of {n:,} rows and {p:,} attributes is too large; the limits are "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} attributes and {MOST_CELLS:,} cells"
        )


class WorldOptions(Options):
    """The truth: attributes, coefficients and noise, or a table that stands for all three."""

    n: Whole = Field(200, ge=2, le=MOST_ROWS)
    """The rows in the statistician's sample. With a table, as many as it has by default."""
    p: Whole | None = Field(None, ge=1, le=MOST_COLUMNS)
    """The number of attributes. If left out: as many as `beta` or the points list, else 100."""
    beta: Coefficients = PaperCoefficients()
    """The true coefficients: a list of numbers, or a pattern."""
    intercept: Number = 0.0
    """The ideal option of a user whose attributes are all 0."""
    attributes: Annotated[Attributes, Chosen] = attributes.Normal()
    """The distribution of the statistician's rows."""
    noise: Annotated[Noise, Chosen] = noise.NormalNoise()
    """The noise in her outcomes."""
    new_users: Annotated[Attributes, Chosen] | None = None
    """The distribution of the users' attributes; as `attributes` if left out."""
    table: TableOptions | None = None
    """A table of your own, in place of all the keys above but `n`."""
    outcome: Outcome | None = None
    """A `number`; `binary`, whose log-odds are linear in the attributes; or, in a table,
    `positive`. If left out: `binary` for a classifier, `positive` for a model that refuses
    negative outcomes, and otherwise `number`."""

    @model_validator(mode="after")
    def _table_alone(self) -> Self:
        if self.table is None:
            return self
        for key in _SYNTHETIC:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise InputError(f"'{key}' describes a synthetic world, so a table takes none")
        if "n" not in self.model_fields_set:
            with under("table"):
                vars(self)["n"] = len(self.table.design.y)
        return self

    @model_serializer(mode="wrap")
    def _keys_in_use(self, dump: SerializerFunctionWrapHandler) -> Any:
        unused = _SYNTHETIC if self.table else ()
        return {key: value for key, value in dump(self).items() if key not in unused}

    @property
    def users_differ(self) -> bool:
        """Whether users' attributes have another distribution than the statistician's rows."""
        return self.new_users not in (None, self.attributes)

    @property
    def design(self) -> Design:
        """The table in numbers, with its outcomes of the chosen kind."""
        assert self.table is not None
        return self.table.design.with_outcome(self.outcome or "number")

    def _outcomes(self) -> Outcomes:
        if self.outcome == "positive":
            raise InputError("world.outcome: only a table's outcomes can be 'positive'")
        if self.outcome == "binary" and self.noise != noise.NormalNoise():
            raise InputError("world.noise: outcomes of 0 and 1 take no noise")
        return BinaryOutcomes() if self.outcome == "binary" else Outcomes()

    def build(self) -> World:
        """The world that these options describe."""
        if self.table:
            with under("world.table"):
                world = reference_world(self.design, self.table.reference)
            with under("world.n"):
                check_size(self.n, world.p)
            return world
        users = self.new_users or self.attributes
        listed = len(self.beta) if isinstance(self.beta, list) else None
        p = self.p or listed or self.attributes.width or users.width or _USUAL_P
        with under("world.n and world.p"):
            check_size(self.n, p)
        with under("world.beta"):
            beta = resolve(self.beta, p)
        for key, distribution in (("attributes", self.attributes), ("new_users", users)):
            with under(f"world.{key}"):
                if distribution.width not in (None, p):
                    raise InputError(f"the rows have {distribution.width} numbers, but p is {p}")
                distribution.moments(p)
        return World(
            beta, self.intercept, self.attributes, self.noise, users, outcomes=self._outcomes()
        )
