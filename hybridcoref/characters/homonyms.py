"""Whether a word such as *Ernst* or *Rose* is used as a name. The tagger cannot tell."""

import re
from enum import Enum, auto

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.determiners import DEFINITE, POSSESSIVE, determiner_kind

# No name follows these. *Zum Ernst* and *beim Ernst* may well be said of a person.
_BEFORE_NOUNS_ONLY = frozenset("im ins am ans voll voller allem allen aller welch".split())
_OF_A_PERSON = re.compile(r"(?:alt|arm|brav|gewiss|gut|jung|klein|lieb|selig|teur|treu)e[mnrs]?")


class Use(Enum):
    NAME = auto()  # Ernst kam; Ernsts Hand
    BARE = auto()  # Ernst, komm; mit Ernst; lieber Ernst
    PERSON = auto()  # der kleine Ernst; mein lieber Ernst
    DEFINITE = auto()  # der Ernst; die Rose
    OWNED = auto()  # mein Ernst
    NOUN = auto()  # ein tiefer Ernst; im Ernst; mit großem Ernst; der Ernst des Lebens
    ADVERB = auto()  # Ernst blickte sie auf


def use_of(word: Mention) -> Use:
    document, index = word.document, word.first
    sentence = document.sentences[document.sentence_of[index]]
    start = _first_adjective(document, index, sentence.start)
    adjectives = [token.norm.lower() for token in document.tokens[start:index]]
    before = document.tokens[start - 1].norm.lower() if start > sentence.start else ""
    after = document.tokens[index + 1].norm if index + 1 < sentence.stop else ""
    if _BEFORE_NOUNS_ONLY.intersection([before, *adjectives[:1]]):
        return Use.NOUN
    kind = determiner_kind(before) if before else None
    if kind and document.parse[start - 1].upos != "PRON":  # not *gab ihr Ernst*, *die Ernst sah*
        # *Ein gewisser Ernst* is one, *eine kleine Rose* is not.
        if adjectives and _OF_A_PERSON.fullmatch(adjectives[-1]):
            if kind in (DEFINITE, POSSESSIVE) or adjectives[-1].startswith("gewiss"):
                return Use.PERSON
        if kind == POSSESSIVE:
            return Use.DEFINITE if adjectives else Use.OWNED
        return Use.DEFINITE if kind == DEFINITE and not _has_genitive(document, index) else Use.NOUN
    stands_alone = not before.isalpha() and not after.isalpha()
    if adjectives:
        is_governed = bool(before) and document.parse[start - 1].upos == "ADP"
        return Use.NOUN if is_governed or after.isalpha() else Use.BARE
    return Use.BARE if stands_alone else _use_without_article(document, index)


def _use_without_article(document: Document, index: int) -> Use:
    word = document.parse[index]
    if document.children(index, "case", "conj", "cop", "flat", "appos"):
        return Use.BARE
    if word.relation == "advmod" and word.head is not None:
        return Use.ADVERB if document.children(word.head, "nsubj") else Use.NAME
    return Use.NAME if word.upos == "PROPN" or word.relation == "nsubj" else Use.BARE


def _first_adjective(document: Document, index: int, earliest: int) -> int:
    """Of *sehr tiefer, heiliger* before a noun. Word order is surer here than the tree."""
    start = index
    for at in range(index - 1, earliest - 1, -1):
        word = document.parse[at]
        if word.xpos == "ADJA":
            start = at
        elif start == index:
            break
        elif word.upos in ("ADV", "ADJ"):
            start = at
        elif document.tokens[at].norm not in (",", "und"):
            break
    return start


def _has_genitive(document: Document, index: int) -> bool:
    attributes = (child for child in document.children(index, "nmod") if child > index)
    return any(not document.children(child, "case") for child in attributes)
