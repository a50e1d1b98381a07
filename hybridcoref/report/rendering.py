"""Resolutions in any output format."""

from collections.abc import Iterable

from hybridcoref.characters.draft import draft_cast
from hybridcoref.core.choices import FORMATS, check_choice
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.conll_writer import write_conll
from hybridcoref.formats.conllu_writer import write_conllu
from hybridcoref.formats.json_writer import write_json
from hybridcoref.report.chains import write_text

_WRITERS = {"json": write_json, "conllu": write_conllu, "conll": write_conll, "cast": draft_cast}


def render(
    resolutions: Resolution | Iterable[Resolution], format: str = "text", *, colour: bool = False
) -> str:
    """One or several resolutions as `text`, `json`, `conllu`, `conll` or a draft `cast`."""
    check_choice("format", format, list(FORMATS))
    items = [resolutions] if isinstance(resolutions, Resolution) else resolutions
    return write_text(items, colour) if format == "text" else _WRITERS[format](items)
