"""EPUB and Word files. Both are ZIP archives, and are read by way of HTML."""

import posixpath
import zlib
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from urllib.parse import unquote, urldefrag
from zipfile import BadZipFile, ZipFile

from lxml import etree

from hybridcoref.core.errors import InputError, first_line
from hybridcoref.core.limits import MEGABYTE, most_unpacked_bytes
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.decoding import decode
from hybridcoref.formats.html_reader import Paragraph, document_of, paragraphs_in, parse_html
from hybridcoref.formats.xml_file import parse_xml

_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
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


def read_book(
    data: bytes, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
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
                paragraphs = _word_paragraphs(data, file)
            else:
                advice = "unpack it or, if it is a document, save it as .docx or plain text"
                raise InputError(file, f"a ZIP archive, but neither EPUB nor Word; {advice}")
    except _ZIP_ERRORS as error:
        raise InputError(file, f"cannot be unpacked ({first_line(error)})") from error
    return [document_of(paragraphs, file, name)]


def _word_paragraphs(data: bytes, file: str) -> list[Paragraph]:
    """With tracked changes accepted, and without notes, comments and pictures."""
    import mammoth

    try:
        converted = mammoth.convert_to_html(
            BytesIO(data),
            style_map=_WORD_STYLES,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
            transform_document=lambda document: document.copy(children=_without_notes(document)),
        )
    except Exception as error:  # It has no errors of its own.
        raise InputError(file, f"a damaged Word file ({first_line(error)})") from error
    return paragraphs_in(converted.value, file)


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
            yield from paragraphs_in(decode(self._read(page), place), place, titles[page])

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
    root = parse_html(content, file)
    if root is None:
        return
    for navigation in root.findall(".//nav")[:1]:
        for link in navigation.iter("a"):
            yield link.get("href", ""), "".join(map(str, link.itertext()))
    for point in root.iter("navpoint"):
        if (target := point.find(".//content")) is not None:
            yield target.get("src", ""), point.findtext(".//text") or ""
