"""From a file to its text."""

import gzip
import re
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from hybridcoref.core.errors import InputError
from hybridcoref.core.files import read_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_UTF_8_AS_CP1252 = re.compile("Ã[¤¶¼Ÿ]|â€")


def read_text(path: Path) -> str:
    """The text of a file, which may be gzipped, as it is but for a byte order mark."""
    data = read_bytes(path)
    if path.suffix == ".gz":
        try:
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(path, f"not a whole gzip file ({error})") from error
    return decode(data, str(path))


def decode(data: bytes, file: str) -> str:
    best = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    ).best()
    if best is None:
        raise InputError(file, "a binary file, or text that is not UTF-8, UTF-16 or Windows-1252")
    text = str(best).removeprefix("\ufeff")
    if best.encoding == "cp1252" and (garbled := _UTF_8_AS_CP1252.search(text)):
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise InputError(file, f"UTF-8 with a broken byte, which would read as {garbled[0]}", line)
    controls = list(_CONTROL.finditer(text))
    # A stray control character is no reason to refuse a text; a null byte or many of them are.
    if "\x00" in text or len(controls) > 2 + len(text) / 100:
        cause = (
            f"holds the byte {ord(controls[0][0]):#04x}: a binary file, or UTF-16 without its BOM"
        )
        raise InputError(file, cause, text.count("\n", 0, controls[0].start()) + 1)
    return text
