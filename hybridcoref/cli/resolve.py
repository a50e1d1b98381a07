"""`hybridcoref resolve`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.cli.format_options import format_options
from hybridcoref.core.choices import SYSTEMS


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH)
@click.option("--system", type=click.Choice(SYSTEMS), help="[default: hybrid]")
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
def resolve(
    inputs: tuple[Path, ...], output: str | None, jobs: int, scheduler: str | None, **choices: Any
) -> None:
    """Find who is who in files or folders, or with - in standard input.

    They may be plain text, TEI, XMI, CoNLL or JSON. A run into a folder takes up where the last
    one stopped.
    """
    from hybridcoref.batch.resolving import resolve_files

    per_file = {key: choices.pop(key) for key in ("mode", "cast", "split", "gold_speakers")}
    style = {key: choices.pop(key) for key in ("format", "network", "unit", "threshold")}
    resolve_files(inputs, output, choices, per_file, style, jobs, scheduler)
