import json

from hybridcoref import render
from tests.helpers import conllu, labelled

TALE = "[Anna]1 sah den [Jäger]2 . [Sie]1 rief [ihn]2 . Da kam eine [Frau]3 ."


def test_stats_count_each_corpus(run, write):
    write("tales/a.conllu", render(labelled(TALE), "conllu"))
    tales = write("tales/b.conllu", render(labelled("[Er]1 schlief ."), "conllu")).parent
    news = write("news.conll", render(labelled("[Der alte Mann]1 nahm [seinen]1 Hut ."), "conll"))
    code, out, _ = run("data", "stats", tales, news, "--json")
    first, second = json.loads(out)["corpora"]
    assert code == 0
    assert first == {
        "corpus": str(tales),
        "documents": 2,
        "tokens": 17,
        "entities": 4,
        "singletons": 2,
        "mentions": 6,
        "mentions_per_document": 3,
        "kinds": {"name": 1, "noun": 2, "pronoun": 3},
        "percent": {"name": 100 / 6, "noun": 200 / 6, "pronoun": 50, "singleton": 50},
    }
    assert second["kinds"] == {"name": 0, "noun": 1, "pronoun": 1}


def test_the_table_has_a_row_for_each_corpus(run, write):
    tale = write("a.conllu", render(labelled(TALE), "conllu"))
    header, row = run("data", "stats", tale)[1].splitlines()
    assert header.split()[-4:] == ["Names", "Nouns", "Pronouns", "Singletons"]
    assert row.split()[1:] == ["1", "14", "3", "5", "5.0", "20.0%", "40.0%", "40.0%", "33.3%"]


def test_a_broken_label_is_left_out_with_a_warning(run, write):
    content = render(labelled(TALE), "conllu").replace("(e3-person-1)", "(e3-person-1")
    code, out, warning = run("data", "stats", write("a.conllu", content), "--json")
    assert (code, json.loads(out)["corpora"][0]["mentions"]) == (0, 4)
    assert "a.conllu, line" in warning


def test_stats_refuse_what_has_no_labels(run, write):
    assert "no mention is labelled" in run("data", "stats", write("a.conllu", conllu("1 Er")))[2]
    assert "this text has no labelled" in run("data", "stats", write("a.txt", "Er kam."))[2]
