"""The TEI edition of DROC (Krug et al. 2018), which has conventions of its own.

Every token is a <w>, and the spacing is lost. A mention is a <persName>, whose `prev` names its
entity. A <quote> holds an empty <sp>, whose `who` points at a mention of the speaker. Sentences
and paragraphs are <join> elements at the end.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from lxml import etree

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.limits import check_length
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.assembly import DocumentAssembler
from hybridcoref.formats.by_offsets import Chain, Span, Speech, resolution_at
from hybridcoref.formats.xmi.droc import is_speech, with_marks

Element = etree._Element

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MARKS = frozenset('"»«›‹„“”‚‘')
_CLINGS_LEFT = re.compile(r"[.,;:!?)\]]+")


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
            speeches.append(Speech(*span, speaker))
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
