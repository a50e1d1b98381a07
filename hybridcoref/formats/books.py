"""The text that a reader sees in HTML, and in EPUB and Word files, which are read as HTML."""

import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from urllib.parse import unquote, urldefrag
from zipfile import BadZipFile, ZipFile

from lxml import etree

from hybridcoref.core.document import Passage
from hybridcoref.core.errors import MEGABYTE, InputError, first_line, most_unpacked_bytes
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.input_file import decode, parse_xml
from hybridcoref.formats.plain import read_plain

Element = etree._Element

_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
_STYLES = "word/styles.xml"
_WORD_HEADING = re.compile("heading ([1-6])", re.IGNORECASE)
_PAGES = ("application/xhtml+xml", "text/html")
# What a damaged archive raises, or one that has a password or a rare compression.
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
# In mammoth's notation, in which `!` leaves a paragraph out. Headings need no entry.
_WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='toc '] => !
p[style-name='TOC Heading'] => !
p[style-name='caption'] => !
"""


_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS | frozenset(
    "p div section article main header footer aside blockquote center address pre hr ul ol li dl"
    " dt dd table caption tr details summary".split()
)
_NO_TEXT = frozenset(
    "head title script style noscript template nav figcaption svg math iframe object button select"
    " textarea del rt rp".split()
)
# In `class`, `role` or `epub:type`, as publishers, Project Gutenberg and Wikisource have them.
_APPARATUS = frozenset(
    "footnote footnotes endnote endnotes rearnote rearnotes noteref fnanchor reference references"
    " pagenum pagenumber pageno pageref toc navigation caption transnote noprint"
    " footnote-ref footnoteref fnref sdfootnoteanc ws-noexport mw-editsection".split()
)
_PAGE_NUMBER = re.compile(r"\W*+(?:(?:[^\W\d]{1,5}\W++)?(?:\w?\d+\w?|[ivxlc]+)\W*)?", re.IGNORECASE)
_LINES = frozenset("line verse-line".split())
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\s*(?:\[\w{1,3}\]|\(?\d{1,3}\)|[*†]+\)?)\s*")
_SPACE = re.compile(r"[ \t\r\n\f]+")
_EMPTY_LINE = re.compile(r"\n\s*\n")
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class Paragraph:
    """`level` is 2 for an <h2>, and 0 for a heading that only the table of contents shows."""

    text: str
    is_heading: bool = False
    level: int = 0


def read_html(content: str, file: str, name: str) -> list[Resolution]:
    return [_document_of(_html_paragraphs(content, file), file, name)]


def _document_of(paragraphs: Iterable[Paragraph], file: str, name: str) -> Resolution:
    """An empty line parts the paragraphs. Where no chapters are marked, they are found by look."""
    texts, marked, offset = [], [], 0
    for paragraph in paragraphs:
        if paragraph.is_heading:
            label = " ".join(paragraph.text.split())
            marked.append(Passage(offset, offset + len(paragraph.text), label, paragraph.level))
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


def _html_paragraphs(
    content: str, file: str, titles: Mapping[str, str] | None = None
) -> list[Paragraph]:
    """`titles` are those of a table of contents, by the id they point at; "" is the top."""
    root = _parse_html(content, file)
    if root is None:
        return []
    mains = root.findall(".//main")
    flow = _ParagraphCollector(titles or {})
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


def _parse_html(content: str, file: str) -> Element | None:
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
    return not (_is_page_break(element) or _is_note_mark(element))


def _is_page_break(element: Element) -> bool:
    """The same class is given to a chapter or paragraph that is to start on a new page."""
    if "pagebreak" not in _kinds(element) or element.tag in _HEADINGS:
        return False
    return bool(_PAGE_NUMBER.fullmatch("".join(map(str, element.itertext()))))


def _is_note_mark(element: Element) -> bool:
    """A link that is raised, or reads `[1]` or `*)`."""
    if element.tag == "sup":
        return element.find(".//a[@href]") is not None
    if element.tag != "a" or element.get("href") is None:
        return False
    words = "".join(map(str, element.itertext()))
    is_raised = element.find("sup") is not None and len(words.strip()) <= 3
    return is_raised or bool(_NOTE_MARK.fullmatch(words))


class _ParagraphCollector:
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
                self.paragraphs.append(Paragraph(words, is_heading, self._level()))
                self._awaited_title = ""

    def _level(self) -> int:
        tags = (str(each.tag) for each in self._open if each.tag in _HEADINGS)
        return int(next(tags)[1]) if self._headings else 0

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


def read_book(data: bytes, file: str, name: str) -> list[Resolution]:
    try:
        with ZipFile(BytesIO(data)) as archive:
            limit = most_unpacked_bytes(len(data))
            if sum(each.file_size for each in archive.infolist()) > limit:
                cause = f"unpacks to more than {limit // MEGABYTE} MB, the limit for its size"
                raise InputError(file, cause)
            members = archive.namelist()
            if _CONTAINER in members:
                paragraphs = list(_Epub(archive, file).paragraphs())
            elif any(member.startswith("word/") for member in members):
                paragraphs = _word_paragraphs(data, file, _heading_styles(archive, file))
            else:
                advice = "unpack it or, if it is a document, save it as .docx or plain text"
                raise InputError(file, f"a ZIP archive, but neither EPUB nor Word; {advice}")
    except _ZIP_ERRORS as error:
        raise InputError(file, f"cannot be unpacked ({first_line(error)})") from error
    return [_document_of(paragraphs, file, name)]


def _heading_styles(archive: ZipFile, file: str) -> str:
    """In mammoth's notation, the author's own styles that are based on one of Word's headings."""
    if _STYLES not in archive.namelist():
        return ""
    styles = parse_xml(archive.read(_STYLES), f"{file}: {_STYLES}").findall("{*}style")
    by_id = {_word_value(style, "styleId"): style for style in styles}
    entries = []
    for style in styles:
        names: list[str] = []  # its own, and then those that it is based on
        base: Element | None = style
        while base is not None and (name := _word_value(base.find("{*}name"))) not in names:
            names.append(name)
            base = by_id.get(_word_value(base.find("{*}basedOn")))
        if heading := next(filter(None, map(_WORD_HEADING.fullmatch, names)), None):
            quoted = re.sub(r"['\\]", r"\\\g<0>", names[0])
            entries.append(f"p[style-name='{quoted}'] => h{heading[1]}:fresh")
    return "\n".join(entries)


