"""Correcting in the page, and the files that it saves and opens."""

import json
import random
from dataclasses import replace

import pytest
from selenium.webdriver import Keys

from hybridcoref import read_results, render
from hybridcoref.characters.cast_moves import SPEAKER, Role
from hybridcoref.characters.questions import ENTITY, PASSAGE, WORD, Question
from hybridcoref.characters.roster import roster_of
from hybridcoref.characters.speeches import speeches_of
from hybridcoref.core.resolution import Quote
from hybridcoref.export import reading_page
from hybridcoref.formats.labels import moved_to
from hybridcoref.io import read_labelled
from tests.helpers import labelled

STORY = (
    "[Anna]1 kam 🙂 . Das [Mädchen]1 nahm [ihren]1 Hut , und [sie]1 ging . "
    "[Eva]2 sah [Anna]1 . „ [Ich]2 kenne [dich]1 schon “ , sagte [sie]2 . "
    "Der [Wind]3 blies , [er]3 war kalt . Ein kleines Kind lief zum [Förster]4 . "
    "„ Wer da ? “ rief [Herr Brandt]5 . Der [Wind]3 blies , [er]3 war kalt ."
)
PLAY = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><profileDesc><particDesc><listPerson>
<person xml:id="anna" sex="FEMALE"><persName>Anna</persName></person>
<person xml:id="paul" sex="MALE"><persName>Paul</persName></person>
</listPerson></particDesc></profileDesc></teiHeader><text><body><div type="scene">
<sp who="#anna"><speaker>ANNA.</speaker><p>Ich suche den Müller. <stage>Sie geht zur Tür.</stage>
Hast du ihn gesehen?</p></sp>
<sp who="#paul"><speaker>PAUL.</speaker><p>Nein. Er rief: „Ich komme [bald] wieder.“</p></sp>
<sp who="#anna"><speaker>ANNA.</speaker><p>Dann frage ich seine Frau.</p></sp>
<sp who="#paul"><speaker>PAUL.</speaker><p>Nein.</p></sp>
</div></body></text></TEI>"""
# Each has the key that chooses a mention or speech, and those that correct it.
CORRECTIONS = [
    *(("j", key, Keys.DOWN, Keys.ENTER) for key in "ggG="),
    *(("q", key, Keys.ENTER) for key in "sS"),
    ("j", "g", "Neu", Keys.ENTER),
    ("j", "m", Keys.ENTER, Keys.ENTER),
    ("j", "r", "Vater", Keys.ENTER),
    ("j", "u"),
    ("j", "x"),
]


@pytest.fixture(scope="module")
def story():
    return replace(labelled(STORY), quotes=[Quote(18, 23, 2, 1), Quote(43, 47, 5)])


@pytest.fixture(scope="module")
def html(story):
    return render(story, "html")


def people(page):
    """The mentions in the text, by the name of their character."""
    found = {}
    for name, words in page.each(".text .m", "[node.title, node.textContent]"):
        found[name] = f"{found.get(name, '')} {words}".strip()
    return found


def content(file):
    """What a result says, whatever ids its entities have."""
    (result,) = read_results(file)
    spans = {each.id: [(m.start, m.end) for m in each.mentions] for each in result.entities}
    return (
        sorted(spans.values()),
        sorted((spans[each.entity.id], each.name, each.gender) for each in roster_of(result)),
        *(
            [(q.first, q.last, spans.get(q.speaker), spans.get(q.addressee)) for q in quotes]
            for quotes in (result.quotes, speeches_of(result))
        ),
    )


def overview(page):
    ties = sorted(page.each(".tie", "node.textContent"))
    labels = page.each(".node text:not(.number)", "node.textContent")
    return (
        page.texts(".cast .name, .cast .weight"),
        page.each(".strip path", "node.outerHTML"),
        ties,
        labels,
    )


def test_a_mention_is_given_away_with_its_pronouns_or_alone(page, html):
    page.open(html)
    page.click_text("Mädchen")
    page.press("g", "eva", Keys.ENTER)
    assert people(page)["Eva"] == "Mädchen ihren sie Eva Ich sie"
    assert page.texts(".said") == ["Gave “Mädchen” to Eva, with 2 mentions."]
    page.press("z")
    page.click('[data-do="give"]')
    page.click(".picker label")
    page.click_text("Eva", ".picker [lang]")
    assert people(page)["Eva"] == "Mädchen Eva Ich sie"
    assert page.texts(".why") == ["You have corrected this."]


def test_a_local_chain_goes_to_someone_new(page, html):
    page.open(html)
    page.click_text("sie")
    page.press("G", "Magd", Keys.ENTER)
    assert (people(page)["Magd"], people(page)["Anna"]) == ("Mädchen ihren sie", "Anna Anna dich")
    assert "Magd" in page.texts(".cast .name")


def test_a_speech_takes_its_ich_along_but_no_pronoun_of_another_gender(page, html):
    page.open(html)
    page.press("q", "s", "först", Keys.ENTER)
    assert page.card["Speaker"].endswith("Förster")
    assert people(page)["Förster"] == "Ich Förster"


def test_characters_are_joined_renamed_and_dropped_and_all_is_undone(page, html):
    page.open(html)
    before = people(page), overview(page)
    page.click_text("Förster")
    page.press("=", "brandt", Keys.ENTER, "r", "Förster Brandt", Keys.ENTER)
    page.click_text("Wind")
    page.click('[data-do="drop"]')
    after = people(page)
    assert list(after) == ["Anna", "Eva", "Förster Brandt"]
    assert after["Förster Brandt"] == "Förster Herr Brandt"
    assert page.texts(".totals") == ["2 main characters · 11 mentions"]
    page.press("zzz")
    assert (people(page), overview(page)) == before
    page.press("ZZZ")
    page.reload()
    assert people(page) == after
    page.click('[data-do="undo"]')
    assert "Wind" in people(page)


def test_words_are_marked_by_mouse_or_keys_and_unmarked(page, html):
    page.open(html)
    page.driver.execute_script("find('leines Kin')")
    page.click('[data-do="mark"]')
    page.press("Kind", Keys.ENTER)
    assert page.texts(".current") == ["kleines Kind"]
    page.press("m", "hut", Keys.ENTER, "Kind", Keys.ENTER)
    page.reload()
    assert people(page)["Kind"] == "Hut kleines Kind"
    page.click_text("Hut")
    page.press("u")
    assert people(page)["Kind"] == "kleines Kind"
    assert page.texts(".text") == [labelled(STORY).document.text]


def test_questions_are_answered_by_one_key_each(page, story, monkeypatch):
    anna, eva, wind, forester, brandt = (entity.mentions for entity in story.entities)
    questions = [
        Question(ENTITY, forester, (), forester, (brandt[0], eva[0])),
        Question(ENTITY, brandt, (), brandt, forester),
        Question(WORD, anna[1:4], (), anna[1:2], (eva[0], brandt[0], forester[0])),
        Question(PASSAGE, eva[1:], (Role(18, SPEAKER),), eva[2:], wind[:1]),
    ]
    monkeypatch.setattr(reading_page, "questions_of", lambda _: questions)
    page.open(render(story, "html"))
    page.click('[data-do="ask"]')
    assert page.texts(".question") == ["Is Förster the same as Herr Brandt?"]
    page.press("y")
    # The first answer has settled the second question, and made two choices one.
    assert page.texts(".question") == ["Is Mädchen in these places Anna?"]
    assert page.texts(".m.followed") == ["Mädchen", "ihren", "sie"]
    assert page.texts(".answers kbd") == ["y", "1", "2", "n"]
    page.press("y", "z", Keys.RIGHT)
    assert page.texts(".question") == ["Is sie here Eva?"]
    page.press("n", "Ida", Keys.ENTER)
    page.reload()
    page.press("?", "1")
    assert page.texts(".question") == ["No question is open."]
    assert people(page) == {
        "Anna": "Anna Anna dich",
        "Eva": "Mädchen ihren sie Eva",
        "Ida": "Ich sie",
        "Wind": "Wind er Wind er",
        "Herr Brandt": "Förster Herr Brandt",
    }
    assert page.each(".q", "node.title")[0] == "Ida to Anna"


def test_the_pictures_are_those_of_the_saved_result(page, html):
    page.open(html)
    page.click_text("Mädchen")
    page.press("g", "eva", Keys.ENTER)
    drawn = overview(page)
    page.open(render(read_results(page.save("json")), "html"))
    assert drawn == overview(page)


@pytest.mark.parametrize(("kind", "seed"), [("story", 1), ("story", 2), ("play", 3)])
def test_the_saved_cast_gives_the_saved_json(page, story, run, write, tmp_path, kind, seed):
    saved, applied = write("saved.json", render(story, "json")), tmp_path / "applied.json"
    if kind == "play":
        run("resolve", write("play.xml", PLAY), "--system", "sieves", "-o", saved)
    page.open(render(read_results(saved), "html"))
    chance = random.Random(seed)
    for choosing, *correcting in chance.sample(CORRECTIONS, len(CORRECTIONS)):
        page.press(choosing * chance.randint(1, 5), *correcting)
    cast, corrected, shown = page.save("cast"), page.save("json"), people(page)

    assert run("convert", saved, "--cast", cast, "-o", applied) == (0, "", "")
    assert content(applied) == content(corrected) != content(saved)
    code, scores, _ = run("score", applied, corrected)
    assert (code, "100.0" in scores) == (0, True)
    assert run("convert", corrected, "-o", tmp_path / "corrected.conllu")[0] == 0
    assert read_labelled(corrected)[0].mentions == read_results(applied)[0].mentions

    page.press("z" * len(CORRECTIONS))
    assert page.open_cast(cast) == f"Opened {cast.name}."
    assert people(page) == shown
    assert content(page.save("json")) == content(corrected)


def test_a_typed_cast_opens_as_convert_applies_it(page, story, html, run, write, tmp_path):
    typed = """# Notes
