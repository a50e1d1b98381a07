"""`hybridcoref explain`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("word")
@click.argument("other", required=False)
@options.mode
@options.domain
@options.rules
@options.parsing
def explain(file: Path, word: str, other: str | None, mode: str, **choices: Any) -> None:
    """Ask the sieves how WORD came into its entity, or why it is not with OTHER.

    Name a word as it is spelt in the text: Hexe is the first one, Hexe#3 the third, and @120 the
    word at that offset.
    """
    from hybridcoref.workflows import explaining

    click.echo(explaining.explain(file, [word, other] if other else [word], mode, **choices))
