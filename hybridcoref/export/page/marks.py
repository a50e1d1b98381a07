"""Stretches of a text as HTML elements, which must nest even where the stretches don't."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import groupby, pairwise

from markupsafe import Markup

from hybridcoref.core.resolution import Mention
from hybridcoref.export.page.blocks import Block
from hybridcoref.german.spelling import on_one_line

Attributes = Mapping[str, object]

_LINE_ENDS = str.maketrans(dict.fromkeys("\u2028\u2029\x85\f\v", "\n"))


@dataclass(frozen=True, slots=True)
class Mark:
    """By offsets. Where it is cut into pieces, only one has the attributes `first` or `last`."""

    start: int
    end: int
    attributes: Attributes
    first: Attributes = field(default_factory=dict)
    last: Attributes = field(default_factory=dict)


def mention_marks(mention: Mention, number: int, attributes: Attributes) -> Iterator[Mark]:
    """One for each unbroken part. `number` is shown after it, and chooses its colour."""
    tokens = mention.document.tokens
    classes = {"class": "m wide" if mention.first < mention.last else "m", "data-c": number}
    for part in _parts(mention):
        start, end = tokens[part[0]].start, tokens[part[-1]].end
        yield Mark(start, end, {**classes, **attributes}, last={"data-n": number})


def wording(mention: Mention) -> str:
    """On one line, with an ellipsis for each gap."""
    text, tokens = mention.document.text, mention.document.tokens
    parts = (text[tokens[part[0]].start : tokens[part[-1]].end] for part in _parts(mention))
    return " … ".join(map(on_one_line, parts))


def _parts(mention: Mention) -> list[list[int]]:
    runs = groupby(range(mention.first, mention.last + 1), key=mention.gaps.__contains__)
    return [list(run) for is_gap, run in runs if not is_gap]


def marked(text: str, blocks: Sequence[Block], marks: Iterable[Mark]) -> dict[Block, Markup]:
    """Each block's HTML. Of marks over the same stretch, the earlier is the outer."""
    waiting = sorted(marks, key=lambda mark: (mark.start, -mark.end))[::-1]
    found = {}
    here: list[Mark] = []
    for block in blocks:
        while waiting and waiting[-1].start < block.end:
            here.append(waiting.pop())
        here = [mark for mark in here if mark.end > max(block.start, mark.start)]
        found[block] = Markup("".join(_pieces(text, block, here)))
    return found


def _pieces(text: str, block: Block, marks: Sequence[Mark]) -> list[str]:
    opening: dict[int, list[Mark]] = {}
    for mark in marks:
        opening.setdefault(max(mark.start, block.start), []).append(mark)
    cuts = sorted({block.start, block.end, *opening, *(min(m.end, block.end) for m in marks)})
    pieces: list[str] = []
    # A piece's tag is written when it closes, since only then is it known to be the last.
    stack: list[tuple[Mark, int, int]] = []
    interrupted: list[Mark] = []
    for start, end in pairwise(cuts):
        for mark in (*interrupted, *opening.get(start, ())):
            stack.append((mark, start, len(pieces)))
            pieces.append("")
        pieces.append(escape(text[start:end].translate(_LINE_ENDS), quote=False))
        interrupted = []
        while stack and (end == block.end or any(mark.end == end for mark, _, _ in stack)):
            mark, opened, place = stack.pop()
            pieces[place] = _tag(mark, opened == mark.start, end == mark.end)
            pieces.append("</span>")
            if mark.end > end:
                interrupted.insert(0, mark)
    return pieces


def _tag(mark: Mark, is_first: bool, is_last: bool) -> str:
    parts = (mark.attributes, mark.first if is_first else {}, mark.last if is_last else {})
    pairs = (f'{name}="{escape(str(value))}"' for part in parts for name, value in part.items())
    return f"<span {' '.join(pairs)}>"
