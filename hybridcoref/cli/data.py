"""`hybridcoref data`."""

import json
from pathlib import Path

import click

from hybridcoref.cli import shared
from hybridcoref.cli.shared import echo
from hybridcoref.pipeline.options import Options


@click.group()
def data() -> None:
    """Fetch the corpora behind our figures, or describe any corpus."""


@data.command()
@click.argument("corpora", nargs=-1, required=True, type=shared.PATH)
@shared.as_json
@shared.parsing
@shared.as_options
def stats(corpora: tuple[Path, ...], as_json: bool, options: Options) -> None:
    """Count documents, tokens, entities and kinds of mentions in labelled corpora.

    Names, nouns and pronouns are shares of the mentions, and singletons a share of the entities.
    """
    from hybridcoref.corpora.stats import corpus_stats
    from hybridcoref.export.terminal_tables import corpus_table

    rows = corpus_stats(corpora, options)
    if as_json:
        found = {"format_version": 1, "corpora": [row.as_dict() for row in rows]}
        click.echo(json.dumps(found, indent=2))
    else:
        echo(corpus_table(rows), nl=False)


@data.command()
@click.argument("names", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    required=True,
    metavar="FOLDER",
    help="Each corpus gets a folder in this one.",
)
@click.option(
    "--base-url",
    default="https://raw.githubusercontent.com",
    show_default=True,
    metavar="URL",
    help="A server that has the files under OWNER/REPOSITORY/COMMIT/PATH.",
)
def fetch(names: tuple[str, ...], output: Path, base_url: str) -> None:
    """Build droc, grimm, tales, novels, books, modern, gerdracor or pcc from their public homes.

    Every download is checked against its checksum, and a busy server is waited for. Run it again
    to go on after an interruption.
    """
    from hybridcoref.corpora import fetching

    fetching.fetch(names, output, base_url, show=click.echo)
