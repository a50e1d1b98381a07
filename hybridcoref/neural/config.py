"""Every choice of the neural models and of their training, and the YAML files that hold them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Any, Self

from hybridcoref.core.choices import CHARACTERS, SCHEMES
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.files import RESOURCES
from hybridcoref.formats.values import YamlValue, read_yaml

FROZEN, ADAPTERS, FULL = "frozen", "adapters", "full"


@dataclass(frozen=True)
class NeuralConfig:
    """The defaults are those of the named config `characters`. `docs/training.md` has each."""

    scheme: str = CHARACTERS
    singletons: bool = True

    encoder: str = "deepset/gbert-base"
    revision: str = "d50cb1df9660ff2de1af8a5362d322b3d5a1a28a"
    segment_pieces: int = 448
    segment_overlap: int = 0
    attach_punctuation: bool = True
    # The top layers specialise in masked words. Leaving them out saves time in every pass.
    layers: int = 10
    frozen_layers: int = 4
    tuning: str = ADAPTERS
    adapter_rank: int = 32
    gated: bool = False

    hidden: int = 256
    dropout: float = 0.2
    max_span_width: int = 4
    spans_per_token: float = 0.4
    max_spans: int = 4096
    mention_threshold: float = 0.5
    candidate_threshold: float = 0.2
    antecedents: int = 48
    lookback_mentions: int = 600
    segments_per_window: int = 2
    recall_names: bool = True
    name_features: bool = True
    segment_distance: bool = False
    token_distance: bool = False
    span_width: bool = True
    same_speaker: bool = False
    quote_roles: bool = True
    refinements: int = 0
    decode_by_entity: bool = True

    entities_in_play: int = 30
    teacher_forcing: bool = True
    discard: bool = True
    pair_evidence: bool = True

    seed: int = 1
    predicted_mentions: bool = False
    head_epochs: int = 2
    adapter_epochs: int = 5
    incremental_epochs: int = 2
    segments_per_step: int = 4
    excerpts: float = 0.1
    head_learning_rate: float = 7e-4
    adapter_learning_rate: float = 5e-4
    encoder_learning_rate: float = 2e-5

    @classmethod
    def from_mapping(cls, values: object, file: str) -> Self:
        return cls().updated(values, file)

    def updated(
        self, values: object, file: str | Path, lines: Mapping[str, int] | None = None
    ) -> Self:
        """These settings, overridden by `values`. Unknown keys and wrong values are refused."""
        if not isinstance(values, Mapping):
            raise InputError(file, "expected keys with values, such as `adapter_epochs: 4`")
        for key, value in values.items():
            if cause := _objection(key, value):
                raise InputError(file, cause, (lines or {}).get(key))
        config = replace(self, **values)
        if config.frozen_layers > config.layers:
            raise InputError(file, "frozen_layers cannot be more than layers")
        if config.gated and config.frozen_layers == config.layers:
            raise InputError(file, "gated needs more layers than frozen_layers")
        if 2 * config.segment_overlap > config.segment_pieces:
            raise InputError(file, "segment_overlap cannot be more than half of segment_pieces")
        if config.hidden % 2:
            raise InputError(file, "hidden must be an even number")
        return config


KINDS: dict[str, type] = {field.name: type(field.default) for field in fields(NeuralConfig)}
_CHOICES = {"scheme": SCHEMES, "tuning": (FROZEN, ADAPTERS, FULL)}
_MAY_BE_ZERO = ("segment_overlap", "frozen_layers", "refinements", "seed")
_LIMITS: dict[str, tuple[float, float]] = {
    "segment_pieces": (16, 512),
    **dict.fromkeys(("dropout", "mention_threshold", "candidate_threshold", "excerpts"), (0, 0.99)),
    **dict.fromkeys(("head_epochs", "adapter_epochs", "incremental_epochs"), (0, inf)),
    **dict.fromkeys(_MAY_BE_ZERO, (0, 2**32)),
}


def _objection(key: str, value: Any) -> str | None:
    if key not in KINDS:
        nearest = get_close_matches(str(key), KINDS, n=1, cutoff=0)[0]
        return f"unknown key {key!r}; did you mean {nearest!r}?"
    kind = KINDS[key]
    if type(value) is not kind and (kind, type(value)) != (float, int):
        expected = "true or false" if kind is bool else f"of type {kind.__name__}"
        return f"{key} must be {expected}, not {value!r}"
    if key in _CHOICES and value not in _CHOICES[key]:
        return f"{key} must be one of {', '.join(_CHOICES[key])}, not {value!r}"
    if key in _LIMITS:
        least, most = _LIMITS[key]
        return None if least <= value <= most else f"{key} must lie between {least} and {most}"
    return f"{key} cannot be {value}" if kind in (int, float) and not 0 < value < inf else None


NAMED = {file.stem: file for file in sorted((RESOURCES / "configs").glob("*.yaml"))}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_config(name: str | Path, base: NeuralConfig) -> NeuralConfig:
    """A named config, or a file's settings on top of the one that it `extends`, else of `base`."""
    file = NAMED.get(str(name)) or Path(name)
    if not file.suffix and not file.is_file():
        raise HybridcorefError(
            f"unknown config {str(name)!r}; choose {', '.join(NAMED)}, or a file"
        )
    if str(name) in NAMED:
        base = NeuralConfig()
    entries = read_yaml(file).mapping([*KINDS, "extends"])
    if extends := entries.pop("extends", None):
        base = read_config(extends.choice(NAMED, "config"), base)
    values = {key: _typed(entry, KINDS[key]) for key, entry in entries.items()}
    config = base.updated(values, file, {key: entry.line for key, entry in entries.items()})
    # A revision is a commit of one encoder.
    is_stale = config.encoder != base.encoder and "revision" not in values
    return replace(config, revision="main") if is_stale else config


def _typed(entry: YamlValue, kind: type) -> object:
    if kind is bool:
        return _TRUTH.get(entry.text().lower(), entry.text())
    return entry.text() if kind is str else entry.scalar()
