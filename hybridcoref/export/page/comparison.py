"""The page of `eval`: the labels and the systems' answers, any two side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import permutations

from markupsafe import Markup

from hybridcoref.export.page.blocks import SKIPPED, Block, batches, blocks_of
from hybridcoref.export.page.differences import SAME, Side, differences
from hybridcoref.export.page.marks import Mark, marked, mention_marks, wording
from hybridcoref.export.page.templates import page
from hybridcoref.export.page.typesetting import typesetting
from hybridcoref.export.sections import Answers, Section
from hybridcoref.export.tables import LABELS
from hybridcoref.metrics.matching import Alignment
from hybridcoref.metrics.scores import Scores

GOLD = "gold"

# Short rows keep a word level with its counterpart.
_LONGEST_BLOCK = 300  # characters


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
    return page(
        "comparison",
        names=names,
        shown=shown,
        scores={system: found.as_dict() for system, found in scores.items()},
        metrics=LABELS,
        setting=setting,
        notes=notes,
        sections=sections,
        synopses=[Synopsis(each, shown) for each in zip(*answers.values(), strict=True)],
    )


class Synopsis:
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
        self._typesetting = list(typesetting(self.document, blocks))
        self.batches = list(batches(self._blocks))

    @property
    def columns(self) -> list[dict[Block, Markup]]:
        return [
            marked(self.document.text, self._blocks, [*self._typesetting, *self._marks(at)])
            for at in range(len(self._sides))
        ]

    @property
    def apparatus(self) -> dict[str, object]:
        """What the script needs to know. A side's mentions are in the order of its verdicts."""
        return {
            "places": [wording(place) for place in self._index_of],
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
