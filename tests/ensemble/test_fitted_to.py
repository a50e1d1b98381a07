"""Which merger a network runs with, and what is said if it was fitted to another."""

import json
import shutil
from dataclasses import replace

import pytest

from hybridcoref import ModelError, Pipeline
from hybridcoref.core.files import BUNDLED_MODELS
from hybridcoref.ensemble.merger import Merger
from hybridcoref.neural.network import Bundle
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.training.merger_fitting import train_merger
from tests.helpers import RELEASED, SAMPLE_LABELS, TALE

ENCODER = RELEASED / "encoder"
HELD_OUT, *TRAINED_ON = (file.stem for file in sorted(SAMPLE_LABELS.iterdir()))


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    model = shutil.copytree(RELEASED / "model", tmp_path_factory.mktemp("fitted") / "model")
    train_merger([SAMPLE_LABELS], [], model / "merger.json", Options(model=model, encoder=ENCODER))
    return model


@pytest.fixture
def model(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path / "model")


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_each_bundled_merger_fits_its_network(name):
    bundle = Bundle.open(BUNDLED_MODELS[name])
    fitted_to = Merger.load(bundle.folder / "merger.json").fitted_to
    assert fitted_to.weights_sha256 == bundle.weights_sha256
    assert fitted_to.scheme == bundle.config.scheme
    # Only the stage over a book learns from texts that the network has seen, which are few.
    own, seen = fitted_to.texts.texts, bundle.trained_on.texts
    assert len(own - seen) > 5 * len(own & seen)


def test_a_fitting_merger_runs_without_a_word(model, caplog):
    result = Pipeline(model=model, encoder=ENCODER).resolve(TALE)
    assert (result.provenance["calibrated"], caplog.text) == (True, "")


@pytest.mark.parametrize("has_own", [True, False])
def test_with_a_merger_of_other_weights_scores_are_no_probabilities(model, caplog, has_own):
    file = model / "merger.json"
    merger = Merger.load(file)
    file.unlink()
    if has_own:
        replace(merger, fitted_to=replace(merger.fitted_to, weights_sha256="0")).save(file)
    result = Pipeline(model=model, encoder=ENCODER).resolve(TALE)
    assert result.links
    assert result.provenance["calibrated"] is False
    assert "fitted to other weights" in caplog.text and "not probabilities" in caplog.text


def test_a_merger_of_another_scheme_never_runs(model):
    for_phrases = BUNDLED_MODELS["phrases"] / "merger.json"
    with pytest.raises(ModelError, match=r"fitted to phrases, but .* marks characters"):
        Pipeline(model=model, encoder=ENCODER, merger=for_phrases).resolve(TALE)
    shutil.copy(for_phrases, model)
    assert (
        Driver(Options("drama", model=model)).parts.models.merger.fitted_to.scheme == "characters"
    )


def test_eval_says_what_the_merger_has_seen(run, model):
    command = ("eval", "--model", model, "--encoder", ENCODER, "--json", "--system")
    _, out, log = run(*command, "hybrid")
    assert f"the merger was trained on 1 of the 3 documents ({HELD_OUT})" in log
    assert json.loads(out)["seen_by_merger"] == [HELD_OUT]
    assert json.loads(out)["seen_in_training"] == [HELD_OUT, *TRAINED_ON]
    _, out, log = run(*command, "c2f")
    assert (json.loads(out)["seen_in_training"], "merger" in log) == (TRAINED_ON, False)


@pytest.mark.parametrize("record", [[], {"scheme": "characters"}, {"scheme": "words"}])
def test_a_damaged_record_is_refused(model, record):
    file = model / "merger.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"fitted_to": record}))
    with pytest.raises(ModelError, match="damaged"):
        Merger.load(file)
