"""The oldest version that the package allows of each dependency is the one that is tested."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement


def test_every_lower_bound_is_the_locked_version():
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    locked = {
        each.name: next(iter(each.specifier)).version
        for each in map(Requirement, Path("requirements.lock").read_text().splitlines())
    }
    for each in map(Requirement, project["dependencies"] + extras["app"] + extras["cluster"]):
        lowest = [bound.version for bound in each.specifier if bound.operator == ">="]
        assert lowest == [locked[each.name]], each.name
