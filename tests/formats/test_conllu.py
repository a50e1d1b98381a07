import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.conllu_reader import read_conllu
from hybridcoref.formats.conllu_writer import write_conllu
from tests.helpers import chains, conllu, labelled, spans

SPEECH = conllu(
    "# newdoc id = tale",
    "1 „ Speaker=e7|Addressee=e9|SpaceAfter=No",
    "2 Komm",
    "3-4 zum",
    "3 zu",
    "4 dem Entity=(e9-person-2",
    "5 König Entity=e9)|Note=kept",
    "6 “",
    "7 rief",
    "8 sie Entity=(e7-person-1)",
)


def read(content):
    return read_conllu(content, "a.conllu", "a")


def test_words_of_a_contraction_are_one_token():
    (labels,) = read(SPEECH)
    assert labels.document.text == "„Komm zum König “ rief sie"
    assert chains(labels) == [["zum König"], ["sie"]]
    assert [(q.first, q.last, q.speaker, q.addressee) for q in labels.quotes] == [(0, 4, 2, 1)]


def test_writing_keeps_the_users_lines_and_replaces_the_labels():
    (labels,) = read(SPEECH)
    written = write_conllu([Resolution(labels.document)])
    assert "3-4\tzum" in written
    assert "\tNote=kept\n" in written
    assert "Entity=(" not in written
    assert "Speaker" not in written


def test_labels_survive_writing():
    (labels,) = read(SPEECH)
    (copy,) = read(write_conllu([labels]))
    assert (copy.entities, copy.quotes) == (labels.entities, labels.quotes)


def test_a_mention_with_a_gap_survives():
    (labels,) = read(conllu("1 Anna Entity=(e1[1/2]-x-1)", "2 und", "3 Eva Entity=(e1[2/2]-x-1)"))
    assert spans(labels) == spans(read(write_conllu([labels]))[0]) == [[(0, 2, (1,))]]


def test_entity_ids_are_unique_in_a_file():
    written = write_conllu([labelled("[Anna]1 ."), labelled("[Eva]1 .")])
    assert [chains(labels) for labels in read(written)] == [[["Anna"]], [["Eva"]]]
    assert "(e2-" in written
    assert "# sent_id = test_2-1" in written


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2\tkam\t_", "needs 10 columns"),
        ("2-1 kam", "no range"),
        ("3 kam", "expected word number 2"),
        ("2 kam Entity=(e1-person-1", "never closed"),
        ("2 kam Entity=e1", "cannot read the brackets"),
    ],
)
def test_a_malformed_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"a.conllu, line 2: .*{cause}"):
        read(conllu("1 Anna", line))


def test_a_circular_tree_is_refused():
    rows = ["1\tAnna\t_\tX\t_\t_\t2\tdep\t_\t_", "2\tkam\t_\tX\t_\t_\t1\tdep\t_\t_"]
    with pytest.raises(InputError, match="circle"):
        read(conllu(*rows))
