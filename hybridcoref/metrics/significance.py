"""Whether a difference between scores could be chance.

Mentions of one document depend on each other, so whole documents are drawn. Each draw sums their
counts, as the score of the corpus does.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import product
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray

from hybridcoref.metrics.scores import METRICS, Scores

DRAWS, CONFIDENCE = 10_000, 95
_SEED = 0
_FIGURES = (*METRICS, "conll")
# Differences this close are equal but for rounding.
_TIE = 1e-9

Interval = tuple[float, float]
_Array = NDArray[np.float64]


@dataclass(frozen=True)
class Difference:
    """One system's F1 less another's, with its interval and two-sided p-value."""

    difference: float
    interval: Interval
    p: float


def intervals(documents: Sequence[Scores]) -> dict[str, Interval]:
    """The percentile bootstrap interval of each F1."""
    return dict(zip(_FIGURES, _middle(_f1(_resampled(_counts(documents)))), strict=True))


def paired_test(a: Sequence[Scores], b: Sequence[Scores]) -> dict[str, Difference]:
    """Two systems' scores on the same documents. If neither is better, it makes no odds which of
    a document's two answers is whose: p is the share of such swaps that part them as far."""
    first, second = _counts(a), _counts(b)
    moved = _swapped(second - first)
    differences = _f1(first.sum(axis=0) + moved) - _f1(second.sum(axis=0) - moved)
    observed = differences[0]
    p_values = (np.abs(differences) >= np.abs(observed) - _TIE).mean(axis=0)
    bounds = _middle(_f1(_resampled(first)) - _f1(_resampled(second)))
    return dict(
        zip(_FIGURES, map(Difference, observed.tolist(), bounds, p_values.tolist()), strict=True)
    )


def welch_test(a: Sequence[float], b: Sequence[float]) -> float | None:
    """The two-sided p-value for equal means, such as those of two systems' scores over seeds.

    It is undefined where a side has fewer than two values, or where neither side varies.
    """
    from scipy.stats import ttest_ind_from_stats

    if min(len(a), len(b)) < 2 or stdev(a) == stdev(b) == 0:
        return None
    summaries = (fmean(a), stdev(a), len(a), fmean(b), stdev(b), len(b))
    return float(ttest_ind_from_stats(*summaries, equal_var=False).pvalue)


def _counts(documents: Sequence[Scores]) -> _Array:
    """[document, metric × 4 counts]"""
    return np.array([astuple(scores) for scores in documents], float).reshape(len(documents), -1)


def _resampled(counts: _Array) -> _Array:
    """The sums of each draw. Every system gets the same draws, which pairs them."""
    random, size = np.random.default_rng(_SEED), len(counts)
    return np.array([counts[random.integers(size, size=size)].sum(axis=0) for _ in range(DRAWS)])


def _swapped(counts: _Array) -> _Array:
    """The sums over all subsets of the documents, or over a sample. The empty one comes first."""
    random, size = np.random.default_rng(_SEED), len(counts)
    if 2**size <= DRAWS:
        subsets: _Array = np.array(list(product((0.0, 1.0), repeat=size)))
        return subsets @ counts
    sums = [counts[random.random(size) < 0.5].sum(axis=0) for _ in range(DRAWS - 1)]
    return np.array([np.zeros_like(counts[0]), *sums])


def _f1(sums: _Array) -> _Array:
    """[draw, figure] from [draw, metric × 4 counts]"""
    counts = sums.reshape(len(sums), len(METRICS), 4)
    recall, precision = (_ratio(counts[..., at], counts[..., at + 1]) for at in (0, 2))
    f1 = 100 * _ratio(2 * precision * recall, precision + recall)
    return np.column_stack([f1, f1[:, :3].mean(axis=1)])


def _ratio(numerator: _Array, denominator: _Array) -> _Array:
    return numerator / np.where(denominator == 0, 1, denominator)


def _middle(draws: _Array) -> list[Interval]:
    tail = (100 - CONFIDENCE) / 2
    low, high = np.percentile(draws, [tail, 100 - tail], axis=0).tolist()
    return list(zip(low, high, strict=True))
