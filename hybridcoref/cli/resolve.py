"""`hybridcoref resolve`, `convert` and `explain`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import shared
from hybridcoref.cli.shared import echo
from hybridcoref.core.choices import HYBRID, SYSTEMS
from hybridcoref.pipeline.options import FileOptions, Options


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=shared.PATH)
@click.option("--system", type=click.Choice(SYSTEMS), default=HYBRID, show_default=True)
@shared.mode
@click.option("--split", is_flag=True, help="Resolve each tale of a collection by itself.")
@click.option("--gold-speakers", is_flag=True, help="Use the speakers that the input marks.")
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several inputs.")
@shared.format_options
@shared.cast
@shared.parts
@shared.merger
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Resolve N files at once, each in a process of its own.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Resolve the files on this Dask cluster.")
@shared.as_options
def resolve(
    inputs: tuple[Path, ...],
    system: str,
    mode: str,
    split: bool,
    gold_speakers: bool,
    output: str | None,
    cast: Path | None,
    options: Options,
    jobs: int,
    scheduler: str | None,
    **style: Any,
) -> None:
    """Find who is who in files or folders, or with - in standard input.

    They may be plain text, TEI, XMI, CoNLL or JSON. A run into a folder takes up where the last
    one stopped.
    """
    from hybridcoref.batch.commands import resolve_files

    how = FileOptions(mode, cast, split, gold_speakers)
    resolve_files(inputs, output, system, options, how, style, jobs, scheduler)


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=shared.PATH)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several inputs.")
@shared.format_options
@click.option("--parse", is_flag=True, help="Parse a document that has no dependency trees.")
@click.option(
    "--cast", type=shared.PATH, metavar="FILE", help="Corrections to apply to the labels."
)
@shared.parsing
@shared.as_options
def convert(
    inputs: tuple[Path, ...],
    output: str | None,
    format: str | None,
    parse: bool,
    cast: Path | None,
    options: Options,
    **style: Any,
) -> None:
    """Write saved results or a corpus in another format, as they are or with a cast.

    What the new format cannot hold is named on standard error.
    """
    from hybridcoref.batch.commands import convert_files

    convert_files(inputs, output, format, parse, options, cast, **style)


@click.command()
@click.argument("file", type=shared.PATH)
@click.argument("word")
@click.argument("other", required=False)
@click.option("--system", type=click.Choice(SYSTEMS), default=HYBRID, show_default=True)
@shared.mode
@shared.cast
@shared.parts
@shared.merger
@shared.as_options
def explain(
    file: Path,
    word: str,
    other: str | None,
    system: str,
    mode: str,
    cast: Path | None,
    options: Options,
) -> None:
    """Ask how WORD came into its entity, or why it is not with OTHER.

    Name a word as it is spelt in the text: Hexe is the first one, Hexe#3 the third, and @120 the
    word at that offset. Each link of the hybrid shows the parts for and against it. With --system
    sieves, each rule gives its objection.
    """
    from hybridcoref.evaluation import explaining

    words = [word, other] if other else [word]
    echo(explaining.explain(file, words, system, options, FileOptions(mode, cast)))
