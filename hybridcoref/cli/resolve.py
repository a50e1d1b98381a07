"""`hybridcoref resolve`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.core.choices import FORMATS, SYSTEMS


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH)
@click.option("--system", type=click.Choice(SYSTEMS), help="[default: hybrid]")
@options.mode
@click.option(
    "--format",
    type=click.Choice(list(FORMATS)),
    help="The output format.  [default: by the suffix of -o, else text]",
)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several inputs.")
@options.cast
@options.parts
@options.merger
def resolve(
    inputs: tuple[Path, ...],
    mode: str,
    format: str | None,
    output: str | None,
    cast: Path | None,
    **choices: Any,
) -> None:
    """Find who is who in files or folders of plain text, CoNLL-U or CoNLL-2012."""
    from hybridcoref.pipeline import Pipeline
    from hybridcoref.workflows.resolving import resolve_files

    others = [Path(choices[key]) for key in ("domain", "rules", "merger") if choices[key]]
    resolve_files(Pipeline(**choices), inputs, mode, format, output, others, cast)
