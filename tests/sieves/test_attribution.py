from dataclasses import replace

import pytest

from hybridcoref.core.document import Document
from hybridcoref.formats.conll import read_conll
from hybridcoref.formats.labels import with_gold_speakers
from hybridcoref.pipeline.domain import load_rules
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
        ("Die Magd sprach. „Genug!“, unterbrach sie hier der Kandidat.", ["Kandidat>Magd"]),
        ("Die Magd sprach. „Genug“, unterbrach sie hier der Adjunkt.", ["Adjunkt>Magd"]),
        ("Die Magd sprach. Da fragte sie ihr alter Vater: „Wer kommt?“", ["Vater>Magd"]),
        ("Die Magd kam. „Es ist spät“, antwortete sie der Mutter.", ["Magd>Mutter"]),
        ("Die Magd kam zum Wirt. „Es ist spät“, sagte sie wie ein Richter.", ["Magd>Wirt"]),
        ("Die Magd sprach. „Genug“, unterbrach sie die Wirtin.", ["Wirtin>Magd"]),
        ("Die Magd nahm das Brot, das der Bauer ihr reichte: „Danke.“", ["Magd>Bauer"]),
        (
            "Die Magd kam. „Geh“, sagte der Bauer, als die Magd schwieg, „es ist spät.“",
            ["Bauer>Magd"] * 2,
        ),
        (
            "Der Wirt schlief.\n\n„Wer kommt?“\n\n„Niemand.“\n\n„Gut“, sagte der Bauer."
            "\n\n„Ja“, sagte die Magd.",
            ["Bauer>Magd", "Magd>Bauer"] * 2,
        ),
        (
            "„Geh“, sagte die Magd.\n\n„Nein.“ Der Bauer setzte sich.",
            ["Magd>Bauer", "Bauer>Magd"],
        ),
    ],
    ids=[
        "inquit",
        "interrupted",
        "turns",
        "thought",
        "object",
        "unlisted",
        "before",
        "dative",
        "simile",
        "interrupted by a woman",
        "main clause",
        "clause in the inquit",
        "named later",
        "acts after it",
    ],
)
def test_who_speaks_to_whom(parser, text, turns):
    result = Sieves(load_rules()).resolve(parser.parse(Document("test", text)))
    name = {entity.id: entity.name for entity in result.entities}.get
    assert [f"{name(quote.speaker)}>{name(quote.addressee)}" for quote in result.quotes] == turns


@pytest.mark.parametrize(
    ("text", "speeches"),
    [
        (
            "– Ich komme gleich, sagte der Bauer.\n\n– Beeil dich, rief die Magd.",
            [("– Ich komme gleich", "Bauer"), ("– Beeil dich", "Magd")],
        ),
        (
            "Da sprach der Bauer: Ich komme gleich. Es wurde Nacht.",
            [("Ich komme gleich.", "Bauer")],
        ),
        ("Ich komme gleich, sprach der Bauer.", [("Ich komme gleich", "Bauer")]),
        ("Der Bauer sagte, er komme gleich.", []),
        (
            "Der Bauer rief: „Komm her!\n\nDie Magd sagte: „Nein.“",
            [("„Komm her!", "Bauer"), ("„Nein.“", "Magd")],
        ),
        (
            "Der Bauer begann: „Es war Winter.\n\n„Ich fror sehr.“",
            [("„Es war Winter.", "Bauer"), ("„Ich fror sehr.“", "Bauer")],
        ),
        (
            "Der Bauer sagte: „Da rief die Magd: ‚Ich gehe.‘ So war es.“",
            [("„Da rief die Magd: ‚Ich gehe.‘ So war es.“", "Bauer"), ("‚Ich gehe.‘", "Magd")],
        ),
        (
            "Ich las den Brief.\n\nLiebe Mutter!\n\nIch bin gesund.\n\nDein Karl\n\nIch weinte.",
            [("Liebe Mutter!\n\nIch bin gesund.\n\nDein Karl", "Karl")],
        ),
    ],
    ids=["dashes", "colon", "comma", "indirect", "never closed", "paragraphs", "nested", "letter"],
)
def test_speech_is_found_however_it_is_marked(parser, text, speeches):
    result = Sieves(load_rules()).resolve(parser.parse(Document("test", text)))
    tokens, name = result.document.tokens, {entity.id: entity.name for entity in result.entities}
    assert [
        (text[tokens[quote.first].start : tokens[quote.last].end], name.get(quote.speaker))
        for quote in result.quotes
    ] == speeches


def test_a_plays_speaker_column_says_who_ich_is(parser):
    turns = [("anna", "Ich komme ."), ("paul", "Ich gehe ."), ("anna", "Ich bleibe .")]
    content = "\n".join(
        "".join(f"a 0 {at} {word} - * - - - {who} * -\n" for at, word in enumerate(line.split()))
        for who, line in turns
    )
    document = parser.parse(read_conll(content, "a", "a")[0].document)
    result = Sieves(load_rules("drama")).resolve(document)
    assert [[m.first for m in entity.mentions] for entity in result.entities] == [[0, 6], [3]]


def test_gold_speakers_overrule_the_taking_of_turns(parser):
    text = "Der Bauer sprach zu der Magd: „Ich gehe.“\n\n„Ich friere.“\n\nAnna kam. „Ich warte.“"
    document = parser.parse(Document("test", text))
    sieves = Sieves(load_rules())

    def bearers(result):
        return [result.entity_of[each].name for each in result.mentions if each.norm == "Ich"]

    guessed = sieves.resolve(document)
    assert bearers(guessed) == ["Bauer", "Magd", "Anna"]
    told = replace(guessed, quotes=[replace(quote, speaker=1) for quote in guessed.quotes])
    result = sieves.resolve(with_gold_speakers(told))
    assert bearers(result) == ["Bauer"] * 3
    assert [(q.first, q.last) for q in result.quotes] == [(q.first, q.last) for q in told.quotes]
