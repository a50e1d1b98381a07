"""What every system promises, whatever it finds."""

import pytest

from hybridcoref.core.choices import SYSTEMS
from hybridcoref.core.document import Document
from hybridcoref.io import read_labelled
from hybridcoref.metrics import score_pairs
from hybridcoref.pipeline.driver import Analysis
from tests.helpers import SAMPLE_LABELS, TALE, labelled, spans

pytestmark = pytest.mark.parametrize("system", SYSTEMS)


@pytest.fixture
def resolve(parts, system):
    def resolve(text, mentions=None):
        document = Document("test", text) if isinstance(text, str) else text
        return Analysis(parts, document).resolve(system, mentions)

    return resolve


def test_entities_partition_the_mentions(resolve):
    result = resolve(TALE)
    mentions = [mention for entity in result.entities for mention in entity.mentions]
    assert len(mentions) == len(set(mentions)) > 10
    assert [entity.id for entity in result.entities] == list(range(1, len(result.entities) + 1))
    assert all(list(entity.mentions) == sorted(entity.mentions) for entity in result.entities)


def test_links_span_each_entity_and_name_their_source(resolve):
    result = resolve(TALE)
    assert len(result.links) == len(result.mentions) - len(result.entities)
    for link in result.links:
        assert result.entity_of[link.mention] is result.entity_of[link.antecedent]
        assert link.source
        assert 0 < link.score <= 1.001


def test_a_simple_tale_comes_out_right(resolve):
    result = resolve(TALE)
    konrad = next(entity for entity in result.entities if entity.name == "Konrad")
    assert {"seine", "sich", "er", "meine"} <= {mention.text for mention in konrad.mentions}
    assert not {"Müllerin", "Jäger"} & {mention.text for mention in konrad.mentions}
    hunter = next(entity for entity in result.entities if entity.name == "Jäger")
    assert [quote.speaker for quote in result.quotes[1:]] == [hunter.id, konrad.id]


def test_given_mentions_are_all_kept_and_none_is_added(resolve):
    labels = labelled("[Der alte [Ofen]2]1 sah [ihn]3 und [lachte]4 . Er ging .")
    assert resolve(labels.document, labels.mentions).mentions == labels.mentions
    assert not resolve(labels.document, []).entities


def test_the_same_text_gives_the_same_result(resolve):
    assert spans(resolve(TALE)) == spans(resolve(TALE))


@pytest.mark.parametrize(
    "variant",
    [
        TALE.replace("„", "»").replace("“", "«"),
        TALE.replace("„", '"').replace("“", '"'),
        TALE.replace("\n", "\r\n"),
        TALE.replace("ü", "u\u0308").replace("ist", "iſt"),
        f"\n\n  {TALE}\n\n",
    ],
    ids=["guillemets", "straight marks", "CRLF", "decomposed", "empty lines"],
)
def test_typography_changes_nothing(resolve, variant):
    assert spans(resolve(variant)) == spans(resolve(TALE))


@pytest.mark.parametrize("text", ["", " \n\n", "…", "„", "Es regnet.", "“ , „", "\ufffd 😀 #"])
def test_a_text_without_characters_has_no_entities(resolve, text):
    result = resolve(text)
    assert result.document.text == text
    assert not result.entities


def test_an_endless_sentence_is_resolved_to_its_end(resolve):
    text = "der König rief seine Tochter und " * 150 + "dann kam der Jäger"
    assert resolve(text).mentions[-1].end == len(text)


def test_the_sample_is_resolved_far_better_than_by_chance(resolve):
    documents = read_labelled(SAMPLE_LABELS)
    assert score_pairs((labels, resolve(labels.document)) for labels in documents).conll > 55
