"""CorZu's output: ParZu's ten columns, with the chains in the last."""

import pytest

from hybridcoref.io.loading import read_file
from tests.helpers import chains

ROWS = """\
1 Der die ART ART Def|Masc|Nom|Sg 2 det _ (7
2 Schmied Schmied N NN Masc|Nom|Sg 3 subj _ 7)
3 lacht lachen V VVFIN 3|Sg|Pres|Ind 0 root _ -

1 Seine seine ART PPOSAT Fem|Nom|Sg 2 det _ (8|(7)
2 Frau Frau N NN Fem|Nom|Sg 0 root _ 8)
""".replace(" ", "\t")


@pytest.mark.parametrize("name", ["a.conll", "a.conllu", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        ROWS.replace("\n", "\t\r\n"),
        ROWS.replace("\t_\t", "\t_\t_\t"),
        f"# sent_id = 1\n{ROWS}",
        f"#begin document (a); part 000\n{ROWS}\n#end document\n",
    ],
    ids=["plain", "windows", "eleven columns", "comment", "header"],
)
def test_the_chains_are_read_and_the_tags_are_no_parse(write, name, content):
    (labels,) = read_file(write(name, content))
    assert chains(labels) == [["Der Schmied", "Seine"], ["Seine Frau"]]
    assert not labels.document.parse


def test_a_file_scores_fully_against_itself(run, write):
    file = write("a.conll", ROWS)
    assert run("score", file, file)[1].split()[-2:] == ["CoNLL", "100.0"]