def _word_value(element: Element | None, key: str = "val") -> str:
    return "" if element is None else element.get(f"{{{etree.QName(element).namespace}}}{key}", "")


def _word_paragraphs(data: bytes, file: str, heading_styles: str) -> list[Paragraph]:
    """With tracked changes accepted, and without notes, comments and pictures."""
    import mammoth

    try:
        converted = mammoth.convert_to_html(
            BytesIO(data),
            style_map=_WORD_STYLES + heading_styles,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
            transform_document=lambda document: document.copy(children=_without_notes(document)),
        )
    except Exception as error:  # It has no errors of its own.
        raise InputError(file, f"a damaged Word file ({first_line(error)})") from error
    return _html_paragraphs(converted.value, file)


def _without_notes(element: object) -> list[object]:
    """The children of one of mammoth's elements. It writes only the notes that have a mark."""
    from mammoth.documents import NoteReference

    return [
        child.copy(children=_without_notes(child)) if hasattr(child, "children") else child
        for child in getattr(element, "children", [])
        if not isinstance(child, NoteReference)
    ]


class _Epub:
    """An EPUB 2 or 3. Its package file lists the `items`, and their order in its spine."""

    def __init__(self, archive: ZipFile, file: str) -> None:
        self._archive, self._file = archive, file
        rootfile = self._xml(_CONTAINER).find(".//{*}rootfile")
        if rootfile is None:
            raise InputError(file, f"a damaged EPUB: {_CONTAINER} names no package file")
        self._package_file = rootfile.get("full-path", "")
        self._package = self._xml(self._package_file)
        self._items = {each.get("id"): each for each in self._package.iter("{*}item")}

    def paragraphs(self) -> Iterator[Paragraph]:
        pages = list(self._pages())
        if _ENCRYPTION in self._archive.namelist():
            # Fonts may be scrambled in a book that is free to read.
            references = self._xml(_ENCRYPTION).iter("{*}CipherReference")
            if any(unquote(each.get("URI", "")) in pages for each in references):
                raise InputError(self._file, "is copy-protected (DRM); use an edition without it")
        titles = self._titles()
        for page in pages:
            place = f"{self._file}: {page}"
            yield from _html_paragraphs(decode(self._read(page), place), place, titles[page])

    def _pages(self) -> Iterator[str]:
        """In reading order, less the contents, and the notes and others that stand outside it."""
        guide = self._package.iter("{*}reference")
        contents = [each.get("href") for each in guide if each.get("type") == "toc"]
        for entry in self._package.iter("{*}itemref"):
            if (item := self._items.get(entry.get("idref"))) is None:
                cause = f"a damaged EPUB: it lacks the chapter {entry.get('idref')!r}"
                raise InputError(self._file, cause)
            is_apart = entry.get("linear") == "no" or _is_navigation(item)
            if item.get("media-type") in _PAGES and not is_apart:
                if item.get("href") not in contents:
                    yield self._path_of(item)

    def _titles(self) -> dict[str, dict[str, str]]:
        """The table of contents, by page and by the id in it."""
        titles: dict[str, dict[str, str]] = defaultdict(dict)
        for item in self._items.values():
            is_list = _is_navigation(item) or item.get("media-type", "").endswith("ncx+xml")
            if is_list and (path := self._path_of(item)) in self._archive.namelist():
                for link, title in _entries(decode(self._read(path), self._file), self._file):
                    page, anchor = urldefrag(link)
                    titles[_beside(path, page)][unquote(anchor)] = title
        return titles

    def _path_of(self, item: etree._Element) -> str:
        return _beside(self._package_file, item.get("href", ""))

    def _xml(self, path: str) -> etree._Element:
        return parse_xml(self._read(path), f"{self._file}: {path}")

    def _read(self, path: str) -> bytes:
        try:
            return self._archive.read(path)
        except KeyError as error:
            raise InputError(self._file, f"a damaged EPUB: it lacks {path}") from error


def _is_navigation(item: etree._Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _beside(path: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link)))


def _entries(content: str, file: str) -> Iterator[tuple[str, str]]:
    """The links and titles of EPUB 3's first <nav>, or of EPUB 2's <navPoint> elements."""
    root = _parse_html(content, file)
    if root is None:
        return
    for navigation in root.findall(".//nav")[:1]:
        for link in navigation.iter("a"):
            yield link.get("href", ""), "".join(map(str, link.itertext()))
    for point in root.iter("navpoint"):
        if (target := point.find(".//content")) is not None:
            yield target.get("src", ""), point.findtext(".//text") or ""
