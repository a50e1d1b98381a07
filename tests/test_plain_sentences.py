"""Short texts with one right reading, which no training has seen."""

import pytest

import hybridcoref
from benchmarks.plain_sentences import read_cases, resolve_cases, share_right
from hybridcoref.pipeline.parts import Parts
from recipes.sentences.generate import generated
from tests.helpers import SAMPLE_TEXTS
