"""Stanza's answers on disk, so that a text is parsed only once."""

import gzip
import hashlib
import json
import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from hybridcoref.core.errors import InputError
from hybridcoref.core.files import write_whole

logger = logging.getLogger(__name__)


def default_folder() -> Path:
    return user_cache_path("hybridcoref", appauthor=False) / "parses"


def cached(folder: Path | None, question: object, compute: Callable[[], Any]) -> Any:
    """The stored answer to a question, or a new one. Both must be plain JSON values."""
    if folder is None:
        return compute()
    file = folder / f"{hashlib.sha256(json.dumps(question).encode()).hexdigest()}.json.gz"
    try:
        return json.loads(gzip.decompress(file.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):  # absent or damaged: gzip has a checksum
        answer = compute()
    try:
        write_whole(file, gzip.compress(json.dumps(answer).encode(), compresslevel=1))
    except InputError as error:
        logger.debug("The parse is not cached: %s", error)
    return answer
