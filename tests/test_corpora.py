"""Floors on the dev splits, a little under the measured figures, so that a loss shows."""

import pytest

import hybridcoref
from hybridcoref.io import read_labelled


@pytest.mark.parametrize(
    ("corpus", "domain", "floors"),
    [
        ("grimm", "fairy-tale", {"sieves": 58, "c2f": 77, "incremental": 77, "hybrid": 78}),
        ("novels", "novel", {"sieves": 54, "c2f": 74, "incremental": 73, "hybrid": 75}),
        ("pcc", "pcc", {"sieves": 39, "c2f": 49, "incremental": 49, "hybrid": 49}),
    ],
)
def test_end_to_end_scores_hold(data, corpus, domain, floors):
    scores = hybridcoref.evaluate(data / corpus / "dev", domain=domain, singletons=domain != "pcc")
    assert {system: min(scores[system].conll, floors[system]) for system in floors} == floors
    assert scores["hybrid"].conll >= scores["c2f"].conll - (domain == "pcc")


@pytest.mark.parametrize(
    ("corpus", "format"), [("grimm", "conllu"), ("gerdracor", "conll"), ("pcc", "conll")]
)
def test_published_files_survive_writing(data, write, corpus, format):
    for number, labels in enumerate(read_labelled(data / corpus / "dev")):
        (copy,) = read_labelled(write(f"{number}.{format}", hybridcoref.render(labels, format)))
        assert copy.document.text == labels.document.text
        assert copy.entities == labels.entities
