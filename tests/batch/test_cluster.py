import os
import re
import signal
import subprocess
import sys

import pytest

SIEVES = ("--system", "sieves")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def scheduler(start):
    """Its process and its address."""
    pytest.importorskip("distributed")
    process = start("dask", "scheduler", *LOOPBACK, "--port", 0)
    found = (re.search(r"Scheduler at:\s+(\S+)", line) for line in process.stderr)
    return process, next(filter(None, found))[1]


def test_without_dask_the_message_names_the_extra(run, corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    options = ("--scheduler", "127.0.0.1:0", "-o", tmp_path / "out")
    code, _, error = run("resolve", corpus, *SIEVES, *options)
    assert (code, error.count("\n")) == (2, 1)
    assert "extra `dask`" in error


def test_a_cluster_that_loses_a_worker_gives_the_serial_results(
    scheduler, start, held, run, corpus, write, contents, tmp_path
):
    _, address = scheduler
    # They stand in another folder than the command does.
    elsewhere = {"cwd": write("elsewhere/nothing", "").parent, "stderr": subprocess.DEVNULL}
    alone = ("--no-nanny", "--nthreads", 1, "--local-directory", tmp_path / "scratch")
    workers = [start("dask", "worker", address, *LOOPBACK, *alone, **elsewhere) for _ in range(2)]
    write("in/bad.conllu", "1\tkaputt\n")
    rules = write("mine.yaml", "disable: [relative]")
    stuck = held(corpus / "c.conllu")
    options = (*SIEVES, "--format", "json", "--rules")
    command = start(
        "hybridcoref", "resolve", "in", *options, rules.name, "-o", "out", "--scheduler", address
    )
    with stuck(lambda: [worker.pid for worker in workers]) as worker:
        os.kill(worker, signal.SIGKILL)
        error = command.communicate(timeout=120)[1]
    assert command.returncode == 2
    assert "1 of 7 files failed" in error
    assert "Traceback" not in error
    run("resolve", corpus, *options, rules, "-o", tmp_path / "serial")
    assert len(contents(tmp_path / "out")) == 6
    assert contents(tmp_path / "out") == contents(tmp_path / "serial")


def test_a_lost_scheduler_ends_the_run_in_a_line(scheduler, start, corpus):
    process, address = scheduler
    command = start("hybridcoref", "resolve", corpus, *SIEVES, "-o", "out", "--scheduler", address)
    assert "Waiting for workers" in command.stderr.readline()
    process.kill()
    error = command.communicate(timeout=120)[1]
    assert (command.returncode, error.count("\n")) == (2, 1), error
    assert "the cluster gave up" in error


def test_a_workers_threads_go_by_omp_num_threads():
    """Dask's nanny starts a worker with MKL_NUM_THREADS=1."""
    program = (
        "import torch; from hybridcoref.batch.cluster import _work\n"
        "print(_work(lambda file: torch.get_num_threads(), None).result)"
    )
    environment = os.environ | {"OMP_NUM_THREADS": "2", "MKL_NUM_THREADS": "1"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).strip() == b"2"
