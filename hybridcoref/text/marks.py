"""Quotation marks in one style, in which `„` opens and `“` closes, and pairing them."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache

from hybridcoref.core.document import Document

OPENING, CLOSING = "„", "“"

_APOSTROPHES = "'’‘`´ʼ"
_MARK = re.compile(f'[„“”‟"»«›‹‚{_APOSTROPHES}]')
_BEFORE_OPENING = "([–—„‚"
_ENDS_SPEECH = ".,;:!?…–—"
# 's, 'ne and 'mal have lost their first letters: the mark before them opens nothing.
_ELISION = re.compile(
    r"(?:s|n|ne[nmr]?|mal|rein|rum|[nr](?:au[fs]|über|unter)|(?-i:nein)(?![,!]))\b", re.IGNORECASE
)
_SINGLE_CLOSING = re.compile(r"(?<=\S)['’‘](?!\w)")
_SINGLE_CLOSING_AFTER_STOP = re.compile(f"(?<=[{_ENDS_SPEECH}])['’‘](?!\\w)")
_GERMAN_CLOSING = re.compile(r"(?<=\S)‘(?!\w)")
_SINGLE_CLOSINGS = (_SINGLE_CLOSING_AFTER_STOP, _GERMAN_CLOSING, _SINGLE_CLOSING)
_BEFORE_SPEECH = rf"(?!(?i:{_ELISION.pattern}))(?=\w{{3}}|[A-ZÄÖÜ])"
_SINGLE_OPENING = re.compile(rf"‚|(?<!\S)['‘]{_BEFORE_SPEECH}")
_SURE_OPENING = re.compile(rf"‚|(?<!\S)‘{_BEFORE_SPEECH}|(?<=: )'[A-ZÄÖÜ]\w")
_LONGEST_SINGLE_QUOTE = 3000  # characters
_WITHIN_ANGLES = rf"[^<>]{{0,{_LONGEST_SINGLE_QUOTE}}}"
_ANGLE_QUOTE = re.compile(
    rf"(?<![\w>])>(?!\d)[^\s<>]{_WITHIN_ANGLES}(?<=\S)<(?![\w/])"
    # Only its punctuation tells speech from a comparison, or from a tag if it opens with `<`.
    rf"|(?<!\S)> [^\W\d]{_WITHIN_ANGLES}(?:[.,!?] <(?!\S)| < [.,])"
    rf"|(?<![\w<])<[A-ZÄÖÜ]{_WITHIN_ANGLES}(?:[.,!?]>(?!\w)|(?<=[a-zäöüß])>,)"
)
_CLINGING_ANGLE = re.compile(r"(?<![\w<>=-])[<>](?=[^\s\d<>=/-])|(?<=[^\s<>=-])[<>](?![\w<>=/])")
_GUILLEMETS = str.maketrans("><", "›‹")


def normalise_marks(text: str) -> str:
    """The text at the same length, with `„` and `“` for quotation marks, `'` for apostrophes."""
    text = _with_guillemets(text)
    openers = {"„", "‟", _opener(text, "»«"), _opener(text, "›‹")}
    if "„" not in text:
        openers.add("“")
    low_is_used, straight_is_open = "‚" in text, False
    single_closes_at = -1
    places = cache(lambda pattern: [match.start() for match in pattern.finditer(text)])

    def normalised(match: re.Match[str]) -> str:
        nonlocal straight_is_open, single_closes_at
        at, mark = match.start(), match[0]
        if at == single_closes_at:
            return CLOSING
        if mark == "‚" or mark in _APOSTROPHES:
            partner = _single_partner(text, at, places) if at > single_closes_at else None
            if partner is not None:
                single_closes_at = partner
                return OPENING
            return _unpaired(text, at, low_is_used)
        opens = _leans_right(text, at)
        if opens is None:
            opens = not straight_is_open if mark == '"' else mark in openers
        if mark in '"„':
            straight_is_open = opens
        return OPENING if opens or mark == "„" else CLOSING

    return _MARK.sub(normalised, text)


def _with_guillemets(text: str) -> str:
    """`›` and `‹` for the `>` and `<` that stand in for them, as in Project Gutenberg's books."""
    if "<" not in text:
        return text
    text, quotes = _ANGLE_QUOTE.subn(lambda quote: quote[0].translate(_GUILLEMETS), text)
    if not quotes:
        return text
    # Speech over several paragraphs leaves marks without a partner.
    return _CLINGING_ANGLE.sub(lambda mark: mark[0].translate(_GUILLEMETS), text)


