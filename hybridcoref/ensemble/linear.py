"""Log-linear models over named features. scikit-learn fits them; their use needs only weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Features = dict[str, float]
Weights = Mapping[str, float]

_LEAST_PROBABILITY = 0.001
_PRIOR_SCALE = 10


@dataclass(frozen=True)
class Choice:
    """A training example: some options, and the positions of the right ones."""

    options: Sequence[Features]
    right: Sequence[int]


def log_of(probability: float) -> float:
    """Floored, because the network reports no smaller probability than this."""
    return math.log(max(probability, _LEAST_PROBABILITY))


def probabilities(weights: Weights, options: Sequence[Features]) -> list[float]:
    scores = [
        sum(weights.get(name, 0.0) * value for name, value in features.items())
        for features in options
    ]
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    return [value / sum(odds) for value in odds]


def fit_ranker(choices: Sequence[Choice], prior: Weights, strength: float) -> dict[str, float]:
    """Weights under which right options beat wrong ones; `prior` if there is nothing to learn.

    In a log-linear model the odds of two options depend on the difference of their features
    alone, so a logistic regression on such differences fits it. A feature named in `prior` is
    scaled up, which frees it from the penalty: the others have to earn their weight against it.
    """
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    rows: list[Features] = []
    for choice in choices:
        wrong = [option for at, option in enumerate(choice.options) if at not in choice.right]
        for right in (choice.options[at] for at in choice.right[:1]):
            for other in wrong:
                rows.append(
                    {
                        name: (right.get(name, 0.0) - other.get(name, 0.0))
                        * (_PRIOR_SCALE if name in prior else 1)
                        for name in {**right, **other}
                    }
                )
    if len(rows) < 2:
        return dict(prior)
    vectorizer = DictVectorizer()
    # Every other difference is turned round, so that both classes occur.
    signs = [1 - 2 * (at % 2) for at in range(len(rows))]
    matrix = vectorizer.fit_transform(rows).multiply([[sign] for sign in signs]).tocsr()
    model = LogisticRegression(C=1 / strength, fit_intercept=False, solver="newton-cholesky")
    model.fit(matrix, signs)
    weights = {
        name: round(float(weight) * (_PRIOR_SCALE if name in prior else 1), 4)
        for name, weight in zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    }
    return {name: weight for name, weight in weights.items() if weight}
