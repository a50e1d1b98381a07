"""Reads the column files of the Korpus Redewiedergabe: direct speech, and who speaks.

The first line names the tab-separated columns. In `stwr`, `direct.speech.5` marks a token of
passage 5, and `|` parts nested ones. In `speaker`, `speaker.5_6` marks a token that names the
speaker of 5 and 6. The corpus has no chains, so each such naming is an entity of its own.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.by_offsets import Chain, QuoteSpan, Span, resolution_at
from hybridcoref.formats.token_files import Word, document_from_words

_DIRECT = re.compile(r"(?:^|\|)direct\.[^.|]+\.(\d+)")
_NUMBER = re.compile(r"\d+")


def read_redewiedergabe(
    content: str, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    """Indirect, free indirect and reported speech are no quotes."""
    rows = list(_rows(content, file))
    sentences = accumulate(int(row["sentstart"] == "yes") for row in rows)
    document = document_from_words(name, list(map(Word, (row["tok"] for row in rows), sentences)))
    quoted: dict[str, list[Span]] = {}
    naming: dict[str, list[Span]] = {}
    for row, token in zip(rows, document.tokens, strict=True):
        for number in _DIRECT.findall(row.get("stwr", "")):
            quoted.setdefault(number, []).append((token.start, token.end))
        for number in _NUMBER.findall(row.get("speaker", "")):
            naming.setdefault(number, []).append((token.start, token.end))
    speakers: dict[tuple[Span, ...], str] = {}
    speeches = []
    for number, spans in quoted.items():
        speaker = speakers.setdefault(tuple(naming[number]), number) if number in naming else None
        speeches.append(QuoteSpan(spans[0][0], spans[-1][1], speaker))
    chains = [Chain([parts], number) for parts, number in speakers.items()]
    return [resolution_at(document, chains, speeches, file=file, unusable=unusable)]


def _rows(content: str, file: str) -> Iterator[dict[str, str]]:
    """Nothing is quoted, so `"` is a token like any other."""
    lines = enumerate(re.split(r"\r\n?|\n", content), start=1)
    (_, header), *rows = ((at, line.rstrip().split("\t")) for at, line in lines if line.strip())
    for line, columns in rows:
        if len(columns) != len(header):
            cause = f"this line has {len(columns)} columns, and the first names {len(header)}"
            raise InputError(file, cause, line)
        row = {key.strip(): value.strip() for key, value in zip(header, columns, strict=True)}
        if not row["tok"]:
            raise InputError(file, "the word in column 1 is empty", line)
        if row["sentstart"] not in ("yes", "no"):
            raise InputError(file, f"sentstart must be yes or no, not {row['sentstart']!r}", line)
        yield row
