from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.german.naming import named_entities
from hybridcoref.io.rendering import render
from tests.helpers import labelled


def second_sentence(marked, **changes):
    text = render(replace(labelled(f"{marked} ."), **changes), "resolved")
    return text.partition(" . ")[2].removesuffix(" .\n")


@pytest.mark.parametrize(
    ("who", "forms"),
    [
        ("[Hänsel]1", "Hänsel|Hänsel|Hänsel|Hänsels Mutter"),
        ("[Hans]1", "Hans|Hans|Hans|Hans' Mutter"),
        ("[Herr Holm]1", "Herr Holm|Herrn Holm|Herrn Holm|Herrn Holms Mutter"),
        ("[Gott]1", "Gott|Gott|Gott|Gottes Mutter"),
        ("Ein [König]1", "Der König|dem König|den König|die Mutter des Königs"),
        ("Ein [Graf]1", "Der Graf|dem Grafen|den Grafen|die Mutter des Grafen"),
        ("Der [Alte]1", "Der Alte|dem Alten|den Alten|die Mutter des Alten"),
        (
            "Der [Fürst von Ried]1",
            "Der Fürst von Ried|dem Fürsten von Ried|den Fürsten von Ried"
            "|die Mutter des Fürsten von Ried",
        ),
    ],
)
def test_a_name_takes_the_case_of_the_pronoun(who, forms):
    sentence = "{} kam , man half {} , sah {} und rief {}"
    pronouns = sentence.format("[Er]1", "[ihm]1", "[ihn]1", "[seine]1 Mutter")
    assert second_sentence(f"{who} schlief . {pronouns}") == sentence.format(*forms.split("|"))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Seine]1 alten Eltern kamen", "Hänsels alte Eltern kamen"),
        ("Mit [seinem]1 alten , grauen Esel", "Mit Hänsels altem , grauem Esel"),
        ("Zu [seiner]1 sehr alten Mutter", "Zu Hänsels sehr alter Mutter"),
        ("[Sein]1 kleines Haus", "Hänsels kleines Haus"),
        ("[Seine]1 beiden Hunde", "Hänsels beide Hunde"),
        ("[Seine]1 drei Hunde", "Hänsels drei Hunde"),
        ("Das Haus [seiner]1 Mutter", "Das Haus der Mutter Hänsels"),
        ("Wegen [seines]1 alten Vaters", "Wegen des alten Vaters Hänsels"),
        ("In [seines]1 Vaters Haus", "In Hänsels Vaters Haus"),
        ("Mit [seiner]1 Geliebten", "Mit der Geliebten Hänsels"),
        ("[Sein]1 Verteidiger", "Hänsels Verteidiger"),
    ],
)
def test_the_phrase_around_a_possessive_stays_german(marked, expected):
    assert second_sentence(f"[Hänsel]1 schlief . {marked}") == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ihr]1 Vater kam", "Der Vater der Hexe kam"),
        ("Man sah [ihr]1 kleines Haus", "Man sah das kleine Haus der Hexe"),
        ("Man sah [ihr]1 Dach und das Dach", "Man sah das Dach der Hexe und das Dach"),
        ("Man sah [ihr]1 Dach", "Man sah der Hexe Dach"),
        ("Da kam [ihr]1 Bruder Hans", "Da kam der Hexe Bruder Hans"),
        ("Man half [ihr]1", "Man half der Hexe"),
        ("Man gab [ihr]1 gute Worte", "Man gab der Hexe gute Worte"),
        ("Da half [ihr]1 Hans", "Da half der Hexe Hans"),
        ("Man brachte zu [ihr]1 Brot", "Man brachte zu der Hexe Brot"),
    ],
)
def test_ihr_is_a_possessive_or_a_dative(marked, expected):
    assert second_sentence(f"Eine [Hexe]1 schlief . {marked}") == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Die [Kinder]1 kamen . Man half [ihnen]1", "Man half den Kindern"),
        ("[Anna]1 und [Karl]2 kamen . [Sie]3 aßen , [sie]3 tranken", "Anna und Karl aßen"),
        ("[Grethel]1 kam . [Es]1 nahm [sein]1 Brot", "Grethel nahm Grethels Brot"),
        (
            "Der alte [König]1 rief den jungen [König]2 . Man half [ihm]2",
            "Man half dem jungen König",
        ),
        (
            "Der [Schneider]1 , der [Schneider]1 , das [Schneiderlein]1 kam . Man sah [es]1",
            "Man sah das Schneiderlein",
        ),
    ],
)
def test_groups_neuters_and_namesakes(marked, expected):
    assert second_sentence(marked).startswith(expected)


