"""`hybridcoref explain`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.cli.terminal import echo
from hybridcoref.core.choices import SIEVES, SYSTEMS


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("word")
@click.argument("other", required=False)
@click.option("--system", type=click.Choice(SYSTEMS), default=SIEVES, show_default=True)
@options.mode
@options.cast
@options.parts
@options.merger
def explain(file: Path, word: str, other: str | None, mode: str, **choices: Any) -> None:
    """Ask how WORD came into its entity, or why it is not with OTHER.

    Name a word as it is spelt in the text: Hexe is the first one, Hexe#3 the third, and @120 the
    word at that offset. With --system hybrid, each link shows the parts for and against it.
    """
    from hybridcoref.evaluation import explaining

    echo(explaining.explain(file, [word, other] if other else [word], mode, **choices))
