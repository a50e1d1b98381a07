"""The same walk for use, in NumPy.

A step is some ninety operations on a few rows each, and PyTorch takes several times as long to
start them as to do them. Only the large ones stay with it, where `workers` sets the threads.
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from hybridcoref.neural.incremental import ROLES, IncrementalScorer
from hybridcoref.neural.walk import Walk

Array = np.ndarray


class QuickWalk(Walk):
    """It has no gradients and no dropout."""

    def scores(self) -> Tensor:
        """As `IncrementalScorer.forward`, for one mention."""
        step, count, weights = self._step, len(self._memory.in_play), self._weights
        keys, anaphor, by_person, going, staying, new = (part[step] for part in self._asked)
        clues, forms = self._clues.numpy()[step, :count], self._forms.numpy()[:count]
        features = self._features.numpy()[step, self._latest.numpy()[:count]]
        profiles, hidden = self._profiles.numpy()[:count], len(keys)
        states, terms, factors = profiles[:, :hidden], *_halves(profiles[:, hidden:], hidden)
        own_term, own_factor = _halves(anaphor, hidden)

        size, capped = forms.sum(1, keepdims=True), np.minimum(clues, 1)
        described = [capped, np.log1p(clues) / 2, forms / size, np.minimum(forms, 1)]
        entity = np.concatenate([*described, np.log(size) / 3], 1)
        roles = capped[:, 1 : 1 + ROLES]
        inputs = np.concatenate([own_factor * factors, roles, np.sqrt(roles + 1e-4), entity], 1)
        pairs = _linear(inputs, *weights.pair) + own_term + terms + weights.fine[features].sum(1)
        scores = 3 * (_dot(_gelu(pairs), weights.score[0]) + weights.score[1])
        scores += _dot(states, keys) + _dot(entity, by_person[0])
        scores += 8 * weights.coarse[features].sum(1) + weights.trust * np.log(clues[:, 0] + 1e-3)
        stays = torch.from_numpy(np.concatenate([new, scores])).log_softmax(0).numpy() + staying
        return torch.from_numpy(np.concatenate([going, stays]))

    def _updated(self, entity: Tensor, mention: Tensor) -> Tensor:
        old, new, weights = entity.numpy(), mention.numpy(), self._weights
        gate = _gelu(_linear(np.concatenate([old, new, old * new]), *weights.gate))
        kept = _sigmoid(_dot(gate, weights.kept[0]) + weights.kept[1])
        return torch.from_numpy(new + kept * (old - new))

    def _note(self, place: int, vector: Tensor, forms: Tensor) -> None:
        step, state = self._step, vector.numpy()
        self._latest.numpy()[place], self._forms.numpy()[place] = len(self._states), forms.numpy()
        profile = np.concatenate([state, _linear(state, *self._weights.antecedent)])
        self._profiles.numpy()[place] = profile
        clues = self._pair_clues.numpy()[step + 1 :, self._offset + step]
        self._clues.numpy()[step + 1 :, place] += clues

    def _keep_for_training(self) -> None:
        pass

    @cached_property
    def _asked(self) -> list[Array]:
        return [part.numpy() for part in self._asking]

    @cached_property
    def _weights(self) -> "_Weights":
        return _Weights(self._scorer)


class _Weights:
    def __init__(self, scorer: IncrementalScorer) -> None:
        stored = scorer.state_dict()

        def layer(name: str) -> tuple[Tensor, Tensor]:
            return stored[f"{name}.weight"], stored[f"{name}.bias"]

        # The three layers whose outputs are summed, as one.
        pair = stored["product.weight"], 4 * stored["roles.weight"], 2 * stored["described.weight"]
        self.pair = torch.cat(pair, 1), stored["product.bias"]
        self.gate, self.antecedent = layer("gate.0"), layer("antecedent")
        self.score, self.kept = ([p[0].numpy() for p in layer(n)] for n in ("score.1", "kept"))
        self.fine = stored["fine_features.weight"].numpy()
        self.coarse = stored["coarse_features.weight"][:, 0].numpy()
        self.trust = 10 * stored["trust"][1].item() * scorer.config.pair_evidence


def _halves(projected: Array, hidden: int) -> tuple[Array, Array]:
    """The term that is added, and the factor."""
    return projected[..., :-hidden], projected[..., -hidden:]


def _linear(inputs: Array, weight: Tensor, bias: Tensor) -> Array:
    return torch.nn.functional.linear(torch.from_numpy(inputs), weight, bias).numpy()


def _dot(rows: Array, vector: Array) -> Array:
    products: Array = np.einsum("...i,i", rows, vector)
    return products


def _gelu(values: Array) -> Array:
    return torch.nn.functional.gelu(torch.from_numpy(values)).numpy()


def _sigmoid(values: Array) -> Array:
    activated: Array = (1 + np.tanh(values / 2)) / 2
    return activated
