"""A pretrained encoder: a document in its word pieces, and finding and loading its files."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from math import ceil
from pathlib import Path
from typing import Any

from torch import Tensor

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError, first_line
from hybridcoref.neural.config import NeuralConfig

logger = logging.getLogger(__name__)

# A word is represented by its first piece, so the tail of a monstrous one can go.
_MOST_PIECES_PER_WORD = 12
_ATTACHED = ",.;:!?"


@dataclass(frozen=True)
class Segment:
    tokens: range
    pieces: tuple[int, ...]
    first_pieces: tuple[int, ...]


@dataclass(frozen=True)
class Vocabulary:
    """How an encoder spells words, and its pieces for a segment's ends and for the unknown."""

    spell: Callable[[list[str]], list[list[int]]]
    opening: int
    closing: int
    unknown: int


def segments_of(document: Document, vocabulary: Vocabulary, config: NeuralConfig) -> list[Segment]:
    pieces, frame = word_pieces(document, vocabulary), (vocabulary.opening, vocabulary.closing)
    if config.attach_punctuation:
        marks = _attached_marks(vocabulary)
        tokens = zip(document.tokens, pieces, strict=True)
        pieces = [marks.get(token.norm) or own for token, own in tokens]
    return cut_segments(document, pieces, config.segment_pieces, frame, config.segment_overlap)


def word_pieces(document: Document, vocabulary: Vocabulary) -> list[list[int]]:
    """The pieces of each token, one at least."""
    spellings = {token.norm: {token.norm} for token in document.tokens}
    for word in filter(str.isupper, spellings):
        spellings[word].add(word.capitalize())
    words = list(set().union(*spellings.values()))
    ids_of = dict(zip(words, vocabulary.spell(words) if words else [], strict=True))
    # A heading such as MARINELLI falls into single letters, but SPD is known as it stands.
    pieces_of = {
        word: min((ids_of[spelling] for spelling in sorted(choices)), key=len)
        for word, choices in spellings.items()
    }
    return [pieces_of[token.norm] or [vocabulary.unknown] for token in document.tokens]


def _attached_marks(vocabulary: Vocabulary) -> dict[str, list[int]]:
    """Their pieces after a word. SentencePiece would put a space before a comma on its own."""
    word, *followed = vocabulary.spell([f"er{mark}" for mark in ("", *_ATTACHED)])
    return {mark: pieces[len(word) :] for mark, pieces in zip(_ATTACHED, followed, strict=True)}


def cut_segments(
    document: Document,
    pieces: Sequence[Sequence[int]],
    limit: int,
    frame: tuple[int, int],
    overlap: int = 0,
) -> list[Segment]:
    """Segments of like length, cut at sentence ends unless one sentence alone is too long.

    `pieces` holds each token's word pieces, and `frame` the two that go around a segment.
    Each begins with `overlap` pieces of the text before it, as context alone.
    """
    room = limit - len(frame) - overlap
    pieces = [word[: min(room, _MOST_PIECES_PER_WORD)] for word in pieces]
    flat = [piece for word in pieces for piece in word]
    before = [0, *accumulate(map(len, pieces))]
    sentence_ends = {sentence.stop for sentence in document.sentences}
    segments, start = [], 0
    while start < len(pieces):
        left = before[-1] - before[start]
        even_share = left / ceil(left / room)
        stop = start + 1
        while stop < len(pieces) and before[stop + 1] - before[start] <= room:
            stop += 1
        ends = [end for end in range(start + 1, stop + 1) if end in sentence_ends] or [stop]
        stop = next((end for end in ends if before[end] - before[start] >= even_share), ends[-1])
        tokens, begin = range(start, stop), max(0, before[start] - overlap)
        segments.append(
            Segment(
                tokens,
                (frame[0], *flat[begin : before[stop]], frame[1]),
                tuple(1 + before[index] - begin for index in tokens),
            )
        )
        start = stop
    return segments


_PLAIN_ATTENTION = "hybridcoref_plain"
_FILES = ["*.json", "vocab.txt", "*.model", "model.safetensors"]
_SIZES = {"deepset/gbert-base": "440 MB", "FacebookAI/xlm-roberta-large": "2.2 GB"}


