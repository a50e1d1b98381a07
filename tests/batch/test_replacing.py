"""No command replaces a cast, or a result that was edited, without keeping it."""

import os
import stat

import pytest

from tests.helpers import SAMPLE_LABELS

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
