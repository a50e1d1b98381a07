"""A pretrained encoder: frozen below, and above with adapters (Hu et al. 2022) or fully tuned."""

import hashlib
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.neural.config import ADAPTERS, FULL, NeuralConfig
from hybridcoref.neural.pretrained import load_pretrained, locate_encoder
from hybridcoref.neural.segments import Segment, cut_segments, word_pieces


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
    """Works on one segment at a time: a CPU gains nothing from padded batches.

    It may lie on any device. Its results are on the CPU, where the small heads work.
    """

    def __init__(self, config: NeuralConfig, folder: Path | None = None) -> None:
        super().__init__()
        if folder is not None and not folder.is_dir():
            raise ModelError(f"{folder}: no such encoder folder")
        folder = folder or locate_encoder(config.encoder, config.revision)
        self._tokenizer, pretrained = load_pretrained(folder, config.layers)
        self._config = config
        self.width: int = pretrained.config.hidden_size
        self.uses_bf16 = False
        if config.segment_pieces > pretrained.config.max_position_embeddings:
            most = pretrained.config.max_position_embeddings
            raise ModelError(f"{folder}: reads {most} pieces at most; lower segment_pieces")
        sample = pretrained.get_input_embeddings().weight.detach()[::97].half()
        self.fingerprint = hashlib.sha256(sample.numpy().tobytes()).hexdigest()[:16]

        self._stack = _layer_stack(pretrained, folder)
        layers = pretrained.get_submodule(self._stack)
        self.lower, self.upper = layers[: config.frozen_layers], layers[config.frozen_layers :]
        self.pretrained = pretrained.requires_grad_(False).eval()
        if config.tuning == FULL:
            (self.upper if self.lower else pretrained).requires_grad_(True)
        elif config.tuning == ADAPTERS:
            for parent in list(self.upper.modules()):
                for name, child in parent.named_children():
                    if isinstance(child, nn.Linear):
                        setattr(parent, name, AdaptedLinear(child, config.adapter_rank))

    def segments(self, document: Document) -> list[Segment]:
        tokenizer, config = self._tokenizer, self._config
        frame = (tokenizer.cls_token_id, tokenizer.sep_token_id)
        pieces = word_pieces(document, tokenizer)
        return cut_segments(document, pieces, config.segment_pieces, frame, config.segment_overlap)

    def lower_states(self, segment: Segment) -> Tensor:
        """[pieces, width]: the output of the frozen layers, which training can keep."""
        if not self.lower:
            return torch.empty(0)
        outputs: list[Any] = []
        with self.lower[-1].register_forward_hook(lambda _, __, output: outputs.append(output)):
            final = self._run(segment, self.lower)
        states: Tensor = outputs[0][0] if isinstance(outputs[0], tuple) else outputs[0]
        return (states if self.upper else final)[0].float().cpu()

    def word_vectors(self, segment: Segment, lower_states: Tensor) -> Tensor:
        """[tokens, width]: each word as its first piece."""

        def start_from_lower(_: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
            return (lower_states[None].to(inputs[0]), *inputs[1:]) if self.lower else inputs

        states = lower_states
        if self.upper:
            with self.upper[0].register_forward_pre_hook(start_from_lower):
                states = self._run(segment, self.upper)[0]
        return states[list(segment.first_pieces)].float().cpu()

    def merge_adapters(self) -> None:
        """Fold the adapters into the frozen weights, so that they cost nothing in use."""
        for parent in list(self.upper.modules()):
            for name, child in parent.named_children():
                if isinstance(child, AdaptedLinear):
                    setattr(parent, name, child.merged())

    def _run(self, segment: Segment, layers: nn.ModuleList) -> Tensor:
        """The model's own pass with only these layers: each kind feeds its layers differently."""
        self.pretrained.set_submodule(self._stack, layers)
        device = self.pretrained.device
        with torch.autocast(device.type, torch.bfloat16, enabled=self.uses_bf16):
            states: Tensor = self.pretrained(torch.tensor([segment.pieces], device=device))[0]
        return states


def _layer_stack(pretrained: Any, folder: Path) -> str:
    for name, module in pretrained.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == pretrained.config.num_hidden_layers:
            return str(name)
    raise ModelError(f"{folder}: this encoder is no plain stack of layers, as BERT is")
