"""Reading a pronoun in its context: which *sie* or *ihr* it is, and whether it is relative."""

from collections.abc import Sequence

from hybridcoref.core.document import Document
from hybridcoref.german.function_words import (
    ANY,
    FEMININE,
    MASCULINE,
    PLURAL,
    PREPOSITIONS,
    Pronoun,
    determiner_kind,
    is_capital_midway,
    pronoun_of,
    tagged_agreement,
)
from hybridcoref.mentions.profile import (
    DEMONSTRATIVE,
    POSSESSIVE,
    POSSESSOR,
    PRONOUN,
    RELATIVE,
    SUBJECT,
    Profile,
)
from hybridcoref.parsing.clauses import NOMINAL, finite_verb, is_finite, predicate_above

_MAY_BE_POLITE = ("sie", "ihr", "ihre", "ihnen")
_PLURAL_VERB_ENDINGS = ("ten", "aren", "ingen", "amen", "ahen", "aßen", "anden", "anken", "sind")


def describe_unparsed_pronoun(profile: Profile, pronoun: Pronoun) -> None:
    """Fill in what the form and the words beside it say of the pronoun at the profile's head."""
    document, head = profile.mention.document, profile.head
    profile.kind, profile.pronoun = PRONOUN, pronoun.kind
    if pronoun.family in _MAY_BE_POLITE and is_capital_midway(document, head):
        profile.person = 2
    else:
        profile.person, profile.agreement = pronoun.person, pronoun.agreement
        if pronoun.family == "sie":
            profile.agreement = _by_verb_beside(document, head)


def _by_verb_beside(document: Document, index: int) -> frozenset[str]:
    """*gingen sie* and *sie waren*, against *ging sie* and *sie war*."""
    for at in (index - 1, index + 1):
        word = document.tokens[at].norm if 0 <= at < len(document.tokens) else ""
        is_other = determiner_kind(word) or word in PREPOSITIONS
        if not word.islower() or is_other or pronoun_of(word):
            continue
        if word.endswith(("te", "war", "ist", "hat", "wird")):
            return frozenset({FEMININE})
        # After an object, a verb in *-en* is as likely an infinitive: *wollte sie holen*.
        if word.endswith(("en", "sind") if at < index else _PLURAL_VERB_ENDINGS):
            return frozenset({PLURAL})
    return frozenset({FEMININE, PLURAL})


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
    """Tells from the context which *sie* or *ihr* a pronoun is."""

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
        elif pronoun.family in ("er", "ihm") and self._is_capital_midway(profile.head):
            # *Was will Er?* addresses a man of lower rank.
            profile.person = 3 if profile.quote is None else 2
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
