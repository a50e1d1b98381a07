"""BERT or XLM-R with its adapters merged in, for inference only, and the fast model's gate.

It gives what `Encoder` gives, without the seconds that it takes to import transformers, and
without ever holding all weights in fp32.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer, Tokenizer
from torch import Tensor, nn
from torch.nn.functional import layer_norm, scaled_dot_product_attention

from hybridcoref.core.document import Document
from hybridcoref.neural.config import ADAPTERS, FULL, NeuralConfig
from hybridcoref.neural.precision import Precision
from hybridcoref.neural.pretrained import (
    Segment,
    Vocabulary,
    check_reach,
    fingerprint_of,
    loading,
    missing_weights,
    segments_of,
)

_HIDDEN = 64


class Gate(nn.Module):
    """The heads read only mentions and quotation marks, which are one piece in seven.

    Before each upper layer, the gate stops the pieces that are surely neither. They keep their
    states, so that the others can still attend to them, and their words all get one vector.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(width, _HIDDEN), nn.Linear(_HIDDEN, 1)
        self.stopped = nn.Parameter(torch.zeros(width))
        # Until it has learnt, it lets every piece pass.
        nn.init.zeros_(self.output.weight)
        nn.init.ones_(self.output.bias)

    def forward(self, states: Tensor) -> Tensor:
        """A logit for each piece."""
        logits: Tensor = self.output(self.hidden(states).relu())[..., 0]
        return logits

    def passes(self, states: Tensor) -> Tensor:
        logits: Tensor = self(states)
        return logits > 0


_QUERY, _KEY, _VALUE = (f"attention.self.{name}" for name in ("query", "key", "value"))
_MIX, _WIDEN, _NARROW = "attention.output.dense", "intermediate.dense", "output.dense"
_GELU_FLOOR = -0.17


class Layer(nn.Module):
    """One of which few pieces are wanted is `sparse`, and makes queries for those alone."""

    def __init__(
        self, weights: Mapping[str, Tensor], heads: int, epsilon: float, sparse: bool
    ) -> None:
        super().__init__()
        self._heads = heads
        self.query = _side_by_side(weights, [_QUERY]) if sparse else None
        self.project = _side_by_side(weights, [_KEY, _VALUE] if sparse else [_KEY, _VALUE, _QUERY])
        self.mix, self.widen, self.narrow = (
            _side_by_side(weights, [name]) for name in (_MIX, _WIDEN, _NARROW)
        )
        self.norms = nn.ModuleList()
        for name in ("attention.output.LayerNorm", "output.LayerNorm"):
            self.norms.append(nn.LayerNorm(len(self.mix.bias), epsilon).requires_grad_(False))
            self.norms[-1].load_state_dict({p: weights[f"{name}.{p}"] for p in ("weight", "bias")})

    def forward(
        self, states: Tensor, wanted: slice | Tensor = slice(None), mask: Tensor | None = None
    ) -> Tensor:
        """[wanted pieces, width]. A `mask` says for each piece which others it attends to."""
        key, value, *queries = self.project(states).split(states.shape[1], 1)
        states = states[wanted]
        query = self.query(states) if self.query else queries[0][wanted]
        query, key, value = (
            part.view(1, len(part), self._heads, -1).transpose(1, 2) for part in (query, key, value)
        )
        seen = None if mask is None else mask[wanted]
        attended = scaled_dot_product_attention(query, key, value, seen)
        states = self.norms[0](states + self.mix(attended[0].transpose(0, 1).flatten(1)))
        activated = torch.ops.aten.gelu_(self.widen(states))
        output: Tensor = self.norms[1](states + self.narrow(activated))
        return output

    def convert(self, precision: Precision, sample: Tensor) -> Tensor:
        """Change to this precision. Returns the layer's exact output for the sample."""
        linears = {
            name: part for name, part in self.named_children() if isinstance(part, nn.Linear)
        }
        typical: dict[nn.Module, Tensor] = {}
        with ExitStack() as hooks:
            for linear in linears.values():
                hooks.enter_context(
                    linear.register_forward_pre_hook(
                        lambda part, inputs: typical.update({part: inputs[0].mean(0)})
                    )
                )
            output: Tensor = self(sample)
        for name, linear in linears.items():
            floor = _GELU_FLOOR if name == "narrow" else None
            setattr(self, name, precision.converted(linear, typical[linear], floor))
        self.to(precision.device)
        return output


def linear_sizes(width: int, wide: int) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of a layer's linear parts, by their names in a checkpoint."""
    sizes = dict.fromkeys((_QUERY, _KEY, _VALUE, _MIX), (width, width))
    return sizes | {_WIDEN: (width, wide), _NARROW: (wide, width)}


