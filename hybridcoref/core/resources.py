"""Where the bundled files are."""

from pathlib import Path

from hybridcoref.core.choices import SCHEMES

RESOURCES = Path(__file__).parent.parent / "resources"
BUNDLED_MODELS = {scheme: RESOURCES / "models" / scheme for scheme in SCHEMES}


def is_bundled(file: Path) -> bool:
    return file.is_relative_to(RESOURCES)
