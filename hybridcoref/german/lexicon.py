"""The word lists, bundled or a user's, and what they say about a word for a person or animal.

Rules match a listed word by its stem, in any inflection and spelling (`WordList.has`). Tables and
resolved text need the exact form, with its gender, number and case ending (`Lexicon.noun`).
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import yaml

from hybridcoref.core.document import Document
from hybridcoref.core.files import RESOURCES
from hybridcoref.german.declension import DATIVE, declined_noun, is_weak, stem
from hybridcoref.german.function_words import (
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    is_anyone,
    is_capital_midway,
    is_quantity,
)
from hybridcoref.german.spelling import normalise_word

REMOVED = "a rule file says `mention: false` of it"
# Shorter parts turn up by chance: a *Kaffee* is no *Fee*.
_SHORTEST_HEAD, _LONGEST_HEAD, _SHORTEST_FIRST_PART = 4, 20, 3
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü", "au": "äu"}
_OF_EITHER_SEX = ("people", "beings", "animals", "collective-nouns", "office-nouns")
# What the tables and the resolved text depend on, and a result therefore records.
_RECORDED_LISTS = (
    *_OF_EITHER_SEX,
    *("men", "women", "groups", "adjectival", "characters", "family", "general"),
    *("feminine-nouns", "neuter-nouns", "titles", "male-names", "female-names", "places"),
    *("male-titles", "female-titles"),
)
_ADJECTIVES_AS_NOUNS = "andre arme erstere letztere reiche übrige vorige weise".split()
_DERIVED_ADJECTIVE = re.compile(r"(?:\w{3}end|[Gg]e\w{3,}(?<!ch)t|\w{3}(?:ig|lich|isch))e$")


@dataclass(frozen=True, slots=True)
class Noun:
    """One form. `ending` is what a case adds to it in the singular, or None if it is no singular.

    `gender` is that of the word, and `sex` that of the person: they differ in *Mädchen*.
    """

    gender: str
    sex: str | None
    ending: str | None = ""
    may_be_plural: bool = False
    is_collective: bool = False
    is_compound: bool = False


def word_keys(document: Document, index: int) -> tuple[str, str]:
    """The stem finds *Königs* under *König*, and the lemma finds *Söhne* under *Sohn*."""
    return stem(document.tokens[index].norm), stem(document.parse[index].lemma)


def key_of(word: str) -> str:
    return stem(normalise_word(word))


def endings_of(key: str) -> list[str]:
    """What may be the last part of a compound."""
    return [key[start:] for start in range(_SHORTEST_FIRST_PART, len(key) - _SHORTEST_HEAD + 1)]


class WordList:
    """An entry may be a set of words that belong together, such as `Pferd/Ross/Gaul`."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.entries = tuple(entries)
        self._sets: dict[str, set[str]] = {}
        for entry in self.entries:
            for word in entry.split("/"):
                self._sets.setdefault(key_of(word), set()).add(entry)

    @cached_property
    def words(self) -> frozenset[str]:
        """The listed words as nouns in today's spelling, with a capital."""
        words = (normalise_word(word) for entry in self.entries for word in entry.split("/"))
        return frozenset(word[:1].upper() + word[1:] for word in words if word)

    def has(self, keys: Iterable[str]) -> bool:
        return not self._sets.keys().isdisjoint(keys)

    def sets_of(self, keys: Iterable[str]) -> set[tuple[str, str]]:
        """Each entry that holds the word, with the key under which it does."""
        return {(entry, key) for key in keys for entry in self._sets.get(key, ())}

    def has_last_part(self, keys: Iterable[str]) -> bool:
        """As `has`, and also for *SPD-Politikerin* or *54-Jährige*, by what follows the hyphen."""
        return self.has(part for key in keys for part in (key, key.rpartition("-")[2]))

    def compound_head(self, keys: Iterable[str]) -> str | None:
        """The longest listed word that a noun is or ends in: *Tochter* for *Müllerstochter*."""
        endings = [end for key in keys for end in (key, key.rpartition("-")[2], *endings_of(key))]
        return max((ending for ending in endings if ending in self._sets), key=len, default=None)


