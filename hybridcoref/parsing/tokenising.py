"""Running a loaded Stanza tokenizer, with plain lists in and out."""

from functools import cache
from typing import Any

import numpy as np
import torch
from stanza.models.common.vocab import PAD_ID
from stanza.models.tokenization.data import PER_CHAR_FEAT_FUNCS
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

Sentences = list[list[tuple[int, int]]]  # the offsets of their tokens

_ENDS_SENTENCE = 2


class Tokenizer:
    """Works with any of Stanza's models."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline

    def __call__(self, paragraphs: list[str]) -> list[Sentences]:
        return [
            [[(t.start_char, t.end_char) for t in sentence.tokens] for sentence in result.sentences]
            for result in self._pipeline.bulk_process(paragraphs)
        ]


class CompactTokenizer:
    """Feeds the bundled network directly, for Stanza spends far more in Python on each letter."""

    def __init__(self, model: Any, vocab: Any) -> None:
        self._model = model
        self._model.rnn, self._model.rnn2 = _BothWays(self._model.rnn), _BothWays(self._model.rnn2)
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


class _BothWays(nn.Module):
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
