import gzip

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.io.loading import read_file
from tests.helpers import chains
from tests.tei_files import CAST, NAMESPACE, read, read_all, tei, turn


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
