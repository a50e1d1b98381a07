import re

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.formats.conllu import read_conllu, write_conllu
from hybridcoref.german.naming import named_entities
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


def test_only_characters_are_persons(run, write):
    text = "Der Bürgermeister eröffnete die Brücke. Er lobte ihre Pfeiler, denn die Brücke hält."
    file = write("a.txt", text)
    output = run("resolve", file, "--domain", "news", "--system", "sieves", "--format", "conllu")[1]
    (labels,) = read(output)
    types = dict(re.findall(r"\(e(\d+)-(\w*)-", output))
    assert {each.mentions[0].text: types[str(each.id)] for each in labels.entities} == {
        "Der Bürgermeister": "person",
        "die Brücke": "",
    }


def test_sentences_are_joined_where_a_mention_runs_over_their_end():
    def lines(text):
        return [re.sub(" {2,}", "\t", line.strip()) for line in text.strip().splitlines()]

    given = """
        # sent_id = 1
        # speaker = Ida
        # text = Dr.
        1  Dr.  _  NOUN  _  _  0  root  0:root  Note=kept

        # sent_id = 2
        # text = Roth vom Amt
        # remark = kept
        1  Roth  _  PROPN  _  _  0  root  0:root  _
        2-3  vom  _  _  _  _  _  _  _  _
        2  von  _  ADP  _  _  4  case  4:case  _
        3  dem  _  DET  _  _  4  det  4:det|4.1:det  _
        4  Amt  _  NOUN  _  _  1  nmod  1:nmod  _
        4.1  _  _  _  _  _  _  _  1:dep  _
    """
    joined = """
        # sent_id = 1
        # speaker = Ida
        # text = Dr. Roth vom Amt
        # remark = kept
        1  Dr.  _  NOUN  _  _  0  root  0:root  Entity=(e1--1|Note=kept
        2  Roth  _  PROPN  _  _  1  parataxis  0:root  Entity=e1)|SpokenBy=_
        3-4  vom  _  _  _  _  _  _  _  SpokenBy=_
        3  von  _  ADP  _  _  5  case  5:case  SpokenBy=_
        4  dem  _  DET  _  _  5  det  5:det|5.1:det  SpokenBy=_
        5  Amt  _  NOUN  _  _  2  nmod  2:nmod  SpokenBy=_
        5.1  _  _  _  _  _  _  _  2:dep  SpokenBy=_
    """
    document = read("\n".join(lines(given)))[0].document
    written = write_conllu([Resolution(document, named_entities([[Mention(document, 0, 1)]]))])
    assert lines(written)[2:] == lines(joined)
    assert read(written)[0].document.speakers == document.speakers


@pytest.mark.parametrize(
    ("tag", "relation", "is_used"),
    [("PROPN", "nsubj:pass", True), ("N", "subj", False), ("PROPN", "sb", False)],
    ids=["UD", "ParZu", "TIGER"],
)
def test_only_a_parse_in_ud_is_used(tag, relation, is_used):
    rows = [f"1\tEva\t_\t{tag}\t_\t_\t2\t{relation}\t_\t_", "2\tkam\t_\tVERB\t_\t_\t0\troot\t_\t_"]
    assert bool(read(conllu(*rows))[0].document.parse) == is_used
