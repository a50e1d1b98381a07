"""The stage over a whole book, on a story that repeats one scene."""

import json
from dataclasses import replace

import numpy as np
import pytest

from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError, ModelError
from hybridcoref.core.resolution import Link
from hybridcoref.ensemble.book import Book
from hybridcoref.ensemble.book_stage import SOURCE, recast
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.mlp import MlpRanker
from hybridcoref.ensemble.votes import Draft
from hybridcoref.entities import Character
from hybridcoref.pipeline.driver import Analysis
from hybridcoref.pipeline.options import Options
from hybridcoref.training.book_fitting import Examples, LabelledBook, fit_book_stage, fit_mlp
from hybridcoref.training.merger_fitting import train_merger
from tests.helpers import PLAY, RELEASED, SAMPLE_LABELS, TALE, labelled, spans

SCENE = (
    "[Konrad]1 trat in den Hof , und [er]1 nahm [seinen]1 Hut ab . "
    "[Konrad]1 sah den [Förster]2 am Tor . Der [Förster]2 lachte und stopfte [seine]2 Pfeife . "
    "Am Abend saß [Luise]3 am Fenster . [Sie]3 nähte an [ihrem]3 Kleid . "
    "[Luise]3 rief den [Förster]2 . "
)
# Takes every chain for any character rather than for no one.
JOINS_ALL = MlpRanker(["no one"], [[np.array([[-20.0], [0.0]], "float32")]])


@pytest.fixture(autouse=True)
def short_books(monkeypatch):
    monkeypatch.setattr("hybridcoref.ensemble.merger.FEWEST_IN_A_BOOK", 100)


@pytest.fixture(scope="module")
def story(parts):
    labels = labelled(SCENE * 12)
    analysis = Analysis(parts, labels.document)
    return labels, analysis, analysis.votes(analysis.own(labels.mentions))


def draft_with(votes, entity_of):
    """Each mention follows the latest of its entity."""
    latest, links = {}, []
    for mention in votes.mentions:
        if (entity := entity_of(mention)) in latest:
            links.append(Link(mention, latest[entity], "merger", 0.9))
        latest[entity] = mention
    return Draft(links, [], {})


def test_it_mends_a_split_and_a_fused_character(parts, story):
    labels, _, votes = story
    half = len(labels.document.tokens) // 2

    def mistaken(mention):
        who = labels.entity_of[mention].name
        return (who, mention.first < half) if who == "Luise" else "one man"

    links, _ = recast(votes, draft_with(votes, mistaken), parts.models.merger.book)
    assert len(links) == len(labels.mentions) - 3
    assert all(labels.entity_of[x.mention] is labels.entity_of[x.antecedent] for x in links)
    (joint,) = (x for x in links if x.source == SOURCE and x.mention.text == "Luise")
    assert "the same name" in joint.support


def test_its_links_span_the_entities_and_its_options_are_evidence(parts, story):
    labels, _, votes = story
    result = parts.models.merger.merge(votes)
    assert spans(result) == spans(labels)
    assert len(result.links) == len(result.mentions) - len(result.entities)
    result = replace(parts.models.merger, book=JOINS_ALL).merge(votes)
    assert len(result.links) == len(result.mentions) - len(result.entities)
    assert max(map(len, result.evidence.antecedents.values())) > 2


def test_it_obeys_a_cast_and_the_firm_constraints(parts, story):
    _, analysis, votes = story
    cast = {m: Character(m.text) for m in votes.mentions if m.text in ("Konrad", "Luise")}
    merger = replace(parts.models.merger, book=JOINS_ALL)
    result = merger.merge(analysis.votes(votes.mentions, named=cast))
    homes = {(who.name, result.entity_of[mention].id) for mention, who in cast.items()}
    assert len(homes) == len({home for _, home in homes}) == 2
    subject, other = votes.mentions[3:5]  # *Konrad sah den Förster*
    assert result.entity_of[subject] is not result.entity_of[other]


def test_a_short_text_is_left_alone(parts):
    labels = labelled(SCENE)
    analysis = Analysis(parts, labels.document)
    votes = analysis.votes(analysis.own(labels.mentions))
    assert spans(replace(parts.models.merger, book=JOINS_ALL).merge(votes)) == spans(labels)


