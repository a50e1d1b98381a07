"""Results as TEI: in the user's own file if they came from one, and else in a new one."""

import logging
from collections.abc import Sequence

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.tei.minimal import new_tei
from hybridcoref.formats.tei.source import Edition, TeiSource
from hybridcoref.formats.tei.splicing import spliced

logger = logging.getLogger(__name__)

NEEDS_ITS_OWN_OUTPUT = (
    "a TEI file keeps its markup only in an output of its own; give a folder, as in -o out/"
)


def write_tei(resolutions: Sequence[Resolution]) -> str | bytes:
    """The user's own file comes back as bytes, since it keeps its encoding."""
    editions: dict[Edition, dict[int, list[Resolution]]] = {}
    for result in resolutions:
        if isinstance(source := result.document.source, TeiSource):
            editions.setdefault(source.edition, {}).setdefault(source.number, []).append(result)
    for edition, works in editions.items():
        if sum(map(len, works.values())) < len(resolutions):
            raise InputError(edition.file, NEEDS_ITS_OWN_OUTPUT)
        if content := spliced(edition, works):
            return content
        logger.warning("%s: its markup is not kept", edition.file)
    return new_tei(resolutions)
