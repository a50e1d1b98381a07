import pytest

from hybridcoref.core.document import Document
from hybridcoref.syntax.turns import find_turns
from tests.helpers import PLAY


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_a_heading_may_stand_on_its_own_line(parser, gap):
    text = PLAY.replace("WIRT. ", f"GROßVATER.{gap}").replace("GAST. ", f"GAST.{gap}")
    document = parser.parse(Document("play", f"ERSTER AKT.\n\n{text}"))
    turns = find_turns(document)
    assert [turn.speaker.upper() for turn in turns] == ["GROSSVATER", "GAST"] * 2
    assert turns[-1].tokens.stop == len(document.tokens)
