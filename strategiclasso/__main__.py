"""The process of a command: `strategiclasso`, or `python -m strategiclasso`."""

import atexit
import gc

from strategiclasso.cli.commands import main


def start() -> None:
    """Run a command, without the garbage collections that would take a third of a short one."""
    gc.set_threshold(200_000)  # importing numba alone makes objects by the hundred thousand
    atexit.register(gc.freeze)
    main(prog_name="strategiclasso")


if __name__ == "__main__":
    start()
