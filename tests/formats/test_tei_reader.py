import gzip
import re

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.formats.tei_writer import write_tei
from hybridcoref.io import read_file, read_labelled
from tests.helpers import chains
from tests.tei_files import CAST, NAMESPACE, marked, read, read_all, tei, turn

TEXT = "Die Magd rief: »Komm (bald), Veit!« Er kam – zu spät."

DROC = """<TEI><teiHeader><p>Lizenz</p></teiHeader><text><body><p>
<persName type="Core" xml:id="cr1" ><w xml:id="w1">Frau</w>
<w xml:id="w2">Holm</w>
</persName>
<w xml:id="w3">kam</w>
<w xml:id="w4">.</w>
<quote type="directspeech"><sp who="#cr4"/><w xml:id="w5">"</w>
<w xml:id="w6">Gib</w>
<persName ><w xml:id="w7">mir's</w></persName>
<w xml:id="w8">,</w>
<persName type="AppA" xml:id="cr2" prev="#cr99"><w xml:id="w9">Kind</w></persName>
<w xml:id="w10">"</w>
</quote>
<w xml:id="w11">,</w>
<w xml:id="w12">bat</w>
<persName type="pron" xml:id="cr4" prev="#cr1"><w xml:id="w13">sie</w></persName>
<persName type="pron" xml:id="cr5" prev="#cr99"><w xml:id="w14">es</w></persName>
<w xml:id="w15">.</w>
<quote type="name"><w xml:id="w16">Ende</w></quote>
<p>
<join results="s" scope ="root" target="#w2 #w3 #w4 #w5 "/>
<join results="s" scope ="root" target="#w6 #w7 "/>
<join results="s" scope ="root" target="#w17 "/>
<join results="p" scope ="root" target="#w2 #w3 "/>
<join results="p" scope ="root" target="#w6 #w7 "/>
</p></p></body></text></TEI>"""


def text_of(body, **parts):
    return read(tei(body, **parts)).document.text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Die\n      Magd\tlacht. ", "Die Magd lacht."),
        ("Die <hi>M</hi>agd<!-- sic --> <?edit ?>lacht.", "Die Magd lacht."),
        ('Die Mül<pb n="2"/>lerin', "Die Müllerin"),
        ('Die <pb n="2"/>Müllerin', "Die Müllerin"),
        ("Die<lb/>Müllerin", "Die Müllerin"),
        ('Die Mül\n  <lb break="no"/>\n  lerin', "Die Müllerin"),
        ("Die Mül-<lb/>\n<fw>lerin</fw><pb/>\nlerin", "Die Müllerin"),
        ("Die Mül<pc>¬</pc><lb/>lerin", "Die Müllerin"),
        ("Sie kam den-<lb/>noch", "Sie kam dennoch"),
        ("Haus-<lb/>und Hofmeister", "Haus- und Hofmeister"),
        ("Haus- oder\n Hofmeister", "Haus- oder Hofmeister"),
        ("Anna-<lb/>Luise", "Anna-Luise"),
        ("Die <choice>\n<sic>Mgad</sic>\n<corr>Magd</corr>\n</choice>.", "Die Magd."),
        ("<choice><abbr>Hr.</abbr><expan>Herr</expan></choice> Veit", "Herr Veit"),
        ("<choice><unclear>Veit</unclear><unclear>Voit</unclear></choice>", "Veit"),
        ("Die <app><rdg>Frau</rdg><lem>Magd</lem></app>", "Die Magd"),
        ("Die <subst><del>Frau</del> <add>Magd</add></subst>", "Die Magd"),
        ("Die Magd<note><p>Sie hieß Trine.</p></note> lacht.", "Die Magd lacht."),
        ('Die Magd<ref target="#n1">1)</ref> und <ref>Veit</ref>', "Die Magd und Veit"),
        ("B&#228;r &amp; <![CDATA[<Wolf> & Co]]>", "Bär & <Wolf> & Co"),
    ],
)
def test_the_text_is_what_a_reader_sees(markup, text):
    assert text_of(f"<p>{markup}</p>") == text


def test_an_edition_that_drops_the_space_at_page_breaks_keeps_its_words_apart():
    body = "<p>Er kam und ging. Die<pb/>Magd kam<pb/>und sah die Mül<pb/>lerin.</p>"
    assert text_of(body) == "Er kam und ging. Die Magd kam und sah die Müllerin."


