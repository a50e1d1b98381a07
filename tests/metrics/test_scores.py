import csv
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridcoref import score
from hybridcoref.metrics.scores import b_cubed, ceaf_e, lea, mentions, muc, score_pairs
from tests.helpers import labelled

METRICS = [muc, b_cubed, ceaf_e, lea, mentions]


@pytest.mark.parametrize(
    ("metric", "recall", "precision"),
    [
        (muc, 2 / 5, 2 / 5),
        (b_cubed, (5 / 3 + 5 / 4) / 7, (2 + 1 + 1) / 8),
        (ceaf_e, (4 / 5 + 1 / 2) / 2, (4 / 5 + 1 / 2) / 3),
        (lea, (3 * 1 / 3 + 4 * 1 / 6) / 7, (2 + 0 + 4 * 1 / 6) / 8),
        (mentions, 6 / 7, 6 / 8),
    ],
)
def test_a_worked_example(metric, recall, precision):
    found = metric(["abc", "defg"], ["ab", "cd", "fghi"])
    assert (found.recall, found.precision) == pytest.approx((100 * recall, 100 * precision))


def partition(entity_of):
    return [[m for m in entity_of if entity_of[m] == entity] for entity in set(entity_of.values())]


CHAINS = st.dictionaries(st.integers(0, 12), st.integers(0, 4)).map(partition)


@pytest.mark.parametrize("metric", METRICS)
@given(key=CHAINS, response=CHAINS)
def test_swapping_the_sides_swaps_precision_and_recall(metric, key, response):
    assert metric(key, response).recall == pytest.approx(metric(response, key).precision)
    assert 0 <= metric(key, response).f1 <= 100 + 1e-9


def test_singletons_can_be_left_out():
    pair = labelled("[a]1 [b]1 [c]2 d"), labelled("[a]1 [b]1 c [d]2")
    assert score_pairs([pair]).conll < 100
    assert score_pairs([pair], singletons=False).conll == 100


def rows(file):
    return list(csv.DictReader(file.read_text().splitlines(), delimiter="\t"))


def test_counts_agree_with_the_conll_reference_scorer(data):
    folder, names = data / "scorer-cases", {"muc": "muc", "bcub": "b3", "ceafe": "ceafe"}
    cases = [row for row in rows(folder / "expected.tsv") if row["metric"] in names]
    assert cases
    for case in cases:
        key, response, metric, *expected = case.values()
        found = getattr(score(folder / key, folder / response), names[metric])
        assert astuple(found) == pytest.approx([float(value) for value in expected]), case


def test_f1_agrees_with_the_corefud_scorer(data):
    folder = data / "samples/corefud"
    cases = rows(folder / "expected.tsv")
    assert cases
    for case in cases:
        key, response, match, *expected = case.values()
        found = score(folder / key, folder / response, match=match)
        figures = [found.muc.f1, found.b3.f1, found.ceafe.f1, found.lea.f1]
        assert figures == pytest.approx([float(value) for value in expected], abs=0.01), case
