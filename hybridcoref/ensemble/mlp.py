"""A ranker with hidden layers over named features, as a merger stores it. NumPy runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np

Array: TypeAlias = Any  # of NumPy

_DIGITS = 4
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class MlpRanker:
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

    def probabilities(
        self, features: Mapping[str, Array], starts: Array, odds: Array = 1.0
    ) -> Array:
        """Each row's share in its choice, after its `odds`. A feature that is missing is 0."""
        count = len(next(iter(features.values())))
        scores = np.zeros(count)
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, min(count, start + _ROWS_AT_ONCE))
            inputs = feature_matrix(features, self.names, rows)
            for layers in self.members:
                scores[rows] += _scores(layers, inputs) / len(self.members)
        return _shares(scores + np.log(odds), starts)


def _is_network(layers: Sequence[Array], inputs: int) -> bool:
    if not layers or not all(layer.ndim == 2 and np.isfinite(layer).all() for layer in layers):
        return False
    widths = [inputs, *(layer.shape[1] for layer in layers[:-1]), 1]
    return [layer.shape for layer in layers] == [(a + 1, b) for a, b in pairwise(widths)]


def _scores(layers: Sequence[Array], states: Array) -> Array:
    for layer in layers[:-1]:
        states = np.maximum(states @ layer[:-1] + layer[-1], 0)
    return states @ layers[-1][:-1, 0] + layers[-1][-1, 0]


def _shares(scores: Array, starts: Array) -> Array:
    """The softmax over each choice's rows."""
    sizes = np.diff(starts, append=len(scores))
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes, 0))
    return odds / np.add.reduceat(odds, starts).repeat(sizes, 0)


def feature_matrix(features: Mapping[str, Array], names: Sequence[str], rows: slice) -> Array:
    """[rows, names]"""
    matrix = np.zeros((len(names), rows.stop - rows.start), "float32")
    for number, name in enumerate(names):
        if name in features:
            matrix[number] = features[name][rows]
    return matrix.T