def locate_encoder(name: str, revision: str) -> Path:
    """The encoder's folder. A model on the hub is downloaded once, with a progress bar."""
    if (folder := Path(os.path.expanduser(name))).is_dir():  # noqa: PTH111  (Path's can raise)
        return folder
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        cached = [
            try_to_load_from_cache(name, file, revision=revision)
            for file in ("config.json", "tokenizer_config.json", "model.safetensors")
        ]
    except HFValidationError:  # no model on the hub has such a name
        cause = "no such encoder folder; correct `encoder` in the config, or give --encoder FOLDER"
        raise ModelError(f"{name}: {cause}") from None
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    size = f" ({_SIZES[name]})" if name in _SIZES else ""
    logger.info("Downloading the encoder %s%s from huggingface.co. This happens once.", name, size)
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
        (folder / "model.safetensors").stat()
    except Exception as error:  # the hub passes on whatever its HTTP library raises
        raise ModelError(
            f"the encoder {name} is no folder here, and the network did not deliver it from "
            f"huggingface.co ({type(error).__name__}). Name a folder that holds a copy with "
            "--encoder FOLDER, or use --system sieves, which needs no encoder and no network"
        ) from error
    return folder


def encoder_folder(config: NeuralConfig, given: Path | None) -> Path:
    if given is not None and not given.is_dir():
        raise ModelError(f"{given}: no such encoder folder")
    return given or locate_encoder(config.encoder, config.revision)


def load_pretrained(folder: Path, layers: int) -> tuple[Vocabulary, Any]:
    """The vocabulary, and the model with its first `layers` layers."""
    import transformers

    with loading(folder):
        # GBERT's config names no model type, and the Auto classes refuse such a one.
        if "model_type" in json.loads((folder / "config.json").read_bytes()):
            classes: tuple[Any, Any] = transformers.AutoTokenizer, transformers.AutoModel
        else:
            classes = transformers.BertTokenizer, transformers.BertModel
        verbosity = transformers.logging.get_verbosity()
        bars_are_on = transformers.logging.is_progress_bar_enabled()
        # Or transformers would list every weight of the layers that we leave out.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = classes[0].from_pretrained(folder, add_prefix_space=True)
            model, report = classes[1].from_pretrained(
                folder, num_hidden_layers=layers, dtype="float32", output_loading_info=True
            )
        finally:
            transformers.logging.set_verbosity(verbosity)
            if bars_are_on:
                transformers.logging.enable_progress_bar()
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise missing_weights(folder, missing[0], layers)
    model.pooler = None
    vocabulary = Vocabulary(
        lambda words: tokenizer(words, add_special_tokens=False, verbose=False).input_ids,
        tokenizer.cls_token_id,
        tokenizer.sep_token_id,
        tokenizer.unk_token_id,
    )
    return vocabulary, model


def use_plain_attention(model: Any) -> None:
    """In bf16 on a CPU, two plain products take under half the time of PyTorch's fused kernel."""
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import eager_mask

    def attend(
        _: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
    ) -> tuple[Tensor, None]:
        scores = (query * (options.get("scaling") or query.shape[-1] ** -0.5)) @ key.mT
        weights = (scores if mask is None else scores + mask).softmax(-1)
        return (weights @ value).transpose(1, 2).contiguous(), None

    AttentionInterface.register(_PLAIN_ATTENTION, attend)
    AttentionMaskInterface.register(_PLAIN_ATTENTION, eager_mask)
    model.set_attn_implementation(_PLAIN_ATTENTION)


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # each file has its own parser, with its own errors
        raise ModelError(f"{folder}: cannot load the encoder: {first_line(error)}") from error


def missing_weights(folder: Path, name: str, layers: int) -> ModelError:
    return ModelError(f"{folder}: the encoder lacks the weights {name}; has it {layers} layers?")


def check_reach(folder: Path, config: NeuralConfig, positions: int) -> None:
    if config.segment_pieces > positions:
        raise ModelError(f"{folder}: reads {positions} pieces at most; lower segment_pieces")


def fingerprint_of(embeddings: Tensor) -> str:
    return hashlib.sha256(embeddings.detach()[::97].half().numpy().tobytes()).hexdigest()[:16]
