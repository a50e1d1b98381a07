"""The corpora behind our figures: their catalogue, building them from it, and their statistics.

`recipes/corpora.py` writes the catalogue. Offsets count the characters of a source that are not
white space, since the sources wrap and indent their lines, and break pages within a sentence.
"""

import gzip
import hashlib
import json
import logging
import lzma
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

from hybridcoref.core.choices import check_choice
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError, InputError, first_line
from hybridcoref.core.files import RESOURCES, read_bytes, write_whole
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.export.reports import CorpusRow
from hybridcoref.formats.conllu import write_conllu
from hybridcoref.formats.input_file import stem_of
from hybridcoref.formats.token_files import DocumentAssembler
from hybridcoref.metrics import NAME, NOUN, PRONOUN, kind_of
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.pipeline.parts import Parts

logger = logging.getLogger(__name__)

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


_TIMEOUT_SECONDS = 60
_BUSY = frozenset({429, *range(500, 600)})
_RETRIES = 5  # after 0, 2, 4, 8 and 16 seconds, unless the server names a time


def read_copy(file: Path) -> bytes:
    """A file as it was published."""
    data = read_bytes(file)
    try:
        return gzip.decompress(data) if file.suffix == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(file, "not a whole gzip file; move it away to fetch it again") from error


def write_copy(file: Path, content: bytes) -> None:
    write_whole(file, gzip.compress(content, 6, mtime=0) if file.suffix == ".gz" else content)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class _AnnouncedRetry(Retry):
    """Says how long it waits, since a server may ask for minutes."""

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        if response and (seconds := self.get_retry_after(response) or self.get_backoff_time()):
            logger.warning(
                "The server answers %d; trying again in %.0f s", response.status, seconds
            )
        super().sleep(response)

    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        try:
            return super().get_retry_after(response)
        except InvalidHeader:  # It names no time, so the usual wait holds.
            return None


class Server:
    """Serves `BASE/OWNER/REPOSITORY/COMMIT/PATH`, as GitHub does for raw files."""

    def __init__(self, base_url: str, session: requests.Session) -> None:
        if not base_url.lower().startswith(("http://", "https://")):
            raise HybridcorefError(f"the base URL {base_url!r} must start with https:// or http://")
        self._base_url, self._session = base_url.rstrip("/"), session
        retry = _AnnouncedRetry(
            _RETRIES,
            connect=0,
            read=0,
            other=0,
            status_forcelist=_BUSY,
            backoff_factor=1,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))

    def provide(
        self, corpus: Corpus, source: Source, file: Path, texts: Sequence[LabelledText]
    ) -> None:
        """Download the source into the file, unless it is there already."""
        if file.exists():
            if _mismatch(read_copy(file), source, texts):
                raise InputError(file, "is not the published file; move it away to fetch it again")
            return
        url = "/".join([self._base_url, *corpus.home_of(source), quote(source.path)])
        content = self._get(url)
        if cause := _mismatch(content, source, texts):
            raise InputError(url, f"wrong checksum: {cause}")
        write_copy(file, content)

    def _get(self, url: str) -> bytes:
        try:
            response = self._session.get(url, timeout=_TIMEOUT_SECONDS)
        except ValueError as error:
            raise HybridcorefError(f"the base URL {self._base_url!r} is not valid") from error
        except requests.RequestException as error:
            cause = f"the download failed ({_first_cause(error)}); run the command again to go on"
            raise InputError(url, cause) from error
        if not response.ok:
            cause = f"the server answers {response.status_code} {response.reason}"
            if response.status_code in _BUSY:
                cause += f", {_RETRIES + 1} times; run the command again later to go on"
            raise InputError(url, cause)
        return response.content


def _mismatch(content: bytes, source: Source, texts: Sequence[LabelledText]) -> str | None:
    """Why this is not the published file; None if it is."""
    if source.sha256:
        found = checksum(content)
        return None if found == source.sha256 else f"SHA-256 {found}, expected {source.sha256}"
    try:
        characters = characters_of(content, source.copy)
    except (AttributeError, KeyError, TypeError, ValueError):
        return "it holds no article"
    try:
        for text in texts:
            if text.copy == source.copy:
                text.offsets.applied_to(characters)
    except LookupError as error:
        return str(error)
    return None


def _first_cause(error: BaseException) -> str:
    """`Connection refused`, from under the layers that the HTTP libraries wrap it in."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or first_line(error)


INDEX_FILE = "sources/index.tsv"
_INDEX_COLUMNS = ("document", "split", "title", "path_in_source_repository", "copy")
OWN_INDEX_FILE = "index.tsv"


def fetch(names: Sequence[str], folder: Path, base_url: str, show: Callable[[str], None]) -> None:
    """Build the corpora in the folder. What an earlier run left there is checked and kept."""
    corpora = read_catalogue(BUNDLED)
    for name in names:
        check_choice("corpus", name, list(corpora))
    labelled = read_labels(BUNDLED)
    with requests.Session() as session:
        server = Server(base_url, session)
        for corpus in (corpora[name] for name in dict.fromkeys(names)):
            show(_notice(corpus))
            texts = [text for text in labelled if text.corpus == corpus.name]
            _build(corpus, texts, folder, server)
            if not corpus.has_index and texts:
                write_whole(folder / INDEX_FILE, _index(corpora, labelled, folder))
            checked = "files" if corpus.sources[0].sha256 else "files' sentences"
            show(f"  Checksums  all {len(corpus.sources)} {checked} match their SHA-256")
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
        file = home / rest if top == corpus.name else folder / source.copy
        server.provide(corpus, source, file, texts)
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
    if corpus.marks_phrases:
        conllu = re.sub(r"-person-\d+|-etype-head(?:-other)?", "", conllu)
    else:
        # Head matching reads this field, and in these corpora it is always the first word.
        conllu = re.sub(r"-person-\d+", "-person-1", conllu)
    yield f"{text.split}/{name}.conllu", conllu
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


def corpus_stats(corpora: Sequence[Path], options: Options) -> list[CorpusRow]:
    """A row for each corpus. As in training, a broken label is left out with a warning."""
    # All are read first, so that a mistyped path shows before minutes of parsing.
    documents = [read_corpora([corpus], unusable=[]) for corpus in corpora]
    parts = Driver(options).parts
    return [_row(corpus, found, parts) for corpus, found in zip(corpora, documents, strict=True)]


def _row(corpus: Path, documents: Sequence[Resolution], parts: Parts) -> CorpusRow:
    kinds: Counter[str] = Counter()
    for labels in with_progress(documents, f"Parsing {corpus}"):
        kinds.update(map(kind_of, Analysis(parts, labels.document).own(labels.mentions)))
    entities = [entity for labels in documents for entity in labels.entities]
    return CorpusRow(
        str(corpus),
        documents=len(documents),
        tokens=sum(len(labels.document.tokens) for labels in documents),
        entities=len(entities),
        singletons=sum(len(entity.mentions) == 1 for entity in entities),
        kinds={kind: kinds[kind] for kind in (NAME, NOUN, PRONOUN)},
    )
