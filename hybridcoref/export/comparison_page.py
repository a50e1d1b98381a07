"""The page of `eval`: the labels and the systems' answers side by side, and where two differ."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count, permutations

from markupsafe import Markup

from hybridcoref.core.resolution import Entity, Mention
from hybridcoref.export.html_pages import (
    SKIPPED,
    Block,
    Mark,
    batches,
    blocks_of,
    layout_marks,
    mention_marks,
    mention_text,
    render_blocks,
    render_page,
)
from hybridcoref.export.reports import LABELS, Answers, Section
from hybridcoref.metrics import Alignment, Scores

SAME, OTHER_ENTITY, ONLY_HERE = "=", "x", "+"

GOLD = "gold"

# Short rows keep a word level with its counterpart.
_LONGEST_BLOCK = 300  # characters


class Side:
    """The labels, or a system's answer. Entities are numbered by weight from 1.

    Mentions of different sides count as one if they have the same `place`: the labelled mention
    that they were matched with, or else their own span.
    """

    def __init__(self, entities: Sequence[Entity], labelled: Mapping[Mention, Mention]) -> None:
        self.entities = sorted(entities, key=lambda entity: -len(entity.mentions))
        numbered = sorted(
            (mention, number)
            for number, entity in enumerate(self.entities, start=1)
            for mention in entity.mentions
        )
        self.mentions = [mention for mention, _ in numbered]
        self.number_at = {labelled.get(mention, mention): number for mention, number in numbered}


@dataclass(frozen=True)
class Differences:
    """`numbers` has, for each entity on the right, that of its counterpart or else a new one.

    `left` and `right` have a verdict for each mention of that side.
    """

    numbers: list[int]
    left: str
    right: str


def differences(left: Side, right: Side) -> Differences:
    """Entities are paired one to one, those that share the most mentions first."""
    shared = Counter(
        (number, right.number_at[place])
        for place, number in left.number_at.items()
        if place in right.number_at
    )
    counterparts: dict[int, int] = {}
    taken = set()
    for (one, other), _ in shared.most_common():
        if one not in taken and other not in counterparts:
            counterparts[other] = one
            taken.add(one)
    unused = count(len(left.entities) + 1)
    numbers = [counterparts.get(at + 1) or next(unused) for at in range(len(right.entities))]

    def verdict(place: Mention) -> str:
        if place not in left.number_at or place not in right.number_at:
            return ONLY_HERE
        is_same = left.number_at[place] == numbers[right.number_at[place] - 1]
        return SAME if is_same else OTHER_ENTITY

    return Differences(numbers, *("".join(map(verdict, s.number_at)) for s in (left, right)))


def write_comparison(
    answers: Answers,
    scores: Mapping[str, Scores],
    setting: str,
    notes: Sequence[str] = (),
    sections: Sequence[Section] = (),
) -> str:
    """It opens with the labels beside the last system or, if there are two, with those two."""
    names = [GOLD, *answers]
    shown = (1, 2) if len(answers) == 2 else (0, len(answers))
    return render_page(
        "comparison",
        names=names,
        shown=shown,
        scores={system: found.as_dict() for system, found in scores.items()},
        metrics=LABELS,
        setting=setting,
        notes=notes,
        sections=sections,
        views=[ComparisonView(each, shown) for each in zip(*answers.values(), strict=True)],
    )


class ComparisonView:
    """One document with all sides. Its markup has the differences of the pair that is `shown`."""

    def __init__(self, alignments: Sequence[Alignment], shown: tuple[int, int]) -> None:
        self.document, self._shown = alignments[0].document, shown
        self._sides = [Side(alignments[0].key, {})]
        self._sides += [Side(each.response, each.swapped.partners) for each in alignments]
        self._pairs = {
            (a, b): differences(self._sides[a], self._sides[b])
            for a, b in permutations(range(len(self._sides)), 2)
        }
        places = sorted({place for side in self._sides for place in side.number_at})
        self._index_of = {place: index for index, place in enumerate(places)}
        blocks = blocks_of(self.document, _LONGEST_BLOCK)
        self._blocks = [block for block in blocks if block.kind != SKIPPED]
        self._typesetting = list(layout_marks(self.document, blocks))
        self.batches = list(batches(self._blocks))

    @property
    def columns(self) -> list[dict[Block, Markup]]:
        return [
            render_blocks(self.document.text, self._blocks, [*self._typesetting, *self._marks(at)])
            for at in range(len(self._sides))
        ]

    @property
    def script_data(self) -> dict[str, object]:
        """What the script needs to know. A side's mentions are in the order of its verdicts."""
        return {
            "places": [mention_text(place) for place in self._index_of],
            "sides": [
                {
                    "names": [entity.name for entity in side.entities],
                    "mentions": [[self._index_of[at], n] for at, n in side.number_at.items()],
                }
                for side in self._sides
            ],
            "pairs": {f"{a},{b}": asdict(found) for (a, b), found in self._pairs.items()},
        }

    def _marks(self, at: int) -> Iterator[Mark]:
        side, pair = self._sides[at], self._pairs[self._shown]
        left, right = self._shown
        verdicts = {left: pair.left, right: pair.right}.get(at, SAME * len(side.mentions))
        mentions = zip(side.mentions, side.number_at.values(), verdicts, strict=True)
        for index, (mention, number, verdict) in enumerate(mentions):
            name = side.entities[number - 1].name
            attributes = {"data-m": index, "data-verdict": verdict, "title": name}
            shown = pair.numbers[number - 1] if at == right else number
            yield from mention_marks(mention, shown, attributes)
