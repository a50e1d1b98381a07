"""The text that a reader sees in HTML, with its headings. EPUB and Word files come this way too."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from lxml import etree

from hybridcoref.core.document import Passage
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.plain import read_plain

Element = etree._Element


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | _names(
    "p div section article main header footer aside blockquote center address pre hr ul ol li dl"
    " dt dd table caption tr details summary"
)
_NO_TEXT = _names(
    "head title script style noscript template nav figcaption svg math iframe object button select"
    " textarea del rt rp"
)
# In `class`, `role` or `epub:type`, as publishers, Project Gutenberg and Wikisource have them.
_APPARATUS = _names(
    "footnote footnotes endnote endnotes rearnote rearnotes noteref fnanchor reference references"
    " pagebreak pagenum pagenumber pageno pageref toc navigation caption transnote noprint"
    " footnote-ref footnoteref fnref sdfootnoteanc ws-noexport mw-editsection"
)
_LINES = _names("line verse-line")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\s*(?:\[\w{1,3}\]|\(?\d{1,3}\)|[*†]+\)?)\s*")
_SPACE = re.compile(r"[ \t\r\n\f]+")
_EMPTY_LINE = re.compile(r"\n\s*\n")
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_heading: bool = False


def read_html(
    content: str, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    return [document_of(paragraphs_in(content, file), file, name)]


def document_of(paragraphs: Iterable[Paragraph], file: str, name: str) -> Resolution:
    """An empty line parts the paragraphs. Where no chapters are marked, they are found by look."""
    texts, marked, offset = [], [], 0
    for paragraph in paragraphs:
        if paragraph.is_heading:
            label = " ".join(paragraph.text.split())
            marked.append(Passage(offset, offset + len(paragraph.text), label))
        texts.append(paragraph.text)
        offset += len(paragraph.text) + len("\n\n")
    document = read_plain("\n\n".join(texts), file, name)
    headings = _outside(marked, document.skipped)
    if len(headings) < 2:  # One alone is the book's title.
        headings += _outside(document.headings, headings)
    return Resolution(replace(document, headings=sorted(headings, key=lambda each: each.start)))


def _outside(passages: Sequence[Passage], others: Sequence[Passage]) -> list[Passage]:
    return [
        each
        for each in passages
        if not any(other.start < each.end and each.start < other.end for other in others)
    ]


def paragraphs_in(
    content: str, file: str, titles: Mapping[str, str] | None = None
) -> list[Paragraph]:
    """`titles` are those of a table of contents, by the id they point at; "" is the top."""
    root = parse_html(content, file)
    if root is None:
        return []
    mains = root.findall(".//main")
    flow = _Flow(titles or {})
    walk = etree.iterwalk(mains[0] if len(mains) == 1 else root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            flow.leave(element)
        elif _is_text(element):
            flow.enter(element)
        else:
            walk.skip_subtree()
    flow.end_paragraph()
    return flow.paragraphs


def parse_html(content: str, file: str) -> Element | None:
    """The root, if there is any element or text. Nothing that the page links to is loaded."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # A browser reads on after these tags, as in files that were joined.
    content = re.sub(r"</(?:body|html)\s*>", "", content, flags=re.IGNORECASE)
    root: Element | None = etree.fromstring(content.encode(errors="replace"), parser)
    for error in parser.error_log.filter_from_fatals():
        cause = f"its HTML cannot be read to the end ({error.message.partition(',')[0].strip()})"
        raise InputError(file, f"{cause}; save it as plain text", error.line)
    return root


def _kinds(element: Element) -> set[str]:
    values = " ".join(element.get(key, "") for key in ("class", "role", "epub:type"))
    return {value.removeprefix("doc-") for value in values.lower().split()}


def _is_text(element: Element) -> bool:
    if element.tag in _NO_TEXT or element.get("hidden") is not None:
        return False
    if element.tag in ("html", "body") and not element.get("epub:type"):
        return True  # Their classes style the page, and say nothing of what it holds.
    if _kinds(element) & _APPARATUS or _HIDDEN.search(element.get("style", "")):
        return False
    return not _is_note_mark(element)


def _is_note_mark(element: Element) -> bool:
    """A link that is raised, or reads `[1]` or `*)`."""
    if element.tag == "sup":
        return element.find(".//a[@href]") is not None
    if element.tag != "a" or element.get("href") is None:
        return False
    words = "".join(map(str, element.itertext()))
    is_raised = element.find("sup") is not None and len(words.strip()) <= 3
    return is_raised or bool(_NOTE_MARK.fullmatch(words))


class _Flow:
    """Collects the paragraphs, while the elements are entered and left in the file's order."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        self.paragraphs: list[Paragraph] = []
        self._titles, self._awaited_title = titles, titles.get("", "")
        self._pieces: list[str] = []
        self._open: list[Element] = []
        self._headings = self._preformatted = 0  # how many such elements are open

    def enter(self, element: Element) -> None:
        self._note_edge(element, "„")
        self._open.append(element)
        self._headings += element.tag in _HEADINGS
        self._preformatted += element.tag == "pre"
        if anchor := element.get("id") or element.get("name"):
            self._awaited_title = self._titles.get(anchor, self._awaited_title)
        if element.tag == "br":
            self._pieces.append("\n")
        elif element.tag == "img" and len(initial := element.get("alt", "")) == 1:
            self._add(initial if initial.isupper() else "")  # an ornamented first letter
        self._add(element.text)

    def leave(self, element: Element) -> None:
        if self._open and self._open[-1] is element:
            self._note_edge(element, "“")
            self._open.pop()
            self._headings -= element.tag in _HEADINGS
            self._preformatted -= element.tag == "pre"
        elif element.tag in _BLOCKS:
            self.end_paragraph()
        if self._open:
            self._add(element.tail)

    def end_paragraph(self) -> None:
        """Two line breaks end one too."""
        text, self._pieces = "".join(self._pieces), []
        for part in [text] if self._headings else _EMPTY_LINE.split(text):
            lines = (re.sub(" +", " ", line).strip() for line in part.split("\n"))
            if words := "\n".join(filter(None, lines)):
                is_heading = self._headings > 0 or _is_title(words, self._awaited_title)
                self.paragraphs.append(Paragraph(words, is_heading))
                self._awaited_title = ""

    def _note_edge(self, element: Element, quotation_mark: str) -> None:
        if element.tag in _BLOCKS and not _kinds(element) & _LINES:
            if not self._headings or element.tag in _HEADINGS:
                self.end_paragraph()
            else:
                self._end_line()
        elif element.tag in _BLOCKS:
            self._end_line()
        elif element.tag in ("td", "th"):
            self._pieces.append(" ")
        elif element.tag == "q":
            self._pieces.append(quotation_mark)

    def _end_line(self) -> None:
        if not "".join(self._pieces[-3:]).rstrip(" ").endswith("\n"):
            self._pieces.append("\n")

    def _add(self, text: str | None) -> None:
        if text:
            self._pieces.append(text if self._preformatted else _SPACE.sub(" ", text))


def _is_title(paragraph: str, entry: str) -> bool:
    """An entry of the contents may have more than the heading, or less: *3. Der Brief*."""
    if not entry or len(paragraph) > _LONGEST_TITLE:
        return False
    shorter, longer = sorted(
        (re.findall(r"\w+", each.casefold()) for each in (paragraph, entry)), key=len
    )
    return bool(shorter) and set(shorter) <= set(longer)
