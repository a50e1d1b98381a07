"""What the pages for a browser share: filling their templates, and a text as marked-up HTML.

The elements for the marks must nest, even where the stretches of text that they cover do not.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from html import escape
from itertools import groupby, pairwise

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from hybridcoref.characters.speeches import directions_in
from hybridcoref.core.document import Document, Passage
from hybridcoref.core.escaping import printable
from hybridcoref.core.files import RESOURCES
from hybridcoref.core.resolution import Mention
from hybridcoref.german.spelling import HYPHENS, on_one_line
from hybridcoref.speech.turns import find_turns
from hybridcoref.text.paragraphs import lines_of

_FOLDER = RESOURCES / "page"


def render_page(name: str, **values: object) -> str:
    """The template NAME.html, with NAME*.css and NAME*.js after those that all pages share."""
    style, script = _inlined(name, "css"), _inlined(name, "js")
    return render_template(name, style=style, script=script, **values)


def render_template(name: str, **values: object) -> str:
    return printable(_environment().get_template(f"{name}.html").render(values)) + "\n"


def counted(count: int, noun: str) -> str:
    """`1 mention`, `1,200 mentions`."""
    plural = "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def _inlined(name: str, suffix: str) -> str:
    files = [_FOLDER / f"page.{suffix}", *sorted(_FOLDER.glob(f"{name}*.{suffix}"))]
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def _digest(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "digest": _digest}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


PROSE, HEADING, SKIPPED = "prose", "heading", "skipped"

_EMPTY_LINE = re.compile(r"\n[^\S\n]*\n|\r[ \t]*\r")
_BATCH = 8_000  # characters

Attributes = Mapping[str, object]

_LINE_ENDS = str.maketrans(dict.fromkeys("\u2028\u2029\x85\f\v", "\n"))

_WORD_BREAK = re.compile(rf"[{HYPHENS}]\s+(?=[a-zäöüß])|(?<=[{HYPHENS}])\s+")
# Lines of verse are mostly shorter than this, and editors don't wrap prose so early.
_NARROWEST_WRAP = 55
_FEWEST_VERSES = 4


@dataclass(frozen=True, slots=True)
class Block:
    """By offsets. One that `goes_on` is a further piece of a long paragraph."""

    kind: str
    start: int
    end: int
    label: str = ""
    goes_on: bool = False


def blocks_of(document: Document, longest: int) -> list[Block]:
    """All of the text but white space. Past `longest` characters, a sentence starts a new block."""
    apart = {each.start: (HEADING, each) for each in document.headings if each.start < each.end}
    apart |= {each.start: (SKIPPED, each) for each in document.skipped if _is_apart(document, each)}
    paragraphs = _paragraph_starts(document)
    sentences = {document.tokens[sentence.start].start for sentence in document.sentences}
    ends = {passage.end for _, passage in apart.values()}
    cuts = sorted({0, len(document.text), *paragraphs, *sentences, *apart, *ends})
    blocks, start, goes_on = [], 0, False
    for cut in cuts[1:]:
        kind, passage = apart.get(start, (PROSE, None))
        is_end = cut in paragraphs or cut in apart or cut == len(document.text)
        if cut >= passage.end if passage else is_end or cut - start > longest:
            piece = document.text[start:cut]
            if stripped := piece.strip():
                first = start + len(piece) - len(piece.lstrip())
                label = passage.label if passage else ""
                blocks.append(Block(kind, first, first + len(stripped), label, goes_on))
            start, goes_on = cut, not (passage or is_end)
    return blocks


def batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Runs of a few screens each, which a browser lays out only when they come into view."""
    batch: list[Block] = []
    for block in blocks:
        if batch and block.start - batch[0].start > _BATCH:
            yield batch
            batch = []
        batch.append(block)
    if batch:
        yield batch


def _is_apart(document: Document, passage: Passage) -> bool:
    """Whether it fills its lines, as a licence does and a footnote's number does not."""
    text, start, end = document.text, passage.start, passage.end
    around = (text[max(0, start - 1) : start + 1], text[end - 1 : end + 1])
    return start < end and all(len(pair) < 2 or {*pair} & {*"\r\n"} for pair in around)


def _paragraph_starts(document: Document) -> set[int]:
    """Where a file gives no paragraphs, empty lines and a play's turns stand in for them."""
    tokens = document.tokens
    if len(document.paragraphs) > 1:
        return {tokens[paragraph.start].start for paragraph in document.paragraphs}
    turns = find_turns(document)
    # A stage direction does not end a turn.
    changes = [b for a, b in pairwise(turns) if b.heading or a.speaker != b.speaker]
    starts = {tokens[turn.tokens.start].start for turn in (*turns[:1], *changes)}
    return starts | {line.end() for line in _EMPTY_LINE.finditer(document.text)}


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


def mention_text(mention: Mention) -> str:
    """On one line, with an ellipsis for each gap."""
    text, tokens = mention.document.text, mention.document.tokens
    parts = (text[tokens[part[0]].start : tokens[part[-1]].end] for part in _parts(mention))
    return " … ".join(map(on_one_line, parts))


def _parts(mention: Mention) -> list[list[int]]:
    runs = groupby(range(mention.first, mention.last + 1), key=mention.gaps.__contains__)
    return [list(run) for is_gap, run in runs if not is_gap]


def render_blocks(text: str, blocks: Sequence[Block], marks: Iterable[Mark]) -> dict[Block, Markup]:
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


def layout_marks(document: Document, blocks: Sequence[Block]) -> Iterator[Mark]:
    """Marks that change how the text looks, and none of its characters."""
    text, tokens = document.text, document.tokens
    apart = {block.end for block in blocks if block.kind == SKIPPED}
    for passage in document.skipped:
        if passage.start + len(text[passage.start : passage.end].rstrip()) not in apart:
            title = f"Not resolved: {passage.label}"
            yield Mark(passage.start, passage.end, {"class": "skipped", "title": title})
    for kind, stretch in _parts_of_play(document):
        yield Mark(tokens[stretch[0]].start, tokens[stretch[-1]].end, {"class": kind})
    joins = {
        join.end(): Mark(join.start(), join.end(), {"hidden": ""})
        for token in tokens
        for join in _WORD_BREAK.finditer(text, token.start, token.end)
    }
    yield from joins.values()
    for block in blocks:
        if block.kind == PROSE:
            yield from (mark for mark in _line_breaks(text, block) if mark.end not in joins)


def _parts_of_play(document: Document) -> Iterator[tuple[str, Sequence[int]]]:
    turns = find_turns(document)
    yield from (("speaker", turn.heading) for turn in turns if turn.heading)
    if not turns:
        return
    in_turns = {index for turn in turns for index in turn.tokens}
    unspoken = directions_in(document) | (set(range(len(document.speakers))) - in_turns)
    for is_direction, run in groupby(range(len(document.tokens)), key=unspoken.__contains__):
        if is_direction:
            yield "stage", list(run)


def _line_breaks(text: str, block: Block) -> Iterator[Mark]:
    """The line ends that the author meant. Wrapping ends a line only when no more words fit."""
    lines = lines_of(text[block.start : block.end])
    width = max([_NARROWEST_WRAP, *(0.85 * len(line.text) for line in lines)])
    is_verse = len(lines) >= _FEWEST_VERSES and not any(line.text[0].islower() for line in lines)
    for line, following in pairwise(lines):
        if is_verse or len(line.text) + 1 + len(following.text.split()[0]) < width:
            yield Mark(block.start + line.end, block.start + following.start, {"class": "break"})
