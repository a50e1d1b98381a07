"""Results in any output format."""

from collections.abc import Iterable

from hybridcoref.core.choices import COOCCURRENCE, NETWORKS, PARAGRAPH, check_choice, checked_unit
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Resolution
from hybridcoref.io.format_table import OUTPUT_FORMATS, Style


def render(
    resolutions: Resolution | Iterable[Resolution],
    format: str = "text",
    *,
    colour: bool = False,
    network: str = COOCCURRENCE,
    unit: str | int = PARAGRAPH,
    threshold: int = 1,
) -> str:
    """Write results in any format of `hybridcoref resolve --format`, and return the output.

    Args:
        resolutions: One result, or several. `xmi` takes only one.
        format: The name of the format, such as `text`, `json`, `html`, `conllu` or `characters`.
        colour: For `text`: whether to colour the mentions with a terminal's escape codes.
        network: For `gexf` and `graphml`: what ties two characters, `cooccurrence` or `speech`.
        unit: Where characters co-occur: `sentence`, `paragraph`, `chapter`, or a number of tokens.
        threshold: The least weight of a tie in the network.
    """
    results = _checked_results(resolutions, format)
    return OUTPUT_FORMATS[format].write(results, _checked_style(colour, network, unit, threshold))


def render_bytes(
    resolutions: Resolution | Iterable[Resolution],
    format: str = "text",
    *,
    colour: bool = False,
    network: str = COOCCURRENCE,
    unit: str | int = PARAGRAPH,
    threshold: int = 1,
) -> bytes:
    """As `render`, for a file: UTF-8, but a user's TEI keeps its encoding."""
    results = _checked_results(resolutions, format)
    style = _checked_style(colour, network, unit, threshold)
    return OUTPUT_FORMATS[format].write_bytes(results, style)


def _checked_results(
    resolutions: Resolution | Iterable[Resolution], format: str
) -> list[Resolution]:
    check_choice("format", format, list(OUTPUT_FORMATS))
    results = [resolutions] if isinstance(resolutions, Resolution) else list(resolutions)
    if OUTPUT_FORMATS[format].holds_one_document and len(results) > 1:
        cause = f"{format} holds one document, and there are {len(results)}"
        raise HybridcorefError(f"{cause}; give a folder as -o")
    return results


def _checked_style(colour: bool, network: str, unit: str | int, threshold: int) -> Style:
    check_choice("network", network, NETWORKS)
    return Style(colour, network, checked_unit(unit), threshold)
