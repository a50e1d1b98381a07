"""One encoder with both models on top."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from hybridcoref.core.document import Document
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.conventions import Conventions
from hybridcoref.neural.encoder import Encoder
from hybridcoref.neural.features import MentionTable, Outline
from hybridcoref.neural.heads import Heads, Window
from hybridcoref.neural.incremental import IncrementalScorer
from hybridcoref.neural.memory import Memory
from hybridcoref.neural.reading import Reading
from hybridcoref.neural.spans import Words
from hybridcoref.neural.walk import Walk


class Network(nn.Module):
    def __init__(self, config: NeuralConfig, encoder_folder: Path | None = None) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config, encoder_folder)
        self.heads = Heads(self.encoder.width, config)
        if config.incremental_epochs:
            self.incremental = IncrementalScorer(config)

    def trained_weights(self) -> dict[str, Tensor]:
        """All that a bundle has to hold: no frozen weight of the encoder."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def drop_incremental(self) -> None:
        del self.incremental
        self.config = replace(self.config, incremental_epochs=0)

    def outline(self, document: Document) -> Outline:
        return Outline(document, self.encoder.segments(document), self.config.scheme)

    @torch.no_grad()
    def read(self, document: Document, conventions: Conventions) -> Reading:
        outline = self.outline(document)
        words = torch.empty(len(document.tokens), self.encoder.width, dtype=torch.half)
        for segment in outline.segments:
            vectors = self.encoder.word_vectors(segment, self.encoder.lower_states(segment))
            words[segment.tokens.start : segment.tokens.stop] = vectors
        return Reading(outline, words, self, conventions)

    def walk(
        self, words: Words, memory: Memory, table: MentionTable, window: Window, found: bool
    ) -> Walk:
        own = window.table[window.anaphors]
        logits = self.heads.proposer(words, own.first, own.last).detach() if found else None
        return Walk(self.incremental, memory, table, window, logits)
