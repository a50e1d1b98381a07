"""Our CoNLL-U before the validator of Universal Dependencies, and in udapi."""

import io
import re
from dataclasses import replace

import pytest
import udapi
from udtools import Validator

from hybridcoref import Pipeline, render
from hybridcoref.core.errors import InputError
from hybridcoref.formats.conllu import read_conllu
from hybridcoref.io.loading import read_file
from tests.helpers import PLAY, TALE, chains, conllu, spans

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
