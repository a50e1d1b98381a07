"""One layer of BERT, for use and not for training."""

from collections.abc import Mapping
from contextlib import ExitStack

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from hybridcoref.neural.hardware import Arithmetic

_QUERY, _KEY, _VALUE = (f"attention.self.{name}" for name in ("query", "key", "value"))
_MIX, _WIDEN, _NARROW = "attention.output.dense", "intermediate.dense", "output.dense"
_GELU_FLOOR = -0.17


class Layer(nn.Module):
    """One of which few pieces are wanted is `sparse`, and makes queries for those alone."""

    def __init__(
        self, weights: Mapping[str, Tensor], heads: int, epsilon: float, sparse: bool
    ) -> None:
        super().__init__()
        self._heads = heads
        self.query = _side_by_side(weights, [_QUERY]) if sparse else None
        self.project = _side_by_side(weights, [_KEY, _VALUE] if sparse else [_KEY, _VALUE, _QUERY])
        self.mix, self.widen, self.narrow = (
            _side_by_side(weights, [name]) for name in (_MIX, _WIDEN, _NARROW)
        )
        self.norms = nn.ModuleList()
        for name in ("attention.output.LayerNorm", "output.LayerNorm"):
            self.norms.append(nn.LayerNorm(len(self.mix.bias), epsilon).requires_grad_(False))
            self.norms[-1].load_state_dict({p: weights[f"{name}.{p}"] for p in ("weight", "bias")})

    def forward(self, states: Tensor, wanted: slice | Tensor = slice(None)) -> Tensor:
        """[wanted pieces, width]"""
        key, value, *queries = self.project(states).split(states.shape[1], 1)
        states = states[wanted]
        query = self.query(states) if self.query else queries[0][wanted]
        attended = scaled_dot_product_attention(
            *(
                part.view(1, len(part), self._heads, -1).transpose(1, 2)
                for part in (query, key, value)
            )
        )
        states = self.norms[0](states + self.mix(attended[0].transpose(0, 1).flatten(1)))
        activated = torch.ops.aten.gelu_(self.widen(states))
        output: Tensor = self.norms[1](states + self.narrow(activated))
        return output

    def convert(self, arithmetic: Arithmetic, sample: Tensor) -> Tensor:
        """Change to this arithmetic. Returns the layer's exact output for the sample."""
        linears = {
            name: part for name, part in self.named_children() if isinstance(part, nn.Linear)
        }
        typical: dict[nn.Module, Tensor] = {}
        with ExitStack() as hooks:
            for linear in linears.values():
                hooks.enter_context(
                    linear.register_forward_pre_hook(
                        lambda part, inputs: typical.update({part: inputs[0].mean(0)})
                    )
                )
            output: Tensor = self(sample)
        for name, linear in linears.items():
            floor = _GELU_FLOOR if name == "narrow" else None
            setattr(self, name, arithmetic.converted(linear, typical[linear], floor))
        self.to(arithmetic.device)
        return output


def linear_sizes(width: int, wide: int) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of a layer's linear parts, by their names in a checkpoint."""
    sizes = dict.fromkeys((_QUERY, _KEY, _VALUE, _MIX), (width, width))
    return sizes | {_WIDEN: (width, wide), _NARROW: (wide, width)}


def _side_by_side(weights: Mapping[str, Tensor], names: list[str]) -> nn.Linear:
    """One layer that gives the outputs of all these."""
    linear = nn.Linear(1, 1)
    linear.weight.data = torch.cat([weights[f"{name}.weight"] for name in names])
    linear.bias.data = torch.cat([weights[f"{name}.bias"] for name in names])
    return linear.requires_grad_(False)
