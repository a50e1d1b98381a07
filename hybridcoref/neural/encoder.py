"""A pretrained encoder: frozen below, and above with adapters (Hu et al. 2022) or fully tuned."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.neural.config import ADAPTERS, FULL, NeuralConfig
from hybridcoref.neural.gate import Gate
from hybridcoref.neural.hardware import Arithmetic
from hybridcoref.neural.pretrained import (
    check_reach,
    encoder_folder,
    fingerprint_of,
    load_pretrained,
)
from hybridcoref.neural.segments import Segment, segments_of

Part = TypeVar("Part", bound=nn.Module)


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
        folder = encoder_folder(config, folder)
        self._vocabulary, pretrained = load_pretrained(folder, config.layers)
        self._config = config
        self.arithmetic = Arithmetic()
        self.width: int = pretrained.config.hidden_size
        check_reach(folder, config, pretrained.config.max_position_embeddings)
        self.fingerprint = fingerprint_of(pretrained.get_input_embeddings().weight)

        self._stack = _layer_stack(pretrained, folder)
        layers = pretrained.get_submodule(self._stack)
        self.lower, self.upper = layers[: config.frozen_layers], layers[config.frozen_layers :]
        self.pretrained = pretrained.requires_grad_(False).eval()
        if config.tuning == FULL:
            (self.upper if self.lower else pretrained).requires_grad_(True)
        elif config.tuning == ADAPTERS:
            _swap(self.upper, nn.Linear, lambda each: AdaptedLinear(each, config.adapter_rank))
        if config.gated:
            self.gate = Gate(self.width)
            for layer in self.upper:
                layer.register_forward_hook(self._gated)

    def segments(self, document: Document) -> list[Segment]:
        return segments_of(document, self._vocabulary, self._config)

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

    def trained_shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tuple(w.shape) for name, w in self.named_parameters() if w.requires_grad}

    def prepare(self, trained: Mapping[str, Tensor], arithmetic: Arithmetic) -> None:
        self.load_state_dict(trained, strict=False)
        _swap(self.upper, AdaptedLinear, AdaptedLinear.merged)
        self.pretrained.set_submodule(self._stack, self.lower + self.upper)
        _swap(self.pretrained.get_submodule(self._stack), nn.Linear, arithmetic.converted)
        self.arithmetic = arithmetic
        self.to(arithmetic.device)

    def encode(self, segment: Segment) -> Tensor:
        return self._states(segment)[0, list(segment.first_pieces)].float().cpu()

    def _gated(self, layer: nn.Module, inputs: tuple[Any, ...], output: Any) -> Any:
        """This saves no time, but gives what `Bert` gives."""
        if isinstance(output, tuple):
            return self._gated(layer, inputs, output[0]), *output[1:]
        others = self.gate.stopped if layer is self.upper[-1] else inputs[0]
        return torch.where(self.gate.passes(inputs[0])[..., None], output, others)

    def _run(self, segment: Segment, layers: nn.ModuleList) -> Tensor:
        """The model's own pass with only these layers: each kind feeds its layers differently."""
        self.pretrained.set_submodule(self._stack, layers)
        return self._states(segment)

    def _states(self, segment: Segment) -> Tensor:
        pieces = torch.tensor([segment.pieces], device=self.arithmetic.device)
        with self.arithmetic.autocast():
            states: Tensor = self.pretrained(pieces)[0]
        return states


def _swap(root: nn.Module, kind: type[Part], change: Callable[[Part], nn.Module]) -> None:
    for parent in list(root.modules()):
        for name, child in parent.named_children():
            if isinstance(child, kind):
                setattr(parent, name, change(child))


def _layer_stack(pretrained: Any, folder: Path) -> str:
    for name, module in pretrained.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == pretrained.config.num_hidden_layers:
            return str(name)
    raise ModelError(f"{folder}: this encoder is no plain stack of layers, as BERT is")
