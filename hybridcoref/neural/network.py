"""One encoder with both models on top, and the folder that it is stored in.

The folder, a bundle, holds `model.json`, `weights.safetensors` and `MODEL_CARD.md`.
"""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Protocol, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.files import read_bytes, read_model_json, write_whole
from hybridcoref.core.progress import ENCODING, in_stage
from hybridcoref.core.threads import workers
from hybridcoref.neural.bert import Bert
from hybridcoref.neural.config import FULL, NeuralConfig
from hybridcoref.neural.encoder import Encoder
from hybridcoref.neural.features import MentionTable, Outline, pair_features
from hybridcoref.neural.heads import Heads, Window, Words
from hybridcoref.neural.incremental import IncrementalDecoder, IncrementalScorer, Memory
from hybridcoref.neural.precision import Precision
from hybridcoref.neural.pretrained import Segment, encoder_folder
from hybridcoref.text.fingerprints import TrainingTexts


class WordEncoder(Protocol):
    width: int
    fingerprint: str
    precision: Precision

    def segments(self, document: Document) -> list[Segment]: ...

    def trained_shapes(self) -> dict[str, tuple[int, ...]]:
        """The weights that a bundle must hold for it."""

    def prepare(self, trained: Mapping[str, Tensor], precision: Precision) -> None:
        """Merge these weights in, so that they cost nothing in use. It cannot learn after that."""

    def encode(self, segment: Segment) -> Tensor:
        """[tokens, width], on the CPU. Several threads may call it once it is prepared there."""

    def encode_together(self, segments: Sequence[Segment]) -> list[Tensor]:
        """The same for short segments in one pass. They do not see each other."""


