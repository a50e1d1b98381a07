import pytest

from hybridcoref.core.choices import MODES
from hybridcoref.evaluation.evaluating import align_systems, read_corpora
from hybridcoref.evaluation.excerpts import excerpt, moved, stretches, within
from hybridcoref.metrics import score_alignments
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import FileOptions, Options
from tests.helpers import SAMPLE_LABELS, chains, labelled


@pytest.mark.parametrize(
    ("marked", "sizes"),
    [
        ("a . b . c . d . e .", [4, 4, 2]),
        ("a . b c d e f . g .", [2, 6, 2]),
        ("a . [b . c]1 . d .", [2, 4, 2]),
        ("a b c d e .", [6]),
    ],
)
def test_cuts_part_neither_a_sentence_nor_a_mention(marked, sizes):
    assert [len(stretch) for stretch in stretches(labelled(marked), 4)] == sizes


def test_an_excerpt_knows_nothing_outside_itself(parser):
    labels = labelled("[Anna]1 kam . [Sie]1 sah [den Wirt]2 . [Er]2 schlief .")
    whole, stretch = parser.parse(labels.document), range(3, 8)
    piece = excerpt(whole, stretch)
    assert (piece.text, piece.sentences) == ("Sie sah den Wirt .", [range(5)])
    assert piece.parse == parser.parse(labelled(piece.text).document).parse
    assert chains(moved(within(labels, stretch), piece, -3)) == [["Sie"], ["den Wirt"]]


@pytest.mark.parametrize("mode", MODES)
def test_pieces_score_as_they_would_as_a_corpus_of_their_own(mode):
    documents = read_corpora([SAMPLE_LABELS])
    driver, how = Driver(Options("fairy-tale")), FileOptions(mode)
    found = align_systems(driver.inputs(documents, how), ["sieves"], True, "exact", [100, 10_000])
    pieces = [
        moved(within(labels, stretch), excerpt(labels.document, stretch), -stretch.start)
        for labels in documents
        for stretch in stretches(labels, 100)
    ]
    short, uncut, whole = (score_alignments(answers["sieves"]) for answers in found.values())
    alone = align_systems(driver.inputs(pieces, how), ["sieves"], True, "exact")
    assert short == score_alignments(alone[None]["sieves"])
    assert short != uncut == whole
    assert short.mentions.recall_denominator == whole.mentions.recall_denominator
