"""Building the corpora from their public homes. Every file is checked against its checksum."""

import gzip
import hashlib
import logging
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

from hybridcoref.core.choices import check_choice
from hybridcoref.core.errors import HybridcorefError, InputError, first_line
from hybridcoref.core.files import read_bytes, write_whole
from hybridcoref.core.progress import with_progress
from hybridcoref.corpora import catalogue
from hybridcoref.corpora.catalogue import Corpus, LabelledText, Source, characters_of
from hybridcoref.formats.conllu import write_conllu
from hybridcoref.formats.text_file import stem_of

logger = logging.getLogger(__name__)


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
