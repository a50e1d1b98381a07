"""Encoder states on disk, so that training pays for the frozen layers only once."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor

from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.segments import Segment


class StateCache:
    """Holds outputs of the encoder as it was pretrained, in half precision."""

    def __init__(self, folder: Path, config: NeuralConfig) -> None:
        self._folder = folder
        self._encoder = (config.encoder, config.revision)
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, segment: Segment, part: str, compute: Callable[[], Tensor]) -> Tensor:
        key = repr((self._encoder, part, segment.pieces, segment.first_pieces))
        path = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.safetensors"
        if not path.exists():
            unfinished = path.with_suffix(".part")
            save_file({"states": compute().half().contiguous()}, unfinished)
            unfinished.replace(path)
        return load_file(path)["states"]
