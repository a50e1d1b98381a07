"""Keeping a long text's main names together, and apart from each other.

A mention tends to follow the last one of its name. Among hundreds, one is always linked wrongly,
and all that come after it would go the same way. So a frequent name is decided once.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import groupby, permutations
from typing import Generic, TypeVar

from hybridcoref.core.resolution import Mention
from hybridcoref.german.declension import PARTICLES, without_case_ending
from hybridcoref.mentions.profile import NAME, PRONOUN, Profile

Group = TypeVar("Group", bound=Hashable)
Name = frozenset[str]

_FEWEST_USES = 8
_TITLES = ("frau", "fräulein", "familie")
_MISTER = "herr"
# Two names are two people's if they meet in so many sentences, and in this share of the rarer's.
FEWEST_MEETINGS, LEAST_SHARE_OF_MEETINGS = 2, 0.02


class MainNames:
    """The frequent names among a document's mentions. `of` gives a mention's, if it has one."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        uses: dict[Name, list[Profile]] = defaultdict(list)
        named = {profile: words for profile in profiles if (words := _words(profile))}
        known = {_MISTER}.union(*named.values())
        for profile, words in named.items():
            # A bare surname is a man's, so *Herr von Berg* is *Berg*, and *Frau von Berg* is not.
            if name := frozenset(without_case_ending(word, known) for word in words) - {_MISTER}:
                uses[name].append(profile)
        # The majority is right where a single analysis is not.
        self.of = {
            profile.mention: name
            for name, bearers in uses.items()
            if len(bearers) >= _FEWEST_USES and 2 * sum(map(_is_proper, bearers)) > len(bearers)
            for profile in bearers
        }
        meetings: Counter[tuple[Name, ...]] = Counter()
        for _, together in groupby(sorted(self.of), lambda m: m.document.sentence_of[m.first]):
            meetings.update(permutations({self.of[mention] for mention in together}, 2))
        # One sentence hardly ever calls one person by two names.
        self._rivals: dict[Name, set[Name]] = defaultdict(set)
        for (one, other), count in meetings.items():
            rarer = min(len(uses[one]), len(uses[other]))
            if count >= max(FEWEST_MEETINGS, LEAST_SHARE_OF_MEETINGS * rarer):
                self._rivals[one].add(other)
        # Where there is a *Herr Berg*, *Frau Berg* and *Fräulein Berg* are two more people.
        for name in set(self.of.values()):
            is_mister = any(each.mention.norm.startswith("Herr") for each in uses[name])
            if is_mister and name.isdisjoint(_TITLES):
                for one, other in permutations([name, *(name | {title} for title in _TITLES)], 2):
                    self._rivals[one].add(other)

    def rivals(self, name: Name) -> set[Name]:
        return self._rivals[name]


class NameAssignment(Generic[Group]):
    """The entity that each main name has gone to so far."""

    def __init__(self, names: MainNames) -> None:
        self._names = names
        self._entity_of: dict[Name, Group] = {}

    def choose(self, mention: Mention, chances: Mapping[Group | None, float]) -> Group | None:
        """The entity of the mention's name, or else the likeliest one that no rival has."""
        name = self._names.of.get(mention)
        if name in self._entity_of:
            return self._entity_of[name]
        rivals = self._names.rivals(name) if name else ()
        taken = {self._entity_of[rival] for rival in rivals if rival in self._entity_of}
        free = [group for group in chances if group not in taken]
        return max(free, key=chances.__getitem__, default=None)

    def note(self, mention: Mention, group: Group) -> None:
        if name := self._names.of.get(mention):
            self._entity_of.setdefault(name, group)


def _words(profile: Profile) -> list[str]:
    """Those of a mention that could be a name, which has capitals and particles only."""
    if profile.kind == PRONOUN:
        return []
    words = [word for word in profile.mention.norm.split() if word not in (*PARTICLES, ".")]
    return [word.lower() for word in words] if all(word[0].isupper() for word in words) else []


def _is_proper(profile: Profile) -> bool:
    """A listed noun may serve as a name too, as *Müller* does, or *Fuchs* in a fable."""
    parse = profile.mention.document.parse
    return profile.kind == NAME or any(parse[index].upos == "PROPN" for index in profile.core)
