import gzip
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from hybridcoref.core.document import Document, Passage, ranges_between
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.formats.labels import offsets_of
from hybridcoref.formats.xmi_reader import read_xmi
from hybridcoref.formats.xmi_writer import write_xmi
from hybridcoref.io import read_file
from hybridcoref.text.tokens import tokens_at
from tests.helpers import chains, labelled
from tests.xmi_files import DROC, DROC_TEXT, xmi

TEXT = "😀 Der Mann kam, der alt war. Eva sah ihn. Sie gingen."


def read(content, unusable=None):
    (labels,) = read_xmi(content.encode(), "test.xmi", "test", unusable)
    return labels


def named(labels):
    return {entity.name: [each.norm for each in entity.mentions] for entity in labels.entities}


def quotes(labels):
    name_of = {entity.id: entity.name for entity in labels.entities} | {None: None}
    return [
        (
            labels.document.text[each.start : each.end],
            name_of[each.speaker],
            name_of[each.addressee],
        )
        for each in offsets_of(labels)[1]
    ]


def test_droc():
    labels = read(DROC)
    document = labels.document
    assert document.text == DROC_TEXT and not document.makeshift and not document.speakers
    assert chains(labels) == [["Eva", "Ich", "Sie"], ["Max", "dich"], ["Wirt"]]
    assert [len(each) for each in document.sentences] == [12, 7, 8]
    assert [len(each) for each in document.paragraphs] == [19, 8]
    assert quotes(labels) == [("»Ich sehe dich.«", "Eva", "Max"), ("»Schade«", "Eva", None)]


def test_words_that_the_tokens_of_a_file_miss_are_kept():
    without = re.sub(r'<droc:POS [^>]*begin="3" [^>]*>', "", DROC)
    assert without != DROC and read(without).document.tokens == read(DROC).document.tokens


def test_a_mention_that_was_deleted_still_names_its_speaker():
    listed = set(re.findall(r'xmi:id="(\w+)"', DROC)) - {"eva"}
    view = f'<cas:View sofa="1" members="{" ".join(listed)}"/></xmi:XMI>'
    labels = read(DROC.replace("</xmi:XMI>", view))
    assert chains(labels)[1] == ["Ich", "Sie"] and labels.quotes[0].speaker == 2


@pytest.mark.parametrize("version", ["v0", "v1"])
def test_corefannotator_up_to_version_1(version):
    rows = [
        'v1:Entity #mann Label="Mann"',
        'v1:Entity #eva Label="Eva"',
        'v1:Entity #unused Label="Niemand"',
        'v1:EntityGroup #paar Label="das Paar" Members="mann eva"',
        'v1:Mention #m [Der Mann] Entity="mann" Discontinuous="d"',
        'v1:DetachedMentionPart #d [der alt war] Mention="m"',
        'v1:Mention [Eva] Entity="eva"',
        'v1:Mention [ihn] Entity="mann"',
        'v1:Mention [Sie] Entity="paar"',
    ]
    labels = read(xmi(TEXT, *(row.replace("v1", version) for row in rows)))
    assert named(labels) == {
        "Mann": ["Der Mann der alt war", "ihn"],
        "Eva": ["Eva"],
        "das Paar": ["Sie"],
    }
    assert labels.document.makeshift


@pytest.mark.parametrize(
    ("group", "name"), [('Members="mann eva"', "das Paar"), ('Members=""', "Eva + Mann")]
)
def test_corefannotator_2_and_words_that_are_marked_for_two_entities(write, group, name):
    content = xmi(
        TEXT,
        'v2:Entity #mann Label="Mann"',
        'v2:Entity #eva Label="Eva"',
        f'v2:Entity #paar Label="das Paar" {group}',
        'v2:Mention Entity="mann" Surface="array"',
        'cas:FSArray #array elements="a b c"',
        "v2:MentionSurface #a [Mann]",
        "v2:MentionSurface #b [der]",
        "v2:MentionSurface #c [war]",
        'v2:Mention Entity="mann" Surface="d"',
        "v2:MentionSurface #d [Sie]",
        'v2:Mention Entity="eva" Surface="e"',
        "v2:MentionSurface #e [Sie]",
    )
    for file in (write("a.ca2", content), write("a.ca2z", gzip.compress(content.encode()))):
        assert named(*read_file(file)) == {"Mann": ["Mann der war"], name: ["Sie"]}


def test_a_play_has_its_turns_and_no_header():
    def element(tag, words, attributes=""):
        return f"tei:XMLElement [{words}] Tag=\"{tag}\" Attributes='{attributes}'"

    content = xmi(
        "Lizenz\nErster Akt\nEin Hof.\nWIRTIN. Wer da?\nGAST. Ich.",
        element("teiHeader", "Lizenz"),
        element("person", "Lizenz", ' xml:id="wirtin" sex="FEMALE"'),
        element("head", "Erster Akt"),
        element("stage", "Ein Hof."),
        element("sp", "WIRTIN. Wer da?", ' who="#wirtin"'),
        element("speaker", "WIRTIN."),
        element("sp", "GAST. Ich.", ' who="#gast"'),
        'v1:Entity #w Label="wirtin"',
        'v1:Mention [WIRTIN.] Entity="w"',
    )
    labels = read(content)
    document = labels.document
    assert document.speakers == [None] * 2 + ["_stage"] * 3 + ["wirtin"] * 5 + ["gast"] * 4
    assert [heading.label for heading in document.headings] == ["Erster Akt"]
    assert quotes(labels) == [("Wer da?", "wirtin", None)]
    assert labels.entities[0].gender == "feminine"


