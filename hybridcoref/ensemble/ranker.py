"""A log-linear ranker over named features. SciPy fits it; its use needs only the weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Features = dict[str, float]
Weights = Mapping[str, float]

_LEAST_PROBABILITY = 0.001


@dataclass(frozen=True)
class Choice:
    """A training example: some options, and the positions of the right ones."""

    options: Sequence[Features]
    right: Sequence[int]
    weight: float = 1.0


def log_of(probability: float) -> float:
    """Floored, because the network reports no smaller probability than this."""
    return math.log(max(probability, _LEAST_PROBABILITY))


def logit_of(probability: float) -> float:
    return log_of(probability) - log_of(1 - probability)


def probabilities(weights: Weights, options: Sequence[Features]) -> list[float]:
    scores = [
        sum([weights[name] * value for name, value in features.items() if name in weights])
        for features in options
    ]
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    return [value / sum(odds) for value in odds]


def fit_ranker(choices: Sequence[Choice], prior: Weights, strength: float) -> dict[str, float]:
    """The weights that make the right options likeliest, drawn towards `prior` by an L2 penalty.

    This is a conditional logit with several right options, which scikit-learn does not have.
    """
    import numpy as np
    from scipy.optimize import minimize
    from sklearn.feature_extraction import DictVectorizer

    choices = [choice for choice in choices if 0 < len(choice.right) < len(choice.options)]
    if not choices:
        return dict(prior)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(option for choice in choices for option in choice.options)
    sizes = np.array([len(choice.options) for choice in choices])
    starts, importance = sizes.cumsum() - sizes, np.array([choice.weight for choice in choices])
    is_right = np.array([at in each.right for each in choices for at in range(len(each.options))])
    centre = np.array([prior.get(name, 0.0) for name in vectorizer.feature_names_])
    # L-BFGS takes far fewer steps where frequent and rare features have a like curvature.
    scale = (strength + 0.02 * np.asarray(matrix.power(2).sum(0)).ravel()) ** -0.5

    def softmax(scores: Any) -> tuple[Any, Any]:
        totals = np.logaddexp.reduceat(scores, starts)
        return totals, np.exp(scores - totals.repeat(sizes))

    def loss(steps: Any) -> tuple[float, Any]:
        change = steps * scale
        scores = matrix @ (centre + change)
        of_all, expected = softmax(scores)
        of_right, wanted = softmax(np.where(is_right, scores, -np.inf))
        gradient = matrix.T @ ((expected - wanted) * importance.repeat(sizes)) + strength * change
        return importance @ (of_all - of_right) + strength * change @ change / 2, gradient * scale

    found = minimize(loss, np.zeros_like(centre), jac=True, method="L-BFGS-B", tol=1e-6)
    weights = zip(vectorizer.feature_names_, (centre + found.x * scale).round(4), strict=True)
    return dict(prior) | {name: float(weight) for name, weight in weights}
