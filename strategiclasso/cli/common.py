"""The options that all commands take, and the steps that all of them end with."""

import functools
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from strategiclasso.runtime.errors import InputError

if TYPE_CHECKING:
    from strategiclasso.scenario.scenario import Scenario
    from strategiclasso.studies.result import Result

Outcome = TypeVar("Outcome", bound="Result")

_OPTIONS = [
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change a key of the scenario, as in statistician.policy=cv. May be repeated.",
    ),
    click.option("--seed", type=int, help="The seed of all random draws."),
    click.option("--jobs", type=int, help="Local workers. [default: all cores]"),
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="The folder for results. [default: a new one under results/]",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead."),
]

fits_option = click.option("--fits", type=int, metavar="N", help="Run exactly N fits a prior.")
gate_option = click.option(
    "--gate", is_flag=True, help="Exit with 1 unless truth is an equilibrium of a useful model."
)


def split_setting(setting: str, option: str) -> tuple[str, str]:
    """`KEY=VALUE` as its two parts."""
    key, equals, value = setting.partition("=")
    if not (key.strip() and equals):
        raise InputError(f"{option} takes KEY=VALUE, as in world.n=400 (got '{setting}')")
    return key.strip(), value


def new_folder(command: str) -> Path:
    """A path under `results/` that no result has."""
    name = f"{command}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (Path("results", f"{name}-{k}" if k > 1 else name) for k in itertools.count(1))
    return next(path for path in paths if not path.exists())


@dataclass(frozen=True)
class Common:
    """The values of the shared options."""

    settings: tuple[str, ...]
    seed: int | None
    jobs: int | None
    out: Path | None
    as_json: bool

    @property
    def changes(self) -> dict[str, Any]:
        """What `--set` and `--seed` change in a scenario."""
        from strategiclasso.runtime.syntax import parse_value

        pairs = (split_setting(setting, "--set") for setting in self.settings)
        changes = {key: parse_value(value) for key, value in pairs}
        return changes if self.seed is None else changes | {"seed": self.seed}

    def scenario(self, source: str) -> "Scenario":
        """The scenario at this path or of this name, with the changes made."""
        from strategiclasso.scenario.scenario import Scenario

        scenario = Scenario.load(source)
        return scenario.replace(self.changes) if self.changes else scenario

    def carry_out(self, command: str, compute: Callable[[], Outcome]) -> Outcome:
        """Compute a result while showing progress, then save it and print it."""
        from strategiclasso.runtime import parallel, progress
        from strategiclasso.views import present, terminal

        present.check_folder(command, self.out or new_folder(command))
        display = terminal.TerminalProgress()
        with progress.shown_on(display), parallel.workers(self.jobs):
            result = compute()
        try:
            folder = result.save(self.out or new_folder(command))
        finally:  # a result that could not be saved is still shown
            if self.as_json:
                click.echo(present.json_file(result), nl=False)
            else:
                terminal.show(present.page(result))
        report = folder / "report.html"
        display.note(f"\nResults are in {folder}" + (f"; open {report}" * report.exists()))
        return result


def common_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options, and pass their values as the first argument."""

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        shared = {name: values.pop(name) for name in Common.__dataclass_fields__}
        command(Common(**shared), **values)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
