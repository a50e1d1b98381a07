"""Resolutions as the Python API hands them out."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from hybridcoref.core.resolution import Resolution
from hybridcoref.io.loading import read_labelled


class Result(Resolution):
    """A resolution that shows itself in a notebook, which `core` is too low a layer to do."""

    def _repr_html_(self) -> str:
        from hybridcoref.export.page.reading_page import notebook_html

        return notebook_html(self)


def as_result(resolution: Resolution, **changes: Any) -> Resolution:
    values = {field.name: getattr(resolution, field.name) for field in fields(resolution)}
    return Result(**values | changes)


def read_results(path: str | Path) -> list[Resolution]:
    """Saved results or a corpus's labels, from a file or folder. No model is loaded."""
    return [as_result(labels) for labels in read_labelled(Path(path))]
