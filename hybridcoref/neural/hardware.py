"""Where the encoder runs, and in which precision."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from hybridcoref.core.choices import AUTO, BF16, FP32, INT8
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.neural.int8 import Int8Linear, has_int8


@dataclass(frozen=True)
class Arithmetic:
    precision: str = FP32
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

    def converted(
        self, linear: nn.Linear, typical: Tensor | None = None, floor: float | None = None
    ) -> nn.Module:
        if self.precision == INT8:
            return Int8Linear(linear, typical, floor)
        return linear.to(self.device, torch.bfloat16 if self.precision == BF16 else torch.float)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.precision == BF16)


def choose_device(name: str = AUTO) -> torch.device:
    """`auto` is the CPU, since this code has been run on no GPU."""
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
