"""The text that a reader sees in a TEI file, with the way back to its exact place in the markup.

The tree is our own: lxml knows only lines, and labels can be added without other change only at
exact places. Spaces have to be inferred between the <w> and <pc> of a tokenised edition, and at
page breaks.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from xml.parsers import expat

from hybridcoref.core.errors import InputError
from hybridcoref.formats.labels import Span
from hybridcoref.text.marks import CLOSING, OPENING, normalise_marks

_TAG = re.compile(r"""<(?:[^>"']+|"[^"]*"|'[^']*')*+>""")
_DEEPEST = 200


@dataclass(eq=False, slots=True)
class Element:
    """`start..end` holds its tags too, and `content` lies between them, unless it is `<empty/>`."""

    name: str
    prefix: str
    attributes: dict[str, str]
    parent: "Element | None" = field(repr=False)
    start: int
    end: int
    content: range | None = None
    children: "list[Element | Characters]" = field(default_factory=list, repr=False)

    @property
    def id(self) -> str | None:
        return self.attributes.get("xml:id") or self.attributes.get("id")

    def elements(self, *names: str) -> "list[Element]":
        """Its child elements; only those of the given names, if any."""
        found = (child for child in self.children if isinstance(child, Element))
        return [child for child in found if not names or child.name in names]

    def descendants(self) -> "Iterator[Element]":
        """Itself and all elements in it, in the order of the file."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.elements())

    def ancestors(self) -> "Iterator[Element]":
        """Itself, its parent, and so on up to the root."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def text(self) -> str:
        return "".join(c.text if isinstance(c, Characters) else c.text() for c in self.children)


@dataclass(frozen=True, slots=True)
class Characters:
    """Text within one line. What an entity or character reference stands for is not `literal`."""

    text: str
    start: int
    end: int
    literal: bool


class XmlTree:
    """A well-formed file, whose entities `xml_file.parse_xml` has found harmless."""

    def __init__(self, content: str, file: str) -> None:
        self.content, self._file = content, file
        self.cdata: list[range] = []
        self._data, self._byte, self._offset = content.encode(), 0, 0
        self._open = [Element("", "", {}, None, 0, len(content))]
        self._cdata_start: int | None = None
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.StartCdataSectionHandler = self._start_cdata
        parser.EndCdataSectionHandler = self._end_cdata
        try:
            parser.Parse(self._data, True)
        except expat.ExpatError as error:
            cause = f"not well-formed XML: {expat.ErrorString(error.code)}"
            raise InputError(file, cause, error.lineno) from error
        self.root = self._open[0].elements()[0]
        self.root.parent = None

    def _here(self) -> int:
        """Expat counts bytes. Within an entity, it stays at the reference."""
        byte = self._parser.CurrentByteIndex
        self._offset += len(self._data[self._byte : byte].decode())
        self._byte = byte
        return self._offset

    def _past(self, start: int) -> int:
        """The end of the tag or reference that begins there."""
        tag = _TAG.match(self.content, start)
        return tag.end() if tag else self.content.index(";", start) + 1

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > _DEEPEST:
            cause = f"elements are nested deeper than the limit of {_DEEPEST}"
            raise InputError(self._file, cause, self._parser.CurrentLineNumber)
        prefix, colon, local = name.rpartition(":")
        start, parent = self._here(), self._open[-1]
        element = Element(local, prefix + colon, attributes, parent, start, self._past(start))
        parent.children.append(element)
        self._open.append(element)

    def _end(self, _: str) -> None:
        element = self._open.pop()
        if not self.content.endswith(("/>", ";"), 0, element.end):
            element.content = range(element.end, self._here())
            element.end = self._past(element.content.stop)

    def _characters(self, text: str) -> None:
        start = self._here()
        literal = self._cdata_start is not None or self.content[start] != "&"
        end = start + len(text) if literal else self._past(start)
        self._open[-1].children.append(Characters(text, start, end, literal))

    def _start_cdata(self) -> None:
        if self.content[self._here()] != "&":
            self._cdata_start = self._offset + len("<![CDATA[")

    def _end_cdata(self) -> None:
        if self._cdata_start is not None:
            self.cdata.append(range(self._cdata_start, self._here() + 1))
        self._cdata_start = None


NAMESPACE = "http://www.tei-c.org/ns/1.0"
# The `resp` of all that we add: who wrote it, and in which version of the format.
AUTHOR, VERSION = "hybridcoref:", "1"
SIGNATURE = f'resp="{AUTHOR}{VERSION}"'

WORKS, CORPORA = frozenset("TEI TEI.2".split()), frozenset("teiCorpus teiCorpus.2".split())
DIVISIONS = frozenset(
    "text front body back group div div0 div1 div2 div3 div4 div5 div6 div7".split()
)
PARAGRAPHS = DIVISIONS | frozenset(
    "p ab head lg sp spGrp speaker stage u list item table row opener closer salute signed dateline"
    " byline postscript epigraph argument trailer floatingText set prologue epilogue".split()
)
LINES = frozenset("l cell addrLine".split())
# Elements that hold text, and cannot hold an <rs>.
SEALED = frozenset(
    "w m c pc g ex am idno ident code att gi tag val altIdent locus geo postBox postCode dim"
    " depth height width dimensions measureGrp msName collection institution repository"
    " oRef pRef".split()
)
# Of the children of such an element one is read: one of these, or else the first.
ALTERNATIVES = {"choice": ("corr", "reg", "expan", "ex"), "app": ("lem",), "subst": ("add",)}
REFERENCES = frozenset("rs persName name".split())

_NO_TEXT = frozenset(
    "note noteGrp fw figure formula del surplus gap metamark index desc witDetail wit interp"
    " interpGrp spanGrp fs castList titlePage listPerson listPlace listBibl listWit".split()
)
_NO_TEXT_DIVISIONS = frozenset("notes contents toc index titlepage imprint advertisement".split())
_TWO_LETTERS = re.compile(r"[^\W\d]{2}")


def is_text(element: Element) -> bool:
    """Whether it belongs to the work. A <ref> without a word in it is the mark of a note."""
    if element.name in DIVISIONS:
        return element.attributes.get("type", "").lower() not in _NO_TEXT_DIVISIONS
    if element.name == "ref":
        return bool(_TWO_LETTERS.search(element.text()))
    return element.name not in _NO_TEXT


def is_ours(element: Element) -> bool:
    return element.attributes.get("resp", "").startswith(AUTHOR)


def works_in(root: Element) -> list[Element]:
    """Each <TEI> that has a text, in the order of the file."""
    own = [root] if root.name in WORKS and root.elements("text") else []
    return own + [work for child in root.elements(*WORKS, *CORPORA) for work in works_in(child)]


_WORDS_OR_SPACE = re.compile(r"(\S+(?: \S+)*)|\s+")
_HYPHENATED = re.compile(r"[^\W\d][-¬⸗‐\xad]$")
_AFTER_OMISSION = re.compile(r"(?:und|oder|[sſ]owie)\b")  # *Ein- und Ausgang*
_UNDECIDED = "\0"
_START, _OFFSET = attrgetter("start"), attrgetter("offset")

_CLINGS_LEFT = re.compile(rf"[.,;:!?)\]{CLOSING}](?!\.\.)")
_CLINGS_RIGHT = f"([{OPENING}"

_WORD = re.compile(r"\w+")
_LAST_WORD, _FIRST_WORD = re.compile(r"\w*$"), re.compile(r"\w*")
_LONGEST_WORD = 50


@dataclass(slots=True)
class Run:
    """Words that stand at `start..end` in the markup, and at `offset` in the text.

    `gap` comes before them. Runs of one `block` have no paragraph or verse end between them.
    `token` is the outermost <w> or <pc> around them.
    """

    text: str
    start: int
    end: int
    literal: bool
    parent: Element
    block: int
    token: Element | None
    gap: str = ""
    is_after_break: bool = False
    offset: int = 0


class ReadingText:
    """Single spaces part the words, and empty lines the paragraphs."""

    def __init__(self, work: Element) -> None:
        self.runs: list[Run] = []
        self.elements: list[Element] = []
        self._block = 0
        self._pending: set[str] = set()
        self._sentence_end = -1  # the number of runs when the last <s> closed
        for text in work.elements("text"):
            self._read(text, None)
        self._decide_page_breaks()
        self._part_tokens()
        self.text = self._laid_out()

    def span_of(self, element: Element | Run) -> Span | None:
        """Where an element's words are in the text; None if it has none there."""
        first, stop = (
            bisect_left(self.runs, at, key=_START) for at in (element.start, element.end)
        )
        if first == stop:
            return None
        last = self.runs[stop - 1]
        return self.runs[first].offset, last.offset + len(last.text)

    def runs_in(self, span: Span) -> list[Run]:
        first = bisect_right(self.runs, span[0], key=lambda run: run.offset + len(run.text))
        return self.runs[first : bisect_left(self.runs, span[1], key=_OFFSET)]

    def _laid_out(self) -> str:
        """The text. Each run is told its offset in it."""
        length = 0
        for run in self.runs:
            run.offset = length + len(run.gap)
            length = run.offset + len(run.text)
        return "".join(run.gap + run.text for run in self.runs)

    def _read(self, element: Element, token: Element | None) -> None:
        if token is None and _is_token(element):
            token = element
        if element.name == "s" and self._sentence_end == len(self.runs):
            self._pending.add("space")
        if element.name in ("lb", "pb", "cb", "space"):
            self._note_break(element)
        self._note_edge(element)
        if is_text(element):
            self.elements.append(element)
            for child in _chosen(element):
                if isinstance(child, Element):
                    self._read(child, token)
                else:
                    self._add(child, element, token)
        self._note_edge(element)
        if element.name == "s":
            self._sentence_end = len(self.runs)

    def _note_edge(self, element: Element) -> None:
        if element.name in PARAGRAPHS or element.name in LINES:
            self._block += 1
            self._pending.add("paragraph" if element.name in PARAGRAPHS else "line")

    def _note_break(self, element: Element) -> None:
        breaks = element.attributes.get("break")
        if breaks == "no":
            self._pending.add("within word")
        elif element.name == "space":
            self._pending.add("space")
        else:
            self._pending.add("line" if breaks == "yes" or element.name == "lb" else "page")

    def _add(self, characters: Characters, parent: Element, token: Element | None) -> None:
        for found in _WORDS_OR_SPACE.finditer(characters.text):
            if not found[1]:
                self._pending.add("space")
                continue
            start, end = characters.start, characters.end
            if characters.literal:
                start, end = start + found.start(), start + found.end()
            if self.runs and self.runs[-1].token is not token:
                self._note_token_edge(self.runs[-1].token, token)
            gap = self._gap_before(found[1]) if self._pending and self.runs else ""
            run = Run(found[1], start, end, characters.literal, parent, self._block, token, gap)
            run.is_after_break = bool(self._pending)
            self.runs.append(run)
            self._pending.clear()

    def _note_token_edge(self, before: Element | None, after: Element | None) -> None:
        if _are_joined(before, after):
            self._pending.discard("space")
            if self._pending:
                self._pending.add("within word")
        elif before and after and self._pending == {"page"}:
            self._pending.add("line")

    def _gap_before(self, words: str) -> str:
        pending = self._pending
        if "paragraph" in pending:
            return "\n\n"
        tail = "".join(run.gap + run.text[-2:] for run in self.runs[-2:])
        is_hyphenated = pending != {"space"} and _HYPHENATED.search(tail)
        if "within word" in pending or (is_hyphenated and not _AFTER_OMISSION.match(words)):
            if is_hyphenated and (words[0].islower() or tail[-2].isupper() or tail[-1] in "¬\xad"):
                self._drop_hyphen()
            return ""
        return _UNDECIDED if pending == {"page"} and not is_hyphenated else " "

    def _drop_hyphen(self) -> None:
        run = self.runs[-1]
        run.text = run.text[:-1]
        run.end -= run.literal
        if not run.text:
            self.runs.pop()

    def _part_tokens(self) -> None:
        """Spaces between the tokens that touch in the markup, though nothing joins them."""
        words, marks, spaced_words = [], [], 0
        for before, run in pairwise(self.runs):
            if before.token is run.token or _are_joined(before.token, run.token):
                continue
            are_words = _is_word(before) and _is_word(run)
            if run.gap:
                spaced_words += are_words
            elif run.is_after_break:
                continue
            elif not are_words:
                marks.append(run)
            elif before.token and run.token:
                words.append(run)
        for run in words:
            run.gap = " "
        if len(words) <= spaced_words:  # The edition has spaces, and means it where it has none.
            return
        for run in marks:
            run.gap = " "
        if not any(run.token and "join" in run.token.attributes for run in self.runs):
            text = self._laid_out()
            spaces = [run.offset - 1 for run in marks]
            for run, clings in zip(marks, _omitted_spaces(text, spaces), strict=True):
                run.gap = "" if clings else " "

    def _decide_page_breaks(self) -> None:
        pages = "".join(run.gap + run.text for run in self.runs).split(_UNDECIDED)
        undecided = (run for run in self.runs if run.gap == _UNDECIDED)
        for run, gap in zip(undecided, _page_break_gaps(pages), strict=True):
            run.gap = gap


def _is_word(run: Run) -> bool:
    """Outside a token, marks and words may be in one run."""
    return any(map(str.isalnum, run.token.text())) if run.token else run.text.isalnum()


def _chosen(element: Element) -> list[Element | Characters]:
    if element.name in ALTERNATIVES:
        return [*(element.elements(*ALTERNATIVES[element.name]) or element.elements())[:1]]
    return element.children


def _is_token(element: Element) -> bool:
    """Older editions have <c> for a mark, which is also the tag of a letter or a space."""
    if element.name == "c":
        return bool(re.fullmatch(r"[^\w\s]+", element.text()))
    return element.name in ("w", "pc")


def _are_joined(before: Element | None, after: Element | None) -> bool:
    """Whether their attributes say that no space parts them. None is text outside any token."""
    left, right = (each.attributes if each else {} for each in (before, after))
    return (
        left.get("join") in ("right", "both")
        or right.get("join") in ("left", "both", "overlap")
        or (left.get("part") in ("I", "M") and right.get("part") in ("M", "F"))
    )


def _omitted_spaces(text: str, spaces: Sequence[int]) -> list[bool]:
    """For each of these spaces, whether a printer would leave it out, as before a comma."""
    marked = normalise_marks(text)
    return [
        marked[at - 1] in _CLINGS_RIGHT or bool(_CLINGS_LEFT.match(marked, at + 1)) for at in spaces
    ]


def _page_break_gaps(pages: Sequence[str]) -> list[str]:
    """For each break a space or nothing.

    TEI says nothing, but some editions drop the space there. They show it by *seit|Jahren*, and
    then two words stay two if the text knows each of them, and does not know them as one.
    """
    breaks = [(a[-_LONGEST_WORD:], b[:_LONGEST_WORD]) for a, b in pairwise(pages)]
    plain = [_plainly_parts(*sides) for sides in breaks]
    if not any(plain):
        return [""] * len(breaks)
    uses = Counter(word for page in pages for word in _WORD.findall(page))

    def are_two_words(before: str, after: str) -> bool:
        left, right = _LAST_WORD.findall(before)[0], _FIRST_WORD.findall(after)[0]
        return uses[left] > 1 and uses[right] > 1 and not uses[left + right]

    return [
        " " if parts or are_two_words(*sides) else ""
        for parts, sides in zip(plain, breaks, strict=True)
    ]


def _plainly_parts(before: str, after: str) -> bool:
    last, first = before[-1], after[0]
    return (last.islower() and first.isupper()) or (last in ",;:.!?" and first.isalpha())
