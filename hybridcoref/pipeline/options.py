"""What a user chooses for a run, on the command line or in Python."""

from dataclasses import dataclass
from pathlib import Path

from hybridcoref.core.choices import AUTO, DEVICES, END_TO_END, MODES, PRECISIONS, check_choice
from hybridcoref.core.errors import HybridcorefError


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
    precision: str = AUTO
    device: str = AUTO

    def __post_init__(self) -> None:
        check_choice("precision", self.precision, PRECISIONS)
        check_choice("device", self.device, DEVICES)
        if self.fast and self.model:
            raise HybridcorefError("--fast and --model each choose a model; give one of them")


@dataclass(frozen=True)
class FileOptions:
    """How a file is read. `Pipeline.resolve_file` documents each field."""

    mode: str = END_TO_END
    cast: str | Path | None = None
    split: bool = False
    gold_speakers: bool = False

    def __post_init__(self) -> None:
        check_choice("mode", self.mode, MODES)
