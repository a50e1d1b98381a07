"""From scores to choices, in the same way for every resolver."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from hybridcoref.core.resolution import Mention, Resolution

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
