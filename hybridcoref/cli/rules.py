"""`hybridcoref rules` and its subcommands."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from hybridcoref.cli import options
from hybridcoref.cli.terminal import echo


@click.group()
def rules() -> None:
    """List, check and compare rule files."""


@rules.command("list")
@options.domain
@options.rules
def list_rules(domain: str | None, rules: Path | None) -> None:
    """Show the passes in their order, and the vetoes."""
    from hybridcoref.export.terminal_tables import rules_table
    from hybridcoref.pipeline.domain import load_rules

    echo(rules_table(load_rules(domain, rules)), nl=False)


@rules.command()
@click.argument("file")
@options.domain
@options.parsing
def check(file: str, domain: str | None, parser: str, cache: bool) -> None:
    """Validate a rule file or built-in domain and run its examples. Exits with 1 if one fails."""
    from hybridcoref.evaluation.rule_checks import check_rules
    from hybridcoref.pipeline.parts import Parts

    lines, passed = check_rules(file, domain, Parts(parser=parser, cache=cache).parser)
    echo("\n".join(lines))
    if not passed:
        sys.exit(1)


@rules.command()
@click.argument("file", type=options.PATH)
@click.argument("corpora", nargs=-1, required=True, type=options.PATH)
@options.mode
@options.domain
@options.parsing
def diff(file: Path, corpora: tuple[Path, ...], mode: str, **choices: Any) -> None:
    """Show the links that FILE adds and removes in labelled or plain texts."""
    from hybridcoref.evaluation.rule_effects import diff_rules
    from hybridcoref.pipeline.parts import Parts

    for line in diff_rules(Parts(rules=file, **choices), corpora, mode):
        echo(line)


@rules.command()
def schema() -> None:
    """Print the JSON Schema of rule files, for your editor."""
    from hybridcoref.sieves.rule_file import rule_file_schema

    echo(json.dumps(rule_file_schema(), indent=1))