def test_paragraphs_headings_and_verse():
    document = read(
        tei(
            "<div><head>Erstes\n Kapitel</head><p>Es tagt.</p>"
            "<lg><head>Lied</head><l>Der Bach</l><l>rauscht.</l></lg></div>"
            '<div type="notes"><p>Ein Bach in Hessen.</p></div>'
        )
    ).document
    assert document.text == "Erstes Kapitel\n\nEs tagt.\n\nLied\n\nDer Bach rauscht."
    assert [(each.start, each.label) for each in document.headings] == [(0, "Erstes Kapitel")]
    assert not document.tokens


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("UTF-8", "utf-8-sig"),
        ("UTF-16", "utf-16"),
        ("UTF-16", "utf-16-be"),
        ("ISO-8859-1", "latin-1"),
        ("windows-1252", "cp1252"),
    ],
)
def test_tei_is_recognised_in_any_encoding_and_under_any_name(write, declared, encoding):
    prologue = f'<?xml version="1.0" encoding="{declared}"?>\n<!-- <html> -->\n'
    content = tei("<p>Der Bär\nschläft.</p>", prologue=prologue).replace("\n", "\r\n")
    (labels,) = read_file(write("a.txt.gz", gzip.compress(content.encode(encoding))))
    assert labels.document.text == "Der Bär schläft."


def test_the_older_tei_with_its_own_entities():
    content = (
        '<!DOCTYPE TEI.2 SYSTEM "tei2.dtd" [<!ENTITY auml "&#228;"><!ENTITY v "<hi>Veit</hi>">]>'
        '<TEI.2><text><front><castList><castItem><role id="b">B&auml;r</role></castItem></castList>'
        f"</front><body>{turn('b', None, '&v; schl&auml;ft.')}</body></text></TEI.2>"
    )
    document = read(content).document
    assert document.text == "Veit schläft."
    assert document.source.parts[0].character.name == "Bär"


def test_a_corpus_gives_a_document_for_each_work():
    def corpus(*attributes):
        works = (f"<TEI {each}><text><p>Es tagt.</p></text></TEI>" for each in attributes)
        content = f'<teiCorpus xmlns="{NAMESPACE}">{"".join(works)}</teiCorpus>'
        return [labels.document.name for labels in read_all(content)]

    assert corpus('xml:id="wehr"', 'n="Die Furt"') == ["wehr", "Die Furt"]
    assert corpus('n="1"', 'n="1"') == corpus("", "") == ["a-1", "a-2"]


def test_the_editions_own_references_are_labels():
    labels = read(
        tei(
            '<p><persName ref="#grete">Grete</persName> ruft <rs ref="wirt">den Wirt</rs>, und'
            ' <rs ref="#wirt">er</rs> hört <rs>den Hund</rs>.</p>',
            CAST,
        )
    )
    assert chains(labels) == [["Grete"], ["den Wirt", "er"]]
    people = [(entity.name, entity.gender) for entity in labels.entities]
    assert people == [("Grete", "feminine"), ("Kaspar Veit", "masculine")]


def test_turns_go_by_who_or_else_by_the_heading():
    body = [
        "<stage>Eine Stube.</stage>",
        turn("#wirt", "WIRT.", "Herein! <stage>Er öffnet.</stage>"),
        turn(None, "GRETE (leise).", "Guten Abend."),
        turn(None, "EIN BOTE.", "Post!"),
        turn("#wirt #grete", "BEIDE.", "Endlich!"),
    ]
    document = read(tei("".join(body), CAST)).document
    labels = [each.label for each in document.turns]
    assert labels == ["_stage", "wirt", "grete", "ein_bote", "grete+wirt"]
    assert document.text[document.turns[1].start : document.turns[1].end].endswith("Er öffnet.")


@pytest.mark.parametrize(
    ("entry", "gender"),
    [
        ('<person xml:id="g" sex="2"><persName>Grete Lenz</persName></person>', "feminine"),
        (
            '<person xml:id="g"><persName><forename>Grete</forename><surname>Lenz</surname>'
            '<note>Magd</note></persName><sex value="F"/></person>',
            "feminine",
        ),
        ('<castItem gender="f"><role xml:id="g">Grete Lenz,</role> Magd</castItem>', "feminine"),
        ('<castItem xml:id="g">Grete Lenz.</castItem>', None),
        ('<personGrp xml:id="g" sex="FEMALE"><name>Grete Lenz</name></personGrp>', None),
    ],
)
def test_a_cast_in_its_usual_forms(entry, gender):
    (part,) = read(tei(turn("#g", "MAGD.", "Ja."), entry)).document.source.parts
    assert (part.character.name, part.character.gender) == ("Grete Lenz", gender)


BOMB = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tei("<p>Die <hi>Magd</p>"), "line 5: not well-formed"),
        (tei("<p>B&auml;r</p>"), "line 5: Entity 'auml' not defined"),
        (tei("<p>&e10;</p>", prologue=f"<!DOCTYPE TEI [{BOMB}]>"), "entities expand"),
        (tei("<hi>" * 300 + "</hi>" * 300), "line 5: elements are nested deeper"),
        (tei('<p><rs ref="#a" resp="hybridcoref:2">er</rs></p>'), "version 2"),
        ("<TEI><teiHeader/></TEI>", "no <text>"),
    ],
    ids=["broken", "undefined entity", "bomb", "deep", "newer", "no text"],
)
def test_a_bad_file_is_refused_in_one_line(run, write, content, cause):
    code, out, err = run("resolve", write("a.xml", content), "--system", "sieves")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "a.xml" in err
    assert cause in err


