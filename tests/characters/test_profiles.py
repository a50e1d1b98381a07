import csv
import io

import pytest

from hybridcoref import HybridcorefError, predications_of, render
from hybridcoref.formats.labels import moved_to
from tests.helpers import SAMPLE_LABELS, labelled


@pytest.fixture
def said(parser):
    def said(marked):
        result = labelled(marked)
        found = predications_of(moved_to(parser.parse(result.document), result))
        return [f"{e.entity} {e.role} {'not ' * e.is_negated}{e.lemma}" for e in found]

    return said


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Der [Jäger]1 sah das [Kind]2 lange an .", ["1 agent ansehen", "2 patient ansehen"]),
        ("Der [Jäger]1 half dem [Kind]2 .", ["1 agent helfen", "2 patient helfen"]),
        ("Der [Dieb]1 wurde von dem [Wirt]2 gesucht .", ["1 patient suchen", "2 agent suchen"]),
        ("[Er]1 wurde gesucht und gefunden .", ["1 patient suchen", "1 patient finden"]),
        ("[Er]1 ist in die Stadt gegangen .", ["1 agent gehen"]),
        ("[Sie]1 stand auf und flüsterte .", ["1 agent aufstehen", "1 agent flüstern"]),
        ("[Anna]1 und [Karl]2 lachten .", ["1 agent lachen", "2 agent lachen"]),
        ("[Er]1 fürchtete [sich]1 nicht .", ["1 agent not fürchten"]),
        ("[Er]1 begann zu weinen .", ["1 agent beginnen", "1 agent weinen"]),
        ("[Er]1 bat [sie]2 , zu gehen .", ["1 agent bitten", "2 patient bitten"]),
        ("Da lagen [ihre]1 Körbe .", ["1 possession Korb"]),
        ("Man hörte die Stimme des [Jägers]1 .", ["1 possession Stimme"]),
        ("[Er]1 hatte kein Geld .", ["1 possession not Geld"]),
        ("[Sie]1 war klug und fleißig .", ["1 attribute klug", "1 attribute fleißig"]),
        ("[Er]1 war ein Schneider .", ["1 attribute Schneider"]),
        ("Da kam der alte [Jäger]1 .", ["1 agent kommen", "1 attribute alt"]),
    ],
)
def test_what_is_said_of_a_character(said, marked, expected):
    assert said(marked) == expected


def test_a_corpus_without_trees_is_parsed_by_convert_and_refused_by_render(run):
    code, output, _ = run("convert", SAMPLE_LABELS, "--format", "profiles")
    table = list(csv.DictReader(io.StringIO(output), delimiter=";"))
    assert code == 0
    assert {row["role"] for row in table} == {"agent", "patient", "possession", "attribute"}
    assert all(row["word"] in row["passage"] and row["name"] for row in table)
    with pytest.raises(HybridcorefError, match="need dependency trees"):
        render(labelled("[Anna]1 kam ."), "profiles")
