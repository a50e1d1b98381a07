"""Follows the tutorial: saves each YAML block, runs each command, and compares what it prints.

Its `sh` blocks need a reader's corrections, and are not run.
"""

import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_tutorial_works_as_written(run, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    commands = []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL):
        if language == "yaml":
            write("my-rules.yaml", block)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
            program, *arguments = shlex.split(command)
            if program == "cp":
                copy = shutil.copytree if "-r" in arguments else shutil.copy
                copy(ROOT / arguments[-2], arguments[-1])
                continue
            code, out, _ = run(*arguments)
            pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("..."))
            assert code == 0
            assert re.fullmatch(pattern, out.rstrip("\n"), re.DOTALL), f"{command}\n{out}"
            commands.append(arguments[0])
    assert commands[:5] == ["resolve", "explain", "explain", "rules", "rules"]
    assert commands[5:] == ["explain", "rules", "resolve"]
    assert len(list(tmp_path.glob("pages/*.html"))) == 3
