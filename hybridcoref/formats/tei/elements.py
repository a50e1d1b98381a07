"""A TEI file as a tree that knows where each part stands in the file, and what its elements mean.

lxml knows only lines, and labels can be added without other change only at exact places.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from hybridcoref.core.errors import InputError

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
_WORD = re.compile(r"[^\W\d]{2}")


def is_text(element: Element) -> bool:
    """Whether it belongs to the work. A <ref> without a word in it is the mark of a note."""
    if element.name in DIVISIONS:
        return element.attributes.get("type", "").lower() not in _NO_TEXT_DIVISIONS
    if element.name == "ref":
        return bool(_WORD.search(element.text()))
    return element.name not in _NO_TEXT


def is_ours(element: Element) -> bool:
    return element.attributes.get("resp", "").startswith(AUTHOR)


def works_in(root: Element) -> list[Element]:
    """Each <TEI> that has a text, in the order of the file."""
    own = [root] if root.name in WORKS and root.elements("text") else []
    return own + [work for child in root.elements(*WORKS, *CORPORA) for work in works_in(child)]
