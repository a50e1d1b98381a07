"""Labelled documents in training: as tensors, with their latest word vectors and cached states."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Mention
from hybridcoref.core.threads import workers
from hybridcoref.neural.encoded_document import Conventions, EncodedDocument
from hybridcoref.neural.features import MentionTable, Outline
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.neural.pretrained import Segment
from hybridcoref.training.examples import Example

NO_MENTION = 0
_NO_ONE, _UNLABELLED = -1, -2


@dataclass(frozen=True)
class Targets:
    sentence: Tensor  # [tokens]
    quotes: Tensor  # as `Outline.quote_table`
    table: MentionTable
    predicted: bool
    entity: Tensor  # [mentions]
    is_first: Tensor  # [mentions]
    roles: Tensor  # [quotes, 2]: the entities of speaker and addressee
    unlabelled_words: Tensor

    @classmethod
    def of(cls, example: Example, outline: Outline, predicted: Iterable[Mention] | None) -> Self:
        """Spans that are `predicted` but not labelled join the mentions, as `NO_MENTION`."""
        labels = example.labels
        mentions = sorted({*labels.mentions, *(predicted or ())})
        entities = [labels.entity_of.get(mention) for mention in mentions]
        firsts = {entity.mentions[0] for entity in labels.entities}
        no_addressee = _NO_ONE if example.has_addressees else _UNLABELLED
        labelled = {
            quote.first: [quote.speaker or _NO_ONE, quote.addressee or no_addressee]
            for quote in labels.direct_quotes
        }
        roles = [labelled.get(quote.first, [_UNLABELLED] * 2) for quote in outline.quotes]
        return cls(
            outline.sentence,
            outline.quote_table,
            outline.table(mentions),
            predicted is not None,
            torch.tensor([each.id if each else NO_MENTION for each in entities], dtype=torch.long),
            torch.tensor([mention in firsts for mention in mentions], dtype=torch.bool),
            torch.tensor(roles, dtype=torch.long).reshape(-1, 2),
            torch.tensor(sorted(example.unlabelled_words), dtype=torch.long),
        )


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


@dataclass(frozen=True)
class _PartlyLive:
    """Word vectors of which only those from `start` on, the `live` ones, carry gradients."""

    stale: Tensor
    live: Tensor
    start: int

    def __getitem__(self, tokens: Tensor, /) -> Tensor:
        places = tokens - self.start
        is_live = (places >= 0) & (places < len(self.live))
        return self.stale[tokens].float().index_put((is_live,), self.live[places[is_live]])


class Text:
    """Only a few segments at a time run through the encoder. Their antecedents in other segments
    use the vectors that those last had, so a step costs the same in a document of any length.
    """

    def __init__(self, example: Example, network: TrainableNetwork) -> None:
        self.example, self.labels, self._network = example, example.labels, network
        self.outline = network.outline(self.labels.document)
        self.segments = self.outline.segments
        tokens = len(self.labels.document.tokens)
        self.words = torch.zeros(tokens, network.encoder.width, dtype=torch.half)
        self.targets = Targets.of(example, self.outline, None)

    def windows(self) -> list["Stretch"]:
        size = self._network.config.segments_per_window
        starts = range(0, len(self.segments), size)
        return [Stretch(self, tuple(self.segments[at : at + size])) for at in starts]

    def encoded(self) -> EncodedDocument:
        return EncodedDocument(self.outline, self.words, self._network, Conventions())

    def update_targets(self, threshold: float | None) -> None:
        """Train on the labelled mentions and, with a threshold, on the spans found above it."""
        if threshold is not None or self.targets.predicted:
            predicted = None if threshold is None else self.encoded().spans_above(threshold)
            self.targets = Targets.of(self.example, self.outline, predicted)


@dataclass(frozen=True)
class Stretch:
    """Neighbouring segments of a text, whose mentions are the anaphors of one window."""

    text: Text
    segments: tuple[Segment, ...]

    @property
    def tokens(self) -> range:
        return range(self.segments[0].tokens.start, self.segments[-1].tokens.stop)

    def among_stale(self, live: Tensor) -> _PartlyLive:
        """The text's word vectors, with these in place of the stretch's own."""
        return _PartlyLive(self.text.words, live, self.tokens.start)

    def keep(self, vectors: Tensor) -> None:
        self.text.words[self.tokens.start : self.tokens.stop] = vectors.detach()


class TextEncoder:
    """The network's encoder, with what it has computed before."""

    def __init__(self, network: TrainableNetwork, cache: StateCache) -> None:
        self._encoder, self._config, self._cache = network.encoder, network.config, cache

    def live_vectors(self, stretches: Sequence[Stretch]) -> list[Tensor]:
        """For each stretch [tokens, width], with gradients."""
        segments = [segment for stretch in stretches for segment in stretch.segments]
        # Several stretches are short texts. Each is read once, and they share one padded pass.
        if len(stretches) > 1:
            vectors = iter(self._encoder.encode_together(segments))
        else:
            vectors = map(self._encoded, segments)
        return [torch.cat(list(islice(vectors, len(each.segments)))) for each in stretches]

    def renew(self, texts: Sequence[Text], version: str | None) -> None:
        """Renew all vectors. Those of an encoder with a lasting `version` are kept on disk."""
        part = f"words-{self._config.layers}{version}"

        @torch.no_grad()
        def encode(stretch: Stretch) -> None:
            (segment,) = stretch.segments
            if version is None:
                stretch.keep(self._encoded(segment))
            else:
                stretch.keep(self._cache.get(segment, part, self._encoded))

        stretches = [Stretch(text, (segment,)) for text in texts for segment in text.segments]
        with workers(self._encoder.precision.most_threads) as pool:
            for _ in with_progress(pool.map(encode, stretches), "Encoding", len(stretches)):
                pass

    def _encoded(self, segment: Segment) -> Tensor:
        part = f"pieces-{self._config.frozen_layers}"
        lower = self._cache.get(segment, part, self._encoder.lower_states)
        return self._encoder.word_vectors(segment, lower.float())
