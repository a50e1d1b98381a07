"""How much we take. Past these limits comes a refusal, before any real work is done."""

import re
from itertools import islice

from hybridcoref.core.errors import InputError

MEGABYTE = 1_000_000
# A labelled file takes a hundred bytes a word and more.
MOST_BYTES = 500 * MEGABYTE
MOST_WORDS, MOST_CHARACTERS = 2_500_000, 20_000_000
MOST_YAML_CHARACTERS = 2_000_000
# In a network, a pair takes about 100 bytes to count, and a tie over 1,000 to write.
MOST_PAIRS, MOST_TIES = 3_000_000, 500_000
# Corpora shrink to a tenth or twentieth. A short file may well repeat itself, and does no harm.
_MOST_GROWTH, _HARMLESS_BYTES = 100, 30 * MEGABYTE


def most_unpacked_bytes(packed: int) -> int:
    return min(MOST_BYTES, max(_HARMLESS_BYTES, _MOST_GROWTH * packed))


def check_length(text: str, file: str) -> None:
    """Refuse a text that is too long for one document."""
    if len(text) > MOST_CHARACTERS:
        limit = f"{MOST_CHARACTERS:,} characters"
    elif len(text) > 2 * MOST_WORDS and any(islice(re.finditer(r"\S+", text), MOST_WORDS, None)):
        limit = f"{MOST_WORDS:,} words"
    else:
        return
    raise InputError(file, f"longer than the limit of {limit}; cut it into several files")
