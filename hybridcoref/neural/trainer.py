"""Training: first the heads on the frozen encoder, which is cheap, then heads and adapters."""

import logging
import random
import time
from collections.abc import Sequence
from dataclasses import asdict
from math import ceil
from pathlib import Path

import torch
from torch import Tensor

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.metrics.scores import score_pairs
from hybridcoref.neural.losses import Targets, segment_loss
from hybridcoref.neural.network import CoarseToFine
from hybridcoref.neural.reading import Reading
from hybridcoref.neural.segments import Segment
from hybridcoref.neural.state_cache import StateCache

logger = logging.getLogger(__name__)

_CHECKPOINT_SECONDS = 120
_WARM_UP_STEPS = 40


class _Text:
    """A labelled document with its latest word vectors.

    Only one segment at a time runs through the adapters. Its antecedents in other segments
    use the vectors that those last had, so a step costs the same in a document of any length.
    """

    def __init__(self, labels: Resolution, network: CoarseToFine, cache: StateCache) -> None:
        self.labels, self._network, self._cache = labels, network, cache
        self.targets = Targets.of(labels)
        self.segments = network.encoder.segments(labels.document)
        part = f"words-{network.config.layers}"
        with torch.no_grad():
            self.words = torch.cat(
                [
                    cache.get(segment, part, lambda segment=segment: self._encode(segment))  # type: ignore[misc]
                    for segment in self.segments
                ]
            )

    def refreshed(self, segment: Segment) -> Tensor:
        """All word vectors, those of `segment` newly computed and carrying gradients."""
        start, stop = segment.tokens.start, segment.tokens.stop
        live = self._encode(segment)
        self.words[start:stop] = live.detach()
        return torch.cat([self.words[:start].float(), live, self.words[stop:].float()])

    def _encode(self, segment: Segment) -> Tensor:
        encoder = self._network.encoder
        part = f"pieces-{self._network.config.frozen_layers}"
        lower = self._cache.get(segment, part, lambda: encoder.lower_states(segment))
        return encoder.word_vectors(segment, lower.float())


