"""`hybridcoref resolve`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.cli.format_options import format_options
from hybridcoref.core.choices import HYBRID, SYSTEMS
from hybridcoref.pipeline.options import FileOptions, Options


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH)
@click.option("--system", type=click.Choice(SYSTEMS), default=HYBRID, show_default=True)
@options.mode
@click.option("--split", is_flag=True, help="Resolve each tale of a collection by itself.")
@click.option("--gold-speakers", is_flag=True, help="Use the speakers that the input marks.")
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several inputs.")
@format_options
@options.cast
@options.parts
@options.merger
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Resolve N files at once, each in a process of its own.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Resolve the files on this Dask cluster.")
@options.as_options
def resolve(
    inputs: tuple[Path, ...],
    system: str,
    mode: str,
    split: bool,
    gold_speakers: bool,
    output: str | None,
    cast: Path | None,
    chosen: Options,
    jobs: int,
    scheduler: str | None,
    **style: Any,
) -> None:
    """Find who is who in files or folders, or with - in standard input.

    They may be plain text, TEI, XMI, CoNLL or JSON. A run into a folder takes up where the last
    one stopped.
    """
    from hybridcoref.batch.resolving import resolve_files

    how = FileOptions(mode, cast, split, gold_speakers)
    resolve_files(inputs, output, system, chosen, how, style, jobs, scheduler)
