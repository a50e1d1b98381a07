"""`hybridcoref eval`."""

import json
from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options, score_options
from hybridcoref.core.choices import SIEVES, SYSTEMS
from hybridcoref.metrics.matching import EXACT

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
@score_options.match
@score_options.significance
@score_options.by("length")
@score_options.errors
@options.as_json
@options.parts
@options.merger
def evaluate(
    corpora: tuple[Path, ...],
    systems: tuple[str, ...],
    per_sieve: bool,
    mode: str,
    singletons: bool,
    match: str,
    significance: bool,
    by: tuple[str, ...],
    errors: int,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score the systems on labelled corpora, or without any on a small bundled sample."""
    from hybridcoref.metrics.scores import score_alignments
    from hybridcoref.report import tables
    from hybridcoref.report.sections import Section, lengths_section
    from hybridcoref.workflows.details import details
    from hybridcoref.workflows.evaluation import LENGTHS, align_systems, prepare, warn_of_pitfalls
    from hybridcoref.workflows.rule_effects import score_passes

    if per_sieve and match != EXACT:
        raise click.UsageError("--per-sieve matches mentions exactly; leave out --match")
    parts, documents = prepare(corpora, **choices)
    chosen, lengths = systems or [SIEVES] * per_sieve, LENGTHS if "length" in by else ()
    pitfalls = warn_of_pitfalls(parts, documents, chosen)
    by_length = align_systems(parts, documents, chosen, mode, singletons, match, lengths)
    scores = {system: score_alignments(found) for system, found in by_length[None].items()}
    totals = {system: found.as_dict() for system, found in scores.items()}
    sections = [Section("systems", totals, tables.systems_table(scores))]
    if per_sieve:
        passes = score_passes(parts, documents, mode, singletons)
        rows = [row.as_dict() for row in passes]
        sections.append(Section("passes", rows, tables.passes_table(passes)))
    if lengths:
        sections.append(lengths_section(by_length))
    sections += details(by_length[None], by, significance, errors)
    if as_json:
        run = {"format_version": 1, "mode": mode, "singletons": singletons, "match": match}
        click.echo(json.dumps(run | pitfalls | {s.key: s.data for s in sections}, indent=2))
    else:
        matching = "" if match == EXACT else f", {match} matching"
        title = f"Mode {mode}, {'with' if singletons else 'without'} singletons{matching}\n"
        click.echo("\n".join([title, *(section.text for section in sections)]), nl=False)
    if not corpora:
        click.echo(f"\n{_SAMPLE_NOTE}", err=as_json)
