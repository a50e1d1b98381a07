import gzip
import io
from pathlib import Path

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.core.limits import MOST_BYTES, MOST_WORDS, check_length
from hybridcoref.formats.text_file import decode, read_data, read_text
from hybridcoref.formats.yaml_file import read_yaml
from tests.helpers import TALE


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_can_be_read_twice(monkeypatch, pack):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(TALE.encode("utf-16")))))
    assert read_text(Path("-")) == read_text(Path("-")) == TALE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_emoji_and_control_characters_are_text(encoding):
    text = "Jörg\x00 sah\x07 😀 \x1b[0m den Bären." + "".join(map(chr, range(32)))
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "mac_roman"])
def test_older_encodings_need_no_mark(encoding):
    text = TALE.replace("„", "»").replace("“", "«")
    assert decode(text.encode(encoding), "a.txt") == text


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "big.txt").open("wb") as stream:
        stream.truncate(MOST_BYTES + 1)
    with pytest.raises(InputError, match=r"big\.txt: larger than the limit of 500 MB"):
        read_data(tmp_path / "big.txt")


def test_a_gzip_bomb_is_refused(write):
    with pytest.raises(InputError, match="unpacks to more than 30 MB"):
        read_data(write("a.txt", gzip.compress(b"a" * 1_000_000) * 100))


def test_the_limit_on_words_is_exact():
    check_length("ja " * MOST_WORDS, "a.txt")
    with pytest.raises(InputError, match="2,500,000 words"):
        check_length("ja " * (MOST_WORDS + 1), "a.txt")


def test_a_yaml_bomb_is_refused(write):
    levels = [f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9}]" for n in range(1, 30)]
    with pytest.raises(InputError, match=r"a\.yaml, line 7: its aliases"):
        read_yaml(write("a.yaml", "\n".join(["k0: &k0 Hexe", *levels])))


def test_ordinary_aliases_work(write):
    lists = read_yaml(write("a.yaml", "a: &words [Hexe, Alte]\nb: *words")).mapping()
    assert [item.text() for item in lists["b"].items()] == ["Hexe", "Alte"]