def test_no_other_file_gets_into_the_text(write):
    other = write("other.txt", "Wolf").as_uri()
    with pytest.raises(InputError, match="never loaded"):
        text_of("<p>&e;</p>", prologue=f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{other}">]>')
    include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{other}" parse="text"/>'
    with pytest.raises(InputError, match="line 5: XInclude"):
        text_of(f"<p>Der {include}</p>")


def test_a_published_novel_and_play(data):
    (novel,) = read_file(data / "sources/eltec/DEU051.xml.gz")
    assert novel.document.text.startswith(novel.document.headings[0].label)
    assert "ELTeC" not in novel.document.text
    (play,) = read_file(data / "samples/tieck-der-gestiefelte-kater.xml.gz")
    speakers = {part.character.name: part.character.gender for part in play.document.source.parts}
    assert (speakers["Hinze"], speakers["Prinzessin"]) == ("masculine", "feminine")


def tokenised(text, between="", mark="pc"):
    tokens = re.findall(r"\w+|\S", text)
    tags = ["w" if token.isalnum() else mark for token in tokens]
    return between.join(f"<{tag}>{token}</{tag}>" for tag, token in zip(tags, tokens, strict=True))


def text_of_tokenised(markup):
    return read(tei(f"<p>{markup}</p>")).document.text


@pytest.mark.parametrize("mark", ["pc", "w", "c"])
@pytest.mark.parametrize("marks", ["»«", "«»", "„“", '""'])
def test_an_edition_without_spaces_gets_the_printed_ones(mark, marks):
    text = TEXT.translate(str.maketrans("»«", marks))
    assert text_of_tokenised(tokenised(text, mark=mark)) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<w>Er</w> <w>kam</w><pc>-</pc><w>lief</w> <w>weg</w> <pc>!</pc>", "Er kam-lief weg !"),
        ("<w>Er</w><hi><w>kam</w></hi><pb/><w>heim</w>", "Er kam heim"),
        ('<w>Es</w><w join="right">geht</w><w>s</w><pc>!</pc>', "Es gehts !"),
        ('<w>Er</w>\n<w>kam</w>\n<pc join="left">.</pc>\n<w>Ja</w>', "Er kam. Ja"),
        ('<w>Ost</w>\n<pc join="both">-</pc>\n<w>west</w>', "Ost-west"),
        ('<w>Die</w><w part="I">Mül-</w><lb/><w part="F">lerin</w>', "Die Müllerin"),
        ('<w>Die</w><w>Mül</w><lb break="no"/><w>lerin</w><w>kam</w>', "Die Müllerin kam"),
        ("<w>Die</w><w><w>Haus</w><w>tür</w></w><w>f<hi>ie</hi>l</w>", "Die Haustür fiel"),
        ("<w>Er</w><w>h&#228;lt</w><w>an</w>", "Er hält an"),
        ("<s>Er kam.</s><s>»Geh!</s>«", "Er kam. »Geh!«"),
    ],
)
def test_neighbours_are_two_words_unless_the_markup_joins_them(markup, text):
    assert text_of_tokenised(markup) == text


def test_labels_go_around_the_words_and_are_read_back():
    document = read(tei(f"<p>{tokenised(TEXT)}</p>")).document
    copy = read(write_tei([marked(document, ["Die Magd"], ["Veit", "Er"])]))
    assert (copy.document.text, chains(copy)) == (TEXT, [["Die Magd"], ["Veit", "Er"]])


def test_a_tokenised_novel_has_the_words_of_its_plain_edition(data):
    files = ("samples/eltec-level2-DEU008.xml.gz", "sources/eltec/DEU008.xml.gz")
    texts = (read_file(data / file)[0].document.text for file in files)
    tokenised_words, plain_words = (re.findall(r"\w+", text) for text in texts)
    assert tokenised_words == plain_words


def test_text_sentences_and_paragraphs(write):
    (labels,) = read_file(write("chapter.xml", DROC))
    assert labels.document.text == 'Frau Holm kam.\n\n"Gib mir\'s, Kind", bat sie es. Ende'
    assert labels.document.sentences == [range(4), range(4, 15), range(15, 16)]
    assert labels.document.paragraphs == [range(4), range(4, 16)]


def test_entities_and_speakers(write):
    (labels,) = read_file(write("chapter.xml", DROC))
    chains = [[mention.text for mention in entity.mentions] for entity in labels.entities]
    assert chains == [["Frau Holm", "sie"], ["Kind", "es"]]
    assert [(quote.first, quote.last, quote.speaker) for quote in labels.quotes] == [(4, 9, 1)]


def test_a_broken_target_is_named_with_its_line(write):
    with pytest.raises(InputError, match=r"line 23.*'#x'"):
        read_file(write("chapter.xml", DROC.replace('"#w17 "', '"#x"')))


def test_the_corpus_has_its_known_size(data):
    chapters = [x for part in ("train", "dev", "test") for x in read_labelled(data / "droc" / part)]
    assert (len(chapters), sum(len(labels.mentions) for labels in chapters)) == (90, 51_790)
