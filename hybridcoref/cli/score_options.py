"""The options that `eval` and `score` share."""

from collections.abc import Callable

import click

from hybridcoref.cli.options import Command
from hybridcoref.metrics.matching import EXACT, MATCHES

match = click.option(
    "--match",
    type=click.Choice(MATCHES),
    default=EXACT,
    show_default=True,
    help="Whether two mentions match by all their words, or by their heads.",
)
significance = click.option(
    "--significance", is_flag=True, help="Add bootstrap intervals and paired tests over documents."
)
errors = click.option(
    "--errors",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Show the N worst splits and fusions, with their passages.",
)


def by(*further: str) -> Callable[[Command], Command]:
    return click.option(
        "--by",
        type=click.Choice(["document", "kind", *further]),
        multiple=True,
        help="Break the scores down; a kind is name, noun or pronoun. May be given more than once.",
    )
