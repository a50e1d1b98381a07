"""Word lists that match a word in any inflection and spelling."""

from collections.abc import Iterable, Mapping

from hybridcoref.core.document import Document
from hybridcoref.german.names import stem
from hybridcoref.german.spelling import normalise_word

# Shorter parts turn up by chance: *Kaiserin* has no *Serin* in it, nor *Geschirr* a *Herr*.
_SHORTEST_HEAD, _SHORTEST_FIRST_PART = 4, 3


def word_keys(document: Document, index: int) -> tuple[str, str]:
    """The stem finds *Königs* under *König*, and the lemma finds *Söhne* under *Sohn*."""
    return stem(document.tokens[index].norm), stem(document.parse[index].lemma)


class WordList:
    def __init__(self, words: Iterable[str] = ()) -> None:
        self._stems = frozenset(stem(normalise_word(word)) for word in words)

    def has(self, keys: Iterable[str]) -> bool:
        return not self._stems.isdisjoint(keys)

    def compound_head(self, keys: Iterable[str]) -> str | None:
        """The longest listed word that a noun is or ends in: *Tochter* for *Müllerstochter*."""
        endings = {
            key[start:]
            for key in keys
            for start in (0, *range(_SHORTEST_FIRST_PART, len(key) - _SHORTEST_HEAD + 1))
        }
        return max(sorted(endings & self._stems), key=len, default=None)


Lists = Mapping[str, WordList]
