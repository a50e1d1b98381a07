"""Time and peak memory of `hybridcoref resolve --no-cache`, by system and stage. Unix only.

python benchmarks/resolving.py NOVEL [--size novel] [--system hybrid] [--runs 3]

The tale is the novel's first 1,500 words, and the library is the novel ten times in one file.
Times are those of the whole process. The yardstick is timed in the same run, except on the library,
where it is ten times the novel's.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click
from stages import RSS_UNIT

from hybridcoref.core.choices import AUTO, PRECISIONS, SYSTEMS
from hybridcoref.formats.input_file import read_text

SIZES = ("tale", "tenth", "novel", "library")
_SYSTEMS = {system: ["--system", system] for system in SYSTEMS}
_SYSTEMS |= {size: [f"--{size}"] for size in ("fast", "large")}
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    output: str


def run_script(script: str, *arguments: str | Path) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, _HERE / script, *arguments], stdout=subprocess.PIPE, text=True
    )
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{script} {' '.join(map(str, arguments))} failed")
    return Run(time.perf_counter() - start, usage.ru_maxrss * RSS_UNIT / 1e9, output)


def text_of_size(novel: str, size: str) -> str:
    words = re.findall(r"\S+\s*", novel)
    if size == "library":
        return "\n\n".join([novel] * 10)
    return "".join(words[: {"tale": 1500, "tenth": len(words) // 10, "novel": len(words)}[size]])


def describe(run: Run, yardstick: float) -> str:
    stages = json.loads(run.output)
    rest = run.seconds - sum(seconds for seconds, _ in stages.values())
    parts = [f"{name} {seconds:.1f} s ({peak:.2f} GB)" for name, (seconds, peak) in stages.items()]
    whole = f"{run.seconds:.1f} s, {run.seconds / yardstick:.2f} yardsticks, {run.gigabytes:.2f} GB"
    return f"{whole}\n    {', '.join(parts)}, start-up, reading and writing {rest:.1f} s"


@click.command(help=__doc__)
@click.argument("novel", type=click.Path(exists=True, path_type=Path))
@click.option("--size", "sizes", type=click.Choice(SIZES), multiple=True, default=SIZES)
@click.option(
    "--system", "systems", type=click.Choice(_SYSTEMS), multiple=True, default=[*_SYSTEMS]
)
@click.option("--precision", type=click.Choice(PRECISIONS), default=AUTO)
@click.option("--runs", default=1, show_default=True, help="The median of these is reported.")
def main(novel: Path, sizes: list[str], systems: list[str], precision: str, runs: int) -> None:
    text, yardsticks = read_text(novel), {}
    with tempfile.TemporaryDirectory() as folder:
        file, result = Path(folder) / "text.txt", Path(folder) / "result.json"
        for size in sizes:
            timed, times = ("novel", 10) if size == "library" else (size, 1)
            if timed not in yardsticks:
                file.write_text(text_of_size(text, timed), encoding="utf-8")
                yardsticks[timed] = float(run_script("yardstick.py", file).output)
            yardstick, content = times * yardsticks[timed], text_of_size(text, size)
            file.write_text(content, encoding="utf-8")
            click.echo(f"{size}, {len(content.split()):,} words: yardstick {yardstick:.1f} s")
            for system in systems:
                command = ["resolve", str(file), "--no-cache", "--precision", precision]
                command += [*_SYSTEMS[system], "-o", str(result)]
                results = [run_script("stages.py", *command) for _ in range(runs)]
                median = sorted(results, key=lambda run: run.seconds)[runs // 2]
                click.echo(f"  {system}: {describe(median, yardstick)}")


if __name__ == "__main__":
    main()
