"""Writes what `hybridcoref data fetch` builds the corpora from: checksums, and labels as offsets.

python -m recipes.corpora DATA
"""

import csv
import json
import lzma
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from itertools import groupby, pairwise
from pathlib import Path

from hybridcoref.core.errors import InputError
from hybridcoref.core.files import write_whole
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.reading import read_labelled
from hybridcoref.workflows.corpora import catalogue
from hybridcoref.workflows.corpora.catalogue import Corpus, LabelledText, Source
from hybridcoref.workflows.corpora.download import checksum, read_copy
from hybridcoref.workflows.corpora.fetching import INDEX_FILE
from hybridcoref.workflows.corpora.offsets import Offsets, characters_of

_CORPORA = [
    Corpus(
        "grimm",
        "Kinder- und Hausmärchen (1857), as published by Häußler, von Keitz and Gius (2024); "
        "model-labelled",
        "the texts are in the public domain, and our labels under the MIT licence",
        "forTEXT/Animacy_in_German_Folktales",
        "c605d760dfe92031167c07de4e7a2448a6461e38",
        [],
    ),
    Corpus(
        "novels",
        "fragments of novels from ELTeC-deu (COST Action Distant Reading); model-labelled",
        "the texts are under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/), "
        "and our labels under the MIT licence",
        "COST-ELTeC/ELTeC-deu",
        "d1eed488bd579ee95151b1a291a0056a90c36fa4",
        [],
    ),
    Corpus(
        "gerdracor",
        "GerDraCor-Coref 1.5 (Pagel and Reiter 2020); a subset, with splits of our own",
        "CC0 (https://creativecommons.org/publicdomain/zero/1.0/)",
        "quadrama/gerdracor-coref",
        "3e6f6bbbb5388de85ba2e2b125b8ceebbb45ffb5",
        [],
    ),
    Corpus(
        "pcc",
        "Potsdam Commentary Corpus 2.2 (Bourgonje and Stede 2020); "
        "a subset, with splits of our own",
        "CC BY-NC-SA 4.0, NOT FOR COMMERCIAL USE "
        "(https://creativecommons.org/licenses/by-nc-sa/4.0/)",
        "PeterBourgonje/pcc2.2",
        "8fdbe67ead5d33886f913f2416ba3f56ed6069e5",
        [],
    ),
]
# The files that are published with their labels, and their folder in the repository.
_PUBLISHED = {
    "gerdracor/*/*.part.*": "conll/part",
    "gerdracor/whole/*": "conll",
    "pcc/*/*": "coreference-conll",
}


def write_resources(data: Path, output: Path) -> None:
    with (data / INDEX_FILE).open(encoding="utf-8", newline="") as index:
        rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    texts = [_labelled_text(data, row) for row in rows]
    paths: dict[str, dict[str, str]] = {corpus.name: {} for corpus in _CORPORA}
    for text, row in zip(texts, rows, strict=True):
        paths[text.corpus][text.copy] = row["path_in_source_repository"]
    for pattern, folder in _PUBLISHED.items():
        for copy in sorted(file.relative_to(data) for file in data.glob(pattern)):
            paths[copy.parts[0]][copy.as_posix()] = f"{folder}/{copy.name.removesuffix('.gz')}"
    corpora = [replace(corpus, sources=_sources(data, paths[corpus.name])) for corpus in _CORPORA]
    write_whole(output / catalogue.CATALOGUE_FILE, _as_json(corpora, indent=1))
    write_whole(output / catalogue.LABELS_FILE, lzma.compress(_as_json(texts)))


def _sources(data: Path, paths: dict[str, str]) -> list[Source]:
    return [Source(path, copy, checksum(read_copy(data / copy))) for copy, path in paths.items()]


def _as_json(entries: Iterable[Corpus | LabelledText], indent: int | None = None) -> bytes:
    content = {"format_version": catalogue.FORMAT_VERSION, "entries": list(map(asdict, entries))}
    return f"{json.dumps(content, ensure_ascii=False, indent=indent)}\n".encode()


def _labelled_text(data: Path, row: dict[str, str]) -> LabelledText:
    (file,) = data.glob(f"*/{row['split']}/{row['document']}.conllu")
    (labels,) = read_labelled(file)
    characters = characters_of(read_copy(data / row["copy"]), row["copy"])
    offsets = _offsets(labels, characters)
    if content_of(offsets.applied_to(characters)) != content_of(labels):
        raise InputError(file, f"cannot be rebuilt from {row['copy']}")
    return LabelledText(file.parent.parent.name, row["split"], row["title"], row["copy"], offsets)


def _offsets(labels: Resolution, characters: str) -> Offsets:
    document, tokens = labels.document, labels.document.tokens
    paragraphs, end = [], 0
    for number, sentences in groupby(document.sentences, lambda s: document.paragraph_of[s.start]):
        wanted = "".join(tokens[index].text for index in document.paragraphs[number])
        start = characters.find(wanted, end)
        end = start + len(wanted)
        paragraphs.append((start, [[len(tokens[at].text) for at in span] for span in sentences]))
    return Offsets(
        document.name,
        paragraphs,
        [index for index, (a, b) in enumerate(pairwise(tokens)) if a.end == b.start],
        [[(item.first, item.last) for item in entity.mentions] for entity in labels.entities],
        [(quote.first, quote.last, quote.speaker, quote.addressee) for quote in labels.quotes],
    )


def content_of(labels: Resolution) -> Sequence[object]:
    """All that a reader gives, in a form that can be compared."""
    document = labels.document
    layers = (document.tokens, document.sentences, document.paragraphs, document.speakers)
    return [document.name, document.text, *map(list, (*layers, labels.entities, labels.quotes))]


if __name__ == "__main__":
    write_resources(Path(sys.argv[1]), catalogue.BUNDLED)
