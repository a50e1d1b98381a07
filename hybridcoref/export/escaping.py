"""Users' text that stays text in a terminal and in a spreadsheet."""

import re

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")

_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def escape_formula(cell: object) -> object:
    """A spreadsheet would run such a text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
