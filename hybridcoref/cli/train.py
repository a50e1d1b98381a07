"""`hybridcoref train` and `hybridcoref train merger`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options


class _C2fByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["c2f", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_C2fByDefault)
def train() -> None:
    """Train a model on labelled corpora. `train CORPUS...` is short for `train c2f CORPUS...`."""


@train.command()
@click.argument("corpora", nargs=-1, required=True, type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, help="The model folder to write.")
@click.option("--dev", multiple=True, type=options.PATH, help="A corpus to choose the epoch on.")
@click.option("--config", "config_file", type=options.PATH, help="A YAML file of settings.")
@options.encoder
@click.option("--work", type=options.PATH, help="For cache and checkpoint.  [default: OUTPUT.work]")
@click.option(
    "--hold-out/--no-hold-out",
    default=True,
    show_default=True,
    help="Leave every fifth document unseen, for `train merger`.",
)
def c2f(corpora: tuple[Path, ...], dev: tuple[Path, ...], output: Path, **settings: Any) -> None:
    """Train the coarse-to-fine model. Run it again to go on after an interruption."""
    from hybridcoref.workflows.train_c2f import train_c2f

    train_c2f(corpora, dev, output, **settings)


@train.command()
@click.argument("corpora", nargs=-1, required=True, type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, help="The JSON file to write.")
@click.option("--dev", multiple=True, type=options.PATH, help="A corpus to choose thresholds on.")
@options.parts
def merger(corpora: tuple[Path, ...], dev: tuple[Path, ...], output: Path, **parts: Any) -> None:
    """Fit the merger on those documents that the neural model has not seen."""
    from hybridcoref.workflows.train_merger import train_merger

    train_merger(corpora, dev, output, **parts)
