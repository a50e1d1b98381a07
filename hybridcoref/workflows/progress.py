"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

import click

Item = TypeVar("Item")


def with_progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    hidden = len(items) < 2 or not sys.stderr.isatty()
    with click.progressbar(
        items, label=label, file=sys.stderr, hidden=hidden, show_pos=True
    ) as bar:
        yield from bar
