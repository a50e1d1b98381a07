"""The names of systems, schemes, modes and networks, shared by the API and the command line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from hybridcoref.core.errors import HybridcorefError

HYBRID, SIEVES, C2F, INCREMENTAL = "hybrid", "sieves", "c2f", "incremental"
SYSTEMS = (SIEVES, C2F, INCREMENTAL, HYBRID)
CHARACTERS, PHRASES = SCHEMES = ("characters", "phrases")
END_TO_END, GOLD_MENTIONS = "end-to-end", "gold-mentions"
MODES = (END_TO_END, GOLD_MENTIONS)
# How a response's mentions are matched to its key's.
EXACT, HEAD = MATCHES = ("exact", "head")
AUTO, FP32, BF16, INT8 = PRECISIONS = ("auto", "fp32", "bf16", "int8")
DEVICES = (AUTO, "cpu", "cuda", "mps")
CAST_SUFFIX = ".cast.yaml"
COOCCURRENCE, SPEECH = NETWORKS = ("cooccurrence", "speech")
# Where two characters occur together. A number of tokens is a unit too.
SENTENCE, PARAGRAPH, CHAPTER = UNITS = ("sentence", "paragraph", "chapter")
# Whom a network keeps: a rank with those above it, whoever has a tie, or everyone.
CONNECTED, ALL = "connected", "all"
KEPT = ("main", "minor", CONNECTED, ALL)


@dataclass(frozen=True)
class NetworkOptions:
    """The arguments of `render` that shape a character network. `ties` is its `network`."""

    ties: str = COOCCURRENCE
    unit: str | int = PARAGRAPH
    threshold: int = 1
    keep: str | int | None = None
    min_mentions: int = 1
    by_chapter: bool = False


def cast_stem(path: PurePath) -> str | None:
    """`tale` for `tale.cast.yaml`, whatever an editor did to the suffix. None if it is no cast."""
    match = re.fullmatch(r"(.*)\.cast(?:\.ya?ml)*(?:\.txt)?", path.name, re.IGNORECASE)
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


def checked_keep(keep: str | int | None) -> str | int | None:
    """One of `KEPT`, or how many of the most mentioned characters."""
    if str(keep).isdecimal() and int(str(keep)) > 0:
        return int(str(keep))
    if keep is not None and keep not in KEPT:
        raise HybridcorefError(f"cannot keep {keep!r}; choose {', '.join(KEPT)} or a number from 1")
    return keep


def check_choice(what: str, value: str, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise HybridcorefError(f"unknown {what} {value!r}; choose one of {', '.join(allowed)}")
