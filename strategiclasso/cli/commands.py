"""The commands: each parses, calls one public function and prints.

Their modules import whatever is heavy lazily, so that `--help` is instant.
"""

import io
import sys
from typing import Any

import click

from strategiclasso.cli import (
    app_command,
    audit_command,
    check_command,
    compare_command,
    failures,
    list_command,
    new_command,
    reproduce_command,
    run_command,
    solve_command,
    sweep_command,
    theory_command,
)


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows could not carry λ or β
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        with failures.reported():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[
        run_command.command,
        check_command.command,
        solve_command.command,
        compare_command.command,
        audit_command.command,
        sweep_command.command,
        reproduce_command.command,
        theory_command.command,
        app_command.command,
        list_command.command,
        new_command.command,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="strategiclasso")
def main() -> None:
    """Would people gain by lying to this predictor, and what happens when they do?

    A SCENARIO is a TOML file or the name of a bundled one. Start with: strategiclasso run
    """
