"""A pretrained encoder: frozen below, and above with adapters (Hu et al. 2022) or fully tuned."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from hybridcoref.core.choices import BF16
from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.neural.bert import Gate
from hybridcoref.neural.config import ADAPTERS, FULL, NeuralConfig
from hybridcoref.neural.precision import Precision
from hybridcoref.neural.pretrained import (
    Segment,
    check_reach,
    encoder_folder,
    fingerprint_of,
    load_pretrained,
    segments_of,
    use_plain_attention,
)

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
    """It may lie on any device. Its results are on the CPU, where the small heads work."""

    def __init__(self, config: NeuralConfig, folder: Path | None = None) -> None:
        super().__init__()
        folder = encoder_folder(config, folder)
        self._vocabulary, pretrained = load_pretrained(folder, config.layers)
        self._config = config
        self.precision = Precision()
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

    def start_training(self, precision: Precision) -> None:
        """The frozen weights are converted once, and not again in every pass."""
        self.precision = precision
        self.to(precision.device)
        for module in self.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                precision.converted(module)
        if (precision.name, precision.device) == (BF16, "cpu"):
            use_plain_attention(self.pretrained)

    def lower_states(self, segment: Segment) -> Tensor:
        """[pieces, width]: the output of the frozen layers, which training can keep."""
        if not self.lower:
            return torch.empty(0)
        last = _Tapped(self.lower[-1])
        final = self._states([segment], [*self.lower[:-1], last])
        states: Tensor = last.output[0] if isinstance(last.output, tuple) else last.output
        return (states if self.upper else final)[0].float().cpu()

    def word_vectors(self, segment: Segment, lower_states: Tensor) -> Tensor:
        """[tokens, width]: each word as its first piece."""
        states = lower_states
        if self.upper:
            first = _Tapped(self.upper[0], lower_states[None] if self.lower else None)
            states = self._states([segment], [first, *self.upper[1:]])[0]
        return states[list(segment.first_pieces)].float().cpu()

    def encode_together(self, segments: Sequence[Segment]) -> list[Tensor]:
        """The same in one pass through all layers, which is quicker for short segments."""
        states = self._states(segments, [*self.lower, *self.upper])
        return [
            own[list(segment.first_pieces)].float().cpu()
            for own, segment in zip(states, segments, strict=True)
        ]

    def trained_shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tuple(w.shape) for name, w in self.named_parameters() if w.requires_grad}

    def prepare(self, trained: Mapping[str, Tensor], precision: Precision) -> None:
        self.load_state_dict(trained, strict=False)
        _swap(self.upper, AdaptedLinear, AdaptedLinear.merged)
        _swap(self.pretrained.get_submodule(self._stack), nn.Linear, precision.converted)
        self.precision = precision
        self.to(precision.device)

    def encode(self, segment: Segment) -> Tensor:
        return self.encode_together([segment])[0]

    def _gated(self, layer: nn.Module, inputs: tuple[Any, ...], output: Any) -> Any:
        """This saves no time, but gives what `Bert` gives."""
        if isinstance(output, tuple):
            return self._gated(layer, inputs, output[0]), *output[1:]
        others = self.gate.stopped if layer is self.upper[-1] else inputs[0]
        return torch.where(self.gate.passes(inputs[0])[..., None], output, others)

    def _states(self, segments: Sequence[Segment], layers: Sequence[nn.Module]) -> Tensor:
        """The model's own pass with only these layers: each kind feeds its layers differently."""
        rows = [torch.tensor(each.pieces, device=self.precision.device) for each in segments]
        pieces = pad_sequence(rows, batch_first=True, padding_value=-1)
        mask = pieces >= 0 if len(rows) > 1 else None
        model = _with_part(self.pretrained, self._stack, nn.ModuleList(layers))
        with self.precision.autocast():
            states: Tensor = model(pieces.clamp(min=0), attention_mask=mask)[0]
        return states


class _Tapped(nn.Module):
    """A layer for one pass. It keeps its output, and reads any `states` in place of its input."""

    def __init__(self, layer: nn.Module, states: Tensor | None = None) -> None:
        super().__init__()
        self.layer, self._states = layer, states
        self.output: Any = None

    def forward(self, states: Tensor, *arguments: Any, **options: Any) -> Any:
        states = states if self._states is None else self._states.to(states)
        self.output = self.layer(states, *arguments, **options)
        return self.output


def _with_part(root: nn.Module, path: str, part: nn.Module) -> nn.Module:
    """A view on `root` with one part replaced. Other threads still see the original."""
    name, _, rest = path.partition(".")
    view = copy(root)
    view._modules = root._modules | {
        name: _with_part(root.get_submodule(name), rest, part) if rest else part
    }
    return view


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
