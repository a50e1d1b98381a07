"""Files side by side, in processes and on a cluster."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hybridcoref.batch.workers import threads_for_each_of

SIEVES = ("--system", "sieves")
COMMAND = ("hybridcoref", "resolve", "in", *SIEVES, "-o", "out")


def children_of(process):
    listed = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return lambda: list(map(int, listed.read_text().split()))


@pytest.fixture
def serial(run, corpus, tmp_path, contents):
    def serial(format):
        run("resolve", corpus, *SIEVES, "--format", format, "-o", tmp_path / "serial")
        return contents(tmp_path / "serial")

    return serial


def test_workers_give_the_serial_results_and_pass_on_what_they_have_to_say(
    run, corpus, write, serial, contents, tmp_path
):
    write("in/b.cast.yaml", "- Rumpelstilzchen")
    write("in/bad.conllu", "1\tkaputt\n")
    options = (*SIEVES, "--format", "json", "--jobs", 2, "-o", tmp_path / "out")
    environment = dict(os.environ)
    code, _, error = run("resolve", corpus, *options)
    assert (code, error.count("Rumpelstilzchen"), error.count("bad.conllu")) == (2, 1, 1)
    assert contents(tmp_path / "out") == serial("json")
    assert dict(os.environ) == environment


def test_an_error_of_all_files_stops_the_workers(run, corpus, write, tmp_path):
    options = ("--cast", write("cast.yaml", "- er"), "--jobs", 2, "-o", tmp_path / "out")
    code, _, error = run("resolve", corpus, *SIEVES, *options)
    assert (code, error.count("\n")) == (2, 1)
    assert "cast.yaml, line 1" in error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give -o"),
        (["-", "-o", "out"], "a pipe"),
        (["--scheduler", "x", "-o", "out"], "--scheduler or --jobs"),
    ],
)
def test_what_jobs_cannot_do_is_refused(run, corpus, arguments, message):
    assert message in run("resolve", corpus, *SIEVES, "--jobs", 2, *arguments)[2]


@pytest.mark.parametrize(
    ("jobs", "omp", "mkl", "threads"),
    [
        (2, "", "", 4),
        (9, "", "", 1),
        (2, "1", "8", 1),
        (2, "3", "1", 3),
        (4, "8", "", 2),
        (2, "", "8", 4),
        (2, "", "2", 2),
    ],
)
def test_a_worker_gets_its_share_of_the_cores_at_most(monkeypatch, jobs, omp, mkl, threads):
    monkeypatch.setattr("hybridcoref.batch.workers._cores", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", omp)
    monkeypatch.setenv("MKL_NUM_THREADS", mkl)
    assert threads_for_each_of(jobs) == threads


def test_a_killed_worker_loses_only_its_file(start, held, corpus, contents, tmp_path, monkeypatch):
    monkeypatch.setenv("MKL_NUM_THREADS", "999")
    stuck = held(corpus / "b.conllu")
    parent = start(*COMMAND, "--format", "json", "--jobs", 2)
    with stuck(children_of(parent)) as worker:
        settings = {f"{name}_NUM_THREADS={threads_for_each_of(2)}" for name in ("OMP", "MKL")}
        assert settings <= set(Path(f"/proc/{worker}/environ").read_text().split("\0"))
        os.kill(worker, signal.SIGKILL)
        error = parent.communicate()[1]
    assert parent.returncode == 2
    assert "b.conllu: its worker was killed" in error
    assert sorted(contents(tmp_path / "out")) == [f"{name}.json" for name in "acdef"]


@pytest.mark.parametrize("format", ["json", "mentions"])
def test_a_killed_run_leaves_no_worker_and_resumes(
    start, held, run, corpus, serial, contents, tmp_path, format
):
    stuck = held(corpus / "e.conllu")
    parent = start(*COMMAND, "--format", format, "--jobs", 2)
    with stuck(children_of(parent)):
        while "5/6" not in parent.stderr.readline():
            assert parent.poll() is None
        parent.kill()
        # The workers share its standard error, which therefore ends only when they do.
        assert parent.communicate(timeout=60)[1] == ""
    code, _, error = run("resolve", corpus, *SIEVES, "--format", format, "-o", tmp_path / "out")
    assert (code, error) == (0, "Up to date: 5/6 files\n")
    assert contents(tmp_path / "out") == serial(format)


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_quietly(start, held, corpus, jobs):
    stuck = held(corpus / "a.conllu")
    parent = start(*COMMAND, "--jobs", jobs)
    with stuck(lambda: [parent.pid, *children_of(parent)()]):
        os.killpg(parent.pid, signal.SIGINT)
        error = parent.communicate(timeout=60)[1]
    assert parent.returncode == 130
    assert [line for line in error.splitlines() if line and not line.startswith("Done")] == []


@pytest.mark.parametrize("options", [(), ("-o", "/dev/stdout")])
def test_a_closed_pipe_ends_quietly(start, corpus, options):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(
        "hybridcoref", "resolve", corpus / "a.conllu", *SIEVES, *options, stdout=writing
    )
    os.close(writing)
    assert process.communicate()[1] == ""


def test_standard_input_is_read(start, corpus):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = start("hybridcoref", "resolve", "-", *SIEVES, **pipes)
    printed, error = process.communicate((corpus / "a.conllu").read_text(encoding="utf-8"))
    assert (process.returncode, error) == (0, "")
    assert "[Nixe]" in printed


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
        "import torch; from hybridcoref.batch.workers import _work\n"
        "print(_work(lambda file: torch.get_num_threads(), None).result)"
    )
    environment = os.environ | {"OMP_NUM_THREADS": "2", "MKL_NUM_THREADS": "1"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).strip() == b"2"
