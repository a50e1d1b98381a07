"""Character profiles as in BookNLP: what each one does, undergoes, owns and is said to be."""

from collections.abc import Iterator
from dataclasses import dataclass

import simplemma

from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.german.declension import without_adjective_ending
from hybridcoref.german.function_words import (
    NEGATIVE,
    attributes_of,
    determiner_kind,
    is_capital_midway,
)
from hybridcoref.parsing.clauses import NOMINAL, is_finite, subject_of

AGENT, PATIENT, POSSESSION, ATTRIBUTE = ROLES = ("agent", "patient", "possession", "attribute")

_OF_OWNING = ("haben", "besitzen")
# Their complement says what the subject is, and that of `_OF_NAMING` what the object is.
_OF_BEING = ("sein", "werden", "bleiben", "scheinen", "heißen", "heissen")
_OF_NAMING = ("nennen", "taufen")
_NEGATIONS = ("nicht", "nie", "niemals", "nimmer", "keineswegs")
_OBJECTS = ("obj", "iobj", "obl:arg")


@dataclass(frozen=True, slots=True)
class Predication:
    """One thing that a text says of a character.

    Attributes:
        entity: The id of the character.
        role: `agent` or `patient` of a verb, `possession` or `attribute`.
        lemma: That of the verb, with its separable particle, or of the noun or adjective.
        token: The index of that word.
        mention: The mention of the character that it is said of.
        is_negated: Whether *nicht*, *nie* or *kein* denies it.
    """

    entity: int
    role: str
    lemma: str
    token: int
    mention: Mention
    is_negated: bool = False


def predications_of(resolution: Resolution) -> list[Predication]:
    """What the text says of each entity, in text order: the rows of `--format profiles`.

    Args:
        resolution: A result, fresh or saved. A labelled corpus needs dependency trees.
    """
    document = resolution.document
    if resolution.mentions and not document.parse:
        advice = "`hybridcoref convert --parse` adds them"
        raise HybridcorefError(f"{document.name}: profiles need dependency trees; {advice}")
    found: dict[tuple[int, int], Predication] = {}
    clauses = _Clauses(document)
    for mention in resolution.mentions:
        entity = resolution.entity_of[mention].id
        for role, at in clauses.roles_of(mention.head):
            # *Ihr Bruder Veit* is two mentions, and *setzte sich* only one thing that he does.
            if (entity, at) not in found or role == AGENT:
                said = _lemma(document, at), at, mention, _is_negated(document, at)
                found[entity, at] = Predication(entity, role, *said)
    return sorted(found.values(), key=lambda each: (each.token, each.mention))


