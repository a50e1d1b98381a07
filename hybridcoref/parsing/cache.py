"""Stanza's answers on disk, so that a text is parsed only once."""

import gzip
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from hybridcoref.core.files import PrivateStore


def default_folder() -> Path:
    return user_cache_path("hybridcoref", appauthor=False) / "parses"


def cached(folder: Path, question: object, compute: Callable[[], Any]) -> Any:
    """The stored answer to a question, or a new one. Both must be plain JSON values."""
    store, key = PrivateStore(folder), json.dumps(question)
    try:
        return json.loads(gzip.decompress(store.get(key) or b""))
    except (OSError, EOFError, ValueError, zlib.error):  # absent or damaged: gzip has a checksum
        answer = compute()
    store.put(key, gzip.compress(json.dumps(answer).encode(), compresslevel=1))
    return answer
