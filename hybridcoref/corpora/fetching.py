"""Building the corpora from their public homes, in the layout that the manual's commands expect."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import requests

from hybridcoref.core.choices import check_choice
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import write_whole
from hybridcoref.core.progress import with_progress
from hybridcoref.corpora import catalogue
from hybridcoref.corpora.catalogue import Corpus, LabelledText
from hybridcoref.corpora.download import Server, read_copy, write_copy
from hybridcoref.corpora.offsets import characters_of
from hybridcoref.formats.conllu import write_conllu
from hybridcoref.formats.text_file import stem_of

INDEX_FILE = "sources/index.tsv"
_INDEX_COLUMNS = ("document", "split", "title", "path_in_source_repository", "copy")
OWN_INDEX_FILE = "index.tsv"


def fetch(names: Sequence[str], folder: Path, base_url: str, show: Callable[[str], None]) -> None:
    """Build the corpora in the folder. What an earlier run left there is checked and kept."""
    corpora = catalogue.read_catalogue(catalogue.BUNDLED)
    for name in names:
        check_choice("corpus", name, list(corpora))
    labelled = catalogue.read_labels(catalogue.BUNDLED)
    with requests.Session() as session:
        server = Server(base_url, session)
        for corpus in (corpora[name] for name in dict.fromkeys(names)):
            show(_notice(corpus))
            texts = [text for text in labelled if text.corpus == corpus.name]
            _build(corpus, texts, folder, server)
            if not corpus.has_index and texts:
                write_whole(folder / INDEX_FILE, _index(corpora, labelled, folder))
            show(f"  Checksums  all {len(corpus.sources)} files match their SHA-256")
            show(f"  Folder     {folder / corpus.name}")


def _notice(corpus: Corpus) -> str:
    homes = dict.fromkeys(map(corpus.home_of, corpus.sources))
    sources = (f"  Source     {repository} at {commit}" for repository, commit in homes)
    return "\n".join(
        [f"{corpus.name}: {corpus.credit}", f"  Licence    {corpus.licence}", *sources]
    )


def _build(corpus: Corpus, texts: Sequence[LabelledText], folder: Path, server: Server) -> None:
    # A new corpus gets its name last, so that no one trains or scores on half of one.
    finished = folder / corpus.name
    home = finished if finished.exists() else folder / f"{corpus.name}.unfinished"
    for source in with_progress(corpus.sources, "Downloading"):
        top, _, rest = source.copy.partition("/")
        server.provide(corpus, source, home / rest if top == corpus.name else folder / source.copy)
    for text in with_progress(texts, "Labelling"):
        for name, content in _files(corpus, text, folder):
            _write_new(home / (f"{name}.gz" if corpus.is_packed else name), content.encode())
    if corpus.has_index:
        _write_new(home / OWN_INDEX_FILE, _own_index(corpus, texts).encode())
    if home != finished:
        home.rename(finished)


def _files(corpus: Corpus, text: LabelledText, folder: Path) -> Iterator[tuple[str, str]]:
    source = characters_of(read_copy(folder / text.copy), text.copy)
    labels, name = text.offsets.applied_to(source), text.offsets.name
    conllu = write_conllu([labels], lambda _: [entity.id for entity in labels.entities])
    conllu = conllu.replace("# newpar", f"# title = {text.title}\n# newpar", 1)
    # Head matching reads this field, and in these corpora it is always the first word.
    yield f"{text.split}/{name}.conllu", re.sub(r"-person-\d+", "-person-1", conllu)
    if text.split in corpus.plain_splits:
        yield f"{text.split}-text/{name}.txt", f"{labels.document.text}\n"


def _write_new(file: Path, content: bytes) -> None:
    """A file that differs may hold a user's corrections."""
    if not file.exists():
        write_copy(file, content)
    elif read_copy(file) != content:
        raise InputError(file, "differs from what would be built; move it away to build it again")


def _index(corpora: dict[str, Corpus], labelled: Sequence[LabelledText], folder: Path) -> str:
    """Which source each document in the folder comes from. The parser's recipe reads this."""
    paths = {source.copy: source.path for corpus in corpora.values() for source in corpus.sources}
    rows = [
        (text.offsets.name, text.split, text.title, paths[text.copy], text.copy)
        for text in labelled
        if (folder / text.corpus).exists() and not corpora[text.corpus].has_index
    ]
    return _table([_INDEX_COLUMNS, *sorted(rows)])


def _own_index(corpus: Corpus, texts: Sequence[LabelledText]) -> str:
    """Without texts of ours, the published files are the documents."""
    rows: list[Sequence[str]]
    if texts:
        sources = {source.copy: source for source in corpus.sources}
        rows = [("document", "split", "title", "repository", "commit", "path", "lines")]
        for text in texts:
            source = sources[text.copy]
            place = (*corpus.home_of(source), source.path, text.lines)
            rows.append((text.offsets.name, text.split, text.title, *place))
    else:
        rows = [("document", "split", "path_in_source_repository")]
        for source in corpus.sources:
            copy = Path(source.copy)
            rows.append((stem_of(copy), copy.parent.name, source.path))
    return _table(rows)


def _table(rows: Sequence[Sequence[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)
