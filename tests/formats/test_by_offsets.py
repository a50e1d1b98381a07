from dataclasses import replace

from hybridcoref.core.document import Document, Passage, Syntax
from hybridcoref.core.resolution import Quote
from hybridcoref.formats.by_offsets import Chain, QuoteSpan, as_text, offsets_of, resolution_at
from hybridcoref.formats.sources import with_gold_speakers
from tests.helpers import chains, labelled

TEXT = Document("test", "Annas Bruder rief: „Ich komme!“ Der Mann kam, der alt war.")


def test_tokens_are_cut_for_a_label_and_the_offsets_come_back():
    given = (
        [
            Chain([[(0, 4)]], 7, "Anna", "feminine"),
            Chain([[(6, 12)], [(20, 23)], [(32, 40), (46, 57)]], 9, "der Bruder"),
        ],
        [QuoteSpan(19, 31, 9, 7)],
    )
    labels = resolution_at(TEXT, *given)
    assert [token.text for token in labels.document.tokens[:3]] == ["Anna", "s", "Bruder"]
    assert labels.mentions[-1].norm == "Der Mann der alt war"
    assert offsets_of(labels) == given


def test_other_ids_give_way_to_the_order_of_appearance():
    given = [Chain([[(6, 12)]], "b"), Chain([], "offstage"), Chain([[(0, 5)]])]
    labels = resolution_at(TEXT, given, [QuoteSpan(19, 31, "b", "offstage"), QuoteSpan(32, 40)])
    assert [(entity.id, entity.name) for entity in labels.entities] == [(1, "Annas"), (2, "Bruder")]
    assert [(quote.speaker, quote.addressee) for quote in labels.quotes] == [
        (2, None),
        (None, None),
    ]


def test_what_is_left_out_is_reported(caplog):
    given, unusable = [Chain([[(6, 12)], [(5, 6)], [(8, 8)]]), Chain([[(5, 13)]])], []
    labels = resolution_at(TEXT, given, [QuoteSpan(5, 6)], file="a.json", unusable=unusable)
    assert chains(labels) == [["Bruder"]] and not labels.quotes and len(unusable) == 4
    assert "a.json: the mention at 5-13 is marked twice" in caplog.text


def test_a_cut_keeps_the_tree_and_the_speakers():
    document = labelled("Annas Bruder . Ja").document
    parse = [Syntax("_", "X", "_", {}, head, "dep") for head in (1, None, 1, None)]
    document = replace(document, parse=parse, speakers=["a", "a", "a", "b"])
    cut = resolution_at(document, [Chain([[(0, 4)]])]).document
    assert [word.head for word in cut.parse] == [2, 0, None, 2, None]
    assert cut.speakers == [*"aaaab"] and cut.sentences == [range(4), range(4, 5)]


def test_only_makeshift_tokens_are_given_up():
    play = Document("test", "WIRT Ja GAST Nein", turns=[Passage(8, 17, "gast")])
    document = resolution_at(play, []).document
    assert document.speakers == [None, None, "gast", "gast"]
    assert vars(as_text(document)) == vars(play)
    tokenised = resolution_at(labelled("Anna kam .").document, []).document
    assert as_text(tokenised) is tokenised


def test_gold_speakers_tell_voices_apart_and_leave_a_play_alone():
    labels = labelled("[A]1 „ a ‚ b ‘ a “ [B]2 „ c “")
    assert with_gold_speakers(labels) is labels.document
    labels = replace(labels, quotes=[Quote(1, 7, 1), Quote(3, 5, 2), Quote(9, 11, 2)])
    told = with_gold_speakers(labels)
    number_of = {None: "-", told.speakers[1]: "1", told.speakers[3]: "2"}
    assert "".join(number_of[voice] for voice in told.speakers) == "-1122211-222"
    assert not labels.document.speakers
    assert with_gold_speakers(replace(labels, document=told)) is told
