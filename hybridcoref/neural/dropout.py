"""Dropout that repeats with the seed, although several threads draw at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

_GENERATOR: ContextVar[torch.Generator | None] = ContextVar("generator", default=None)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Give this thread's dropout random numbers of its own."""
    token = _GENERATOR.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _GENERATOR.reset(token)


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self._share = share

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self._share:
            return values
        kept = torch.rand(values.shape, generator=_GENERATOR.get(), device=values.device)
        return values * kept.ge_(self._share).div_(1 - self._share)
