"""What it takes to cite and repeat a result. It names no place and no time."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hybridcoref.core.choices import HYBRID, SIEVES
from hybridcoref.core.files import RESOURCES
from hybridcoref.core.hashes import digest, files_digest, package_digest
from hybridcoref.pipeline.parts import Parts

_MODEL_FILES = ("model.json", "weights.safetensors")
_NEURAL_OPTIONS = ("model", "fast", "precision", "device")


def provenance_of(parts: Parts, system: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Options and files that the system does not use are left out."""
    unused = {SIEVES: (*_NEURAL_OPTIONS, "merger"), HYBRID: ()}.get(system, ("merger",))
    # The rules as they are loaded, and so with all that they extend and every word list.
    hashes = {
        "rules": digest(parts.sieves.rules, files_digest(RESOURCES / "salience.json")),
        "parser": parts.parser.models_digest,
    }
    if "model" not in unused:
        hashes["model"] = digest([files_digest(parts.model_folder / name) for name in _MODEL_FILES])
    if "merger" not in unused:
        hashes["merger"] = files_digest(parts.merger_file)
    used = {key: _named(value) for key, value in options.items() if key not in unused}
    used["domain"] = _named(parts.domain)
    return {
        "version": version("hybridcoref"),
        # A play gets other rules and models than those hashed above, and they count here.
        "code": digest(package_digest(("resources/parser",)), version("stanza")),
        "options": {"system": system} | used,
        "hashes": hashes,
    }


def with_cast(provenance: Mapping[str, Any], cast: Path | None) -> dict[str, Any]:
    hashes = {"cast": files_digest(cast)} if cast else {}
    return {**provenance, "hashes": provenance["hashes"] | hashes}


def _named(value: object) -> object:
    return Path(value).absolute().name if isinstance(value, str | Path) else value
