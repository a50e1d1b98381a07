"""The names of systems, schemes, modes and formats, shared by the API and the command line."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from hybridcoref.core.errors import HybridcorefError, InputError

HYBRID, SIEVES, C2F, INCREMENTAL = "hybrid", "sieves", "c2f", "incremental"
SYSTEMS = (SIEVES, C2F, INCREMENTAL, HYBRID)
CHARACTERS, PHRASES = SCHEMES = ("characters", "phrases")
END_TO_END, GOLD_MENTIONS = "end-to-end", "gold-mentions"
MODES = (END_TO_END, GOLD_MENTIONS)
AUTO, FP32, BF16, INT8 = PRECISIONS = ("auto", "fp32", "bf16", "int8")
DEVICES = (AUTO, "cpu", "cuda", "mps")
# Each output format with the suffix of its files.
FORMATS = {
    "text": ".txt",
    "json": ".json",
    "html": ".html",
    "conllu": ".conllu",
    "conll": ".conll",
    "semeval": ".semeval",
    "jsonlines": ".jsonlines",
    "tei": ".xml",
    "xmi": ".xmi",
    "characters": ".csv",
    "csv": ".csv",
    "mentions": ".mentions.csv",
    "quotes": ".quotes.csv",
    "gexf": ".gexf",
    "graphml": ".graphml",
    "resolved": ".resolved.txt",
    "cast": ".cast.yaml",
}
# Many inputs make one table, keyed by document.
TABLES = ("characters", "csv", "mentions", "quotes")
# A file holds one document and no more.
SINGLE_DOCUMENT = ("xmi",)
# Outputs that are still one valid file when they are printed one after another.
APPENDABLE = ("text", "json", "conll", "semeval", "jsonlines", "resolved")
COOCCURRENCE, SPEECH = NETWORKS = ("cooccurrence", "speech")
# Where two characters occur together. A number of tokens is a unit too.
SENTENCE, PARAGRAPH, CHAPTER = UNITS = ("sentence", "paragraph", "chapter")

_FORMAT_OF_SUFFIX = {suffix: name for name, suffix in FORMATS.items() if name != "csv"} | {
    ".htm": "html",
    ".jsonl": "jsonlines",
    ".tei": "tei",
    ".yaml": "cast",
    ".yml": "cast",
}


def format_of(path: PurePath, is_folder: bool = False) -> str:
    """The format that an output's name asks for, or else readable text."""
    for suffix in ("".join(path.suffixes[-2:]).lower(), path.suffix.lower()):
        if suffix in _FORMAT_OF_SUFFIX:
            return _FORMAT_OF_SUFFIX[suffix]
    if is_folder or not path.suffix:
        return "text"
    suffixes = ", ".join(dict.fromkeys(FORMATS.values()))
    raise InputError(path, f"the suffix names no format; give --format, or use {suffixes}")


def cast_stem(path: PurePath) -> str | None:
    """`tale` for `tale.cast.yaml`, also if an editor has added a suffix. None if it is no cast."""
    match = re.fullmatch(r"(.*)\.cast(?:\.ya?ml)+(?:\.txt)?", path.name, re.IGNORECASE)
    return match[1] if match else None


def checked_unit(unit: str | int) -> str | int:
    """One of `UNITS`, or a number of tokens, which may be given as `50` or `50 tokens`."""
    count = str(unit).removesuffix("tokens").strip()
    if count.isdecimal() and int(count) > 0:
        return int(count)
    if unit not in UNITS:
        choices = f"{', '.join(UNITS)} or a number of tokens"
        raise HybridcorefError(f"unknown unit {unit!r}; choose {choices}")
    return unit


def check_choice(what: str, value: str, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise HybridcorefError(f"unknown {what} {value!r}; choose one of {', '.join(allowed)}")
