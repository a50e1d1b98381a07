"""Rules as data: the conditions on a mention, and what a rule file holds once it is read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hybridcoref.core.choices import CHARACTERS, PHRASES
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Mention
from hybridcoref.german.function_words import DETERMINER_KINDS, FEMININE, MASCULINE, NEUTER, PLURAL
from hybridcoref.german.lexicon import Lexicon, WordList
from hybridcoref.mentions.profile import KINDS, PRONOUN_KINDS, ROLES, Profile
from hybridcoref.mentions.profiling import profiles_of

TRUTH = ("true", "false")

NEAREST, SALIENT = PREFERENCES = ("nearest", "salient")


@dataclass(frozen=True)
class Property:
    """A key of `mention` and `antecedent`: its allowed values, and those that a mention has."""

    allowed: Sequence[str]
    values: Callable[[Profile], Collection[str | None]]


def _whether(test: Callable[[Profile], object]) -> Property:
    """A condition whose value in a rule is `true` or `false`."""
    return Property(TRUTH, lambda profile: ["true" if test(profile) else "false"])


# The conditions of rule files, but for `head` and `not`. `rules.schema.json` is made from them.
PROPERTIES = {
    "kind": Property(KINDS, lambda profile: [profile.kind]),
    "pronoun": Property(PRONOUN_KINDS, lambda profile: [profile.pronoun]),
    "person": Property(("1", "2", "3"), lambda profile: [str(profile.person)]),
    "number": Property(("singular", PLURAL), lambda profile: profile.numbers),
    "gender": Property((MASCULINE, FEMININE, NEUTER), lambda profile: profile.agreement),
    "determiner": Property(DETERMINER_KINDS, lambda profile: [profile.determiner]),
    "role": Property(ROLES, lambda profile: [profile.role]),
    "quoted": _whether(lambda profile: profile.quote is not None),
    "animate": _whether(lambda profile: profile.animate is not False),
    "after-coordination": _whether(lambda profile: profile.conjuncts),
}
_BUILT_IN = frozenset({*PROPERTIES, "head", "not"})


def register_condition(name: str, test: Callable[[Mention], bool]) -> None:
    """Add a condition that rule files loaded from now on can set to `true` or `false`.

    Args:
        name: The condition's key under `mention` and `antecedent`. It must not be a built-in one.
        test: Takes a mention, and returns whether the condition holds for it.
    """
    if name in _BUILT_IN:
        raise HybridcorefError(f"{name!r} is a built-in condition; choose another name")
    PROPERTIES[name] = _whether(lambda profile: test(profile.mention))


@dataclass(frozen=True)
class Words:
    """Words, and the names of lists whose words count too."""

    words: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()

    @cached_property
    def _own(self) -> WordList:
        return WordList(self.words)

    def have(self, keys: Sequence[str], lexicon: Lexicon) -> bool:
        lists = (self._own, *(lexicon[name] for name in self.lists))
        return any(each.has_last_part(keys) for each in lists)

    def __str__(self) -> str:
        return " or ".join([*self.words, *(f"{{list: {name}}}" for name in self.lists)])


@dataclass(frozen=True)
class Pattern:
    """All of it must hold. Of a property's values, any one will do."""

    properties: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    head: Words | None = None
    unless: Sequence["Pattern"] = ()

    def objection(self, profile: Profile, lexicon: Lexicon) -> str | None:
        """The first condition that a mention fails, in words; None if it fits."""
        for name, wanted in self.properties.items():
            values = PROPERTIES[name].values(profile)
            if not any(value in wanted for value in values):
                found = " or ".join(sorted(value or "none" for value in values))
                return f"{name} is {found}, not {' or '.join(wanted)}"
        if self.head is not None and not self.head.have(profile.keys, lexicon):
            return f"head is not {self.head}"
        for pattern in self.unless:
            if pattern.objection(profile, lexicon) is None:
                return f"{pattern} is excluded"
        return None

    def lists(self) -> list[str]:
        own = self.head.lists if self.head else ()
        return [*own, *(name for pattern in self.unless for name in pattern.lists())]

    def select(self, profiles: Sequence[Profile], lexicon: Lexicon) -> list[Profile]:
        # Most mentions fail on a property, and wording the objection is what takes time.
        for name, wanted in self.properties.items():
            values, misses = PROPERTIES[name].values, frozenset(wanted).isdisjoint
            profiles = [profile for profile in profiles if not misses(values(profile))]
        return [profile for profile in profiles if self.objection(profile, lexicon) is None]

    def __str__(self) -> str:
        parts = [f"{name} {' or '.join(wanted)}" for name, wanted in self.properties.items()]
        parts += [f"head {self.head}"] if self.head else []
        return " with ".join([*parts, *(f"not ({pattern})" for pattern in self.unless)])


@dataclass(frozen=True)
class Rule:
    """One pass that links or, with `forbid`, a ban on joining what its two patterns match."""

    name: str
    file: Path
    line: int
    mention: Pattern = field(default_factory=Pattern)
    antecedent: Pattern = field(default_factory=Pattern)
    description: str = ""
    relation: str | None = None
    same: Sequence[str] = ()
    different: Sequence[str] = ()
    within_sentences: int | None = None
    prefer: str = NEAREST
    relink: bool = False
    forbid: bool = False
    confidence: float = 1.0
    examples: Sequence[str] = ()


@dataclass(frozen=True)
class MentionPolicy:
    scheme: str = CHARACTERS
    singletons: bool = True
    prepositions: bool = False
    contractions: bool = True
    bound_pronouns: bool = True
    new_entity_odds: float = 1.0


@dataclass(frozen=True)
class RuleSet:
    """A domain's rules in the order of their passes. `base` is what its file extends."""

    rules: Sequence[Rule] = ()
    lists: Mapping[str, Words] = field(default_factory=dict)
    facts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    mentions: MentionPolicy = field(default_factory=MentionPolicy)
    disabled_vetoes: frozenset[str] = frozenset()
    own_words: frozenset[str] = frozenset()  # the keys of those facts that a user has stated
    base: "RuleSet | None" = field(default=None, compare=False, repr=False)

    @cached_property
    def lexicon(self) -> Lexicon:
        lists = {name: WordList(self._all_words(name, set())) for name in self.lists}
        return Lexicon(lists, self.facts)

    def profiles(self, document: Document, mentions: Sequence[Mention]) -> list[Profile]:
        """The profiles of sorted mentions, by this domain's word lists and scheme."""
        return profiles_of(document, mentions, self.lexicon, things=self.mentions.scheme == PHRASES)

    def _all_words(self, name: str, seen: set[str]) -> list[str]:
        seen.add(name)
        words = list(self.lists[name].words)
        for other in self.lists[name].lists:
            if other not in seen:
                words += self._all_words(other, seen)
        return words
