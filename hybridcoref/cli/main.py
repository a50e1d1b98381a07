"""The `hybridcoref` command."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from hybridcoref.cli.evaluate import evaluate, rules, score
from hybridcoref.cli.resolve import convert, explain, resolve
from hybridcoref.cli.shared import PrintableFormatter, echo
from hybridcoref.cli.train import data, train, transfer
from hybridcoref.core.errors import HybridcorefError

# A novel is millions of small objects that stay, which the collector would search again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@click.group(
    commands=[resolve, convert, evaluate, score, explain, rules, train, transfer, data],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="hybridcoref")
def command() -> None:
    """Who is who in German text."""


def main(arguments: list[str] | None = None) -> None:
    # Our formats are UTF-8 whatever the locale, also when Windows redirects them into a file.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    logger = logging.getLogger("hybridcoref")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(PrintableFormatter())
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Python would spend half a second at exit on collecting what the system frees at once.
    atexit.register(gc.freeze)
    try:
        with _quick_import_of_stanza():
            command.main(arguments, prog_name="hybridcoref", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except (HybridcorefError, click.ClickException) as error:
        cause = error.format_message() if isinstance(error, click.ClickException) else error
        echo(f"hybridcoref: {cause}", err=True)
        sys.exit(2)
    except OSError as error:
        echo(f"hybridcoref: {error.filename or 'output'}: {error.strerror or error}", err=True)
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
    finally:
        gc.set_threshold(*thresholds)
        logger.removeHandler(handler)
        logger.setLevel(level)


class _NoTransformersForStanza:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        stanza = sys.modules.get("stanza")
        is_importing_stanza = stanza is not None and not hasattr(stanza, "Pipeline")
        if name == "transformers" and is_importing_stanza:
            raise ModuleNotFoundError(name)


@contextmanager
def _quick_import_of_stanza() -> Iterator[None]:
    """On import, Stanza tries to import transformers and makes no use of it. That takes a second.

    Any later import of transformers, by Stanza too, works as usual.
    """
    finder = _NoTransformersForStanza()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
