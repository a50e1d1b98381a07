import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hybridcoref
from tests.helpers import SAMPLE_LABELS, TALE

ROOT = Path(__file__).parents[1]


def test_every_public_name_resolves():
    assert [
        getattr(hybridcoref, name).__name__ for name in hybridcoref.__all__
    ] == hybridcoref.__all__
    with pytest.raises(AttributeError):
        _ = hybridcoref.Sieves


def test_the_python_example_in_the_readme_runs(capsys):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1])
    assert "Müllerin" in capsys.readouterr().out


def test_a_result_is_rendered_in_any_format():
    result = hybridcoref.Pipeline(system="sieves").resolve(TALE)
    assert json.loads(hybridcoref.render(result, "json"))["text"] == TALE
    with pytest.raises(hybridcoref.HybridcorefError, match="choose one of text, json"):
        hybridcoref.render(result, "xml")


def test_a_path_is_not_taken_for_a_text():
    with pytest.raises(TypeError, match="resolve_file"):
        hybridcoref.Pipeline(system="sieves").resolve(Path("tale.txt"))


def test_evaluate_and_score_agree(write):
    key = next(SAMPLE_LABELS.iterdir())
    results = hybridcoref.Pipeline(system="sieves").resolve_file(key, "gold-mentions")
    response = write("response.conllu", hybridcoref.render(results, "conllu"))
    evaluated = hybridcoref.evaluate(key, systems="sieves", mode="gold-mentions")
    assert evaluated["sieves"] == hybridcoref.score(key, response)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "stanza", "numpy"}),
        (["score", str(SAMPLE_LABELS), str(SAMPLE_LABELS)], {"torch", "stanza"}),
        (["rules", "list"], {"torch", "stanza"}),
    ],
)
def test_light_commands_import_nothing_heavy(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "hybridcoref", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, cwd=ROOT)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    ("call", "imports_transformers"),
    [
        ("main(['resolve', '-', '--system', 'sieves', '--no-cache'])", False),
        ("hybridcoref.Pipeline(system='sieves', cache=False).resolve(input())", True),
    ],
)
def test_only_the_command_keeps_stanza_from_importing_transformers(call, imports_transformers):
    program = (
        f"import sys, hybridcoref; from hybridcoref.cli.main import main; {call}\n"
        "print('transformers' in sys.modules); import transformers"
    )
    command = [sys.executable, "-c", program]
    printed = subprocess.check_output(command, input="Anna kam.", encoding="utf-8", cwd=ROOT)
    assert printed.split()[-1] == str(imports_transformers)
