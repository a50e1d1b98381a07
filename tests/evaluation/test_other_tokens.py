"""Scoring and evaluating files that do not share their tokens, or have none."""

import pytest

from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.evaluation.evaluating import read_inputs
from hybridcoref.evaluation.scoring import score
from hybridcoref.pipeline.options import FileOptions, Options
from tests.helpers import chains, conllu
from tests.xmi_files import DROC, xmi

KEY = conllu(
    "# global.Entity = eid-etype-head-other",
    "1 „",
    "2 Königin Entity=(e1-person-2",
    "3 Eva Entity=e1)",
    "4 “",
    "5 hat",
    "6 's",
    "7 ihr Entity=(e1-person-1)",
    "8 gesagt",
    "9 ...",
)


def response(write, text, *mentions):
    rows = (f'droc:NamedEntity [{words}] ID="1"' for words in mentions)
    return write("key.conllu", KEY), write("response.xmi", xmi(text, *rows))


def f1(scores, metric="b3"):
    return scores.as_dict()[metric]["f1"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("»Königin Eva« hat's ihr gesagt…", "Königin Eva"),
        ('"Ko\u0308ni-\r\ngin\nEva"  hat’s ihr ge\u00adſagt...', "Ko\u0308ni-\r\ngin\nEva"),
        # As many tokens as the key has, by chance.
        ("„Königin Eva“ hat's ihr ge sagt ...", "Königin Eva"),
    ],
)
def test_the_same_text_is_compared_by_characters(write, text, name):
    files = response(write, text, name, "ihr")
    assert f1(score(*files)) == f1(score(*reversed(files))) == 100


def test_a_part_of_a_word_does_not_match_the_word(write):
    files = response(write, "»Königin Eva« hat's ihr gesagt…", "nigin Eva", "ihr", "sagt")
    assert score(*files).as_dict()["mentions"]["precision"] == pytest.approx(100 / 3)
    assert f1(score(*files, match="head"), "mentions") == pytest.approx(80)


def test_stated_heads_survive_other_tokens(write):
    key, answer = response(write, "»Königin Eva« hat's ihr gesagt…", "nigin", "ihr")
    assert f1(score(key, answer, match="head"), "mentions") == 50
    key, answer = response(write, "»Königin Eva« hat's ihr gesagt…", "Königin", "ihr")
    key.write_text(KEY.replace("e1-person-2", "e1-person-1"), encoding="utf-8")
    assert f1(score(key, answer, match="head"), "mentions") == 100


def test_another_text_is_refused_where_it_parts(write):
    with pytest.raises(InputError, match="part at token 6, 'ihm' against 'ihr'"):
        score(*response(write, "»Königin Eva« hat's ihm gesagt…", "ihm"))


def input_of(file, **how):
    (only,) = read_inputs([file], Options(), FileOptions(**how))
    return only


def test_gold_speakers_only_on_request(write):
    file = write("droc.xmi", DROC)
    assert not input_of(file).document.speakers
    speakers = input_of(file, gold_speakers=True).document.speakers
    assert speakers[7] and speakers[7] == speakers[16] and not speakers[1]
    with pytest.raises(HybridcorefError, match="no speaker is labelled"):
        input_of(write("key.conllu", KEY), gold_speakers=True)


def test_a_corpus_without_tokens_gets_those_of_the_tokenizer(write):
    _, file = response(write, "Evas Bruder kam, und sie lachte.", "Eva", "sie")
    labels = input_of(file).labels
    assert not labels.document.makeshift and chains(labels) == [["Eva", "sie"]]
