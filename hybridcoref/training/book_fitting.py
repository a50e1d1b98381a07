"""Fitting the stage over a whole book: its examples from labelled books, and its ranker."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import torch
from scipy import sparse
from torch import nn

from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.ensemble.book import NO_ONE, Book
from hybridcoref.ensemble.book_cues import ChainOptions, largest
from hybridcoref.ensemble.book_stage import ENTITY, PASSAGE, SURE, WORD, chains_of, choices, steps
from hybridcoref.ensemble.mlp import Array, MlpRanker, feature_matrix

# For each chain, so many of its labelled entities count as true answers.
_ANSWERS = 2
# The share of one-word chains that are examples: in the draft, and in each of the stage's steps.
_DRAFT_SAMPLE, _STEP_SAMPLE = 1.0, 0.3
# A chain counts by this power of its size, or a few large ones would be all that counts.
_WORTH = 0.65

# A book has few large decisions, so one fit is partly luck. Several are averaged.
_MEMBERS, _HIDDEN = 6, (32, 16)
_EPOCHS, _BATCH, _LEARNING_RATE, _DECAY, _DROPOUT, _WARM_UP = 4, 128, 4e-3, 1.0, 0.15, 0.1
# Keeps a rare feature from being magnified.
_LEAST_SPREAD = 0.15
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class LabelledBook:
    """A book with the merger's draft, each mention's labelled entity, and how much it counts."""

    book: Book
    gold: Array
    weight: float

    @classmethod
    def of(cls, labels: Resolution, book: Book, weight: float = 1.0) -> "LabelledBook":
        entities = map(labels.entity_of.get, book.mentions)
        # A span that is no labelled mention is an entity of its own.
        ids = [entity.id if entity else -1 - at for at, entity in enumerate(entities)]
        return cls(book, np.unique(ids, return_inverse=True)[1], weight)


@dataclass(frozen=True)
class Examples:
    """Choices among options, as one table with a row for each option.

    Attributes:
        features: A column for each name.
        starts: Each choice's first row.
        truth: [rows, answers]: a choice may have several true answers, each with some options.
        weights: [choices, answers]: how much each answer counts.
    """

    features: Mapping[str, Array]
    starts: Array
    truth: Array
    weights: Array


def fit_book_stage(books: Sequence[LabelledBook]) -> MlpRanker:
    """First on the merger's drafts, and then also on the states that its own steps lead to.

    Most pieces of a draft belong to someone. A ranker that has seen only those goes on joining
    when the cast is complete.
    """
    examples = [x for each in with_progress(books, "Drafts") for x in _draft_examples(each)]
    first = fit_mlp(examples, members=2)
    examples += [x for each in with_progress(books, "Steps") for x in _step_examples(each, first)]
    return fit_mlp(examples)


def _draft_examples(labelled: LabelledBook) -> Iterator[Examples]:
    book, random = labelled.book, np.random.default_rng(0)
    states = [(kind, book.drafted) for kind in (ENTITY, WORD, PASSAGE, SURE)]
    for kind, entity_of in (*states, (ENTITY, chains_of(book, WORD, book.drafted))):
        options, features = choices(book, kind, chains_of(book, kind, entity_of), entity_of)
        yield _sampled(labelled, options, features, _DRAFT_SAMPLE, random)


def _step_examples(labelled: LabelledBook, ranker: MlpRanker) -> Iterator[Examples]:
    random = np.random.default_rng(1)
    for step, features in steps(labelled.book, ranker):
        yield _sampled(labelled, step.options, features, _STEP_SAMPLE, random)


def _sampled(
    labelled: LabelledBook,
    options: ChainOptions,
    features: Mapping[str, Array],
    share: float,
    random: np.random.Generator,
) -> Examples:
    """All large chains and some small ones, fewer of those that are in the right place already."""
    truth, counts = _answers(options, labelled.gold)
    is_easy = np.logical_or.reduceat(truth[:, 0] & options.stays, options.starts)
    worth = options.size**_WORTH
    chance = np.minimum(1, np.where(is_easy, share / 2, share) * worth)
    is_kept = random.random(len(chance)) < chance
    rows = is_kept[options.chain]
    return Examples(
        {name: values[rows].astype("float16") for name, values in features.items()},
        np.flatnonzero(options.entity[rows] == NO_ONE),
        truth[rows],
        labelled.weight * (counts * (worth / options.size / chance)[:, None])[is_kept],
    )


def _answers(options: ChainOptions, gold: Array) -> tuple[Array, Array]:
    """[rows, answers]: the right options; and [chains, answers]: how many mentions say so.

    An entity counts as who it mostly is.
    """
    ones = np.ones(len(gold))
    of_chain = sparse.csr_array((ones, (options.chain_of, gold)))
    of_entity = sparse.csr_array((ones, (options.entity_of, gold)))
    is_someone = options.entity != NO_ONE
    chains, entities = options.chain[is_someone], options.entity[is_someone]
    own = sparse.diags_array(1.0 * (options.home[chains] == entities)) @ of_chain[chains]
    who = np.full(len(options.chain), NO_ONE)
    who[is_someone] = largest(of_entity[entities] - own, 1).tocoo().col
    answers, counts = np.zeros((2, len(options.size), _ANSWERS), int)
    for place in range(_ANSWERS):
        top = largest(of_chain, 1).tocoo()
        answers[top.row, place], counts[top.row, place] = top.col, top.data
        of_chain = of_chain - top
    truth = who[:, None] == answers[options.chain]
    truth[options.starts] = ~np.logical_or.reduceat(truth, options.starts)
    return truth, counts


def fit_mlp(examples: Sequence[Examples], members: int = _MEMBERS) -> MlpRanker:
    """The weights that make each true answer's options together likeliest."""
    names = sorted({name for each in examples for name in each.features})
    matrix = np.concatenate(
        [
            feature_matrix(each.features, names, slice(0, len(each.truth))).astype("float16", "C")
            for each in examples
        ]
    )
    truth = np.concatenate([each.truth for each in examples])
    weights = np.concatenate([each.weights for each in examples]).astype("float32")
    sizes = np.concatenate([np.diff(each.starts, append=len(each.truth)) for each in examples])
    tensors = [torch.from_numpy(each) for each in (matrix, sizes, truth, weights)]
    seeds = with_progress(range(members), "Fitting")
    return MlpRanker(names, [_fit_member(seed, *tensors) for seed in seeds])


