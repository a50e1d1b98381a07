"""The signs with which plain-text editions and Markdown mark emphasis, notes, links and hyphens.

A sign is hidden by putting an invisible character in its place, so that all offsets stay.
"""

import re

from hybridcoref.german.spelling import CONJUNCTION, HIDDEN, LINE_END, without_letterspacing

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTE_MARK = (
    r"(?:\[(?:\d{1,3}[a-z]?|[A-Z]|[*†]{1,3}|\^\w{1,20})\](?![^\W\d_])"
    rf"|(?<![(*†])[*†]{{1,4}}\)|[{_SUPERSCRIPTS}]{{1,3}}\)?)"
)
_LONGEST_EMPHASIS = 2000  # characters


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


def without_markup(paragraph: str) -> str:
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
