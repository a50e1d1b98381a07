"""The texts and treebanks that the recipe learns from. Standard library only."""

import csv
import gzip
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

Sentence = list[list[str]]  # the ten CoNLL-U columns of each word
FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL = range(1, 8)

_TEI = "{http://www.tei-c.org/ns/1.0}"
_DEV_SENTENCES = 300


def source_paragraphs(data: Path, without: Container[str] = ()) -> Iterator[list[str]]:
    """The paragraphs of each text in the `train` rows of the sources."""
    with (data / "sources/index.tsv").open(encoding="utf-8") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if row["split"] == "train"]
    for path in (data / row["copy"] for row in rows if row["document"] not in without):
        if path.suffix == ".txt":
            paragraphs = path.read_text(encoding="utf-8").split("\n\n")
        else:
            tree = ElementTree.fromstring(gzip.decompress(path.read_bytes()))
            paragraphs = ["".join(p.itertext()) for p in tree.iterfind(f".//{_TEI}body//{_TEI}p")]
        yield [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()]


def treebank_blocks(data: Path) -> tuple[list[str], list[str]]:
    """The CoNLL-U sentences for training, and those for choosing: the last of GSD's test file."""
    blocks = [
        block
        for name in ("de_pud-ud-test", "de_gsd-ud-dev", "de_gsd-ud-test")
        for block in gzip.decompress((data / f"ud/{name}.conllu.gz").read_bytes())
        .decode()
        .strip()
        .split("\n\n")
    ]
    return blocks[:-_DEV_SENTENCES], blocks[-_DEV_SENTENCES:]


def words_of(block: str) -> Sentence:
    rows = (line.split("\t") for line in block.split("\n"))
    return [row for row in rows if row[0].isdecimal()]


def read_sentences(path: Path) -> list[Sentence]:
    return [words_of(block) for block in path.read_text(encoding="utf-8").strip().split("\n\n")]


def as_conllu(sentences: Iterable[Sentence]) -> str:
    return "".join("".join("\t".join(row) + "\n" for row in words) + "\n" for words in sentences)