class Lexicon:
    """A domain's word lists by name, and the facts that its `words` state about single words."""

    def __init__(
        self, lists: Mapping[str, WordList], facts: Mapping[str, Mapping[str, str]]
    ) -> None:
        self._lists = lists
        self._stated = facts
        self._nouns: dict[str, Noun | None] = {}
        self._facts: dict[str, dict[str, str]] = {}
        self._spellings: dict[str, set[str]] = {}
        for word, stated in facts.items():
            self._facts.setdefault(key_of(word), {}).update(stated)
            self._spellings.setdefault(key_of(word), set()).add(normalise_word(word))

    def __getitem__(self, name: str) -> WordList:
        return self._lists[name]

    def fact(self, keys: Iterable[str], name: str) -> str | None:
        known = (self._facts[key].get(name) for key in keys if key in self._facts)
        return next(filter(None, known), None)

    def stated_keys(self, document: Document, index: int) -> list[str]:
        """The keys under which `words` speaks of this token. *Kanne* says nothing of *kann*."""
        return [
            key
            for key in word_keys(document, index)
            if any(_may_be(document, index, word) for word in self._spellings.get(key, ()))
        ]

    def noun(self, norm: str) -> Noun | None:
        """A listed noun in any of its forms, or a compound that ends in one."""
        if norm not in self._nouns:
            self._nouns[norm] = self._look_up(norm.lower())
        return self._nouns[norm]

    def is_first_name(self, norm: str) -> bool:
        return norm in self["male-names"].words or norm in self["female-names"].words

    def sex_of_title(self, norm: str) -> str | None:
        """That of *Mrs.* or *Sir*, which are no nouns of their own."""
        if norm in self["female-titles"].words:
            return FEMININE
        return MASCULINE if norm in self["male-titles"].words else None

    def sex_of_phrase(self, words: Sequence[str], is_bare: bool = True) -> str | None:
        """By the first word that tells: *Frau Pastor* is a woman. A bare phrase has no article."""
        for word in words:
            if (stated := self.fact([key_of(word)], "gender")) in (MASCULINE, FEMININE):
                return stated
            if titled := self.sex_of_title(word):
                return titled
            for sex, names in ((MASCULINE, "male-names"), (FEMININE, "female-names")):
                if not self[names].words.isdisjoint({word, word.removesuffix("s")}):
                    return sex
            noun = self.noun(word)
            # *Hartmann* and *Anna Müller* say nothing with their surnames.
            if noun and word == words[0] and not (noun.is_compound and is_bare):
                return noun.sex
        return None

    def sex_by_stems(self, keys: tuple[str, str]) -> str | None:
        """Whether one word is or ends in a noun of the list `women` or `men`, for its agreement.

        Unlike `sex_of_phrase`, it knows neither first names nor what a rule file states.
        """
        women, men = (self[name].compound_head(keys) or "" for name in ("women", "men"))
        if len(women) == len(men):
            return None
        return FEMININE if len(women) > len(men) else MASCULINE

    def is_adjectival(self, norm: str) -> bool:
        """Whether a word that stands for a noun declines like an adjective: *der Alte*."""
        match = re.fullmatch(r"(\w{2,}e)[mnrs]?", norm)
        if not match or is_anyone(norm) or is_quantity(norm):
            return False
        if norm[0].islower() or self._is_listed_adjective(match[1]):
            return True
        return bool(_DERIVED_ADJECTIVE.search(match[1])) and not self.noun(norm)

    def additions(self) -> dict[str, Any]:
        """What a user has added that bears on a result's tables, in the form of a rule file."""
        bundled, lists = bundled_lexicon(), {}
        for name in _RECORDED_LISTS:
            added = self[name].words - bundled[name].words
            if name == "characters":  # it includes other lists, in a fairy tale the animals too
                added -= bundled["animals"].words
            if added:
                lists[name] = " ".join(sorted(added))
        words = {
            word: dict(facts)
            for word, facts in self._stated.items()
            if "gender" in facts or "number" in facts
        }
        return {key: value for key, value in (("lists", lists), ("words", words)) if value}

    def extended(
        self, lists: Mapping[str, str], words: Mapping[str, Mapping[str, str]]
    ) -> "Lexicon":
        """This lexicon with the `lists` and `words` of another's `additions`."""
        longer = {
            name: WordList([*self[name].entries, *lists[name].split()])
            for name in lists.keys() & self._lists.keys()
        }
        return Lexicon({**self._lists, **longer}, {**self._stated, **words})

    def _is_listed_adjective(self, word: str) -> bool:
        return word in self["adjectival"].words or word.lower() in _ADJECTIVES_AS_NOUNS

    def _look_up(self, word: str) -> Noun | None:
        if word in self._forms:
            return self._forms[word][0]
        longest = min(len(word) - _SHORTEST_FIRST_PART, _LONGEST_HEAD)
        for length in range(longest, _SHORTEST_HEAD - 1, -1):
            noun, makes_compounds = self._forms.get(word[-length:], (None, False))
            if noun and makes_compounds:
                return replace(noun, is_compound=True)
        return None

    @cached_property
    def _forms(self) -> dict[str, tuple[Noun, bool]]:
        """Each form in lower case, and whether it makes compounds: *Talente* are no ducks."""
        forms = {}
        for word, sex in self._sexes().items():
            if not (gender := self._gender(word, sex)):
                continue
            listed = Noun(gender, sex, is_collective=word in self["collective-nouns"].words)
            makes_compounds = word not in self["animals"].words or len(word) > _SHORTEST_HEAD
            for form, noun in _inflections(word, listed):
                # *Junge* is a word of its own before it is a form of another.
                if form.lower() not in forms or form == word:
                    forms[form.lower()] = (noun, makes_compounds)
        for word in self["groups"].words:
            if not self._is_listed_adjective(word):
                for form in (word, declined_noun(word, PLURAL, DATIVE)):
                    forms[form.lower()] = (Noun(MASCULINE, None, None, may_be_plural=True), True)
        return forms

    def _sexes(self) -> dict[str, str | None]:
        """Every listed noun, with the sex of whom it names. Each man has a form in *-in*."""
        either = {word for name in _OF_EITHER_SEX for word in self[name].words}
        men = self["men"].words
        women = {word.removesuffix("e") + "in" for word in men | self["office-nouns"].words}
        sexes: dict[str, str | None] = dict.fromkeys(sorted(either))
        sexes |= dict.fromkeys(sorted(men), MASCULINE)
        sexes |= dict.fromkeys(sorted(women | self["women"].words), FEMININE)
        return sexes

    def _gender(self, word: str, sex: str | None) -> str | None:
        """The bundled lists name every noun that is not masculine. A user's need not."""
        if word in self["neuter-nouns"].words or word.endswith(("chen", "lein")):
            return NEUTER
        if sex == FEMININE or word in self["feminine-nouns"].words:
            return FEMININE
        if sex or any(word in bundled_lexicon()[name].words for name in _OF_EITHER_SEX):
            return MASCULINE
        return self.fact([key_of(word)], "gender") or gender_by_suffix(word)


