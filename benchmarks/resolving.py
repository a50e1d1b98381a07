"""Time and peak memory of `hybridcoref resolve` for each system, start-up included. Unix only.

python benchmarks/resolving.py TEXT [--words 1500] [--runs 3]
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from hybridcoref.core.choices import SYSTEMS
from hybridcoref.formats.decoding import read_text

# getrusage counts bytes on macOS, and kibibytes elsewhere.
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(file: Path, system: str) -> tuple[float, float]:
    """Seconds and gigabytes of one whole process."""
    command = [sys.executable, "-m", "hybridcoref", "resolve", str(file), "--system", system]
    start = time.perf_counter()
    process = subprocess.Popen([*command, "--no-cache"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss * _RSS_UNIT / 1e9


@click.command(help=__doc__)
@click.argument("text", type=click.Path(exists=True, path_type=Path))
@click.option("--words", type=int, help="Take only so many words from the start.")
@click.option("--runs", default=3, show_default=True, help="The median of these is reported.")
def main(text: Path, words: int | None, runs: int) -> None:
    taken = re.findall(r"\S+\s*", read_text(text))[:words]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "text.txt"
        file.write_text("".join(taken), encoding="utf-8")
        for system in SYSTEMS:
            results = zip(*(measure(file, system) for _ in range(runs)), strict=True)
            seconds, gigabytes = map(statistics.median, results)
            click.echo(f"{system:<11} {len(taken):,} words: {seconds:.1f} s, {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
