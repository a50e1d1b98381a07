"""Results in any output format, and their tables as data frames."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hybridcoref.core.choices import (
    COOCCURRENCE,
    NETWORKS,
    PARAGRAPH,
    NetworkOptions,
    check_choice,
    checked_keep,
    checked_unit,
)
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Resolution
from hybridcoref.io.format_table import OUTPUT_FORMATS, Spreadsheet, Style

if TYPE_CHECKING:
    from pandas import DataFrame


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
