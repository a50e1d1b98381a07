"""A user's rules take effect in the hybrid, with the bundled merger as it is."""

import pytest

from hybridcoref.core.document import Document
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.pipeline.driver import Analysis
from hybridcoref.sieves.engine import Sieves
from tests.helpers import TALE

# No model would make this link.
LINK = "rules: [{name: mine, before: head-match, mention: {head: Jäger}, antecedent: {head: Sohn}"


@pytest.fixture
def resolve(parts, write, monkeypatch):
    def resolve(rules):
        monkeypatch.setattr(parts, "sieves", Sieves(load_rules(rules=write("mine.yaml", rules))))
        return Analysis(parts, Document("test", TALE)).resolve("hybrid")

    return resolve


def first(result, text):
    return next((mention for mention in result.mentions if mention.text == text), None)


def joins(result, *texts):
    return len({result.entity_of[first(result, text)].id for text in texts}) == 1


def test_a_rule_without_a_confidence_is_a_hard_link(resolve):
    assert not joins(resolve(""), "Jäger", "Sohn")
    result = resolve(LINK + "}]")
    assert joins(result, "Jäger", "Sohn")
    assert {link.score for link in result.links if link.source == "mine"} == {1.0}


def test_a_stated_confidence_is_evidence(resolve):
    def chance_of_new(confidence):
        result = resolve(f"{LINK}, confidence: {confidence}}}]")
        return result.evidence.antecedents[first(result, "Jäger")][None]

    assert chance_of_new(0.5) > 0.5
    assert chance_of_new(0.5) > chance_of_new(0.9) > chance_of_new(0.999)


def test_a_ban_holds_against_the_network(resolve):
    ban = "rules: [{name: a, forbid: true, mention: {head: Sohn}, antecedent: {head: Konrad}}]"
    assert joins(resolve(""), "Sohn", "Konrad")
    assert not joins(resolve(ban), "Sohn", "Konrad")


def test_words_decide_what_is_a_mention(resolve):
    result = resolve("words: {Axt: {mention: true}, Jäger: {mention: false}}")
    assert first(result, "Axt")
    assert not first(result, "Jäger")
