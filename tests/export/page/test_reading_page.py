import re
from dataclasses import replace

import pytest
from selenium.webdriver import ActionChains, Keys

from hybridcoref import render
from hybridcoref.core.document import Document, Passage
from hybridcoref.core.resolution import Link, Quote, Resolution
from hybridcoref.export.reading_page import notebook_html
from hybridcoref.formats.labels import moved_to
from tests.helpers import labelled

STORY = (
    "[Jörg]1 traf [Anna]2 . [Die Müllerin]2 sah [ihn]1 an . "
    "„ [Ich]2 kenne [dich]1 schon “ , sagte [sie]2 . "
    "„ Wer da ? “ Dann holte [sie]2 [Paul]3 . "
)
FILLER = "Der Wind ging über das Feld und der Regen fiel auf das Dach . "
MARKUP = "</script><script>document.title='ran'</script><!--\"><b>&amp;"


@pytest.fixture(scope="module")
def story():
    labels = labelled(STORY)
    jorg, anna, _ = labels.entities
    links = [
        Link(jorg.mentions[1], jorg.mentions[0], "pronoun", 0.7),
        Link(
            anna.mentions[3], anna.mentions[1], "merger", 0.876, ("c2f 0.91",), ("veto other-name",)
        ),
    ]
    quotes = [Quote(10, 15, anna.id, jorg.id), Quote(20, 24)]
    return replace(labels, links=links, quotes=quotes, provenance={"options": {"system": "hybrid"}})


@pytest.fixture(scope="module")
def html(story):
    return render(story, "html")


@pytest.fixture(scope="module")
def book():
    chapters = ["[Anna]1 kam . ", "[Anna]1 sah [Paul]2 . ", "[Anna]1 ging . " + FILLER * 50]
    labels = labelled((FILLER * 700).join(chapters))
    middle, end = labels.mentions[1].start, labels.mentions[3].start
    headings = [
        Passage(0, 10, "Ankunft"),
        Passage(middle, middle + 15, "Wiedersehen"),
        Passage(end, end + 11, "Abschied"),
    ]
    return render(replace(labels, document=replace(labels.document, headings=headings)), "html")


def test_characters_are_listed_by_weight_with_their_aliases(page, html):
    page.open(html)
    assert page.texts(".cast .name") == ["Anna", "Jörg", "Paul"]
    assert page.texts(".cast .weight") == ["5 mentions", "3 mentions", "1 mention"]
    assert page.texts(".cast .aliases") == ["Müllerin"]
    assert page.texts("footer dd dd") == ["hybrid"]


def test_a_click_follows_a_character_and_a_second_one_stops(page, html):
    page.open(html)
    page.click(".cast button", 1)
    assert page.texts(".m.followed") == ["Jörg", "ihn", "dich"]
    assert page.texts('.cast [aria-pressed="true"] .name') == ["Jörg"]
    page.click('[data-do="next"]')
    assert page.texts(".current") == ["ihn"]
    page.click(".cast button", 1)
    assert page.texts(".followed, .current, .card") == []


def test_a_character_is_followed_by_keys_alone(page, html):
    page.open(html)
    page.press("/", Keys.DOWN, Keys.DOWN, Keys.ENTER)
    visited = page.texts(".current")
    for key in (Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.LEFT, "j", "k"):
        page.press(key)
        visited += page.texts(".current")
    assert visited == ["Jörg", "ihn", "dich", "Jörg", "dich", "sie", "dich"]
    assert page.texts(":focus") == ["dich"]
    page.press(Keys.ESCAPE)
    assert page.texts(".followed, .current, .card") == []


@pytest.mark.parametrize(("typed", "name"), [("mull", "Anna"), ("jo", "Jörg")])
def test_the_filter_finds_names_and_aliases_without_their_umlauts(page, html, typed, name):
    page.open(html)
    page.press("/", typed)
    assert page.texts(".cast .name") == [name]
    assert page.texts(".current") == []
    page.press(Keys.ENTER)
    assert page.texts(".current") == [name]


