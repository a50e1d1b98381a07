"""Encoder states on disk, so that training pays for the frozen layers only once."""

import hashlib
import threading
from collections.abc import Callable
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor

from hybridcoref.neural.segments import Segment


class StateCache:
    """Holds outputs of the `encoder` of this fingerprint in half precision."""

    def __init__(self, folder: Path, encoder: str) -> None:
        self._folder = folder
        self._encoder = encoder
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, segment: Segment, part: str, compute: Callable[[Segment], Tensor]) -> Tensor:
        key = repr((self._encoder, part, segment.pieces, segment.first_pieces))
        path = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.safetensors"
        if not path.exists():
            # Two threads may meet the same segment.
            unfinished = path.with_suffix(f".{threading.get_ident()}.part")
            save_file({"states": compute(segment).half().contiguous()}, unfinished)
            unfinished.replace(path)
        return load_file(path)["states"]
