import click

from hybridcoref.report.chains import write_text
from tests.helpers import labelled

MARKED = "[Anna]1 rief [[ihren]1 Bruder]2 . Die [Schwester]1 ging ."


def test_characters_come_first_and_then_the_marked_text():
    lines = write_text([labelled(MARKED)]).splitlines()
    assert lines[3].split() == ["1", "Anna", "3", "0", "Schwester"]
    assert "Mentioned once: ihren Bruder (2)" in lines
    assert lines[-1] == MARKED


def test_colour_adds_nothing_but_colour():
    coloured = write_text([labelled(MARKED)], colour=True)
    assert click.style("Schwester", fg=33) in coloured
    assert click.unstyle(coloured) == write_text([labelled(MARKED)])


def test_a_text_cannot_send_commands_to_the_terminal():
    assert "\x1b" not in write_text([labelled("[An\x1bna]1 [sie]1 \x1bc")])
