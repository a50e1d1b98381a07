import json
import logging
import pickle
import re
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from multiprocessing import get_all_start_methods, get_context

import pytest

import hybridcoref
from hybridcoref import Document, InputError, Pipeline, read_results, render, score
from hybridcoref.core import progress
from hybridcoref.core.files import RESOURCES
from hybridcoref.neural.network import Bundle
from hybridcoref.pipeline import api
from tests.helpers import RELEASED_MODEL, SAMPLE_LABELS, SAMPLE_TEXTS, TALE, chains, conllu, spans

MODEL = RELEASED_MODEL["model"]
LABELLED = sorted(SAMPLE_LABELS.iterdir())


@pytest.fixture(scope="module")
def sieves():
    return Pipeline("fairy-tale", system="sieves")


def test_many_texts_are_resolved_as_they_are_asked_for(sieves):
    endless = (TALE for _ in count())
    first, second = islice(sieves.resolve_many(endless), 2)
    assert chains(first) == chains(second) == chains(sieves.resolve(TALE)) != []
    assert (first.document.name, second.document.name) == ("text-1", "text-2")
    with pytest.raises(TypeError, match="use resolve"):
        sieves.resolve_many(TALE)


@pytest.mark.parametrize("fast", [False, True])
def test_short_texts_in_a_batch_get_the_results_that_they_get_alone(fast):
    pipeline = Pipeline("fairy-tale", fast=fast, cache=False)
    texts = [*TALE.split("\n\n"), "", "Der König schlief. Er träumte.", "Eva rief ihren Sohn."]
    for together, text in zip(pipeline.resolve_many(texts), texts, strict=True):
        alone = pipeline.resolve(text)
        assert (spans(together), together.quotes) == (spans(alone), alone.quotes)
        scores = [[link.score for link in each.links] for each in (together, alone)]
        assert scores[0] == pytest.approx(scores[1], abs=0.05)


def test_no_more_texts_are_read_ahead_than_a_batch_holds(sieves):
    texts = iter(["Anna kam."] * 5)
    next(sieves.resolve_many(texts, batch_size=2))
    assert len(list(texts)) == 3


@pytest.mark.parametrize(
    ("bad", "error"),
    [(None, TypeError), (Document("a", "Die MÃ¼llerin hÃ¶rte ihn. " * 9), InputError)],
)
def test_the_results_before_a_bad_text_still_come(sieves, bad, error):
    results = sieves.resolve_many(["Anna kam.", "Karl ging.", bad, "Eva blieb."])
    assert [chains(each) for each in islice(results, 2)] == [[["Anna"]], [["Karl"]]]
    with pytest.raises(error):
        next(results)


def test_a_cast_may_be_a_list(sieves, write):
    listed = ["Jäger", {"name": "Kunz", "aliases": ("Konrad",), "gender": None}]
    file = write("cast.yaml", "- Jäger\n- {name: Kunz, aliases: [Konrad]}")
    write("tale.cast.yaml", "- {name: Beside, aliases: [Konrad]}")
    results = [
        sieves.resolve(TALE, cast=listed),
        *sieves.resolve_many([TALE, TALE], cast=iter(listed)),
        *sieves.resolve_file(write("tale.txt", TALE), cast=listed),
    ]
    expected = sieves.resolve(TALE, cast=file)
    assert "Kunz" in [entity.name for entity in expected.entities]
    assert all(result.entities == expected.entities for result in results)
    other = sieves.resolve(TALE, cast=["Jäger"])
    assert other.provenance["hashes"]["cast"] != results[0].provenance["hashes"]["cast"]


def test_a_fault_in_a_cast_list_is_named_by_its_place(sieves):
    with pytest.raises(InputError, match=r"the cast list, line 2: .*did you mean 'aliases'"):
        sieves.resolve(TALE, cast=["Jäger", {"name": "Kunz", "alias": ["Konrad"]}])
    with pytest.raises(TypeError, match="put this into a list"):
        sieves.resolve(TALE, cast={"name": "Kunz"})


def test_a_quote_has_its_text(sieves, write):
    result = sieves.resolve(TALE)
    (saved,) = read_results(write("tale.json", render(result, "json")))
    for quote in (result.quotes[1], saved.quotes[1]):
        assert quote.text == TALE[quote.start : quote.end] == "„Wohin willst du?“"


