"""Inputs are never overwritten, and what a user has edited is kept."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hybridcoref.core.files import write_whole
from tests.helpers import SAMPLE_LABELS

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


ONE, OTHER, _ = sorted(SAMPLE_LABELS.iterdir())
COMMANDS = [("convert",), ("resolve", "--system", "sieves"), ("eval", "--system", "sieves")]


def kept(folder):
    return sorted(file.read_bytes() for file in folder.glob(".hybridcoref/replaced/*"))


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_an_untouched_result_is_replaced_and_an_edited_one_kept(run, tmp_path, command):
    file = tmp_path / "r.json"
    for text in (ONE, OTHER):
        assert "kept as" not in run(*command, text, "-o", file)[2]
    assert list(tmp_path.iterdir()) == [file]
    for edit in (b"first", b"second"):
        file.write_bytes(edit)
        code, _, log = run(*command, ONE, "-o", file)
        assert (code, "kept as" in log, file.read_bytes()[:1]) == (0, True, b"{")
    assert kept(tmp_path) == [b"first", b"second"]


@pytest.mark.parametrize("name", ["x.cast.yaml", "mine.yaml", "x" * 245 + ".cast.yaml"], ids=len)
def test_a_corrected_cast_is_kept(run, write, tmp_path, name):
    code, _, log = run("convert", ONE, "-o", write(name, "- Nixe"))
    assert (code, "kept as" in log, kept(tmp_path)) == (0, True, [b"- Nixe"])


def test_so_is_a_draft_unless_it_stays_the_same(run, tmp_path):
    file = tmp_path / "x.cast.yaml"
    for _ in range(2):
        run("convert", ONE, "-o", file)
    draft = file.read_bytes()
    assert kept(tmp_path) == []
    run("convert", OTHER, "-o", file)
    assert kept(tmp_path) == [draft]


def test_so_is_one_in_a_folder(run, write):
    folder = write(f"texts/{ONE.stem}.cast.yaml", "- Nixe").parent
    assert run("convert", ONE, "--format", "cast", "-o", folder)[0] == 0
    assert kept(folder) == [b"- Nixe"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_copy_of_a_private_file_is_private(run, write, tmp_path):
    (file := write("r.json", "mine")).chmod(0o600)
    run("convert", ONE, "-o", file)
    (copy,) = tmp_path.glob(".hybridcoref/replaced/*")
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600


def test_nothing_is_replaced_if_no_copy_can_be_made(run, write):
    write(".hybridcoref", "a file, where the folder should be")
    file = write("x.cast.yaml", "- Nixe")
    assert (run("convert", ONE, "-o", file)[0], file.read_text()) == (2, "- Nixe")


def test_a_single_result_goes_only_when_its_own_text_has_changed_and_fails(run, write, tmp_path):
    text, file = write("a.conllu", ONE.read_bytes()), tmp_path / "out/a.json"
    run("convert", text, "-o", file)
    result = file.read_bytes()
    for other in (write("b.conllu", "1\tkaputt\n"), tmp_path / "missing.conllu"):
        assert (run("convert", other, "-o", file)[0], file.read_bytes()) == (2, result)
    text.write_text("1\tkaputt\n")
    code, _, log = run("convert", text, "-o", file)
    assert (code, "is moved to" in log) == (2, True)
    assert (file.exists(), kept(file.parent)) == (False, [result])