def _leans_right(text: str, at: int) -> bool | None:
    """A mark clings to the words that it encloses. None where the spacing does not tell."""
    before, after = text[at - 1] if at else " ", text[at + 1 : at + 2] or " "
    if after.isalnum() and not before.isalnum():
        return True if before.isspace() or before in _BEFORE_OPENING + ":" else None
    if after.isspace() and not before.isspace():
        return False
    if before.isspace() and after.isspace():
        return _opens_by_punctuation(text[max(0, at - 2) : at].strip(), text[at + 2 : at + 3])
    return False if before.isalnum() and not after.isalnum() else None


def _opens_by_punctuation(before: str, after: str) -> bool | None:
    """Tokenised text has spaces all round. Speech still follows a colon, and precedes *sagte*."""
    if before == ":":
        return True
    is_followed_by_inquit = before in ("!", "?") and after.islower()
    return False if after in (",", ".", ";") or is_followed_by_inquit else None


def _opener(text: str, pair: str) -> str:
    """Which of two guillemets opens: » in Germany, « in Switzerland. The spacing votes."""
    places = [match.start() for match in re.finditer(f"[{pair}]", text)]
    votes = sum(
        1 if (text[at] == pair[0]) == leaning else -1
        for at in places
        if (leaning := _leans_right(text, at)) is not None
    )
    if votes == 0 and places:
        return text[places[0]]
    return pair[0] if votes >= 0 else pair[1]


def _single_partner(
    text: str, at: int, places: Callable[[re.Pattern[str]], list[int]]
) -> int | None:
    """Where the single quote that opens at `at` closes; None if the mark is an apostrophe."""
    if text[at] != "‚" and (not _leans_right(text, at) or _ELISION.match(text, at + 1)):
        return None

    def following(pattern: re.Pattern[str]) -> int:
        index = bisect_right(found := places(pattern), at)
        return found[index] if index < len(found) else len(text)

    limit = min(at + _LONGEST_SINGLE_QUOTE, following(_SINGLE_OPENING))
    # In 'Ich hab' nichts.' the mark after the full stop closes, not the one after *hab*.
    return next((end for end in map(following, _SINGLE_CLOSINGS) if end < limit), None)


def _unpaired(text: str, at: int, low_is_used: bool) -> str:
    """A single mark around a quote that is very long, or holds another. Else an apostrophe."""
    if _SURE_OPENING.match(text, at):
        return OPENING
    closes_low = low_is_used and _GERMAN_CLOSING.match(text, at)
    return CLOSING if closes_low or _SINGLE_CLOSING_AFTER_STOP.match(text, at) else "'"


def quote_ends(document: Document) -> dict[int, int]:
    """For each opening mark, in text order, the last token of what it quotes.

    A quote that is never closed ends before the next opening mark or with its paragraph, so that
    one stray mark cannot turn the rest of the text inside out.
    """
    paragraph_starts = {paragraph.start for paragraph in document.paragraphs}
    openings: list[int] = []
    unclosed: list[int] = []
    closing_of: dict[int, int] = {}
    for index, token in enumerate(document.tokens):
        if token.norm == OPENING:
            # Speech that runs over paragraphs repeats its opening mark at the start of each.
            if index in paragraph_starts:
                unclosed.clear()
            openings.append(index)
            unclosed.append(index)
        elif token.norm == CLOSING and unclosed:
            closing_of[unclosed.pop()] = index
    ends = {}
    for first, following in zip(openings, [*openings[1:], len(document.tokens)], strict=False):
        paragraph = document.paragraphs[document.paragraph_of[first]]
        ends[first] = closing_of.get(first, min(following, paragraph.stop) - 1)
    return ends
