"""What a user chooses for a run, on the command line or in Python, and the files that it names.

The command line imports this module for its help. So rules and parser are imported on first use.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from hybridcoref.core.choices import AUTO, DEVICES, END_TO_END, MODES, PRECISIONS, check_choice
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.files import FAST, LARGE


@dataclass(frozen=True)
class Options:
    """Which rules and models run, and how. `Pipeline` documents each field."""

    domain: str | Path | None = None
    rules: str | Path | None = None
    model: str | Path | None = None
    encoder: str | Path | None = None
    merger: str | Path | None = None
    parser: str | Path = "bundled"
    cache: bool = True
    fast: bool = False
    large: bool = False
    precision: str = AUTO
    device: str = AUTO

    def __post_init__(self) -> None:
        check_choice("precision", self.precision, PRECISIONS)
        check_choice("device", self.device, DEVICES)
        given = [f"--{name}" for name in (FAST, LARGE, "model") if getattr(self, name)]
        if len(given) > 1:
            raise HybridcorefError(f"{' and '.join(given)} each choose a model; give one of them")

    @property
    def size(self) -> str | None:
        """The bundled model for characters that was asked for in place of the default."""
        return FAST if self.fast else LARGE if self.large else None


@dataclass(frozen=True)
class FileOptions:
    """How a file is read. `Pipeline.resolve_file` documents each field."""

    mode: str = END_TO_END
    cast: str | Path | None = None
    split: bool = False
    gold_speakers: bool = False

    def __post_init__(self) -> None:
        check_choice("mode", self.mode, MODES)


AnyOptions = TypeVar("AnyOptions", Options, FileOptions)


def paths_in(options: Options | FileOptions) -> dict[str, Path]:
    """The options that name a file or folder."""
    from hybridcoref.parsing.stanza_models import BUNDLED, OFFICIAL
    from hybridcoref.pipeline.domain import BUILT_IN

    no_paths: Mapping[str, Sequence[str]] = {
        "domain": [*BUILT_IN],
        "rules": [*BUILT_IN],
        "parser": [BUNDLED, OFFICIAL],
        "model": [],
        "encoder": [],
        "merger": [],
        "cast": [],
    }
    return {
        key: Path(value)
        for key, value in vars(options).items()
        if key in no_paths and value and str(value) not in no_paths[key]
    }


def with_absolute_paths(options: AnyOptions) -> AnyOptions:
    paths: dict[str, Any] = {key: path.absolute() for key, path in paths_in(options).items()}
    return replace(options, **paths)


def files_named_in(options: Options | FileOptions) -> list[Path]:
    """The files that a run reads because of these options, and so must not overwrite."""
    return [file for key, path in paths_in(options).items() for file in _files_of(key, path)]


def _files_of(key: str, place: Path) -> Iterator[Path]:
    """A folder's files, or a file with all that it extends."""
    from hybridcoref.formats.values import read_yaml
    from hybridcoref.sieves.rule_file import FILE_KEYS

    yield from place.iterdir() if place.is_dir() else [place]
    seen = set()
    while key in ("domain", "rules") and place.is_file() and place.resolve() not in seen:
        seen.add(place.resolve())
        if extends := read_yaml(place).mapping(FILE_KEYS).get("extends"):
            yield (place := place.parent / extends.text())
