"""Results as TEI: in the user's own file, with not a byte of it changed, or else in a new one."""

import heapq
import logging
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import pairwise
from operator import itemgetter

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.escaping import xml_safe
from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.formats.labels import Span, parts_of
from hybridcoref.formats.tei_reader import (
    Edition,
    People,
    TeiSource,
    known_pointers,
    own_references,
)
from hybridcoref.formats.tei_text import (
    ALTERNATIVES,
    LINES,
    NAMESPACE,
    PARAGRAPHS,
    SEALED,
    SIGNATURE,
    Element,
    ReadingText,
    Run,
    XmlTree,
    is_ours,
    works_in,
)
from hybridcoref.german.function_words import FEMININE, MASCULINE
from hybridcoref.text.tokens import segment_by_rule

logger = logging.getLogger(__name__)

_SEXES = {FEMININE: ' sex="FEMALE"', MASCULINE: ' sex="MALE"'}

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, slots=True)
class Edit:
    """`text` takes the place of `start..end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Reference:
    """A mention as stretches of markup, each of which could stand in one element."""

    pointer: str
    stretches: Sequence[Span]


class Ids:
    """Hands out ids that the file does not have yet."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken, self._tries = set(taken), Counter[str]()

    def new(self, wanted: str) -> str:
        found = wanted
        while found in self._taken:
            self._tries[wanted] += 1
            found = f"{wanted}_{self._tries[wanted] + 1}"
        self._taken.add(found)
        return found


def rs_tags(references: Sequence[Reference], ids: Ids, prefix: str = "") -> list[Edit]:
    """The closing tags, and then the opening ones from the outside in."""
    pieces = list(_nested(references))
    sizes, seen = Counter(number for *_, number in pieces), Counter[int]()
    names = {
        number: [ids.new(f"m{number + 1}.{part + 1}") for part in range(size)]
        for number, size in sizes.items()
        if size > 1
    }
    tags = [Edit(end, end, f"</{prefix}rs>") for _, end, _ in pieces]
    for start, _, number in pieces:
        links = _links(names[number], seen[number]) if number in names else ""
        seen[number] += 1
        pointer = escape(references[number].pointer)
        tags.append(Edit(start, start, f'<{prefix}rs ref="{pointer}"{links} {SIGNATURE}>'))
    return tags


def list_person(people: Sequence[tuple[str, Entity]], name: str, prefix: str = "") -> list[str]:
    """Its lines, for entities with their ids. `name` is the document's."""
    entries = [
        f'  <{prefix}person xml:id="{own_id}"{_SEXES.get(entity.gender or "", "")}>'
        f"<{prefix}persName>{escape(xml_safe(entity.name, name), quote=False)}</{prefix}persName>"
        f"</{prefix}person>"
        for own_id, entity in people
    ]
    return [f"<{prefix}listPerson {SIGNATURE}>", *entries, f"</{prefix}listPerson>"]


def wrap_in_elements(lines: Sequence[str], *names: str) -> list[str]:
    """The lines, indented within these elements, of which the first is the outermost."""
    for name in reversed(names):
        lines = [f"<{name}>", *(f"  {line}" for line in lines), f"</{name}>"]
    return list(lines)


def apply_edits(content: str, edits: Iterable[Edit]) -> Iterator[tuple[str, str]]:
    """Each stretch that stays, and what comes after it. Edits of one place keep their order."""
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        yield content[done : edit.start], edit.text
        done = max(done, edit.end)
    yield content[done:], ""


def _nested(references: Sequence[Reference]) -> Iterator[tuple[int, int, int]]:
    """Start, end and mention of each element. Of two that cross, the later one is cut."""
    waiting = [
        (start, -end, number)
        for number, reference in enumerate(references)
        for start, end in reference.stretches
    ]
    heapq.heapify(waiting)
    open_ends: list[int] = []
    while waiting:
        start, negated, number = heapq.heappop(waiting)
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        end = min([-negated, *open_ends[-1:]])
        if end < -negated:
            heapq.heappush(waiting, (end, negated, number))
        open_ends.append(end)
        yield start, end, number


