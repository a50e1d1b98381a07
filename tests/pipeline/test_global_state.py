import subprocess
import sys
from pathlib import Path

import numpy as np
import torch

from hybridcoref import Pipeline
from tests.helpers import RELEASED_MODEL, TALE
from tests.pipeline.global_state import changes, global_state

ROOT = Path(__file__).parents[2]


def test_importing_changes_nothing():
    command = [sys.executable, "-m", "tests.pipeline.global_state"]
    assert subprocess.check_output(command, cwd=ROOT, encoding="utf-8") == "{} set()\n"


def test_loading_and_resolving_leave_nothing_changed():
    def state():
        return global_state() | {
            "seeds": (torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()),
            "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()),
        }

    def use():
        Pipeline(**RELEASED_MODEL, cache=False).resolve(TALE)

    use()  # what the libraries do when they are imported is their business
    before = state()
    use()
    assert changes(before, state()).keys() == set()
