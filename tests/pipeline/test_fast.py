import json

import pytest

from hybridcoref import Pipeline, evaluate
from hybridcoref.core.files import BUNDLED_MODELS
from tests.helpers import PLAY, SAMPLE_LABELS, TALE, chains


def test_it_takes_its_own_model_and_merger(run, write):
    code, output, errors = run("resolve", write("tale.txt", TALE), "--fast", "--format", "json")
    fast, full = json.loads(output)["provenance"], Pipeline().provenance
    assert (code, errors, fast["options"]["fast"]) == (0, "", True)
    assert all(fast["hashes"][part] != full["hashes"][part] for part in ("model", "merger"))


def test_it_beats_the_sieves():
    scores = evaluate(SAMPLE_LABELS, domain="fairy-tale", fast=True)
    assert list(scores) == ["sieves", "c2f", "hybrid"]
    assert scores["hybrid"].conll > scores["sieves"].conll


def test_a_play_gets_the_full_model_and_a_notice(caplog):
    fast = Pipeline("drama", fast=True).resolve(PLAY)
    assert "no --fast model for plays" in caplog.text
    assert chains(fast) == chains(Pipeline("drama").resolve(PLAY)) != []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", BUNDLED_MODELS["characters"]], "--fast and --model"),
        (["--system", "incremental"], "--fast has no incremental model"),
    ],
)
def test_what_it_cannot_go_with_is_refused(run, write, options, cause):
    code, _, errors = run("resolve", write("tale.txt", TALE), "--fast", *options)
    assert code == 2
    assert cause in errors
