"""A noun phrase with its owner named: *seine Mutter* as *Hänsels Mutter*."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from hybridcoref.core.document import Document
from hybridcoref.german.declension import (
    GENITIVE,
    NOMINATIVE,
    Designation,
    article,
)
from hybridcoref.german.function_words import (
    FEMININE,
    GENITIVE_PREPOSITIONS,
    MASCULINE,
    NEUTER,
    PLURAL,
    adjective_stem,
    is_number,
    joins_adjectives,
    pronoun_of,
    tagged_agreement,
)
from hybridcoref.german.lexicon import Lexicon, gender_by_suffix

_POSSESSIVE = re.compile("(?:sein|ihr)(e[mnrs]?)?")
_ARTICLES = {"e": "die", "em": "dem", "en": "den", "er": "der", "es": "des"}
_DATIVE_PREPOSITIONS = frozenset("aus außer bei mit nach samt seit von zu".split())
_GENDER_AFTER = dict.fromkeys(("die", "eine", "einer", "keine", "seine", "ihre", "meine"), FEMININE)
_GENDER_AFTER |= dict.fromkeys(("das", "ins", "ans", "aufs"), NEUTER) | {"einen": MASCULINE}
_MOST_ATTRIBUTES = 6
_GOES_ON = re.compile(r"[*:_·/(]-?\w|-(?!-)")


@dataclass(frozen=True, slots=True)
class Possession:
    """The tokens of *seiner alten Mutter*, and the possessive's `ending`, which may be empty."""

    possessive: int
    ending: str
    adjectives: tuple[int, ...]
    noun: int


