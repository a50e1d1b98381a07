"""A frozen pretrained encoder with low-rank adapters (Hu et al. 2022) on its upper layers."""

from pathlib import Path

import torch
from torch import Tensor, nn

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.pretrained import load_pretrained, locate_encoder
from hybridcoref.neural.segments import Segment, cut_segments


class AdaptedLinear(nn.Module):
    """A frozen linear layer plus a trained update of low rank, which starts at zero."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Tensor) -> Tensor:
        output: Tensor = self.frozen(states) + self.up(self.down(states))
        return output

    def merged(self) -> nn.Linear:
        self.frozen.weight.data = self.frozen.weight + (self.up.weight @ self.down.weight).detach()
        return self.frozen


class Encoder(nn.Module):
    """Works on one segment at a time: a CPU gains nothing from padded batches."""

    def __init__(self, config: NeuralConfig, folder: Path | None = None) -> None:
        super().__init__()
        if folder is not None and not folder.is_dir():
            raise ModelError(f"{folder}: no such encoder folder")
        folder = folder or locate_encoder(config.encoder, config.revision)
        self._tokenizer, pretrained = load_pretrained(folder, config.layers)
        self._segment_pieces = config.segment_pieces
        self.width: int = pretrained.config.hidden_size
        pretrained.requires_grad_(False).eval()
        self.embeddings = pretrained.embeddings
        self.lower = pretrained.encoder.layer[: config.frozen_layers]
        self.upper = pretrained.encoder.layer[config.frozen_layers :]
        for parent in list(self.upper.modules()):
            for name, child in parent.named_children():
                if isinstance(child, nn.Linear):
                    setattr(parent, name, AdaptedLinear(child, config.adapter_rank))

    def segments(self, document: Document) -> list[Segment]:
        tokenizer = self._tokenizer
        words = list({token.norm for token in document.tokens})
        ids = tokenizer(words, add_special_tokens=False, verbose=False).input_ids if words else []
        pieces_of = dict(zip(words, ids, strict=True))
        pieces = [pieces_of[token.norm] or [tokenizer.unk_token_id] for token in document.tokens]
        frame = (tokenizer.cls_token_id, tokenizer.sep_token_id)
        return cut_segments(document, pieces, self._segment_pieces, frame)

    def lower_states(self, segment: Segment) -> Tensor:
        """[pieces, width]: the output of the frozen layers, which training can keep."""
        device = self.embeddings.word_embeddings.weight.device
        states: Tensor = self.embeddings(input_ids=torch.tensor([segment.pieces], device=device))
        for layer in self.lower:
            states = layer(states)
        return states[0]

    def word_vectors(self, segment: Segment, lower_states: Tensor) -> Tensor:
        """[tokens, width]: each word as its first piece."""
        states = lower_states[None]
        for layer in self.upper:
            states = layer(states)
        return states[0, list(segment.first_pieces)]

    def merge_adapters(self) -> None:
        """Fold the adapters into the frozen weights, so that they cost nothing in use."""
        for parent in list(self.upper.modules()):
            for name, child in parent.named_children():
                if isinstance(child, AdaptedLinear):
                    setattr(parent, name, child.merged())
