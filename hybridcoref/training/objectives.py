"""What each of the two models learns from a stretch of text, and its loss.

`trainer` has the loop around them.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybridcoref.core.choices import C2F, INCREMENTAL
from hybridcoref.core.progress import with_progress
from hybridcoref.neural.config import FULL
from hybridcoref.neural.heads import Heads, Window, Words
from hybridcoref.neural.incremental import DISCARD, FIRST_ENTITY, NEW, Memory
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.training.texts import _NO_ONE, NO_MENTION, Stretch, Targets, Text, TextEncoder


@dataclass(frozen=True)
class ParameterGroup:
    """Weights that learn at one rate, from a share of the run onwards."""

    weights: list[nn.Parameter]
    rate: float
    start: float = 0.0


class Objective(ABC):
    model: str
    epochs: int
    groups: list[ParameterGroup]
    # How many batches of a step may be worked on at once. None for as many as there are cores.
    most_threads: int | None

    def __init__(self, network: TrainableNetwork, encoder: TextEncoder) -> None:
        self.network, self.encoder, self._config = network, encoder, network.config

    @abstractmethod
    def begin_epoch(self, epoch: int, texts: Sequence[Text]) -> None: ...

    @abstractmethod
    def loss(self, batch: Sequence[Stretch], progress: float) -> Tensor: ...

    def end_step(self) -> None:  # noqa: B027 (optional)
        """Called once all batches of a step are through."""

    def tunes_encoder(self, progress: float) -> bool:
        return False

    def encoder_version(self) -> str:
        """Empty as long as the adapters are at zero, and the encoder thus as it was pretrained."""
        named = self.network.encoder.named_parameters()
        tuned = [weight for name, weight in named if weight.requires_grad and ".down." not in name]
        digest = hashlib.sha256()
        for weight in tuned:
            digest.update(weight.detach().cpu().numpy().tobytes())
        return f"-{digest.hexdigest()}" if any(weight.any() for weight in tuned) else ""

    def _update_targets(self, epoch: int, texts: Sequence[Text], threshold: float | None) -> None:
        """Texts take turns with predicted and with given mentions, since both are asked for."""
        self.network.eval()
        for number, text in enumerate(with_progress(texts, "Finding mentions")):
            text.update_targets(None if (number + epoch) % 2 else threshold)
        self.network.heads.train()


class CoarseToFineObjective(Objective):
    """First the heads on the frozen encoder, which is cheap, and then both together."""

    model = C2F

    def __init__(self, network: TrainableNetwork, encoder: TextEncoder) -> None:
        super().__init__(network, encoder)
        config = network.config
        self.most_threads = network.encoder.precision.most_threads
        self._fresh: list[tuple[Stretch, Tensor]] = []
        self.epochs = config.head_epochs + config.adapter_epochs
        self.groups = [ParameterGroup(list(network.heads.parameters()), config.head_learning_rate)]
        tuned = [weight for weight in network.encoder.parameters() if weight.requires_grad]
        if tuned and config.adapter_epochs:
            is_full = config.tuning == FULL
            rate = config.encoder_learning_rate if is_full else config.adapter_learning_rate
            self.groups.append(ParameterGroup(tuned, rate, config.head_epochs / self.epochs))

    def begin_epoch(self, epoch: int, texts: Sequence[Text]) -> None:
        predicts = self._config.predicted_mentions and epoch > 0
        self._update_targets(epoch, texts, self._config.candidate_threshold if predicts else None)

    def tunes_encoder(self, progress: float) -> bool:
        return len(self.groups) > 1 and progress >= self.groups[1].start

    def loss(self, batch: Sequence[Stretch], progress: float) -> Tensor:
        words: list[Words] = [stretch.text.words for stretch in batch]
        if self.tunes_encoder(progress):
            fresh = list(zip(batch, self.encoder.live_vectors(batch), strict=True))
            words = [stretch.among_stale(live) for stretch, live in fresh]
            self._fresh += fresh
        losses = [
            window_loss(self.network.heads, own, stretch.text.targets, stretch.tokens)
            for stretch, own in zip(batch, words, strict=True)
        ]
        return torch.stack(losses).sum()

    def end_step(self) -> None:
        """Not before, or what one batch sees of another would depend on which thread is ahead."""
        while self._fresh:
            stretch, vectors = self._fresh.pop()
            stretch.keep(vectors)


class IncrementalObjective(Objective):
    """The encoder and the mention vectors stay as they are, so that both models can share them."""

    model = INCREMENTAL
    # A window needs the memory that the one before it left.
    most_threads = 1

    def __init__(
        self, network: TrainableNetwork, encoder: TextEncoder, starts_afresh: bool
    ) -> None:
        super().__init__(network, encoder)
        self.epochs = self._config.incremental_epochs
        weights = list(network.incremental.parameters())
        self.groups = [ParameterGroup(weights, self._config.head_learning_rate)]
        if starts_afresh:
            network.incremental.load_state_dict(network.heads.scorer.state_dict(), strict=False)
        self._memories: dict[Text, tuple[Memory, int]] = {}

    def begin_epoch(self, epoch: int, texts: Sequence[Text]) -> None:
        config = self._config
        self._update_targets(
            epoch, texts, config.candidate_threshold if config.discard else config.mention_threshold
        )
        self.network.incremental.train()
        self._memories.clear()

    def loss(self, batch: Sequence[Stretch], progress: float) -> Tensor:
        return torch.stack([self._loss(stretch) for stretch in batch]).sum()

    def _loss(self, stretch: Stretch) -> Tensor:
        """A text that is taken up midway, as after an interruption, is first read up to there."""
        text = stretch.text
        windows = text.windows()
        number = windows.index(stretch)
        memory, read = self._memories.pop(text, (None, 0))
        if memory is None or read > number:
            memory, read = Memory(self._config.entities_in_play), 0
        with torch.no_grad():
            for earlier in windows[read:number]:
                self._decode(earlier, memory)
        if number + 1 < len(windows):
            self._memories[text] = memory, number + 1
        return self._decode(stretch, memory)

    def _decode(self, stretch: Stretch, memory: Memory) -> Tensor:
        text, targets = stretch.text, stretch.text.targets
        rows = targets.table.rows_within(stretch.tokens)
        if not rows:
            return torch.zeros((), requires_grad=True)
        with torch.no_grad():
            window: Window = self.network.heads(
                text.words, targets.table, text.outline.quote_table, rows, targets.predicted
            )
        decoder = self.network.decoder(text.words, memory, targets.table, window, targets.predicted)
        right = torch.zeros(len(rows), FIRST_ENTITY + len(memory.in_play) + len(rows)).bool()
        owners = [entity.labels.most_common(1)[0][0] for entity in memory.in_play]
        for step, label in enumerate(targets.entity[rows.start : rows.stop].tolist()):
            answers = [FIRST_ENTITY + place for place, owner in enumerate(owners) if owner == label]
            if label == NO_MENTION:
                answers = [DISCARD if self._config.discard else NEW]
            elif targets.is_first[rows[step]]:
                answers = [NEW]
            # With no right entity in play nothing is learnt: "new" would teach it to split.
            right[step, answers] = True
            choice = (
                (answers or [NEW])[0]
                if self._config.teacher_forcing
                else int(decoder.scores().argmax())
            )
            if entity := decoder.take(choice):
                entity.labels[label] += 1
                place = len(owners) if choice == NEW else choice - FIRST_ENTITY
                owners[place : place + 1] = [entity.labels.most_common(1)[0][0]]
        scores = decoder.all_scores()
        return marginal_loss(scores, right[:, : scores.shape[1]])


_COARSE_WEIGHT = 0.3


def window_loss(heads: Heads, words: Words, targets: Targets, tokens: range) -> Tensor:
    """The summed loss of the spans, anaphors and quotes that begin within `tokens`."""
    rows = targets.table.rows_within(tokens)
    own = slice(rows.start, rows.stop)
    gold = targets.table[own][targets.entity[own] != NO_MENTION]
    first, last = heads.proposer.spans_within(tokens, targets.sentence)
    is_gold = ((first[:, None] == gold.first) & (last[:, None] == gold.last)).any(1)
    counts = is_gold | (first != last) | ~torch.isin(last, targets.unlabelled_words)
    loss = nn.functional.binary_cross_entropy_with_logits(
        heads.proposer(words, first, last), is_gold.float(), counts.float(), reduction="sum"
    )
    if not rows:
        return loss
    window = heads(words, targets.table, targets.quotes, rows, targets.predicted)
    return loss + _antecedent_loss(window, targets) + _speaker_loss(window, targets, tokens)


def _antecedent_loss(window: Window, targets: Targets) -> Tensor:
    scores, entity = window.antecedents, targets.entity[window.table.row]
    corefers = (entity[window.anaphors, None] == entity) & (entity != NO_MENTION)
    corefers &= scores.coarse[:, 1:].isfinite()
    survives = corefers.gather(1, scores.candidates)
    is_first = ~corefers.any(1, keepdim=True)
    coarse = marginal_loss(scores.coarse.log_softmax(1), torch.cat([is_first, corefers], 1))
    fine = marginal_loss(scores.fine.log_softmax(1), torch.cat([is_first, survives], 1))
    return fine + _COARSE_WEIGHT * coarse


def _speaker_loss(window: Window, targets: Targets, tokens: range) -> Tensor:
    pointers = window.pointers
    opening = targets.quotes[pointers.quotes, 0]
    own = (opening >= tokens.start) & (opening < tokens.stop)
    roles = targets.roles[pointers.quotes[own]][:, None]  # [quotes, 1, role]
    entity = targets.entity[window.table.row[pointers.candidates[own]]][:, :, None]
    right = torch.cat([roles == _NO_ONE, roles == entity], 1)
    log_probabilities = pointers.log_probabilities[own]
    return marginal_loss(
        log_probabilities.transpose(1, 2).flatten(0, 1), right.transpose(1, 2).flatten(0, 1)
    )


def marginal_loss(log_probabilities: Tensor, right: Tensor) -> Tensor:
    """Minus the log probability of all right answers. A row with none in reach is skipped."""
    right = right & log_probabilities.isfinite()
    answerable = right.any(1)
    kept = log_probabilities[answerable].masked_fill(~right[answerable], -torch.inf)
    return -kept.logsumexp(1).sum()
