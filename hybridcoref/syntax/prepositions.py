"""A noun phrase with and without the preposition that governs it.

The article of *ins Haus* cannot be parted from its preposition, so such a phrase stays as it is.
"""

from dataclasses import replace

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.contractions import expand_contraction


def with_preposition(phrase: Mention) -> Mention:
    document, before = phrase.document, phrase.first - 1
    governs = before >= 0 and document.parse[before].head in phrase.indices
    return (
        replace(phrase, first=before) if governs and _is_preposition(document, before) else phrase
    )


def without_preposition(phrase: Mention) -> Mention:
    document, word = phrase.document, phrase.document.tokens[phrase.first].norm
    is_apart = phrase.first < phrase.last and len(expand_contraction(word)) == 1
    if is_apart and _is_preposition(document, phrase.first) and not phrase.gaps:
        return replace(phrase, first=phrase.first + 1)
    return phrase


def _is_preposition(document: Document, index: int) -> bool:
    return document.parse[index].upos == "ADP" and document.parse[index].relation == "case"
