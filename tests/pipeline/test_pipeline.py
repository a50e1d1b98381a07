import json
import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

import hybridcoref
from hybridcoref import Pipeline
from hybridcoref.core.files import RESOURCES
from hybridcoref.neural.bundle import Bundle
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
