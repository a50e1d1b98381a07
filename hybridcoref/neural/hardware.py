"""Where the encoder is trained, and in which precision."""

import torch

from hybridcoref.core.errors import HybridcorefError


def choose_device(name: str = "auto") -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, is_there in available.items() if is_there)
    if not available[name]:
        raise HybridcorefError(f"PyTorch finds no {name} device here; use --device cpu")
    return torch.device(name)


def is_fast_at_bf16(device: torch.device) -> bool:
    """Without instructions of its own, bf16 is emulated and several times slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
