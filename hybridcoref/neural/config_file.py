"""Settings from a YAML file, or by the name of one that is built in."""

from dataclasses import replace
from pathlib import Path

from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.files import RESOURCES
from hybridcoref.formats.yaml_file import Value, read_yaml
from hybridcoref.neural.config import KINDS, NeuralConfig

NAMED = {file.stem: file for file in sorted((RESOURCES / "configs").glob("*.yaml"))}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_config(name: str | Path, base: NeuralConfig) -> NeuralConfig:
    """A named config, or a file's settings on top of the one that it `extends`, else of `base`."""
    file = NAMED.get(str(name)) or Path(name)
    if not file.suffix and not file.is_file():
        raise HybridcorefError(
            f"unknown config {str(name)!r}; choose {', '.join(NAMED)}, or a file"
        )
    if str(name) in NAMED:
        base = NeuralConfig()
    entries = read_yaml(file).mapping([*KINDS, "extends"])
    if extends := entries.pop("extends", None):
        base = read_config(extends.choice(NAMED, "config"), base)
    values = {key: _typed(entry, KINDS[key]) for key, entry in entries.items()}
    config = base.updated(values, file, {key: entry.line for key, entry in entries.items()})
    # A revision is a commit of one encoder.
    is_stale = config.encoder != base.encoder and "revision" not in values
    return replace(config, revision="main") if is_stale else config


def _typed(entry: Value, kind: type) -> object:
    if kind is bool:
        return _TRUTH.get(entry.text().lower(), entry.text())
    return entry.text() if kind is str else entry.scalar()