@cache
def bundled_lexicon() -> Lexicon:
    """The lists that every domain starts from, and all there is for a labelled corpus."""
    files = sorted((RESOURCES / "words").glob("*.yaml"))
    contents = [yaml.safe_load(file.read_bytes()) for file in files]
    lists = {name: value for each in contents for name, value in each["lists"].items()}

    def entries(value: Any) -> list[str]:
        if isinstance(value, str):
            return value.split()
        if isinstance(value, list):
            return [entry for item in value for entry in entries(item)]
        return [entry for name in entries(value["list"]) for entry in entries(lists[name])]

    return Lexicon({name: WordList(entries(value)) for name, value in lists.items()}, {})


def gender_by_suffix(norm: str) -> str | None:
    if re.search("(?:(?<!spr)(?<!schw)ung|heit|keit|schaft|erin|ion|tät)$", norm.lower()):
        return FEMININE
    return NEUTER if re.search("(?:lein|[^aeiousä]chen)$", norm) else None


def _inflections(word: str, noun: Noun) -> Iterator[tuple[str, Noun]]:
    """More plurals than there are. Those that do not exist are never looked up."""
    gender = noun.gender
    plural = replace(noun, ending=None, may_be_plural=True)
    is_own_plural = gender != FEMININE and word.endswith(("er", "el", "en", "lein"))
    yield word, replace(noun, may_be_plural=is_own_plural)
    if gender == MASCULINE and is_weak(word):
        for ending in ("n", "en"):
            yield word + ending, replace(plural, ending=ending)
    if gender == FEMININE and word.endswith("in"):
        yield word + "n", noun  # *Gräfinn*, as the 18th century spelt it
    if gender != FEMININE:
        yield from ((word + ending, replace(noun, ending=ending)) for ending in ("s", "es"))
        yield word + "e", replace(plural, ending="e")
    yield from ((word + ending, plural) for ending in ("n", "en", "nen", "s", "er", "ern"))
    mutated = re.sub("(au|[aou])(?=[^aouiäöü]*$)", lambda vowel: _UMLAUTS[vowel[0]], word.lower())
    if mutated != word.lower() and not word.endswith("e"):
        yield from ((mutated + ending, plural) for ending in ("", "n", "e", "en", "er", "ern"))


def _may_be(document: Document, index: int, listed: str) -> bool:
    """Whether a token that has the stem of a listed word also has its part of speech."""
    norm, word = document.tokens[index].norm, document.parse[index]
    is_attribute = word.upos == "ADJ" and word.relation == "amod"
    if word.upos in ("NOUN", "PROPN") or (is_capital_midway(document, index) and not is_attribute):
        return True
    if is_attribute:
        return False
    if norm == listed or (word.upos == "PRON" and norm.lower() == listed.lower()):
        return True
    return listed.islower() and word.upos in ("PRON", "DET", "NUM", "ADJ")
