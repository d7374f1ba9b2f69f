"""The commands: each parses, calls one public function and prints.

A command's module imports nothing heavy until it runs, so that `--help` is instant.
"""

import importlib
import io
import sys
from typing import Any

import click

from strategiclasso.cli import failures

COMMANDS = (
    "run",
    "check",
    "compare",
    "audit",
    "sweep",
    "reproduce",
    "theory",
    "app",
    "list",
    "new",
)


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows could not carry λ or β
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"strategiclasso.cli.{cmd_name}_command").command

    def invoke(self, ctx: click.Context) -> Any:
        with failures.reported():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="strategiclasso")
def main() -> None:
    """Would people gain by lying to this predictor, and what happens when they do?

    A SCENARIO is a TOML file or the name of a bundled one. Start with: strategiclasso run
    """