def test_results_are_scored_as_their_files_are(sieves, write):
    key = min(SAMPLE_LABELS.iterdir())
    (labels,) = read_results(key)
    result = sieves.resolve(labels.document.text)
    expected = score(key, write("result.json", render(result, "json")))
    assert 0 < expected.conll < score(labels, labels).conll
    assert score(key, result) == score(labels, iter([result])) == expected
    with pytest.raises(InputError, match="the response: holds 2 documents"):
        score(labels, [result, result])


def test_a_pickled_pipeline_is_small_and_finds_its_files_from_anywhere(
    write, tmp_path, monkeypatch
):
    write("mine.yaml", "words: {Besen: {mention: true}}")
    monkeypatch.chdir(tmp_path)
    pipeline = Pipeline(system="sieves", rules="mine.yaml")
    expected = pipeline.resolve("Der Besen tanzte.")
    pickled = pickle.dumps(pipeline.resolve)
    monkeypatch.chdir(tmp_path.parent)
    result = pickle.loads(pickled)("Der Besen tanzte.")
    assert len(pickled) < 2000
    assert (chains(result), result.provenance) == ([["Besen"]], expected.provenance)


@pytest.mark.parametrize("format", ["conllu", "conll", "tei", "xmi", "json"])
def test_a_result_of_any_file_can_be_sent_back(sieves, write, format):
    (result,) = sieves.resolve_file(write("tale", render(sieves.resolve(TALE), format)))
    assert render(pickle.loads(pickle.dumps(result)), format) == render(result, format)


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & {*get_all_start_methods()}))
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_pool_of_processes_takes_resolve(sieves, method):
    texts = [TALE, "Anna kam. Sie sang."]
    expected = [chains(sieves.resolve(text)) for text in texts]
    with get_context(method).Pool(1) as pool:
        assert list(map(chains, pool.map_async(sieves.resolve, texts).get(600))) == expected


