"""Every command takes one way from a file to a result."""

import json
import re
import shutil

import pytest

from hybridcoref import Pipeline, evaluate, read_results, render
from hybridcoref.core.files import BUNDLED_MODELS
from hybridcoref.neural.network import Network
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import Options
from tests.helpers import RELEASED_MODEL, TALE, labelled
from tests.tei_files import CAST, tei, turn

PLAY = tei(
    turn("#wirt", "WIRT.", "Wer klopft an die Tür? Ich öffne die Tür nicht.")
    + turn("#grete", "GRETE.", "Ich bringe einen Brief, und ich friere.")
    + turn("#wirt", "WIRT.", "Dann gib mir den Brief. Ich lese ihn."),
    CAST,
)
HEADS = "Der [König]1 schlief . [Er]1 träumte ."
PHRASES = "[Der König]1 schlief . [Er]1 träumte ."
WITH_PREPOSITIONS = "[Der König]1 wohnt [in der Burg]2 . [Er]1 liebt [die Burg]2 ."
ONLY_NAMES = "[Herr von Berg]1 schlief . [Er]1 träumte ."
WITHOUT_PRONOUNS = "[Der König]1 schlief ."
SMALL_MODEL = [f"--{name}={folder}" for name, folder in RELEASED_MODEL.items()]


def domain_of(file, **options):
    (only,) = Driver(Options(**options)).read(file)
    return only.parts.domain


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("play.xml", PLAY, ["--system", "sieves"]),
        ("tale.txt", TALE, ["--system", "sieves"]),
        ("tale.txt", TALE, SMALL_MODEL),
    ],
    ids=["play", "tale", "default-system"],
)
def test_resolve_eval_and_explain_give_one_answer(run, write, tmp_path, name, content, options):
    file = write(name, content)
    saved = tmp_path / ("saved.xml" if name == "play.xml" else "saved.json")
    assert run("resolve", file, *options, "-o", saved)[0] == 0
    scores = json.loads(run("eval", saved, *options, "--json")[1])["systems"]
    assert scores.get("hybrid", scores["sieves"])["conll"]["f1"] == pytest.approx(100)

    (result,) = read_results(saved)
    largest = max(result.entities, key=lambda entity: len(entity.mentions))
    explained = run("explain", file, f"@{largest.mentions[-1].end - 1}", *options)[1]
    assert f"{largest.name}, of {len(largest.mentions)} mentions:" in explained


@pytest.mark.parametrize(
    ("marked", "domain"),
    [
        (HEADS, "novel"),
        (PHRASES, "drama"),
        (WITH_PREPOSITIONS, "pcc"),
        ("[Der König]1 wohnt [im Schloss]2 . [Er]1 liebt [das Schloss]2 .", "drama"),
        ("[Der König]1 wohnt im [Schloss]2 . [Er]1 liebt [das Schloss]2 .", "news"),
        (ONLY_NAMES, "novel"),
        (WITHOUT_PRONOUNS, "novel"),
    ],
)
def test_labels_choose_the_domain(write, marked, domain):
    assert domain_of(write("a.conllu", render(labelled(marked), "conllu"))) == domain


def test_a_play_that_is_labelled_with_characters_keeps_that_scheme(write):
    play = write("play.xml", tei(turn("#wirt", "WIRT.", "Ich rufe den König. Er kommt."), CAST))
    saved = render(Pipeline("novel", system="sieves").resolve_file(play), "tei")
    assert (domain_of(play), domain_of(write("saved.xml", saved))) == ("drama", "novel")


def test_a_model_goes_before_the_input(write, tmp_path):
    tale, play = write("tale.txt", TALE), write("play.xml", PLAY)
    of_phrases = shutil.copytree(BUNDLED_MODELS["phrases"], tmp_path / "model")
    assert domain_of(tale, model=of_phrases) == "drama"
    assert domain_of(tale, merger=of_phrases / "merger.json") == "drama"
    assert domain_of(play, **RELEASED_MODEL) == "novel"


def test_a_named_domain_goes_before_all(write):
    play = write("play.xml", PLAY)
    assert domain_of(play, domain="fairy-tale", model=BUNDLED_MODELS["phrases"]) == "fairy-tale"
    assert domain_of(play, rules=write("mine.yaml", "extends: news")) == "news"


def test_eval_gives_each_corpus_its_domain(run, write):
    heads = write("a.conllu", render(labelled(HEADS), "conllu"))
    phrases = write("b.conllu", render(labelled(PHRASES), "conllu"))
    _, out, log = run("eval", heads, phrases, "--system", "sieves", "--json")
    assert json.loads(out)["systems"]["sieves"]["conll"]["f1"] == pytest.approx(100)
    assert log == f"{phrases} marks whole phrases, so the domain is drama\n"


def test_diff_shows_what_the_hybrid_does_and_encodes_once(run, write, monkeypatch):
    encoded, word_vectors = [], Network.word_vectors

    def counting(network, segments):
        encoded.append(segments)
        return word_vectors(network, segments)

    monkeypatch.setattr(Network, "word_vectors", counting)
    rule = "{name: mine, before: head-match, mention: {head: Jäger}, antecedent: {head: Sohn}"
    rules = write("mine.yaml", f"rules: [{rule}}}]")
    tale = write("tale.txt", TALE)
    code, out, log = run("rules", "diff", rules, tale, "--system", "hybrid", *SMALL_MODEL)
    assert code == 0, log
    assert re.search(r"^\+ mine.*\n.*\[Sohn\].*\n.*\[Jäger\]", out, re.MULTILINE)
    assert len(encoded) == 1


def test_given_phrases_that_are_mentioned_once_stay_alone(data):
    """The corpus marks them, and the phrase model has learnt from none."""
    scores = evaluate(data / "pcc/dev", domain="pcc", mode="gold-mentions", singletons=False)
    assert min(scores["c2f"].conll, scores["hybrid"].conll) > 66
