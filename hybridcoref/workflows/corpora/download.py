"""Published files, each checked against its checksum before it is kept or used."""

import gzip
import hashlib
import zlib
from pathlib import Path
from urllib.parse import quote

import requests

from hybridcoref.core.errors import HybridcorefError, InputError, first_line
from hybridcoref.core.files import read_bytes, write_whole
from hybridcoref.workflows.corpora.catalogue import Corpus, Source

_TIMEOUT_SECONDS = 60


def read_copy(file: Path) -> bytes:
    """A file as it was published."""
    data = read_bytes(file)
    try:
        return gzip.decompress(data) if file.suffix == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(file, "not a whole gzip file; delete it to fetch it again") from error


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Server:
    """Serves `BASE/OWNER/REPOSITORY/COMMIT/PATH`, as GitHub does for raw files."""

    def __init__(self, base_url: str, session: requests.Session) -> None:
        if not base_url.lower().startswith(("http://", "https://")):
            raise HybridcorefError(f"the base URL {base_url!r} must start with https:// or http://")
        self._base_url, self._session = base_url.rstrip("/"), session

    def provide(self, corpus: Corpus, source: Source, file: Path) -> None:
        """Download the source into the file, unless it is there already."""
        if file.exists():
            if checksum(read_copy(file)) != source.sha256:
                raise InputError(file, "is not the published file; move it away to fetch it again")
            return
        url = f"{self._base_url}/{corpus.repository}/{corpus.commit}/{quote(source.path)}"
        content = self._get(url)
        if (found := checksum(content)) != source.sha256:
            raise InputError(url, f"wrong checksum: SHA-256 {found}, expected {source.sha256}")
        write_whole(file, gzip.compress(content, 6, mtime=0) if file.suffix == ".gz" else content)

    def _get(self, url: str) -> bytes:
        try:
            response = self._session.get(url, timeout=_TIMEOUT_SECONDS)
        except ValueError as error:
            raise HybridcorefError(f"the base URL {self._base_url!r} is not valid") from error
        except requests.RequestException as error:
            cause = f"the download failed ({_first_cause(error)}); run the command again to go on"
            raise InputError(url, cause) from error
        if not response.ok:
            raise InputError(url, f"the server answers {response.status_code} {response.reason}")
        return response.content


def _first_cause(error: BaseException) -> str:
    """`Connection refused`, from under the layers that the HTTP libraries wrap it in."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or first_line(error)
