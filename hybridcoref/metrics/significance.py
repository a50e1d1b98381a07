"""Whether a difference between scores could be chance."""

from collections.abc import Sequence
from statistics import fmean, stdev


def welch_test(a: Sequence[float], b: Sequence[float]) -> float | None:
    """The two-sided p-value for equal means, such as those of two systems' scores over seeds.

    It is undefined where a side has fewer than two values, or where neither side varies.
    """
    from scipy.stats import ttest_ind_from_stats

    if min(len(a), len(b)) < 2 or stdev(a) == stdev(b) == 0:
        return None
    summaries = (fmean(a), stdev(a), len(a), fmean(b), stdev(b), len(b))
    return float(ttest_ind_from_stats(*summaries, equal_var=False).pvalue)
