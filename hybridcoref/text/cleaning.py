"""A paragraph as one clean line, however it was typed, wrapped and encoded."""

import re
import unicodedata

from hybridcoref.core.edits import Edited
from hybridcoref.german.spelling import (
    DASHES,
    INVISIBLE,
    LINE_END,
    NO_CONJUNCTION,
    with_dots_attached,
)
from hybridcoref.text.markup import without_markup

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


def cleaned(text: str, start: int, end: int) -> Edited:
    """Single spaces, composed umlauts, no markup, nothing invisible, no word parted by a line end.

    A hyphen before a small letter goes even within a line, since wrapping would make it look
    like one that parts a word.
    """
    unmarked = without_markup(with_dots_attached(text[start:end]))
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