def test_a_mention_says_why_in_words_and_has_its_figures_in_a_fold(page, html):
    page.open(html)
    page.click(".m", 3)
    why = "It takes up Jörg, which agrees with it and is in the foreground. Fairly likely."
    assert (page.texts(".why"), page.card) == ([why], {})
    page.click_text("The figures", ".card summary")
    assert page.card == {"Rule": "pronoun", "Confidence": "0.70"}
    assert page.texts(".antecedent") == ["Jörg"]
    page.press("a")
    assert page.texts(".why") == ["This is the first mention."]
    page.click(".m", 6)
    why = "From the context, it is the same as Die Müllerin. Likely, although the names differ."
    assert page.texts(".why") == [why]
    verdict = [page.card[term] for term in ("Rule", "Confidence", "For", "Against")]
    assert verdict == ["merger", "0.88", "c2f 0.91", "veto other-name"]
    page.click(".card [data-mention]")
    assert page.texts(".current") == ["Die Müllerin"]


def test_a_quote_shows_its_speaker(page, html):
    page.open(html)
    page.press("q")
    assert page.card == {"Speaker": "1 Anna", "Addressee": "2 Jörg"}
    page.click(".q", 1)
    assert page.card == {"Speaker": "unknown", "Addressee": "unknown"}
    page.click(".parties")
    assert page.style(".q", "content", "::before") == ['"Anna to Jörg"', '"unknown speaker"']


def test_a_turn_in_a_play_is_a_speech(page):
    labels = labelled("[ANNA]1 . [Ich]1 komme . [PAUL]2 . [Ich]2 warte .")
    document = replace(labels.document, speakers=["ANNA"] * 5 + ["PAUL"] * 5)
    page.open(render(replace(labels, document=document), "html"))
    page.press("q", "q")
    assert page.texts(".current") == ["Ich warte ."]
    assert page.card["Speaker"].casefold() == "2 paul"


def test_the_network_counts_shared_sentences_or_speeches(page, html):
    page.open(html)
    ties = "node.checkVisibility() && node.closest('svg').checkVisibility() && node.textContent"
    assert [*filter(None, page.each(".tie", ties))] == ["Anna and Paul: 1", "Anna and Jörg: 3"]
    page.click(".node .number", 2)
    assert page.texts(".m.followed") == ["Paul"]
    assert page.texts(".tie.followed") == ["Anna and Paul: 1"]
    page.click(".network label", 1)
    assert [*filter(None, page.each(".tie", ties))] == ["Anna and Jörg: 1"]


def test_the_strip_leads_to_the_nearest_mention_and_to_a_chapter(page, book):
    page.open(book)
    assert page.texts(".strip .name") == ["1 Anna", "2 Paul", "Chapters"]
    ActionChains(page.driver).click(page.find(".strip .track")[0]).perform()
    assert page.texts(".card .quiet") == ["Mention 2 of 3: Anna"]
    assert page.is_in_sight(".current")
    page.open(book)
    page.click(".axis rect", 1)
    assert page.texts(":target") == ["Anna sah Paul ."]
    assert page.is_in_sight(":target")


def test_a_long_text_is_laid_out_only_where_it_is_read(page, book):
    page.open(book)
    laid_out = page.each(".text p", "node.checkVisibility({contentVisibilityAuto: true})")
    assert laid_out[0]
    assert sum(laid_out) < len(laid_out) / 2


def test_following_starts_where_the_reader_is(page, book):
    page.open(book)
    page.click(".axis rect", 1)
    page.click(".cast button")
    assert page.texts(".card .quiet") == ["Mention 2 of 3: Anna"]


def test_an_arrow_goes_on_from_where_one_is_reading(page, book):
    page.open(book)
    page.click(".cast button", 1)
    page.press("k", "k")
    assert page.texts(".card .quiet") == ["Mention 1 of 3: Anna"]
    page.driver.execute_script("document.querySelectorAll('.text h2')[2].scrollIntoView()")
    page.press(Keys.RIGHT)
    assert page.texts(".card .quiet") == ["Mention 3 of 3: Anna"]


def test_after_a_speech_an_arrow_stays_with_its_speaker(page):
    labels = labelled("[Anna]1 [Paul]2 . „ Ja “ „ Nein “ „ Doch “")
    page.open(
        render(replace(labels, quotes=[Quote(3, 5, 1), Quote(6, 8, 2), Quote(9, 11, 1)]), "html")
    )
    page.click(".q")
    page.press(Keys.RIGHT)
    assert page.texts(".current") == ["„ Doch “"]


