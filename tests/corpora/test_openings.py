"""The model-labelled openings from which the stage over a whole book learns."""

import csv
from pathlib import Path

from hybridcoref.corpora import read_labels
from hybridcoref.io import read_labelled
from recipes.openings import build

OPENINGS = read_labels(Path(build.__file__).parent)


def rows_of(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def test_no_opening_is_from_a_novel_that_is_kept_for_dev_or_test(data):
    sources, books = rows_of(data / "sources/index.tsv"), rows_of(data / "books/index.tsv")
    copies = {text.copy for text in OPENINGS}
    own = [row for row in sources if row["copy"] in copies]
    assert {row["copy"] for row in own} == copies
    assert {row["split"] for row in own} <= {"train", "long-train"}
    paths = {row["path_in_source_repository"] for row in own}
    assert paths.isdisjoint(row["path"] for row in books)


def test_an_opening_is_rebuilt_from_its_source(data, tmp_path, monkeypatch):
    (tmp_path / "sources").symlink_to(data / "sources")
    monkeypatch.setattr(build, "read_labels", lambda _: OPENINGS[:1])
    build.write_openings(tmp_path)
    [labels] = read_labelled(tmp_path / "openings/train")
    assert len(labels.entities) == len(OPENINGS[0].offsets.entities)
    assert any(quote.speaker for quote in labels.quotes)
