import pytest

from hybridcoref.neural.precision import has_int8

needs_int8 = pytest.mark.skipif(not has_int8(), reason="needs an x86 CPU with AVX2")
