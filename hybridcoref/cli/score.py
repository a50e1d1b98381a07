"""`hybridcoref score`."""

import json
from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options, score_options
from hybridcoref.cli.terminal import echo


@click.command()
@click.argument("key", type=options.PATH)
@click.argument("response", type=options.PATH)
@click.option(
    "--baseline", type=options.PATH, help="A second response, to test the first one against."
)
@options.singletons
@score_options.match
@score_options.significance
@score_options.by()
@score_options.errors
@options.as_json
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
    from hybridcoref.evaluation.details import details
    from hybridcoref.evaluation.scoring import align_files
    from hybridcoref.export.terminal_tables import score_table, systems_table
    from hybridcoref.metrics.scores import score_alignments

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
