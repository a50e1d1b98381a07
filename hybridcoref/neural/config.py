"""Every choice of the neural model and of its training."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Self

from hybridcoref.core.errors import InputError


@dataclass(frozen=True)
class NeuralConfig:
    encoder: str = "deepset/gbert-base"
    revision: str = "d50cb1df9660ff2de1af8a5362d322b3d5a1a28a"
    segment_pieces: int = 448
    # The top layers specialise in masked words. Leaving them out saves time in every pass.
    layers: int = 10
    frozen_layers: int = 4
    adapter_rank: int = 32

    hidden: int = 256
    dropout: float = 0.2
    max_span_width: int = 4
    spans_per_token: float = 0.4
    antecedents: int = 48
    lookback_mentions: int = 600

    seed: int = 1
    head_epochs: int = 2
    adapter_epochs: int = 5
    segments_per_step: int = 2
    head_learning_rate: float = 7e-4
    adapter_learning_rate: float = 5e-4

    @classmethod
    def from_mapping(cls, values: object, file: str) -> Self:
        """The defaults, overridden by `values`. Unknown keys and wrong values are refused."""
        if not isinstance(values, Mapping):
            raise InputError(file, "expected keys with values, such as `adapter_epochs: 4`")
        defaults = {field.name: field.default for field in fields(cls)}
        for key, value in values.items():
            if key not in defaults:
                nearest = get_close_matches(str(key), defaults, n=1, cutoff=0)[0]
                raise InputError(file, f"unknown key {key!r}; did you mean {nearest!r}?")
            kind = type(defaults[key])
            if type(value) is not kind and (kind, type(value)) != (float, int):
                raise InputError(file, f"{key} must be of type {kind.__name__}, not {value!r}")
            if kind is not str and (value < 0 or (value == 0 and key not in _MAY_BE_ZERO)):
                raise InputError(file, f"{key} cannot be {value}")
        config = cls(**values)
        if not 16 <= config.segment_pieces <= 512:
            raise InputError(file, "segment_pieces must lie between 16 and 512")
        if config.frozen_layers > config.layers:
            raise InputError(file, "frozen_layers cannot be more than layers")
        if config.dropout >= 1:
            raise InputError(file, "dropout must be less than 1")
        return config


_MAY_BE_ZERO = {"frozen_layers", "dropout", "seed", "head_epochs", "adapter_epochs"}
