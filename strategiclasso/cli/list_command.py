"""`strategiclasso list`."""

import click

from strategiclasso.runtime.errors import InputError, nearest
lazy from strategiclasso.views import exports, reference, terminal


@click.command("list")
@click.argument("topic", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead.")
def command(topic: str | None, as_json: bool) -> None:
    """Show the bundled scenarios, policies, lies and so on.

    TOPIC picks one of the lists, as in: strategiclasso list policies
    """
    topics = reference.catalogue()
    if topic is not None and topic not in topics:
        raise InputError(f"there is no list of '{topic}'; {nearest(topic, topics)}")
    topics = {topic: topics[topic]} if topic else topics
    if as_json:
        click.echo(exports.json_text(topics), nl=False)
    else:
        terminal.show(reference.catalogue_page(topics))
