"""Tokens with their normalised spellings, abbreviations, and segmentation by rule of thumb."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from sys import intern

from hybridcoref.core.document import Document, Token, ranges_between
from hybridcoref.german.spelling import GENDER_ENDING, normalise_word, with_umlauts
from hybridcoref.text.marks import CLOSING, normalise_marks
from hybridcoref.text.paragraphs import Edited, blank_out, lines_of, paragraphs_in

# The parser pads all the words of a batch to the longest.
_LONGEST_NORM = 100

MONTH = (
    r"(?:Jan(?:uar)?|Jänner|Febr?(?:uar)?|März|Apr(?:il)?|Ma[iy]|Ju[nl]i(?:us)?|Aug(?:ust)?"
    r"|Sept(?:ember)?|O[kc]t(?:ober)?|Nov(?:ember)?|De[zc](?:ember)?)\b"
)

# These stand before a name or a number, and so never last in a sentence.
_LEADING = (
    "Hr Hrn Hrr Fr Frl Frhr Dr Prof St Mr Mrs Mme Mlle Mad Sr Se Ew Nr No Bd Kap "
    "v z geb verw sel hl königl kgl kais vgl bzw ca sog resp"
).split()
_TRAILING = "usw etc dgl Thlr Tlr Gr Pf fl Str Co".split()
_ARTICLE = "(?:[Aa]m|[Vv]om|[Zz]u[mr]|[Ii]m|[Bb]eim|[Dd]e[rmns]|[Dd]as|[Dd]ie)"

_NUMBER = rf"\d{{1,2}}\.(?= ?{MONTH})|^\d{{1,3}}\.(?= \w)"
_AFTER_ARTICLE = rf"\b{_ARTICLE} (\d{{1,3}}\.)(?= \w)"
_SHORTENED = rf"(?:{'|'.join(_LEADING + _TRAILING)}|[^\W\d_])\.(?!\.)"
_IN_A_NAME = r"[A-ZÄÖÜ]\.['’]?s\b(?!\.)|(?<=[a-zäöüß] )[IVX]{2,5}\.(?!\.)"
WITH_STOP = re.compile(rf"(?<![\w'])({_IN_A_NAME}|{_SHORTENED}|{_NUMBER})|{_AFTER_ARTICLE}")
"""One of its groups is an abbreviation, an initial or an ordinal number, with its full stop.

An initial keeps its case ending too: *K.s Zimmer*.
"""

_LEADS_ON = frozenset(f"{word}." for word in _LEADING)
_SENTENCE_OPENERS = frozenset(
    "Er Sie Es Ich Wir Du Ihr Man Der Die Das Den Dem Ein Eine Da Dann Doch Aber Und Als Nun So "
    "Wie Was Wer Sein Seine Ihre Dieser Diese Dieses Am Im In An Auf Aus Bei Beim Mit Nach Seit "
    "Vor Um Für Über Unter Während Wegen Trotz Laut Wenn Weil Obwohl Nachdem Denn Auch Nur Noch "
    "Schon Erst Jetzt Hier Dort Heute Gestern Später Danach Darauf Dabei Damit Daher Deshalb "
    "Zuvor Zudem Außerdem Allerdings Schließlich Niemand Jemand Einen Einem Seinen Ihren „".split()
)

_LETTERS = r"[\w\u0300-\u036f\u00ad]+"
_JOINT = r"[-'’](?=\w)|[-¬][ \t]*[\r\n]\s*(?!und\b|oder\b)(?=[a-zäöüß])|(?<=\d)[.,](?=\d)"
_WORD = rf"{_LETTERS}(?:(?:{_JOINT}){_LETTERS}|{GENDER_ENDING.pattern})*"
_TOKEN = re.compile(rf"{_WORD}|\.{{2,}}|-{{2,}}|\S")
_STOPS = (".", "!", "?", "...")


def tokens_at(text: str, spans: Iterable[tuple[int, int]]) -> list[Token]:
    """The tokens at the given offsets. What a quotation mark does depends on the whole text."""
    marked = normalise_marks(with_umlauts(text))
    return [_token(text, start, end, marked[start:end]) for start, end in spans]


def token_in(paragraph: Edited, span: tuple[int, int], text: str) -> Token:
    """A token of a clean paragraph, at its place in the user's text."""
    start, end = span
    return _token(text, paragraph.start_of(start), paragraph.end_of(end), paragraph.text[start:end])


def _token(text: str, start: int, end: int, clean: str) -> Token:
    # Equal words share one string, which counts in a novel.
    return Token(intern(text[start:end]), start, end, normalise_word(clean[:_LONGEST_NORM]))


def ends_sentence(word: str, following: str) -> bool:
    """*Hr. v. B. Er kam* has two sentences, and *E. T. A. Hoffmann kam* has one."""
    is_shortened = word[-1] == "." and word[0].isalnum()
    return is_shortened and word not in _LEADS_ON and following in _SENTENCE_OPENERS


def segment_by_rule(document: Document) -> Document:
    """The document with makeshift tokens. A skipped passage has none."""
    text = blank_out(document.text, document.skipped)
    borders = {0, len(text), *(lines[0].start for lines in paragraphs_in(lines_of(text)))}
    borders |= {at for each in document.headings for at in (each.start, each.end)}
    borders |= {turn.start for turn in document.turns}
    cuts = sorted(borders)
    spans = [span for start, end in pairwise(cuts) for span in _spans(text[start:end], start)]
    tokens = tokens_at(document.text, spans)
    paragraph_starts = [bisect_left(spans, (cut, 0)) for cut in cuts]
    return replace(
        document,
        tokens=tokens,
        sentences=ranges_between(
            sorted([*paragraph_starts, *_sentence_starts(tokens)]), len(spans)
        ),
        paragraphs=ranges_between(paragraph_starts, len(spans)),
        makeshift=True,
    )


def _spans(paragraph: str, offset: int) -> list[tuple[int, int]]:
    shortened = (found.span(found.lastindex or 0) for found in WITH_STOP.finditer(paragraph))
    within_shortened = {at for start, end in shortened for at in range(start + 1, end)}
    spans: list[tuple[int, int]] = []
    for found in _TOKEN.finditer(paragraph):
        start = spans.pop()[0] if found.start() in within_shortened else offset + found.start()
        spans.append((start, offset + found.end()))
    return spans


def _sentence_starts(tokens: Sequence[Token]) -> Iterator[int]:
    """A stop and the marks that close after it end a sentence, but not before *rief er*."""
    has_stopped = False
    for index, (before, token) in enumerate(pairwise(tokens), start=1):
        has_stopped |= before.norm in _STOPS or ends_sentence(before.norm, token.norm)
        if has_stopped and token.norm not in (CLOSING, ")", "–", *_STOPS):
            has_stopped = False
            if not token.norm[0].islower() and token.norm not in ",;:":
                yield index
