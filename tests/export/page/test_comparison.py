import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from hybridcoref.export.comparison_page import write_comparison
from hybridcoref.metrics import align, score_alignments
from tests.helpers import labelled

# Long enough to fill a row by itself.
OPENING = "[Eva]3 schlief " + "und schlief " * 25 + ". "
GOLD = OPENING + "[Anna]1 sah [Ida]2 . [Sie]1 rief [sie]2 zu [sich]1 ."
ANSWERS = {
    "sieves": OPENING + "[Anna]1 sah [Ida]2 . [Sie]2 rief [sie]2 zu [sich]1 .",
    "c2f": OPENING + "[Anna]1 sah [Ida]2 . [Sie]1 rief sie [zu]4 [sich]1 .",
    "hybrid": GOLD,
}
DIFFERENT = '.text .m:not([data-verdict="="])'


def comparison(*systems, gold=GOLD, answers=ANSWERS):
    aligned = {name: [align(labelled(gold), labelled(answers[name]))] for name in systems}
    scores = {name: score_alignments(found) for name, found in aligned.items()}
    return write_comparison(aligned, scores, "Mode end-to-end")


def sides(page):
    """From left to right."""
    cells = page.each(".row:first-child p:not([hidden])", "[node.offsetLeft, node.dataset.side]")
    return [name for _, name in sorted(cells)]


@pytest.mark.parametrize(
    ("systems", "shown"),
    [
        (["sieves"], ["gold", "sieves"]),
        (["sieves", "c2f"], ["sieves", "c2f"]),
        (["sieves", "c2f", "hybrid"], ["gold", "hybrid"]),
    ],
)
def test_it_opens_with_gold_beside_the_last_system_or_with_two_systems(page, systems, shown):
    page.open(comparison(*systems))
    assert sides(page) == shown
    assert page.texts("tbody th") == systems


def test_any_two_sides_can_be_chosen_and_swapped(page):
    page.open(comparison(*ANSWERS))
    assert page.texts(DIFFERENT) == []
    assert page.texts("tbody td:last-child")[-1] == "100.0"
    left, right = map(Select, page.find("select"))
    right.select_by_visible_text("sieves")
    assert page.texts(DIFFERENT) == ["Sie", "Sie"]
    assert page.texts(".tally") == ["5 agree, 1 in another entity, 0 only here"] * 2
    page.find("select")[1].send_keys(Keys.RIGHT)
    assert (sides(page), page.texts(".current")) == (["gold", "sieves"], ["Sie", "Sie"])
    left.select_by_visible_text("sieves")
    assert sides(page) == ["sieves", "gold"]


def test_the_kinds_of_difference_differ_in_more_than_colour(page):
    page.open(comparison("sieves", "c2f"))
    outline = "[node.textContent, getComputedStyle(node).outlineStyle]"
    found = page.each('[data-side="c2f"] .m', outline)
    assert found[-3:] == [["Sie", "solid"], ["zu", "dashed"], ["sich", "none"]]


def test_keys_step_through_the_differences_and_the_card_has_every_side(page):
    page.open(comparison("sieves", "c2f"))
    page.press(Keys.RIGHT)
    assert page.texts(".card .quiet") == ["Difference 1 of 3"]
    assert page.card == {"gold": "Anna", "sieves": "Ida (1)", "c2f": "Anna (2)"}
    page.press(Keys.RIGHT)
    assert (page.texts(".current"), page.card["c2f"]) == (["sie"], "no mention")
    page.press(Keys.ESCAPE)
    assert page.texts(".current, .card") == []


def test_a_click_follows_an_entity_on_both_sides(page):
    page.open(comparison("sieves"))
    page.click('[data-side="gold"] .m', 1)
    assert page.texts(".followed") == ["Anna", "Sie", "sich", "Anna", "sich"]


def test_passages_without_a_difference_can_be_left_out(page):
    page.open(comparison("sieves"))
    assert len(page.texts(".row")) == 2
    page.click(".tools input")
    assert len(page.texts(".row")) == 1
    page.press("j", "k")
    assert page.texts(".current") == ["sich", "sich"]


def test_a_narrow_window_sets_the_sides_one_above_the_other(page):
    page.open(comparison("sieves"), width=360, scheme="dark")
    assert not page.overflows
    assert page.style(".row:first-child p", "content", "::before") == ['"gold"', '"sieves"']
    page.press(Keys.RIGHT)
    for shown in ('[data-side="gold"] .current', '[data-side="sieves"] .current', ".card"):
        assert page.is_in_sight(shown)


def test_without_scripts_the_differences_are_still_marked(page):
    page.open(comparison("sieves"), scripts=False)
    assert page.texts(DIFFERENT) == ["Sie", "Sie"]


def test_markup_stays_text(page):
    word = "</script><script>document.title='ran'</script>"
    page.open(comparison("c2f", gold=f"[{word}]1 kam .", answers={"c2f": f"{word} kam ."}))
    page.press(Keys.RIGHT)
    assert page.texts(".card .lemma, .current") == [word, word]
    assert page.driver.title == "Evaluation of c2f"
