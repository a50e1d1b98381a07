"""The commands that judge systems and rules: `hybridcoref eval`, `score` and `rules`."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import shared
from hybridcoref.cli.shared import echo
from hybridcoref.core.choices import EXACT, SIEVES, SYSTEMS
from hybridcoref.format_table import OUTPUT_FORMATS, format_of
from hybridcoref.pipeline.options import Options

_FORMATS = ("text", "json", "html")
_SAMPLE_NOTE = (
    "This is the bundled sample: three short tales, model-labelled, too small to rank systems.\n"
    "To score on a corpus, pass its files or folder: hybridcoref eval CORPUS"
)


@click.command("eval")
@click.argument("corpora", nargs=-1, type=shared.PATH)
@click.option(
    "--system",
    "systems",
    type=click.Choice(SYSTEMS),
    multiple=True,
    help="May be given more than once.  [default: all]",
)
@click.option("--per-sieve", is_flag=True, help="Score the sieves after each of their passes.")
@shared.mode
@click.option("--gold-speakers", is_flag=True, help="Use the speakers that the corpus marks.")
@shared.singletons
@shared.match
@shared.significance
@shared.by("length")
@shared.errors
@shared.as_json
@click.option(
    "--format",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="html sets the labels beside the answers.  [default: by the suffix of -o, else text]",
)
@click.option("-o", "--output", type=shared.PATH, metavar="FILE", help="Write the report there.")
@shared.parts
@shared.merger
@shared.as_options
def evaluate(
    corpora: tuple[Path, ...],
    systems: tuple[str, ...],
    per_sieve: bool,
    mode: str,
    gold_speakers: bool,
    singletons: bool,
    match: str,
    significance: bool,
    by: tuple[str, ...],
    errors: int,
    as_json: bool,
    format: str | None,
    output: Path | None,
    options: Options,
) -> None:
    """Score the systems on labelled corpora, or without any on a small bundled sample."""
    from hybridcoref.batch.replacing import write_output
    from hybridcoref.evaluation.evaluating import Setting, check_target, compare

    if per_sieve and match != EXACT:
        raise click.UsageError("--per-sieve matches mentions exactly; leave out --match")
    target = None if output == Path("-") else output
    format = _chosen_format(format, as_json, target)
    if target:
        check_target(target, corpora, options)
    report = compare(
        corpora,
        systems,
        Setting(mode, singletons, match, gold_speakers),
        options,
        per_sieve=per_sieve,
        by=by,
        significance=significance,
        errors=errors,
    )
    notes = [] if corpora else [_SAMPLE_NOTE]
    if format == "html":
        written = report.as_page(notes)
    else:
        written = report.as_json() if format == "json" else report.as_text()
    if target:
        write_output(target, written)
    elif format == "html":
        # A page says that it is UTF-8, whatever the terminal's encoding is.
        click.echo(written.encode(), nl=False)
    else:
        echo(written, nl=False)
    for note in notes:
        echo(f"\n{note}", err=format != "text" or bool(target))


def _chosen_format(format: str | None, as_json: bool, target: Path | None) -> str:
    if as_json and format not in (None, "json"):
        raise click.UsageError(f"give either --json or --format {format}")
    if as_json or format or not target:
        return "json" if as_json else format or "text"
    if (format := format_of(target)) not in _FORMATS:
        suffixes = ", ".join(OUTPUT_FORMATS[name].suffix for name in _FORMATS)
        raise click.UsageError(f"eval cannot write {target}; give --format, or use {suffixes}")
    return format


@click.command()
@click.argument("key", type=shared.PATH)
@click.argument("response", type=shared.PATH)
@click.option(
    "--baseline", type=shared.PATH, help="A second response, to test the first one against."
)
@shared.singletons
@shared.match
@shared.significance
@shared.by()
@shared.errors
@shared.as_json
def score(
    key: Path,
    response: Path,
    baseline: Path | None,
    singletons: bool,
    match: str,
    significance: bool,
    by: tuple[str, ...],
    errors: int,
    as_json: bool,
) -> None:
    """Score a response against its key: two files, or two folders, in any format with labels."""
    from hybridcoref.evaluation.scoring import align_files, details
    from hybridcoref.export.reports import score_table, systems_table
    from hybridcoref.metrics import score_alignments

    files = {"baseline": baseline, "response": response}
    answers = {
        name: align_files(key, file, singletons, match) for name, file in files.items() if file
    }
    scores = {name: score_alignments(alignments) for name, alignments in answers.items()}
    sections = list(details(answers, by, significance or baseline is not None, errors))
    if as_json:
        found: dict[str, Any] = scores["response"].as_dict()
        found |= {"baseline": scores["baseline"].as_dict()} if baseline else {}
        echo(json.dumps(found | {each.key: each.data for each in sections}, indent=2))
    else:
        totals = systems_table(scores) if baseline else score_table(scores["response"])
        echo("\n".join([totals, *(each.text for each in sections)]), nl=False)


@click.group()
def rules() -> None:
    """List, check and compare rule files."""


@rules.command("list")
@shared.domain
@shared.rules
def list_rules(domain: str | None, rules: Path | None) -> None:
    """Show the passes in their order, and the vetoes."""
    from hybridcoref.export.reports import rules_table
    from hybridcoref.pipeline.domain import load_rules

    echo(rules_table(load_rules(domain, rules)), nl=False)


@rules.command()
@click.argument("file")
@shared.domain
@shared.parsing
@shared.as_options
def check(file: str, options: Options) -> None:
    """Validate a rule file or built-in domain and run its examples. Exits with 1 if one fails."""
    from hybridcoref.evaluation.rule_tools import check_rules

    lines, passed = check_rules(file, options)
    echo("\n".join(lines))
    if not passed:
        sys.exit(1)


@rules.command()
@click.argument("file", type=shared.PATH)
@click.argument("corpora", nargs=-1, required=True, type=shared.PATH)
@click.option("--system", type=click.Choice(SYSTEMS), default=SIEVES, show_default=True)
@shared.mode
@shared.parts_but_rules
@shared.merger
@shared.as_options
def diff(file: Path, corpora: tuple[Path, ...], system: str, mode: str, options: Options) -> None:
    """Show the links that FILE adds and removes in labelled or plain texts."""
    from hybridcoref.evaluation.rule_tools import diff_rules

    for line in diff_rules(replace(options, rules=file), corpora, system, mode):
        echo(line)


@rules.command()
def schema() -> None:
    """Print the JSON Schema of rule files, for your editor."""
    from hybridcoref.sieves.rule_file import rule_file_schema

    echo(json.dumps(rule_file_schema(), indent=1))