class Trainer:
    """Keeps its cache and checkpoint in `work`, and goes on from there when run again."""

    def __init__(
        self,
        network: CoarseToFine,
        train: Sequence[Resolution],
        dev: Sequence[Resolution],
        work: Path,
    ) -> None:
        self._network, self._config = network, network.config
        self._checkpoint = work / "checkpoint.pt"
        self._identity = repr((asdict(self._config), [labels.document.name for labels in train]))
        cache = StateCache(work / "cache", self._config)
        logger.info("Encoding %d documents with the frozen layers", len(train) + len(dev))
        self._train = [_Text(labels, network, cache) for labels in train]
        self._dev = [_Text(labels, network, cache) for labels in dev]
        adapters = [weight for weight in network.encoder.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(
            [{"params": list(network.heads.parameters())}, {"params": adapters}], betas=(0.9, 0.98)
        )
        segments = sum(len(text.segments) for text in self._train)
        self._steps_per_epoch = ceil(segments / self._config.segments_per_step)
        self._step = 0
        self._best_score = -1.0
        self._best_weights: dict[str, Tensor] = {}

    def run(self) -> float | None:
        """Leave the best epoch's weights in the network. Returns their CoNLL F1 on dev, if any."""
        self._resume()
        epochs = self._config.head_epochs + self._config.adapter_epochs
        for epoch in range(self._step // self._steps_per_epoch, epochs):
            self._run_epoch(epoch)
            score = self._dev_score(epoch) if self._dev else 0.0
            if score >= self._best_score:
                weights = self._network.trained_weights()
                self._best_weights = {name: weights[name].detach().clone() for name in weights}
                self._best_score = score
            self._save()
        self._network.load_state_dict(self._best_weights, strict=False)
        self._network.heads.eval()
        return self._best_score if self._dev else None

    def _run_epoch(self, epoch: int) -> None:
        adapting = epoch >= self._config.head_epochs
        order, size = self._order(epoch), self._config.segments_per_step
        self._network.heads.train()
        losses: list[float] = []
        saved_at = time.monotonic()
        for step in range(self._step % self._steps_per_epoch, self._steps_per_epoch):
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                self._save()
                progress = (epoch + 1, step, self._steps_per_epoch, sum(losses) / len(losses))
                logger.info("Epoch %d, step %d of %d: loss %.1f", *progress)
                losses, saved_at = [], time.monotonic()
            torch.manual_seed(self._config.seed + self._step)
            self._set_learning_rates()
            for text, segment in order[step * size : (step + 1) * size]:
                words = text.refreshed(segment) if adapting else text.words
                loss = segment_loss(self._network.heads, words, text.targets, segment.tokens)
                loss.backward()
                losses.append(loss.item())
            torch.nn.utils.clip_grad_norm_(self._network.trained_weights().values(), 100.0)
            self._optimizer.step()
            self._optimizer.zero_grad()
            self._step += 1

    def _order(self, epoch: int) -> list[tuple[_Text, Segment]]:
        """Documents interleave, but each is read in order, so that its antecedents are fresh."""
        generator = random.Random(self._config.seed + epoch)
        timed = []
        for text in self._train:
            moment = generator.random() * len(self._train)
            for segment in text.segments:
                timed.append((moment, text, segment))
                moment += generator.uniform(0.5, 3.0)
        timed.sort(key=lambda item: item[0] % len(self._train))
        return [(text, segment) for _, text, segment in timed]

    def _set_learning_rates(self) -> None:
        """Heads and adapters each warm up from their own first step, and reach zero together."""
        config = self._config
        total = (config.head_epochs + config.adapter_epochs) * self._steps_per_epoch
        starts = (0, config.head_epochs * self._steps_per_epoch)
        rates = (config.head_learning_rate, config.adapter_learning_rate)
        for group, start, rate in zip(self._optimizer.param_groups, starts, rates, strict=True):
            warmth = min(1.0, max(0, self._step - start + 1) / _WARM_UP_STEPS)
            group["lr"] = rate * warmth * (total - self._step) / max(1, total - start)

    @torch.no_grad()
    def _dev_score(self, epoch: int) -> float:
        self._network.heads.eval()
        end_to_end, gold_mentions = [], []
        for text in self._dev:
            if epoch >= self._config.head_epochs:
                for segment in text.segments:
                    text.refreshed(segment)
            labels = text.labels
            reading = Reading(
                labels.document, text.segments, text.words, self._network.heads, self._config
            )
            end_to_end.append((labels, reading.resolve()))
            gold_mentions.append((labels, reading.resolve(labels.mentions)))
        scores = score_pairs(end_to_end)
        logger.info(
            "Epoch %d: dev CoNLL F1 %.1f end to end, %.1f with gold mentions; mention F1 %.1f",
            epoch + 1,
            scores.conll,
            score_pairs(gold_mentions).conll,
            scores.mentions.f1,
        )
        return scores.conll

    def _save(self) -> None:
        state = {
            "identity": self._identity,
            "step": self._step,
            "weights": self._network.trained_weights(),
            "optimizer": self._optimizer.state_dict(),
            "best_score": self._best_score,
            "best_weights": self._best_weights,
        }
        unfinished = self._checkpoint.with_suffix(".part")
        torch.save(state, unfinished)
        unfinished.replace(self._checkpoint)

    def _resume(self) -> None:
        if not self._checkpoint.exists():
            return
        state = torch.load(self._checkpoint, weights_only=True)
        if state["identity"] != self._identity:
            cause = "this checkpoint is of a run with other documents or settings; delete it first"
            raise InputError(self._checkpoint, cause)
        self._network.load_state_dict(state["weights"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        self._step = state["step"]
        self._best_score, self._best_weights = state["best_score"], state["best_weights"]
        logger.info("Going on from step %d", self._step)
