"""An option that takes a list with commas, as in `--n 100,200`."""

from typing import Any

import click

from strategiclasso.runtime.syntax import split_list


class Listed(click.ParamType):
    """Values of one type. Commas inside brackets belong to their value."""

    name = "list"

    def __init__(self, item: click.ParamType) -> None:
        self.item = item

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[Any]:
        return [self.item.convert(item, param, ctx) for item in split_list(value)]
