from dataclasses import replace

import click

from hybridcoref.export.marked_text import write_text
from tests.helpers import labelled

MARKED = "[Anna]1 rief [[ihren]1 Bruder]2 . Die [Schwester]1 ging ."


def test_characters_come_first_and_then_the_marked_text():
    lines = write_text([labelled(MARKED)]).splitlines()
    assert lines[3].split() == ["1", "Anna", "3", "0", "main", "Schwester"]
    assert "Mentioned once: Bruder (2)" in lines
    assert lines[-1] == MARKED


def test_in_a_long_list_those_mentioned_in_passing_share_a_line():
    crowd = " ".join(f"Ein [Bote]{n} kam , [er]{n} ging ." for n in range(2, 40))
    lines = write_text([labelled("[Anna]1 sang . " * 20 + crowd)]).splitlines()
    assert lines[3].split()[1] == "Anna"
    assert lines[5].startswith("In passing: Bote (2), Bote (3)")


def test_colour_adds_nothing_but_colour():
    coloured = write_text([labelled(MARKED)], colour=True)
    assert click.style("Schwester", fg=33) in coloured
    assert click.unstyle(coloured) == write_text([labelled(MARKED)])


def test_a_text_cannot_send_commands_to_the_terminal():
    assert "\x1b" not in write_text([labelled("[An\x1bna]1 [sie]1 \x1bc")])


def test_things_stand_apart_and_a_long_name_is_cut():
    thing = "das Haus am Ende der langen Straße hinter der Mühle"
    marked = f"Man half [dem Jäger]1 . [Er]1 sah [{thing}]2 und kaufte [es]2 ."
    lines = write_text([labelled(marked)]).splitlines()
    assert [line.split()[1] for line in lines[2:6] if line] == ["Character", "Jäger", "Other"]
    assert f"  {thing[:39]}…  " in lines[6]


def test_a_view_of_characters_says_what_marks_things_too():
    result = labelled("[Anna]1 sah die Brücke .")
    novel, news = (
        replace(result, provenance={"options": {"domain": d}}) for d in ("novel", "news")
    )
    assert "Only characters are marked. --domain news" in write_text([novel])
    assert "Only characters" not in write_text([news, result])
