"""Builds the wheel, installs it outside the checkout, and uses it there.

The dependencies are those of the running Python. Arguments, such as `--system sieves`, are passed
on to `resolve` and `eval`.
"""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = "hybridcoref"


def main() -> None:
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        os.chdir(scratch)
        os.environ["XDG_STATE_HOME"] = str(scratch / "state")
        sources = copy_sources(scratch / "sources")
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", scratch / "sources")
        shutil.rmtree("sources")
        (wheel,) = scratch.glob("*.whl")
        check_contents(wheel, sources)
        use(install(wheel, scratch / "venv"), sys.argv[1:])
        print(f"{wheel.name} works; it has {wheel.stat().st_size / 1e6:.0f} MB")


def copy_sources(folder: Path) -> list[str]:
    """What git knows of. A build in the checkout would take along what an earlier one left."""
    names = run("git", "-C", ROOT, "ls-files", "-z").split("\0")[:-1]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return names


def check_contents(wheel: Path, sources: list[str]) -> None:
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    wanted = {name for name in sources if name.startswith(f"{PACKAGE}/")}
    if packed != wanted:
        sys.exit(f"The wheel lacks {sorted(wanted - packed)}, and adds {sorted(packed - wanted)}")


def install(wheel: Path, folder: Path) -> Path:
    """Gives the folder of its commands."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps", wheel)
    # Folders named like this have their own .pth files ignored, and so an editable checkout too.
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    place = run(python, "-c", f"import {PACKAGE}; print({PACKAGE}.__file__)")
    if not Path(place).is_relative_to(packages):
        sys.exit(f"{place.strip()} was imported, and not the wheel")
    return python.parent


def use(commands: Path, options: list[str]) -> None:
    command = commands / PACKAGE
    shutil.copy(min((ROOT / PACKAGE / "resources/sample/texts").iterdir()), "tale.txt")
    run(command, "resolve", "tale.txt", "--no-cache", "-o", "tale.json", *options)
    run(command, "resolve", "tale.txt", "--no-cache", "-o", "tale.html", *options)
    entities = json.loads(Path("tale.json").read_bytes())["entities"]
    name = max(entities, key=lambda entity: len(entity["mentions"]))["name"]
    if name not in Path("tale.html").read_text(encoding="utf-8"):
        sys.exit(f"The page does not show {name}")
    print(run(command, "eval", "--mode", "gold-mentions", *options))


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


if __name__ == "__main__":
    main()
