"""The `[statistician]` table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator, model_validator

from strategiclasso.estimation import Estimator, Fitter, Policy, Procedure
from strategiclasso.estimation.committed import Committed
from strategiclasso.estimation.procedure import EstimatorChoice, wrapped
from strategiclasso.game.game import Group
from strategiclasso.game.limits import Limits
from strategiclasso.runtime import progress
from strategiclasso.runtime.errors import InputError, nearest
from strategiclasso.runtime.kinds import Chosen, Kind
from strategiclasso.runtime.options import Options, Share, Whole, explained, under
from strategiclasso.scenario.groups import GroupOptions
from strategiclasso.strategies.behaviours.responders import AlwaysTruthful
from strategiclasso.strategies.commitment import Foreseen, require_liars
from strategiclasso.strategies.knowledge import without_beta
from strategiclasso.strategies.proxy import Proxy
from strategiclasso.strategies.truthful import facing
from strategiclasso.world import World

_ROLES: tuple[type[Kind], ...] = (Proxy, Estimator, Policy)


def part_of(value: Any) -> Kind:
    """A proxy, an estimator or a policy, whichever this is."""
    if isinstance(value, _ROLES):
        return value
    if isinstance(value, type):
        raise InputError(f"pass an instance, {value.__name__}(), not the class")
    if hasattr(value, "fit") and hasattr(value, "predict"):
        return Estimator.parse(wrapped(value))
    name = value.get("kind") if isinstance(value, dict) else value
    if not isinstance(name, str):
        raise InputError("expected a name, a Policy, an Estimator or a scikit-learn regressor")
    roles = {kind: role for role in _ROLES for kind in role.kinds()}
    name = name.partition("(")[0].strip().lower().replace("-", "_")
    if name not in roles:
        raise InputError(f"there is no policy or estimator '{name}'; {nearest(name, roles)}")
    with explained():
        return roles[name].parse(value)


def parts_of(entry: Any) -> dict[str, Any]:
    """The parts, by role, of `post_lasso:ebic` or of a tuple of names and objects."""
    listed = entry if isinstance(entry, tuple | list) else [entry]
    pieces = [p for item in listed for p in (item.split(":") if isinstance(item, str) else [item])]
    if not pieces:
        raise InputError("it names no policy or estimator")
    parts: dict[str, Kind] = {}
    for part in map(part_of, pieces):
        if part.role in parts:
            raise InputError(
                f"'{parts[part.role].name}' and '{part.name}' are each a {part.role}; separate "
                "contenders with commas"
            )
        parts[part.role] = part
    return parts


class StatisticianOptions(Options):
    """How the statistician fits, and how her sample changes over rounds."""

    estimator: EstimatorChoice = Estimator.parse("lasso")
    """What she fits. From Python, also a scikit-learn regressor, classifier or Pipeline."""
    policy: Annotated[Policy, Chosen] | None = None
    """How she chooses λ. If left out, the estimator's default. Some, such as `ols`, take none.
    `post_lasso:ebic` sets the estimator too."""
    proxy: Annotated[Proxy, Chosen] | None = None
    """Lie on each user's behalf: `true`, or a table of the proxy's options."""
    standardize: bool = True
    """Scale the columns before fitting."""
    intercept: bool = True
    """Fit an intercept."""
    growth: Whole = Field(0, ge=0)
    """The rows added to her sample in each round."""
    feedback: Share = 0.0
    """The share of her rows that are users, with their latest reports."""

    @model_validator(mode="before")
    @classmethod
    def _spelled_together(cls, table: Any) -> Any:
        """Either key takes `post_lasso:ebic`, as results print it."""
        if not isinstance(table, dict):
            return table
        if named := {"lambda", "alpha", "λ"} & table.keys():
            raise InputError(f"{min(named)} is set by the policy, as in fixed(value=0.1)")
        for key in ("estimator", "policy"):
            if isinstance(table.get(key), str) and ":" in table[key]:
                parts = parts_of(table[key])
                for role in parts.keys() - {key}:
                    if table.get(role) not in (None, parts[role].label):
                        progress.note(f"statistician.{key} = '{table[key]}' replaces its {role}.")
                table = table | {key: None} | parts
        return table

    @field_validator("proxy", mode="before")
    @classmethod
    def _switched(cls, proxy: Any) -> Any:
        """There is one kind of proxy, so a file need not name it."""
        if isinstance(proxy, bool):
            return Proxy() if proxy else None
        return {"kind": Proxy.kind} | proxy if isinstance(proxy, dict) else proxy

    @property
    def chosen_policy(self) -> Policy | None:
        """The policy in force: the one named, else the estimator's own; None without a λ."""
        usual = self.estimator.default_policy
        return None if usual is None else self.policy or Policy.parse(usual)

    @property
    def label(self) -> str:
        """`estimator:policy` or `proxy:estimator:policy`, as `compare` takes it."""
        return ":".join(part.label for part in self.parts)

    @property
    def parts(self) -> list[Kind]:
        """Those of the proxy, the estimator and the policy that she has."""
        parts = self.proxy, self.estimator, self.chosen_policy
        return [part for part in parts if part is not None]

    def require(self, world: World, n: int, groups: Sequence[Group] = ()) -> Procedure:
        """Her procedure, checked against her sample's size and the users. Nothing is simulated."""
        if isinstance(self.estimator, Committed) and groups:
            with under("statistician.estimator"):
                require_liars(groups)
        if self.proxy and not self.estimator.is_affine:
            raise InputError("statistician.proxy: it needs a model that is affine in the reports")
        if self.proxy and (self.proxy.prior or groups):
            with under("statistician.proxy"):
                self.proxy.belief(world, groups)
        with under("statistician.policy" if self.chosen_policy else "statistician.estimator"):
            procedure = Procedure(
                self.estimator, self.chosen_policy, self.standardize, self.intercept
            )
            procedure.require(n, world.p)
        return procedure

    def fitter(self, n: int, limits: Limits, groups: Sequence[GroupOptions], seed: int) -> Fitter:
        """How she turns a sample of n rows into predictions, facing these users."""
        procedure = self.require(limits.world, n, groups)
        if procedure.policy:
            procedure = replace(procedure, policy=facing(procedure.policy, limits, groups, seed))
        if isinstance(self.estimator, Committed):
            counts = np.array([group.count for group in groups])
            lying = [not isinstance(group.behaviour, AlwaysTruthful) for group in groups]
            users = Foreseen.of(
                replace(limits, world=without_beta(limits.world)),
                groups,
                counts * lying / counts.sum(),
            )
            procedure = replace(procedure, estimator=self.estimator.facing(users))
        if self.proxy is None:
            return procedure
        return self.proxy.around(procedure, limits.world, n, groups, seed)
