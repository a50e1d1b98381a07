"""A paragraph as one clean line, however it was typed, wrapped and encoded.

Plain-text editions and Markdown mark emphasis, notes, links and hyphens with signs. A sign is
hidden by putting an invisible character in its place, so that all offsets stay.
"""

import re
import unicodedata

from hybridcoref.core.edits import Edited
from hybridcoref.german.spelling import (
    CONJUNCTION,
    DASHES,
    HIDDEN,
    INVISIBLE,
    LINE_END,
    NO_CONJUNCTION,
    with_dots_attached,
    without_letterspacing,
)

_ACCENTS = "\u0300-\u036f\ufe00-\ufe0f"
_SPACES = r"\s\x00-\x1f\x7f-\x9f\ud800-\udfff"
_GAP = _SPACES + INVISIBLE
_AFTER_WORD = rf"(?<=[\w{_ACCENTS}])"
_AFTER_LETTER = rf"(?:(?<=[^\W\d_])|(?<=[{_ACCENTS}]))"
_TYPED = {"--": "–", ">>": "»", "<<": "«", ",,": "„", "``": "“", "''": '"'}
_PLAIN = str.maketrans({"ſ": "s", "ꝛ": "r", "—": "–", "―": "–", "‐": "-", "‑": "-", "⸗": "-"})

_IRREGULAR = re.compile(
    # Most characters start no irregularity, and are passed over at once.
    rf"(?![a-zA-Z][^{_ACCENTS}]|(?<=.) [a-zA-Z])(?:"
    rf"(?P<nothing>{_AFTER_LETTER}[{DASHES}\xad](?:{LINE_END}{NO_CONJUNCTION})?(?=[a-zäöüßſ])"
    rf"|{_AFTER_WORD}\xad{LINE_END}"
    rf"|(?<=[A-ZÄÖÜ\u0308]{{2}})[{DASHES}]{LINE_END}(?=[A-ZÄÖÜ][A-ZÄÖÜ\u0308])"
    # *Lord-Protektor* keeps its hyphen, and loses only the line end.
    rf"|(?<=[\w{_ACCENTS}][{DASHES}]){LINE_END}{NO_CONJUNCTION}(?=\w)"
    r"|\x1b\[[\d;]*m"  # a terminal's colour
    # Project Gutenberg marks _emphasis_, and Markdown its headings.
    rf"|(?<!\w)_(?=[^{_GAP}_])|(?<=[^{_GAP}_])_(?!\w)|^[{_GAP}]*#+[ \xa0][{_GAP}]*)"
    rf"|(?P<gap>[{_GAP}]{{2,}}|(?! )[{_GAP}]|^ | $)"
    rf"|(?P<accented>\w[{_ACCENTS}]+|[^\w\s][\ufe00-\ufe0f])"
    rf"|(?P<typed>{'|'.join(_TYPED)})-*)"
)

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTE_MARK = (
    r"(?:\[(?:\d{1,3}[a-z]?|[A-Z]|[*†]{1,3}|\^\w{1,20})\](?![^\W\d_])"
    rf"|(?<![(*†])[*†]{{1,4}}\)|[{_SUPERSCRIPTS}]{{1,3}}\)?)"
)
_LONGEST_EMPHASIS = 2000  # characters


def clean_paragraph(text: str, start: int, end: int) -> Edited:
    """Single spaces, composed umlauts, no markup, nothing invisible, no word parted by a line end.

    A hyphen before a small letter goes even within a line, since wrapping would make it look
    like one that parts a word.
    """
    unmarked = _hide_markup(with_dots_attached(text[start:end]))
    paragraph = Edited(unmarked, _IRREGULAR, _regular, start)
    paragraph.text = paragraph.text.translate(_PLAIN)
    return paragraph


def _regular(match: re.Match[str]) -> str:
    if match["gap"]:
        is_inside = match.start() > 0 and match.end() < len(match.string)
        return " " if is_inside and match[0].strip(INVISIBLE) else ""
    if match["accented"]:
        # Old founts put a small e where we put two dots.
        return unicodedata.normalize("NFC", match[0].replace("\u0364", "\u0308"))[0]
    return _TYPED.get(match["typed"], "")


def _emphasis(sign: str) -> re.Pattern[str]:
    sign = re.escape(sign)
    return re.compile(
        rf"(?<![^\W_])(?<!{sign})(?!\+\d\d)({sign}{{1,3}})(?=[\w„“‚»«›‹\"'(\[=~+*#>{HIDDEN}])"
        # The sign within *=Ober=Förster=* closes nothing.
        rf"(?:[^{sign}]|(?<=\w){sign}(?=[A-ZÄÖÜ])){{1,{_LONGEST_EMPHASIS}}}+(?<=\S)(\1)"
        rf"(?!{sign})"
    )


_EMPHASES = [_emphasis(sign) for sign in "=~+*#_"]
_SIGN = re.compile(rf"[=~+*#_[({{†>\\{_SUPERSCRIPTS}]")
_LINK = re.compile(r"(\[)[^][]{1,300}(\]\((?:[^\s()]|\([^\s()]*\)){1,500}(?: \"[^\"]*\")?\))")
_NOTE_MARK = re.compile(
    # Neither *m²* nor *10³* has a footnote, and *Graf B*** has lost the rest of his name.
    rf"(?:(?<=[^\W\d]{{2}})(?<!\b[kcdm]m)|(?<![^\W_]))({FOOTNOTE_MARK})"
    r"|(?<=[a-zäöüß]{3})(\*|\(\d{1,2}\)|\{\d{1,3}\})(?![\w*])"
    r"|(?<=\w)(\[\d{1,3}\])"
    r"|(\[(?:S\.|Seite|Pg\.?) ?\d{1,4}\])"
)
# Markdown's block quotes, escapes, and underlining of a title.
_LAYOUT = re.compile(r"(?<![^\r\n])(>+)(?=\s)(?![^<]{0,3000}<)|(\\)(?=[^\w \\])|\A(={3,})\s*\Z")
_EQUALS_HYPHEN = re.compile(
    rf"(?<=[^\W\d_]{{2}}|\w\u0308)=(?=(?:{LINE_END})?[^\W\d_]|,| {CONJUNCTION})"
)


def _hide_markup(paragraph: str) -> str:
    """At the same length, with `-` for a `=` that parts or joins words, and other signs hidden."""
    if _SIGN.search(paragraph):  # most paragraphs have none, and are spared the slower patterns
        for pattern in (_LINK, *_EMPHASES, _NOTE_MARK, _LAYOUT):
            paragraph = pattern.sub(_groups_hidden, paragraph)
        paragraph = _EQUALS_HYPHEN.sub("-", paragraph)
    return without_letterspacing(paragraph)


def _groups_hidden(match: re.Match[str]) -> str:
    characters = list(match[0])
    for group, signs in enumerate(match.groups(), start=1):
        if signs:
            start = match.start(group) - match.start()
            characters[start : start + len(signs)] = HIDDEN * len(signs)
    return "".join(characters)
