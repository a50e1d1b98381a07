"""`hybridcoref explain`."""

from pathlib import Path

import click

from hybridcoref.cli import options
from hybridcoref.cli.terminal import echo
from hybridcoref.core.choices import HYBRID, SYSTEMS
from hybridcoref.pipeline.options import FileOptions, Options


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("word")
@click.argument("other", required=False)
@click.option("--system", type=click.Choice(SYSTEMS), default=HYBRID, show_default=True)
@options.mode
@options.cast
@options.parts
@options.merger
@options.as_options
def explain(
    file: Path,
    word: str,
    other: str | None,
    system: str,
    mode: str,
    cast: Path | None,
    chosen: Options,
) -> None:
    """Ask how WORD came into its entity, or why it is not with OTHER.

    Name a word as it is spelt in the text: Hexe is the first one, Hexe#3 the third, and @120 the
    word at that offset. Each link of the hybrid shows the parts for and against it. With --system
    sieves, each rule gives its objection.
    """
    from hybridcoref.evaluation import explaining

    words = [word, other] if other else [word]
    echo(explaining.explain(file, words, system, chosen, FileOptions(mode, cast)))
