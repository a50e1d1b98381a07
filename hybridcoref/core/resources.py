"""Where the bundled files are."""

from pathlib import Path

RESOURCES = Path(__file__).parent.parent / "resources"
