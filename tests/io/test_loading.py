import gzip
import io
import os
import re
from itertools import groupby
from pathlib import Path

import pytest

from hybridcoref.core.errors import MOST_BYTES, MOST_WORDS, InputError, check_length
from hybridcoref.formats.input_file import decode, read_data, read_text
from hybridcoref.formats.values import read_yaml
from hybridcoref.io import read_file, read_labelled
from tests.helpers import TALE, chains, conllu

NO_TEXTS = ("README.md", "character-guidelines.md", "LICENSE", "expected.tsv", "index.tsv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [TALE, "Der König aß."], ids=["tale", "short"])
def test_encodings_give_the_same_text(write, encoding, text):
    assert read_text(write("a.txt", text.encode(encoding))) == text


def test_gzip_is_unpacked(write):
    (labels,) = read_file(write("tale.txt.gz", gzip.compress(TALE.encode())))
    assert (labels.document.name, labels.document.text) == ("tale", TALE)


def test_the_format_is_told_by_content(write):
    assert chains(read_file(write("a.txt", conllu("1 Anna Entity=(e1-person-1)")))[0]) == [["Anna"]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "binary"),
        ("a.txt.gz", gzip.compress(TALE.encode())[:40], "gzip"),
        ("a.xml", '<?xml version="1.0"?><book/>', "markup"),
        ("a.txt", TALE.encode() + b"\xe4", "broken byte"),
    ],
    ids=["binary", "cut gzip", "markup", "broken UTF-8"],
)
def test_what_is_not_text_is_refused(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_file(write(name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", ""),
        ("a.txt", "\ufeff \r\n"),
        ("a.txt", "*** START OF THE PROJECT GUTENBERG EBOOK NICHTS ***"),
        ("a.conllu", ""),
        ("a.conll", ""),
        ("a.json", ""),
        ("a.xml", "<TEI><text><p/></text></TEI>"),
    ],
)
def test_a_file_without_text_gets_one_warning(write, caplog, name, content):
    read_file(file := write(name, content))
    assert caplog.messages.count(f"{file} holds no text") == 1


def test_one_empty_document_among_others_gets_none(write, caplog):
    content = "#begin document a\n#end document\n#begin document b\n1 Anna (1)\n"
    assert list(map(chains, read_file(write("a.conll", content)))) == [[], [["Anna"]]]
    assert caplog.messages == []


def test_plain_text_is_no_corpus(write):
    with pytest.raises(InputError, match="no labelled mentions"):
        read_labelled(write("a.txt", TALE))


def test_an_unclosed_mention_stops_only_those_who_rely_on_the_labels(write, caplog):
    file = write("a.conll", "#begin document a\n1 Anna (1)\n2 kam (2\n")
    assert chains(read_file(file)[0]) == [["Anna"]]
    assert "line 3: a mention of entity 2 opens here and is never closed" in caplog.text
    with pytest.raises(InputError, match=r"line 3: .*never closed"):
        read_labelled(file)


def test_short_texts_in_windows_1252_are_read_rightly():
    marked = (Path(__file__).parents[2] / "benchmarks/plain_sentences.txt").read_text(
        encoding="utf-8"
    )
    lines = [line.replace(" ¶ ", "\n\n") for line in re.sub(r"\[|\]\d*", "", marked).splitlines()]
    assert [line for line in lines if decode(line.encode("cp1252"), "a.txt") != line] == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le"])
@pytest.mark.parametrize("names", ["Mädchen, Räuber", "Käthe, Löwe", "Özlem, Geiß", "René", "Bär"])
def test_a_short_cast_keeps_its_names(write, encoding, names):
    cast = read_yaml(write("a.cast.yaml", f"aliases: [{names}]\r\n".encode(encoding)))
    assert [name.text() for name in cast.mapping()["aliases"].items()] == names.split(", ")


@pytest.mark.parametrize("name", ["KÃ¶nig".encode(), "Kˆnig".encode(), "K”nig".encode()], ids=repr)
def test_garbled_umlauts_are_refused_in_yaml(write, name):
    with pytest.raises(InputError, match=r"a\.yaml, line 2: the umlauts are garbled, as in 'K"):
        read_yaml(write("a.yaml", b"- name: Anna\n- name: " + name))


def test_a_tale_from_dos_is_read(write):
    tale = re.sub("[„“]", '"', TALE)
    assert read_file(write("a.txt", tale.encode("cp850")))[0].document.text == tale


def test_a_control_character_in_a_short_text_is_kept():
    assert decode(b"Anna\x07 kam.", "a.txt") == "Anna\x07 kam."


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


def kind(file):
    return file.parent, file.suffixes[-2:] if file.suffix == ".gz" else [file.suffix]


def test_published_files_are_read(data):
    """With HYBRIDCOREF_EVERY_FILE=1 it reads them all, which takes over a minute."""
    files = [file for file in data.rglob("*") if file.is_file() and file.name not in NO_TEXTS]
    files.sort(key=lambda file: (kind(file), file.stat().st_size))
    if not os.environ.get("HYBRIDCOREF_EVERY_FILE"):
        files = [next(group) for _, group in groupby(files, key=kind)]
    assert files
    for file in files:
        documents = read_file(file)
        assert all(labels.document.text.strip() for labels in documents), file
        if file.parent.name in ("train", "dev", "test"):
            assert all(labels.entities for labels in documents), file
