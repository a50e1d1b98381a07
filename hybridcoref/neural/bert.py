"""BERT with its adapters merged in, for use and not for training.

It gives what `Encoder` gives, without the seconds that it takes to import transformers, and
without ever holding all weights in fp32.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer
from torch import Tensor, nn
from torch.nn.functional import layer_norm, scaled_dot_product_attention

from hybridcoref.core.document import Document
from hybridcoref.neural.config import ADAPTERS, FULL, NeuralConfig
from hybridcoref.neural.hardware import Arithmetic
from hybridcoref.neural.pretrained import check_reach, fingerprint_of, loading, missing_weights
from hybridcoref.neural.segments import Segment, Vocabulary, segments_of

_WEIGHTS = "model.safetensors"
_QUERY_KEY_VALUE = [f"attention.self.{name}" for name in ("query", "key", "value")]
_MIX, _WIDEN, _NARROW = "attention.output.dense", "intermediate.dense", "output.dense"
_GELU_FLOOR = -0.17
# Any ordinary German shows what a layer's input is like on average.
_SAMPLE = (
    "Als der Abend kam, ging die alte Frau mit ihrem Sohn zum Hof des Grafen. „Was wollt ihr "
    "hier?“, fragte er, und sie antwortete ihm: „Ich suche meine Tochter, die du gesehen hast.“"
)
# Any other value of these settings makes another model.
_PLAIN = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "tokenizer_class": "BertTokenizer",
    "do_basic_tokenize": True,
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "unk_token": "[UNK]",
}


class Bert:
    @classmethod
    def if_plain(cls, config: NeuralConfig, folder: Path) -> Self | None:
        """None unless the folder holds the original architecture and training left it frozen."""
        files = [folder / name for name in ("config.json", "tokenizer_config.json")]
        has_files = all(
            file.is_file() for file in (*files, folder / "vocab.txt", folder / _WEIGHTS)
        )
        if config.tuning == FULL or not has_files or (folder / "added_tokens.json").exists():
            return None
        with loading(folder):
            settings = json.loads(files[0].read_bytes()) | json.loads(files[1].read_bytes())
        if any(settings.get(key, value) != value for key, value in _PLAIN.items()):
            return None
        return cls(config, folder, settings)

    def __init__(self, config: NeuralConfig, folder: Path, settings: Mapping[str, Any]) -> None:
        self._config, self._folder = config, folder
        self._arithmetic = Arithmetic()
        self._layers: list[_Layer] = []
        with loading(folder):
            self.width: int = settings["hidden_size"]
            self._wide, self._heads = settings["intermediate_size"], settings["num_attention_heads"]
            self._epsilon = settings.get("layer_norm_eps", 1e-12)
            self._vocabulary = _vocabulary(folder / "vocab.txt", settings)
            self._embeddings = self._stored("embeddings.")
            self.fingerprint = fingerprint_of(self._embeddings["word_embeddings.weight"])
            check_reach(folder, config, len(self._embeddings["position_embeddings.weight"]))
        if settings.get("num_hidden_layers", config.layers) < config.layers:
            raise missing_weights(folder, f"of layer {config.layers}", config.layers)

    def trained_shapes(self) -> dict[str, tuple[int, ...]]:
        config, width = self._config, self.width
        sizes = dict.fromkeys((*_QUERY_KEY_VALUE, _MIX), (width, width))
        sizes |= {_WIDEN: (width, self._wide), _NARROW: (self._wide, width)}
        shapes: dict[str, tuple[int, ...]] = {}
        for layer in range(
            config.layers - config.frozen_layers if config.tuning == ADAPTERS else 0
        ):
            for name, (inputs, outputs) in sizes.items():
                shapes[f"upper.{layer}.{name}.down.weight"] = (config.adapter_rank, inputs)
                shapes[f"upper.{layer}.{name}.up.weight"] = (outputs, config.adapter_rank)
        return shapes

    def prepare(self, trained: Mapping[str, Tensor], arithmetic: Arithmetic) -> None:
        self._arithmetic, words = arithmetic, self._vocabulary
        pieces = [words.opening, *words.spell([_SAMPLE])[0], words.closing]
        sample = self._embedded(pieces[: self._config.segment_pieces])
        for number in range(self._config.layers):
            with loading(self._folder):
                weights = self._stored(f"encoder.layer.{number}.")
                _merge(weights, trained, f"upper.{number - self._config.frozen_layers}")
                self._layers.append(_Layer(weights, self._heads, self._epsilon))
                sample = self._layers[-1].convert(arithmetic, sample)

    def segments(self, document: Document) -> list[Segment]:
        return segments_of(document, self._vocabulary, self._config)

    def encode(self, segment: Segment) -> Tensor:
        states = self._embedded(segment.pieces).to(self._arithmetic.device)
        with self._arithmetic.autocast():
            for layer in self._layers[:-1]:
                states = layer(states)
            # A word is its first piece, so the last layer can leave out the others.
            words: Tensor = self._layers[-1](states, list(segment.first_pieces))
        return words.float().cpu()

    def _embedded(self, pieces: Sequence[int]) -> Tensor:
        tables = self._embeddings
        states = tables["word_embeddings.weight"][torch.tensor(pieces)]
        states += tables["token_type_embeddings.weight"][0]
        states += tables["position_embeddings.weight"][: len(states)]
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


class _Layer(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], heads: int, epsilon: float) -> None:
        super().__init__()
        self._heads = heads
        self.project, self.mix, self.widen, self.narrow = (
            _side_by_side(weights, names)
            for names in (_QUERY_KEY_VALUE, [_MIX], [_WIDEN], [_NARROW])
        )
        self.norms = nn.ModuleList()
        for name in ("attention.output.LayerNorm", "output.LayerNorm"):
            self.norms.append(nn.LayerNorm(len(self.mix.bias), epsilon).requires_grad_(False))
            self.norms[-1].load_state_dict({p: weights[f"{name}.{p}"] for p in ("weight", "bias")})

    def forward(self, states: Tensor, wanted: slice | list[int] = slice(None)) -> Tensor:
        """[wanted pieces, width]"""
        projected = self.project(states).view(1, len(states), 3, self._heads, -1)
        query, key, value = projected.permute(2, 0, 3, 1, 4)  # each [1, heads, pieces, share]
        attended = scaled_dot_product_attention(query[:, :, wanted], key, value)
        states = self.norms[0](states[wanted] + self.mix(attended[0].transpose(0, 1).flatten(1)))
        activated = torch.ops.aten.gelu_(self.widen(states))
        output: Tensor = self.norms[1](states + self.narrow(activated))
        return output

    def convert(self, arithmetic: Arithmetic, sample: Tensor) -> Tensor:
        """Change to this arithmetic. Returns the layer's exact output for the sample."""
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
            setattr(self, name, arithmetic.converted(linear, typical[linear], floor))
        self.to(arithmetic.device)
        return output


