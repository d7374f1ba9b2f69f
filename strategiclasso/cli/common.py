"""The options that all commands take, and the steps that all of them end with."""

import functools
import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from strategiclasso.runtime.errors import InputError
lazy from strategiclasso.runtime import parallel, progress
lazy from strategiclasso.runtime.cluster import cluster
lazy from strategiclasso.runtime.progress_bars import TerminalProgress
lazy from strategiclasso.runtime.syntax import parse_value
lazy from strategiclasso.scenario import keys
lazy from strategiclasso.scenario.scenario import Scenario
lazy from strategiclasso.studies.result import Result
lazy from strategiclasso.views import present, terminal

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
        "--scheduler",
        metavar="ADDRESS",
        help="Compute on the Dask cluster at this address, as in tcp://127.0.0.1:8786.",
    ),
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="The folder for results. [default: a new one under results/]",
    ),
    click.option(
        "--figures",
        type=click.Choice(["pdf", "svg"], case_sensitive=False),
        help="Also write every figure for a journal: a column wide, without its headline.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead."),
]

_SHARED = ("settings", "seed", "jobs", "scheduler", "out", "as_json", "figures")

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


def _claimed(folder: Path) -> bool:
    try:
        folder.mkdir()
    except FileExistsError:
        return False
    return True


@contextmanager
def _new_folder(command: str) -> Iterator[Path]:
    """A folder under `results/` that no other process has. It goes again if it stays empty."""
    name = f"{command}-{time.strftime('%Y%m%d-%H%M%S')}"
    parent, first = Path("results"), not Path("results").exists()
    paths = (parent / (f"{name}-{k}" if k > 1 else name) for k in itertools.count(1))
    try:
        parent.mkdir(exist_ok=True)
        folder = next(filter(_claimed, paths))
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write results to {parent}: {cause}; use --out") from None
    try:
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()
            if first:
                parent.rmdir()


@dataclass(frozen=True)
class Common:
    """The values of the shared options."""

    settings: tuple[str, ...]
    seed: int | None
    jobs: int | None
    scheduler: str | None
    out: Path | None
    as_json: bool
    figures: str | None = None
    inputs: tuple[Path, ...] = ()
    """The files that the command reads, and that its result must not replace."""

    @property
    def changes(self) -> dict[str, Any]:
        """What `--set` and `--seed` change in a scenario."""
        changes: dict[str, Any] = {}
        for setting in self.settings:
            key, text = split_setting(setting, "--set")
            if changes.setdefault(key, value := parse_value(text)) not in (value,):
                raise InputError(f"--set gives {key} two values; leave one of them out")
        if self.seed is not None and changes.setdefault("seed", self.seed) != self.seed:
            raise InputError("--seed and --set seed disagree; leave one of them out")
        return changes

    def refuse_also(self, key: str, option: str) -> None:
        """Refuse a change that would be lost, since `option` sets this key."""
        for setting in keys.settings_of(self.changes):
            if keys.Setting.of(key, None).covers(setting):
                given = "--seed" if self.seed is not None and key == "seed" else "--set"
                raise InputError(
                    f"{option} would override {setting.source}, which {given} gives; leave one "
                    "of them out"
                )

    def scenario(self, source: str) -> Scenario:
        """The scenario at this path or of this name, with the changes made."""
        scenario = Scenario.load(source)
        return scenario.replace(self.changes) if self.changes else scenario

    def carry_out[Outcome: Result](self, command: str, compute: Callable[[], Outcome]) -> Outcome:
        """Compute a result while showing progress, then save it and print it."""
        return self.carry_out_in(command, lambda folder: compute())

    def carry_out_in[Outcome: Result](
        self, command: str, compute: Callable[[Path], Outcome]
    ) -> Outcome:
        """As `carry_out`, for work that needs to know the folder that its result will go to."""
        display = TerminalProgress()
        with nullcontext(self.out) if self.out else _new_folder(command) as folder:
            present.check_folder(command, folder, self.inputs)
            engine = nullcontext() if self.scheduler is None else cluster(self.scheduler)
            with progress.shown_on(display), parallel.workers(self.jobs), engine:
                result = compute(folder)
            try:
                result.save(folder, figures=self.figures)
            except InputError:
                self._show(result)  # the work is done, even if it cannot be saved
                raise
        self._show(result)
        report = folder / "report.html"
        display.note(f"\nResults are in {folder}" + (f"; open {report}" * report.exists()))
        return result

    def _show(self, result: Result) -> None:
        if self.as_json:
            click.echo(present.json_file(result), nl=False)
        else:
            terminal.show(present.page(result))


def common_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options, and pass their values as the first argument."""

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        shared = {name: values.pop(name) for name in _SHARED}
        common = Common(**shared)
        if values.get("fits") is not None:
            common.refuse_also("budget", "--fits")
        # A saved scenario that is run again as it stands is saved again as the same scenario.
        read = values.get("file"), values.get("scenario") if common.changes else None
        command(replace(common, inputs=tuple(Path(each) for each in read if each)), **values)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
