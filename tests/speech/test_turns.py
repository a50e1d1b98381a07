import gc
import weakref

import pytest

from hybridcoref.characters.speeches import speeches_of
from hybridcoref.core.document import Document, Passage
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.plain import read_plain
from hybridcoref.speech.turns import Turn, find_turns, speaker_mentions, speakers_of_turns
from tests.helpers import PLAY, labelled
from tests.tei_files import read, tei, turn


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_a_heading_may_stand_on_its_own_line(parser, gap):
    text = PLAY.replace("WIRT. ", f"GROßVATER.{gap}").replace("GAST. ", f"GAST.{gap}")
    document = parser.parse(Document("play", f"ERSTER AKT.\n\n{text}"))
    turns = find_turns(document)
    assert [each.speaker.upper() for each in turns] == ["GROSSVATER", "GAST"] * 2
    assert turns[-1].tokens.stop == len(document.tokens)


@pytest.mark.parametrize("gap", [" ", "\n\n"])
@pytest.mark.parametrize(
    "names",
    [("1. BÜRGER.", "2. BÜRGER."), ("Anna.", "Paul."), ("Frau von Berg:", "Der alte Diener:")],
)
def test_numbers_and_returning_names_open_turns(parser, names, gap):
    text = PLAY.replace("WIRT. ", names[0] + gap).replace("GAST. ", names[1] + gap)
    document = parser.tokenise(Document("play", f"Erster Akt.\n\n{text}"))
    turns = find_turns(document)
    assert [each.speaker for each in turns] == [name[:-1] for name in names] * 2
    assert document.tokens[turns[0].heading.stop].text == "Wer"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("form", ["={}.=", "_{}_.", "~{}:~", "**{}** (leise).", "+{}.+\n", None])
def test_a_name_may_be_emphasised_or_letterspaced(parser, form, gap):
    host, guest = (form.format(n) if form else " ".join(n) + "." for n in ("Wirt", "Jürgen"))
    text = PLAY.replace("\n\n", gap).replace("WIRT.", host).replace("GAST.", guest)
    document = parser.tokenise(read_plain(text, "play.txt", "play"))
    assert [each.speaker for each in find_turns(document)] == ["Wirt", "Jürgen"] * 2


def test_prose_has_no_turns(parser):
    text = "Ja.\n\nDa sprach der König: Geh.\n\nNein.\n\n" * 3
    assert not find_turns(parser.tokenise(Document("tale", text)))


def test_turns_by_offsets_become_speakers(parser):
    text = "Anna. Komm (winkt) her.\n\nPaul. Nein."
    turns = [Passage(0, 23, "anna"), Passage(11, 18, "_stage"), Passage(25, 36, "paul")]
    document = parser.tokenise(Document("play", text, turns=turns))
    assert document.speakers == ["anna"] * 3 + ["_stage"] * 3 + ["anna"] * 2 + ["paul"] * 4
    assert [len(each.heading) for each in find_turns(document)] == [2, 0, 2]


def speeches_in(parser, *turns):
    document = parser.tokenise(read(tei("".join(turns))).document)
    tokens, quotes = document.tokens, speeches_of(Resolution(document))
    return [document.text[tokens[each.first].start : tokens[each.last].end] for each in quotes]


@pytest.mark.parametrize(
    "heading", ["Wirt", "Der Wirt zum Löwen", "Eine Stimme von draußen.", "WIRT", "2. Wirt:"]
)
@pytest.mark.parametrize("words", ["Wer klopft so spät?", "Herr Graf.", "O WEH!"])
def test_a_tei_heading_is_no_part_of_the_speech(parser, heading, words):
    turns = turn("#a", heading, words), turn("#b", "Gast", "Mach auf!")
    assert speeches_in(parser, *turns) == [words, "Mach auf!"]


@pytest.mark.parametrize("heading", ["Wirt", "WIRT.", None])
@pytest.mark.parametrize("between", ["", "<stage>Es klopft.</stage>"])
def test_two_tei_turns_of_one_speaker_stay_two(parser, heading, between):
    turns = turn("#a", heading, "Wer ist da?"), between, turn("#a", heading, "Ich komme.")
    assert speeches_in(parser, *turns) == ["Wer ist da?", "Ich komme."]


@pytest.mark.parametrize("opening", ["Gut so.", "Herein!"])
def test_a_short_paragraph_of_speech_is_no_heading(parser, opening):
    turns = turn("#a", None, f"{opening}</p><p>Setz dich."), turn("#b", None, "Danke dir!")
    assert speeches_in(parser, *turns) == [f"{opening}\n\nSetz dich.", "Danke dir!"]


def test_a_turn_shows_its_speaker_by_the_whole_heading_and_an_unquoted_ich():
    labels = labelled("[[ALTER]3 WIRT]1 . Sie rief „ [ich]2 gehe “ , und [ich]1 blieb .")
    whole = Turn("wirt", range(len(labels.document.tokens)), range(3))
    heading, ich = speaker_mentions(whole, labels.mentions)
    assert (heading.text, ich.first) == ("ALTER WIRT", 11)


def test_without_a_heading_a_speaker_is_who_he_was_before_or_else_his_ich():
    labels = labelled("[WIRT]1 . Ja . [Ich]2 komme . [Ich]1 auch . Nein .")
    ends = [("wirt", 0, 2, 4), ("gast", 4, 4, 7), ("wirt", 7, 7, 10), ("magd", 10, 10, 12)]
    turns = [Turn(who, range(start, stop), range(start, said)) for who, start, said, stop in ends]
    heading, guest, _ = labels.mentions
    shown = {turn: speaker_mentions(turn, labels.mentions) for turn in turns}
    assert speakers_of_turns(shown) == [heading, guest, heading, None]


def test_turns_are_found_once_and_do_not_keep_their_document_alive():
    document = labelled("Anna kam .").document
    assert find_turns(document) is find_turns(document)
    alive = weakref.ref(document)
    del document
    gc.collect()
    assert alive() is None