- name: Eva   # the sister
  gender: weiblich
  mentions: ["das [Mädchen] nahm", 'Kleines [Kind]']
  speeches:
  - Wer da
- {label: "Der \\"Förster\\"", aliases: [Förster,
    Herr Brandt]}
- character: false
  chains:
    - "sagte sie. Der [Wind]"
    - "der [Wind] blies"
- Otto
"""
    cast = write("typed.cast.yaml", typed.replace("\n", "\r\n").encode("utf-16"))
    page.open(html)
    said = page.open_cast(cast)
    assert "line 12: “der [Wind] blies” stands 2 times" in said
    assert "line 13: no mention matches Otto" in said
    assert list(people(page)) == ["Anna", "Eva", 'Der "Förster"']
    saved, applied = write("saved.json", render(story, "json")), tmp_path / "applied.json"
    run("convert", saved, "--cast", cast, "-o", applied)
    assert content(page.save("json")) == content(applied)


def test_a_faulty_cast_is_refused_with_its_line_and_changes_nothing(page, html, write):
    page.open(html)
    page.press("j", "r", "Anni", Keys.ENTER)
    faults = {
        "- name: Eva\n  alias: Evi": "line 2: alias is not a key",
        '- name: Eva\n\n  mentions: ["ein Kind"]': "line 3: “ein Kind” needs one pair of brackets",
        "- name: Eva\n  mentions: [ein [Kind] lief]": "line 2: a comma or a closing bracket",
        '- name: "Eva': "line 1: a quotation mark is not closed",
        "- name: Eva\n gender: f": "line 2: this is indented wrongly",
        "format_version: 9\ncharacters: []": "line 1: this page reads format_version 1 to 2",
        "": "line 1: the cast is empty",
    }
    for number, (typed, cause) in enumerate(faults.items()):
        assert f"not opened: {cause}" in page.open_cast(write(f"{number}.yaml", typed))
    assert "Anni" in people(page)


def test_the_json_has_every_document_of_the_page(page, story):
    page.open(render([story, labelled("[Ida]1 sah [Otto]2 .")], "html"))
    page.click("#d2 .m")
    page.press("x")
    first, second = read_results(page.save("json"))
    assert (len(first.entities), [each.name for each in second.entities]) == (5, ["Otto"])


def test_indirect_speech_stays_indirect_in_the_json(page):
    labels = labelled("[Anna]1 sagte , [sie]1 komme . „ Gut “ , rief [Karl]2 .")
    quotes = [Quote(3, 4, 1, indirect=True), Quote(6, 8, 2)]
    page.open(render(replace(labels, quotes=quotes), "html"))
    page.press("j", "r", "Anni", Keys.ENTER)
    (saved,) = read_results(page.save("json"))
    assert [(each.speaker, each.indirect) for each in saved.quotes] == [(1, True), (2, False)]


def test_a_group_in_the_json_keeps_its_members_through_a_join(page, parser):
    labels = labelled("[Anna]1 und [Karl]2 kamen . [Sie]3 lachten . [Herr Berg]4 ging .")
    page.open(render(moved_to(parser.parse(labels.document), labels), "html"))
    page.click_text("Karl")
    page.press("=", "berg", Keys.ENTER)
    entities = json.loads(page.save("json").read_text(encoding="utf-8"))["entities"]
    assert [each.get("members") for each in entities] == [None, [1, 4], None]
