"""Reading a pronoun in its context: which *sie* and which *ihr* is this one?"""

from collections.abc import Sequence

from hybridcoref.core.document import Document
from hybridcoref.german.pronouns import (
    ANY,
    FEMININE,
    MASCULINE,
    PLURAL,
    Pronoun,
    is_capital_midway,
    pronoun_of,
    tagged_agreement,
)
from hybridcoref.parsing.clauses import NOMINAL, finite_verb, is_finite, predicate_above
from hybridcoref.sieves.profile import (
    DEMONSTRATIVE,
    POSSESSIVE,
    POSSESSOR,
    PRONOUN,
    RELATIVE,
    SUBJECT,
    Profile,
)

_MAY_BE_POLITE = ("sie", "ihr", "ihre", "ihnen")


def opens_relative_clause(document: Document, index: int) -> bool:
    """After a comma, and perhaps a preposition: *der König, der* and *die Frau, mit der*."""
    before = index - 1
    if before > 0 and document.parse[before].upos == "ADP":
        before -= 1
    return before >= 0 and document.tokens[before].norm in (",", "und", "(", "–")


def relative_head(document: Document, pronoun: int) -> int | None:
    """The nearest noun or pronoun before a relative pronoun that agrees with it."""
    form = pronoun_of(document.tokens[pronoun].norm)
    start = document.sentences[document.sentence_of[pronoun]].start
    for index in range(pronoun - 2, start - 1, -1):
        word = document.parse[index]
        if word.upos in NOMINAL or word.xpos in ("PPER", "PIS", "PDS"):
            tagged = None if word.upos == "PROPN" else tagged_agreement(word)
            if form is None or tagged is None or tagged in form.agreement:
                return index
    return None


class PronounReader:
    def __init__(self, document: Document, quote_of: Sequence[int | None]) -> None:
        self._document = document
        self._uses_polite_sie = any(
            token.norm in ("Sie", "Ihnen") and self._is_capital_midway(index)
            for index, token in enumerate(document.tokens)
        )
        self._familiar_quotes = {
            quote
            for quote, token in zip(quote_of, document.tokens, strict=True)
            if token.norm.lower() in ("du", "dir", "dich")
        }

    def describe(self, profile: Profile) -> bool:
        """Fill in the profile if its mention is a pronoun, and say whether it is."""
        pronoun = pronoun_of(self._document.tokens[profile.head].norm)
        if pronoun is None:
            return False
        profile.kind, profile.pronoun = PRONOUN, pronoun.kind
        profile.person, profile.agreement = pronoun.person, pronoun.agreement
        if pronoun.family == "ihr" and self._document.parse[profile.head].relation == "det":
            profile.pronoun = POSSESSIVE
        if profile.pronoun == POSSESSIVE:
            profile.role = POSSESSOR
        if pronoun.kind == DEMONSTRATIVE and opens_relative_clause(self._document, profile.head):
            profile.pronoun = RELATIVE
        if pronoun.family in _MAY_BE_POLITE and self._addresses_someone(profile, pronoun):
            profile.person, profile.agreement = 2, ANY
        elif profile.role == SUBJECT and pronoun.family in ("sie", "die"):
            if (verb := self._verb(profile)) is not None:
                profile.agreement = frozenset({PLURAL if _is_plural(verb) else FEMININE})
        elif profile.role == SUBJECT and pronoun.family == "der":
            profile.agreement = frozenset({MASCULINE})
        elif pronoun.family == "ihr" and profile.pronoun != POSSESSIVE:
            profile.agreement = frozenset({FEMININE})
        return True

    def _addresses_someone(self, profile: Profile, pronoun: Pronoun) -> bool:
        document, index = self._document, profile.head
        if self._is_capital_midway(index):
            return True
        if profile.quote is None:
            return False
        is_capital = document.tokens[index].norm[0].isupper()
        if pronoun.family == "ihr" and profile.pronoun != POSSESSIVE:
            return is_capital or profile.role == SUBJECT or self._follows_plural_address(index)
        # At the start of a sentence the capital tells nothing, so the rest of the text must.
        if not (is_capital and self._uses_polite_sie) or profile.quote in self._familiar_quotes:
            return False
        verb = self._verb(profile) if pronoun.family == "sie" else None
        return verb is None or _is_plural(verb)

    def _follows_plural_address(self, index: int) -> bool:
        verb = self._document.parse[index - 1].feats
        return verb.get("Person") == "2" and verb.get("Number") == "Plur"

    def _is_capital_midway(self, index: int) -> bool:
        document = self._document
        begins_sentence = index == document.sentences[document.sentence_of[index]].start
        return not begins_sentence and is_capital_midway(document, index)

    def _verb(self, profile: Profile) -> str | None:
        """The finite verb that a subject pronoun agrees with."""
        document, index = self._document, profile.head
        predicate = predicate_above(document, index)
        verb = None if predicate is None else finite_verb(document, predicate)
        if verb is None and index + 1 < len(document.parse) and is_finite(document, index + 1):
            verb = index + 1
        return None if verb is None else document.tokens[verb].norm.lower()


def _is_plural(verb: str) -> bool:
    """The ending is surer than the tagger. Only a few singular forms end in *n*."""
    singular_in_n = verb.endswith(("nn", "schien"))
    return verb == "sind" or (verb.endswith("n") and not singular_in_n)