def _links(names: Sequence[str], part: int) -> str:
    before = f' prev="#{names[part - 1]}"' if part else ""
    after = f' next="#{names[part + 1]}"' if part + 1 < len(names) else ""
    return f' xml:id="{names[part]}"{before}{after}'


def new_tei(results: Sequence[Resolution]) -> str:
    """A <TEI> for one result, and a <teiCorpus> for any other number."""
    ids = Ids()
    if len(results) == 1:
        lines = _work(results[0], ids)
    else:
        works = [line for result in results for line in _work(result, ids)]
        lines = wrap_in_elements([*_header("Corpus"), *works], "teiCorpus")
    root = lines[0].replace(">", f' xmlns="{NAMESPACE}" xml:lang="de">')
    return "\n".join([_DECLARATION, root, *lines[1:], ""])


def _work(result: Resolution, ids: Ids) -> list[str]:
    document = result.document if result.document.tokens else segment_by_rule(result.document)
    tokens = document.tokens
    units = document.paragraphs or ([range(len(tokens))] if tokens else [])
    paragraphs = [(tokens[unit.start].start, tokens[unit[-1]].end) for unit in units]
    people = [(ids.new(f"e{entity.id}"), entity) for entity in result.entities]
    references = [
        Reference(f"#{own_id}", [s for part in parts_of(mention) for s in _cut(part, paragraphs)])
        for own_id, entity in people
        for mention in entity.mentions
    ]
    tags = rs_tags(references, ids)
    closing, opening = tags[: len(tags) // 2], tags[len(tags) // 2 :]
    edits = [*closing, *_structure(document, paragraphs), *opening]
    text = xml_safe(document.text, document.name)
    body = "".join(_escaped(kept) + added for kept, added in apply_edits(text, edits))
    listed = list_person(people, document.name) if people else []
    header = _header(
        document.name, wrap_in_elements(listed, "profileDesc", "particDesc") if listed else []
    )
    _, *lines = wrap_in_elements([*header, *wrap_in_elements([body], "text", "body")], "TEI")
    return [f'<TEI n="{escape(xml_safe(document.name, document.name))}">', *lines]


def _header(title: str, profile: Sequence[str] = ()) -> list[str]:
    description = [
        f"<titleStmt><title>{escape(xml_safe(title, title), quote=False)}</title></titleStmt>",
        "<publicationStmt><p>Unpublished.</p></publicationStmt>",
        "<sourceDesc><p>Converted by hybridcoref.</p></sourceDesc>",
    ]
    return wrap_in_elements([*wrap_in_elements(description, "fileDesc"), *profile], "teiHeader")


def _cut(span: Span, paragraphs: Sequence[Span]) -> list[Span]:
    first = bisect_right(paragraphs, span[0], key=itemgetter(1))
    touched = paragraphs[first : bisect_left(paragraphs, span[1], key=itemgetter(0))]
    return [(max(start, span[0]), min(end, span[1])) for start, end in touched]


def _structure(document: Document, paragraphs: Sequence[Span]) -> Iterator[Edit]:
    """Tags in the place of all that lies between the paragraphs. A heading opens a <div>."""
    headings = [(heading.start, heading.end) for heading in document.headings]
    names = [
        "head" if _cut(paragraph, headings) == [paragraph] else "p" for paragraph in paragraphs
    ]
    if not names:
        yield Edit(0, len(document.text), "<p/>")
        return
    yield Edit(0, paragraphs[0][0], f"<div>\n<{names[0]}>")
    for (before, after), (one, other) in zip(pairwise(paragraphs), pairwise(names), strict=True):
        division = "</div>\n<div>\n" if (one, other) == ("p", "head") else ""
        yield Edit(before[1], after[0], f"</{one}>\n{division}<{other}>")
    yield Edit(paragraphs[-1][1], len(document.text), f"</{names[-1]}>\n</div>")


def _escaped(text: str) -> str:
    """A line end keeps its tag, by which a word that it parts is read as one again."""
    return _LINE_END.sub("\n<lb/>", escape(text, quote=False))


NEEDS_ITS_OWN_OUTPUT = (
    "a TEI file keeps its markup only in an output of its own; give a folder, as in -o out/"
)

_OUT_OF_CDATA, _INTO_CDATA = "]]>", "<![CDATA["
_OTHER_ENCODING = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])(?!(?i:utf-8))[^"']*""")
_LOCAL_POINTER = re.compile(r"#([^\W\d][\w.-]*)")

