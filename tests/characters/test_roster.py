import json
from dataclasses import replace

import pytest

from hybridcoref import read_results, render
from hybridcoref.characters.roster import numbered, roster_of
from hybridcoref.characters.speeches import speeches_of
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Quote, Resolution
from hybridcoref.formats.labels import moved_to
from hybridcoref.io import read_labelled
from tests.helpers import labelled


def labels(marked):
    return [figure.label for figure in roster_of(labelled(marked))]


def only(marked):
    [figure] = roster_of(labelled(marked))
    return figure


def test_the_most_mentioned_comes_first_under_its_name_with_its_aliases():
    first, second = roster_of(
        labelled("Die [Magd]1 rief ihren [Bruder]2 . [Konrad]2 kam , und [er]2 lachte .")
    )
    assert (first.label, first.aliases, first.gender) == ("Konrad", ("Bruder",), "male")
    assert (second.label, second.aliases, second.gender) == ("Magd", (), "female")


@pytest.mark.parametrize(
    ("marked", "label"),
    [
        ("Das Schloss des [Königs]1 brannte .", "König"),
        ("Man gab es dem [Grafen]1 .", "Graf"),
        ("Man gab es den [Kindern]1 .", "Kinder"),
        ("Man half dem [Alten]1 , und [er]1 dankte .", "der Alte"),
        ("Da sprach die [jüngste]1 .", "die jüngste"),
        ("Da sprach der [Verteidiger]1 .", "Verteidiger"),
        ("Man las [Wielands]1 Verse .", "Wieland"),
        ("Man gab [Hans]1 Brot .", "Hans"),
        ("Man las im [Tacitus]1 Sätze .", "Tacitus"),
        ("Man rief [Herrn von Berg]1 .", "Herr von Berg"),
        ("[Anna]1 kam . [Anna Holm]1 ging . [Annas]1 Hut blieb .", "Anna Holm"),
        ("Die [Magd]1 kam . Die [Magd]1 ging . Ei , [Frau Mutter]1 !", "Magd"),
        ("Als [Konrad]1 kam , war der [Knabe]1 müde .", "Konrad"),
        ("[O Mutter]1 , komm .", "Mutter"),
        ("[Der Haus - und Hofmeister]1 kam .", "Hofmeister"),
        ("[Die Küchen- , Stall- oder Hausmagd]1 kam .", "Hausmagd"),
        ("[Ich]1 ging , und [mir]1 war kalt .", "ich"),
    ],
)
def test_a_label_is_in_the_nominative(marked, label):
    assert only(marked).label == label


@pytest.mark.parametrize(
    ("marked", "kind", "gender"),
    [
        ("Der [Räuber]1 schlief .", "individual", "male"),
        ("Die [Räuber]1 schliefen .", "group", "male"),
        ("Die [Schwestern]1 schliefen .", "group", "female"),
        ("Das [Volk]1 schlief .", "group", None),
        ("Die [Verwandtschaft]1 schlief .", "group", None),
        ("Die [Gaukler]1 schliefen , und [sie]1 träumten .", "group", None),
        ("Das [Mädchen]1 schlief , und [es]1 träumte .", "individual", "female"),
        ("Das [Kind]1 schlief in [seinem]1 Bett .", "individual", None),
        ("Die [Gräfinn]1 schlief .", "individual", "female"),
        ("Dann gingen [sie]1 heim , und [sie]1 waren müde .", "group", None),
        ("Dann ging [sie]1 heim , und [sie]1 war müde .", "individual", "female"),
        ("Er gab den [Armen]1 Brot , und [sie]1 aßen .", "group", None),
    ],
)
def test_individuals_and_groups_and_their_gender(marked, kind, gender):
    figure = only(marked)
    assert (figure.kind, figure.gender) == (kind, gender)


@pytest.mark.parametrize(
    "rest",
    [
        "lebte wie ein [König]2 .",
        "lebte wie ein [König]2 , [der]2 [sein]2 Reich liebt .",
        "ging als [Bettler]2 .",
        "kam , und kein [Mensch]2 sah es .",
        "sprach , [wer]2 suche , [der]2 finde .",
        "gab [jedem]2 [seinen]2 Teil .",
    ],
)
def test_comparisons_and_generalities_are_no_characters(rest):
    assert labels(f"[Konrad]1 {rest}") == ["Konrad"]


