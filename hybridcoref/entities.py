"""Building entities, alike for all resolvers: choices from scores, constraints, ids and names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from hybridcoref.core.resolution import Entity, Link, Mention, Resolution
from hybridcoref.german.declension import stem
from hybridcoref.german.function_words import pronoun_of
from hybridcoref.german.spelling import legible

Group = TypeVar("Group", bound=Hashable)


def pooled(
    candidates: Mapping[Mention | None, float], group_of: Mapping[Mention, Group]
) -> dict[Group | None, float]:
    """The summed score of each group. Probability is often spread over one entity's mentions."""
    sums: dict[Group | None, float] = defaultdict(float)
    for candidate, score in candidates.items():
        if candidate is None:
            sums[None] += score
        elif (group := group_of.get(candidate)) is not None:
            sums[group] += score
    return dict(sums)


def likeliest(
    candidates: Mapping[Mention | None, float], group_of: Mapping[Mention, Group]
) -> Group | None:
    """The group with the highest summed score; None where "no one" wins or nothing is scored."""
    sums = pooled(candidates, group_of)
    return max(sums, key=sums.__getitem__, default=None)


def successive(group_of: Mapping[Mention, Group]) -> Iterator[tuple[Mention, Mention]]:
    """In text order, each mention with the one before it in its group."""
    latest: dict[Group, Mention] = {}
    for mention in sorted(group_of):
        group = group_of[mention]
        if group in latest:
            yield mention, latest[group]
        latest[group] = mention


def best_spans(
    probabilities: Mapping[Mention, float], threshold: float = 0.5, nested: bool = False
) -> list[Mention]:
    """The likely spans in text order. Of two that overlap and are not `nested`, the likelier."""
    covering: dict[int, list[Mention]] = defaultdict(list)
    chosen = []
    for span in sorted(probabilities, key=lambda span: (-probabilities[span], span)):
        if probabilities[span] <= threshold:
            break
        rivals = (rival for index in span.indices for rival in covering[index])
        if all(nested and _nest(span, rival) for rival in rivals):
            for index in span.indices:
                covering[index].append(span)
            chosen.append(span)
    return sorted(chosen)


def without_singletons(result: Resolution) -> Resolution:
    """Without the entities of one mention, unless they speak or are spoken to."""
    talking = {role for quote in result.quotes for role in (quote.speaker, quote.addressee)}
    kept = [each for each in result.entities if len(each.mentions) > 1 or each.id in talking]
    new_id: dict[int | None, int] = {each.id: number for number, each in enumerate(kept, start=1)}
    quotes = [
        replace(quote, speaker=new_id.get(quote.speaker), addressee=new_id.get(quote.addressee))
        for quote in result.quotes
    ]
    entities = [replace(entity, id=new_id[entity.id]) for entity in kept]
    return replace(result, entities=entities, quotes=quotes)


def _nest(one: Mention, other: Mention) -> bool:
    """Whether one lies within the other, and is more than another guess at the same phrase."""
    inner, outer = sorted((one, other), key=lambda span: span.last - span.first)
    if inner.first < outer.first or inner.last > outer.last:
        return False
    document = outer.document
    if not document.parse or inner.head != outer.head:
        return True
    # *Anna und Eva* has the head of *Anna*.
    return any(inner.last < at <= outer.last for at in document.children(outer.head, "conj"))


def named_entities(groups: Iterable[Iterable[Mention]]) -> list[Entity]:
    """One entity for each group, numbered from 1 in order of first appearance."""
    ordered = sorted(mentions for group in groups if (mentions := tuple(sorted(group))))
    entities = []
    for number, mentions in enumerate(ordered, start=1):
        name = _default_name(mentions)
        entities.append(Entity(number, name, mentions, default_name=name))
    return entities


def _default_name(mentions: tuple[Mention, ...]) -> str:
    """The commonest name or noun, in its shortest (uninflected) form; a pronoun as last resort."""
    nominal = [mention for mention in mentions if not pronoun_of(mention.norm)]
    forms: dict[str, list[Mention]] = {}
    weights: Counter[str] = Counter()
    for mention in nominal or mentions:
        key = stem(mention.norm)
        forms.setdefault(key, []).append(mention)
        weights[key] += 3 if _is_proper(mention) else 1
    best = min(forms[max(weights, key=weights.__getitem__)], key=lambda form: len(form.norm))
    return legible(best.text)


def _is_proper(mention: Mention) -> bool:
    parse = mention.document.parse
    return bool(parse) and parse[mention.last].upos == "PROPN"


# A veto that begins so is a user's ban, which holds against any evidence.
BAN = "ban:"
CAST = "cast"


class Traits(Protocol):
    """What is known about one entity, pooled over its mentions."""

    @property
    def voice(self) -> Hashable | None:
        """For a lone *ich*: its speaker or its quote. The mentions of one voice are one entity."""

    @property
    def speakers(self) -> Collection[str]:
        """The given speakers whose *ich* is among its mentions."""

    @property
    def bans(self) -> Collection[tuple[str, bool]]:
        """A user's bans that one of its mentions fits, each with the side that it fits."""

    @property
    def disjoint(self) -> Collection[Any]:
        """The profiles of the mentions that grammar keeps apart from it."""

    @property
    def firmly_disjoint(self) -> Collection[Any]:
        """Those that a firm constraint keeps apart from it."""

    def forbids(self, other: Any) -> bool:
        """Whether a firm constraint parts the two entities, whatever speaks for joining them."""

    def veto(self, other: Any) -> str | None:
        """The kind of conflict between two entities' traits, if there is one."""

    def absorb(self, other: Any) -> None:
        """Add the traits of an entity that joins this one."""


@dataclass(frozen=True)
class Character:
    """An entry of a user's cast. Its name is an alias too.

    One that `is_exact` lists all that it is given: no pronoun follows a place or is set aside.
    """

    name: str
    aliases: tuple[str, ...] = ()
    gender: str | None = None
    line: int | None = None
    is_exact: bool = field(default=False, kw_only=True)

    @property
    def all_aliases(self) -> tuple[str, ...]:
        return self.name, *self.aliases


@dataclass(frozen=True)
class Demands:
    """The names of a user's rules whose links are `hard` or `weighed`, and who is who for sure."""

    hard: frozenset[str] = frozenset()
    weighed: frozenset[str] = frozenset()
    cast: Mapping[Mention, Character] = field(default_factory=dict)


def cast_links(cast: Mapping[Mention, Character]) -> list[Link]:
    return [Link(mention, before, CAST, 1.0) for mention, before in successive(cast)]
