"""The members of a group, where the text gives them: *Anna und Karl … sie*, or *die beiden*."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.german.function_words import DEFINITE, PLURAL, determiner_kind, is_number
from hybridcoref.mentions.phrases import Phrase
from hybridcoref.mentions.profile import PRONOUN, Profile

_COUNTS = dict.fromkeys(("beide", "beiden", "beider", "zwei", "zweie"), 2)
_COUNTS |= {"drei": 3, "dreie": 3, "dreien": 3, "vier": 4, "fünf": 5}
_MANY = 100  # for any other number
_REACH = 2  # sentences before a pronoun in which its members stand
# Among many mentions, one may well stand beside the listing of others.
_FEW_MENTIONS = 15


@dataclass(frozen=True)
class _Listing:
    """Individuals whom commas and *und* join, from the token `first` to the token `last`."""

    entities: tuple[int, ...]
    first: int
    last: int


def members_of(
    resolution: Resolution,
    profiles: Mapping[Mention, Profile],
    phrases: Mapping[Mention, Phrase],
    groups: Set[int],
    individuals: Set[int],
) -> dict[int, tuple[int, ...]]:
    """By entity id, the members of those `groups` for which the text gives any.

    Args:
        resolution: The result.
        profiles: The profile of each of its mentions.
        phrases: The phrase of each that is no pronoun.
        groups: The ids of the entities that are several people.
        individuals: The ids of those that may be members.
    """
    text = _Text(resolution, profiles, phrases, groups, individuals)
    found = ((each.id, text.members(each)) for each in resolution.entities if each.id in groups)
    return {entity: members for entity, members in found if members}


def _most_present(present: Counter[int], occasions: int) -> tuple[int, ...]:
    """Those who are there on half of the occasions, if no one else comes near."""
    often = [entity for entity, count in present.items() if 2 * count >= occasions]
    fewest = min((present[entity] for entity in often), default=0)
    rival = max((count for entity, count in present.items() if entity not in often), default=0)
    return tuple(often) if fewest >= 1.5 * rival else ()


class _Text:
    def __init__(
        self,
        resolution: Resolution,
        profiles: Mapping[Mention, Profile],
        phrases: Mapping[Mention, Phrase],
        groups: Set[int],
        individuals: Set[int],
    ) -> None:
        self._resolution, self._document = resolution, resolution.document
        self._profiles, self._phrases = profiles, phrases
        self._groups, self._individuals = groups, individuals
        self._mentions = resolution.mentions
        self._listings = list(self._find_listings())

    def members(self, group: Entity) -> tuple[int, ...]:
        """Those listed in or beside a mention, or else those who stand before its mentions."""
        counts = Counter(filter(None, map(self._count, group.mentions)))
        size = counts.most_common(1)[0][0] if counts else None
        for mention in group.mentions:
            stated = self._stated(mention)
            is_early = mention in group.mentions[:_FEW_MENTIONS]
            if stated and (size == len(stated) or (size is None and is_early)):
                return stated
        # *Die Räuber* and *zwei Maurer* are not the two who were named last. *Die beiden* are.
        first = group.mentions[0]
        has_nouns = any(map(self._has_noun, group.mentions))
        if has_nouns and (size is None or self._is_introduced(first)):
            return ()
        returns = [
            mention
            for before, mention in zip([None, *group.mentions], group.mentions, strict=False)
            if before is None or before.last < self._reach(mention)
        ]
        listed = self._listed_before(first)
        if len(returns) == 1 and listed and size in (None, len(listed)):
            return listed
        # A bare *wir* may be anyone's.
        telling = [m for m in returns if size or self._profiles[m].person == 3]
        present = Counter(entity for mention in telling for entity in self._present_at(mention))
        members = _most_present(present, len(telling))
        fits = len(members) == size if size else len(members) == 2 or {*members} == {*listed}
        return members if fits and {*members} <= self._individuals else ()

    def _stated(self, mention: Mention) -> tuple[int, ...]:
        """*[Anna und Karl]*, *die [Brüder] Karl und Franz*, or *ihre [Töchter], Anna und Eva*."""
        at = bisect_left(self._listings, mention.first, key=lambda each: each.first)
        if at == len(self._listings) or self._profiles[mention].agreement != {PLURAL}:
            return ()
        listing, phrase = self._listings[at], self._phrases.get(mention)
        if listing.first == mention.first and listing.last <= mention.last:
            return listing.entities
        end = phrase.tokens[0] if phrase and mention.last >= listing.last else mention.last
        between = [token.norm for token in self._document.tokens[end + 1 : listing.first]]
        return listing.entities if end < listing.first and between in ([], [","], [":"]) else ()

    def _listed_before(self, mention: Mention) -> tuple[int, ...]:
        """Those of the last listing within reach, unless another group has come between."""
        at = bisect_right(self._listings, mention.first, key=lambda each: each.last) - 1
        groups = [each.last for each in self._before(mention) if self._id(each) in self._groups]
        if at < 0 or self._listings[at].last < max([self._reach(mention), *groups]):
            return ()
        return self._listings[at].entities

    def _present_at(self, mention: Mention) -> list[int]:
        entities = self._listed_before(mention) or map(self._id, self._before(mention))
        return list(dict.fromkeys(entities))

    def _before(self, mention: Mention) -> Sequence[Mention]:
        first = bisect_left(self._mentions, self._reach(mention), key=lambda each: each.first)
        return self._mentions[first : bisect_left(self._mentions, mention)]

    def _reach(self, mention: Mention) -> int:
        """The first token at which the members of a mention may stand."""
        sentence = self._document.sentence_of[mention.first]
        return self._document.sentences[max(0, sentence - _REACH)].start

    def _find_listings(self) -> Iterator[_Listing]:
        conjuncts = [each for each in self._mentions if self._may_be_listed(each)]
        run: list[Mention] = []
        for mention in conjuncts:
            if run and self._start(mention) <= run[-1].last:
                continue
            joint = self._joint(run[-1], mention) if run else None
            if run and self._id(mention) == self._id(run[-1]) and joint in ("", ","):
                run.append(mention)  # *ihr Bruder Karl*
            elif joint == "und" and self._id(mention) != self._id(run[-1]):
                entities = tuple(dict.fromkeys(map(self._id, [*run, mention])))
                if {*entities} <= self._individuals:
                    yield _Listing(entities, self._start(run[0]), mention.last)
                run = []
            else:
                run = [*run, mention] if joint == "," else [mention]

    def _may_be_listed(self, mention: Mention) -> bool:
        """Not the owner in *seine Frau*, nor a phrase that is a listing itself."""
        if mention in self._phrases:
            return self._id(mention) not in self._groups or mention.first == mention.last
        return mention.norm.lower() in ("ich", "du", "er", "sie", "ihn", "mich", "dich")

    def _joint(self, one: Mention, other: Mention) -> str:
        between = self._document.tokens[one.last + 1 : self._start(other)]
        return " ".join(token.norm for token in between)

    def _start(self, mention: Mention) -> int:
        phrase = self._phrases.get(mention)
        return min(mention.first, phrase.attributes.first) if phrase else mention.first

    def _count(self, mention: Mention) -> int | None:
        """2 for *die beiden*, *wir beide* and *zwei Brüder*."""
        stop = mention.last + 1 + (self._profiles[mention].kind == PRONOUN)
        words = [token.norm.lower() for token in self._document.tokens[self._start(mention) : stop]]
        numbers = [word for word in words if word in _COUNTS or is_number(word)]
        return _COUNTS.get(numbers[0], _MANY) if numbers else None

    def _has_noun(self, mention: Mention) -> bool:
        phrase = self._phrases.get(mention)
        return phrase is not None and phrase.words[0].lower() not in _COUNTS

    def _is_introduced(self, mention: Mention) -> bool:
        """*zwei Maurer* and *seine Töchter* are new, unlike *die beiden Männer*."""
        phrase = self._phrases.get(mention)
        return (
            phrase is not None
            and determiner_kind(phrase.attributes.determiner) != DEFINITE
            and self._has_noun(mention)
        )

    def _id(self, mention: Mention) -> int:
        return self._resolution.entity_of[mention].id
