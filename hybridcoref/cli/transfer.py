"""`hybridcoref transfer`."""

from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.cli.terminal import echo


@click.command()
@click.argument("experiment")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FOLDER",
    help="For the runs and the reports.  [default: transfer-NAME]",
)
@click.option(
    "--data",
    type=options.PATH,
    metavar="FOLDER",
    help="Where the corpora are.  [default: beside the file]",
)
@click.option("--folds", type=click.IntRange(2), help="Cross-validate on both corpora.")
@click.option("--dry-run", is_flag=True, help="Only check the corpora and estimate the time.")
@options.encoder
@click.option(
    "--encoder-cache",
    type=options.PATH,
    metavar="FOLDER",
    help="For encoder states, such as the WORK/cache of `train`.  [default: OUTPUT/cache]",
)
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda", "mps"]), default="auto")
@options.parsing
def transfer(
    experiment: str,
    output: Path | None,
    data: Path | None,
    folds: int | None,
    dry_run: bool,
    encoder_cache: Path | None,
    **choices: Any,
) -> None:
    """Measure what rules and networks lose in a new domain.

    EXPERIMENT is a YAML file, or one of sample, novels-to-tales and schmidt-2022.
    Run it again to go on after an interruption.
    """
    from hybridcoref.transfer.experiment import read_experiment
    from hybridcoref.transfer.running import run_experiment
    from hybridcoref.transfer.runs import Lab

    folder = output or Path(f"transfer-{Path(experiment).stem}")
    lab = Lab(folder, encoder_cache or folder / "cache", **choices)
    echo(run_experiment(read_experiment(experiment, data, folds), lab, dry_run), nl=False)
