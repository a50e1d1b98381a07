"""Where corpora of phrases differ: in prepositions, and in pronouns that grammar binds."""

from dataclasses import replace

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.determiners import is_contraction


def with_preposition(phrase: Mention) -> Mention:
    document, before = phrase.document, phrase.first - 1
    governs = before >= 0 and document.parse[before].head in phrase.indices
    return (
        replace(phrase, first=before) if governs and _is_preposition(document, before) else phrase
    )


def without_preposition(phrase: Mention, keep_contraction: bool = True) -> Mention:
    """A contraction holds the article too, so plays have *[ins Haus]*, and news *ins [Haus]*."""
    document, word = phrase.document, phrase.document.tokens[phrase.first].norm
    stays = phrase.first == phrase.last or (keep_contraction and is_contraction(word))
    if not stays and _is_preposition(document, phrase.first) and not phrase.gaps:
        return replace(phrase, first=phrase.first + 1)
    return phrase


def is_bound_pronoun(mention: Mention) -> bool:
    """A relative pronoun or *sich*, with or without a preposition."""
    pronoun = without_preposition(mention)
    is_relative = mention.document.parse[pronoun.first].xpos.startswith("PREL")
    return pronoun.first == pronoun.last and (is_relative or pronoun.norm.lower() == "sich")


def _is_preposition(document: Document, index: int) -> bool:
    return document.parse[index].upos == "ADP" and document.parse[index].relation == "case"
