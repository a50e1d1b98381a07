"""What a run keeps of its models' work, and when it lets go of it."""

import gzip
import os
import pickle
import shutil
import stat

import pytest

from hybridcoref.batch.workers import outcomes_of, run_task
from hybridcoref.core.files import BUNDLED_MODELS, RESOURCES
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.plain import read_plain
from hybridcoref.parsing import parser as parsing
from hybridcoref.pipeline import api
from hybridcoref.pipeline.api import Pipeline
from hybridcoref.pipeline.driver import Driver
from tests.helpers import TALE

SIEVES = ("--system", "sieves", "--format", "json")


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("--model", "model.json"),
        ("--model", "weights.safetensors"),
        ("--model", "merger.json"),
        ("--encoder", "model.safetensors"),
        ("--parser", "pos.pt"),
    ],
)
def test_a_changed_model_redoes_all(run, corpus, write, tmp_path, monkeypatch, flag, name):
    done = []

    def noting(self, path, **options):
        done.append(path.stem)
        return [Resolution(read_plain("Ende.", path.name, path.stem))]

    def resolve():
        done.clear()
        code, _, error = run("resolve", corpus, flag, folder, "-o", tmp_path / "out")
        assert code == 0, error
        return "".join(done)

    monkeypatch.setattr(Pipeline, "resolve_file", noting)
    folder = write(f"models/{name}", "stands in for weights").parent
    for file in BUNDLED_MODELS["characters"].glob("*.json") if flag == "--model" else []:
        shutil.copy(file, folder)
    assert resolve() == "abcdef"
    (folder / name).touch()
    assert resolve() == ""
    write(f"models/{name}", (folder / name).read_bytes() + b"\n")
    assert resolve() == "abcdef"


def sent(task):
    return pickle.loads(pickle.dumps(task))


def test_a_worker_makes_one_pipeline_for_all_its_files(run, corpus, tmp_path, monkeypatch):
    made = []

    def counting(options):
        made.append(options)
        return Driver(options)

    def one_worker(jobs, task, files):
        made.clear()
        return outcomes_of(run_task(sent(task), file) for file in files)

    api._loaded_once.cache_clear()
    monkeypatch.setattr(api, "Driver", counting)
    monkeypatch.setattr("hybridcoref.batch.commands.in_processes", one_worker)
    assert run("resolve", corpus, *SIEVES, "--jobs", 2, "-o", tmp_path / "out")[0] == 0
    assert (len(made), len(list(tmp_path.glob("out/*.json")))) == (1, 6)


def test_a_worker_with_other_rules_stops_the_run(run, corpus, write, tmp_path, monkeypatch):
    def one_worker(jobs, task, files):
        write("mine.yaml", "lists: {witches: [Alte]}")
        return outcomes_of(run_task(sent(task), file) for file in files)

    monkeypatch.setattr("hybridcoref.batch.commands.in_processes", one_worker)
    options = ("--rules", write("mine.yaml", "lists: {witches: [Hexe]}"), "--jobs", 2)
    code, _, error = run("resolve", corpus, *SIEVES, *options, "-o", tmp_path / "out")
    assert (code, error.count("\n"), list(tmp_path.glob("out/*.json"))) == (2, 1, [])
    assert "other rules or models" in error


class TestParseCache:
    @pytest.fixture
    def cache(self, tmp_path, monkeypatch):
        monkeypatch.setattr("hybridcoref.pipeline.parts.default_folder", lambda: tmp_path / "cache")
        return tmp_path / "cache"

    @pytest.fixture
    def parses(self, run, write, cache, monkeypatch):
        """Resolves a text, and says whether the parser was loaded for it."""
        loaded, load = [], parsing.load_analyser

        def noting(models):
            loaded.append(models)
            return load(models)

        def parses(*options, name="a.txt", text=TALE):
            loaded.clear()
            code, parses.output, error = run("resolve", write(name, text), *SIEVES, *options)
            assert (code, error) == (0, "")
            return bool(loaded)

        monkeypatch.setattr(parsing, "load_analyser", noting)
        return parses

    def test_it_goes_by_content(self, parses):
        assert parses()
        assert not parses("--domain", "fairy-tale", name="b.txt")
        assert parses(text=TALE.replace("Axt", "Säge"))

    def test_it_goes_by_the_models(self, parses, tmp_path):
        folder = shutil.copytree(RESOURCES / "parser", tmp_path / "models")
        assert [parses("--parser", folder) for _ in range(2)] == [True, False]
        (folder / "pos.pt").touch()
        assert not parses("--parser", folder)
        (folder / "resources.json").write_text("{ }")
        assert parses("--parser", folder)

    def test_it_goes_by_the_code(self, parses, monkeypatch):
        assert [parses(), parses()] == [True, False]
        monkeypatch.setattr(parsing, "modules_digest", lambda *_: "other code")
        assert parses()

    @pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
    def test_it_is_private_even_if_it_was_not(self, parses, cache):
        cache.mkdir()
        cache.chmod(0o755)
        parses()
        assert {stat.S_IMODE(path.stat().st_mode) for path in cache.iterdir()} == {0o600}
        assert stat.S_IMODE(cache.stat().st_mode) == 0o700

    def test_it_can_be_switched_off(self, parses, cache):
        assert parses("--no-cache")
        assert not cache.exists()
        assert [parses(), parses("--no-cache")] == [True, True]

    @pytest.mark.parametrize("damage", [b"", b"junk", gzip.compress(b"[[")], ids=range(3))
    def test_damage_is_mended(self, parses, cache, damage):
        parses()
        first = parses.output
        for file in cache.iterdir():
            file.write_bytes(damage)
        assert (parses(), parses.output, parses()) == (True, first, False)

    def test_a_run_does_without_one_that_cannot_be_written(self, parses, cache):
        cache.write_text("a file, where the folder should be")
        assert [parses(), parses()] == [True, True]
