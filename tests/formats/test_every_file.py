"""The corpora and texts as they are published: of each folder and kind of file, the smallest."""

import os
from itertools import groupby

from hybridcoref.io.loading import read_file

NO_TEXTS = ("README.md", "character-guidelines.md", "LICENSE", "expected.tsv", "index.tsv")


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
