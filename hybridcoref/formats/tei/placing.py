"""Where in an edition's markup our elements may stand."""

import re
from collections.abc import Sequence

from hybridcoref.formats.by_offsets import Span
from hybridcoref.formats.tei.flow import Flow, Run
from hybridcoref.formats.tei.markup import Element
from hybridcoref.formats.tei.tags import Edit, wrapped
from hybridcoref.formats.tei.vocabulary import ALTERNATIVES, LINES, PARAGRAPHS, SEALED

_LAST_INDENT = re.compile(r"(\r\n|\r|\n)[ \t]*\Z")
_SPACE = " \t\r\n"


def stretches_of(flow: Flow, span: Span) -> list[Span]:
    """The fewest stretches of markup that hold this text and could each stand in an <rs>."""
    stretches: list[Span] = []
    previous = None
    for run in flow.runs_in(span):
        start, end, parent = run.start, run.end, run.parent
        if outer := _taken_whole(flow, run, span):
            start, end, parent = outer.start, outer.end, outer.parent or outer
        elif run.literal:
            start += max(0, span[0] - run.offset)
            end -= max(0, run.offset + len(run.text) - span[1])
        if previous == (parent, run.block) or (stretches and start < stretches[-1][1]):
            start = stretches.pop()[0]
        stretches.append((start, end))
        previous = parent, run.block
    return stretches


def cuts_the_indivisible(flow: Flow, span: Span) -> bool:
    """Whether the text begins or ends within a sealed element or the value of an entity."""
    runs = flow.runs_in(span)
    for run in (*runs[:1], *runs[-1:]):
        wholes: list[Element | Run] = [e for e in run.parent.ancestors() if e.name in SEALED]
        for whole in wholes + [run] * (not run.literal):
            start, end = flow.span_of(whole) or span
            if start < span[0] or span[1] < end:
                return True
    return False


def _taken_whole(flow: Flow, run: Run, span: Span) -> Element | None:
    """The outermost element around the run that goes into the <rs>, and not the <rs> into it."""
    found = None
    for element in run.parent.ancestors():
        if element.name in PARAGRAPHS or element.name in LINES:
            break
        own = flow.span_of(element) or span
        is_part = own != span and span[0] <= own[0] and own[1] <= span[1]
        is_in_one_block = is_part and all(each.block == run.block for each in flow.runs_in(own))
        # A <choice> holds its alternatives, and nothing around them.
        holds_found = element.name in ALTERNATIVES and found and found.parent is element
        if element.name in SEALED or is_in_one_block or holds_found:
            found = element
    return found


def list_in_header(content: str, work: Element, lines: Sequence[str]) -> Edit:
    """Into the header's <particDesc>, which is added if there is none that takes a list."""
    header = next((each for each in work.elements("teiHeader") if each.elements("fileDesc")), None)
    if header is None:
        text = work.elements("text")[0]
        standing_off = wrapped(lines, f"{work.prefix}standOff")
        return _inserted(content, space_before(content, text.start), text.start, standing_off)
    profiles = [each for each in header.elements("profileDesc") if each.content is not None]
    lists = [
        each
        for profile in profiles
        for each in profile.elements("particDesc")
        if each.content is not None and not each.elements("p", "ab")
    ]
    missing = [] if lists else ["particDesc"] if profiles else ["profileDesc", "particDesc"]
    lines = wrapped(lines, *(work.prefix + name for name in missing))
    if parent := next(iter(lists or profiles), None):
        end_tag = content.rindex("<", 0, parent.end)
        indented = [f"  {line}" for line in lines]
        return _inserted(content, space_before(content, end_tag), parent.start, indented)
    last = [each for each in header.elements() if each.name != "revisionDesc"][-1]
    return _inserted(content, last.end, last.start, lines)


def space_before(content: str, at: int) -> int:
    """Where the white space begins that ends there."""
    while content[at - 1] in _SPACE:
        at -= 1
    return at


def _inserted(content: str, at: int, model: int, lines: Sequence[str]) -> Edit:
    """With the line end and indent that stand before `model`, or in one line if there are none."""
    indent = _LAST_INDENT.search(content, space_before(content, model), model)
    return Edit(at, at, "".join(indent[0] + line if indent else line.lstrip() for line in lines))
