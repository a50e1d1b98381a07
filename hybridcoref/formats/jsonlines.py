"""The jsonlines of neural systems. An input keeps its layout, and all else is written as words.

- Words: `sentences` of words, and `clusters` of `[first, last]`, counted through the document.
- Word pieces: `sentences` are segments of pieces, which the clusters count. `subtoken_map` gives
  each piece's word, and `sentence_map` its sentence. `tokens` may hold the words.
- wl-coref: `cased_words` with a `sent_id` each, and clusters whose ends are exclusive.
"""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from types import NoneType
from typing import Any

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.labels import Chain, LabelledSource, is_as_read, resolution_at
from hybridcoref.formats.token_files import (
    Word,
    document_from_words,
    speaker_label,
    warn_of_gaps,
    with_unique_names,
    word_of,
)
from hybridcoref.formats.values import JsonValue

logger = logging.getLogger(__name__)

# Of several, the first counts.
_CLUSTER_KEYS = ("predicted_clusters", "span_clusters", "clusters")
_READ = (
    "doc_key",
    "sentences",
    "speakers",
    "tokens",
    "sentence_map",
    "subtoken_map",
    "document_id",
    "cased_words",
    "sent_id",
    "speaker",
)
_SEGMENT_MARKS = ("[CLS]", "[SEP]", "<s>", "</s>")
_UNKNOWN_PIECES = ("[UNK]", "<unk>")

# These describe the input's clusters, which are gone.
_OLD_LABELS = ("word_clusters", "head2span", "top_spans")


@dataclass
class JsonlinesSource(LabelledSource):
    """The file's object, the `key` of its clusters, and for each token how they begin and end."""

    content: dict[str, Any] = field(default_factory=dict)
    key: str = "clusters"
    places: list[tuple[int, int]] = field(default_factory=list)

    @property
    def format(self) -> str:
        return "jsonlines"

    def only_in_file(self, document: Document) -> list[str]:
        read = (*_READ, self.key)
        unread = [key for key, value in self.content.items() if value and key not in read]
        return [f"the keys {' and '.join(unread)}"] if unread else []


def is_jsonlines(saved: JsonValue) -> bool:
    return "sentences" in saved or "cased_words" in saved


def read_jsonlines_object(saved: JsonValue, name: str, unusable: list[str] | None) -> Resolution:
    if "cased_words" in saved:
        words = _cased_words(saved)
        places = [(index, index + 1) for index in range(len(words))]
    elif "subtoken_map" in saved:
        words, places = _joined_pieces(saved)
    else:
        words = _words(saved)
        places = [(index, index) for index in range(len(words))]
    if blank := [number for number, word in enumerate(words) if not word.text.strip()]:
        raise saved.error(f"has an empty word, number {blank[0]}")
    name = str(saved.get("doc_key", saved.get("document_id", name).content).of(str, int))
    key = next((key for key in _CLUSTER_KEYS if key in saved), "clusters")
    if key == "predicted_clusters" and saved.get("clusters").content:
        logger.warning(
            "%s: %s has predicted_clusters, so its clusters are not read", saved.file, name
        )
    source = JsonlinesSource(content=saved.content, key=key, places=places)
    document = replace(document_from_words(name, words), source=source)
    # A mention may begin or end at any piece of a word.
    beyond = int("cased_words" in saved)
    word_at = {at: i for i, (a, b) in enumerate(places) for at in range(a, b + 1 - beyond)}

    def span(pair: JsonValue) -> tuple[int, int]:
        if len(ends := pair.column(int)) != 2:
            raise pair.error("must be a mention's start and end")
        first, last = word_at.get(ends[0]), word_at.get(ends[1] - beyond)
        if first is None or last is None or first > last:
            raise pair.error(f"is {ends}, which is no stretch of the {len(words)} words")
        return document.tokens[first].start, document.tokens[last].end

    chains = [Chain([[span(pair)] for pair in each.items()]) for each in saved.get(key, []).items()]
    return source.remember(resolution_at(document, chains, file=saved.file, unusable=unusable))


def _words(saved: JsonValue) -> list[Word]:
    sentences = [sentence.column(str) for sentence in saved["sentences"].items()]
    texts = [(text, number) for number, sentence in enumerate(sentences) for text in sentence]
    given = saved.get("speakers", [])
    if len(given.of(list)) == len(sentences) and not _is_nested(given):
        by_sentence = _speakers(given, len(sentences))
        return [Word(text, number, by_sentence[number]) for text, number in texts]
    speakers = _speakers(given, len(texts))
    return [Word(*each, speaker) for each, speaker in zip(texts, speakers, strict=True)]


