import numpy as np

from hybridcoref.parsing.stanza_internals import best_tree


def test_a_cycle_is_broken_where_it_costs_least():
    scores = np.array([[0, 0, 0], [-5, 0, -1], [-3, -1, 0]])
    assert best_tree(scores)[1:].tolist() == [2, 0]


def test_only_the_better_of_two_roots_stays():
    scores = np.array([[0, 0, 0], [-1, 0, -9], [-2, -9, 0]])
    assert best_tree(scores)[1:].tolist() == [0, 1]
