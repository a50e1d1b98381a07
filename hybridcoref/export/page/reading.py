"""The reading page."""

from collections.abc import Iterable

from hybridcoref.core.resolution import Resolution
from hybridcoref.export.page.edition import Edition
from hybridcoref.export.page.templates import page


def write_html(resolutions: Iterable[Resolution]) -> str:
    """One file for all documents, each with its characters, overview and marked text."""
    return page("reading", editions=[Edition(resolution) for resolution in resolutions])
