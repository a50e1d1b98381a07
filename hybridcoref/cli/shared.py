"""What the commands share: their options, and printing that a terminal cannot take for codes."""

import logging
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from hybridcoref.core.choices import (
    AUTO,
    COOCCURRENCE,
    DEVICES,
    END_TO_END,
    EXACT,
    MATCHES,
    MODES,
    NETWORKS,
    PARAGRAPH,
    PRECISIONS,
    checked_keep,
    checked_unit,
)
from hybridcoref.core.escaping import printable
from hybridcoref.format_table import OUTPUT_FORMATS
from hybridcoref.pipeline.options import Options


def echo(text: str, *, nl: bool = True, err: bool = False) -> None:
    click.echo(printable(text), nl=nl, err=err)


class PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

encoder = click.option(
    "--encoder", type=PATH, metavar="FOLDER", help="A folder with the encoder, instead of the hub."
)
merger = click.option("--merger", type=PATH, metavar="FILE", help="A file from `train merger`.")
cast = click.option(
    "--cast",
    type=PATH,
    metavar="FILE",
    help="Characters that the result obeys.  [default: NAME.cast.yaml beside the text]",
)
mode = click.option(
    "--mode",
    type=click.Choice(MODES),
    default=END_TO_END,
    show_default=True,
    help="Find the mentions, or take their boundaries from the input.",
)
singletons = click.option(
    "--singletons/--no-singletons",
    default=True,
    show_default=True,
    help="Whether entities of one mention count.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")

domain = click.option(
    "--domain",
    metavar="NAME|FILE",
    help="novel, fairy-tale, drama, news, or a file.  "
    "[default: by the model and the input, else novel]",
)
rules = click.option(
    "--rules", type=PATH, metavar="FILE", help="Your rules, added to the domain's."
)
_model = click.option("--model", type=PATH, metavar="FOLDER", help="A folder from `train`.")
_parser = click.option(
    "--parser",
    default="bundled",
    show_default=True,
    metavar="NAME|FOLDER",
    help="bundled, official (Stanza's own German models), or a folder.",
)
_cache = click.option(
    "--cache/--no-cache", default=True, help="Keep parses on disk.  [default: cache]"
)


_fast = click.option("--fast", is_flag=True, help="Use the smaller model, for characters.")
_large = click.option(
    "--large", is_flag=True, help="Use the large model, for characters. It downloads 2.2 GB."
)
_precision = click.option(
    "--precision",
    type=click.Choice(PRECISIONS),
    default=AUTO,
    help="Of the encoder; fp32 is the reference.  [default: the fastest here]",
)
_device = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default=AUTO,
    help="Where the encoder runs.  [default: cpu]",
)


def parsing(command: Command) -> Command:
    return _parser(_cache(command))


def parts_but_rules(command: Command) -> Command:
    return domain(_model(_fast(_large(encoder(_precision(_device(parsing(command))))))))


def parts(command: Command) -> Command:
    """The options that choose rules and models, named as `Options` names them."""
    return rules(parts_but_rules(command))


def as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Hands the command one `Options` as `options`, in place of those options one by one."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        names = [field.name for field in fields(Options) if field.name in arguments]
        options = Options(**{name: arguments.pop(name) for name in names})
        command(options=options, **arguments)

    return with_options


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
    help="What ties two characters in a network: occurring together, or speaking.",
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
_keep = click.option(
    "--keep",
    callback=lambda _context, _option, value: checked_keep(value),
    metavar="NAME|N",
    help="Whom the network keeps: main, minor (with the main characters), connected, all, or the "
    "N most mentioned.  [default: all, and main in a figure]",
)
_min_mentions = click.option(
    "--min-mentions",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Keep only characters with N mentions or more in the network.",
)
_by_chapter = click.option("--by-chapter", is_flag=True, help="Make a network for each chapter.")
_min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Resolved text keeps a pronoun if a link on the way to its name scores less.  "
    "[default: 0.85; 0.9 in plays and news; 0.8 for the sieves]",
)


def format_options(command: Command) -> Command:
    """Adds `format` and the options of the formats, named as `render` names them."""
    for option in (
        _min_confidence,
        _by_chapter,
        _min_mentions,
        _keep,
        _threshold,
        _unit,
        _network,
        _format,
    ):
        command = option(command)
    return command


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
        type=click.Choice(["document", "kind", "character", *further]),
        multiple=True,
        help="Break the scores down. A kind is name, noun or pronoun; character gives the share of "
        "the main characters' mentions that are right. May be given more than once.",
    )
