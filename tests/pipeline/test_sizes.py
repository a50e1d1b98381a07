import json

import pytest

from hybridcoref import Pipeline, evaluate
from hybridcoref.core.files import BUNDLED_MODELS
from tests.helpers import PLAY, SAMPLE_LABELS, TALE, chains
from tests.neural.marks import needs_large_encoder


@pytest.mark.parametrize("size", ["fast", pytest.param("large", marks=needs_large_encoder)])
def test_it_takes_its_own_model_and_merger(run, write, size):
    code, output, errors = run("resolve", write("tale.txt", TALE), f"--{size}", "--format", "json")
    own, usual = json.loads(output)["provenance"], Pipeline().provenance
    assert (code, errors, own["options"][size]) == (0, "", True)
    assert all(own["hashes"][part] != usual["hashes"][part] for part in ("model", "merger"))


def test_the_fast_model_beats_the_sieves():
    scores = evaluate(SAMPLE_LABELS, domain="fairy-tale", fast=True)
    assert list(scores) == ["sieves", "c2f", "hybrid"]
    assert scores["hybrid"].conll > scores["sieves"].conll


@needs_large_encoder
def test_the_large_model_reads_a_short_tale():
    text = "Der Müller rief seine Tochter. „Ich komme“, sagte sie, und er wartete auf sie."
    assert chains(Pipeline(large=True).resolve(text)) == [
        ["Müller", "seine", "er"],
        ["Tochter", "Ich", "sie", "sie"],
    ]


@pytest.mark.parametrize("size", ["fast", "large"])
def test_a_play_gets_the_usual_model_and_a_notice(caplog, size):
    result = Pipeline("drama", **{size: True}).resolve(PLAY)
    assert f"no --{size} model for plays" in caplog.text
    assert chains(result) == chains(Pipeline("drama").resolve(PLAY)) != []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", BUNDLED_MODELS["characters"]], "--fast and --model"),
        (["--large"], "--fast and --large"),
        (["--system", "incremental"], "--fast has no incremental model"),
    ],
)
def test_what_it_cannot_go_with_is_refused(run, write, options, cause):
    code, _, errors = run("resolve", write("tale.txt", TALE), "--fast", *options)
    assert code == 2
    assert cause in errors
