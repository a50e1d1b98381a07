import json
from dataclasses import replace

import pytest

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.resolution import Evidence, Resolution
from hybridcoref.ensemble.fitting import fit_links
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.ranker import Choice, fit_ranker, probabilities
from hybridcoref.ensemble.votes import Votes
from hybridcoref.pipeline.driver import Analysis
from tests.helpers import TALE, chains, labelled, spans


def test_an_untrained_merger_decides_as_the_network_does(parts):
    analysis = Analysis(parts, Document("test", TALE))
    network = analysis.resolve("c2f")
    assert Merger().choose_mentions(analysis.encoded.proposals, []) == network.mentions
    assert spans(Merger().merge(analysis.votes(network.mentions))) == spans(network)


def test_it_learns_to_follow_the_part_that_is_right(parts):
    document = parts.parser.parse(Document("test", TALE))
    by_rules, constraints = parts.sieves.resolve_with_constraints(document)
    clueless = Evidence({mention: {None: 1.0} for mention in by_rules.mentions})
    votes = Votes(
        {"c2f": Resolution(document, (), by_rules.quotes, (), clueless)}, by_rules, constraints
    )
    assert spans(Merger().merge(votes)) != spans(by_rules)
    assert spans(fit_links(Merger(), [(by_rules, votes)] * 20).merge(votes)) == spans(by_rules)


def test_the_ranker_recovers_known_odds():
    options = [{"cue": 1.0}, {}]
    choices = [Choice(options, [0])] * 300 + [Choice(options, [1])] * 100
    assert probabilities(fit_ranker(choices, {}, 0.001), options)[0] == pytest.approx(
        0.75, abs=0.01
    )


def test_it_is_stored_as_plain_data(tmp_path):
    merger, file = Merger(link_weights={"size": 0.5}, mention_threshold=0.4), tmp_path / "m.json"
    merger.save(file)
    assert json.loads(file.read_text())["format_version"] == 3
    assert Merger.load(file) == merger


@pytest.mark.parametrize("content", ["{", "[]", '{"format_version": 2, "span_weights": "x"}'])
def test_a_damaged_file_is_refused(write, content):
    with pytest.raises(ModelError, match=r"m\.json"):
        Merger.load(write("m.json", content))


def test_right_options_share_their_probability():
    options = [{"a": 1.0}, {"b": 1.0}, {}]
    choices = [Choice(options, [0, 1])] * 200 + [Choice(options, [2])] * 200
    assert probabilities(fit_ranker(choices, {}, 0.001), options)[2] == pytest.approx(0.5, abs=0.01)


def votes_on(parts, marked, pointers):
    """`pointers` gives c2f's probabilities by the mentions' numbers. Each other one is new."""
    labels = labelled(marked)
    analysis = Analysis(parts, labels.document)
    mentions = analysis.own(labels.mentions)
    antecedents = {mention: {None: 1.0} for mention in mentions}
    for at, chances in pointers.items():
        antecedents[mentions[at]] = {None: 0.0} | {mentions[to]: p for to, p in chances.items()}
    network = Resolution(analysis.document, evidence=Evidence(antecedents))
    sieves = parts.sieves.resolve_with_constraints(analysis.document, mentions)
    return Votes({"c2f": network}, *sieves)


def test_a_doubtful_link_waits_and_does_not_fuse_two_names(parts):
    marked = "[Anna]1 kam . [Sie]1 blieb . [Orla]1 blieb ."
    votes = votes_on(parts, marked, {1: {0: 0.6}, 2: {1: 0.99}})
    votes.c2f.evidence.antecedents[votes.mentions[1]][None] = 0.4
    merger = Merger(link_weights={"network": 1.0, "names: unlike": -2.0})
    assert chains(merger.merge(votes)) == [["Anna", "Sie", "Orla"]]
    assert chains(replace(merger, rounds=[0.9, 0.0]).merge(votes)) == [["Anna"], ["Sie", "Orla"]]


def test_a_link_names_the_parts_for_and_against_it(parts):
    votes = votes_on(parts, "Die [Müllerin]1 kam . [Er]1 lachte .", {1: {0: 0.9}})
    (link,) = Merger().merge(votes).links
    assert link.support == ("c2f 0.90",)
    assert link.objections == ("sieves (no rule)", "veto agreement")


def test_calibration_corrects_a_part_that_is_too_sure(parts):
    votes = votes_on(parts, "Der [König]1 kam . [Er]1 lachte .", {1: {0: 0.999}})
    wrong = labelled("Der [König]1 kam . [Er]2 lachte .")
    right = labelled("Der [König]1 kam . [Er]1 lachte .")
    merger = fit_links(Merger(), [(right, votes)] * 160 + [(wrong, votes)] * 40)
    assert merger.merge(votes).links[0].score == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    "marked",
    [
        "Vor [seiner]1 Abreise verkaufte der [Apotheker]1 das Haus .",
        "Als [sie]1 heimkam , fand [Gertrud]1 die Tür offen .",
        "Die [Wirtin]1 rief [ihn]2 herein . Der [Bote]2 trat ein und zog [seine]2 Kappe .",
        "[Er]1 wartete lange . Der [Wirt]2 brachte endlich das Bier .",
        "[Sie]1 saß am Fenster . Die [Magd]2 trat ein .",
    ],
)
def test_a_pronoun_may_come_before_its_noun(parts, marked):
    labels = labelled(marked)
    assert spans(Analysis(parts, labels.document).resolve("hybrid")) == spans(labels)
