import json
import logging
from dataclasses import replace

import pytest

from hybridcoref.characters.cast import Cast
from hybridcoref.characters.cast_file import read_cast
from hybridcoref.core.choices import SYSTEMS
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Link, Quote
from hybridcoref.german.lexicon import bundled_lexicon
from tests.helpers import TALE, labelled

STORY = (
    "[Anna]1 kam . Das [Mädchen]1 nahm [seinen]1 Hut , und [sie]1 ging . [Eva]2 sah [Anna]1 , "
    "und [sie]1 blieb . Der [Wind]3 blies , [er]3 war kalt . Ein Kind lief zum [Förster]4 ."
)
TALK = (
    "[Karl]1 traf [Otto]2 und [Emil]3 . „ [Ich]1 sehe [dich]2 “ , sagte der [Mann]1 , "
    "„ und [mein]1 Hund auch . “ Es regnete . Komm her , rief [Otto]2 ."
)


@pytest.fixture
def corrected(write, caplog):
    def apply(cast, result=None):
        result = result or labelled(STORY)
        with caplog.at_level(logging.WARNING, "hybridcoref"):
            casting = Cast(write("c.yaml", cast), bundled_lexicon()).on(result.document, False)
            return casting.applied(result)

    return apply


@pytest.fixture
def talk():
    return replace(labelled(TALK), quotes=[Quote(6, 10, 1, 2), Quote(16, 22, 1, 2)])


def people(result):
    return {each.name: " ".join(m.text for m in each.mentions) for each in result.entities}


def roles(result):
    names = {each.id: each.name for each in result.entities}
    return [(names.get(each.speaker), names.get(each.addressee)) for each in result.quotes]


def test_a_mention_takes_its_own_pronouns_along(corrected):
    found = people(corrected('- {name: Eva, mentions: ["Das [Mädchen] nahm"]}'))
    assert (found["Eva"], found["Anna"]) == ("Mädchen seinen sie Eva", "Anna Anna sie")


def test_an_exact_entry_takes_nothing_along_and_sets_nothing_aside(corrected):
    cast = '- {label: Eva, gender: f, exact: true, chains: "[Wind]", mentions: "[Mädchen]"}'
    result = corrected(cast)
    assert result.entity_of[result.mentions[1]].name == "Eva"
    assert [m.text for m in result.entity_of[result.mentions[1]].mentions] == [
        "Mädchen",
        "Wind",
        "er",
    ]


def test_links_say_what_hangs_on_it(corrected):
    story = labelled(STORY)
    anna, girl, his, she, *_ = story.mentions
    links = [Link(a, b, "test", 0.9) for a, b in [(girl, anna), (his, girl), (she, anna)]]
    result = corrected('- {name: Eva, mentions: "[Mädchen]"}', replace(story, links=links))
    assert people(result)["Eva"] == "Mädchen seinen Eva"
    kept = [(link.mention.text, link.antecedent.text, link.source) for link in result.links]
    assert sorted(kept) == [
        ("Mädchen", "Eva", "cast"),
        ("seinen", "Mädchen", "test"),
        ("sie", "Anna", "test"),
    ]


def test_a_place_of_its_own_holds_a_pronoun_back(corrected):
    cast = '- {name: Eva, mentions: "[Mädchen]"}\n- {name: Anna, mentions: "[sie] ging"}'
    assert people(corrected(cast))["Eva"] == "Mädchen seinen Eva"


def test_a_pronoun_of_the_other_gender_stays(corrected):
    found = people(corrected('- {name: Eva, gender: f, mentions: "[Wind]"}'))
    assert (found["Eva"], found["er"]) == ("Eva Wind", "er")


def test_a_place_beats_an_alias(corrected):
    found = people(corrected('- Anna\n- {name: Eva, mentions: "sah [Anna]"}'))
    assert found["Eva"] == "Eva Anna sie"


def test_chains_join_and_a_label_takes_nothing(corrected, caplog):
    found = people(corrected('- {label: Anna, chains: ["[Eva]", "[er] war"]}\n'))
    assert (found["Anna"], len(found), caplog.text) == ("Eva Wind er", 2, "")


def test_a_missed_mention_is_marked(corrected):
    assert people(corrected('- {name: Eva, mentions: "Ein [Kind]"}'))["Eva"] == "Eva Kind"
    assert people(corrected('- {label: Tim, mentions: "Ein [Kind]"}'))["Tim"] == "Kind"


def test_other_boundaries_mean_the_same_mention_unless_it_is_unmarked(corrected):
    cast = '- {label: Rolf, mentions: "[zum Förster]"}\n'
    assert people(corrected(cast))["Rolf"] == "Förster"
    cast += '- {character: false, mentions: "[Förster]"}'
    found = people(corrected(cast))
    assert (found["Rolf"], "Förster" in found) == ("zum Förster", False)


