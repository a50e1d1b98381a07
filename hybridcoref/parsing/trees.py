"""The best dependency tree for a matrix of scores."""

import numpy as np
from stanza.models.common.chuliu_edmonds import chuliu_edmonds


def best_tree(scores: np.ndarray) -> np.ndarray:
    """Each word's head, where `scores[word, head]` is given and position 0 is the root.

    Stanza forces a single root with a penalty that puts every word into a cycle first, which takes
    longer than all its networks together. Unforced, the best tree nearly always has one root.
    """
    scores = scores.astype(np.float64)
    tree: np.ndarray = chuliu_edmonds(scores)
    roots = np.flatnonzero(tree[1:] == 0) + 1
    if len(roots) > 1:
        others = np.arange(len(scores)) != roots[scores[roots, 0].argmax()]
        scores[others, 0] = -np.inf
        tree = chuliu_edmonds(scores)
    return tree