_LAST_INDENT = re.compile(r"(\r\n|\r|\n)[ \t]*\Z")
_SPACE = " \t\r\n"


def write_tei(resolutions: Sequence[Resolution]) -> str | bytes:
    """The user's own file comes back as bytes, since it keeps its encoding."""
    editions: dict[Edition, dict[int, list[Resolution]]] = {}
    for result in resolutions:
        if source := TeiSource.of(result.document):
            editions.setdefault(source.edition, {}).setdefault(source.number, []).append(result)
    for edition, works in editions.items():
        if sum(map(len, works.values())) < len(resolutions):
            raise InputError(edition.file, NEEDS_ITS_OWN_OUTPUT)
        if content := _insert_labels(edition, works):
            return content
        logger.warning("%s: its markup is not kept", edition.file)
    return new_tei(resolutions)


def write_tei_text(resolutions: Sequence[Resolution]) -> str:
    """The user's own file is declared as UTF-8 here, in which a string will be saved."""
    output = write_tei(resolutions)
    if isinstance(output, str):
        return output
    source = TeiSource.of(resolutions[0].document)
    assert source
    text = output.decode(source.edition.encoding).removeprefix("\ufeff")
    return _OTHER_ENCODING.sub(r"\1UTF-8", text)


def _insert_labels(edition: Edition, results: Mapping[int, Sequence[Resolution]]) -> bytes | None:
    """`results` go by the number of their work. None if one of them has another text."""
    markup = _without_labels(edition, results)
    splice, works = _LabelEdits(markup), works_in(markup.root)
    for number, own in results.items():
        flow = ReadingText(works[number])
        if not all(flow.text.startswith(r.document.text, r.document.offset) for r in own):
            return None
        splice.add(works[number], flow, own)
        if count := sum(_is_widened(flow, m) for result in own for m in result.mentions):
            cause = (
                "begin or end within an XML entity or an element such as <w>, which is marked whole"
            )
            logger.warning("%s: %d mentions %s", edition.file, count, cause)
    return _edited(markup.content, splice.edits).encode(edition.encoding, "xmlcharrefreplace")


class _LabelEdits:
    def __init__(self, markup: XmlTree) -> None:
        self._markup, self._people = markup, People(markup.root)
        self._declared = {element.id for element in markup.root.descendants() if element.id}
        # A pointer that leads nowhere must not come to lead to one of our people by chance.
        self._ids = Ids([*self._declared, *_LOCAL_POINTER.findall(markup.content)])
        self.edits: list[Edit] = []

    def add(self, work: Element, flow: ReadingText, results: Sequence[Resolution]) -> None:
        parts, by_name = list(self._people.parts(work, flow)), self._people.by_name(work)
        tagged = own_references(flow)
        references: list[Reference] = []
        listed: list[tuple[str, Entity]] = []
        given: set[str] = set()
        for result in results:
            known = known_pointers(result, parts, tagged, by_name)
            for entity in result.entities:
                pointer = known.get(entity.id)
                if pointer is None or pointer in given:
                    pointer = "#" + self._ids.new(f"e{entity.id}")
                given.add(pointer)
                if _LOCAL_POINTER.fullmatch(pointer) and pointer[1:] not in self._declared:
                    self._declared.add(pointer[1:])
                    listed.append((pointer[1:], entity))
                references += (Reference(pointer, _stretches(flow, m)) for m in entity.mentions)
        self.edits += map(self._outside_cdata, rs_tags(references, self._ids, work.prefix))
        if listed:
            lines = list_person(listed, results[0].document.name, work.prefix)
            self.edits.append(_list_in_header(self._markup.content, work, lines))

    def _outside_cdata(self, tag: Edit) -> Edit:
        sections = self._markup.cdata
        after = bisect_right(sections, tag.start, key=lambda section: section.start)
        if after and tag.start in sections[after - 1]:
            return replace(tag, text=_OUT_OF_CDATA + tag.text + _INTO_CDATA)
        return tag


def _spans(mention: Mention) -> list[Span]:
    offset = mention.document.offset
    return [(start + offset, end + offset) for start, end in parts_of(mention)]


