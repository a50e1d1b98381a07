"""Rules as data: what a rule file holds once it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hybridcoref.sieves.conditions import PROPERTIES
from hybridcoref.sieves.profile import Profile
from hybridcoref.sieves.words import Lists, WordList

NEAREST, SALIENT = PREFERENCES = ("nearest", "salient")


@dataclass(frozen=True)
class Words:
    """Words, and the names of lists whose words count too."""

    words: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pattern:
    """All of it must hold. Of a property's values, any one will do."""

    properties: Mapping[str, frozenset[str]] = field(default_factory=dict)
    head: Words | None = None
    unless: Sequence["Pattern"] = ()

    def select(self, profiles: Sequence[Profile], lists: Lists) -> list[Profile]:
        for name, wanted in self.properties.items():
            values = PROPERTIES[name].values
            profiles = [profile for profile in profiles if not wanted.isdisjoint(values(profile))]
        if self.head is not None:
            heads = [WordList(self.head.words), *(lists[name] for name in self.head.lists)]
            profiles = [p for p in profiles if any(words.has(p.keys) for words in heads)]
        for pattern in self.unless:
            excluded = set(pattern.select(profiles, lists))
            profiles = [profile for profile in profiles if profile not in excluded]
        return list(profiles)


@dataclass(frozen=True)
class Rule:
    name: str
    mention: Pattern = field(default_factory=Pattern)
    antecedent: Pattern = field(default_factory=Pattern)
    relation: str | None = None
    same: Sequence[str] = ()
    within_sentences: int | None = None
    prefer: str = NEAREST
    relink: bool = False
    confidence: float = 0.9
    examples: Sequence[str] = ()


@dataclass(frozen=True)
class RuleSet:
    """A domain's rules in the order of their passes, and its word lists."""

    rules: Sequence[Rule] = ()
    words: Mapping[str, Words] = field(default_factory=dict)

    def lists(self) -> Lists:
        return {name: WordList(self._all_words(name, set())) for name in self.words}

    def _all_words(self, name: str, seen: set[str]) -> list[str]:
        seen.add(name)
        entry = self.words[name]
        words = list(entry.words)
        for other in entry.lists:
            if other not in seen:
                words += self._all_words(other, seen)
        return words
