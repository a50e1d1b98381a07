"""Resolutions in any output format."""

import codecs
import re
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from hybridcoref.core.choices import (
    COOCCURRENCE,
    FORMATS,
    NETWORKS,
    PARAGRAPH,
    SINGLE_DOCUMENT,
    TABLES,
    check_choice,
    checked_unit,
)
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Resolution

if TYPE_CHECKING:
    from hybridcoref.formats.tei.source import TeiSource

# By name, so that a format's libraries are imported only when it is used.
_WRITERS = {
    "text": "export.marked_text:write_text",
    "json": "formats.result_json:write_json",
    "html": "export.page.reading_page:write_html",
    "conllu": "formats.conllu:write_conllu",
    "conll": "formats.conll:write_conll",
    "semeval": "formats.conll:write_semeval",
    "jsonlines": "formats.jsonlines:write_jsonlines",
    "tei": "formats.tei.tei_writer:write_tei",
    "xmi": "formats.xmi.xmi_writer:write_xmi",
    "characters": "export.spreadsheets:write_characters",
    "csv": "export.spreadsheets:write_characters",
    "mentions": "export.spreadsheets:write_mentions",
    "quotes": "export.spreadsheets:write_quotes",
    "gexf": "export.graphs:write_gexf",
    "graphml": "export.graphs:write_graphml",
    "resolved": "characters.resolved_text:write_resolved",
    "cast": "characters.draft:draft_cast",
}
_OTHER_ENCODING = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])(?!(?i:utf-8))[^"']*""")


def render(
    resolutions: Resolution | Iterable[Resolution],
    format: str = "text",
    *,
    colour: bool = False,
    network: str = COOCCURRENCE,
    unit: str | int = PARAGRAPH,
    threshold: int = 1,
) -> str:
    """One or several resolutions in any format of `hybridcoref resolve --format`.

    `colour` is for `text`, and `network`, `unit` and `threshold` are for `gexf` and `graphml`.
    """
    items = _listed(resolutions)
    output = _written(items, format, colour, network, unit, threshold)
    return output if isinstance(output, str) else _xml_as_text(output, items[0])


def render_bytes(
    resolutions: Resolution | Iterable[Resolution],
    format: str = "text",
    *,
    colour: bool = False,
    network: str = COOCCURRENCE,
    unit: str | int = PARAGRAPH,
    threshold: int = 1,
) -> bytes:
    """The same for a file: UTF-8, but a user's TEI keeps its encoding."""
    output = _written(_listed(resolutions), format, colour, network, unit, threshold)
    if isinstance(output, bytes):
        return output
    # Excel reads a table as UTF-8 only if it has a byte order mark.
    mark = codecs.BOM_UTF8 if format in TABLES and not output.startswith("\ufeff") else b""
    return mark + output.encode(errors="replace")


def _listed(resolutions: Resolution | Iterable[Resolution]) -> list[Resolution]:
    return [resolutions] if isinstance(resolutions, Resolution) else list(resolutions)


def _written(
    items: list[Resolution],
    format: str,
    colour: bool,
    network: str,
    unit: str | int,
    threshold: int,
) -> str | bytes:
    check_choice("format", format, list(FORMATS))
    check_choice("network", network, NETWORKS)
    if format in SINGLE_DOCUMENT and len(items) > 1:
        cause = f"{format} holds one document, and there are {len(items)}"
        raise HybridcorefError(f"{cause}; give a folder as -o")
    if format in ("tei", "xmi"):
        from hybridcoref.characters.roster import with_labels

        items = [with_labels(item) for item in items]
    graph = (network, checked_unit(unit), threshold)
    options: dict[str, Sequence[object]] = {
        "text": [colour],
        "conllu": [_character_ids],
        "gexf": graph,
        "graphml": graph,
    }
    write = resolve_name(f"hybridcoref.{_WRITERS[format]}")
    output: str | bytes = write(items, *options.get(format, ()))
    return output


def _character_ids(resolution: Resolution) -> set[int]:
    from hybridcoref.characters.roster import roster_of

    return {figure.entity.id for figure in roster_of(resolution)}


def _xml_as_text(data: bytes, read: Resolution) -> str:
    """A user's own TEI, declared as UTF-8, in which a string will be saved."""
    source = cast("TeiSource", read.document.source)
    text = data.decode(source.edition.encoding).removeprefix("\ufeff")
    return _OTHER_ENCODING.sub(r"\1UTF-8", text)
