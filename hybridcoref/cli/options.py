"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from hybridcoref.core.choices import AUTO, DEVICES, END_TO_END, MODES, PRECISIONS
from hybridcoref.pipeline.options import Options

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
    return domain(_model(_fast(encoder(_precision(_device(parsing(command)))))))


def parts(command: Command) -> Command:
    """The options that choose rules and models, named as `Options` names them."""
    return rules(parts_but_rules(command))


def as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Hands the command one `Options` as `chosen`, in place of those options one by one."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        names = [field.name for field in fields(Options) if field.name in arguments]
        chosen = Options(**{name: arguments.pop(name) for name in names})
        command(chosen=chosen, **arguments)

    return with_options
