"""Where the encoder runs and in which precision, with a linear layer on oneDNN's int8 kernels."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from hybridcoref.core.choices import AUTO, BF16, FP32, INT8
from hybridcoref.core.errors import HybridcorefError

_TINY = 1e-12
# oneDNN builds and keeps kernels for each number of rows that it meets: 170 MB over a novel.
_ROWS_AT_ONCE = 16


@cache
def has_int8() -> bool:
    """The operations are private to PyTorch, so a release may lack them or have changed them."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    identity = nn.utils.skip_init(nn.Linear, 16, 16)
    states = torch.linspace(-1, 1, 32).view(2, 16)
    with torch.no_grad():
        identity.load_state_dict({"weight": torch.eye(16), "bias": torch.zeros(16)})
        try:
            return torch.allclose(Int8Linear(identity)(states), states, atol=0.02)
        except (AttributeError, RuntimeError, TypeError):
            return False


class Int8Linear(nn.Module):
    """Each output has a scale of its own, and so has each word piece.

    PyTorch's dynamic quantisation has one scale for a whole input. BERT's states are far larger at
    a few pieces, such as full stops, which would leave the others only a few steps. They are also
    large in a few dimensions, but alike at every piece, so a `typical` input is taken out first and
    its result is added exactly. Inputs that never fall below a `floor` are counted from there.
    """

    def __init__(
        self, linear: nn.Linear, typical: Tensor | None = None, floor: float | None = None
    ) -> None:
        super().__init__()
        weight = linear.weight.detach()
        typical = torch.zeros(weight.shape[1]) if typical is None else typical
        self._origin = typical if floor is None else torch.full_like(typical, floor)
        # Without VNNI, an instruction adds two products in 16 bits. Inputs around 128 leave room
        # for weights of 7 bits. Those that mostly lie near their floor leave room for 8.
        self._zero, self._steps, weight_steps = (128, 127, 63) if floor is None else (0, 255, 127)
        self._scales = weight.abs().amax(1).clamp(min=_TINY) / weight_steps
        rounded = (weight / self._scales[:, None]).round_()
        self._bias = linear(typical).detach() - self._scales * (rounded @ (typical - self._origin))
        self._packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self._no_offsets = torch.zeros(len(weight), dtype=torch.long)

    def forward(self, states: Tensor) -> Tensor:
        states, scales = self._around_origin(states) if self._zero else self._above_floor(states)
        # PyTorch's cast is not vectorised here. A cast rounds down, so half a step has been added.
        rows = states.flatten(0, -2).numpy()
        padded = np.zeros((len(rows) + -len(rows) % _ROWS_AT_ONCE, rows.shape[1]), np.uint8)
        padded[: len(rows)] = rows
        rounded = torch.from_numpy(padded)
        products: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, self._zero, self._packed, self._scales, self._no_offsets, None),
            *(1.0, 0, torch.float, "none", [], ""),
        )
        products = products[: len(rows)].unflatten(0, states.shape[:-1])
        return products.mul_(scales).add_(self._bias)

    def _around_origin(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The states in steps, and the size of each piece's step."""
        states = states - self._origin
        scales = states.abs().amax(-1, keepdim=True).clamp_(min=_TINY) / self._steps
        return states.mul_(scales.reciprocal()).add_(self._zero + 0.5), scales

    def _above_floor(self, states: Tensor) -> tuple[Tensor, Tensor]:
        depth = -self._origin[0]
        scales = (states.amax(-1, keepdim=True) + depth).clamp_(min=_TINY) / self._steps
        # Most inputs are all but zero. Unless zero falls on a step, their errors all add up.
        steps_to_zero = (depth / scales).floor_()
        scales = torch.where(steps_to_zero > 0, depth / steps_to_zero, scales)
        return (states * scales.reciprocal()).add_(depth / scales + 0.5), scales


@dataclass(frozen=True)
class Precision:
    """The number format of the encoder's linear layers, and the device that they run on."""

    name: str = FP32
    device: str = "cpu"

    @classmethod
    def chosen(cls, precision: str = AUTO, device: str = AUTO) -> Self:
        """A precision that is left to `auto` is the fastest that the device has."""
        place = choose_device(device)
        if precision == INT8 and not (place.type == "cpu" and has_int8()):
            cause = "int8 needs an x86 CPU with AVX2, and a PyTorch that has oneDNN's int8 layer"
            raise HybridcorefError(f"{cause}; use --precision auto")
        if precision == AUTO and place.type == "cpu":
            precision = INT8 if has_int8() else FP32
        elif precision == AUTO:
            precision = BF16 if is_fast_at_bf16(place) else FP32
        return cls(precision, place.type)

    @classmethod
    def for_training(cls, device: str = AUTO) -> Self:
        """int8 has no gradients."""
        place = choose_device(device)
        return cls(BF16 if is_fast_at_bf16(place) else FP32, place.type)

    @property
    def most_threads(self) -> int | None:
        """How many threads may run the encoder at once. A second one crashes MPS."""
        return None if self.device == "cpu" else 1

    def converted(
        self, linear: nn.Linear, typical: Tensor | None = None, floor: float | None = None
    ) -> nn.Module:
        if self.name == INT8:
            return Int8Linear(linear, typical, floor)
        return linear.to(self.device, torch.bfloat16 if self.name == BF16 else torch.float)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.name == BF16)


def choose_device(name: str = AUTO) -> torch.device:
    """`auto` is the CPU, since a GPU may decide close links otherwise."""
    if name in (AUTO, "cpu"):
        return torch.device("cpu")
    if not {"cuda": torch.cuda, "mps": torch.mps}[name].is_available():
        raise HybridcorefError(f"PyTorch finds no {name} device here; use --device cpu")
    return torch.device(name)


def is_fast_at_bf16(device: torch.device) -> bool:
    """Without instructions of its own, bf16 is emulated and several times slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
