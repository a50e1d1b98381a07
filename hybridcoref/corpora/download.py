"""Published files, each checked against its checksum before it is kept or used."""

import gzip
import hashlib
import logging
import zlib
from pathlib import Path
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

from hybridcoref.core.errors import HybridcorefError, InputError, first_line
from hybridcoref.core.files import read_bytes, write_whole
from hybridcoref.corpora.catalogue import Corpus, Source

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

    def provide(self, corpus: Corpus, source: Source, file: Path) -> None:
        """Download the source into the file, unless it is there already."""
        if file.exists():
            if checksum(read_copy(file)) != source.sha256:
                raise InputError(file, "is not the published file; move it away to fetch it again")
            return
        url = "/".join([self._base_url, *corpus.home_of(source), quote(source.path)])
        content = self._get(url)
        if (found := checksum(content)) != source.sha256:
            raise InputError(url, f"wrong checksum: SHA-256 {found}, expected {source.sha256}")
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


def _first_cause(error: BaseException) -> str:
    """`Connection refused`, from under the layers that the HTTP libraries wrap it in."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or first_line(error)
