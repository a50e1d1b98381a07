import json
from dataclasses import replace

import pytest

from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.resolution import Evidence, Resolution
from hybridcoref.domain import load_rules
from hybridcoref.ensemble.fitting import fit_links
from hybridcoref.ensemble.linear import Choice, fit_ranker, probabilities
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes
from hybridcoref.parts import Analysis
from hybridcoref.sieves.engine import Sieves
from tests.helpers import TALE, chains, spans


def test_an_untrained_merger_decides_as_the_network_does(parts):
    analysis = Analysis(parts, Document("test", TALE))
    network = analysis.resolve("c2f")
    assert Merger().choose_mentions(analysis.proposals, []) == network.mentions
    assert spans(Merger().merge(analysis.votes(parts.sieves, network.mentions))) == spans(network)


def test_it_learns_to_follow_the_part_that_is_right(parts):
    document = parts.parser.parse(Document("test", TALE))
    by_rules, constraints = parts.sieves.resolve_with_constraints(document)
    clueless = Evidence({mention: {None: 1.0} for mention in by_rules.mentions})
    votes = Votes(Resolution(document, (), by_rules.quotes, (), clueless), by_rules, constraints)
    assert spans(Merger().merge(votes)) != spans(by_rules)
    assert spans(fit_links(Merger(), [(by_rules, votes)] * 20).merge(votes)) == spans(by_rules)


def test_the_names_of_rules_do_not_matter(parts):
    analysis = Analysis(parts, Document("test", TALE))
    rules, mentions = load_rules("fairy-tale"), analysis.resolve("c2f").mentions
    renamed = replace(rules, rules=[replace(rule, name=f"my-{rule.name}") for rule in rules.rules])
    a, b = (
        parts.merger.merge(analysis.votes(Sieves(given), mentions)) for given in (rules, renamed)
    )
    assert a.links == b.links


def test_the_ranker_recovers_known_odds():
    options = [{"cue": 1.0}, {}]
    choices = [Choice(options, [0])] * 300 + [Choice(options, [1])] * 100
    assert probabilities(fit_ranker(choices, {}, 0.001), options)[0] == pytest.approx(
        0.75, abs=0.01
    )


def test_it_is_stored_as_plain_data(tmp_path):
    merger, file = Merger(link_weights={"size": 0.5}, mention_threshold=0.4), tmp_path / "m.json"
    merger.save(file)
    assert json.loads(file.read_text())["format_version"] == 1
    assert Merger.load(file) == merger


@pytest.mark.parametrize("content", ["{", "[]", '{"format_version": 1, "span_weights": "x"}'])
def test_a_damaged_file_is_refused(write, content):
    with pytest.raises(ModelError, match=r"m\.json"):
        Merger.load(write("m.json", content))


def test_a_users_ban_holds_against_the_network(parts, write):
    ban = "rules: [{name: a, forbid: true, mention: {head: Sohn}, antecedent: {head: Konrad}}]"
    analysis = Analysis(parts, Document("test", TALE))
    mentions = analysis.resolve("c2f").mentions

    def joined(rules):
        result = parts.merger.merge(analysis.votes(Sieves(rules), mentions))
        return any({"Sohn", "Konrad"} <= set(chain) for chain in chains(result))

    assert joined(load_rules())
    assert not joined(load_rules(write("a.yaml", ban)))
