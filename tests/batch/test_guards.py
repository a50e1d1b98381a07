import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hybridcoref.core.files import write_whole

SIEVES = ("--system", "sieves")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_any_link(run, corpus, tmp_path, link):
    (tmp_path / "out").mkdir()
    link(corpus / "f.conllu", target := tmp_path / "out/a.json")
    before = target.read_bytes()
    for arguments in ([corpus / "f.conllu", "-o", target], [corpus, "-o", target.parent]):
        code, _, error = run("resolve", *arguments, *SIEVES, "--format", "json")
        assert code == 2
        assert "would be overwritten" in error
    assert list(target.parent.iterdir()) == [target]
    assert target.read_bytes() == before


def test_casts_and_extended_rules_are_inputs(run, corpus, write):
    rules = write("mine.yaml", "extends: words.yaml")
    for file in (
        write("words.yaml", "lists: {witches: [Hexe]}"),
        write("in/a.cast.yaml", "- Nixe"),
    ):
        error = run("resolve", corpus / "a.conllu", *SIEVES, "--rules", rules, "-o", file)[2]
        assert "would be overwritten" in error


def test_so_is_the_file_behind_standard_input(run, corpus, monkeypatch):
    with (corpus / "a.conllu").open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        assert "would be overwritten" in run("resolve", "-", *SIEVES, "-o", stream.name)[2]


@pytest.mark.parametrize("format", ["json", "csv"])
@pytest.mark.parametrize(
    "names", [("a.conllu", "a.xml"), ("a.conllu", "A.txt"), ("ä", "a\u0308.x")]
)
def test_two_inputs_never_share_an_output(run, corpus, tmp_path, names, format):
    files = [shutil.copy(corpus / "b.conllu", corpus / name) for name in names]
    code, _, error = run("resolve", *files, *SIEVES, "--format", format, "-o", tmp_path / "out")
    assert code == 2
    assert "would both be" in error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["x.json", "out/"])
def test_an_impossible_output_is_refused_before_any_input_is_read(run, write, name):
    broken, file = write("a.conllu", "1\tkaputt\n"), write("file", "")
    code, _, error = run("resolve", broken, *SIEVES, "-o", f"{file}/{name}")
    assert (code, error.count("\n")) == (2, 1)
    assert f"{file} is no folder" in error


def test_an_interrupted_write_leaves_the_old_file(write, monkeypatch):
    def interrupted(self, data):
        self.write_text("ha")
        raise KeyboardInterrupt

    file = write("out/a.txt", "old")
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_whole(file, "half")
    assert [each.read_text() for each in file.parent.iterdir()] == ["old"]


def test_threads_may_write_one_file_of_any_name_and_it_stays_private(write):
    file = write("a" * 255, "")
    file.chmod(0o600)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda letter: write_whole(file, letter * 100_000), "abcd" * 10))
    assert len(set(file.read_text())) == 1
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
