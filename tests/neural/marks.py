import pytest
from huggingface_hub import try_to_load_from_cache

from hybridcoref.neural.config import NeuralConfig, read_config
from hybridcoref.neural.precision import has_int8

needs_int8 = pytest.mark.skipif(not has_int8(), reason="needs an x86 CPU with AVX2")

_LARGE = read_config("large", NeuralConfig())
needs_large_encoder = pytest.mark.skipif(
    not try_to_load_from_cache(_LARGE.encoder, "model.safetensors", revision=_LARGE.revision),
    reason="needs the encoder that a first run with --large downloads",
)