@pytest.mark.parametrize(
    ("entry", "lost"),
    [
        ("name: Wind", ["Wind", "er"]),
        ('chains: "[er] war"', ["Wind", "er"]),
        ('mentions: "[Wind]"', ["Wind"]),
        ("name: Mädchen", ["Mädchen"]),
    ],
)
def test_what_is_no_character_goes(corrected, caplog, entry, lost):
    left = corrected(f"- {{{entry}, character: false}}").mentions
    assert [each.text for each in labelled(STORY).mentions if each not in left] == lost
    assert caplog.text == ""


@pytest.mark.parametrize(
    "place",
    ['speeches: "Ich sehe"', 'speeches: "»ich [sehe]"', 'mentions: "[Mann]"', 'mentions: "[Ich]"'],
)
def test_a_speech_goes_with_its_ich_and_its_second_half(corrected, talk, place):
    result = corrected(f"- {{name: Emil, {place}}}", talk)
    assert roles(result) == [("Emil", "Otto")] * 2
    assert people(result)["Emil"].replace(" Mann", "") == "Emil Ich mein"


def test_an_addressee_takes_the_du(corrected, talk):
    result = corrected('- {name: Emil, spoken-to: "Ich sehe"}', talk)
    assert (roles(result), people(result)["Emil"]) == ([("Karl", "Emil")] * 2, "Emil dich")


def test_a_missed_speech_is_marked(corrected, talk):
    result = corrected('- {name: Otto, speeches: "[Komm her], rief"}', talk)
    assert result.quotes[2] == Quote(26, 27, 2, None)


@pytest.mark.parametrize(
    "passage", ["das [MÄDCHEN]\\nnahm", "Das [Maedchen] nahm ſeinen Hut", "kam! Das [Mäd-\\nchen]"]
)
def test_a_place_outlasts_another_edition(corrected, passage):
    assert people(corrected(f'- {{label: X, mentions: "{passage}"}}'))["X"] == "Mädchen seinen sie"


def test_punctuation_settles_a_tie(corrected):
    assert people(corrected('- {label: X, mentions: "[Anna],"}'))["X"] == "Anna sie"


@pytest.mark.parametrize(
    ("place", "warning"),
    [
        ('mentions: "und [sie]"', "line 3: 'und [sie]' stands 2 times in test"),
        ('mentions: "Das [Mäd]"', "line 3: no passage in test matches 'Das [Mäd]'"),
        ('speeches: "Anna kam"', "line 3: no speech in test matches 'Anna kam'"),
        ('mentions: "[Eva] sah"', "line 3: '[Eva] sah' is given away in line 1 too"),
    ],
)
def test_a_place_that_is_not_one_is_reported(corrected, caplog, place, warning):
    result = corrected(f'- {{name: Eva, mentions: "[Eva]"}}\n- name: Anna\n  {place}')
    assert warning in caplog.text
    assert people(result) == people(labelled(STORY))


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("mentions: das Mädchen", "needs one pair of brackets"),
        ('mentions: "[a] und [b]"', "needs one pair of brackets"),
        ("mentions: [[Mädchen]]", "straight double quotes"),
        ('mentions: "sagte [,] er"', "marks no word"),
        ('aliases: "das [Kind]"', "put it under mentions"),
        ("character: vielleicht", "unknown value"),
    ],
)
def test_a_wrong_place_is_refused(write, key, cause):
    with pytest.raises(InputError, match=f"line [12]: .*{cause}"):
        read_cast(write("c.yaml", f"- name: Eva\n  {key}"))


# Wrong on purpose: no system would do this by itself.
CAST = """
- name: Müllerin
  mentions: ["traf er einen [Jäger]", "seine [Axt]"]
  speeches: ["Ich hole Holz"]
- character: false
  mentions: ["Der [Sohn] hieß"]
"""


def check(output):
    saved = json.loads(output)
    (miller,) = (each for each in saved["entities"] if each["name"] == "Müllerin")
    starts = {mention["start"] for mention in miller["mentions"]}
    assert {TALE.index(words) for words in ("Jäger", "Axt", "Ich hole", "meine")} <= starts
    assert saved["quotes"][-1]["speaker"] == miller["id"]
    marked = {mention["start"] for each in saved["entities"] for mention in each["mentions"]}
    assert TALE.index("Sohn hieß") not in marked


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_obeys_places(run, write, system):
    options = ("--cast", write("my.cast.yaml", CAST), "--system", system, "--format", "json")
    code, output, log = run("resolve", write("a.txt", TALE), *options)
    assert (code, log) == (0, "")
    check(output)


@pytest.mark.parametrize("saved", ["a.json", "a.conllu"])
def test_convert_applies_a_cast(run, write, tmp_path, saved):
    run("resolve", write("a.txt", TALE), "--system", "sieves", "-o", tmp_path / saved)
    cast = write("my.cast.yaml", CAST)
    code, output, log = run("convert", tmp_path / saved, "--cast", cast, "--format", "json")
    assert (code, "cast" in log) == (0, False)
    check(output)
    assert run("convert", tmp_path / saved, "--cast", cast, "-o", cast)[0] == 2


def test_a_second_cast_keeps_the_names_of_the_first(corrected):
    first = corrected('- {label: Sturm, chains: "[Wind]"}')
    assert people(corrected('- {name: Eva, mentions: "[Kind]"}', first))["Sturm"] == "Wind er"
