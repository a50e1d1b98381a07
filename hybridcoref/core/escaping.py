"""Users' text that stays text in a terminal, in a spreadsheet and in XML."""

import logging
import re

logger = logging.getLogger(__name__)

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")

_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def escape_formula(cell: object) -> object:
    """A spreadsheet would run such a text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str, name: str) -> str:
    """The text with a stand-in for each character that XML 1.0 forbids, so that offsets hold.

    White space becomes a space, and the rest U+FFFD. The warning names the document as `name`.
    """
    safe, count = _FORBIDDEN.subn(lambda found: " " if found[0].isspace() else "\ufffd", text)
    if count:
        logger.warning("%s: replaced %d control characters, which XML cannot hold", name, count)
    return safe