def _fit_member(
    seed: int,
    matrix: torch.Tensor,
    sizes: torch.Tensor,
    truth: torch.Tensor,
    weights: torch.Tensor,
) -> list[Array]:
    """One network's layers. `sizes` counts each choice's rows."""
    torch.manual_seed(seed)
    sample = matrix[:: len(matrix) // 20_000 + 1].float()
    mean, spread = sample.mean(0), sample.std(0) + _LEAST_SPREAD
    layers = [nn.Linear(*widths) for widths in pairwise((len(mean), *_HIDDEN, 1))]
    network = nn.Sequential(*chain.from_iterable((x, nn.ReLU()) for x in layers[:-1]), layers[-1])
    batches = [x for _ in range(_EPOCHS) for x in torch.randperm(len(sizes)).split(_BATCH)]
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.99), weight_decay=_DECAY, fused=True
    )
    starts = sizes.cumsum(0) - sizes
    for step, batch in enumerate(batches):
        done = (step + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(done / _WARM_UP, 1 - done)
        places = torch.arange(int(sizes[batch].max()))
        is_option = places < sizes[batch, None]  # [choices, options]
        rows = (starts[batch, None] + places) * is_option
        # One mask for a whole batch costs nothing, and keeps it from leaning on one cue.
        scale = nn.functional.dropout(1 / spread, _DROPOUT)
        scored = network((matrix[rows[is_option]].float() - mean) * scale)[:, 0]
        scores = torch.full(is_option.shape, _IMPOSSIBLE).masked_scatter(is_option, scored)
        answers = scores.log_softmax(1)[:, :, None].masked_fill(~truth[rows], _IMPOSSIBLE)
        optimiser.zero_grad()
        loss = -(answers.logsumexp(1) * weights[batch]).sum()
        loss.backward()
        optimiser.step()
    with torch.no_grad():
        layers[0].weight.div_(spread)
        layers[0].bias.sub_(layers[0].weight @ mean)
        return [torch.cat([x.weight.T, x.bias[None]]).numpy() for x in layers]
