"""The bundled networks, loaded and run directly. No other module uses Stanza's private API.

Stanza's pipeline gives each network an optimiser, for which PyTorch imports its compiler. That
takes longer than parsing a tale. They stay on the CPU: they are done before a GPU has their input.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stanza.models.common.chuliu_edmonds import chuliu_edmonds
from stanza.models.common.pretrain import Pretrain
from stanza.models.common.vocab import PAD_ID, ROOT_ID
from stanza.models.depparse.model import GraphParser
from stanza.models.lemma.trainer import Trainer as Lemmatiser
from stanza.models.pos.model import Tagger
from stanza.models.pos.tag_columns import tag_columns_from_config
from stanza.models.pos.vocab import MultiVocab
from stanza.models.tokenization.data import PER_CHAR_FEAT_FUNCS
from stanza.models.tokenization.model import Tokenizer
from stanza.models.tokenization.vocab import Vocab
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from hybridcoref.parsing.stanza_models import Row, Sentences

_ENDS_SENTENCE = 2


class CompactTokenizer:
    """Feeds the bundled network directly, for Stanza spends far more in Python on each letter."""

    def __init__(self, model: Any, vocab: Any) -> None:
        self._model = model
        self._model.rnn, self._model.rnn2 = (
            _UnpackedBiLstm(self._model.rnn),
            _UnpackedBiLstm(self._model.rnn2),
        )
        # The last two features mark a paragraph's end and its start.
        tests = [PER_CHAR_FEAT_FUNCS[name] for name in model.args["feat_funcs"][:-2]]
        self._described = cache(
            lambda letter: [vocab.unit2id(letter), *(t(letter) for t in tests), 0, 0]
        )

    @torch.no_grad()
    def __call__(self, paragraphs: list[str]) -> list[Sentences]:
        """The paragraphs must come longest first."""
        lengths = torch.tensor([len(paragraph) for paragraph in paragraphs])
        codes = np.frombuffer("".join(paragraphs).encode("utf-32-le", "replace"), np.uint32)
        letters, places = np.unique(codes, return_inverse=True)
        described = torch.tensor([self._described(chr(code)) for code in letters])
        # The network expects one step of padding after a paragraph.
        is_text = torch.arange(len(paragraphs[0]) + 1) < lengths[:, None]
        table = described.new_zeros(*is_text.shape, described.shape[1])
        table[is_text] = described[torch.from_numpy(places)]
        table[torch.arange(len(table)), lengths - 1, -2] = table[:, 0, -1] = 1
        ids, features = table[..., 0].masked_fill(~is_text, PAD_ID), table[..., 1:].float()
        labels = self._model(ids, features, lengths + 1).argmax(2).numpy()
        return [_sentences(text, row) for text, row in zip(paragraphs, labels, strict=True)]


def _sentences(text: str, labels: np.ndarray) -> Sentences:
    """A label other than 0 marks the last letter of a token."""
    labels[len(text) - 1] = _ENDS_SENTENCE
    sentences: Sentences = [[]]
    start = 0
    for end in (np.flatnonzero(labels[: len(text)]) + 1).tolist():
        if word := text[start:end].lstrip():
            sentences[-1].append((end - len(word), end))
            if labels[end - 1] == _ENDS_SENTENCE:
                sentences.append([])
        start = end
    return [sentence for sentence in sentences if sentence]


class _UnpackedBiLstm(nn.Module):
    """A bidirectional LSTM as two plain ones: PyTorch's fast kernel takes no packed rows."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(lstm.input_size, lstm.hidden_size) for _ in range(2))
        for half, suffix in ((self.ahead, ""), (self.back, "_reverse")):
            half.load_state_dict({name: getattr(lstm, name + suffix) for name in half.state_dict()})

    def forward(self, packed: PackedSequence) -> tuple[PackedSequence, None]:
        inputs, lengths = pad_packed_sequence(packed)  # [steps, rows, width]
        steps, rows = torch.arange(len(inputs))[:, None], torch.arange(len(lengths))
        mirrored = ((lengths - 1 - steps) % len(inputs) * len(rows) + rows).flatten()

        def mirror(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirrored).view_as(states)

        both = torch.cat([self.ahead(inputs)[0], mirror(self.back(mirror(inputs))[0])], 2)
        return pack_padded_sequence(both, lengths), None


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


def best_tree(scores: np.ndarray) -> np.ndarray:
    """Each word's head, where `scores[word, head]` is given and position 0 is the root.

    Stanza forces a single root with a penalty that puts every word into a cycle first, which takes
    longer than all its networks together. Unforced, the best tree nearly always has one root.
    """
    scores = scores.astype(np.float64)
    tree: np.ndarray = chuliu_edmonds(scores)
    roots = np.flatnonzero(tree[1:] == 0) + 1
    if len(roots) > 1:
        others = np.arange(len(scores)) != roots[scores[roots, 0].argmax()]
        scores[others, 0] = -np.inf
        tree = chuliu_edmonds(scores)
    return tree


def load_compact_tokenizer(folder: Path) -> CompactTokenizer:
    config, vocab, weights = _stored(folder / "tokenize.pt")
    sizes = (config[key] for key in ("vocab_size", "emb_dim", "hidden_dim"))
    model = Tokenizer(config, *sizes, dropout=0, feat_dropout=0)
    model.load_state_dict(weights)
    return CompactTokenizer(model.eval(), Vocab.load_state_dict(vocab))


def load_compact_analyser(folder: Path) -> CompactAnalyser:
    vectors = Pretrain(str(folder / "pretrain.pt"))
    config, vocab, weights = _stored(folder / "pos.pt")
    config["tag_columns"] = tag_columns_from_config(config.get("tag_columns"))
    tagger = Tagger(config, MultiVocab.load_state_dict(vocab), vectors.emb, config["share_hid"])
    tagger.load_state_dict(weights, strict=False)  # the files leave out the vectors that they share
    config, vocab, weights = _stored(folder / "depparse.pt")
    parser = GraphParser(config, MultiVocab.load_state_dict(vocab), vectors.emb)
    parser.load_params(weights)
    lemmatiser = Lemmatiser(model_file=str(folder / "lemma.pt"))
    return CompactAnalyser(vectors.vocab, tagger.eval(), lemmatiser, parser.eval())


def _stored(file: Path) -> tuple[Any, Any, Any]:
    checkpoint = torch.load(file, "cpu", weights_only=True)
    return checkpoint["config"], checkpoint["vocab"], checkpoint["model"]
