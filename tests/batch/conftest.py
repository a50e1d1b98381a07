import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.helpers import SAMPLE_LABELS

ROOT = Path(__file__).parents[2]


@pytest.fixture
def corpus(write):
    """Six parsed tales, a to f, which the sieves resolve without loading a model."""
    tales = [file.read_text(encoding="utf-8") for file in sorted(SAMPLE_LABELS.iterdir())]
    for name, tale in zip("abcdef", tales * 2, strict=True):
        file = write(f"in/{name}.conllu", f"# newdoc id = {name}\n" + tale.partition("\n")[2])
    return file.parent


@pytest.fixture
def contents():
    return lambda folder: {f.name: f.read_bytes() for f in folder.iterdir() if f.is_file()}


@pytest.fixture
def start(tmp_path):
    """Starts a Python module in a process group of its own, which ends with the test."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", *map(str, arguments)]
        options = {"stderr": subprocess.PIPE, "cwd": tmp_path, "encoding": "utf-8"} | options
        options |= {"env": os.environ | {"PYTHONPATH": str(ROOT)}, "preexec_fn": _heed_ctrl_c}
        started.append(subprocess.Popen(command, start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        with process, suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def held():
    """Stops a run midway, by making one of its files a pipe.

    The context is entered once one of `readers()` is stuck on it, and gives that process. The file
    is back by then.
    """
    if not Path("/proc/self/fd").is_dir():
        pytest.skip("needs Linux, to see who reads a pipe")

    def held(file):
        original, pipe = file.with_name(".original"), file.with_name(".pipe")
        file.rename(original)
        os.mkfifo(file)

        @contextmanager
        def stuck(readers):
            with file.open("wb") as stream:
                file.rename(pipe)
                original.rename(file)
                status, found = os.fstat(stream.fileno()), []
                while not found:
                    found = [pid for pid in readers() if _has_open(pid, status)]
                yield found[0]

        return stuck

    return held


def _heed_ctrl_c():
    """A shell's background job ignores it, and so would whatever the tests start from one."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _has_open(pid, status):
    for link in Path(f"/proc/{pid}/fd").glob("*"):
        with suppress(OSError):
            if os.path.samestat(link.stat(), status):
                return True
    return False
