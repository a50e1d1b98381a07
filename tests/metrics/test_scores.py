import csv
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridcoref import HybridcorefError, render, score
from hybridcoref.formats.conllu import read_conllu
from hybridcoref.metrics import align, b_cubed, ceaf_e, lea, mentions, muc, score_pairs
from tests.helpers import conllu, labelled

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


def matched(key, response, singletons=True):
    """With the last word as the head."""
    alignment = align(labelled(key), labelled(response), singletons, lambda mention: mention.last)
    return {wanted.text: found.text for wanted, found in alignment.partners.items()}


def test_of_mentions_with_one_head_equal_spans_match_first():
    assert matched("a b [c [d]1]2", "[a b [c d]1]2") == {"c d": "c d", "d": "a b c d"}


def test_otherwise_the_one_that_covers_most_of_the_key_matches():
    assert matched("[a b c d]1", "a [b c [d]1]2") == {"a b c d": "b c d"}


def test_a_singleton_that_does_not_count_takes_no_ones_partner():
    assert matched("[a b]1 [c]1", "[a [b]1]2 [c]1", singletons=False) == {"a b": "b", "c": "c"}


def heads(*rows):
    return [
        [labels.document.tokens[head].text for head in labels.document.source.heads.values()]
        for labels in read_conllu(conllu(*rows), "a.conllu", "a")
    ]


@pytest.mark.parametrize(
    "rows",
    [
        ["1-2 zum", "1 zu Entity=(e1-x-3", "2 dem", "3 Haus", "4 dort Entity=e1)"],
        ["1-2 zum", "1 zu", "2 dem Entity=(e1-x-2", "3 Haus", "4 dort Entity=e1)"],
        ["1 das Entity=(e1-x-3", "1.1 alte", "2 Haus", "3 dort Entity=e1)"],
        ["1 das Entity=(e1[1/2]-x-2)", "2 ja", "3 Haus Entity=(e1[2/2]-x-2)"],
        ["# global.Entity = eid-head-etype", "1 das Entity=(e1-2-x", "2 Haus Entity=e1)"],
    ],
)
def test_a_stated_head_counts_the_words_of_its_mention(rows):
    assert heads(*rows) == [["Haus"]]


def test_a_declaration_without_heads_holds_for_later_documents_too():
    mention = ["1 das Entity=(e1-x-2", "2 Haus Entity=e1)"]
    declared = ["# global.Entity = eid-etype-rank", *mention, "", "# newdoc", *mention]
    assert heads(*declared) == [[], []]


@pytest.mark.parametrize("head", ["0", "3", "Haus"])
def test_a_head_outside_its_mention_is_reported(head, caplog):
    assert heads(f"1 das Entity=(e1-x-{head}", "2 Haus Entity=e1)") == [[]]
    assert f"a.conllu, line 1: the head {head!r} is no word of its mention" in caplog.text


def test_equal_spans_with_other_heads_do_not_match(write):
    key, response = (
        write(f"{head}.conllu", conllu(f"1 Frau Entity=(e1-x-{head}", "2 Berg Entity=e1)"))
        for head in (1, 2)
    )
    assert score(key, response).mentions.f1 == 100
    assert score(key, response, match="head").mentions.f1 == 0
    with pytest.raises(HybridcorefError, match="choose one of exact, head"):
        score(key, response, match="partial")


def test_a_file_without_heads_takes_them_from_the_other_sides_parse(write, caplog):
    rows = [
        "1\tdas\t_\tDET\t_\t_\t2\tdet\t_\t_",
        "2\tHaus\t_\tNOUN\t_\t_\t0\troot\t_\tEntity=(e1)",
        "3\tdort\t_\tADV\t_\t_\t2\tadvmod\t_\t_",
    ]
    key = write("key.conll", render(labelled("[das Haus dort]1"), "conll"))
    assert score(key, write("parsed.conllu", conllu(*rows)), match="head").mentions.f1 == 100
    assert not caplog.text
    score(key, key, match="head")
    assert "key.conll: 1 mentions have no stated head and no parse" in caplog.text