def test_als_and_wie_also_open_clauses():
    assert labels("Als der [König]1 kam , sah man , wie die [Magd]2 lief .") == ["König", "Magd"]


def test_two_nameless_kings_get_two_labels():
    assert labels("Ein [König]1 schlug einen [König]2 , und [er]2 floh .") == ["König", "König (2)"]
    assert labels("Der alte [König]1 rief den jungen [König]2 .") == ["alter König", "junger König"]


def test_the_hero_needs_no_epithet_beside_a_passing_namesake():
    story = "Die arme [Braut]1 kam . " + "[Sie]1 sang . " * 8 + "Eine reiche [Braut]2 ging ."
    assert labels(story) == ["Braut", "reiche Braut"]


def test_the_rank_goes_by_the_length_of_the_text():
    def ranks(times):
        story = "[Anna]1 sang . " * times + "[Karl]2 kam . " * 6 + "Ein [Bote]3 ging ."
        return [figure.rank for figure in roster_of(labelled(story))]

    assert ranks(10) == ["main", "main", "passing"]
    assert ranks(200) == ["main", "minor", "passing"]


def test_a_chain_of_pronouns_is_no_main_character_but_the_narrator_is():
    figures = roster_of(labelled("[Ich]1 rief , [er]2 kam . " * 5))
    assert [(f.label, f.rank) for f in figures] == [("ich", "main"), ("er", "minor")]


def test_numbers_pass_over_a_name_that_has_one():
    assert numbered(["a", "a (2)", "a", "a"]) == ["a", "a (2)", "a (3)", "a (4)"]


def test_a_couple_is_named_after_its_members():
    story = "[Anna]1 und [Konrad]2 gingen heim . Dort aßen [sie]3 , bis [sie]3 satt waren ."
    assert labels(story) == ["Anna und Konrad", "Anna", "Konrad"]


def members(marked, parser=None):
    result = labelled(marked)
    if parser:
        result = moved_to(parser.parse(result.document), result)
    return [[each.label for each in f.members] for f in roster_of(result) if f.members]


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ("[Anna]1 und [Karl]2 kamen . Dann assen [sie]9 .", "Anna Karl"),
        ("[Anna]1 , [Eva]3 und [Karl]2 kamen . Dann assen [sie]9 .", "Anna Eva Karl"),
        ("[Anna]1 und [ihr]1 [Bruder]2 kamen . Dann assen [sie]9 .", "Anna Bruder"),
        ("[Anna]1 traf [Karl]2 . Die [beiden]9 lachten .", "Anna Karl"),
        ("[Otto]1 traf [Karl]2 . Die beiden [Männer]9 lachten .", "Otto Karl"),
        ("[Eva]3 rief die [Brüder]9 [Otto]1 und [Karl]2 .", "Otto Karl"),
        ("[Karl]2 und [ich]1 kamen . [Ich]1 fror , als [wir]9 assen .", "Karl ich"),
        ("[[Die Magd]1 und [der Knecht]2]9 kamen . [Sie]9 assen .", "Magd Knecht"),
        ("[Anna]1 und [Karl]2 kamen . Die [Räuber]9 lachten .", ""),
        ("[Anna]1 traf [Karl]2 . Da kamen zwei [Räuber]9 .", ""),
        ("[Anna]1 traf [Karl]2 und [Eva]3 sah zu . Die vier [Gäste]9 lachten .", ""),
        ("[Anna]1 sah [Karl]2 bei [Eva]3 . Die [beiden]9 lachten .", ""),
    ],
)
def test_a_group_knows_its_members_where_the_text_gives_them(parser, story, expected):
    assert members(story) == members(story, parser) == ([expected.split()] if expected else [])


def test_members_are_in_json_and_the_table():
    result = labelled("[Anna]1 und [Karl]2 kamen . Die [beiden]3 assen .")
    entities = json.loads(render(result, "json"))["entities"]
    assert [entity.get("members") for entity in entities] == [None, None, [1, 2]]
    row = render(result, "characters").splitlines()[-1]
    assert row.startswith("test;3;Anna und Karl;") and row.endswith(";1 | 2;Anna | Karl")


