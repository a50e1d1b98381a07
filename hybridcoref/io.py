"""Files in and results out, in any format of `format_table`."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybridcoref.core.choices import (
    COOCCURRENCE,
    NETWORKS,
    PARAGRAPH,
    NetworkOptions,
    cast_stem,
    check_choice,
    checked_keep,
    checked_unit,
)
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.format_table import INPUT_FORMATS, OUTPUT_FORMATS, InputFormat, Spreadsheet, Style
from hybridcoref.formats.input_file import PROLOGUE_BYTES, InputFile, read_data
from hybridcoref.text.paragraphs import blank_out

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)

_REFUSED = {
    rb"\s*%PDF-": "a PDF, whose pages mix the text with headers and page numbers; get the book as "
    "EPUB, or take its text out (as with `pdftotext`) and check that",
    rb"\xd0\xcf\x11\xe0": "an old Word or Office file, or one with a password; save it as .docx "
    "without one",
    rb"\s*\{\\rtf": "an RTF file; save it as .docx or plain text",
    rb"(?s).{60}BOOKMOBI": "a Kindle book; get it as EPUB",
}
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
_OWN_LIST = re.compile(r".*\n\s*#  (?:Character|Other) +Mentions  Quotes  (?:Rank +)?Also called")
_MARKUP = re.compile(r"\s*(?:<\?xml|<TEI|<!DOCTYPE|<[^>]*tei-c\.org)", re.IGNORECASE)

# Word keeps a file such as `~$tale.docx` while the document is open.
_HIDDEN = (".", "~$")
_SIDE_FILES = ("thumbs.db", "desktop.ini")
_WRITTEN_ONLY = tuple(
    each.suffix for each in OUTPUT_FORMATS.values() if each.name not in INPUT_FORMATS
)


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
    settings = [entry for entry in visible if entry.suffix.lower() in (".yaml", ".yml")]
    files = sorted({*visible} - {*subfolders, *results, *settings})
    if not files:
        hint = f"; name its subfolders, such as {subfolders[0]}" if subfolders else ""
        raise InputError(folder, f"there is no file directly in this folder that can be read{hint}")
    for left_out, what in (
        (subfolders, "subfolders, which are read only if they are named"),
        (results, "pages, tables and other results that cannot be read"),
        (settings, "YAML files, which are no texts"),
    ):
        if left_out:
            names = ", ".join(entry.name for entry in left_out[:5])
            if len(left_out) > 5:
                names += ", ..."
            logger.warning("%s: leaving out %s: %s", folder, what, names)
    return files


def _is_written_only(file: Path) -> bool:
    if file.suffix.lower() in INPUT_FORMATS["html"].input_suffixes:
        # One that cannot be opened is named when it is read.
        with suppress(OSError), file.open("rb") as stream:
            return _OWN_PAGE.encode() in stream.read(PROLOGUE_BYTES)
    return file.name.lower().endswith(_WRITTEN_ONLY)


def read_file(
    path: Path, unusable: list[str] | None = None, *, strict: bool = False
) -> list[Resolution]:
    """The documents of a file, each with the labels that it has. Plain text has none.

    Published CoNLL-2012 has mentions that never close. Only a `strict` reading stops at them.
    """
    file = InputFile(path, read_data(path), unusable, strict)
    documents = _format_of(file).read(file)
    if not any(blank_out(each.document.text, each.document.skipped).strip() for each in documents):
        logger.warning("%s holds no text", path)
    return documents


def _format_of(file: InputFile) -> InputFormat:
    for beginning, cause in _REFUSED.items():
        if re.match(beginning, file.data):
            raise InputError(file.path, f"this is {cause}")
    for format in INPUT_FORMATS.values():
        if format.recognises_bytes(file):
            return format
    _refuse_own_output(file.text, file.path)
    for format in INPUT_FORMATS.values():
        if format.recognises_text(file.text):
            return format
    suffix = Path(file.path.name.removesuffix(".gz")).suffix.lower()
    for format in INPUT_FORMATS.values():
        if suffix.endswith(format.input_suffixes):
            return format
    return INPUT_FORMATS["html" if _looks_like_html(file, suffix) else "text"]


def _looks_like_html(file: InputFile, suffix: str) -> bool:
    """Any other markup is refused."""
    if suffix not in (".md", ".markdown") and _HTML_START.match(file.text):
        return True
    if _MARKUP.match(file.text):
        cause = "this is markup, but not TEI, XMI or HTML; save it as plain text"
        raise InputError(file.path, cause)
    # A piece of a page may begin with its words. Tags part its paragraphs, and not empty lines.
    breaks = len(_HTML_BREAK.findall(file.text))
    return breaks > 1 and breaks > len(_EMPTY_LINE.findall(file.text))


def _refuse_own_output(content: str, path: Path) -> None:
    is_page = _HTML_START.match(content) and _OWN_PAGE in content[:PROLOGUE_BYTES]
    if is_page or _OWN_TABLE.match(content) or _OWN_LIST.match(content):
        cause = f"this is a {'page' if is_page else 'table'} of results, which cannot be read back"
        raise InputError(path, f"{cause}; give the text, or the result as JSON")
    if cast_stem(path) is not None:
        raise InputError(path, "this is a cast; give the text, and the cast as --cast")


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


def render(
    resolutions: Resolution | Iterable[Resolution],
    format: str = "text",
    *,
    colour: bool = False,
    network: str = COOCCURRENCE,
    unit: str | int = PARAGRAPH,
    threshold: int = 1,
    keep: str | int | None = None,
    min_mentions: int = 1,
    by_chapter: bool = False,
    min_confidence: float | None = None,
) -> str:
    """Write results in any format of `hybridcoref resolve --format`, and return the output.

    Args:
        resolutions: One result, or several. `xmi` and a figure take only one.
        format: The name of the format, such as `text`, `json`, `html`, `conllu` or `characters`.
        colour: For `text`: whether to colour the mentions with a terminal's escape codes.
        network: What ties two characters in a network, `cooccurrence` or `speech`.
        unit: Where characters co-occur: `sentence`, `paragraph`, `chapter`, or a number of tokens.
        threshold: The least weight of a tie in the network.
        keep: Whom the network keeps: `main`, `minor` (with the main characters), `connected`,
            `all`, or a number of the most mentioned. By default all, and in a figure `main`.
        min_mentions: The fewest mentions of a character that the network keeps.
        by_chapter: Whether each chapter gets a network of its own.
        min_confidence: For `resolved`: a pronoun stays if a link on the way to its name scores
            less. By default 0.85, in plays and news 0.9, and for the sieves 0.8.
    """
    results = _checked_results(resolutions, format)
    style = _checked_style(
        colour,
        min_confidence,
        network,
        unit=unit,
        threshold=threshold,
        keep=keep,
        min_mentions=min_mentions,
        by_chapter=by_chapter,
    )
    return OUTPUT_FORMATS[format].write(results, style)


def render_bytes(
    resolutions: Resolution | Iterable[Resolution], format: str = "text", **options: Any
) -> bytes:
    """Write results as a file has them: in UTF-8, but a user's TEI keeps its encoding.

    Args:
        resolutions: One result, or several. `xmi` and a figure take only one.
        format: Any format of `render`, or `pdf` or `png`.
        options: The keyword arguments of `render`.
    """
    results = _checked_results(resolutions, format)
    return OUTPUT_FORMATS[format].write_bytes(results, _checked_style(**options))


def data_frame(
    resolutions: Resolution | Iterable[Resolution], table: str = "characters", **options: Any
) -> "DataFrame":
    """A table as a pandas data frame, with the columns of its CSV. It needs the extra `pandas`.

    Args:
        resolutions: One result, or several. The column `document` tells them apart.
        table: Any format that is a table, such as `characters`, `mentions`, `quotes` or `profiles`.
        options: The keyword arguments of `render` that shape a network, such as `keep`.
    """
    tables = {name: each for name, each in OUTPUT_FORMATS.items() if isinstance(each, Spreadsheet)}
    check_choice("table", table, list(tables))
    style = _checked_style(**options)
    return tables[table].table(_checked_results(resolutions, table), style).as_data_frame()


def _checked_results(
    resolutions: Resolution | Iterable[Resolution], format: str
) -> list[Resolution]:
    check_choice("format", format, list(OUTPUT_FORMATS))
    results = [resolutions] if isinstance(resolutions, Resolution) else list(resolutions)
    if OUTPUT_FORMATS[format].holds_one_document and len(results) > 1:
        cause = f"{format} holds one document, and there are {len(results)}"
        raise HybridcorefError(f"{cause}; give a folder as -o")
    return results


def _checked_style(
    colour: bool = False,
    min_confidence: float | None = None,
    network: str = COOCCURRENCE,
    **of_network: Any,
) -> Style:
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise HybridcorefError(f"min_confidence must be from 0 to 1, not {min_confidence}")
    check_choice("network", network, NETWORKS)
    options = NetworkOptions(network, **of_network)
    unit, keep = checked_unit(options.unit), checked_keep(options.keep)
    return Style(colour, replace(options, unit=unit, keep=keep), min_confidence)