def _side_by_side(weights: Mapping[str, Tensor], names: list[str]) -> nn.Linear:
    """One layer that gives the outputs of all these."""
    linear = nn.Linear(1, 1)
    linear.weight.data = torch.cat([weights[f"{name}.weight"] for name in names])
    linear.bias.data = torch.cat([weights[f"{name}.bias"] for name in names])
    return linear.requires_grad_(False)


_WEIGHTS = "model.safetensors"
# Any ordinary German shows what a layer's input is like on average.
_SAMPLE = (
    "Als der Abend kam, ging die alte Frau mit ihrem Sohn zum Hof des Grafen. „Was wollt ihr "
    "hier?“, fragte er, und sie antwortete ihm: „Ich suche meine Tochter, die du gesehen hast.“"
)
# Any other value of these settings makes another model.
_PLAIN = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}


@dataclass(frozen=True)
class _Family:
    """Models with BERT's layers. They differ in how they spell words and count positions."""

    vocabulary_file: str
    tokenizer_class: str
    marks: tuple[str, str, str]  # for a segment's two ends and for the unknown
    first_position: int

    def has(self, settings: Mapping[str, Any]) -> bool:
        plain = _PLAIN | {"tokenizer_class": self.tokenizer_class, "do_basic_tokenize": True}
        plain |= dict(zip(("cls_token", "sep_token", "unk_token"), self.marks, strict=True))
        return all(settings.get(key, value) == value for key, value in plain.items())


_BERT = _Family("vocab.txt", "BertTokenizer", ("[CLS]", "[SEP]", "[UNK]"), 0)
_XLM_R = _Family("tokenizer.json", "XLMRobertaTokenizer", ("<s>", "</s>", "<unk>"), 2)
_FAMILIES = {"bert": _BERT, "xlm-roberta": _XLM_R}


