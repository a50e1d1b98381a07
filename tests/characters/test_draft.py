import pytest

from hybridcoref import render
from hybridcoref.characters.cast_file import read_cast
from tests.helpers import TALE, labelled


@pytest.fixture
def draft(write):
    def entries(*texts):
        cast = read_cast(write("draft.yaml", render(map(labelled, texts), "cast")))
        return [(each.name, *each.aliases, each.gender) for each in cast]

    return entries


def test_a_draft_is_read_back_and_never_overwritten(run, write, tmp_path):
    command = ("resolve", write("a.txt", TALE), "--system", "sieves")
    assert run(*command, "-o", tmp_path / "a.cast.yaml")[0] == 0
    konrad = read_cast(tmp_path / "a.cast.yaml")[0]
    assert (konrad.name, konrad.gender) == ("Konrad", "masculine")
    assert "matches" not in run(*command)[2]
    assert "would be overwritten" in run(*command, "-o", tmp_path / "a.cast.yaml")[2]


@pytest.mark.parametrize(
    "text",
    [
        TALE,
        "Am Fluss lagerten die Fischer. Abends flickten sie die Netze, und dann aßen sie. "
        "Die Fischer schliefen früh, denn sie waren müde. Am Morgen fuhren sie hinaus.",
    ],
    ids=["tale", "group"],
)
def test_an_unedited_draft_changes_nothing(run, write, tmp_path, text):
    command = ("resolve", write("a.txt", text), "--system", "sieves", "--format")
    before = [run(*command, format)[1] for format in ("characters", "resolved")]
    cast = write("my.yaml", run(*command, "cast")[1])
    assert read_cast(cast)
    assert [
        run(*command, format, "--cast", cast)[1] for format in ("characters", "resolved")
    ] == before


def test_names_are_those_of_the_list_in_the_nominative(draft):
    story = (
        "Man half dem [Grafen]1 . Des [Grafen]1 Hund kam . Man sah den [Herrn]1 , und [er]1 ging ."
    )
    assert draft(story) == [("Graf", "Herr", "masculine")]


def test_a_group_gets_no_gender(draft):
    assert draft("Die [Brüder]1 kamen , [sie]1 aßen , [sie]1 gingen .") == [("Brüder", None)]


def test_nor_does_one_whose_pronouns_it_would_keep_out(draft):
    story = "Der [Knecht]1 kam , [er]1 aß , [er]1 trank , und [sie]1 ging ."
    assert draft(story) == [("Knecht", None)]


def test_namesakes_keep_their_adjectives(draft):
    story = "Der alte [König]1 rief , [er]1 bat , [er]1 schalt . "
    story += "Der junge [König]2 kam , [er]2 neigte [sich]2 ."
    assert draft(story) == [("der alte König", "masculine"), ("der junge König", "masculine")]


def test_an_alias_that_another_has_too_is_left_out(draft):
    story = (
        "[Konrad]1 kam . Der [Knecht]1 aß . Der [Knecht]1 trank . [Konrad]1 rief einen [Knecht]2 ."
    )
    assert draft(story) == [("Konrad", "masculine")]


def test_an_entry_that_would_take_a_namesake_is_commented_out(draft, write):
    story = "Ein [König]1 kam . Der [König]1 aß , und [er]1 rief einen [König]2 ."
    assert draft(story) == []
    switched_on = render(labelled(story), "cast").replace("# - ", "- ").replace("#   ", "  ")
    assert [each.name for each in read_cast(write("on.yaml", switched_on))] == ["König"]


def test_a_name_stays_where_the_resolver_has_split_some_uses_off(draft):
    story = "Der [Förster]1 kam . " * 3 + "Der [Jäger]1 schoss . Der [Förster]2 ging ."
    assert draft(story) == [("Förster", "Jäger", "masculine")]


def test_a_surname_does_not_take_the_wife(draft):
    story = "[Holm]1 kam . " * 12 + "[Herr Holm]1 ging . [Frau Holm]2 blieb ."
    assert draft(story) == [("Herr Holm", "masculine")]


def test_chapters_share_their_entries(draft):
    chapter = "[Anna]1 kam , und [sie]1 blieb ."
    assert draft(chapter, chapter) == [("Anna", "feminine")]
