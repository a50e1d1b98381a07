import json
from pathlib import Path

import pytest
from lxml import html

from hybridcoref import evaluate, render
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.pipeline.options import Options
from tests.helpers import SAMPLE_LABELS, labelled

SIEVES = ("--system", "sieves")
TALE = min(SAMPLE_LABELS.iterdir())


@pytest.fixture
def corpus(write):
    return write("key.conllu", render(labelled("[Anna]1 sah [sich]1 um ."), "conllu"))


def test_the_suffix_chooses_the_format_and_all_give_one_score(run, corpus, tmp_path):
    files = [tmp_path / f"report.{suffix}" for suffix in ("json", "txt", "html")]
    for file in files:
        assert run("eval", corpus, *SIEVES, "-o", file)[:2] == (0, "")
    data, text, page = (file.read_text(encoding="utf-8") for file in files)
    score = f"{json.loads(data)['systems']['sieves']['conll']['f1']:.1f}"
    assert score in text
    assert html.fromstring(page).xpath("//tbody/tr/td[last()]/text()") == [score]


def test_the_page_repeats_warnings_and_has_the_further_tables(run):
    options = ("--domain", "news", "--by", "kind", "--format", "html")
    page = html.fromstring(run("eval", TALE, *SIEVES, *options)[1])
    assert page.find_class("note")[0].text.startswith("Too low: the corpus seems to mark")
    assert page.xpath("//details[pre]/summary/text()") == ["Kinds"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "key.conllu", "--format", "html"], "is an input"),
        (["-o", ".", "--format", "html"], "is a folder"),
        (["-o", "report.xmi"], "eval cannot write"),
        (["--json", "--format", "html"], "either --json or --format html"),
        (["--gold-speakers"], "no speaker is labelled"),
    ],
)
def test_refusals_name_their_cause(run, corpus, monkeypatch, options, cause):
    monkeypatch.chdir(corpus.parent)
    before = corpus.read_bytes()
    code, _, error = run("eval", corpus, *SIEVES, *options)
    assert (code, cause in error) == (2, True)
    assert (list(corpus.parent.iterdir()), corpus.read_bytes()) == ([corpus], before)


def test_gold_speakers_are_used_and_stated(run):
    options = ("eval", TALE, *SIEVES, "--domain", "fairy-tale", "--json")
    plain, told = (json.loads(run(*options, *more)[1]) for more in ([], ["--gold-speakers"]))
    assert ("gold_speakers" in plain, told["gold_speakers"]) == (False, True)
    assert told["systems"] != plain["systems"]


def test_every_choice_of_parts_is_handed_on(run, corpus, monkeypatch):
    handed = []

    def record(options, default_domain):
        handed.append(options)
        raise HybridcorefError("far enough")

    monkeypatch.setattr("hybridcoref.evaluation.evaluating.Driver", record)
    paths = {name: Path(name) for name in ("rules", "model", "encoder", "merger")}
    chosen = Options(
        "news", **paths, parser="official", cache=False, precision="fp32", device="cpu"
    )
    flags = [
        f"--{name}={value}" for name, value in vars(chosen).items() if value not in (True, False)
    ]
    run("eval", corpus, *flags, "--no-cache")
    run("eval", corpus, "--fast")
    for options in (chosen, Options(fast=True)):
        with pytest.raises(HybridcorefError):
            evaluate(corpus, **vars(options))
    assert handed == [chosen, Options(fast=True)] * 2
