"""The formats of single corpora: DROC's TEI edition, and the Korpus Redewiedergabe.

In DROC (Krug et al. 2018) every token is a <w>, and the spacing is lost. A mention is a <persName>,
whose `prev` names its entity. A <quote> holds an empty <sp>, whose `who` points at a mention of the
speaker. Sentences and paragraphs are <join> elements at the end.

In the Korpus Redewiedergabe, the first line names the tab-separated columns. In `stwr`,
`direct.speech.5` marks a token of passage 5, and `|` parts nested ones. In `speaker`, `speaker.5_6`
marks a token that names the speaker of 5 and 6. The corpus has no chains, so each such naming is an
entity of its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import cast

from lxml import etree

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError, check_length
from hybridcoref.core.resolution import Quote, Resolution
from hybridcoref.formats.labels import Chain, QuoteSpan, Span, resolution_at
from hybridcoref.formats.token_files import DocumentAssembler, Word, document_from_words
from hybridcoref.text.marks import CLOSING, OPENING

Element = etree._Element

# A `name` in marks is never speech. These are, if someone is said to utter them.
_SPEECH_IF_SPOKEN = ("citation", "other")


_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MARKS = frozenset('"»«›‹„“”‚‘')
_CLINGS_LEFT = re.compile(r"[.,;:!?)\]]+")


def is_speech(category: str, speaker: str | None) -> bool:
    category = category.strip().lower()
    return category != "name" and (speaker is not None or category not in _SPEECH_IF_SPOKEN)


def with_marks(labels: Resolution) -> Resolution:
    """Our quotes include their marks, which an annotator may have left outside."""
    norms = [token.norm for token in labels.document.tokens]

    def widened(quote: Quote) -> Quote:
        if norms[quote.first] == OPENING or norms[quote.first - 1 : quote.first] != [OPENING]:
            return quote
        is_closed_later = norms[quote.last + 1 : quote.last + 2] == [CLOSING]
        return replace(quote, first=quote.first - 1, last=quote.last + is_closed_later)

    return replace(labels, quotes=[widened(quote) for quote in labels.quotes])


def is_droc(root: Element) -> bool:
    """No other TEI is without a namespace, has such sentences, and numbers its mentions so."""
    mentions = (name.get(_ID, "") for name in root.iter("persName"))
    has_sentences = root.find(".//join[@results='s']") is not None
    return has_sentences and any(re.fullmatch(r"cr\d+", each) for each in mentions)


def read_droc(root: Element, file: str, name: str, unusable: list[str] | None) -> Resolution:
    words = [word for word in root.iter("w") if (word.text or "").strip()]
    document = _document(root, words, file, name)
    token_of = dict(zip(words, document.tokens, strict=True))

    def span_of(element: Element) -> Span | None:
        tokens = [token_of[word] for word in element.iter("w") if word in token_of]
        return (tokens[0].start, tokens[-1].end) if tokens else None

    # One without an id stands around a word such as *mir's*, and belongs to no entity.
    names = [each for each in root.iter("persName") if each.get(_ID)]
    # A `prev` names the entity even where no mention of the file has that id.
    entity_of = {f"#{each.get(_ID)}": each.get("prev", f"#{each.get(_ID)}") for each in names}
    mentions: dict[str, list[list[Span]]] = defaultdict(list)
    for element in names:
        if span := span_of(element):
            mentions[entity_of[f"#{element.get(_ID)}"]].append([span])
    speeches = []
    for quote in root.iter("quote"):
        speaker = next((entity_of.get(sp.get("who", "")) for sp in quote.iterfind("sp")), None)
        if is_speech(quote.get("type", ""), speaker) and (span := span_of(quote)):
            speeches.append(QuoteSpan(*span, speaker))
    chains = [Chain(spans, entity) for entity, spans in mentions.items()]
    return with_marks(resolution_at(document, chains, speeches, file=file, unusable=unusable))


def _document(root: Element, words: list[Element], file: str, name: str) -> Document:
    """Punctuation clings to its word again, which tells an opening `"` from a closing one."""
    paragraphs = set(_starts(root, "p", file))
    sentences = paragraphs.union(_starts(root, "s", file))
    quoted = [inside for quote in root.iter("quote") if (inside := list(quote.iter("w")))]
    opening = {inside[0] for inside in quoted if inside[0].text in _MARKS}
    closing = {inside[-1] for inside in quoted if inside[-1].text in _MARKS} - opening
    text = DocumentAssembler()
    for word, following in zip(words, [*words[1:], None], strict=True):
        if (word_id := word.get(_ID)) in sentences:
            text.start_sentence(new_paragraph=word_id in paragraphs)
        clings = following is not None and (
            following in closing or _CLINGS_LEFT.fullmatch(following.text or "")
        )
        form = (word.text or "").strip()
        text.add(form, space_after=not (clings or word in opening or form == "("))
    document = text.document(name)
    check_length(document.text, file)
    return document


def _starts(root: Element, unit: str, file: str) -> Iterator[str]:
    """The ids of the words that open such a unit. The edition's targets all count one too high."""
    for join in root.iterfind(f".//join[@results='{unit}']"):
        for target in join.get("target", "").split()[:1]:
            if not (number := re.fullmatch(r"#w(\d+)", target)):
                cause = f"the target {target!r} of this <join> is no word, such as #w12"
                raise InputError(file, cause, cast("int | None", join.sourceline))
            yield f"w{int(number[1]) - 1}"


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