@pytest.mark.parametrize(
    "marked",
    [
        "[Hans]1 kam . [Ich]1 bin müde , [du]1 weißt es",
        "[Hans]1 kam . Ein Mann , [der]1 [sich]1 freute",
        "[Anna]1 kam . Kommen [Sie]1 mit [Ihrem]1 Hund",
        "[Hans]1 kam . Da sah [ers]1 und [er's]1",
        "[Hans]1 kam . Es war der [seine]1",
        "[Anna]1 kam . Es war [ihr]1 letztes",
        "[Hans]1 kam . Man sah [seine]1 von der Sonne gebräunten Hände",
        "[Hans]1 kam . Man hörte diese [seine]1 Worte",
        "Der [König]1 kam . [Seine]1 Majestät schlief",
        "Das [Volk]1 kam . [Sie]1 riefen",
        "Die [Kinder]1 kamen . Was habt [ihr]1",
        "[Er]1 kam . [Er]1 ging",
        "Man lebte wie ein [König]1 . Dann kam [er]2",
    ],
)
def test_a_pronoun_stays_where_a_name_would_break_the_sentence(marked):
    result = labelled(marked)
    assert render(result, "resolved") == result.document.text + "\n"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Sie]1 hieß [Lene]1 und [sie]1 war klug", "Sie hieß Lene und Lene war klug"),
        ("Man nannte [sie]1 [Lene]1 , rief [sie]1", "Man nannte sie Lene , rief Lene"),
        ("[Lene]1 hieß [sie]1", "Lene hieß sie"),
        ("Man hieß [sie]1 kommen", "Man hieß Lene kommen"),
        ("[Er]2 war ein armer Schneider", "Er war ein armer Schneider"),
        ("[Er]2 war ein armer Teufel", "Der Schneider war ein armer Teufel"),
    ],
)
def test_a_pronoun_stays_where_its_clause_gives_the_name(marked, expected):
    assert second_sentence(f"[Lene]1 sah einen [Schneider]2 . {marked}") == expected


def test_a_form_of_address_stays_in_speech():
    story = (
        "[Anna]1 kam . „ [Sie]1 sind müde , könnt [ihr]2 nicht ruhen “ , sagte [sie]2 , die [Magd]2"
    )
    resolved = second_sentence(story, quotes=[Quote(3, 12, 2, 1)])
    assert resolved == "„ Sie sind müde , könnt ihr nicht ruhen “ , sagte die Magd , die Magd"


def test_a_pronoun_after_a_heading_is_no_form_of_address():
    result = labelled("[Hans]1 kam . Zweites Kapitel [Er]1 ging")
    document = replace(result.document, sentences=[range(3), range(3, 5), range(5, 7)])
    assert render(replace(result, document=document), "resolved").endswith("Kapitel Hans ging\n")


def test_nested_mentions():
    story = (
        "[Hänsel]1 kam . [[Seine]1 Mutter]2 sah [den Hund [[seines]1 Vaters]3]4 , und [sie]2 rief"
    )
    assert second_sentence(story) == (
        "Hänsels Mutter sah den Hund des Vaters Hänsels , und die Mutter rief"
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Ruprecht", "Ruprecht"),
        ("Jäger", "dem Jäger"),
        ("der böse Jäger", "dem bösen Jäger"),
        ("Der Fremde", "dem Fremden"),
    ],
)
def test_a_name_from_a_cast_is_declined(name, expected):
    story = "Ein [Mann]1 kam . Man half [ihm]1"
    entity = replace(labelled(story).entities[0], name=name, gender="masculine")
    assert second_sentence(story, entities=[entity]) == f"Man half {expected}"


def test_several_texts_follow_each_other():
    results = [labelled("[Anna]1 kam , [sie]1 ging ."), labelled("Es regnet .")]
    assert render(results, "resolved") == "Anna kam , Anna ging .\nEs regnet .\n"


WORDS = (
    "Anna König er sie ihr ihm seine seines ihrem alte der und O von Herr wer , . „ “ 3 🙂".split()
)


@given(st.data())
def test_any_mentions_leave_the_other_words_in_their_order(data):
    words = data.draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=14))
    document = labelled(" ".join(words)).document
    span = st.tuples(st.integers(0, len(words) - 1), st.sampled_from([0, 0, 1, 3]))
    spans = {
        (first, min(first + more, len(words) - 1)) for first, more in data.draw(st.lists(span))
    }
    groups = [[], [], []]
    for first, last in sorted(spans):
        groups[data.draw(st.integers(0, 2))].append(Mention(document, first, last))
    resolved = iter(render(Resolution(document, named_entities(groups)), "resolved").split())
    fixed = [word for word in words if not word.startswith(("er", "s", "ih", "alt"))]
    assert all(word in resolved for word in fixed)
