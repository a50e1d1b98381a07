import math

import pytest

from hybridcoref.metrics.significance import welch_test


def test_welch_takes_its_degrees_of_freedom_from_the_side_that_varies():
    # t = 3 with one degree of freedom, where the distribution is Cauchy's.
    expected = 1 - 2 * math.atan(3) / math.pi
    assert welch_test([72, 74], [70, 70, 70]) == pytest.approx(expected)
    assert welch_test([70, 70, 70], [72, 74]) == pytest.approx(expected)


@pytest.mark.parametrize(("a", "b"), [([], []), ([1], [2, 3]), ([0.1] * 3, [0.7] * 3)])
def test_welch_is_undefined_without_a_variance(a, b):
    assert welch_test(a, b) is None
