"""The `hybridcoref` command."""

import logging
import sys

import click

from hybridcoref.cli.train import train
from hybridcoref.core.errors import HybridcorefError


@click.group(commands=[train], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hybridcoref")
def command() -> None:
    """Who is who in German text."""


def main(arguments: list[str] | None = None) -> None:
    logger = logging.getLogger("hybridcoref")
    handler = logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        command.main(arguments, prog_name="hybridcoref", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except (HybridcorefError, click.ClickException) as error:
        cause = error.format_message() if isinstance(error, click.ClickException) else error
        click.echo(f"hybridcoref: {cause}", err=True)
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
    finally:
        logger.removeHandler(handler)