def test_a_long_text_shows_its_progress_on_a_terminal(capsys, caplog, monkeypatch):
    monkeypatch.setattr(api, "_LONG_TEXT", len(TALE))
    monkeypatch.setattr(progress, "_SECONDS_TO_KNOW_A_PACE", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_DRAWINGS", 0)
    pipeline = Pipeline(cache=False)
    caplog.set_level(logging.INFO, "hybridcoref")
    pipeline.resolve(TALE)
    assert "\r" not in capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    pipeline.resolve("Anna kam.")
    assert capsys.readouterr().err == ""
    pipeline.resolve(TALE)
    *lines, last = filter(None, capsys.readouterr().err.split("\r"))
    drawn = [re.match(r"text  \[[#-]+\] +(\d+)%  (\w+)", line) for line in lines]
    shares = [int(each[1]) for each in drawn]
    assert (shares, shares[0], shares[-1]) == (sorted(shares), 0, 100)
    assert {"parsing", "encoding", "linking", "merging"} <= {each[2] for each in drawn}
    assert re.search(r"about \d+ s left", lines[-1])
    assert last.isspace()


def test_threads_share_one_loaded_model_and_get_the_serial_results(monkeypatch):
    loads, load = [], Bundle.load
    monkeypatch.setattr(Bundle, "load", lambda *a, **k: loads.append(1) or load(*a, **k))
    pipeline, together = Pipeline(**RELEASED_MODEL), threading.Barrier(len(LABELLED))

    def resolve(file):
        return hybridcoref.render(pipeline.resolve_file(file), "json")

    with ThreadPoolExecutor(len(LABELLED), initializer=together.wait) as pool:
        assert list(pool.map(resolve, LABELLED)) == list(map(resolve, LABELLED))
    assert len(loads) == 1


def test_a_collection_is_split_into_its_tales(sieves, write):
    tales = [file.read_text(encoding="utf-8").strip() for file in sorted(SAMPLE_TEXTS.iterdir())]
    titles = ["1. Die Nixe", "2. Die Katze", "3. Der Winter"]
    text = "\n\n\n".join(f"{title}\n\n{tale}" for title, tale in zip(titles, tales, strict=True))
    file = write("tales.txt", text)
    results = sieves.resolve_file(file, split=True)
    assert len(sieves.resolve_file(file)) == 1
    assert all(tale in each.document.text for tale, each in zip(tales, results, strict=True))
    assert results[0].provenance["options"]["split"] is True


def test_tokenised_input_is_not_split_in_silence(sieves, caplog):
    assert len(sieves.resolve_file(LABELLED[0], split=True)) == 1
    assert "stays one text" in caplog.text


def test_gold_speakers_are_used_only_on_request(sieves, write, caplog):
    (plain,), (told,) = (sieves.resolve_file(LABELLED[0], gold_speakers=on) for on in (False, True))
    assert not any(plain.document.speakers)
    assert len(set(told.document.speakers) - {None}) > 1
    assert not caplog.text
    sieves.resolve_file(write("a.conllu", conllu("1 Er")), gold_speakers=True)
    assert "marks no speaker" in caplog.text


def test_a_file_without_tokens_gets_those_of_its_plain_text(sieves, write):
    plain = sieves.resolve(TALE)
    file = write("a.xmi", hybridcoref.render(plain, "xmi"))
    for options in ({}, {"mode": "gold-mentions"}, {"gold_speakers": True}):
        (result,) = sieves.resolve_file(file, **options)
        assert not result.document.makeshift
        assert result.document.sentences == plain.document.sentences
        assert result.mentions == plain.mentions


def test_a_result_is_saved_read_and_shown(sieves, write):
    result = sieves.resolve(TALE + " <script>")
    (read,) = hybridcoref.read_results(write("a.json", hybridcoref.render(result, "json")))
    assert spans(read) == spans(result) == spans(pickle.loads(pickle.dumps(result)))
    assert read.provenance == result.provenance
    assert "Konrad" in [figure.label for figure in hybridcoref.roster_of(read)]
    for each in (result, read):
        assert isinstance(each, hybridcoref.Resolution)
        assert "Konrad" in each._repr_html_()
        assert "<script>" not in each._repr_html_()


@pytest.mark.parametrize(
    ("system", "used"),
    [("sieves", []), ("c2f", ["model"]), ("hybrid", ["model", "merger"])],
)
def test_provenance_names_what_the_system_uses_and_no_place(write, tmp_path, system, used):
    rules = write("mine.yaml", "disable: [relative]")
    pipeline = Pipeline(system=system, rules=rules, **RELEASED_MODEL)
    (result,) = pipeline.resolve_file(LABELLED[0], "gold-mentions", cast=write("c.yaml", "- Nixe"))
    provenance = result.provenance
    assert list(provenance["hashes"]) == ["rules", "parser", *used, "cast"]
    assert ("arithmetic" in provenance) == bool(used)
    expected = {"system": system, "rules": "mine.yaml", "mode": "gold-mentions"}
    assert provenance["options"].items() >= expected.items()
    assert "/" not in json.dumps(provenance)
    assert "cast" not in pipeline.provenance["hashes"]


@pytest.mark.parametrize(
    ("part", "file"),
    [
        ("model", "model/weights.safetensors"),
        ("model", "model/model.json"),
        ("merger", "model/merger.json"),
        ("parser", "parser/tokenize.pt"),
    ],
)
def test_a_hash_goes_by_content(tmp_path, write, part, file):
    write("parser/tokenize.pt", "weights")
    model = shutil.copytree(MODEL, tmp_path / "model")
    before = Pipeline(model=MODEL, parser=tmp_path / "parser").provenance["hashes"]
    write(file, (tmp_path / file).read_bytes() + b" ")
    after = Pipeline(model=model, parser=tmp_path / "parser").provenance["hashes"]
    assert [key for key in before if before[key] != after[key]] == [part]


@pytest.mark.parametrize(
    ("given", "rules", "used"),
    [
        (None, "extends: fairy-tale", "fairy-tale"),
        ("news", "extends: fairy-tale", "fairy-tale"),
        ("news", "disable: [pronoun]", "news"),
        ("news", "extends: nothing", None),
    ],
)
def test_provenance_names_the_domain_that_is_used(write, given, rules, used):
    file = write("mine.yaml", rules)
    pipeline = Pipeline(given, system="sieves", rules=file)
    file.unlink()
    assert pipeline.provenance["options"]["domain"] == used


def test_each_domain_has_a_hash_of_its_own():
    domains = [file.stem for file in (RESOURCES / "domains").iterdir()]
    hashes = {Pipeline(each, system="sieves").provenance["hashes"]["rules"] for each in domains}
    assert len(hashes) == len(domains)
