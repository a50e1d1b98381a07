"""Running a loaded Stanza tagger and parser, with plain lists in and out."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from stanza.models.common.vocab import PAD_ID, ROOT_ID
from torch import Tensor

from hybridcoref.parsing.trees import best_tree

Row = tuple[str, str, str | None, str | None, int, str]  # lemma, UPOS, XPOS, feats, head, relation


class Analyser:
    """Works with any of Stanza's models."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline

    def __call__(self, sentences: list[list[str]]) -> list[list[Row]]:
        return [
            [(w.lemma or w.text, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in sentence.words]
            for sentence in self._pipeline(sentences).sentences
        ]


class CompactAnalyser:
    """Feeds the bundled networks directly, for Stanza's documents cost more than they do."""

    def __init__(self, vector_vocab: Any, tagger: Any, lemmatiser: Any, parser: Any) -> None:
        self._vector_vocab = vector_vocab
        self._tagger, self._lemmatiser, self._parser = tagger, lemmatiser, parser
        self._spelt = cache(self._tagger.vocab["char"].map)
        self._tag = cache(lambda name, ids: self._tagger.vocab[name].id2unit(ids))
        self._tag_ids = cache(self._parser.vocab["xpos"].unit2id)

    @torch.no_grad()
    def __call__(self, sentences: list[list[str]]) -> list[list[Row]]:
        """The sentences must come longest first."""
        vectors = [self._vector_vocab.map([w.lower() for w in s]) for s in sentences]
        upos, xpos, feats = self._tags(sentences, vectors)
        lemmas = [
            self._lemmatiser.predict_dict(zip(words, tags, strict=True))
            for words, tags in zip(sentences, upos, strict=True)
        ]
        heads, relations = self._trees(sentences, vectors, lemmas, upos, xpos)
        by_sentence = zip(lemmas, upos, xpos, feats, heads, relations, strict=True)
        return [list(zip(*columns, strict=True)) for columns in by_sentence]

    def _tags(self, sentences: list[list[str]], vectors: list[list[int]]) -> list[list[list[str]]]:
        words = [word for sentence in sentences for word in sentence]
        longest_first = sorted(range(len(words)), key=lambda index: -len(words[index]))
        spellings = [self._spelt(words[index]) for index in longest_first]
        ids = _padded([self._tagger.vocab["word"].map(sentence) for sentence in sentences])
        letters, lengths = _padded(spellings), list(map(len, sentences))
        _, predictions = self._tagger(
            *(ids, ids == PAD_ID, letters, letters == PAD_ID, None, _padded(vectors)),
            *(longest_first, lengths, list(map(len, spellings)), sentences),
        )
        return [
            [
                [self._tag(name, tag if name == "upos" else tuple(tag)) for tag in row[:length]]
                for row, length in zip(prediction.tolist(), lengths, strict=True)
            ]
            for name, prediction in zip(("upos", "xpos", "feats"), predictions, strict=True)
        ]

    def _trees(
        self,
        sentences: list[list[str]],
        vectors: list[list[int]],
        lemmas: list[list[str]],
        upos: list[list[str]],
        xpos: list[list[str]],
    ) -> tuple[list[list[int]], list[list[str]]]:
        vocab = self._parser.vocab
        words, lemma_ids, upos_ids = (
            _padded([[ROOT_ID, *vocab[name].map(row)] for row in rows])
            for name, rows in (("word", sentences), ("lemma", lemmas), ("upos", upos))
        )
        xpos_ids = _padded(
            [[[ROOT_ID] * len(vocab["xpos"]), *map(self._tag_ids, row)] for row in xpos]
        )
        vector_ids = _padded([[ROOT_ID, *row] for row in vectors])
        lengths = [len(sentence) + 1 for sentence in sentences]
        _, (scores, labels, *_) = self._parser(
            *(words, words == PAD_ID, None, None, upos_ids, xpos_ids, None, vector_ids, lemma_ids),
            *(torch.zeros_like(words[:, 1:]), None, None, lengths, None, sentences),
        )
        heads = [best_tree(scores[row][:n, :n])[1:].tolist() for row, n in enumerate(lengths)]
        relations = [
            vocab["deprel"].unmap(labels[row][np.arange(1, len(tree) + 1), tree].tolist())
            for row, tree in enumerate(heads)
        ]
        return heads, relations


def _padded(rows: Sequence[Sequence[Any]]) -> Tensor:
    """Rows of ids, or of lists of ids, the longest of which comes first."""
    table = np.full((len(rows), *np.shape(rows[0])), PAD_ID, dtype=np.int64)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return torch.from_numpy(table)
