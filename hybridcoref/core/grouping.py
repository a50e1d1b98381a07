"""From scores to choices, in the same way for every resolver."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import TypeVar

from hybridcoref.core.resolution import Mention

Group = TypeVar("Group", bound=Hashable)


def pooled(
    candidates: Mapping[Mention | None, float], group_of: Mapping[Mention, Group]
) -> dict[Group | None, float]:
    """The summed score of each group. Probability is often spread over one entity's mentions."""
    sums: dict[Group | None, float] = defaultdict(float)
    for candidate, score in candidates.items():
        if candidate is None:
            sums[None] += score
        elif candidate in group_of:
            sums[group_of[candidate]] += score
    return dict(sums)


def likeliest(
    candidates: Mapping[Mention | None, float], group_of: Mapping[Mention, Group]
) -> Group | None:
    """The group with the highest summed score; None where "no one" wins or nothing is scored."""
    sums = pooled(candidates, group_of)
    return max(sums, key=sums.__getitem__, default=None)


def best_spans(probabilities: Mapping[Mention, float], threshold: float = 0.5) -> list[Mention]:
    """The likely spans in text order. Heads and names never overlap, so the likelier one wins."""
    taken: set[int] = set()
    chosen = []
    for span in sorted(probabilities, key=lambda span: (-probabilities[span], span)):
        if probabilities[span] > threshold and taken.isdisjoint(span.indices):
            taken.update(span.indices)
            chosen.append(span)
    return sorted(chosen)
