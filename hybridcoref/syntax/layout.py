"""A plain text as the tokenizer should see it, with a way back to the user's offsets."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from hybridcoref.german.marks import normalise_marks

_LINE = re.compile(r"[^\r\n\u2028\u2029\x85\f]*(?:\r\n|[\r\n\u2028\u2029\x85\f])?")
_ENDS_SENTENCE = re.compile(r"[.!?…“][\s–—)]*$")
_BEGINS_TURN = re.compile(r"[–-] ?[A-ZÄÖÜ]|[A-ZÄÖÜ]{2}[A-ZÄÖÜ ]*[.:]")
# No editor wraps lines longer than this, so such a line is a whole paragraph.
_LONGEST_WRAPPED_LINE = 160
# Stanza drops the text of tokens longer than its window.
_LONGEST_WORD = 100
_WORD_BREAK = r"(?<=[^\W\d])[-¬][ \t]*(?:\r\n?|\n)\s*(?!und\b|oder\b)(?=[a-zäöüß])"
_WORD = re.compile(rf"(?:{_WORD_BREAK}|\S){{1,{_LONGEST_WORD}}}")
_FOR_TOKENIZER = str.maketrans({"ſ": "s", "—": "–", "―": "–"})


@dataclass(frozen=True)
class Paragraph:
    """One line of clean text. `offsets` gives each character's place in the user's text."""

    text: str
    offsets: list[int]
    ends: list[int]


def paragraphs_of(text: str) -> list[Paragraph]:
    marked = normalise_marks(text).translate(_FOR_TOKENIZER)
    found = (_clean(marked, start, end) for start, end in _paragraph_spans(marked))
    return [paragraph for paragraph in found if paragraph.text]


def _paragraph_spans(text: str) -> Iterator[tuple[int, int]]:
    """An empty line ends a paragraph. So does any line end, unless the lines are hard-wrapped."""
    lines = [line for line in _LINE.finditer(text) if line[0]]
    widths = [len(line[0].strip()) for line in lines]
    widest = max(widths, default=0)
    parted_by_empty_lines = any(a and not b for a, b in pairwise(widths[3:-1]))
    # One overlong line, such as an address, does not make a wrapped text an unwrapped one.
    unwrapped = sum(w for w in widths if w > _LONGEST_WRAPPED_LINE) > sum(widths) / 4
    start = 0
    for number, (line, width) in enumerate(zip(lines, widths, strict=True)):
        following = lines[number + 1][0].strip() if number + 1 < len(lines) else ""
        if not following:
            ends = True
        elif not width or following[0].islower():
            ends = False
        else:
            # Wrapping fills a line until the next word no longer fits.
            had_room = width + 1 + len(following.split()[0]) < 0.9 * widest
            is_title = start == line.start() == 0 and had_room and not line[0].strip().endswith(",")
            is_break = not parted_by_empty_lines and (
                had_room or bool(_BEGINS_TURN.match(following))
            )
            ends = (
                is_title or unwrapped or (is_break and bool(_ENDS_SENTENCE.search(line[0][-12:])))
            )
        if ends:
            yield start, line.end()
            start = line.end()


def _clean(text: str, start: int, end: int) -> Paragraph:
    """Single spaces, composed umlauts, no invisible characters, no word parted by a line end."""
    characters: list[str] = []
    offsets: list[int] = []
    ends: list[int] = []
    for word in _WORD.finditer(text, start, end):
        if characters and characters[-1] != " ":
            characters.append(" ")
            offsets.append(word.start())
            ends.append(word.start())
        for at, character in enumerate(word[0], start=word.start()):
            category = unicodedata.category(character)
            breaks_line = character in "-¬" and at + 1 < word.end() and text[at + 1].isspace()
            if category == "Mn" and characters and characters[-1] != " ":
                characters[-1] = unicodedata.normalize("NFC", characters[-1] + character)[0]
                ends[-1] = at + 1
            elif not (breaks_line or character.isspace() or category in ("Cf", "Cc")):
                characters.append(character)
                offsets.append(at)
                ends.append(at + 1)
    return Paragraph("".join(characters).rstrip(), offsets, ends)
