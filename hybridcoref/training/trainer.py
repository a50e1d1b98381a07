"""The training loop: order, learning rates, time budget, dev scores and checkpoints."""

import logging
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from math import ceil, inf
from operator import itemgetter
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from hybridcoref.core.errors import InputError, first_line
from hybridcoref.core.progress import Progress, with_progress
from hybridcoref.core.threads import Workers, workers
from hybridcoref.metrics import score_pairs
from hybridcoref.neural.heads import seeded
from hybridcoref.training.objectives import Objective
from hybridcoref.training.texts import Stretch, Text

logger = logging.getLogger(__name__)

_CHECKPOINT_SECONDS = 120
_WARM_UP_STEPS, _MOST_WARM_UP_SHARE = 40, 0.25
# However long the encoding took, this much of a time budget goes into learning.
_LEAST_SHARE_FOR_STEPS = 0.25
_LONGEST_GRADIENT = 100.0

# What one thread learns from at a time: a window of a long text, or some short texts.
Batch = list[Stretch]


@dataclass
class _State:
    step: int = 0
    spent: float = 0.0  # the share of the time budget
    group_steps: dict[int, int] = field(default_factory=dict)
    scored_at: int = 0
    best_step: int = 0
    best_score: float = -1.0
    best_weights: dict[str, Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class TrainingData:
    """`train` is read in every epoch, and each of the `short` texts in one epoch only."""

    train: Sequence[Text]
    short: Sequence[Text] = ()
    dev: Sequence[Text] = ()


class Trainer:
    """Trains a network for one objective. Run again, it goes on from its checkpoint.

    With a budget of `seconds`, the schedule follows the clock wherever that is ahead of the
    steps, so that a short run still ends at a low learning rate. With a `warm_start`, the weights
    are trained already, and are kept unless an epoch beats them on dev.
    """

    def __init__(
        self,
        objective: Objective,
        data: TrainingData,
        checkpoint: Path,
        seconds: float = inf,
        warm_start: bool = False,
    ) -> None:
        self._objective, self._data, self._warm_start = objective, data, warm_start
        self._network, self._config = objective.network, objective.network.config
        self._checkpoint, self._seconds = checkpoint, seconds
        self._weights = [weight for group in objective.groups for weight in group.weights]
        groups = [{"params": group.weights} for group in objective.groups]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self._batches_per_step = ceil(
            self._config.segments_per_step / self._config.segments_per_window
        )
        windows = sum(len(text.windows()) for text in data.train)
        self._short_batches = self._packed(data.short)
        batches = windows + ceil(len(self._short_batches) / objective.epochs)
        self._steps_per_epoch = ceil(batches / self._batches_per_step)
        self._state = _State()
        self._clock, self._shown = time.monotonic(), Progress(objective.model)

    def run(self) -> float | None:
        """Leave the best epoch's weights in the network. Returns their CoNLL F1 on dev, if any."""
        self._resume()
        state, dev = self._state, self._data.dev
        if self._progress() < 1:
            started = time.monotonic()
            self._encode()
            if dev and self._warm_start and not state.best_weights:
                self._keep_if_best(self._dev_score("at the start"))
            self._clock = time.monotonic()
            left = self._seconds - (self._clock - started)
            self._seconds = max(left, _LEAST_SHARE_FOR_STEPS * self._seconds)
        self._shown = Progress(f"Training {self._objective.model}", self._progress())
        while self._progress() < 1 or state.scored_at < state.step:
            epoch = min(state.step // self._steps_per_epoch, self._objective.epochs - 1)
            self._run_epoch(epoch)
            if dev and self._objective.tunes_encoder(self._progress()):
                self._objective.encoder.renew(dev, None)
            self._keep_if_best(self._dev_score(f"epoch {epoch + 1}") if dev else 0.0)
            self._save()
        if state.step < self._objective.epochs * self._steps_per_epoch:
            logger.info("The time is up after %.1f epochs", state.step / self._steps_per_epoch)
        if not state.best_step:
            logger.warning(
                "%s: no epoch beat the start on dev, so that is kept", self._objective.model
            )
        self._network.load_state_dict(state.best_weights, strict=False)
        self._network.eval()
        return state.best_score if dev else None

    def _progress(self) -> float:
        steps = self._objective.epochs * self._steps_per_epoch
        return max(self._state.step / steps, self._state.spent)

    def _encode(self) -> None:
        """Where the encoder learns, each text is read in order, and encoded on the way."""
        objective, data = self._objective, self._data
        if not objective.tunes_encoder(self._progress()):
            texts = [*data.train, *data.short, *data.dev]
            objective.encoder.renew(texts, objective.encoder_version())
        elif self._state.step:
            objective.encoder.renew(data.train, None)
        elif self._warm_start:
            objective.encoder.renew(data.dev, None)

    def _keep_if_best(self, score: float) -> None:
        state = self._state
        state.scored_at = state.step
        # A trained model is left as it is unless it gains.
        if score > state.best_score or (score == state.best_score and state.best_step):
            weights = self._network.trained_weights()
            state.best_weights = {name: weights[name].detach().clone() for name in weights}
            state.best_score, state.best_step = score, state.step

    def _run_epoch(self, epoch: int) -> None:
        state, size = self._state, self._batches_per_step
        order = self._order(epoch)
        self._objective.begin_epoch(epoch, self._data.train)
        losses: list[float] = []
        saved_at = time.monotonic()
        with workers(self._objective.most_threads) as pool:
            for step in range(state.step % self._steps_per_epoch, self._steps_per_epoch):
                if self._progress() >= 1:
                    return
                if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
                losses += self._step(order[step * size : (step + 1) * size], pool)
                before, self._clock = self._clock, time.monotonic()
                state.spent += (self._clock - before) / self._seconds
                place = f"; epoch {epoch + 1}, step {step + 1} of {self._steps_per_epoch}"
                if losses and self._shown.report(
                    self._progress(), f"{place}, loss {fmean(losses):.1f}"
                ):
                    losses = []

    def _step(self, batches: Sequence[Batch], pool: Workers) -> list[float]:
        """Each batch has a thread of its own. Returns their losses."""
        progress, first_seed = self._progress(), self._config.seed + self._state.step * len(batches)

        def learn_from(number: int) -> tuple[float, Sequence[Tensor | None]]:
            with seeded(first_seed + number):
                loss = self._objective.loss(batches[number], progress)
            return loss.item(), torch.autograd.grad(loss, self._weights, allow_unused=True)

        answers = list(pool.map(learn_from, range(len(batches))))
        self._objective.end_step()
        for number, weight in enumerate(self._weights):
            parts = [part for _, gradients in answers if (part := gradients[number]) is not None]
            weight.grad = reduce(torch.add, parts).contiguous() if parts else None
        self._set_learning_rates(progress)
        torch.nn.utils.clip_grad_norm_(self._weights, _LONGEST_GRADIENT)
        self._optimizer.step()
        self._state.step += 1
        return [loss for loss, _ in answers]

    def _order(self, epoch: int) -> list[Batch]:
        """Documents interleave, but each is read in order, so that its antecedents are fresh."""
        generator, texts = random.Random(self._config.seed + epoch), self._data.train
        timed: list[tuple[float, Batch]] = []
        for windows in (text.windows() for text in texts):
            # A document takes up a stretch of the epoch that suits its length.
            length = min(1.0, 3.5 * len(windows) / len(texts))
            start = generator.random()
            moments = sorted((start + generator.random() * length) % 1 for _ in windows)
            timed += [(moment, [each]) for moment, each in zip(moments, windows, strict=True)]
        short = self._short_batches[epoch :: self._objective.epochs]
        timed += [(generator.random(), batch) for batch in short]
        return [batch for _, batch in sorted(timed, key=itemgetter(0))]

    def _packed(self, texts: Sequence[Text]) -> list[Batch]:
        """Short texts of like length, in batches that take about as long as a window."""
        room = 0.75 * self._config.segment_pieces * self._config.segments_per_window
        batches: list[Batch] = []
        sized = [(sum(len(each.pieces) for each in text.segments), text) for text in texts]
        for pieces, text in sorted(sized, key=itemgetter(0)):
            if not batches or (len(batches[-1]) + 1) * pieces > room:
                batches.append([])
            batches[-1] += text.windows()
        random.Random(self._config.seed).shuffle(batches)
        return batches

    def _set_learning_rates(self, progress: float) -> None:
        """Each group warms up from its own first step, and all reach zero together."""
        steps = self._state.group_steps
        warm_up = min(
            _WARM_UP_STEPS, _MOST_WARM_UP_SHARE * self._objective.epochs * self._steps_per_epoch
        )
        for number, group in enumerate(self._objective.groups):
            steps[number] = steps.get(number, 0) + (progress >= group.start)
            warmth = min(1.0, steps[number] / warm_up)
            left = (1 - progress) / (1 - group.start)
            self._optimizer.param_groups[number]["lr"] = group.rate * warmth * left

    def _dev_score(self, moment: str) -> float:
        self._network.eval()
        model, singletons, dev = self._objective.model, self._config.singletons, self._data.dev
        end_to_end, gold_mentions = [], []
        for text in with_progress(dev, "Scoring on dev"):
            encoded = text.encoded()
            end_to_end.append((text.labels, encoded.resolve(None, model)))
            gold_mentions.append((text.labels, encoded.resolve(text.labels.mentions, model)))
        scores = score_pairs(end_to_end, singletons)
        logger.info(
            "%s, %s: dev CoNLL F1 %.1f end to end, %.1f with gold mentions; mention F1 %.1f",
            model,
            moment,
            scores.conll,
            score_pairs(gold_mentions, singletons).conll,
            scores.mentions.f1,
        )
        return scores.conll

    def _save(self) -> None:
        stored = {
            "state": vars(self._state),
            "weights": self._network.trained_weights(),
            "optimizer": self._optimizer.state_dict(),
        }
        unfinished = self._checkpoint.with_suffix(".part")
        torch.save(stored, unfinished)
        unfinished.replace(self._checkpoint)

    def _resume(self) -> None:
        if not self._checkpoint.exists():
            return
        try:
            stored = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        except Exception as error:  # the archive and the pickle each have errors of their own
            cause = f"damaged ({first_line(error)}); delete it to start again"
            raise InputError(self._checkpoint, cause) from error
        self._network.load_state_dict(stored["weights"], strict=False)
        self._optimizer.load_state_dict(stored["optimizer"])
        self._state = _State(**stored["state"])
        logger.info("%s: going on from step %d", self._objective.model, self._state.step)