class _Clauses:
    """A document's trees, asked what they say of one noun or pronoun."""

    def __init__(self, document: Document) -> None:
        self._document, self._parse = document, document.parse
        self._predicates: dict[int, list[int]] = {}  # by their subject, stated or understood
        for at in range(len(self._parse)):
            if (subject := self._subject(at)) is not None:
                self._predicates.setdefault(subject, []).append(at)

    def roles_of(self, head: int) -> Iterator[tuple[str, int]]:
        """Each role, with the token of the word that gives it."""
        yield from ((ATTRIBUTE, at) for at in self._modifiers(head))
        if (owned := self._owned_by(head)) is not None:
            yield POSSESSION, owned
            return
        head = self._whole_phrase(head)
        for predicate in self._predicates.get(head, ()):
            yield from self._as_subject(predicate)
        verb = self._parse[head].head
        if verb is not None and self._is_verb(verb):
            yield from self._as_object(head, verb)

    def _subject(self, at: int) -> int | None:
        document, word = self._document, self._parse[at]
        if not (self._is_verb(at) or document.children(at, "cop")):
            return None
        if subjects := document.children(at, "nsubj"):
            return subjects[0]
        if word.head is None or word.xpos.endswith("IMP"):
            return None
        # *Er begann zu weinen* is his weeping, but *er bat sie zu gehen* is not his going.
        is_causative = self._parse[word.head].lemma == "lassen" or self._objects(word.head)
        is_own_infinitive = word.relation == "xcomp" and not is_causative
        if word.relation == "conj" and self._parse[word.head].relation == "xcomp":
            return self._subject(word.head)
        return subject_of(document, at) if word.relation == "conj" or is_own_infinitive else None

    def _as_subject(self, predicate: int) -> Iterator[tuple[str, int]]:
        lemma = _lemma(self._document, predicate)
        if not self._is_verb(predicate):
            yield from ((ATTRIBUTE, at) for at in self._with_conjuncts([predicate]))
        elif self._is_passive(predicate):
            yield PATIENT, predicate
            if lemma in _OF_NAMING:
                yield from ((ATTRIBUTE, at) for at in self._complements(predicate))
        elif lemma in _OF_OWNING:
            owned = self._with_conjuncts(self._document.children(predicate, "obj"))
            yield from ((POSSESSION, at) for at in owned if self._parse[at].upos == "NOUN")
        elif lemma in _OF_BEING and (complements := self._complements(predicate)):
            yield from ((ATTRIBUTE, at) for at in complements)
        elif self._parse[predicate].upos == "VERB" and lemma not in ("sein", "werden"):
            yield AGENT, predicate

    def _as_object(self, head: int, verb: int) -> Iterator[tuple[str, int]]:
        lemma = _lemma(self._document, verb)
        if self._preposition(head) in ("von", "durch") and self._is_passive(verb):
            yield AGENT, verb
        elif head in self._objects(verb) and lemma not in (*_OF_OWNING, *_OF_BEING):
            yield PATIENT, verb
            if lemma in _OF_NAMING:
                yield from ((ATTRIBUTE, at) for at in self._complements(verb) if at > head)

    def _modifiers(self, head: int) -> Iterator[int]:
        """*der alte Jäger*, *Trine, ein Kind* and *ihr Bruder Veit*."""
        word = self._parse[head]
        adjectives = self._with_conjuncts(self._document.children(head, "amod"))
        yield from (at for at in adjectives if self._parse[at].upos == "ADJ")
        if self._owned_by(head) is None:
            nouns = self._document.children(head, "appos")
            if word.relation == "appos" and word.upos == "PROPN" and word.head is not None:
                nouns.append(word.head)
            yield from (at for at in nouns if self._parse[at].upos == "NOUN")

    def _owned_by(self, head: int) -> int | None:
        """The noun after a possessive, or that on which a genitive hangs."""
        document, word = self._document, self._parse[head]
        # The parser takes the old order of *des Königs Tochter* for an apposition.
        is_genitive = word.upos == "NOUN" and attributes_of(document, head).determiner == "des"
        if is_genitive and head + 1 in document.children(head, "appos"):
            if self._parse[head + 1].upos == "NOUN" and word.relation != "nmod":
                return head + 1
        whole = self._parse[self._whole_phrase(head)]
        if whole.head is None or self._parse[whole.head].upos not in NOMINAL:
            return None
        if whole.relation == "det":
            return whole.head
        is_attribute = whole.relation == "nmod" and word.upos in NOMINAL
        is_owner = is_attribute and self._preposition(self._whole_phrase(head)) is None
        return whole.head if is_owner else None

    def _whole_phrase(self, at: int) -> int:
        """The word that carries the role: *Bruder* in *ihr Bruder Veit*, or a first conjunct."""
        while (head := self._parse[at].head) is not None:
            is_part = self._parse[at].relation in ("appos", "flat", "conj")
            is_clause = self._document.children(at, "cop", "nsubj")
            if not is_part or is_clause or self._parse[head].upos not in (*NOMINAL, "PRON"):
                break
            at = head
        return at

    def _objects(self, verb: int) -> list[int]:
        """Accusative and dative, but not the *sich* of *sich setzen*."""
        return [
            at
            for at in self._document.children(verb)
            if self._parse[at].deprel in _OBJECTS
            and self._parse[at].xpos != "PRF"
            and self._preposition(at) is None
        ]

    def _complements(self, verb: int) -> list[int]:
        found = self._with_conjuncts(self._document.children(verb, "xcomp", "obj"))
        return [at for at in found if self._parse[at].upos in (*NOMINAL, "ADJ")]

    def _with_conjuncts(self, words: list[int]) -> list[int]:
        """*klug und fleißig*, but not a conjunct that is a clause of its own."""
        return words + [
            at
            for word in words
            for at in self._document.children(word, "conj")
            if self._parse[at].upos in (*NOMINAL, "ADJ")
            and not self._document.children(at, "cop", "nsubj")
        ]

    def _preposition(self, at: int) -> str | None:
        cases = self._document.children(at, "case")
        return self._parse[cases[0]].lemma.lower() if cases else None

    def _is_verb(self, at: int) -> bool:
        word = self._parse[at]
        return word.upos in ("VERB", "AUX") and word.relation not in ("aux", "cop")

    def _is_passive(self, verb: int) -> bool:
        """In *wurde gefangen und gebunden*, the second participle has the first's auxiliary."""
        document, word = self._document, self._parse[verb]
        if is_finite(document, verb):
            return False
        auxiliaries = document.children(verb, "aux")
        if not auxiliaries and word.relation == "conj" and word.head is not None:
            return self._is_passive(word.head)
        return any(self._parse[at].deprel == "aux:pass" for at in auxiliaries)


def _lemma(document: Document, at: int) -> str:
    word, norm = document.parse[at], document.tokens[at].norm
    if word.upos in NOMINAL:
        return _noun_lemma(norm, word.lemma) if word.upos == "NOUN" else word.lemma
    if word.upos not in ("VERB", "AUX"):
        if word.lemma.lower() != norm.lower() or word.xpos != "ADJA":
            return word.lemma.lower()
        # The parser leaves a word that it does not know as it is. *Berliner* has no ending.
        return norm if is_capital_midway(document, at) else without_adjective_ending(norm.lower())
    particles = [
        document.tokens[child].norm.lower()
        for child in document.children(at)
        if document.parse[child].deprel == "compound:prt"
    ]
    return "".join(particles[-1:]) + _infinitive(norm.lower(), word.lemma.lower())


def _noun_lemma(norm: str, parsed: str) -> str:
    lemma = simplemma.lemmatize(norm, "de") if parsed == norm else parsed
    return lemma if lemma[0].isupper() else norm


def _infinitive(form: str, parsed: str) -> str:
    """The parser knows the context, but its dictionary lacks or garbles one verb in ten."""
    of_form, of_parsed = (simplemma.lemmatize(word, "de") for word in (form, parsed))
    is_sound = parsed.endswith("n") and of_parsed == parsed and simplemma.is_known(parsed, "de")
    infinitives = (each for each in (of_form, of_parsed) if each.islower() and each.endswith("n"))
    return parsed if is_sound else next(infinitives, parsed)


def _is_negated(document: Document, at: int) -> bool:
    words = (document.tokens[child].norm.lower() for child in document.children(at))
    return any(word in _NEGATIONS or determiner_kind(word) == NEGATIVE for word in words)
