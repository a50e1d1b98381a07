"""Word lists that match a word in any inflection and spelling."""

from collections.abc import Iterable, Mapping

from hybridcoref.core.document import Document
from hybridcoref.german.declension import stem
from hybridcoref.german.pronouns import is_capital_midway
from hybridcoref.german.spelling import normalise_word

# Shorter parts turn up by chance: a *Kaffee* is no *Fee*.
_SHORTEST_HEAD, _SHORTEST_FIRST_PART = 4, 3
REMOVED = "a rule file says `mention: false` of it"


def word_keys(document: Document, index: int) -> tuple[str, str]:
    """The stem finds *Königs* under *König*, and the lemma finds *Söhne* under *Sohn*."""
    return stem(document.tokens[index].norm), stem(document.parse[index].lemma)


def key_of(word: str) -> str:
    return stem(normalise_word(word))


class WordList:
    """An entry may be a set of words that belong together, such as `Pferd/Ross/Gaul`."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._sets: dict[str, set[str]] = {}
        for entry in entries:
            for word in entry.split("/"):
                self._sets.setdefault(key_of(word), set()).add(entry)

    def has(self, keys: Iterable[str]) -> bool:
        return not self._sets.keys().isdisjoint(keys)

    def sets_of(self, keys: Iterable[str]) -> set[tuple[str, str]]:
        """Each entry that holds the word, with the key under which it does."""
        return {(entry, key) for key in keys for entry in self._sets.get(key, ())}

    def compound_head(self, keys: Iterable[str]) -> str | None:
        """The longest listed word that a noun is or ends in: *Tochter* for *Müllerstochter*."""
        endings = [
            key[start:]
            for key in keys
            for start in (0, *range(_SHORTEST_FIRST_PART, len(key) - _SHORTEST_HEAD + 1))
        ]
        return max((ending for ending in endings if ending in self._sets), key=len, default=None)


class Lexicon:
    """A domain's word lists by name, and the facts that its `words` state about single words."""

    def __init__(
        self, lists: Mapping[str, WordList], facts: Mapping[str, Mapping[str, str]]
    ) -> None:
        self._lists = lists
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
