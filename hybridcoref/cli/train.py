"""The commands on corpora: `hybridcoref train`, `transfer` and `data`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import shared
from hybridcoref.cli.shared import echo
from hybridcoref.core.choices import C2F, INCREMENTAL
from hybridcoref.pipeline.options import Options


class _BothByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["both", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_BothByDefault)
def train() -> None:
    """Train a model on labelled corpora. `train CORPUS...` is short for `train both CORPUS...`."""


def _add_neural_command(name: str, models: Sequence[str], summary: str) -> None:
    @train.command(name, help=f"{summary} Run it again to go on after an interruption.")
    @click.argument("corpora", nargs=-1, required=True, type=shared.PATH)
    @click.option("-o", "--output", required=True, type=shared.PATH, help="The folder to write.")
    @click.option("--dev", multiple=True, type=shared.PATH, help="A corpus to choose epochs on.")
    @click.option(
        "--short",
        multiple=True,
        type=shared.PATH,
        help="A corpus of short texts, such as generated ones. Each is read once.",
    )
    @click.option(
        "--from",
        "start",
        metavar="NAME|FOLDER",
        help="Start from characters, phrases, fast, large, a folder, or nothing.  "
        "[default: a bundled model for a small corpus, else nothing]",
    )
    @click.option(
        "--config",
        metavar="NAME|FILE",
        help="characters, phrases, fast, large, schroeder-2021, schmidt-2022, or a YAML file.  "
        "[default: by the corpus]",
    )
    @shared.encoder
    @click.option(
        "--singletons/--no-singletons", default=None, help="Learn entities of one mention."
    )
    @click.option("--seed", type=click.IntRange(0), help="Instead of the config's.")
    @click.option("--minutes", type=click.FloatRange(0, min_open=True), help="A time budget.")
    @click.option("--device", type=click.Choice(["auto", "cpu", "cuda", "mps"]), default="auto")
    @click.option(
        "--work", type=shared.PATH, help="For cache and checkpoints.  [default: OUTPUT.work]"
    )
    @click.option(
        "--hold-out/--no-hold-out",
        default=True,
        show_default=True,
        help="Leave every fifth document unseen, for `train merger`.",
    )
    def command(**settings: Any) -> None:
        from hybridcoref.training.networks import Training, train_neural

        train_neural(Training(models=models, **settings))


_add_neural_command("both", [C2F, INCREMENTAL], "Train both neural models.")
_add_neural_command(C2F, [C2F], "Train the coarse-to-fine model alone.")
_add_neural_command(INCREMENTAL, [INCREMENTAL], "Add the incremental model to one `--from` c2f.")


@train.command()
@click.argument("corpora", nargs=-1, required=True, type=shared.PATH)
@click.option("-o", "--output", required=True, type=shared.PATH, help="The JSON file to write.")
@click.option("--dev", multiple=True, type=shared.PATH, help="A corpus to choose thresholds on.")
@click.option(
    "--book-only",
    is_flag=True,
    help="Fit only the stage over a whole book, and keep the rest of the model's merger.",
)
@shared.parts
@shared.as_options
def merger(
    corpora: tuple[Path, ...],
    dev: tuple[Path, ...],
    output: Path,
    book_only: bool,
    options: Options,
) -> None:
    """Fit the merger on those documents that the neural model has not seen."""
    from hybridcoref.training.merger_fitting import train_merger

    train_merger(corpora, dev, output, options, book_only)


@click.command()
@click.argument("experiment")
@click.option(
    "-o",
    "--output",
    type=shared.PATH,
    metavar="FOLDER",
    help="For the runs and the reports.  [default: transfer-NAME]",
)
@click.option(
    "--data",
    type=shared.PATH,
    metavar="FOLDER",
    help="Where the corpora are.  [default: beside the file]",
)
@click.option("--folds", type=click.IntRange(2), help="Cross-validate on both corpora.")
@click.option("--dry-run", is_flag=True, help="Only check the corpora and estimate the time.")
@shared.encoder
@click.option(
    "--encoder-cache",
    type=shared.PATH,
    metavar="FOLDER",
    help="For encoder states, such as the WORK/cache of `train`.  [default: OUTPUT/cache]",
)
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda", "mps"]), default="auto")
@shared.parsing
def transfer(
    experiment: str,
    output: Path | None,
    data: Path | None,
    folds: int | None,
    dry_run: bool,
    encoder_cache: Path | None,
    encoder: Path | None,
    parser: str,
    cache: bool,
    device: str,
) -> None:
    """Measure what rules and networks lose in a new domain.

    EXPERIMENT is a YAML file, or one of sample, droc-to-tales, novels-to-tales and
    schmidt-2022.
    Run it again to go on after an interruption.
    """
    from hybridcoref.transfer.experiment import read_experiment
    from hybridcoref.transfer.running import run_experiment
    from hybridcoref.transfer.runs import Workspace

    folder = output or Path(f"transfer-{Path(experiment).stem}")
    workspace = Workspace(folder, encoder_cache or folder / "cache", encoder, parser, cache, device)
    echo(run_experiment(read_experiment(experiment, data, folds), workspace, dry_run), nl=False)


@click.group()
def data() -> None:
    """Fetch the corpora behind our figures, or describe any corpus."""


@data.command()
@click.argument("corpora", nargs=-1, required=True, type=shared.PATH)
@shared.as_json
@shared.parsing
@shared.as_options
def stats(corpora: tuple[Path, ...], as_json: bool, options: Options) -> None:
    """Count documents, tokens, entities and kinds of mentions in labelled corpora.

    Names, nouns and pronouns are shares of the mentions, and singletons a share of the entities.
    """
    from hybridcoref.corpora import corpus_stats
    from hybridcoref.export.reports import corpus_table

    rows = corpus_stats(corpora, options)
    if as_json:
        found = {"format_version": 1, "corpora": [row.as_dict() for row in rows]}
        click.echo(json.dumps(found, indent=2))
    else:
        echo(corpus_table(rows), nl=False)


@data.command()
@click.argument("names", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    required=True,
    metavar="FOLDER",
    help="Each corpus gets a folder in this one.",
)
@click.option(
    "--base-url",
    default="https://raw.githubusercontent.com",
    show_default=True,
    metavar="URL",
    help="A server that has the files under OWNER/REPOSITORY/COMMIT/PATH.",
)
def fetch(names: tuple[str, ...], output: Path, base_url: str) -> None:
    """Build droc, grimm, tales, novels, books, modern, gerdracor or pcc from their public homes.

    Every download is checked against its checksum, and a busy server is waited for. Run it again
    to go on after an interruption.
    """
    from hybridcoref import corpora

    corpora.fetch(names, output, base_url, show=click.echo)
