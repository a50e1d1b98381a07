from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridcoref.evaluation.excerpts import moved
from hybridcoref.export.reports import characters_section
from hybridcoref.metrics import (
    METRICS_BY_KIND,
    Counts,
    align,
    fusions,
    kind_of,
    main_characters,
    score_alignments,
    scores_by_kind,
    splits,
)
from tests.helpers import labelled

WORDS = "Anna sie Mann er ihr Kind es ihm".split()
LABELS = st.lists(st.integers(0, 4), min_size=len(WORDS), max_size=len(WORDS)).map(
    lambda ids: labelled(
        " ".join(f"[{word}]{n}" if n else word for word, n in zip(WORDS, ids, strict=True))
    )
)


@given(key=LABELS, response=LABELS, singletons=st.booleans())
def test_the_kinds_add_up_to_the_totals(key, response, singletons):
    alignments = [align(key, response, singletons)]
    kinds, totals = scores_by_kind(alignments), score_alignments(alignments)
    for metric in METRICS_BY_KIND:
        summed = sum((counts[metric] for counts in kinds.values()), Counts())
        assert astuple(summed) == pytest.approx(astuple(getattr(totals, metric)))


def test_a_pronoun_with_the_wrong_name_is_a_wrong_link():
    key = labelled("[Anna]1 [Eva]2 [sie]1 [ihr]2 [Anna]1")
    kinds = scores_by_kind([align(key, labelled("[Anna]1 [Eva]2 [sie]2 [ihr]2 [Anna]1"))])
    recalls = {kind: counts["muc"].recall for kind, counts in kinds.items()}
    assert recalls == {"name or noun": 100, "pronoun": 50}


def test_a_parse_tells_names_from_nouns(parser):
    labels = labelled("[Herr Müller]1 gab [[seiner]1 Tochter]2 [das Buch von [Maria]3]4 .")
    mentions = moved(labels, parser.parse(labels.document)).mentions
    assert [kind_of(each) for each in mentions] == ["name", "pronoun", "noun", "noun", "name"]


def test_mistakes_are_ranked_by_the_mentions_outside_their_largest_part():
    key = labelled("[a]1 [b]1 [c]1 [d]2 [e]2 [f]2 [g]2 [h]2 [i]3")
    alignments = [align(key, labelled("[a]1 [b]2 c [d]3 [e]2 [f]2 [g]4 h [i]5"))]

    def shown(mistakes):
        return [
            (each.misplaced, ["".join(m.text for m in part.mentions) for part in each.parts])
            for each in mistakes
        ]

    assert shown(splits(alignments)) == [(2, ["ef", "d", "g"]), (1, ["a", "b"])]
    assert shown(fusions(alignments)) == [(1, ["ef", "b"])]


KEY = labelled("[Anna]1 [sie]1 [ihr]1 [Anna]1 [Eva]2 [sie]2")


def test_a_split_character_keeps_its_larger_part_and_is_repeated():
    found = main_characters(align(KEY, labelled("[Anna]1 [sie]1 [ihr]1 [Anna]3 [Eva]2 [sie]2")))
    assert found.mentions == {"name or noun": 3, "pronoun": 3}
    assert found.right == {"name or noun": 2, "pronoun": 3}
    assert (found.count, found.repeats) == (2, 1)


def test_a_fused_entity_is_the_partner_of_one_character_only():
    found = main_characters(align(KEY, labelled("[Anna]1 [sie]1 ihr [Anna]1 [Eva]1 [sie]1")))
    assert (found.right.total(), found.repeats) == (3, 0)


def test_a_passing_mention_is_no_main_character():
    key = labelled("[Anna]1 " * 200 + "[Eva]2")
    found = main_characters(align(key, labelled("[Anna]1 " * 200 + "Eva")))
    assert (found.count, found.right.total(), found.mentions.total()) == (1, 200, 200)


def test_each_document_with_characters_counts_once_in_the_mean():
    short, empty = labelled("[Anna]1 [sie]1"), labelled("Es regnet")
    answers = [align(KEY, KEY), align(short, labelled("Anna sie")), align(empty, empty)]
    section = characters_section({"response": answers})
    assert section.data["response"]["right"] == 50
    assert section.text.splitlines()[-1].split() == "mean response 1.5 50.0 50.0 50.0 0.0".split()


def test_a_key_without_mentions_has_no_figures():
    empty = labelled("Es regnet")
    section = characters_section({"response": [align(empty, empty)]})
    assert section.text.splitlines()[-1].split() == ["mean", "response", "-", "-", "-"]