def test_the_address_keeps_the_passage_and_the_character(page, book):
    page.open(book)
    page.click(".cast button", 1)
    page.driver.execute_script("scrollBy(0, 3000)")
    place = page.until(lambda: int(page.fragment.get("at", 0)) > 47_000 and page.fragment)
    assert place["follow"] == "Paul"
    tops = "Math.round(node.getBoundingClientRect().top / 40)"
    block = page.each(".text p", "node.getBoundingClientRect().top > 0 && node.id")
    selector = f"#{next(filter(None, block))}"
    before = page.each(selector, tops)[0]
    page.reload()
    assert abs(page.each(selector, tops)[0] - before) <= 1
    assert page.texts('.cast [aria-pressed="true"] .name') == ["Paul"]


def test_an_address_can_be_sent_and_back_stays_in_the_page(page, book):
    page.open(book, width=800, fragment="#at=43400&follow=Paul")
    assert page.is_in_sight(".current")
    page.click_text("Anna", ".cast .name")
    assert page.fragment["follow"] == "Anna"
    page.driver.back()
    page.until(lambda: page.texts(".current") == ["Paul"])
    assert page.is_in_sight(".current")


def test_a_name_ranks_before_an_alias(page):
    labels = labelled("[Anna]1 , [Anna]1 , [Anna]1 und [Berg]1 . [Otto Berg]2 kam .")
    page.open(render(labels, "html"))
    page.press("/", "berg", Keys.ENTER)
    assert page.texts(".current") == ["Otto Berg"]


def test_a_long_list_leads_with_those_that_matter(page):
    passing = " ".join(f"[Gast]{number}" for number in range(3, 40))
    page.open(render(labelled("[Anna]1 " * 9 + "[Paul]2 " * 3 + passing), "html"))
    assert page.texts(".cast .rank, .cast .name, .more") == [
        *("Main characters", "Anna", "Minor characters", "Paul", "Show 37 more")
    ]
    page.click(".more button")
    assert len(page.texts(".cast .name")) == 39


def test_the_card_has_everyone_that_a_character_talks_with(page):
    crowd = " ".join(f"[Gast]{number}" for number in range(2, 16))
    labels = labelled(f"[Anna]1 {crowd} " + "„ Ja doch “ " * 15)
    parties = [(1, number) for number in range(2, 16)] + [(15, 1)]
    quotes = [Quote(15 + 4 * at, 18 + 4 * at, *pair) for at, pair in enumerate(parties)]
    page.open(render(replace(labels, quotes=quotes), "html"))
    page.click(".m")
    page.click_text("Talks with 28 words spoken", ".card summary")
    assert len(page.texts(".card tbody tr")) == 14
    assert page.texts(".card tbody td")[:4] == ["1 (2)", "1 (2)", "1 (2)", "–"]
    page.click(".card td button", 1)
    assert page.card["Addressee"] == "1 Anna"


def test_a_profile_has_its_passages_and_follows_a_correction(page, parser):
    text = "[Anna]1 lachte . Der alte [Jäger]2 nahm [seinen]2 Hut ."
    labels = labelled(text)
    page.open(render(moved_to(parser.parse(labels.document), labels), "html"))
    page.click_text("Jäger")
    page.click_text("Profile", ".card summary")
    assert page.texts(".profile") == ["Does nehmen", "Owns Hut", "Is called alt"]
    page.click_text("Hut", ".profile button")
    assert page.texts(".passages mark") == ["Hut"]
    page.click(".passages button")
    assert page.texts(".current") == ["seinen"]
    page.press("=", "anna", Keys.ENTER)
    assert page.texts(".profile")[0] == "Does lachen nehmen"


def test_on_a_phone_the_list_is_at_hand_and_the_buttons_stay(page, html):
    page.open(html, width=360)
    page.click('[data-do="open-list"]')
    page.click_text("Anna", ".cast .name")
    assert page.texts(".cast") == []
    places = set()
    for _ in range(4):
        page.click('[data-do="next"]')
        places.update(page.each('[data-do="next"]', "node.getBoundingClientRect().top"))
    assert len(places) == 1