class Possessives:
    """Finds and rewords the possessives of one document, with or without a parse."""

    def __init__(self, document: Document, lexicon: Lexicon) -> None:
        self._document, self._lexicon = document, lexicon
        self._genders: dict[str, Counter[str]] = defaultdict(Counter)
        for before, token in pairwise(document.tokens):
            if gender := _GENDER_AFTER.get(before.norm.lower()):
                self._genders[token.norm][gender] += 1

    def at(self, index: int) -> Possession | None:
        """None unless a noun follows, with nothing but adjectives and numbers before it."""
        if not (form := _POSSESSIVE.fullmatch(self._word(index).lower())):
            return None
        document = self._document
        adjectives: list[int] = []
        stop = document.sentences[document.sentence_of[index]].stop
        for at in range(index + 1, min(stop, index + 2 + _MOST_ATTRIBUTES)):
            word = self._word(at)
            if word[0].isupper():
                found = Possession(index, form[1] or "", tuple(adjectives), at)
                return None if pronoun_of(word) or self._is_dative(found) else found
            if word == "beiden" or adjective_stem(document, at):
                adjectives.append(at)
            elif not (is_number(word) or joins_adjectives(document, at) or self._is_adverb(at)):
                break
        return None

    def may_be_at(self, index: int) -> bool:
        """Whether an *ihr* without a noun in reach is no dative either: *es war ihr letztes*."""
        if parse := self._document.parse:
            return parse[index].xpos == "PPOSAT"
        is_strong = self._word(index + 1).endswith(("er", "es"))
        return is_strong and bool(adjective_stem(self._document, index + 1))

    def reworded(self, phrase: Possession, owner: Designation) -> Mapping[int, str]:
        """New words for some tokens. A name goes before the noun, and *des Königs* after it.

        There are none if the owner fits in neither place.
        """
        is_named = not owner.has_article and not self._is_genitive(phrase)
        # *Geschäfte* and *Verteidiger* only look like *Geliebte*, so such a word is left as it is.
        goes_before = (
            not phrase.ending if self._lexicon.is_adjectival(self._word(phrase.noun)) else is_named
        )
        determiner = self._article(phrase)
        if goes_before or not determiner or self._goes_on(phrase.noun):
            # With no -s to end it, the genitive would run into a name: *der Firma Chefin Eva Roth*.
            if owner.agreement in (FEMININE, PLURAL) and self._goes_on(phrase.noun):
                return {}
            return {phrase.possessive: owner.declined(GENITIVE), **self._strong(phrase)}
        words = {phrase.possessive: determiner, phrase.noun: self._text(phrase.noun)}
        if not phrase.ending:
            words |= self._with_ending(phrase.adjectives, "e")
        genitive = owner.declined(GENITIVE)
        words[phrase.noun] += f" von {genitive[:-1]}" if genitive[-1] == "'" else f" {genitive}"
        return words

    def _is_dative(self, phrase: Possession) -> bool:
        """*gab ihr Brot*. As a possessive, *ihr* needs a masculine or neuter noun."""
        at, noun = phrase.possessive, self._word(phrase.noun)
        if self._word(at).lower() != "ihr":
            return False
        if self._word(at - 1).lower() in _DATIVE_PREPOSITIONS:
            return True
        if phrase.adjectives:
            return not self._word(phrase.adjectives[-1]).endswith(("er", "es"))
        if phrase.noun > at + 1 or self._lexicon.is_first_name(noun):
            return True
        if known := self._lexicon.noun(noun):
            return known.gender == FEMININE or known.ending != ""
        if self._word(at)[0].isupper():
            return False
        if gender := self._attested_gender(noun):
            return gender == FEMININE
        return bool(self._document.parse) and self._document.parse[at].xpos == "PPER"

    def _is_genitive(self, phrase: Possession) -> bool:
        """*das Haus Hänsels Mutter* would not show its case."""
        before = self._word(phrase.possessive - 1)
        follows_noun = before[:1].isupper() and before.lower() not in _DATIVE_PREPOSITIONS
        is_part = re.fullmatch("k?eine[mnrs]?|jede[mnrs]?|viele|einige", before)
        is_governed = follows_noun or bool(is_part) or before in GENITIVE_PREPOSITIONS
        return phrase.ending == "es" or (phrase.ending == "er" and is_governed)

    def _goes_on(self, noun: int) -> bool:
        """Nothing can be put into *sein Bruder Hans*, *sein Hab und Gut* or *seine Ärzt/innen*."""
        end = self._document.tokens[noun].end
        if self._text(noun).endswith("-") or _GOES_ON.match(self._document.text, end):
            return True
        following = noun + 1 + (self._word(noun + 1) in ("und", "oder"))
        word = self._word(following)
        return word[:1].isupper() and not pronoun_of(word)

    def _article(self, phrase: Possession) -> str | None:
        if phrase.ending:
            return _ARTICLES[phrase.ending]
        noun, parse = self._word(phrase.noun), self._document.parse
        if phrase.adjectives:
            gender = {"er": MASCULINE, "es": NEUTER}.get(self._word(phrase.adjectives[-1])[-2:])
        elif known := self._lexicon.noun(noun):
            gender = known.gender
        else:
            tagged = tagged_agreement(parse[phrase.noun]) if parse else None
            gender = self._attested_gender(noun) or tagged
        return article(gender, NOMINATIVE) if gender in (MASCULINE, NEUTER) else None

    def _attested_gender(self, noun: str) -> str | None:
        """By its suffix or the text's own articles. A plural counts as feminine."""
        counts = self._genders.get(noun)
        return gender_by_suffix(noun) or (counts.most_common(1)[0][0] if counts else None)

    def _strong(self, phrase: Possession) -> dict[int, str]:
        """Adjectives take over the possessive's ending: *mit Hänsels altem Vater*."""
        if phrase.ending in ("", "es"):
            return {}
        return self._with_ending(phrase.adjectives, phrase.ending)

    def _with_ending(self, indices: tuple[int, ...], ending: str) -> dict[int, str]:
        return {at: re.sub("e[mnrs]?$", ending, self._text(at)) for at in indices}

    def _is_adverb(self, index: int) -> bool:
        """*seine hell leuchtenden Augen*, but not *gab ihr gern rote Äpfel*."""
        word = self._word(index)
        is_open = word.isalpha() and not pronoun_of(word) and self._word(index - 1).lower() != "ihr"
        following = index + 1 < len(self._document.tokens)
        return is_open and following and bool(adjective_stem(self._document, index + 1))

    def _word(self, index: int) -> str:
        tokens = self._document.tokens
        return tokens[index].norm if 0 <= index < len(tokens) else ""

    def _text(self, index: int) -> str:
        return self._document.tokens[index].text
