import shutil
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.files import RESOURCES
from hybridcoref.formats.conllu import read_conllu
from hybridcoref.parsing.parser import Parser
from hybridcoref.parsing.stanza_internals import best_tree
from hybridcoref.speech.quotes import find_quotes
from tests.helpers import TALE, conllu


def parse(parser, text):
    return parser.parse(Document("test", text))


def test_a_sentence_gets_tags_lemmas_and_a_tree(parser):
    document = parse(parser, "Die Mutter ging zum Brunnen.")
    _, mother, went, to_the, well, _ = document.parse
    assert (mother.upos, mother.feats["Gender"], mother.deprel, mother.head) == (
        "NOUN",
        "Fem",
        "nsubj",
        2,
    )
    assert (went.lemma, went.head) == ("gehen", None)
    assert (to_the.head, well.head) == (4, 2)


def test_old_spelling_parses_like_new(parser):
    old = parse(parser, "Er weiß, daß es eine Thür giebt, die offen seyn muß.")
    new = parse(parser, "Er weiß, dass es eine Tür gibt, die offen sein muss.")
    assert old.parse == new.parse


def test_wrapped_lines_make_no_paragraphs(parser):
    wrapped = "\n\n".join(textwrap.fill(paragraph, 50) for paragraph in TALE.split("\n\n"))
    a, b = parse(parser, wrapped), parse(parser, TALE)
    assert (a.sentences, a.paragraphs, a.parse) == (b.sentences, b.paragraphs, b.parse)


@settings(max_examples=25)
@given(st.text("Der Königſ äß\n\r\t.,„“'1…<>😀|", max_size=60))
def test_no_character_is_lost(parser, text):
    document = parse(parser, text)
    assert "".join(token.text for token in document.tokens).replace(" ", "") == "".join(
        text.split()
    )
    assert len(document.parse) == len(document.tokens)


def test_a_given_parse_is_used_as_it_is(parser):
    (labels,) = read_conllu(conllu("1\tAnna\t_\tINTJ\t_\t_\t0\troot\t_\t_"), "a", "a")
    assert parser.parse(labels.document).parse[0].upos == "INTJ"


def test_titles_in_marks_are_no_speech(parser):
    document = parse(parser, "Im Gasthof „Löwe“ rief er: „Sie sagte ‚Komm her!‘ zu mir.“")
    openings = [document.tokens[quote.first + 1].text for quote in find_quotes(document)]
    assert openings == ["Sie", "Komm"]


def test_a_folder_of_models_is_used(parser, tmp_path):
    folder = shutil.copytree(RESOURCES / "parser", tmp_path / "models")
    # A folder runs in Stanza's own pipeline, which the bundled models go round.
    by_stanza, direct = parse(Parser(folder), TALE), parse(parser, TALE)
    for layer in ("tokens", "sentences", "parse"):
        assert getattr(by_stanza, layer) == getattr(direct, layer)
    (folder / "pos.pt").unlink()
    with pytest.raises(ModelError, match=r"pos\.pt: no such file"):
        parse(Parser(folder), TALE)


def test_the_cache_answers_without_models_and_mends_itself(parser, tmp_path, monkeypatch):
    expected = parse(Parser(cache=tmp_path), TALE).parse
    with monkeypatch.context() as patch:
        patch.setattr("hybridcoref.parsing.parser.load_analyser", pytest.fail)
        assert parse(Parser(cache=tmp_path), TALE).parse == expected
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:-9])
    assert parse(Parser(cache=tmp_path), TALE).parse == expected == parse(parser, TALE).parse


def test_a_cycle_is_broken_where_it_costs_least():
    scores = np.array([[0, 0, 0], [-5, 0, -1], [-3, -1, 0]])
    assert best_tree(scores)[1:].tolist() == [2, 0]


def test_only_the_better_of_two_roots_stays():
    scores = np.array([[0, 0, 0], [-1, 0, -9], [-2, -9, 0]])
    assert best_tree(scores)[1:].tolist() == [0, 1]
