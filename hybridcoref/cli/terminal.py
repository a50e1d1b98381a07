"""What the commands print. Texts and file names may hold codes that a terminal would obey."""

import logging

import click

from hybridcoref.export.escaping import printable


def echo(text: str, *, nl: bool = True, err: bool = False) -> None:
    click.echo(printable(text), nl=nl, err=err)


class PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))
