"""Encoder and heads together: the coarse-to-fine resolver."""

from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.encoder import Encoder
from hybridcoref.neural.heads import Heads
from hybridcoref.neural.reading import Reading


class CoarseToFine(nn.Module):
    def __init__(self, config: NeuralConfig, encoder_folder: Path | None = None) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config, encoder_folder)
        self.heads = Heads(self.encoder.width, config)

    def trained_weights(self) -> dict[str, Tensor]:
        """The adapters and the heads: all that a bundle has to hold."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    @torch.no_grad()
    def read(self, document: Document) -> Reading:
        segments = self.encoder.segments(document)
        words = torch.empty(len(document.tokens), self.encoder.width, dtype=torch.half)
        for segment in segments:
            vectors = self.encoder.word_vectors(segment, self.encoder.lower_states(segment))
            words[segment.tokens.start : segment.tokens.stop] = vectors
        return Reading(document, segments, words, self.heads, self.config)

    def resolve(self, document: Document, mentions: Iterable[Mention] | None = None) -> Resolution:
        return self.read(document).resolve(mentions)
