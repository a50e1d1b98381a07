"""Files and folders in any format that we read, recognised by content and name."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from hybridcoref.core.choices import FORMATS, cast_stem
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.plain import read_plain
from hybridcoref.formats.text_file import decode, read_data, stem_of
from hybridcoref.text.lines import blanked

logger = logging.getLogger(__name__)

# By name, so that a format's libraries are imported only when it is used.
_READERS = {
    "tei": "tei.tei_reader:read_tei",
    "xmi": "xmi.xmi_reader:read_xmi",
    "json": "result_json:read_json",
    "conllu": "conllu:read_conllu",
    "conll": "conll:read_conll",
    "redewiedergabe": "redewiedergabe:read_redewiedergabe",
    "html": "books:read_html",
    "book": "books:read_book",
}
_ZIP = b"PK\x03\x04"
_REFUSED = {
    rb"\s*%PDF-": "a PDF, whose pages mix the text with headers and page numbers; get the book as "
    "EPUB, or take its text out (as with `pdftotext`) and check that",
    rb"\xd0\xcf\x11\xe0": "an old Word or Office file, or one with a password; save it as .docx "
    "without one",
    rb"\s*\{\\rtf": "an RTF file; save it as .docx or plain text",
    rb"(?s).{60}BOOKMOBI": "a Kindle book; get it as EPUB",
}
_XML_ROOTS = {b"TEI": "tei", b"TEI.2": "tei", b"teiCorpus": "tei", b"XMI": "xmi"}
_COMMENTS = r"(?:\s*+#[^\r\n]*+[\r\n])"
_BEGINNINGS = {
    "conll": re.compile(rf"{_COMMENTS}*?\s*#\s*begin document"),
    "conllu": re.compile(
        rf"\s*#\s*(?:newdoc|sent_id|global\.)|{_COMMENTS}*+\s*1(?:-\d+)?(?:\t[^\t\r\n]*){{9}}[\r\n]"
    ),
    "json": re.compile(r'\s*+(?:\[\s*+)?\{\s*"'),
    "redewiedergabe": re.compile(r"\s*tok\t(?:[^\r\n]*\t)?sentstart\s"),
}
# CorZu's columns are ten, like those of CoNLL-U, but the last holds brackets or a dash.
_CHAIN_COLUMN = re.compile(r"^\d+(?:\t[^\t\n]*){8,}\t(?:-|[(|]*+\d[\d()|]*+)\s*?$", re.MULTILINE)
_NUMBERED_ROW = re.compile(rf"{_COMMENTS}*+\s*1\t")
_HTML_START = re.compile(
    r"\s*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+<(?:!DOCTYPE\s+html|html"
    r"|(?:head|meta|body|main|article|section|div|h[1-6]|p)(?![^>]*tei-c\.org))[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_HTML_BREAK = re.compile(r"<(?:/?p|br)\b[^<>]*+>", re.IGNORECASE)
_EMPTY_LINE = re.compile(r"\n[ \t\r]*+\n")
_OWN_PAGE = '<meta name="generator" content="hybridcoref"'
# A spreadsheet may have saved it with other separators, or with quotation marks.
_OWN_TABLE = re.compile(r'"?document"?([;,\t])(?:"?[a-z_]+"?\1){3}')
_OWN_LIST = re.compile(r".*\n\s*#  (?:Character|Other) +Mentions  Quotes  Also called")
_SUFFIXES = {
    "html": (".html", ".htm", ".xhtml"),
    "conllu": (".conllu",),
    "conll": ("conll", ".semeval"),
    "json": (".json", ".jsonl", ".jsonlines"),
}
_MARKUP = re.compile(r"\s*(?:<\?xml|<TEI|<!DOCTYPE|<[^>]*tei-c\.org)", re.IGNORECASE)
_PROLOGUE_BYTES = 100_000
_ROOT = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([\w.]+)", re.DOTALL)

# Word keeps a file such as `~$tale.docx` while the document is open.
_HIDDEN = (".", "~$")
_SIDE_FILES = ("thumbs.db", "desktop.ini")
_WRITTEN_ONLY = tuple(FORMATS[name] for name in ("csv", "gexf", "graphml", "resolved"))


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """Each file as it is, and for a folder the texts and corpora directly in it."""
    return [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]


def _files_in(folder: Path) -> list[Path]:
    visible = [
        entry
        for entry in sorted(folder.iterdir())
        if not entry.name.startswith(_HIDDEN)
        and not entry.name.lower().endswith(_SIDE_FILES)
        and cast_stem(entry) is None
    ]
    subfolders = [entry for entry in visible if entry.is_dir()]
    results = [entry for entry in visible if entry not in subfolders and _is_written_only(entry)]
    files = sorted({*visible} - {*subfolders, *results})
    if not files:
        hint = f"; name its subfolders, such as {subfolders[0]}" if subfolders else ""
        raise InputError(folder, f"there is no file directly in this folder that can be read{hint}")
    for left_out, what in (
        (subfolders, "subfolders, which are read only if they are named"),
        (results, "pages, tables and other results that cannot be read"),
    ):
        if left_out:
            names = ", ".join(entry.name for entry in left_out[:5]) + ", ..." * (len(left_out) > 5)
            logger.warning("%s: leaving out %s: %s", folder, what, names)
    return files


def _is_written_only(file: Path) -> bool:
    if file.suffix.lower() in _SUFFIXES["html"]:
        # One that cannot be opened is named when it is read.
        with suppress(OSError), file.open("rb") as stream:
            return _OWN_PAGE.encode() in stream.read(_PROLOGUE_BYTES)
    return file.name.lower().endswith(_WRITTEN_ONLY)


def is_tei(path: Path) -> bool:
    """A pipe is not looked into, and a file that cannot be read is named when it is read."""
    with suppress(InputError):
        return path.is_file() and _xml_format(read_data(path)) == "tei"
    return False


def read_file(
    path: Path, unusable: list[str] | None = None, *, strict: bool = False
) -> list[Resolution]:
    """The documents of a file, each with the labels that it has. Plain text has none.

    Published CoNLL-2012 has mentions that never close. Only a `strict` reading stops at them.
    """
    documents = _documents_in(path, unusable, strict)
    if not any(blanked(each.document.text, each.document.skipped).strip() for each in documents):
        logger.warning("%s holds no text", path)
    return documents


def _documents_in(path: Path, unusable: list[str] | None, strict: bool) -> list[Resolution]:
    file, name = str(path), stem_of(path)
    data = read_data(path)
    content: bytes | str = data
    for beginning, cause in _REFUSED.items():
        if re.match(beginning, data):
            raise InputError(path, f"this is {cause}")
    if not (format := "book" if data.startswith(_ZIP) else _xml_format(data)):
        content = decode(data, file)
        _refuse_own_output(content, path)
        if not (format := _text_format(content, path)):
            return [Resolution(read_plain(content, file, name))]
    if format == "conll" and unusable is None and not strict:
        unusable = []
    read = resolve_name(f"hybridcoref.formats.{_READERS[format]}")
    documents: list[Resolution] = read(content, file, name, unusable)
    return documents


def _xml_format(data: bytes) -> str | None:
    """XML declares its own encoding. Without nulls and byte order mark, its tags are ASCII."""
    beginning = data[:_PROLOGUE_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    if not beginning.startswith(b"<"):
        return None
    return _XML_ROOTS.get(next((tag[1] for tag in _ROOT.finditer(beginning) if tag[1]), b""))


def _refuse_own_output(content: str, path: Path) -> None:
    is_page = _HTML_START.match(content) and _OWN_PAGE in content[:_PROLOGUE_BYTES]
    if is_page or _OWN_TABLE.match(content) or _OWN_LIST.match(content):
        cause = f"this is a {'page' if is_page else 'table'} of results, which cannot be read back"
        raise InputError(path, f"{cause}; give the text, or the result as JSON")
    if cast_stem(path) is not None:
        raise InputError(path, "this is a cast; give the text, and the cast as --cast")


def _text_format(content: str, path: Path) -> str | None:
    if _NUMBERED_ROW.match(content) and "Entity=" not in content and _CHAIN_COLUMN.search(content):
        return "conll"
    for format, beginning in _BEGINNINGS.items():
        if beginning.match(content):
            return format
    suffix = Path(path.name.removesuffix(".gz")).suffix.lower()
    for format, suffixes in _SUFFIXES.items():
        if suffix.endswith(suffixes):
            return format
    if suffix not in (".md", ".markdown") and _HTML_START.match(content):
        return "html"
    if _MARKUP.match(content):
        raise InputError(path, "this is markup, but not TEI, XMI or HTML; save it as plain text")
    # A piece of a page may begin with its words. Tags part its paragraphs, and not empty lines.
    breaks = len(_HTML_BREAK.findall(content))
    return "html" if breaks > 1 and breaks > len(_EMPTY_LINE.findall(content)) else None


def read_labelled(path: Path, unusable: list[str] | None = None) -> list[Resolution]:
    """The documents of a file or folder that must be in a format with labels.

    Broken labels are errors, unless there is a list to note them in as `unusable`.
    """
    documents = []
    for file in expand_folders([path]):
        for labels in read_file(file, unusable, strict=True):
            if labels.document.text.strip() and not labels.document.tokens:
                cause = "this text has no labelled mentions; give a corpus, such as CoNLL-U or XMI"
                raise InputError(file, cause)
            documents.append(labels)
    return documents