def test_the_sample_of_gerdracor(data):
    (labels,) = read_file(data / "samples/Evander_Act1.xmi.gz")
    assert len(labels.mentions) == 715 and len(labels.quotes) == 307
    assert offsets_of(read(write_xmi([labels]))) == offsets_of(labels)


@pytest.mark.parametrize("place", ['begin="9" end="4"', 'begin="1" end="999"', 'begin="x"'])
def test_a_label_outside_the_text(place):
    content, unusable = xmi(TEXT, f'droc:NamedEntity #7 {place} ID="1"'), []
    with pytest.raises(InputError, match=r"test\.xmi, line 3: NamedEntity 7 runs from"):
        read(content)
    assert not read(content, unusable).entities and len(unusable) == 1


def test_a_file_without_text_and_a_pointer_to_nothing(caplog):
    with pytest.raises(InputError, match="holds no text"):
        read(xmi("").replace("sofaString", "sofaURI"))
    assert chains(read(xmi(TEXT, 'v1:Mention #5 [Eva] Entity="gone"'))) == [["Eva"]]
    assert "Mention 5 has the Entity gone, which is not in the file" in caplog.text


def test_what_is_written_counts_utf16_and_indexes_everything():
    labels = labelled("😀 [<script>]1 & [ihr]1 .")
    root = etree.fromstring(write_xmi([labels]).encode())
    units = root.find("{*}Sofa").get("sofaString").encode("utf-16-le")
    (entity,), mentions = root.findall("{*}Entity"), root.findall("{*}Mention")
    covered = [units[2 * int(m.get("begin")) : 2 * int(m.get("end"))] for m in mentions]
    assert [each.decode("utf-16-le") for each in covered] == ["<script>", "ihr"]
    ids = [element.get("{http://www.omg.org/XMI}id") for element in root[2:-1]]
    assert root[-1].get("members").split() == ids
    assert {mention.get("Entity") for mention in mentions} == {ids[root.index(entity) - 2]}
    assert root.find("{*}Meta").get("TypeSystemVersion") == "v1"


def test_control_characters_keep_the_offsets(caplog):
    document = Document("test", "a\x00b\x0cEva", tokens_at("a\x00b\x0cEva", [(0, 3), (4, 7)]))
    document = replace(document, sentences=[range(2)], paragraphs=[range(2)])
    back = read(write_xmi([Resolution(document, named_entities([[Mention(document, 1, 1)]]))]))
    assert chains(back) == [["Eva"]] and back.document.text == "a\ufffdb Eva"
    assert "2 control characters" in caplog.text


def test_a_speaker_follows_a_correction():
    labels = labelled("[Max]1 kam . „ Ja “ , sagte [er]2 .")
    root = etree.fromstring(write_xmi([replace(labels, quotes=[Quote(3, 5, 2)])]).encode())
    kept, merged = root.findall("{*}Mention")
    merged.set("Entity", kept.get("Entity"))
    corrected = read(etree.tostring(root, encoding="unicode"))
    assert chains(corrected) == [["Max", "er"]] and quotes(corrected) == [("„ Ja “", "Max", None)]


@st.composite
def resolutions(draw):
    words = st.sampled_from(["Eva", "😀", "a𝔄b", "<b>", "&amp;", '"', "„", "u\u0308", "Kö-\r\nnig"])
    gaps = st.sampled_from(["", " ", "\r\n", "\n\n", "\t", "\r"])
    text, spans = "", []
    for gap, word in draw(st.lists(st.tuples(gaps, words), min_size=2, max_size=12)):
        text += gap + word
        spans.append((len(text) - len(word), len(text)))
    places = st.integers(0, len(spans) - 1)
    paragraphs = draw(st.sets(places))
    voices = st.sampled_from([None, "_stage", "wirt", 'der "Gast" & Co'])
    speakers = draw(st.lists(voices, min_size=len(spans), max_size=len(spans)))
    document = Document(
        "test",
        text,
        tokens_at(text, spans),
        ranges_between(sorted(paragraphs | draw(st.sets(places))), len(spans)),
        ranges_between(sorted(paragraphs), len(spans)),
        speakers=speakers if any(speakers) else (),
        headings=draw(st.lists(st.just(Passage(*spans[0], "I & <II>")), max_size=1)),
    )
    groups = {}
    for own in draw(st.lists(st.frozensets(places, min_size=1), unique=True, max_size=8)):
        skips = tuple(at for at in range(min(own), max(own)) if at not in own)
        mention = Mention(document, min(own), max(own), skips)
        groups.setdefault(draw(st.integers(0, 3)), []).append(mention)
    genders = st.sampled_from([None, "feminine", "masculine"])
    entities = [
        replace(entity, id=entity.id * 3, name=draw(words), gender=draw(genders))
        for entity in named_entities(groups.values())
    ]
    roles = st.sampled_from([None, *(entity.id for entity in entities)])
    firsts = sorted(draw(st.sets(places, max_size=3)))
    said = [Quote(at, max(at, draw(places)), draw(roles), draw(roles)) for at in firsts]
    return Resolution(document, entities, said)


@given(resolutions())
def test_round_trip(labels):
    content = write_xmi([labels])
    back = read(content)
    assert (back.entities, back.quotes) == (labels.entities, labels.quotes)
    for layer in ("text", "tokens", "sentences", "paragraphs", "speakers", "headings"):
        assert list(getattr(back.document, layer)) == list(getattr(labels.document, layer))
    assert write_xmi([back]) == content
