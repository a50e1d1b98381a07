import pickle
import tomllib
from importlib.metadata import EntryPoint
from inspect import signature
from pathlib import Path

import pytest

from hybridcoref import Pipeline

spacy = pytest.importorskip("spacy", reason="needs the extra `spacy`")

TEXT = "Anna  ging zum Tor.\n\nSie rief den König, und er kam."
CLUSTERS = {"coref_clusters_1": ["Anna", "Sie"], "coref_clusters_2": ["König", "er"]}


@pytest.fixture(scope="module")
def factory():
    """As spaCy loads it, also where the package was installed before it had this entry point."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    value = project["project"]["entry-points"]["spacy_factories"]["hybridcoref"]
    return EntryPoint("hybridcoref", value, "spacy_factories").load()


@pytest.fixture
def nlp_with(factory):
    def nlp_with(*before, **config):
        nlp = spacy.blank("de")
        for name in before:
            nlp.add_pipe(name)
        nlp.add_pipe("hybridcoref", config={"system": "sieves", **config})
        return nlp

    return nlp_with


def clusters(doc):
    return {key: [span.text for span in group] for key, group in doc.spans.items()}


@pytest.mark.parametrize("before", [(), ("sentencizer",)])
def test_entities_are_span_groups_on_spacys_own_tokens(nlp_with, before):
    nlp = nlp_with(*before)
    doc = nlp(TEXT)
    assert [token.text for token in doc] == [token.text for token in nlp.make_doc(TEXT)]
    assert clusters(doc) == CLUSTERS
    assert [span.label_ for span in doc.spans["coref_clusters_2"]] == ["König", "König"]
    assert doc._.resolved_text == "Anna  ging zum Tor.\n\nAnna rief den König, und der König kam."


def test_many_texts_keep_their_order_and_may_be_empty(nlp_with):
    docs = nlp_with().pipe(["", TEXT, " \n", "\ufeff", TEXT], batch_size=2)
    assert list(map(clusters, docs)) == [{}, CLUSTERS, {}, {}, CLUSTERS]


def test_documents_and_the_pipeline_can_be_saved(nlp_with, tmp_path):
    nlp = nlp_with(span_cluster_prefix="who", cast=[{"name": "Otto", "aliases": ["König"]}])
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = spacy.tokens.Doc(nlp.vocab).from_bytes(copy(TEXT).to_bytes())
        assert doc.spans["who_2"].attrs == {"name": "Otto"}
        assert doc._.resolved_text.endswith("und Otto kam.")


def test_a_second_pass_leaves_no_stale_cluster(nlp_with):
    nlp = nlp_with()
    doc = nlp.make_doc(TEXT)
    doc.spans["coref_clusters_7"] = doc.spans["mine"] = [doc[:1]]
    assert clusters(nlp(doc)) == CLUSTERS | {"mine": ["Anna"]}


def test_the_config_has_the_defaults_of_a_pipeline(factory):
    config, own = signature(factory).parameters, signature(Pipeline).parameters
    assert {name: config[name].default for name in own} == {name: own[name].default for name in own}
