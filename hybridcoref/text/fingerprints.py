"""Telling a text again without holding any of it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self
from zlib import crc32

from hybridcoref.core.document import Document
from hybridcoref.german.spelling import normalise_word

_WORDS_IN_A_PASSAGE = 5
# Passages are sampled by their hash, so two copies of a text sample the same ones.
_ONE_IN = 32
# Unrelated tales share a few formulas, and editions of one tale far more than this.
_SHARE_OF_A_SEEN_TEXT, _FEWEST_SHARED_PASSAGES = 0.2, 3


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


@dataclass(frozen=True)
class TrainingTexts:
    """The fingerprints of the texts that a network or a merger has learnt from."""

    texts: frozenset[str] = frozenset()
    passages: frozenset[str] = frozenset()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Raises `KeyError` or `TypeError` if the keys of `as_json` are missing or wrong."""
        return cls(frozenset(stored["trained_on"]), frozenset(str.split(stored["passages"])))

    def as_json(self) -> dict[str, Any]:
        return {"trained_on": sorted(self.texts), "passages": " ".join(sorted(self.passages))}

    def including(self, documents: Iterable[Document]) -> Self:
        texts, passages = set(self.texts), set(self.passages)
        for document in documents:
            texts.add(fingerprint(document))
            passages |= passage_prints(document)
        return type(self)(frozenset(texts), frozenset(passages))

    def __contains__(self, document: Document) -> bool:
        """Whether this text, or a good part of it, is among them in any edition."""
        passages = passage_prints(document)
        least = max(_FEWEST_SHARED_PASSAGES, _SHARE_OF_A_SEEN_TEXT * len(passages))
        return fingerprint(document) in self.texts or len(passages & self.passages) >= least
