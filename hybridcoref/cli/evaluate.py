"""`hybridcoref eval`."""

import json
from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.core.choices import SIEVES, SYSTEMS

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
    help="May be given more than once.  [default: all]",
)
@click.option("--per-sieve", is_flag=True, help="Score the sieves after each of their passes.")
@options.mode
@options.singletons
@options.as_json
@options.parts
@options.merger
def evaluate(
    corpora: tuple[Path, ...],
    systems: tuple[str, ...],
    per_sieve: bool,
    mode: str,
    singletons: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score the systems on labelled corpora, or without any on a small bundled sample."""
    from hybridcoref.report import tables
    from hybridcoref.workflows.evaluation import prepare, score_systems
    from hybridcoref.workflows.rule_effects import score_passes

    parts, documents = prepare(corpora, **choices)
    scores = score_systems(parts, documents, systems or [SIEVES] * per_sieve, mode, singletons)
    passes = score_passes(parts, documents, mode, singletons) if per_sieve else []
    if as_json:
        run: dict[str, Any] = {"format_version": 1, "mode": mode, "singletons": singletons}
        run["systems"] = {system: found.as_dict() for system, found in scores.items()}
        run |= {"passes": [row.as_dict() for row in passes]} if per_sieve else {}
        click.echo(json.dumps(run, indent=2))
    else:
        click.echo(f"Mode {mode}, {'with' if singletons else 'without'} singletons\n")
        click.echo(tables.systems_table(scores), nl=False)
        if per_sieve:
            click.echo(f"\n{tables.passes_table(passes)}", nl=False)
    if not corpora:
        click.echo(f"\n{_SAMPLE_NOTE}", err=as_json)
