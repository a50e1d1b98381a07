"""Where each corpus is published, what its files must be, and our labels as offsets into them.

`recipes/corpora.py` writes the catalogue. Offsets count the characters of a source that are not
white space, since the sources wrap and indent their lines, and break pages within a sentence.
"""

import hashlib
import json
import lzma
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import RESOURCES, read_bytes
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.formats.token_files import DocumentAssembler
from hybridcoref.german.naming import named_entities

_TEI_TEXT = "{http://www.tei-c.org/ns/1.0}text"


def characters_of(source: bytes, file: str) -> str:
    """What the offsets count: the text of a plain, JSON or TEI file, without white space."""
    if (name := file.removesuffix(".gz")).endswith(".txt"):
        # Project Gutenberg names a file in Latin-1 so.
        text = source.decode("latin-1" if name.endswith("-8.txt") else "utf-8")
    elif name.endswith(".json"):
        # The file's own labels are not for commercial use, and are never read.
        text = json.loads(source)["originalText"]
    else:
        parts = ElementTree.fromstring(source).iterfind(_TEI_TEXT)
        text = "".join(piece for part in parts for piece in part.itertext())
    return "".join(text.split())


def sentence_checksum(characters: str) -> int:
    """The first 64 bits of the SHA-256."""
    return int.from_bytes(hashlib.sha256(characters.encode()).digest()[:8])


@dataclass(frozen=True)
class Offsets:
    """Mentions and quotes are given by their first and last token, and entities count from 1."""

    name: str
    # Each has its offset and, sentence by sentence, the lengths of its tokens.
    paragraphs: list[tuple[int, list[list[int]]]]
    # The tokens that no space follows.
    clinging: list[int]
    entities: list[list[tuple[int, int]]]
    # With the speaker and the addressee.
    quotes: list[tuple[int, int, int | None, int | None]]
    # Start and end of what a paragraph leaves out of its source, such as marks for emphasis.
    omitted: list[tuple[int, int]] = field(default_factory=list)
    # If there are any, each sentence is found by its checksum, and offsets count only these.
    checksums: list[int] = field(default_factory=list)

    def applied_to(self, characters: str) -> Resolution:
        """Raises a `LookupError` if the source lacks a sentence that has a checksum."""
        if self.checksums:
            characters = "".join(self._sentences_in(characters))
        document = self._document(characters)
        groups = ([Mention(document, *span) for span in spans] for spans in self.entities)
        return Resolution(document, named_entities(groups), [Quote(*row) for row in self.quotes])

    def _sentences_in(self, characters: str) -> Iterator[str]:
        # Our tokenizer composed the accents, and dropped soft hyphens and the like.
        composed = unicodedata.normalize("NFC", characters)
        text = "".join(each for each in composed if unicodedata.category(each) not in ("Cc", "Cf"))
        lengths = (sum(tokens) for _, sentences in self.paragraphs for tokens in sentences)
        start = 0
        for number, (length, wanted) in enumerate(zip(lengths, self.checksums, strict=True), 1):
            while sentence_checksum(sentence := text[start : start + length]) != wanted:
                start += 1
                if start + length > len(text):
                    raise LookupError(f"sentence {number} of {self.name} is not in it")
            yield sentence
            start += length

    def _document(self, characters: str) -> Document:
        text, clinging = DocumentAssembler(), set(self.clinging)
        omitted = {at for start, end in self.omitted for at in range(start, end)}
        for offset, sentences in self.paragraphs:
            letters = (characters[at] for at in range(offset, len(characters)) if at not in omitted)
            for number, lengths in enumerate(sentences):
                text.start_sentence(new_paragraph=number == 0)
                for length in lengths:
                    text.add("".join(islice(letters, length)), len(text) not in clinging)
        return text.document(self.name)


FORMAT_VERSION = 1
BUNDLED = RESOURCES / "corpora"
CATALOGUE_FILE, LABELS_FILE = "catalogue.json", "labels.json.xz"


@dataclass(frozen=True)
class Source:
    """The file at `path` in its repository. We keep it as `copy`, gzipped if that ends in `.gz`.

    It has a `repository` and a `commit` only if they are not those of its corpus. Without a
    `sha256`, it is checked by the checksums of the sentences that we take from it.
    """

    path: str
    copy: str
    sha256: str = ""
    repository: str = ""
    commit: str = ""


@dataclass(frozen=True)
class Corpus:
    """`plain_splits` are also built as plain text, and `is_packed` says that all are gzipped.

    One that `has_index` lists its documents in its own folder, and not among the sources.
    Our labels on one that `marks_phrases` have neither a type nor a head.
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
    marks_phrases: bool = False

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
