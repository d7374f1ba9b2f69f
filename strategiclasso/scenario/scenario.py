"""A scenario: everything that a user can set, validated, and assembled into a game."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from strategiclasso.equilibrium.verdict import FEWEST_FITS, MOST_FITS
from strategiclasso.estimation import Policy
from strategiclasso.game.costs import Cost
from strategiclasso.game.experiment import Experiment, Feedback
from strategiclasso.game.game import Game
from strategiclasso.game.limits import ReportOptions
from strategiclasso.game.tolerance import Tolerance, checked_tolerance, is_estimated
from strategiclasso.runtime import progress
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.kinds import Kind
from strategiclasso.runtime.options import Whole, explained, under
from strategiclasso.scenario import files, keys
from strategiclasso.scenario.groups import GroupOptions
from strategiclasso.scenario.play import PlayOptions
from strategiclasso.scenario.statistician import StatisticianOptions
from strategiclasso.scenario.world import WorldOptions
from strategiclasso.tables.options import TableOptions
from strategiclasso.world import World
from strategiclasso.world.tabular import Bootstrap
lazy from strategiclasso.scenario import models
lazy from strategiclasso.tables.holes import with_holes

MOST_GROUPS = 50
_FROZEN = "A frozen model may have been fitted to this very table; only `audit` can certify it."


def _parts(value: Any) -> Iterator[BaseModel]:
    """Every table of options within a value."""
    if isinstance(value, BaseModel):
        yield value
        value = [getattr(value, name) for name in type(value).model_fields]
    if isinstance(value, list):
        for item in value:
            yield from _parts(item)


def _with[Table: BaseModel](table: Table, key: str, value: object) -> Table:
    """The table with this value. A key that was left out still counts as left out."""
    return table.model_construct(set(table.model_fields_set), **vars(table) | {key: value})


def _with_default[Table: BaseModel](table: Table, key: str, value: Kind) -> Table:
    return table if key in table.model_fields_set else _with(table, key, value)


class Scenario(PlayOptions):
    """One game, frozen and validated. Every key has a default.

    Parameters
    ----------
    **tables
        The keys and tables of a scenario file, which `docs/scenarios.md` lists.

    Examples
    --------
    >>> scenario = sl.Scenario(world={"n": 100, "beta": [1.0, 0.0]}, statistician={"policy": "cv"})
    >>> scenario.replace({"world.n": 400}).world.n
    400
    """

    seed: Whole = Field(0, ge=0, lt=2**63)
    """The same seed gives the same numbers, on any number of workers."""
    tolerance: Annotated[Tolerance, BeforeValidator(checked_tolerance)] = 0.01
    """Truth-telling counts as an equilibrium if regret is at most this share of the stake. Or
    `{ of_loss = 0.1 }`, a share of the truthful loss, or `{ absolute = 0.5 }`, in units of loss."""
    budget: Whole = Field(64_000, ge=FEWEST_FITS, le=MOST_FITS)
    """The most fits under each prior before the verdict is `undecided`."""
    world: WorldOptions = WorldOptions()
    statistician: StatisticianOptions = StatisticianOptions()
    reports: ReportOptions = ReportOptions()
    users: list[GroupOptions] = Field([GroupOptions()], min_length=1, max_length=MOST_GROUPS)

    def __init__(self, /, **tables: Any) -> None:
        with explained():
            super().__init__(**tables)
        self.validate_game()

    # Pydantic would otherwise route its own validation through this `__init__`.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @model_validator(mode="after")
    def _defaults_for_a_table(self) -> Self:
        """With a table as the world, the policy is `cv` and the prior `bootstrap` by default."""
        if self.world.table:
            vars(self)["users"] = [_with_default(each, "prior", Bootstrap()) for each in self.users]
            if self.statistician.estimator.default_policy or self.switches_estimator:
                policy = Policy.parse("cv")
                vars(self)["statistician"] = _with_default(self.statistician, "policy", policy)
        return self

    @field_validator("users", mode="before")
    @classmethod
    def _named(cls, groups: Any) -> Any:
        """`[users]` stands for one `[[users]]`, and groups without a name are numbered."""
        groups = [groups] if isinstance(groups, dict) else groups
        if not isinstance(groups, list) or len(groups) == 1:
            return groups
        return [
            {"name": f"group{place}"} | group if isinstance(group, dict) else group
            for place, group in enumerate(groups, 1)
        ]

    @field_validator("users")
    @classmethod
    def _distinct(cls, groups: list[GroupOptions]) -> list[GroupOptions]:
        names = [group.name for group in groups]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"two groups are named '{name}'")
        return groups

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """Read a TOML file, or the bundled scenario of this name."""
        path = files.locate(source)
        tables = files.read(path)
        if not tables:
            progress.note(f"{path} sets no key, so every key has its default.")
        match tables:
            case {"world": {"table": {"path": str(source)} as table}}:
                table["path"] = str(path.parent / Path(source).expanduser())
        return cls(**tables)

    @classmethod
    def from_settings(cls, tables: dict[str, Any], settings: Sequence[keys.Setting]) -> Self:
        """The scenario of these tables, with settings that must all take effect."""
        scenario = cls(**keys.assign(tables, settings))
        statistician, source = scenario.statistician, keys.policy_source(settings)
        if source and statistician.chosen_policy is None:
            raise InputError(
                f"the estimator '{statistician.estimator.name}' takes no policy, but {source} "
                "gives one; leave one of them out"
            )
        return scenario

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A copy with dotted keys set, as in `{"world.n": 400, "users.NAME.prior": "noisy"}`.

        Where n, the policy or a prior was left out, its default follows the new world.
        """
        settings, tables = keys.settings_of(changes), self.model_dump(exclude_none=True)
        refined = {name for each in settings for name in each.path[:-1]}

        def leave_out(options: BaseModel, table: dict[str, Any], key: str) -> None:
            if key not in options.model_fields_set and key not in refined:
                table.pop(key, None)

        leave_out(self.world, tables["world"], "outcome")
        leave_out(self.statistician, tables["statistician"], "policy")
        for group, table in zip(self.users, tables["users"], strict=True):
            leave_out(group, table, "prior")
        if any(each.path[:2] == ("world", "table") for each in settings):
            leave_out(self.world, tables["world"], "n")
        changed = self.from_settings(tables, settings)
        if "n" not in self.world.model_fields_set and not {"world", "world.n"} & changes.keys():
            changed.world.model_fields_set.discard("n")  # so that the next table still sets it
        return changed

    def to_toml(self) -> str:
        """A scenario file that spells out every key."""
        return files.write(self.model_dump(mode="json", exclude_none=True))

    @property
    def reloadable(self) -> bool:
        """Whether a file can hold it, which it cannot if it holds a Python object of your own."""
        return not any(
            (isinstance(part, Kind) and not part.built_in)
            or (isinstance(part, Cost) and part.function is not None)
            or (isinstance(part, TableOptions) and part.frame is not None)
            for part in _parts(self)
        )

    def _settle_models(self) -> None:
        """Try the user's own models in this world, and let its outcomes suit every estimator."""
        holders = [self.statistician, *(e for e in self.events if "estimator" in e.changes)]
        for place, holder in enumerate(holders):
            if not (estimator := vars(holder)["estimator"]).built_in:
                with under("statistician.estimator"):
                    holders[place] = _with(holder, "estimator", models.tried(estimator, self.world))
        switches = iter(holders[1:])
        events = [next(switches) if "estimator" in each.changes else each for each in self.events]
        vars(self).update(statistician=holders[0], events=events)
        y = self.world.table.design.y if self.world.table else None
        needed = {vars(holder)["estimator"].outcome(y) for holder in holders} - {"number"}
        if needed and "outcome" not in self.world.model_fields_set:
            vars(self)["world"] = _with(self.world, "outcome", min(needed))
        elif needed - {self.world.outcome}:
            raise InputError(f"world.outcome: the estimator needs '{min(needed)}' outcomes")

    def validate_game(self) -> None:
        """Refuse keys that are each valid but do not fit together."""
        self._settle_models()
        world = self.build_world()
        limits = self.reports.limits(world)
        self.statistician.require(world, self.world.n, self.users)
        for group in self.users:
            try:
                group.require(limits, affine=self.statistician.estimator.is_affine)
            except InputError as error:
                raise InputError(f"users.{group.name}.{error}") from None
            if is_estimated(self.tolerance) and not group.wants.never_negative:
                raise InputError(
                    f"tolerance: the loss of users who want '{group.wants.name}' has no natural "
                    "zero, so it takes a share of the stake or an absolute amount, not of_loss"
                )

    def build_world(self) -> World:
        """The world, in which withheld fields are marked if the model sees them as missing."""
        world, missing = self.world.build(), self.statistician.estimator.missing_fields
        return with_holes(world, self.world.design, missing) if missing else world

    def game(self, n: int | None = None) -> Game:
        """The game at n rows, `world.n` by default. Any users in the sample are honest."""
        world, n = self.build_world(), n or self.world.n
        limits, groups = self.reports.limits(world), tuple(self.users)
        fitter = self.statistician.fitter(n, limits, groups, self.seed)
        doubts = self.world.table.doubts(self.world.design) if self.world.table else ()
        if self.world.table and not self.statistician.estimator.learns:
            doubts += (_FROZEN,)
        share = self.statistician.feedback
        honest = Feedback(share) if share and self.world.users_differ else None
        experiment = Experiment(world, n, fitter, honest)
        return Game(experiment, limits, groups, self.tolerance, self.seed, doubts)


def as_scenario(source: Scenario | str | os.PathLike[str]) -> Scenario:
    """The scenario itself, or the one at this path or of this bundled name."""
    return source if isinstance(source, Scenario) else Scenario.load(source)
