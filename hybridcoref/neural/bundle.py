"""A trained model as a folder: `model.json`, `weights.safetensors` and `MODEL_CARD.md`."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import safetensors.torch

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.files import read_bytes, read_model_json, write_whole
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.network import CoarseToFine

FORMAT_VERSION = 1


def fingerprint(document: Document) -> str:
    """Tells a text again, however it is tokenised, without holding any of it."""
    letters = "".join(filter(str.isalpha, document.text))
    return hashlib.sha256(letters.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Bundle:
    folder: Path
    config: NeuralConfig
    trained_on: frozenset[str]
    weights_sha256: str

    @classmethod
    def open(cls, folder: Path) -> Self:
        file = folder / "model.json"
        if not file.is_file():
            raise ModelError(
                f"{folder}: no model.json here; `hybridcoref train` writes such a folder"
            )
        stored = read_model_json(file, FORMAT_VERSION)
        try:
            config = NeuralConfig.from_mapping(stored["config"], str(file))
            return cls(folder, config, frozenset(stored["trained_on"]), stored["weights_sha256"])
        except (KeyError, TypeError) as error:
            raise ModelError(f"{file}: damaged, lacks or misstates {error}") from error

    def load(self, encoder_folder: Path | None = None) -> CoarseToFine:
        file = self.folder / "weights.safetensors"
        data = read_bytes(file)
        if hashlib.sha256(data).hexdigest() != self.weights_sha256:
            raise ModelError(f"{file}: damaged, or not the weights that model.json was written for")
        weights = safetensors.torch.load(data)
        network = CoarseToFine(self.config, encoder_folder)
        expected = {name: weight.shape for name, weight in network.trained_weights().items()}
        if expected != {name: weight.shape for name, weight in weights.items()}:
            raise ModelError(f"{file}: does not fit this encoder; it is for {self.config.encoder}")
        network.load_state_dict(weights, strict=False)
        network.encoder.merge_adapters()
        return network.eval()


def save_bundle(
    network: CoarseToFine, trained_on: Iterable[Document], card: str, folder: Path
) -> None:
    weights = network.trained_weights()
    data = safetensors.torch.save({name: weights[name].detach().half() for name in weights})
    description = {
        "format_version": FORMAT_VERSION,
        "config": asdict(network.config),
        "weights_sha256": hashlib.sha256(data).hexdigest(),
        "trained_on": sorted(map(fingerprint, trained_on)),
    }
    write_whole(folder / "weights.safetensors", data)
    write_whole(folder / "model.json", json.dumps(description, indent=1) + "\n")
    write_whole(folder / "MODEL_CARD.md", card)