def test_a_narrow_window_needs_no_sideways_scrolling_and_the_card_hides_no_mention(page):
    page.open(render(labelled(STORY * 9 + f"[{'Lang' * 100}]4 ."), "html"), width=360)
    assert not page.overflows
    for _ in range(3):
        page.press("j" * 12)
        assert page.is_in_sight(".current")
        assert page.is_in_sight(".card")


def test_nothing_is_told_by_colour_alone(page, html):
    page.open(html)
    numbers = [re.search(r"\d+", each)[0] for each in page.style(".m", "content", "::after")]
    assert "".join(numbers) == "211212113"
    assert page.texts(".cast .badge") == ["1", "2", "3"]
    page.click(".m", 3)
    assert page.style(".antecedent", "outlineStyle") == ["dashed"]
    assert page.style(".current", "outlineStyle") == ["solid"]
    assert "none" not in page.style(".m.followed", "boxShadow")
    assert set(page.style(".m:not(.followed)", "boxShadow")) == {"none"}


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_inks_have_the_contrast_that_wcag_asks_for(page, scheme):
    labels = labelled("„ " + " ".join(f"[Anna]{number}" for number in range(12)) + " “")
    page.open(render(replace(labels, quotes=[Quote(0, 13)]), "html"), scheme=scheme)
    page.press("q")
    inks = {*page.style(".m", "color", "::after"), *page.style(".text", "color")}
    grounds = page.style("body, .cast, .card, .q", "backgroundColor")
    assert len(inks) == 12
    for ground in map(luminance, grounds):
        assert (ground < 0.5) == (scheme == "dark")
        for ink in map(luminance, inks):
            assert (max(ink, ground) + 0.05) / (min(ink, ground) + 0.05) >= 4.5


def test_markup_in_a_text_a_name_or_a_rule_stays_text(page):
    labels = labelled(f"[{MARKUP}]1 sah [sich]1 und [Paul]2 .")
    first, paul = labels.entities
    result = Resolution(
        replace(labels.document, name=MARKUP, headings=[Passage(0, len(MARKUP), MARKUP)]),
        [replace(first, name=MARKUP, gender="female"), paul],
        [Quote(1, 4, first.id)],
        [Link(*first.mentions[::-1], MARKUP, 1.0)],
        provenance={MARKUP: MARKUP},
    )
    page.open(render(result, "html"))
    page.click(".m", 1)
    assert page.driver.title == MARKUP
    for place in (".text h2", '.cast [data-c="1"] .name', ".card [data-mention]", "footer dd"):
        assert page.texts(place) == [MARKUP]
    assert MARKUP in page.texts(".why")[0]
    page.press("r", MARKUP + "2", Keys.ENTER)
    assert page.texts(".cast .name")[0] == MARKUP + "2"
    assert page.driver.title == MARKUP
    assert page.each("script", "node.type") == ["application/json", "module"]


def test_the_page_names_nothing_outside_itself(page, book):
    page.open(book)
    assert page.find("[src], link") == []
    assert {target[0] for target in page.each("[href]", "node.getAttribute('href')")} == {"#"}
    assert not re.search(r"url\(|@import", book)


def test_without_scripts_the_page_can_still_be_read(page, story, html):
    page.open(html, scripts=False)
    assert page.texts(".text") == [story.document.text]
    assert page.each(".m", "node.title")[3] == "Jörg"
    assert page.texts(".scripted") == []


def test_each_document_has_its_own_characters(page, story):
    empty, bare = Resolution(Document("leer", "")), labelled("Es regnet .")
    page.open(render([story, empty, bare, labelled("[Eva]1 sah [sich]1 .")], "html"))
    page.click("#d1 .m")
    for document in ("#d2", "#d3"):
        page.click(f"{document} .title")
        page.press("j", "q", Keys.RIGHT, "a", "/", Keys.ESCAPE)
    page.click("#d4 .cast button")
    assert page.texts(".m.followed") == ["Eva", "sich"]
    assert page.texts("#d2 .text") == ["The text is empty."]


def test_the_page_works_in_a_notebook(page, story):
    page.open(f'<meta charset="utf-8">{notebook_html(story)}')
    page.driver.switch_to.frame(0)
    page.wait_for_script()
    page.click(".cast button", 1)
    assert page.texts(".m.followed") == ["Jörg", "ihn", "dich"]
    page.press("x")
    assert "does not keep your work" in page.texts(".said")[0]
