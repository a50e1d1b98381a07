"""`hybridcoref convert`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.cli.format_options import format_options


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several inputs.")
@format_options
@click.option("--parse", is_flag=True, help="Parse a document that has no dependency trees.")
@options.parsing
def convert(inputs: tuple[Path, ...], output: str | None, **choices: Any) -> None:
    """Write saved results or a corpus in another format, with the labels as they are.

    What the new format cannot hold is named on standard error.
    """
    from hybridcoref.batch.converting import convert_files

    convert_files(inputs, output, **choices)
