from dataclasses import replace

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.formats.conll import read_conll, write_conll, write_semeval
from hybridcoref.io import read_file
from tests.helpers import chains, labelled

PLAY = """#begin document (play); part 000
play 0 0 Mein PPOSAT * - - - anna * (1|(0)
play 0 1 Vater NN * - - - anna * 1)

play 0 0 Ich PPER * - - - vater * (1)
#end document
"""

CORZU = """\
1 Der die ART ART Def|Masc|Nom|Sg 2 det _ (7
2 Schmied Schmied N NN Masc|Nom|Sg 3 subj _ 7)
3 lacht lachen V VVFIN 3|Sg|Pres|Ind 0 root _ -

1 Seine seine ART PPOSAT Fem|Nom|Sg 2 det _ (8|(7)
2 Frau Frau N NN Fem|Nom|Sg 0 root _ 8)
""".replace(" ", "\t")


def read(content):
    return read_conll(content, "a.conll", "a")


@pytest.mark.parametrize(
    "content",
    [
        PLAY,
        PLAY.replace(" ", "\t").replace("#begin\tdocument\t", "#begin document "),
        PLAY.replace("\n", "\r\n"),
    ],
)
def test_chains_and_speakers_are_read(content):
    (labels,) = read(content)
    assert labels.document.name == "play"
    assert chains(labels) == [["Mein"], ["Mein Vater", "Ich"]]
    assert list(labels.document.speakers) == ["anna", "anna", "vater"]


def test_writing_keeps_the_other_columns():
    assert "Vater\tNN\t*\t-\t-\t-\tanna\t*\t2)" in write_conll(read(PLAY))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("anna * 1)", "anna * 1]", "line 3: the last column"),
        ("NN * - - -", "NN", "line 3: this line has 8 columns"),
        ("vater * (1)", "vater * (1", "line 5: .*never closed"),
    ],
)
def test_a_malformed_line_is_named(old, new, message):
    with pytest.raises(InputError, match=f"a.conll, {message}"):
        read(PLAY.replace(old, new))


def test_a_number_as_first_word_does_not_shift_the_columns():
    (labels,) = read("1 1812 1812 CARD -\n2 kam kommen VV -\n3 Anna Anna NE (1)\n")
    assert labels.document.text == "1812 kam Anna"


SEMEVAL = """#begin document brief.txt
1\tMein\tmein\t_\tPPOSAT\t_\t_\t_\t2\t_\tDET\t_\t_\t_\t_\t_\t(1|(0)
2\tVater\tVater\t_\tNN\t_\t_\t_\t0\t_\tROOT\t_\t_\t_\t_\t_\t1)

1\tEr\ter\t_\tPPER\t_\t_\t_\t0\t_\tROOT\t_\t_\t_\t_\t_\t(1)

#end document brief.txt
"""
POTSDAM = "#begin document (__); __\n1\tim\t_\t(4\n2\talten\t_\t4\n3\tHaus\t_\t4)\n4\t.\t_\t_\n"


def test_semeval_is_read_and_keeps_its_columns():
    (labels,) = read(SEMEVAL)
    assert (labels.document.name, labels.document.speakers) == ("brief.txt", ())
    assert chains(labels) == [["Mein"], ["Mein Vater", "Er"]]
    renumbered = SEMEVAL.replace("1)", "2)").replace("(1|(0)", "(2|(1)")
    assert write_semeval([labels]) == renumbered


def test_semeval_from_another_format_has_its_seventeen_columns():
    header, row, *_ = write_semeval(read(PLAY)).splitlines()
    assert header == "#begin document play"
    assert row.split("\t") == ["1", "Mein", *"_" * 14, "(2|(1)"]


def test_the_potsdam_corpus_repeats_ids_and_names_no_document():
    (labels,) = read(POTSDAM)
    assert (labels.document.name, chains(labels)) == ("a", [["im alten Haus"]])


def test_documents_of_one_name_are_parts_and_no_column_has_a_space():
    labels = labelled("[Ich]1")
    labels = replace(labels, document=replace(labels.document, speakers=["Der Wirt"]))
    header, row = write_conll([labels, labels]).splitlines()[4:6]
    assert header == "#begin document (test); part 001"
    assert row.split() == ["test", "1", "0", "Ich", *"-*---", "Der_Wirt", "*", "(1)"]


def test_what_brackets_cannot_say_gets_a_warning(caplog):
    document = labelled("a b c d e f g").document
    group = [Mention(document, 0, 2), Mention(document, 1, 3), Mention(document, 4, 6, (5,))]
    write_semeval([Resolution(document, named_entities([group]))])
    assert "1 mentions cross another of their entity" in caplog.text
    assert "SemEval-2010 has no gaps; 1 mentions" in caplog.text


@pytest.mark.parametrize("name", ["a.conll", "a.conllu", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        CORZU,
        CORZU.replace("\n", "\t\r\n"),
        CORZU.replace("\t_\t", "\t_\t_\t"),
        f"# sent_id = 1\n{CORZU}",
        f"#begin document (a); part 000\n{CORZU}\n#end document\n",
    ],
    ids=["plain", "windows", "eleven columns", "comment", "header"],
)
def test_the_chains_are_read_and_the_tags_are_no_parse(write, name, content):
    (labels,) = read_file(write(name, content))
    assert chains(labels) == [["Der Schmied", "Seine"], ["Seine Frau"]]
    assert not labels.document.parse


def test_a_file_scores_fully_against_itself(run, write):
    file = write("a.conll", CORZU)
    assert run("score", file, file)[1].split()[-2:] == ["CoNLL", "100.0"]
