"""One encoder with both models on top."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn

from hybridcoref.core.document import Document
from hybridcoref.core.progress import ENCODING, in_stage
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.encoder import Encoder
from hybridcoref.neural.features import MentionTable, Outline
from hybridcoref.neural.heads import Heads, Window, Words
from hybridcoref.neural.incremental import IncrementalDecoder, IncrementalScorer, Memory
from hybridcoref.neural.precision import Precision
from hybridcoref.neural.segments import Segment
from hybridcoref.parsing.threads import workers


class WordEncoder(Protocol):
    width: int
    fingerprint: str
    precision: Precision

    def segments(self, document: Document) -> list[Segment]: ...

    def trained_shapes(self) -> dict[str, tuple[int, ...]]:
        """The weights that a bundle must hold for it."""

    def prepare(self, trained: Mapping[str, Tensor], precision: Precision) -> None:
        """Merge these weights in, so that they cost nothing in use. It cannot learn after that."""

    def encode(self, segment: Segment) -> Tensor:
        """[tokens, width], on the CPU. Several threads may call it once it is prepared there."""

    def encode_together(self, segments: Sequence[Segment]) -> list[Tensor]:
        """The same for short segments in one pass. They do not see each other."""


class Network(nn.Module):
    def __init__(self, config: NeuralConfig, encoder: WordEncoder) -> None:
        super().__init__()
        self.config, self.encoder = config, encoder
        self.heads = Heads(encoder.width, config)
        if config.incremental_epochs:
            self.incremental = IncrementalScorer(config)

    def trained_weights(self) -> dict[str, Tensor]:
        """All that a bundle has to hold: no frozen weight of the encoder."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def outline(self, document: Document) -> Outline:
        return Outline(document, self.encoder.segments(document), self.config.scheme)

    def word_vectors(self, segments: Sequence[Segment]) -> Tensor:
        """[tokens, width]"""
        words = torch.empty(segments[-1].tokens.stop, self.encoder.width, dtype=torch.half)
        with workers(self.encoder.precision.most_threads) as pool:
            encoded = pool.map(torch.no_grad()(self.encoder.encode), segments)
            for segment, vectors in zip(in_stage(ENCODING, segments), encoded, strict=True):
                words[segment.tokens.start : segment.tokens.stop] = vectors
        return words

    def word_vectors_of_many(self, texts: Sequence[Sequence[Segment]]) -> list[Tensor]:
        """The same for each text. A short one alone would mostly wait for the weights."""
        packs: list[list[Segment]] = []
        room = 0
        for segment in chain.from_iterable(texts):
            if len(segment.pieces) > room:
                packs.append([])
                room = self.config.segment_pieces
            packs[-1].append(segment)
            room -= len(segment.pieces)
        with workers(self.encoder.precision.most_threads) as pool:
            encoded = pool.map(torch.no_grad()(self.encoder.encode_together), packs)
            vectors = chain.from_iterable(encoded)
            return [torch.cat([next(vectors) for _ in segments]).half() for segments in texts]

    def decoder(
        self, words: Words, memory: Memory, table: MentionTable, window: Window, predicted: bool
    ) -> IncrementalDecoder:
        own = window.table[window.anaphors]
        logits = self.heads.proposer(words, own.first, own.last).detach() if predicted else None
        return IncrementalDecoder(self.incremental, memory, table, window, logits)


class TrainableNetwork(Network):
    encoder: Encoder

    def __init__(self, config: NeuralConfig, encoder_folder: Path | None = None) -> None:
        super().__init__(config, Encoder(config, encoder_folder))