def test_it_learns_from_labels_to_join_what_the_merger_has_split(story):
    labels, _, votes = story
    draft = draft_with(votes, lambda m: (labels.entity_of[m].id, m.first // 200))
    ranker = fit_book_stage([LabelledBook.of(labels, Book(votes, draft))] * 10)
    links, _ = recast(votes, draft, ranker)
    assert len(links) == len(labels.mentions) - 3
    assert all(labels.entity_of[x.mention] is labels.entity_of[x.antecedent] for x in links)


def test_the_ranker_learns_what_no_linear_ranker_can():
    one, other = np.random.default_rng(0).integers(2, size=(2, 20_000)).repeat(2, 1)
    is_second = np.arange(len(one)) % 2
    features = {"one": one * is_second, "other": other * is_second, "second": is_second}
    truth, starts = (one ^ other) == is_second, np.arange(0, len(one), 2)
    examples = Examples(features, starts, truth[:, None], np.ones((len(starts), 1)))
    assert fit_mlp([examples], members=1).probabilities(features, starts)[truth].min() > 0.5


def test_it_is_stored_with_the_merger_and_checked(tmp_path):
    file = tmp_path / "m.json"
    Merger(book=JOINS_ALL).save(file)
    assert Merger.load(file).book.as_json() == JOINS_ALL.as_json()
    stored = json.loads(file.read_text())
    stored["book"]["features"].append("one more")
    file.write_text(json.dumps(stored))
    with pytest.raises(ModelError, match=r"m\.json: damaged"):
        Merger.load(file)


def test_short_texts_cannot_teach_it(tmp_path):
    with pytest.raises(HybridcorefError, match="--book-only needs 5 documents"):
        train_merger([SAMPLE_LABELS], [], tmp_path / "m.json", Options(), book_only=True)


def test_it_is_added_to_a_merger_that_exists(run, tmp_path, monkeypatch):
    monkeypatch.setattr("hybridcoref.training.merger_fitting._FEWEST_BOOKS", 2)
    monkeypatch.setattr("hybridcoref.training.merger_fitting._BOOK_MENTIONS", 10)
    model = "--model", RELEASED / "model", "--encoder", RELEASED / "encoder"
    code, _, _ = run("train", "merger", SAMPLE_LABELS, "--book-only", *model, "-o", tmp_path / "m")
    old, new = Merger.load(RELEASED / "model/merger.json"), Merger.load(tmp_path / "m")
    assert (code, old.book) == (0, None)
    assert "cosine, all" in new.book.names
    assert replace(new, book=None) == old


def test_a_book_does_without_the_incremental_model(story):
    labels, analysis, _ = story
    links = analysis.resolve("hybrid", labels.mentions).links
    parts = {said.split()[0] for link in links for said in (*link.support, *link.objections)}
    assert "c2f" in parts
    assert "incremental" not in parts


@pytest.mark.parametrize(
    "scene",
    [
        "[Frau Kolbe]1 las . [Sie]1 gähnte . Es schneite . [Fräulein Renz]2 sang . [Sie]2 ging . ",
        "[Anna]1 las . [Sie]1 gähnte . Es wurde Abend . [Luise]2 sang . [Sie]2 ging . ",
        "[Anna]1 las , solange [Frau Kolbe]2 sang . Es wurde Abend . ",
        "[Kolbe]1 las . [Er]1 gähnte . Es wurde Abend . [Frau Kolbe]2 sang . [Sie]2 ging . ",
    ],
    ids=["two surnames", "two first names", "in one sentence", "man and wife"],
)
def test_no_ranker_makes_one_character_of_rival_names(parts, scene):
    labels = labelled(scene * 8)
    analysis = Analysis(parts, labels.document)
    votes = analysis.votes(analysis.own(labels.mentions))
    links, _ = recast(votes, draft_with(votes, labels.entity_of.get), JOINS_ALL)
    assert all(labels.entity_of[x.mention] is labels.entity_of[x.antecedent] for x in links)


def test_a_first_name_and_a_surname_may_be_one_character(parts):
    labels = labelled("[Anna]1 las . Es wurde Abend . [Frau Kolbe]2 sang . " * 8)
    analysis = Analysis(parts, labels.document)
    votes = analysis.votes(analysis.own(labels.mentions))
    links, _ = recast(votes, draft_with(votes, labels.entity_of.get), JOINS_ALL)
    assert len(links) == len(labels.mentions) - 1


def test_a_play_needs_fewer_mentions_than_prose(parts, monkeypatch):
    monkeypatch.setattr("hybridcoref.ensemble.merger.FEWEST_IN_A_PLAY", 2)
    merger = parts.models.merger
    play, tale = (Analysis(parts, Document("text", text)) for text in (PLAY, TALE))
    assert merger.is_book(play.chosen_mentions(merger))
    assert not merger.is_book(tale.chosen_mentions(merger))