@pytest.mark.parametrize(
    ("story", "label"),
    [
        ("[Anna]1 sang . " * 30 + "[Anna Holm]1 ging .", "Anna Holm"),
        ("[Holm]1 sang . " * 30 + "[Karl]1 kam . [Karl Holm]1 ging .", "Karl Holm"),
        ("[Holm]1 sang . " * 30 + "[Karl Holm]1 ging .", "Holm"),
        ("[Anna]1 sang . " * 30 + "[Fräulein Anna]1 ging .", "Anna"),
        ("[Doktor Holm]1 kam . " * 3 + "Ja , [Herr Doktor Holm]1 .", "Doktor Holm"),
        ("[Ick]1 kam , und [ick]1 ging . " * 3 + "[Frau Holm]1 ass . " * 2, "Frau Holm"),
        ("Der [Lehrer]1 kam . " * 3 + "Ja , [Herr Lehrer]1 . " * 2, "Lehrer"),
        ("Der [Jochem]1 kam . " * 6 + "[Jochem]1 ging . " * 2 + "Der [Mann]1 ass . " * 9, "Jochem"),
    ],
)
def test_a_character_has_its_fullest_name(story, label):
    assert only(story).label == label


def test_resolved_text_has_the_usual_name_and_not_the_rare_full_one():
    story = labelled("[Anna Holm]1 kam . " + "[Anna]1 sang . " * 30 + "Dann ging [sie]1 .")
    assert render(story, "resolved").endswith("Dann ging Anna .\n")


def test_aliases_are_a_characters_own_and_the_commonest_comes_first():
    own = "[Anna]1 sang . " * 100 + "Die [Magd]1 kam . " * 3 + "Die [Braut]1 kam . " * 4
    strays = "Der [Vater]1 kam . Die [Gäste]1 kamen . Die [Tante]1 kam . [Frau Berg]1 kam . " * 2
    anna, _ = roster_of(labelled(own + strays + "Die [Tante]2 ging . " * 3))
    assert anna.aliases == ("Braut", "Magd")


@pytest.mark.parametrize(
    ("story", "gender"),
    [
        ("[Gerda Winkler]1 betrat den Laden . [Sie]1 kaufte Brot .", "female"),
        ("[Anna Müller]1 betrat den Laden .", "female"),
        ("[Anna Müller]1 kam . [Er]1 ass , und [sie]1 trank , bis [er]1 ging .", "female"),
        (
            "[Leni]1 hob [seinen]1 Hut . Man half dem [Leni]1 . " * 9
            + "Das [Mädchen]1 kam , und [es]1 ass .",
            "female",
        ),
        ("[Mrs. Roberts]1 betrat den Laden .", "female"),
        ("[Miß Thomas]1 betrat den Laden .", "female"),
        ("[Ravenhagen]1 kam . " * 3 + "Da lachte [er]1 .", "male"),
        ("[Jochen Kaminski]1 betrat den Laden . [Er]1 kaufte Brot .", "male"),
    ],
)
def test_gender_follows_the_first_name_and_the_pronouns(parser, story, gender):
    result = labelled(story)
    parsed = moved_to(parser.parse(result.document), result)
    assert [roster_of(each)[0].gender for each in (result, parsed)] == [gender, gender]


@pytest.mark.parametrize(("pronoun", "kind"), [("ihnen", "group"), ("Ihnen", "individual")])
def test_plural_pronouns_outweigh_the_article_of_a_name(parser, pronoun, kind):
    story = labelled("Dort stand die [Tumak]1 . " * 8 + f"Man half [{pronoun}]1 . " * 3)
    (figure,) = roster_of(moved_to(parser.parse(story.document), story))
    assert figure.kind == kind


def test_a_given_name_and_gender_are_kept():
    result = labelled("Das [Kind]1 schlief . Ein [Kind]2 weinte , [es]2 fror .")
    entities = [replace(result.entities[0], name="Kind", gender="feminine"), result.entities[1]]
    figures = roster_of(replace(result, entities=entities))
    assert [(f.label, f.gender) for f in figures] == [("Kind (2)", None), ("Kind", "female")]


def test_things_are_left_out_where_they_are_entities():
    story = "[Der Wirt]1 brachte [den Krug]2 , und [er]2 zerbrach auf [dem Tisch]3 ."
    assert labels(story) == ["Wirt"]


