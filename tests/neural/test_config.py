from dataclasses import replace
from pathlib import Path

import pytest

from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.files import BUNDLED_MODELS
from hybridcoref.neural.config import KINDS, NAMED, NeuralConfig, read_config
from hybridcoref.neural.network import Bundle


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("seed: 1\nhiden: 8", "line 2: .*did you mean 'hidden'"),
        ("seed: 1\nlayers: ten", "line 2: .*int"),
        ("layers: 2", "more than"),
        ("layers: 4\ngated: true", "gated needs more layers"),
        ("segment_pieces: 600", "between 16 and 512"),
        ("tuning: some", "one of frozen, adapters, full"),
        ("discard: maybe", "true or false"),
        ("head_learning_rate: nan", "cannot be nan"),
        ("antecedents: -3", "antecedents"),
        ("seed: 1\nseed: 2", "given twice"),
        ("extends: phrase", "did you mean 'phrases'"),
    ],
)
def test_a_wrong_setting_is_refused(write, content, cause):
    with pytest.raises(HybridcorefError, match=cause):
        read_config(write("config.yaml", content), NeuralConfig())


def test_a_file_extends_a_named_config(write):
    file = write("config.yaml", "extends: phrases\ndiscard: Off\nencoder: 1234\ndropout: 0")
    config = read_config(file, NeuralConfig())
    assert (config.max_span_width, config.discard, config.dropout) == (30, False, 0)
    assert (config.encoder, config.revision) == ("1234", "main")


def test_the_named_configs_differ():
    assert len({read_config(name, NeuralConfig()) for name in NAMED}) == len(NAMED) == 6


@pytest.mark.parametrize("scheme", BUNDLED_MODELS)
def test_the_bundled_models_have_the_settings_of_their_configs(scheme):
    """A config's schedule is for a start from nothing, and a bundled model may have had stages."""
    bundled, named = Bundle.open(BUNDLED_MODELS[scheme]).config, read_config(scheme, NeuralConfig())
    of_schedule = [key for key in KINDS if key.endswith(("_epochs", "_rate", "_per_step"))]
    schedule = {key: getattr(named, key) for key in of_schedule}
    assert replace(bundled, **schedule) == named
    assert bool(bundled.incremental_epochs) == bool(named.incremental_epochs)


def test_every_key_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
    assert [key for key in KINDS if f"`{key}`" not in manual] == []