class Bert:
    @classmethod
    def if_plain(cls, config: NeuralConfig, folder: Path) -> Self | None:
        """None unless the folder holds the original architecture and training left it frozen."""
        files = [folder / name for name in ("config.json", "tokenizer_config.json")]
        has_files = all(file.is_file() for file in (*files, folder / _WEIGHTS))
        if config.tuning == FULL or not has_files or (folder / "added_tokens.json").exists():
            return None
        with loading(folder):
            settings = json.loads(files[0].read_bytes()) | json.loads(files[1].read_bytes())
        family = _FAMILIES.get(settings.get("model_type", "bert"))
        if family and family.has(settings) and (folder / family.vocabulary_file).is_file():
            return cls(config, folder, family, settings)
        return None

    def __init__(
        self, config: NeuralConfig, folder: Path, family: _Family, settings: Mapping[str, Any]
    ) -> None:
        self._config, self._folder = config, folder
        self.precision = Precision()
        self._layers: list[Layer] = []
        with loading(folder):
            self.width: int = settings["hidden_size"]
            self._wide, self._heads = settings["intermediate_size"], settings["num_attention_heads"]
            self._epsilon = settings.get("layer_norm_eps", 1e-12)
            self._vocabulary = _vocabulary(folder, family, settings)
            self._embeddings = self._stored("embeddings.")
            self.fingerprint = fingerprint_of(self._embeddings["word_embeddings.weight"])
            self._positions = self._embeddings["position_embeddings.weight"][
                family.first_position :
            ]
            check_reach(folder, config, len(self._positions))
        self._gate = Gate(self.width) if config.gated else None
        if settings.get("num_hidden_layers", config.layers) < config.layers:
            raise missing_weights(folder, f"of layer {config.layers}", config.layers)

    def trained_shapes(self) -> dict[str, tuple[int, ...]]:
        config = self._config
        gate = self._gate.named_parameters("gate") if self._gate else ()
        shapes = {name: tuple(weight.shape) for name, weight in gate}
        for layer in range(
            config.layers - config.frozen_layers if config.tuning == ADAPTERS else 0
        ):
            for name, (inputs, outputs) in linear_sizes(self.width, self._wide).items():
                shapes[f"upper.{layer}.{name}.down.weight"] = (config.adapter_rank, inputs)
                shapes[f"upper.{layer}.{name}.up.weight"] = (outputs, config.adapter_rank)
        return shapes

    def prepare(self, trained: Mapping[str, Tensor], precision: Precision) -> None:
        self.precision, config, words = precision, self._config, self._vocabulary
        pieces = [words.opening, *words.spell([_SAMPLE])[0], words.closing]
        sample = self._embedded(pieces[: config.segment_pieces])
        if gate := self._gate:
            gate.load_state_dict({name: trained[f"gate.{name}"] for name in gate.state_dict()})
            gate.requires_grad_(False).to(precision.device)
        for number in range(config.layers):
            with loading(self._folder):
                weights = self._stored(f"encoder.layer.{number}.")
                _merge(weights, trained, f"upper.{number - config.frozen_layers}")
                sparse = config.gated and number >= config.frozen_layers
                self._layers.append(Layer(weights, self._heads, self._epsilon, sparse))
                sample = self._layers[-1].convert(precision, sample)

    def segments(self, document: Document) -> list[Segment]:
        return segments_of(document, self._vocabulary, self._config)

    def encode(self, segment: Segment) -> Tensor:
        return self.word_vectors(segment, self.lower_states(segment))

    def encode_together(self, segments: Sequence[Segment]) -> list[Tensor]:
        """They are laid end to end, and each piece attends to its own segment."""
        lengths, device = [len(each.pieces) for each in segments], self.precision.device
        owner = torch.repeat_interleave(torch.tensor(lengths, device=device))
        mask = owner[:, None] == owner if len(segments) > 1 else None
        states = torch.cat([self._embedded(each.pieces) for each in segments]).to(device)
        starts = zip(segments, accumulate(lengths, initial=0), strict=False)
        words = [start + first for each, start in starts for first in each.first_pieces]
        vectors = self._upper(self._lower(states, mask), words, mask)
        return list(vectors.split([len(each.tokens) for each in segments]))

    def lower_states(self, segment: Segment) -> Tensor:
        """[pieces, width]: the output of the frozen layers."""
        return self._lower(self._embedded(segment.pieces).to(self.precision.device))

    def word_vectors(self, segment: Segment, lower_states: Tensor) -> Tensor:
        """[tokens, width]: each word as its first piece."""
        return self._upper(lower_states, segment.first_pieces)

    def _lower(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        with self.precision.autocast():
            for layer in self._layers[: self._config.frozen_layers]:
                states = layer(states, mask=mask)
        return states

    def _upper(self, states: Tensor, wanted: Sequence[int], mask: Tensor | None = None) -> Tensor:
        upper = self._layers[self._config.frozen_layers :]
        words = torch.tensor(wanted, device=states.device)
        with self.precision.autocast():
            if self._gate:
                return _gated(states, upper, self._gate, mask)[words].float().cpu()
            for layer in upper[:-1]:
                states = layer(states, mask=mask)
            # The last layer can leave out the other pieces.
            return (upper[-1](states, words, mask) if upper else states[words]).float().cpu()

    def _embedded(self, pieces: Sequence[int]) -> Tensor:
        tables = self._embeddings
        states = tables["word_embeddings.weight"][torch.tensor(pieces)]
        states += tables["token_type_embeddings.weight"][0]
        states += self._positions[: len(states)]
        norm = tables["LayerNorm.weight"], tables["LayerNorm.bias"]
        return layer_norm(states, [self.width], *norm, self._epsilon)

    def _stored(self, prefix: str) -> dict[str, Tensor]:
        """Each part maps the file anew, so that its pages are given back once it is converted."""
        with safe_open(self._folder / _WEIGHTS, "pt") as file:
            return {
                name.removeprefix(prefix): file.get_tensor(key).float()
                for key in file.keys()  # noqa: SIM118 (no mapping)
                if (name := _modern_name(key)).startswith(prefix)
            }


def _gated(states: Tensor, layers: Sequence[Layer], gate: Gate, mask: Tensor | None) -> Tensor:
    passing = torch.arange(len(states), device=states.device)
    for layer in layers:
        passing = passing[gate.passes(states[passing])]
        if len(passing):
            states = states.index_copy(0, passing, layer(states, passing, mask).to(states))
    return gate.stopped.to(states).expand_as(states).index_copy(0, passing, states[passing])


def _merge(weights: dict[str, Tensor], trained: Mapping[str, Tensor], layer: str) -> None:
    for name in [key.removesuffix(".weight") for key in weights]:
        if f"{layer}.{name}.up.weight" in trained:
            up, down = (trained[f"{layer}.{name}.{half}.weight"].float() for half in ("up", "down"))
            weights[f"{name}.weight"] = weights[f"{name}.weight"].addmm(up, down)


def _modern_name(key: str) -> str:
    key = key.removeprefix("bert.").removeprefix("roberta.")
    return key.replace(".gamma", ".weight").replace(".beta", ".bias")


def _vocabulary(folder: Path, family: _Family, settings: Mapping[str, Any]) -> Vocabulary:
    file = str(folder / family.vocabulary_file)
    if family is _XLM_R:
        tokenizer = Tokenizer.from_file(file)
    else:
        tokenizer = BertWordPieceTokenizer(
            file,
            lowercase=settings.get("do_lower_case", True),
            strip_accents=settings.get("strip_accents"),
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        )
    ids = tokenizer.get_vocab()
    return Vocabulary(
        lambda words: [tokenizer.encode(word, add_special_tokens=False).ids for word in words],
        *(ids[mark] for mark in family.marks),
    )