def test_a_text_without_entities_has_no_characters():
    assert roster_of(Resolution(labelled("Es regnet .").document)) == []


@pytest.fixture
def play():
    result = labelled(
        "[WIRT]1 . Wer klopft ? [GAST]2 . [Ich]2 bin [Konrad]2 . Er klopft . Öffne [du]1 . "
        "[WIRT]1 . Komm , [Konrad]2 ."
    )
    speakers = ["wirt"] * 5 + ["gast"] * 6 + ["_stage"] * 3 + ["gast"] * 3 + ["wirt"] * 6
    document = replace(result.document, speakers=speakers)
    return replace(result, document=document)


def test_a_play_names_its_characters_by_their_headings_and_counts_whole_turns(play):
    assert [(f.label, f.speeches) for f in roster_of(play)] == [("Gast", 1), ("Wirt", 2)]
    assert speeches_of(play) == [Quote(2, 4, 1, 2), Quote(7, 16, 2, 1), Quote(19, 22, 1, 2)]


def test_turns_that_a_resolver_has_among_its_quotes_count_once(play):
    quotes = [Quote(2, 4, 1, None), Quote(7, 10, 2, 1), Quote(14, 16, 2, 1), Quote(19, 22)]
    speeches = speeches_of(replace(play, quotes=quotes))
    assert speeches == [Quote(2, 4, 1, None), Quote(7, 16, 2, 1), Quote(19, 22, 1, 2)]


def test_labels_differ_in_every_tale_of_a_corpus(data):
    for tale in read_labelled(data / "grimm/dev"):
        found = [figure.label for figure in roster_of(tale)]
        assert found and all(found) and len(set(found)) == len(found)


@pytest.mark.parametrize(
    ("speakers", "expected"),
    [
        (("Anna", "Bruno"), [("Anna", "female"), ("Bruno", "male")]),
        (("anna_holm", "Herr_Berg"), [("Anna Holm", "female"), ("Herr Berg", "male")]),
        (("SPK1", "SPK2"), [("SPK1", None), ("Konrad", "male")]),
    ],
)
def test_a_transcripts_speakers_have_the_names_that_it_gives(speakers, expected):
    result = labelled("Hier wohne [ich]1 mit [mir]1 . Und [ich]2 bin [Konrad]2 .")
    document = replace(result.document, speakers=[speakers[0]] * 6 + [speakers[1]] * 5)
    figures = roster_of(replace(result, document=document))
    assert [(figure.label, figure.gender) for figure in figures] == expected


def test_a_saved_result_knows_which_names_were_given(write):
    result = labelled("Ein [König]1 kam , [er]1 aß . Ein [König]2 ging .")
    entities = [result.entities[0], replace(result.entities[1], default_name=None)]
    [saved] = read_results(write("a.json", render(replace(result, entities=entities), "json")))
    assert [figure.label for figure in roster_of(saved)] == ["König (2)", "König"]


def test_a_users_word_lists_reach_tables_and_resolved_text_from_a_saved_result(run, write):
    rules = write(
        "rules.yaml",
        "lists: {men: Oger, women: [Trulle], female-names: Kim}\nwords: {Toni: {gender: feminine}}",
    )
    text = write("a.txt", "Kim schlief. Toni lachte. Das Haus des Ogers brannte, und er floh.")
    command = ("resolve", text, "--system", "sieves", "--rules", rules, "--format")
    saved = write("saved.json", run(*command, "json")[1])
    rules.unlink()
    figures = roster_of(read_results(saved)[0])
    assert {each.label: each.gender for each in figures} == {
        "Oger": "male",
        "Kim": "female",
        "Toni": "female",
    }
    assert "und der Oger floh" in run("convert", saved, "--format", "resolved")[1]


@pytest.mark.parametrize("lexicon", ["Oger", {"lists": {"men": 1}}, {"words": {"Kim": "x"}}])
def test_garbled_word_lists_in_a_result_are_refused(lexicon):
    with pytest.raises(HybridcorefError, match="lexicon is not as it was saved"):
        roster_of(replace(labelled("[Kim]1 kam ."), provenance={"lexicon": lexicon}))
