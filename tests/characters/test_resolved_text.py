from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridcoref.core.resolution import Link, Mention, Quote, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.formats.labels import moved_to
from hybridcoref.formats.token_files import DocumentAssembler
from hybridcoref.io import render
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


def test_a_surname_that_is_also_a_noun_gets_no_article(parser):
    labels = labelled("[Herr von Berg]1 saß am Fenster . Dann rief [er]1 .")
    labels = moved_to(parser.parse(labels.document), labels)
    assert render(labels, "resolved").endswith("Dann rief Herr von Berg .\n")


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
        ("Da kam [ihr]1 Bruder Hans", "Da kam ihr Bruder Hans"),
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


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Die Lindner GmbH]1 wächst . [Sie]1 baut", "Die Lindner GmbH baut"),
        ("[Der Staat]1 spart . Man half [ihm]1", "Man half dem Staat"),
        ("[Der BND]1 schweigt . [Sein]1 Präsident ging", "Der Präsident des BND ging"),
        ("Man traut [der Brücke]1 . [Sie]1 hält", "Die Brücke hält"),
        ("Man dankt [den Ländern]1 . [Sie]1 zahlen", "Die Länder zahlen"),
        (
            "[Die alte Schule]1 weicht [der neuen Schule]2 . [Sie]2 ist groß",
            "Die neue Schule ist groß",
        ),
        ("[Die Ministerin Julia Neumann]1 kam . [Sie]1 sprach", "Julia Neumann sprach"),
    ],
)
def test_where_mentions_are_phrases_things_are_named_too(marked, expected):
    assert second_sentence(marked) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Marie Curie]1 kam , [Curie]1 las . [Sie]1 ging", "Curie ging"),
        ("[Marie Curie]1 sah [Pierre Curie]2 , [Curie]1 las . [Sie]1 ging", "Marie Curie ging"),
        ("[Marie Curie]1 sah [Pierre Curie]2 , [Curie]3 las . [Er]3 ging", "Er ging"),
        ("Da kam [Noémie]1 . [Sie]1 sang", "Noémie sang"),
        ("Da kam [Josef K.]1 an . [Seine]1 Tür stand offen", "Josef K.s Tür stand offen"),
    ],
)
def test_the_name_is_the_shortest_that_is_unique(marked, expected):
    assert second_sentence(marked) == expected


def test_nothing_is_put_into_a_word_that_the_tokeniser_has_parted():
    text = DocumentAssembler()
    for word in ("Der", "Chef", "lobt", "seine", "Mitarbeiter", "*", "innen"):
        text.add(word, space_after=word not in ("Mitarbeiter", "*"))
    document = text.document("test")
    chief = [Mention(document, 1, 1), Mention(document, 3, 3)]
    resolved = render(Resolution(document, named_entities([chief])), "resolved")
    assert resolved == "Der Chef lobt des Chefs Mitarbeiter*innen\n"


def linked(marked, *scores):
    result = labelled(marked)
    pairs = zip(pairwise(result.mentions), scores, strict=True)
    return replace(result, links=[Link(b, a, "test", score) for (a, b), score in pairs])


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (None, "Hans kam , Hans aß , er trank , er ging"),
        (0.5, "Hans kam , Hans aß , Hans trank , Hans ging"),
        (1, "Hans kam , er aß , er trank , er ging"),
    ],
)
def test_a_pronoun_stays_behind_a_doubtful_link(limit, expected):
    result = linked("[Hans]1 kam , [er]1 aß , [er]1 trank , [er]1 ging", 0.9, 0.55, 0.99)
    assert render(result, "resolved", min_confidence=limit) == expected + "\n"


def test_a_sure_noun_stands_in_for_a_doubtful_name_while_it_is_fresh():
    story = "[Lene]1 kam . Das [Mädchen]1 aß {}, [es]1 ging"
    assert render(linked(story.format(""), 0.4, 0.9), "resolved").endswith("das Mädchen ging\n")
    assert render(linked(story.format("und aß " * 60), 0.4, 0.9), "resolved").endswith("es ging\n")


def test_the_limit_is_an_option_of_the_command(run, write):
    saved = write("a.json", render(linked("[Hans]1 kam , [er]1 aß", 0.3), "json"))
    convert = ("convert", saved, "--format", "resolved")
    assert run(*convert)[1] == "Hans kam , er aß\n"
    assert run(*convert, "--min-confidence", 0.2)[1] == "Hans kam , Hans aß\n"
    assert run(*convert, "--min-confidence", 70)[0] == 2


def test_a_singular_noun_does_not_replace_the_subject_of_a_plural_verb(parser):
    labels = labelled("Die [Magd]1 kam . Dann haben [sie]1 gegessen . Dann hat [sie]1 getanzt .")
    resolved = render(moved_to(parser.parse(labels.document), labels), "resolved")
    assert resolved == "Die Magd kam . Dann haben sie gegessen . Dann hat die Magd getanzt .\n"


def test_the_name_of_a_thing_keeps_its_adjective_and_goes_by_its_article(parser):
    labels = labelled(
        "[Die Lindner GmbH]1 zieht nach Kiel . [Sie]1 braucht Platz . "
        "[Die Berliner Polizei]2 warnt . Man glaubt [ihr]2 nicht ."
    )
    resolved = render(moved_to(parser.parse(labels.document), labels), "resolved")
    assert "Die Lindner GmbH braucht" in resolved
    assert "glaubt der Berliner Polizei nicht" in resolved


def test_a_speech_that_opens_with_sie_and_a_plural_verb_may_be_an_address(parser):
    labels = labelled("Die [Lehrer]1 kamen . „ [Sie]1 haben Glück . “ [Sie]1 haben gelacht .")
    labels = moved_to(parser.parse(labels.document), replace(labels, quotes=[Quote(4, 9)]))
    assert render(labels, "resolved").endswith("„ Sie haben Glück . “ Die Lehrer haben gelacht .\n")
