"""Takes the manual's picture of the reading page, as the bundled models read a sample tale.

python -m recipes.screenshot

It needs `chromium` on the PATH.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from hybridcoref import Pipeline, render
from hybridcoref.core.files import RESOURCES

_TALE = RESOURCES / "sample" / "texts" / "der-faehrmann-und-die-nixe.txt"
_TITLE = "Der Fährmann und die Nixe"
_CHOSEN = "Mädchen"
_PICTURE = Path(__file__).parents[1] / "docs" / "reading-page.png"
_FLAGS = (
    "--headless --disable-gpu --disable-background-networking --hide-scrollbars "
    "--window-size=1360,900 --force-device-scale-factor=1.25 --virtual-time-budget=5000"
)


def main() -> None:
    (result,) = Pipeline("fairy-tale").resolve_file(_TALE)
    chosen = next(mention for mention in result.mentions if mention.text == _CHOSEN)
    flags = _FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else [])
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "tale.html"
        page.write_text(render(result, "html").replace(_TALE.stem, _TITLE), encoding="utf-8")
        address = f"{page.as_uri()}#mention={chosen.start}-{chosen.end}"
        subprocess.run(["chromium", *flags, f"--screenshot={_PICTURE}", address], check=True)


if __name__ == "__main__":
    main()
