"""`hybridcoref eval`."""

import json
from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.core.choices import SYSTEMS

_SAMPLE_NOTE = (
    "This is the bundled sample: three short tales, model-labelled, too small to rank systems.\n"
    "To score on a corpus, pass its CoNLL-U or CoNLL-2012 files or folder: hybridcoref eval CORPUS"
)


@click.command("eval")
@click.argument("corpora", nargs=-1, type=options.PATH)
@click.option(
    "--system",
    "systems",
    type=click.Choice(SYSTEMS),
    multiple=True,
    default=SYSTEMS,
    help="May be given more than once.  [default: all]",
)
@options.mode
@options.singletons
@options.as_json
@options.parts
@options.merger
def evaluate(
    corpora: tuple[Path, ...], mode: str, singletons: bool, as_json: bool, **choices: Any
) -> None:
    """Score the systems on labelled corpora, or without any on a small bundled sample."""
    from hybridcoref.report.tables import systems_table
    from hybridcoref.workflows import evaluation

    systems = evaluation.evaluate(*corpora, mode=mode, singletons=singletons, **choices)
    if as_json:
        scores = {system: found.as_dict() for system, found in systems.items()}
        run = {"format_version": 1, "mode": mode, "singletons": singletons, "systems": scores}
        click.echo(json.dumps(run, indent=2))
    else:
        click.echo(f"Mode {mode}, {'with' if singletons else 'without'} singletons\n")
        click.echo(systems_table(systems), nl=False)
    if not corpora:
        click.echo(f"\n{_SAMPLE_NOTE}", err=as_json)
