"""`hybridcoref rules` and its subcommands."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import click

from hybridcoref.cli import shared
from hybridcoref.cli.shared import echo
from hybridcoref.core.choices import SIEVES, SYSTEMS
from hybridcoref.pipeline.options import Options


@click.group()
def rules() -> None:
    """List, check and compare rule files."""


@rules.command("list")
@shared.domain
@shared.rules
def list_rules(domain: str | None, rules: Path | None) -> None:
    """Show the passes in their order, and the vetoes."""
    from hybridcoref.export.terminal_tables import rules_table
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
