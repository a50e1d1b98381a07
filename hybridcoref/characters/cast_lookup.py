"""Finding the cast that lies beside a text, under any name that a user may have saved it by."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from hybridcoref.core.choices import FORMATS, cast_stem
from hybridcoref.core.errors import InputError
from hybridcoref.formats.reading import stem_of

logger = logging.getLogger(__name__)

# A folder's casts, and its other files, each under the folded names that they stand for.
Listing = tuple[Mapping[str, list[Path]], Mapping[str, list[Path]]]


def casts_beside(text: Path) -> list[Path]:
    """For `tale.txt`, `tale.cast.yaml`, or else `Tale.cast.yaml`, `tale.cast.yml.txt` and so on."""
    for suffix in (FORMATS["cast"], ".cast.yml"):
        if (exact := text.parent / (stem_of(text) + suffix)).is_file():
            return [exact]
    casts, texts = _listing(text.parent)
    found = []
    for name in dict.fromkeys((stem_of(text), text.name)):
        # `Tale.cast.yaml` is not for `tale.txt` if there is a `Tale.txt`.
        of_others = {stem_of(other) for other in texts.get(_folded(name), [])} - {name}
        found += [cast for cast in casts.get(_folded(name), []) if cast_stem(cast) not in of_others]
    return found


def cast_beside(text: Path) -> Path | None:
    casts = casts_beside(text)
    if len(casts) > 1:
        names = " and ".join(cast.name for cast in casts)
        raise InputError(text, f"{names} could each be its cast; keep one, or give --cast")
    return casts[0] if casts else None


def warn_of_stray_casts(folders: Iterable[Path]) -> None:
    for folder in folders:
        casts, texts = _listing(folder)
        for name in sorted(casts.keys() - texts.keys()):
            cause = "is named after no text beside it, so it is not used; rename it, or give --cast"
            logger.warning("%s %s", casts[name][0], cause)


def _listing(folder: Path) -> Listing:
    try:
        status = folder.stat()
        return _listing_at(folder, status.st_ino, status.st_mtime_ns)
    except OSError:  # the reader will say what is wrong with the text
        return {}, {}


@lru_cache(maxsize=8)
def _listing_at(folder: Path, *_state: int) -> Listing:
    """Read once, and not for each of a folder's thousand texts."""
    casts, texts = defaultdict(list), defaultdict(list)
    for file in sorted(folder.iterdir()):
        if (stem := cast_stem(file)) is None:
            for name in {stem_of(file), file.name}:
                texts[_folded(name)].append(file)
        elif not file.name.startswith("."):
            casts[_folded(stem)].append(file)
    return dict(casts), dict(texts)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
