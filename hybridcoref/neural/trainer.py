"""The training loop: order, learning rates, time budget, dev scores and checkpoints."""

import logging
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, inf
from pathlib import Path

import torch
from torch import Tensor

from hybridcoref.core.errors import InputError, first_line
from hybridcoref.metrics.scores import score_pairs
from hybridcoref.neural.courses import Course
from hybridcoref.neural.segments import Segment
from hybridcoref.neural.texts import Text

logger = logging.getLogger(__name__)

_CHECKPOINT_SECONDS = 120
_WARM_UP_STEPS = 40


@dataclass
class _State:
    step: int = 0
    spent: float = 0.0  # the share of the time budget
    lesson_steps: dict[int, int] = field(default_factory=dict)
    best_score: float = -1.0
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Trainer:
    """Takes a network through one course. Run again, it goes on from its checkpoint.

    With a budget of `seconds`, the schedule follows the clock wherever that is ahead of the
    steps, so that a short run still ends at a low learning rate.
    """

    def __init__(
        self,
        course: Course,
        train: Sequence[Text],
        dev: Sequence[Text],
        checkpoint: Path,
        seconds: float = inf,
    ) -> None:
        self._course, self._train, self._dev = course, train, dev
        self._network, self._config = course.network, course.network.config
        self._checkpoint, self._seconds = checkpoint, seconds
        groups = [{"params": lesson.weights} for lesson in course.lessons]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98))
        segments = sum(len(text.segments) for text in train)
        self._steps_per_epoch = ceil(segments / self._config.segments_per_step)
        self._state = _State()
        self._clock = time.monotonic()

    def run(self) -> float | None:
        """Leave the best epoch's weights in the network. Returns their CoNLL F1 on dev, if any."""
        self._resume()
        state = self._state
        while self._progress() < 1 or not state.best_weights:
            epoch = min(state.step // self._steps_per_epoch, self._course.epochs - 1)
            self._run_epoch(epoch)
            score = self._dev_score(epoch) if self._dev else 0.0
            if score >= state.best_score:
                weights = self._network.trained_weights()
                state.best_weights = {name: weights[name].detach().clone() for name in weights}
                state.best_score = score
            self._save()
        if state.step < self._course.epochs * self._steps_per_epoch:
            logger.info("The time is up after %.1f epochs", state.step / self._steps_per_epoch)
        self._network.load_state_dict(state.best_weights, strict=False)
        self._network.eval()
        return state.best_score if self._dev else None

    def _progress(self) -> float:
        steps = self._course.epochs * self._steps_per_epoch
        return max(self._state.step / steps, self._state.spent)

    def _run_epoch(self, epoch: int) -> None:
        state, size = self._state, self._config.segments_per_step
        order = self._order(epoch)
        self._course.begin_epoch(epoch, self._train)
        losses: list[float] = []
        saved_at = time.monotonic()
        for step in range(state.step % self._steps_per_epoch, self._steps_per_epoch):
            if (progress := self._progress()) >= 1:
                return
            if losses and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                self._save()
                place = (self._course.model, epoch + 1, step, self._steps_per_epoch)
                logger.info(
                    "%s, epoch %d, step %d of %d: loss %.1f", *place, sum(losses) / len(losses)
                )
                losses, saved_at = [], time.monotonic()
            torch.manual_seed(self._config.seed + state.step)
            self._set_learning_rates(progress)
            for text, segment in order[step * size : (step + 1) * size]:
                loss = self._course.loss(text, segment, progress)
                loss.backward()
                losses.append(loss.item())
            weights = [weight for lesson in self._course.lessons for weight in lesson.weights]
            torch.nn.utils.clip_grad_norm_(weights, 100.0)
            self._optimizer.step()
            self._network.zero_grad()
            state.step += 1
            before, self._clock = self._clock, time.monotonic()
            state.spent += (self._clock - before) / self._seconds

    def _order(self, epoch: int) -> list[tuple[Text, Segment]]:
        """Documents interleave, but each is read in order, so that its antecedents are fresh."""
        generator = random.Random(self._config.seed + epoch)
        timed = []
        for text in self._train:
            # A document takes up a stretch of the epoch that suits its length.
            length = min(1.0, 1.75 * len(text.segments) / len(self._train))
            start = generator.uniform(0, 1 - length)
            moments = sorted(start + generator.random() * length for _ in text.segments)
            timed += [(moment, text, at) for moment, at in zip(moments, text.segments, strict=True)]
        timed.sort(key=lambda item: item[0])
        return [(text, segment) for _, text, segment in timed]

    def _set_learning_rates(self, progress: float) -> None:
        """Each lesson warms up from its own first step, and all reach zero together."""
        steps = self._state.lesson_steps
        for number, lesson in enumerate(self._course.lessons):
            steps[number] = steps.get(number, 0) + (progress >= lesson.start)
            warmth = min(1.0, steps[number] / _WARM_UP_STEPS)
            left = (1 - progress) / (1 - lesson.start)
            self._optimizer.param_groups[number]["lr"] = lesson.rate * warmth * left

    def _dev_score(self, epoch: int) -> float:
        self._network.eval()
        model, singletons = self._course.model, self._config.singletons
        end_to_end, gold_mentions = [], []
        for text in self._dev:
            if self._course.has_changed_encoder(self._progress()):
                text.encode(None)
            reading = text.reading()
            end_to_end.append((text.labels, reading.resolve(None, model)))
            gold_mentions.append((text.labels, reading.resolve(text.labels.mentions, model)))
        scores = score_pairs(end_to_end, singletons)
        logger.info(
            "%s, epoch %d: dev CoNLL F1 %.1f end to end, %.1f with gold mentions; mention F1 %.1f",
            model,
            epoch + 1,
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
        logger.info("%s: going on from step %d", self._course.model, self._state.step)
        if self._progress() < 1 and self._course.has_changed_encoder(self._progress()):
            for text in self._train:
                text.encode(None)
        self._clock = time.monotonic()
