import pytest

from hybridcoref.core.document import Document
from hybridcoref.domain import load_rules
from hybridcoref.sieves.engine import Sieves


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("Der Bauer sprach zu der Magd: „Geh heim.“", ["Bauer>Magd"]),
        ("Die Magd kam. „Geh heim“, sagte der Bauer, „es ist spät.“", ["Bauer>Magd"] * 2),
        (
            "Der Bauer fragte die Magd: „Wer kommt?“ „Niemand.“ „Dann ist es gut.“",
            ["Bauer>Magd", "Magd>Bauer", "Bauer>Magd"],
        ),
        ("Die Magd kam. Der Bauer dachte: „Es ist spät.“", ["Bauer>None"]),
    ],
    ids=["inquit", "interrupted", "turns", "thought"],
)
def test_who_speaks_to_whom(parser, text, turns):
    result = Sieves(load_rules()).resolve(parser.parse(Document("test", text)))
    name = {entity.id: entity.name for entity in result.entities}.get
    assert [f"{name(quote.speaker)}>{name(quote.addressee)}" for quote in result.quotes] == turns
