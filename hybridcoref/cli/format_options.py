"""The options with which `resolve` and `convert` choose their output."""

import click

from hybridcoref.cli.options import Command
from hybridcoref.core.choices import COOCCURRENCE, NETWORKS, PARAGRAPH, checked_unit
from hybridcoref.io.format_table import OUTPUT_FORMATS

_format = click.option(
    "--format",
    type=click.Choice(list(OUTPUT_FORMATS), case_sensitive=False),
    metavar="NAME",
    help=f"One of {', '.join(OUTPUT_FORMATS)}.  [default: by the suffix of -o, else text]",
)
_network = click.option(
    "--network",
    type=click.Choice(NETWORKS),
    default=COOCCURRENCE,
    show_default=True,
    help="What ties two characters in gexf and graphml: occurring together, or speaking.",
)
_unit = click.option(
    "--unit",
    default=PARAGRAPH,
    show_default=True,
    callback=lambda _context, _option, value: checked_unit(value),
    metavar="NAME|N",
    help="Where characters occur together: sentence, paragraph, chapter, or N tokens.",
)
_threshold = click.option(
    "--threshold",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    metavar="N",
    help="The least weight of a tie in the network.",
)


def format_options(command: Command) -> Command:
    """Adds `format`, `network`, `unit` and `threshold`, named as `render` names them."""
    return _format(_network(_unit(_threshold(command))))
