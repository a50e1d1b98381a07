"""Where each corpus is published, and what its files must be. `recipes/corpora.py` writes it."""

import json
import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hybridcoref.core.errors import InputError
from hybridcoref.core.files import RESOURCES, read_bytes
from hybridcoref.corpora.offsets import Offsets

FORMAT_VERSION = 1
BUNDLED = RESOURCES / "corpora"
CATALOGUE_FILE, LABELS_FILE = "catalogue.json", "labels.json.xz"


@dataclass(frozen=True)
class Source:
    """The file at `path` in its repository. We keep it as `copy`, gzipped if that ends in `.gz`.

    It has a `repository` and a `commit` only if they are not those of its corpus.
    """

    path: str
    copy: str
    sha256: str
    repository: str = ""
    commit: str = ""


@dataclass(frozen=True)
class Corpus:
    """`plain_splits` are also built as plain text, and `is_packed` says that all are gzipped.

    One that `has_index` lists its documents in its own folder, and not among the sources.
    """

    name: str
    credit: str
    licence: str
    repository: str
    commit: str
    sources: list[Source]
    plain_splits: Sequence[str] = ("test", "long")
    is_packed: bool = False
    has_index: bool = False

    def home_of(self, source: Source) -> tuple[str, str]:
        """Its repository and commit."""
        return source.repository or self.repository, source.commit or self.commit


@dataclass(frozen=True)
class LabelledText:
    """A document of ours, whose words are in the source that is kept as `copy`.

    `lines` such as `55-2561` say where it stands in a file of several works.
    """

    corpus: str
    split: str
    title: str
    copy: str
    offsets: Offsets
    lines: str = ""


def read_catalogue(folder: Path) -> dict[str, Corpus]:
    corpora = {}
    for entry in _entries(folder / CATALOGUE_FILE):
        sources = [Source(**source) for source in entry.pop("sources")]
        corpora[entry["name"]] = Corpus(sources=sources, **entry)
    return corpora


def read_labels(folder: Path) -> list[LabelledText]:
    texts = []
    for entry in _entries(folder / LABELS_FILE):
        offsets = Offsets(**entry.pop("offsets"))
        texts.append(LabelledText(offsets=offsets, **entry))
    return texts


def _entries(file: Path) -> list[dict[str, Any]]:
    data = read_bytes(file)
    try:
        content = json.loads(lzma.decompress(data) if file.suffix == ".xz" else data)
    except (lzma.LZMAError, ValueError) as error:
        raise InputError(file, "damaged; install hybridcoref again") from error
    if (found := content.get("format_version")) != FORMAT_VERSION:
        raise InputError(file, f"has format_version {found}; this release reads {FORMAT_VERSION}")
    return list(content["entries"])