def _stretches(flow: ReadingText, mention: Mention) -> list[Span]:
    return [stretch for span in _spans(mention) for stretch in _markup_spans(flow, span)]


def _is_widened(flow: ReadingText, mention: Mention) -> bool:
    return any(_cuts_sealed_element(flow, span) for span in _spans(mention))


def _without_labels(edition: Edition, numbers: Iterable[int]) -> XmlTree:
    """The file as it was before an earlier run labelled these works."""
    markup = XmlTree(edition.content, edition.file)
    works = works_in(markup.root)
    ours = (each for number in numbers for each in works[number].descendants() if is_ours(each))
    edits = [edit for element in ours for edit in _removals(markup.content, element)]
    if not edits:
        return markup
    logger.info("%s: the new labels take the place of an earlier result", edition.file)
    return XmlTree(_edited(markup.content, edits), edition.file)


def _removals(content: str, element: Element) -> Iterator[Edit]:
    if element.name == "listPerson":
        parent = element.parent
        # These two may not be empty.
        if parent and parent.name in ("particDesc", "standOff") and len(parent.elements()) == 1:
            element = parent
        yield Edit(_space_before(content, element.start), element.end, "")
    elif element.name == "rs" and (inner := element.content) is not None:
        for start, end in ((element.start, inner.start), (inner.stop, element.end)):
            if content.endswith(_OUT_OF_CDATA, 0, start) and content.startswith(_INTO_CDATA, end):
                yield Edit(start - len(_OUT_OF_CDATA), end + len(_INTO_CDATA), "")
            else:
                yield Edit(start, end, "")


def _edited(content: str, edits: Iterable[Edit]) -> str:
    return "".join(kept + added for kept, added in apply_edits(content, edits))


def _markup_spans(flow: ReadingText, span: Span) -> list[Span]:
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


def _cuts_sealed_element(flow: ReadingText, span: Span) -> bool:
    """Whether the text begins or ends within a sealed element or the value of an entity."""
    runs = flow.runs_in(span)
    for run in (*runs[:1], *runs[-1:]):
        wholes: list[Element | Run] = [e for e in run.parent.ancestors() if e.name in SEALED]
        if not run.literal:
            wholes.append(run)
        for whole in wholes:
            start, end = flow.span_of(whole) or span
            if start < span[0] or span[1] < end:
                return True
    return False


def _taken_whole(flow: ReadingText, run: Run, span: Span) -> Element | None:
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


def _list_in_header(content: str, work: Element, lines: Sequence[str]) -> Edit:
    """Into the header's <particDesc>, which is added if there is none that takes a list."""
    header = next((each for each in work.elements("teiHeader") if each.elements("fileDesc")), None)
    if header is None:
        text = work.elements("text")[0]
        standing_off = wrap_in_elements(lines, f"{work.prefix}standOff")
        return _inserted(content, _space_before(content, text.start), text.start, standing_off)
    profiles = [each for each in header.elements("profileDesc") if each.content is not None]
    lists = [
        each
        for profile in profiles
        for each in profile.elements("particDesc")
        if each.content is not None and not each.elements("p", "ab")
    ]
    missing = [] if lists else ["particDesc"] if profiles else ["profileDesc", "particDesc"]
    lines = wrap_in_elements(lines, *(work.prefix + name for name in missing))
    if parent := next(iter(lists or profiles), None):
        end_tag = content.rindex("<", 0, parent.end)
        indented = [f"  {line}" for line in lines]
        return _inserted(content, _space_before(content, end_tag), parent.start, indented)
    last = [each for each in header.elements() if each.name != "revisionDesc"][-1]
    return _inserted(content, last.end, last.start, lines)


def _space_before(content: str, at: int) -> int:
    """Where the white space begins that ends there."""
    while content[at - 1] in _SPACE:
        at -= 1
    return at


def _inserted(content: str, at: int, model: int, lines: Sequence[str]) -> Edit:
    """With the line end and indent that stand before `model`, or in one line if there are none."""
    indent = _LAST_INDENT.search(content, _space_before(content, model), model)
    return Edit(at, at, "".join(indent[0] + line if indent else line.lstrip() for line in lines))
