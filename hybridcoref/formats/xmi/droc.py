"""The labels of DROC, and of the fairy tales that were annotated in its manner."""

from collections import defaultdict
from dataclasses import replace

from hybridcoref.core.resolution import Quote, Resolution
from hybridcoref.formats.by_offsets import Chain, Span, Speech
from hybridcoref.formats.xmi.cas import DROC, XMI_ID, Cas, Element
from hybridcoref.text.marks import CLOSING, OPENING

# A `name` in marks is never speech. These are, if someone is said to utter them.
_SPEECH_IF_SPOKEN = ("citation", "other")


def droc_chains(cas: Cas) -> list[Chain]:
    mentions: dict[str, list[list[Span]]] = defaultdict(list)
    for element, span in cas.spans(cas.select("NamedEntity", DROC)):
        mentions[_entity_of(element)].append([span])
    return [Chain(spans, entity) for entity, spans in mentions.items()]


def droc_speeches(cas: Cas) -> list[Speech]:
    speeches = []
    for element, span in cas.spans(cas.select("DirectSpeech", DROC)):
        speaker, addressee = (
            next(map(_entity_of, cas.follow(element, role)), None)
            for role in ("Speaker", "SpokenTo")
        )
        if is_speech(element.get("Category", ""), speaker):
            speeches.append(Speech(*span, speaker, addressee))
    return speeches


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


def _entity_of(mention: Element) -> str:
    """A mention without an ID stands alone."""
    return mention.get("ID", "").strip() or f"mention {mention.get(XMI_ID)}"