def _merge(weights: dict[str, Tensor], trained: Mapping[str, Tensor], layer: str) -> None:
    for name in (*_QUERY_KEY_VALUE, _MIX, _WIDEN, _NARROW):
        if f"{layer}.{name}.up.weight" in trained:
            up, down = (trained[f"{layer}.{name}.{half}.weight"].float() for half in ("up", "down"))
            weights[f"{name}.weight"] = weights[f"{name}.weight"].addmm(up, down)


def _side_by_side(weights: Mapping[str, Tensor], names: list[str]) -> nn.Linear:
    """One layer that gives the outputs of all these."""
    linear = nn.Linear(1, 1)
    linear.weight.data = torch.cat([weights[f"{name}.weight"] for name in names])
    linear.bias.data = torch.cat([weights[f"{name}.bias"] for name in names])
    return linear.requires_grad_(False)


def _modern_name(key: str) -> str:
    return key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _vocabulary(file: Path, settings: Mapping[str, Any]) -> Vocabulary:
    tokenizer = BertWordPieceTokenizer(
        str(file),
        lowercase=settings.get("do_lower_case", True),
        strip_accents=settings.get("strip_accents"),
        handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
    )
    return Vocabulary(
        lambda words: [tokenizer.encode(word, add_special_tokens=False).ids for word in words],
        *map(tokenizer.token_to_id, ("[CLS]", "[SEP]", "[UNK]")),
    )
