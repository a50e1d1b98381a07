"""Escape codes in a text or in a file's name never reach the terminal."""

import sys

import pytest

from tests.helpers import TALE

TITLE, CLEAR = "\x1b]0;title\x07", "\x9b2J"
TEXT = TALE.replace("Wald.", f"Wald {TITLE} {CLEAR} .")
SIEVES = ("--system", "sieves")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it allows no such file names")


def is_harmless(*outputs):
    return all(set(output).isdisjoint("\x1b\x07\x9b") for output in outputs)


def test_resolved_text_is_printed_without_them_and_saved_with_them(run, write, tmp_path):
    code, out, log = run("resolve", write("a.txt", TEXT), *SIEVES, "--format", "resolved")
    assert (code, "title" in out, is_harmless(out, log)) == (0, True, True)
    run("resolve", tmp_path / "a.txt", *SIEVES, "-o", tmp_path / "a.resolved.txt")
    assert TITLE in (tmp_path / "a.resolved.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("format", ["json", "conllu", "conll", "mentions", "cast"])
def test_no_format_sends_them_to_a_terminal(run, write, monkeypatch, format):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    code, out, log = run("resolve", write(f"a{TITLE}.txt", TEXT), *SIEVES, "--format", format)
    assert (code, bool(out), is_harmless(out, log)) == (0, True, True)


def test_nor_does_a_warning_an_error_or_an_explanation(run, write, tmp_path):
    file = write(f"a{TITLE}.txt", TEXT)
    write(f"a{TITLE}.cast.yaml", '- "Konrad \\e]0;x\\a"\n- Sohn\n- Jäger')
    for arguments in (
        ("resolve", file, *SIEVES),
        ("resolve", tmp_path / f"missing{TITLE}.txt", *SIEVES),
        ("explain", file, "Sohn", "Jäger", *SIEVES),
    ):
        _, out, log = run(*arguments)
        assert ("title" in log, is_harmless(out, log)) == (True, True)
