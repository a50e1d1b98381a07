import json
from dataclasses import replace

import pytest

from hybridcoref.io import read_file
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.sieves.constraints import firm_pairs
from hybridcoref.sieves.state import State
from tests.helpers import chains, labelled

TWO = [
    ("subject and object", "Dann sah [er]1 [ihn]2 ."),
    ("subject and object", "Der [Wirt]1 rief den [Knecht]2 ."),
    ("conjuncts", "[Hans]1 und [Grete]2 kamen ."),
    ("owner and owned", "Da kam [seine]1 [Mutter]2 ."),
    ("ich, du and er", "Morgen besuche [ich]1 [dich]2 ."),
    ("two first names", "[Anna]1 schlief . [Berta]2 wachte ."),
    ("Herr, Frau and Fräulein", "[Frau Holm]1 schlief . [Fräulein Holm]2 wachte ."),
    ("the old and the new", "Der alte [Pfarrer]1 starb . Der neue [Pfarrer]2 kam ."),
]


def constraints(parts, marked, disabled=()):
    labels = labelled(marked)
    analysis = Analysis(parts, labels.document)
    state = State(analysis.document, analysis.own(labels.mentions), parts.sieves.rules)
    return [name for name, *_ in firm_pairs(state.profiles, state.lexicon, disabled)]


@pytest.mark.parametrize(("name", "marked"), TWO)
def test_grammar_parts_them(parts, name, marked):
    assert constraints(parts, marked) == [name]
    assert constraints(parts, marked, ("binding", "other-name", "contrast")) == []


@pytest.mark.parametrize(
    "marked",
    [
        "[Er]1 wusch [sich]1 .",
        "Der alte [Pfarrer]1 kam . Der arme [Pfarrer]1 fror .",
        "[Er]1 war der [König]1 .",
        "[Er]1 ging den [ihm]1 bekannten Weg .",
        "Da kam [Seine]1 [Majestät]1 .",
        "Es kam der [Herr]1 und [Gebieter]1 .",
        "Man nannte [Magdalena]1 nur noch [Anna]1 .",
        "[Margarete]1 schlief . [Gretchen]1 träumte .",
        "[Herr Holm]1 schlief . Man weckte [Herrn Holm]1 .",
    ],
)
def test_what_may_be_one_is_left_alone(parts, marked):
    assert constraints(parts, marked) == []


@pytest.mark.parametrize("marked", [marked for _, marked in TWO])
def test_no_evidence_joins_them(parts, marked):
    labels = labelled(marked)
    analysis = Analysis(parts, labels.document)
    votes = analysis.votes(analysis.own(labels.mentions))
    later, earlier = reversed(votes.mentions)
    votes.c2f.evidence.antecedents[later] = {earlier: 1.0}
    assert len(replace(parts.models.merger, new_entity_odds=1e-30).merge(votes).entities) == 2


def test_a_quote_is_spoken_by_its_own_ich(parts):
    labels = labelled("„ [Ich]1 hole [meinen]1 Hut “ , sagte [Anna]1 .")
    analysis = Analysis(parts, labels.document)
    votes = analysis.votes(analysis.own(labels.mentions))
    result = replace(parts.models.merger, new_entity_odds=1e30).merge(votes)
    assert chains(result) == [["Ich", "meinen"], ["Anna"]]
    assert [quote.speaker for quote in result.quotes] == [1]


@pytest.mark.parametrize("domain", ["novel", "news"])
def test_given_speakers_keep_their_ich_apart(write, domain):
    sentences = [["Ich", verb, "."] for verb in ("koche", "esse", "spüle", "schlafe")]
    speakers = [[name] * 3 for name in ("Ida", "Udo", "Ida", "Udo")]
    content = {"doc_key": "d", "sentences": sentences, "speakers": speakers, "clusters": []}
    (labels,) = read_file(write("talk.jsonlines", json.dumps(content)))
    result = Analysis(Driver(Options(domain)).parts, labels.document).resolve("hybrid")
    assert [[m.first for m in entity.mentions] for entity in result.entities] == [[0, 6], [3, 9]]
