import math

import pytest
from scipy.stats import binom, binomtest

from hybridcoref.metrics import intervals, paired_test, score_pairs, welch_test
from tests.helpers import labelled

KEY = labelled("[a]1 [b]1 c d")
RIGHT, WRONG = (KEY, KEY), (KEY, labelled("a b [c]1 [d]1"))


def each(pairs):
    return [score_pairs([pair]) for pair in pairs]


def test_documents_that_are_all_right_or_all_wrong_give_the_binomial_interval():
    documents = each([RIGHT] * 70 + [WRONG] * 30)
    assert intervals(documents)["conll"] == pytest.approx(binom.interval(0.95, 100, 0.7), abs=1)
    assert intervals(documents) == intervals(documents)


@pytest.mark.parametrize(("wins", "losses", "within"), [(5, 0, 1e-9), (7, 3, 1e-9), (20, 10, 0.01)])
def test_on_such_documents_the_paired_test_is_the_sign_test(wins, losses, within):
    a, b = each([RIGHT] * wins + [WRONG] * losses), each([WRONG] * wins + [RIGHT] * losses)
    assert paired_test(a, b)["conll"].p == pytest.approx(
        binomtest(wins, wins + losses).pvalue, abs=within
    )


def test_a_sampled_p_is_never_zero():
    assert paired_test(each([RIGHT] * 40), each([WRONG] * 40))["lea"].p == 1 / 10_000


def test_a_system_does_not_differ_from_itself_however_its_documents_vary():
    documents = each([RIGHT, WRONG] * 3)
    found = paired_test(documents, documents)["conll"]
    assert (found.difference, found.interval, found.p) == (0, (0, 0), 1)


def test_the_difference_is_that_of_summed_counts_and_not_of_mean_scores():
    long = labelled("[a]1 [b]1 [c]1 [d]1 [e]2"), labelled("[a]1 [b]1 [c]1 [d]2 e")
    a, b = [long, RIGHT], [long, WRONG]
    first, second = score_pairs(a).as_dict(), score_pairs(b).as_dict()
    found = {key: value.difference for key, value in paired_test(each(a), each(b)).items()}
    assert found == pytest.approx({key: first[key]["f1"] - second[key]["f1"] for key in first})


def test_welch_takes_its_degrees_of_freedom_from_the_side_that_varies():
    # t = 3 with one degree of freedom, where the distribution is Cauchy's.
    expected = 1 - 2 * math.atan(3) / math.pi
    assert welch_test([72, 74], [70, 70, 70]) == pytest.approx(expected)
    assert welch_test([70, 70, 70], [72, 74]) == pytest.approx(expected)


@pytest.mark.parametrize(("a", "b"), [([], []), ([1], [2, 3]), ([0.1] * 3, [0.7] * 3)])
def test_welch_is_undefined_without_a_variance(a, b):
    assert welch_test(a, b) is None
