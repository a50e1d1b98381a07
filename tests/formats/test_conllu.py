import io
import re
from dataclasses import replace

import pytest
import udapi
from udtools import Validator

from hybridcoref import Pipeline, render
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.formats.conllu import read_conllu, write_conllu
from hybridcoref.io import read_file
from tests.helpers import PLAY, TALE, chains, conllu, labelled, spans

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

# Id, word, head, last column. A mention with a gap has another of its entity in that gap.
ROWS = """
1 Boten 2 Entity=(e1[1/2]-person-1)
2 gingen 0 _
3 die 2 Entity=(e1[1/2]-person-2)
4 nie 2 _
5 alle 2 Entity=(e1[2/2]-person-2)
6-7 zum _ _
6 zu 8 Entity=(e2-place-4
7 dem 8 _
7.1 _ _ Entity=(e3-person-1)
8 Tor 2 Entity=e2)
9 müde 2 Entity=(e1[2/2]-person-1)
10-11 am _ _
10 an 2 Entity=(e4-time-1
11 dem 10 Entity=e4)|Bridge=e2<e4
"""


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


def line(number, word, head, misc):
    analysis = ["_"] * 7
    if number.isdecimal():
        relation = "root" if head == "0" else "dep"
        analysis = [word, "X", "_", "_", head, relation, f"{head}:{relation}"]
    elif "." in number:
        analysis = ["_", "PRON", "_", "_", "_", "_", "2:dep"]
    return "\t".join([number, word, *analysis, misc])


CORPUS = conllu(
    "# newdoc id = boten",
    "# global.Entity = eid-etype-head-other",
    "# sent_id = 1",
    "# text = Boten gingen die nie alle zum Tor müde am",
    *(line(*row.split()) for row in ROWS.strip().splitlines()),
)


def complaints(content):
    """Those of level 2, at which the format and the trees are checked, and of coreference."""
    output = io.StringIO()
    validator = Validator(lang="de", level=2, check_coref=True, output=output)
    validator.validate_file_handle(io.StringIO(content))
    return output.getvalue()


def in_udapi(content):
    document = udapi.Document()
    document.from_conllu_string(content)
    return sorted(
        sorted(" ".join(word.form for word in mention.words) for mention in entity.mentions)
        for entity in document.coref_entities
    )


def relabelled(labels):
    """As if a resolver had found the same."""
    return replace(labels, entities=list(labels.entities))


def test_the_validator_does_check_coreference():
    assert "mention-head-out-of-range" in complaints(CORPUS.replace("place-4", "place-5"))


@pytest.mark.parametrize("domain", ["fairy-tale", "news"])
def test_results_for_plain_text_are_valid(domain):
    odd = "Erstes Kapitel\n\nDer Ko\u0308nig ging zum Thor.Er sah die Köni-\ngin <b> 😀 an."
    results = list(Pipeline(domain, system="sieves").resolve_many([TALE, PLAY, odd]))
    written = render(results, "conllu")
    assert complaints(written) == ""
    sizes = [len(entity.mentions) for result in results for entity in result.entities]
    assert sorted(map(len, in_udapi(written))) == sorted(sizes) != []


def test_contractions_empty_nodes_and_gaps_are_read(caplog):
    (labels,) = read_conllu(CORPUS, "a", "a")
    gapped = [(0, 7, (1, 2, 3, 4, 5, 6)), (2, 4, (3,))]
    assert spans(labels) == [gapped, [(5, 6, ())], [(8, 8, ())]]
    assert chains(labels)[1] == ["zum Tor"]
    assert "line 13: a mention that covers only empty nodes" in caplog.text


def test_a_files_own_labels_are_written_as_they_were():
    assert render(read_conllu(CORPUS, "a", "a"), "conllu") == CORPUS


def test_new_labels_on_contractions_empty_nodes_and_gaps_are_valid():
    (labels,) = read_conllu(CORPUS, "a", "a")
    written = render(relabelled(labels), "conllu")
    assert complaints(written) == ""
    (copy,) = read_conllu(written, "a", "a")
    assert spans(copy) == spans(labels)
    assert copy.document.source.heads == {mention: mention.head for mention in labels.mentions}


def test_udapi_finds_the_same_words():
    """It cannot pair the parts of two mentions of one entity that lie in one another."""
    (labels,) = read_conllu(re.sub(r"e1(?=\[./2\]-person-2)", "e5", CORPUS), "a", "a")
    found = in_udapi(render(relabelled(labels), "conllu"))
    assert found == [["Boten müde"], ["an dem"], ["die alle"], ["zu dem _ Tor"]]


def test_a_missing_part_is_named(caplog):
    read_conllu(conllu("1 Anna Entity=(e1[1/2]-person-1)"), "a", "a")
    assert "line 1: a mention of e1 lacks its part 2" in caplog.text
    with pytest.raises(InputError, match="line 1: a mention of e1 lacks its first part"):
        read_conllu(conllu("1 Anna Entity=(e1[2/2]-person-1)"), "a", "a")


def test_the_cases_of_the_corefud_scorer_survive(data):
    files = sorted((data / "samples/corefud").glob("TC-*"))
    assert files
    for file in files:
        documents = read_file(file)
        written = render(map(relabelled, documents), "conllu")
        assert list(map(spans, read_conllu(written, "a", "a"))) == list(map(spans, documents)), file
        assert sum(map(len, in_udapi(written))) == sum(len(each.mentions) for each in documents)