def _cased_words(saved: JsonValue) -> list[Word]:
    texts = saved["cased_words"].column(str)
    sentences = saved["sent_id"].column(int, length=len(texts))
    return list(map(Word, texts, sentences, _speakers(saved.get("speaker", []), len(texts))))


def _joined_pieces(saved: JsonValue) -> tuple[list[Word], list[tuple[int, int]]]:
    """The words, and the first and last piece of each. A word without pieces is not read."""
    segments = [each.column(str, int) for each in saved["sentences"].items()]
    pieces = [piece for segment in segments for piece in segment]
    numbers = saved["subtoken_map"].column(int, length=len(pieces))
    sentences = saved["sentence_map"].column(int, length=len(pieces))
    speakers = _speakers(saved.get("speakers", []), len(pieces))
    borders = {at for end in accumulate(map(len, segments), initial=0) for at in (end - 1, end)}
    pieces_of: dict[int, list[int]] = {}
    for at, number in enumerate(numbers):
        if not (at in borders and pieces[at] in _SEGMENT_MARKS):
            pieces_of.setdefault(number, []).append(at)
    if "tokens" in saved:
        listed = saved["tokens"].column(str)
        if not all(0 <= number < len(listed) for number in pieces_of):
            raise saved["subtoken_map"].error(f"points past the {len(listed)} tokens")
        texts = [listed[number] for number in pieces_of]
        if lost := len(listed) - len(texts):
            logger.warning(
                "%s, line %d: left out %d words without pieces", saved.file, saved.line, lost
            )
    else:
        _check_pieces(saved, pieces)
        texts = [_spelt([pieces[at] for at in own]) for own in pieces_of.values()]
    places = [(own[0], own[-1]) for own in pieces_of.values()]
    return [
        Word(text, sentences[first], speakers[first])
        for text, (first, _) in zip(texts, places, strict=True)
    ], places


def _check_pieces(saved: JsonValue, pieces: Sequence[str | int]) -> None:
    # Ġ is the space of a byte-level vocabulary, in which no umlaut is itself.
    if any(isinstance(piece, int) or piece.startswith("Ġ") for piece in pieces):
        raise saved.error('has pieces that only its model can spell; add the words as "tokens"')
    if unknown := sum(piece in _UNKNOWN_PIECES for piece in pieces):
        cause = 'are unknown to their model, and there are no "tokens" to spell them'
        logger.warning("%s, line %d: %d pieces %s", saved.file, saved.line, unknown, cause)


def _spelt(pieces: Sequence[str]) -> str:
    return "".join(piece.removeprefix("##").removeprefix("▁") for piece in pieces)


def _is_nested(saved: JsonValue) -> bool:
    return any(isinstance(each, list) for each in saved.of(list))


def _speakers(saved: JsonValue, length: int) -> list[str | None]:
    """They come in one list, or in one for each sentence."""
    rows = saved.items() if _is_nested(saved) else [saved]
    names = [name for row in rows for name in row.column(str, int, NoneType)] or [None] * length
    if len(names) != length:
        raise saved.error(f"has {len(names)} items for {length} tokens")
    return [speaker_label(name) for name in names]


def write_jsonlines(resolutions: Iterable[Resolution]) -> str:
    return "".join(
        json.dumps(_as_object(resolution, name), ensure_ascii=False) + "\n"
        for resolution, name in with_unique_names(resolutions)
    )


def _as_object(resolution: Resolution, name: str) -> dict[str, Any]:
    source = JsonlinesSource.of(resolution.document)
    if source is None:
        source = _as_source(resolution.document, name)
    elif is_as_read(resolution):
        return source.content
    warn_of_gaps(resolution, "jsonlines")
    clusters = [
        [[source.places[each.first][0], source.places[each.last][1]] for each in entity.mentions]
        for entity in resolution.entities
    ]
    kept = {key: value for key, value in source.content.items() if key not in _OLD_LABELS}
    return kept | {source.key: clusters}


def _as_source(document: Document, name: str) -> JsonlinesSource:
    tokens = document.tokens
    speakers = document.speakers or [None] * len(tokens)
    content = {
        "doc_key": name,
        "sentences": [[word_of(tokens[at]) for at in sentence] for sentence in document.sentences],
        "speakers": [[speakers[at] or "-" for at in sentence] for sentence in document.sentences],
    }
    return JsonlinesSource(content=content, places=[(at, at) for at in range(len(tokens))])
