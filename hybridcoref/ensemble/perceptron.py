"""A ranker with hidden layers over named features. NumPy both fits and runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self, TypeAlias

import numpy as np

Array: TypeAlias = Any  # of NumPy

# A book has few large decisions, so one fit is partly luck. Several are averaged.
_MEMBERS, _HIDDEN = 4, (32, 16)
_EPOCHS, _BATCH, _LEARNING_RATE, _DECAY, _DROPOUT = 4, 128, 4e-3, 1.0, 0.15
_WARM_UP, _DIGITS = 0.1, 4
# Keeps a rare feature from being magnified.
_LEAST_SPREAD = 0.15
_ROWS_AT_ONCE = 4096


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


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Several networks whose scores are averaged.

    Attributes:
        names: The features that are the first layer's inputs.
        members: Each network's layers, which are [inputs + 1, outputs] with the bias last.
    """

    names: Sequence[str]
    members: Sequence[Sequence[Array]]

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        """Raises KeyError, TypeError or ValueError for anything but what `as_json` gives."""
        names = [str(name) for name in stored["features"]]
        members = [[np.array(layer, "float32") for layer in each] for each in stored["members"]]
        if not members or not all(_is_network(layers, len(names)) for layers in members):
            raise ValueError("members")
        return cls(names, members)

    def as_json(self) -> dict[str, Any]:
        members = [[x.astype(float).round(_DIGITS).tolist() for x in own] for own in self.members]
        return {"features": list(self.names), "members": members}

    def probabilities(self, features: Mapping[str, Array], starts: Array) -> Array:
        """Each row's share in its choice. A feature that is missing is 0."""
        count = len(next(iter(features.values())))
        scores = np.zeros(count)
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, min(count, start + _ROWS_AT_ONCE))
            inputs = _matrix(features, self.names, rows)
            for layers in self.members:
                scores[rows] += _states(layers, inputs)[-1][:, 0] / len(self.members)
        return _shares(scores, starts)


def _is_network(layers: Sequence[Array], inputs: int) -> bool:
    if not layers or not all(layer.ndim == 2 and np.isfinite(layer).all() for layer in layers):
        return False
    widths = [inputs, *(layer.shape[1] for layer in layers[:-1]), 1]
    return [layer.shape for layer in layers] == [(a + 1, b) for a, b in pairwise(widths)]


def _states(layers: Sequence[Array], inputs: Array) -> list[Array]:
    """Each layer's input, and then the scores."""
    states = [inputs]
    for layer in layers:
        output = states[-1] @ layer[:-1] + layer[-1]
        states.append(output if layer is layers[-1] else np.maximum(output, 0))
    return states


def _shares(scores: Array, starts: Array) -> Array:
    """The softmax over each choice's rows."""
    sizes = np.diff(starts, append=len(scores))
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes, 0))
    return odds / np.add.reduceat(odds, starts).repeat(sizes, 0)


def _matrix(features: Mapping[str, Array], names: Sequence[str], rows: slice) -> Array:
    matrix = np.zeros((len(names), rows.stop - rows.start), "float32")
    for number, name in enumerate(names):
        if name in features:
            matrix[number] = features[name][rows]
    return matrix.T


def fit_perceptron(examples: Sequence[Examples]) -> Perceptron:
    """The weights that make each true answer's options together likeliest."""
    names = sorted({name for each in examples for name in each.features})
    matrix = np.concatenate(
        [
            _matrix(x.features, names, slice(0, len(x.truth))).astype("float16", "C")
            for x in examples
        ]
    )
    truth = np.concatenate([each.truth for each in examples])
    weights = np.concatenate([each.weights for each in examples]).astype("float32")
    sizes = np.concatenate([np.diff(each.starts, append=len(each.truth)) for each in examples])
    members = [_fit(matrix, sizes, truth, weights, seed) for seed in range(_MEMBERS)]
    return Perceptron(names, members)


def _fit(matrix: Array, sizes: Array, truth: Array, weights: Array, seed: int) -> list[Array]:
    """One network, by AdamW. `sizes` counts each choice's rows."""
    starts, width = sizes.cumsum() - sizes, matrix.shape[1]
    sample = matrix[:: len(matrix) // 20_000 + 1].astype("float32")
    mean, spread = sample.mean(0), sample.std(0) + _LEAST_SPREAD
    random = np.random.default_rng(seed)
    layers = [
        random.uniform(-1, 1, (inputs + 1, outputs)).astype("float32") / inputs**0.5
        for inputs, outputs in pairwise((width, *_HIDDEN, 1))
    ]
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
    count = -(-len(sizes) // _BATCH)
    epochs = (np.array_split(random.permutation(len(sizes)), count) for _ in range(_EPOCHS))
    for step, batch in enumerate(chain.from_iterable(epochs), start=1):
        own_starts = sizes[batch].cumsum() - sizes[batch]
        rows = (starts[batch] - own_starts).repeat(sizes[batch]) + np.arange(sizes[batch].sum())
        # One mask for a whole batch costs nothing, and keeps it from leaning on one cue.
        scale = (random.random(width) >= _DROPOUT) / (spread * (1 - _DROPOUT))
        inputs = (matrix[rows].astype("float32") - mean) * scale
        gradients = _gradients(layers, inputs, own_starts, truth[rows], weights[batch])
        done = step / (count * _EPOCHS)
        rate = _LEARNING_RATE * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for layer, gradient, (first, second) in zip(layers, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            layer -= rate * (first / (np.sqrt(second / (1 - 0.99**step)) + 1e-6) + _DECAY * layer)
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return [layer.round(_DIGITS) for layer in layers]


def _gradients(
    layers: Sequence[Array], inputs: Array, starts: Array, truth: Array, weights: Array
) -> list[Array]:
    """Of the negative log-likelihood of some choices, by back-propagation."""
    *states, scores = _states(layers, inputs)
    sizes = np.diff(starts, append=len(inputs))
    wanted = _shares(np.where(truth, scores, -1e4), starts)
    error = ((_shares(scores, starts) - wanted) * weights.repeat(sizes, 0)).sum(1, keepdims=True)
    gradients = []
    for layer, state in zip(reversed(layers), reversed(states), strict=True):
        gradients.append(np.vstack([state.T @ error, error.sum(0)]))
        if state is not inputs:
            error = error @ layer[:-1].T * (state > 0)
    return gradients[::-1]
