"""`hybridcoref score`."""

import json
from pathlib import Path

import click

from hybridcoref.cli import options


@click.command()
@click.argument("key", type=options.PATH)
@click.argument("response", type=options.PATH)
@options.singletons
@options.as_json
def score(key: Path, response: Path, singletons: bool, as_json: bool) -> None:
    """Score a response against its key: two files, or two folders, of CoNLL-U or CoNLL-2012."""
    from hybridcoref.report.tables import score_table
    from hybridcoref.workflows import scoring

    scores = scoring.score(key, response, singletons=singletons)
    click.echo(json.dumps(scores.as_dict(), indent=2) if as_json else score_table(scores).rstrip())
