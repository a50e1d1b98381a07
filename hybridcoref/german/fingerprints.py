"""Telling a text again without holding any of it."""

import hashlib
import re
import unicodedata
from zlib import crc32

from hybridcoref.core.document import Document
from hybridcoref.german.spelling import normalise_word

_WORDS_IN_A_PASSAGE = 5
# Passages are sampled by their hash, so two copies of a text sample the same ones.
_ONE_IN = 32


def fingerprint(document: Document) -> str:
    """Equal for the same letters, however they are tokenised."""
    letters = "".join(filter(str.isalpha, document.text))
    return hashlib.sha256(letters.encode()).hexdigest()[:16]


def passage_prints(document: Document) -> set[str]:
    """Hashes of short runs of words, many of which another edition or an excerpt has too."""
    found = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", document.text))
    words = [normalise_word(word).lower() for word in found]
    starts = range(len(words) - _WORDS_IN_A_PASSAGE + 1)
    hashes = (crc32(" ".join(words[at : at + _WORDS_IN_A_PASSAGE]).encode()) for at in starts)
    return {f"{value // _ONE_IN:07x}" for value in hashes if value % _ONE_IN == 0}
