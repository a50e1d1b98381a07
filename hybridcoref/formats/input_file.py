"""From a file, or standard input, to its bytes, its text, or an XML tree that is safe to read."""

import gzip
import logging
import re
import sys
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import chardet
from lxml import etree

from hybridcoref.core.errors import (
    MEGABYTE,
    MOST_BYTES,
    InputError,
    first_line,
    most_unpacked_bytes,
)

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")

_GZIP = b"\x1f\x8b"
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 mac-roman cp850".split()
PROLOGUE_BYTES = 100_000
_XML_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([\w.]+)", re.DOTALL)


@dataclass(frozen=True)
class InputFile:
    """A file as a format gets it to recognise and read.

    Labels that cannot be used are noted in `unusable`, if that is a list. A `strict` reading stops
    even at the broken labels that published corpora are known to have.
    """

    path: Path
    data: bytes
    unusable: list[str] | None = None
    strict: bool = False

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @cached_property
    def text(self) -> str:
        return decode(self.data, str(self.path))

    @cached_property
    def xml_root(self) -> str | None:
        """XML declares its own encoding. Without nulls and byte order mark, its tags are ASCII."""
        start = (
            self.data[:PROLOGUE_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
        )
        if not start.startswith(b"<"):
            return None
        return next((tag[1].decode() for tag in _XML_TAG.finditer(start) if tag[1]), None)


def read_text(path: Path) -> str:
    """The text of a file, which may be gzipped, as it is but for a byte order mark."""
    return decode(read_data(path), str(path))


def read_data(path: Path) -> bytes:
    """The bytes of a file, unpacked if they are gzipped. `-` is standard input."""
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError(path, "standard input is closed")
    try:
        data = _drained(sys.stdin.buffer) if path == STANDARD_INPUT else _stored(path)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}".lower()) from error
    _check_size(len(data), path)
    return _unpacked(data, path) if data.startswith(_GZIP) else data


def decode(data: bytes, file: str) -> str:
    """The text of bytes in any of the encodings that German texts come in."""
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=MOST_BYTES)
    try:
        # A short text with a control character gets no verdict.
        return data.decode(found["encoding"] or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        cause = "a binary file, or text with broken bytes or in a rare encoding; save it as UTF-8"
        raise InputError(file, cause) from error


@lru_cache(maxsize=1)
def _drained(stream: BinaryIO) -> bytes:
    """A pipe gives its content only once, and callers may ask again."""
    return stream.read(MOST_BYTES + 1)


def _stored(path: Path) -> bytes:
    _check_size(path.stat().st_size, path)
    with path.open("rb") as stream:
        # A named pipe does not know its size.
        return stream.read() if path.is_file() else stream.read(MOST_BYTES + 1)


def _check_size(size: int, path: Path) -> None:
    if size > MOST_BYTES:
        cause = f"larger than the limit of {MOST_BYTES // MEGABYTE} MB; cut it into several files"
        raise InputError(path, cause)


def _unpacked(data: bytes, path: Path) -> bytes:
    limit = most_unpacked_bytes(len(data))
    try:
        unpacked = gzip.GzipFile(fileobj=BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(path, f"not a whole gzip file ({error})") from error
    if len(unpacked) > limit:
        cause = (
            f"unpacks to more than {limit // MEGABYTE} MB, the limit for a gzip file of its size"
        )
        raise InputError(path, cause)
    return unpacked


def stem_of(path: Path) -> str:
    """`tale` for `tale.conllu.gz`."""
    return "stdin" if path == Path("-") else Path(path.name.removesuffix(".gz")).stem


_POSITION = re.compile(r",? line \d+, column \d+$")
# The declaration does not tell the byte order, which an output has to keep.
_STARTS = {"\ufeff".encode(): "utf-8"} | {
    first.encode(encoding): encoding
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
    for first in "\ufeff<"
}


def parse_xml(data: bytes, file: str) -> etree._Element:
    """The root element. Only entities that the file itself spells out are expanded."""
    # A novel in one attribute needs `huge_tree`, which leaves the bound on entities in force.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True)  # type: ignore[arg-type]
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(file, _cause(error), error.lineno or None) from error


def decode_xml(data: bytes, file: str) -> tuple[str, str]:
    """The content of a well-formed file, and the encoding that makes the same bytes of it."""
    declared = parse_xml(data, file).getroottree().docinfo.encoding or "utf-8"
    encoding = next((own for start, own in _STARTS.items() if data.startswith(start)), declared)
    try:
        return data.decode(encoding), encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(file, f"cannot be read as {encoding}; save it as UTF-8") from error


def _cause(error: etree.XMLSyntaxError) -> str:
    said = _POSITION.sub("", first_line(error).partition(" (<string>")[0])
    if re.search("amplification|entity reference loop|entity nesting", said, re.IGNORECASE):
        return "its XML entities expand to many times the size of the file, so it is refused"
    if re.match("Entity '.*' not defined", said):
        return f"{said} in the file itself; external entities and DTDs are never loaded"
    if re.search("invalid bytes|not proper UTF-8", said, re.IGNORECASE):
        return "not in the encoding that its XML declaration names, or UTF-8 if it names none"
    return f"not well-formed XML: {said}"
