"""Errors that a user can mend, and the limits past which an input is refused before any work.

The command line prints each error as one line and exits with 2.
"""

import re
from itertools import islice
from os import PathLike


class HybridcorefError(Exception):
    """The base of every error that is caused by input, options or model files."""


class InputError(HybridcorefError):
    """A file cannot be used.

    Args:
        file: The file's path or name.
        cause: What is wrong with it.
        line: The line where that is, from 1, if it is known.
    """

    def __init__(self, file: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(file, cause, line)
        self.file, self.cause, self.line = str(file), cause, line

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelError(HybridcorefError):
    """A parser, encoder, neural model or merger is missing or damaged."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to stand in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


MEGABYTE = 1_000_000
# A labelled file takes a hundred bytes a word and more.
MOST_BYTES = 500 * MEGABYTE
MOST_WORDS, MOST_CHARACTERS = 2_500_000, 20_000_000
MOST_YAML_CHARACTERS = 2_000_000
# In a network, a pair takes about 100 bytes to count, and a tie over 1,000 to write.
MOST_PAIRS, MOST_TIES = 3_000_000, 500_000
# Corpora shrink to a tenth or twentieth. A short file may well repeat itself, and does no harm.
_MOST_GROWTH, _HARMLESS_BYTES = 100, 30 * MEGABYTE


def most_unpacked_bytes(packed: int) -> int:
    return min(MOST_BYTES, max(_HARMLESS_BYTES, _MOST_GROWTH * packed))


def check_length(text: str, file: str) -> None:
    """Refuse a text that is too long for one document."""
    if len(text) > MOST_CHARACTERS:
        limit = f"{MOST_CHARACTERS:,} characters"
    elif len(text) > 2 * MOST_WORDS and any(islice(re.finditer(r"\S+", text), MOST_WORDS, None)):
        limit = f"{MOST_WORDS:,} words"
    else:
        return
    raise InputError(file, f"longer than the limit of {limit}; cut it into several files")
