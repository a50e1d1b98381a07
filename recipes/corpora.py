"""Writes what `hybridcoref data fetch` builds the corpora from: checksums, and labels as offsets.

python -m recipes.corpora DATA
"""

import csv
import json
import lzma
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby, pairwise
from pathlib import Path

from hybridcoref.core.errors import InputError
from hybridcoref.core.files import write_whole
from hybridcoref.core.resolution import Resolution
from hybridcoref.corpora import (
    BUNDLED,
    CATALOGUE_FILE,
    FORMAT_VERSION,
    INDEX_FILE,
    LABELS_FILE,
    OWN_INDEX_FILE,
    Corpus,
    LabelledText,
    Offsets,
    Source,
    characters_of,
    checksum,
    read_copy,
    sentence_checksum,
)
from hybridcoref.io import read_labelled

_CORPORA = [
    Corpus(
        "droc",
        "DROC (Krug et al. 2018), labelled by people, in the split of Schröder et al. (2021); "
        "from a third party's copy of its TEI edition",
        "CC BY (https://creativecommons.org/licenses/)",
        "severinsimmler/figur-dev",
        "cbf5ab12dcd0d3dcd94bd21c12668b047c05ebf4",
        [],
        has_index=True,
    ),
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
        "tales",
        "tales by Bechstein and Pröhle from the TextGrid Repository, and by Hauff and by "
        "Asbjørnsen and Moe from Project Gutenberg; model-labelled",
        "the texts are in the public domain, TextGrid's edition under CC BY 3.0 DE "
        "(https://creativecommons.org/licenses/by/3.0/de/), and our labels under the MIT licence",
        "Kaukasiologie/Maerchenforschung",
        "1aaaeb68e1f994500eff73fe1885eea64cce760b",
        [],
        plain_splits=(),
        is_packed=True,
        has_index=True,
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
        "books",
        "whole novels and novellas from ELTeC-deu (COST Action Distant Reading) and "
        "Project Gutenberg; model-labelled",
        "the texts are in the public domain, ELTeC's edition under CC BY 4.0 "
        "(https://creativecommons.org/licenses/by/4.0/), and our labels under the MIT licence",
        "COST-ELTeC/ELTeC-deu",
        "d1eed488bd579ee95151b1a291a0056a90c36fa4",
        [],
        plain_splits=("dev", "test"),
        is_packed=True,
        has_index=True,
    ),
    Corpus(
        "modern",
        "reports from the German Wikinews, as collected by Petersen-Frey and Biemann (2024), and "
        "openings of articles from Wikipedia and Klexikon, as collected by Aumiller and Gertz "
        "(2022); model-labelled",
        "Wikinews's texts are under CC BY 2.5 (https://creativecommons.org/licenses/by/2.5/), the "
        "others under CC BY-SA (https://creativecommons.org/licenses/), and our labels under the "
        "MIT licence. The JSON files in sources/modern also hold labels that are not used, and "
        "are under CC BY-NC-SA 4.0",
        "uhh-lt/german-news-quotation-attribution-2024",
        "74e7bd6d1b57b662865f570c4d1de26ff15d2689",
        [],
        plain_splits=(),
        is_packed=True,
        has_index=True,
        marks_phrases=True,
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
# We hold no copy of their sources, and so know checksums only for the labelled sentences.
_WITHOUT_COPIES = ("modern",)

Row = dict[str, str]


def write_resources(data: Path, output: Path) -> None:
    corpora, texts = [], []
    for corpus in _CORPORA:
        rows = list(_rows(data, corpus))
        texts += [_labelled_text(data, corpus, row) for row in rows if "title" in row]
        by_copy = {row["copy"]: row for row in rows}
        sources = [_source(data, corpus, row) for row in by_copy.values()]
        corpora.append(replace(corpus, sources=sources))
    write_whole(output / CATALOGUE_FILE, _as_json(corpora, indent=1))
    write_whole(output / LABELS_FILE, lzma.compress(_as_json(texts)))


def _rows(data: Path, corpus: Corpus) -> Iterator[Row]:
    """Each document's `path` in its repository and its `copy`. One that we labelled has a title."""
    for pattern, folder in _PUBLISHED.items():
        for file in sorted(data.glob(pattern)) if pattern.startswith(f"{corpus.name}/") else []:
            path = f"{folder}/{file.name.removesuffix('.gz')}"
            yield {"path": path, "copy": file.relative_to(data).as_posix()}
    index = data / corpus.name / OWN_INDEX_FILE if corpus.has_index else data / INDEX_FILE
    with index.open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        path = row.get("path") or row["path_in_source_repository"]
        document = f"{corpus.name}/{row['split']}/{row['document']}.*"
        if corpus.name in _WITHOUT_COPIES:
            yield {**row, "copy": f"sources/{corpus.name}/{row['document']}{Path(path).suffix}.gz"}
        elif corpus.has_index:
            (copy,) = data.glob(f"sources/*/{Path(path).name}.gz" if "title" in row else document)
            yield {**row, "path": path, "copy": copy.relative_to(data).as_posix()}
        elif any(data.glob(document)):
            yield {**row, "path": path}


def _source(data: Path, corpus: Corpus, row: Row) -> Source:
    source = Source(row["path"], row["copy"])
    if corpus.name not in _WITHOUT_COPIES:
        source = replace(source, sha256=checksum(read_copy(data / source.copy)))
    home = row.get("repository", corpus.repository), row.get("commit", corpus.commit)
    if home == corpus.home_of(source):
        return source
    return replace(source, repository=home[0], commit=home[1])


def _as_json(entries: Iterable[Corpus | LabelledText], indent: int | None = None) -> bytes:
    def without_blanks(fields: list[tuple[str, object]]) -> dict[str, object]:
        return {name: value for name, value in fields if value != ""}

    listed = [asdict(entry, dict_factory=without_blanks) for entry in entries]
    content = {"format_version": FORMAT_VERSION, "entries": listed}
    return f"{json.dumps(content, ensure_ascii=False, indent=indent)}\n".encode()


def _labelled_text(data: Path, corpus: Corpus, row: Row) -> LabelledText:
    (file,) = data.glob(f"{corpus.name}/{row['split']}/{row['document']}.conllu*")
    (labels,) = read_labelled(file)
    copy, lines = row["copy"], row.get("lines", "")
    if corpus.name in _WITHOUT_COPIES:
        tokens = labels.document.tokens
        sentences = ["".join(tokens[at].text for at in each) for each in labels.document.sentences]
        characters, checksums = "".join(sentences), list(map(sentence_checksum, sentences))
        offsets = _offsets(labels, characters, 0)
        offsets = offsets and replace(offsets, checksums=checksums)
    else:
        source = read_copy(data / copy)
        characters, start = characters_of(source, copy), 0
        if lines:
            before = source.split(b"\n")[: int(lines.partition("-")[0]) - 1]
            start = len(characters_of(b"".join(before), copy))
        offsets = _offsets(labels, characters, start)
    if offsets is None or content_of(offsets.applied_to(characters)) != content_of(labels):
        raise InputError(file, f"cannot be rebuilt from {copy}")
    return LabelledText(corpus.name, row["split"], row["title"], copy, offsets, lines)


def _offsets(labels: Resolution, characters: str, start: int) -> Offsets | None:
    """None if the text is not in the source after `start`."""
    document, tokens = labels.document, labels.document.tokens
    paragraphs, omitted = [], []
    for number, sentences in groupby(document.sentences, lambda s: document.paragraph_of[s.start]):
        wanted = "".join(tokens[index].text for index in document.paragraphs[number])
        if not (places := _places(wanted, characters, start)):
            return None
        omitted += [(a + 1, b) for a, b in pairwise(places) if a + 1 < b]
        paragraphs.append((places[0], [[len(tokens[at].text) for at in s] for s in sentences]))
        start = places[-1] + 1
    return Offsets(
        document.name,
        paragraphs,
        [index for index, (a, b) in enumerate(pairwise(tokens)) if a.end == b.start],
        [[(item.first, item.last) for item in entity.mentions] for entity in labels.entities],
        [(quote.first, quote.last, quote.speaker, quote.addressee) for quote in labels.quotes],
        omitted,
    )


def _places(wanted: str, characters: str, start: int) -> Sequence[int]:
    """Where each character stands: in one piece if that can be, else with omissions between."""
    if (found := characters.find(wanted, start)) >= 0:
        return range(found, found + len(wanted))
    places = [start - 1]
    for character in wanted:
        places.append(characters.find(character, places[-1] + 1))
        if places[-1] < 0:
            return []
    return places[1:]


def content_of(labels: Resolution) -> Sequence[object]:
    """All that a reader gives, in a form that can be compared."""
    document = labels.document
    layers = (document.tokens, document.sentences, document.paragraphs, document.speakers)
    return [document.name, document.text, *map(list, (*layers, labels.entities, labels.quotes))]


if __name__ == "__main__":
    write_resources(Path(sys.argv[1]), BUNDLED)