class Network(nn.Module):
    def __init__(self, config: NeuralConfig, encoder: WordEncoder) -> None:
        super().__init__()
        self.config, self.encoder = config, encoder
        self.heads = Heads(encoder.width, config)
        if config.incremental_epochs:
            self.incremental = IncrementalScorer(config)

    def trained_weights(self) -> dict[str, Tensor]:
        """All that a bundle has to hold: no frozen weight of the encoder."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def outline(self, document: Document) -> Outline:
        return Outline(document, self.encoder.segments(document), self.config.scheme)

    def word_vectors(self, segments: Sequence[Segment]) -> Tensor:
        """[tokens, width]"""
        words = torch.empty(segments[-1].tokens.stop, self.encoder.width, dtype=torch.half)
        with workers(self.encoder.precision.most_threads) as pool:
            encoded = pool.map(torch.no_grad()(self.encoder.encode), segments)
            for segment, vectors in zip(in_stage(ENCODING, segments), encoded, strict=True):
                words[segment.tokens.start : segment.tokens.stop] = vectors
        return words

    def word_vectors_of_many(self, texts: Sequence[Sequence[Segment]]) -> list[Tensor]:
        """The same for each text. A short one alone would mostly wait for the weights."""
        packs: list[list[Segment]] = []
        room = 0
        for segment in chain.from_iterable(texts):
            if len(segment.pieces) > room:
                packs.append([])
                room = self.config.segment_pieces
            packs[-1].append(segment)
            room -= len(segment.pieces)
        with workers(self.encoder.precision.most_threads) as pool:
            encoded = pool.map(torch.no_grad()(self.encoder.encode_together), packs)
            vectors = chain.from_iterable(encoded)
            return [torch.cat([next(vectors) for _ in segments]).half() for segments in texts]

    def decoder(
        self, words: Words, memory: Memory, table: MentionTable, window: Window, predicted: bool
    ) -> IncrementalDecoder:
        own = window.table[window.anaphors]
        logits = self.heads.proposer(words, own.first, own.last).detach() if predicted else None
        return IncrementalDecoder(self.incremental, memory, table, window, logits)


class TrainableNetwork(Network):
    encoder: Encoder

    def __init__(self, config: NeuralConfig, encoder_folder: Path | None = None) -> None:
        super().__init__(config, Encoder(config, encoder_folder))


FORMAT_VERSION = 3
_ENCODER = "encoder."
# Begins the name of an encoder that is a folder, seen from the model's own.
_BESIDE = "./"
# What a file of version 2 means where it lacks the key. Today's defaults differ.
_DEFAULTS_OF_VERSION_2 = {
    "name_features": False,
    "excerpts": 0,
    "segments_per_window": 1,
    "attach_punctuation": False,
}
# The settings that a bundle's weights are tied to.
SHAPE = (
    "encoder",
    "revision",
    "layers",
    "frozen_layers",
    "tuning",
    "adapter_rank",
    "gated",
    "hidden",
)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    config: NeuralConfig
    trained_on: TrainingTexts
    weights_sha256: str
    encoder_fingerprint: str

    @classmethod
    def open(cls, folder: Path) -> Self:
        file = folder / "model.json"
        if not file.is_file():
            raise ModelError(
                f"{folder}: no model.json here; `hybridcoref train` writes such a folder"
            )
        stored = read_model_json(file, FORMAT_VERSION)
        try:
            absent = _DEFAULTS_OF_VERSION_2 if stored["format_version"] == 2 else {}
            config = NeuralConfig.from_mapping(absent | stored["config"], str(file))
            if config.encoder.startswith(_BESIDE):
                config = replace(
                    config, encoder=os.path.normpath(folder.resolve() / config.encoder)
                )
            texts, encoder = TrainingTexts.from_json(stored), stored["encoder_fingerprint"]
            return cls(folder, config, texts, stored["weights_sha256"], encoder)
        except (KeyError, TypeError) as error:
            raise ModelError(f"{file}: damaged, lacks or misstates {error}") from error

    def has_seen(self, document: Document) -> bool:
        """Whether this text, or a good part of it, was among the training texts in any edition."""
        return document in self.trained_on

    def has_its_encoder_in(self, folder: Path) -> bool:
        """Whether the folder holds a copy of the plain BERT that these weights belong to."""
        try:
            encoder = Bert.if_plain(self.config, folder)
        except ModelError:  # such as too few layers
            return False
        return encoder is not None and encoder.fingerprint == self.encoder_fingerprint

    def load(self, folder: Path | None = None, precision: Precision | None = None) -> Network:
        """The network, ready for use. `folder` holds its encoder."""
        weights, folder = self._weights(), encoder_folder(self.config, folder)
        encoder = Bert.if_plain(self.config, folder) or Encoder(self.config, folder)
        network = self._checked(Network(self.config, encoder))
        expected = {name: tuple(weight.shape) for name, weight in network.trained_weights().items()}
        expected |= {_ENCODER + name: shape for name, shape in encoder.trained_shapes().items()}
        if expected != {name: tuple(weight.shape) for name, weight in weights.items()}:
            cause = f"does not fit model.json, or this encoder; it is for {self.config.encoder}"
            raise ModelError(f"{self.folder / 'weights.safetensors'}: {cause}")
        network.load_state_dict(weights, strict=False)
        own = {name.removeprefix(_ENCODER): weight for name, weight in weights.items()}
        with workers(), torch.no_grad():
            encoder.prepare(own, precision or Precision())
        return network.requires_grad_(False).eval()

    @torch.no_grad()
    def copy_into(self, network: Network) -> None:
        """Start a network of the same `SHAPE` from these weights, as far as it has their parts."""
        own = self._checked(network).trained_weights()
        shared_features = 0
        for (relation, size), other in zip(
            pair_features(self.config).items(), pair_features(network.config), strict=False
        ):
            if relation is not other:
                break
            shared_features += size
        for name, weight in self._weights().items():
            if name not in own:
                continue
            if weight.shape[1:] != own[name].shape[1:]:
                raise ModelError(f"{self.folder}: its weights {name} do not fit model.json")
            # Tables of span widths and of features may be longer or shorter.
            rows = shared_features if "_features." in name else min(len(weight), len(own[name]))
            own[name][:rows] = weight[:rows]

    def _weights(self) -> dict[str, Tensor]:
        file = self.folder / "weights.safetensors"
        data = read_bytes(file)
        if hashlib.sha256(data).hexdigest() != self.weights_sha256:
            raise ModelError(f"{file}: damaged, or not the weights that model.json was written for")
        return safetensors.torch.load(data)

    def _checked(self, network: Network) -> Network:
        if self.encoder_fingerprint != network.encoder.fingerprint:
            cause = f"was trained on the encoder {self.config.encoder}, and this is another one"
            raise ModelError(f"{self.folder}: {cause}")
        return network


def save_bundle(
    network: Network, trained_on: Sequence[Document], start: Bundle | None, card: str, folder: Path
) -> None:
    """What the model that it started from had seen, it has seen too."""
    texts = (start.trained_on if start else TrainingTexts()).including(trained_on)
    # Half precision would round away much of what full fine-tuning changed.
    precision = torch.float if network.config.tuning == FULL else torch.half
    weights = network.trained_weights()
    data = safetensors.torch.save(
        {name: weight.detach().to("cpu", precision) for name, weight in weights.items()}
    )
    description = {
        "format_version": FORMAT_VERSION,
        "config": asdict(network.config) | {"encoder": _as_stored(network.config.encoder, folder)},
        "weights_sha256": hashlib.sha256(data).hexdigest(),
        "encoder_fingerprint": network.encoder.fingerprint,
        **texts.as_json(),
    }
    write_whole(folder / "weights.safetensors", data)
    write_whole(folder / "model.json", json.dumps(description, indent=1) + "\n")
    write_whole(folder / "MODEL_CARD.md", card)


def _as_stored(encoder: str, model: Path) -> str:
    """A model is passed on, and should not tell where on its maker's disk the encoder lay."""
    if not (folder := Path(os.path.expanduser(encoder))).is_dir():  # noqa: PTH111  (Path's can raise)
        return encoder
    folder, model = folder.resolve(), model.resolve()
    # Where the way leads over the root, it would spell out the whole path.
    is_near = folder.parts[:2] == model.parts[:2]
    return _BESIDE + (Path(os.path.relpath(folder, model)).as_posix() if is_near else folder.name)
