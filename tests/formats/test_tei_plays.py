import logging

import pytest
from lxml import etree

from hybridcoref import Pipeline, render
from tests.helpers import TALE
from tests.tei_files import CAST, read, tei, turn, without_ours

PLAY = tei(
    "<stage>Eine Schenke am Abend.</stage>\n"
    + turn("#wirt", "EINE STIMME.", "Wer klopft? Ich öffne nicht.")
    + turn("#grete", "Das Mädchen", "Ich friere, und ich habe Hunger.")
    + turn("#wirt", "WIRT (zu seiner Frau).", "Dann hole ich Brot.")
    + turn("#bauern", "BAUERN.", "Wir wollen Bier.")
    + turn("#grete #wirt", "BEIDE.", "Gleich!")
    + turn("#grete", None, "Da steht: »Ich bin dein Vater.«")
    + turn("#bote", "BOTE.", "Ich bringe einen Brief."),
    CAST,
)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(system="sieves")


@pytest.fixture(scope="module")
def result(pipeline):
    return pipeline.resolve(read(PLAY).document)


def texts_of(result, name):
    (entity,) = (entity for entity in result.entities if entity.name == name)
    return [mention.text.rstrip(".") for mention in entity.mentions]


def test_a_speakers_turns_are_one_entity_whatever_the_headings_say(result):
    assert texts_of(result, "Kaspar Veit")[:3] == ["EINE STIMME", "Ich", "WIRT"]
    assert "ich" in texts_of(result, "Kaspar Veit")
    assert texts_of(result, "Grete")[:3] == ["Das Mädchen", "Ich", "ich"]
    assert texts_of(result, "Bote")[-2:] == ["BOTE", "Ich"]


def test_the_cast_gives_the_gender(result):
    genders = {entity.name: entity.gender for entity in result.entities}
    cast = ("Kaspar Veit", "Grete", "Die Bauern")
    assert [genders[name] for name in cast] == ["masculine", "feminine", None]


def test_the_output_points_at_the_cast_and_lists_a_speaker_that_it_lacks(result):
    output = render(result, "tei")
    root = etree.fromstring(output)
    headings = root.iter("{*}speaker")
    assert [each[0].get("ref") for each in headings] == root.xpath("//*[*[2]]/@who")
    assert root.xpath("//*[@resp]/*[@xml:id='bote']//text()") == ["Bote"]
    assert without_ours(output) == PLAY


def test_resolving_our_own_output_gives_it_again(pipeline, result, write):
    output = render(result, "tei")
    assert render(pipeline.resolve_file(write("a.xml", output)), "tei") == output


def test_a_users_cast_goes_before_the_editions(pipeline, write):
    cast = write("cast.yaml", "characters:\n  - name: Der Alte\n    aliases: [Wirt]\n")
    result = pipeline.resolve(read(PLAY).document, cast=cast)
    assert texts_of(result, "Der Alte")[:3] == ["EINE STIMME", "Ich", "WIRT"]


def test_given_mentions_stay_as_they_are(pipeline, result):
    given = [mention for mention in result.mentions if mention.norm.lower() == "ich"]
    again = pipeline.resolve(result.document, given)
    assert again.mentions == given
    assert texts_of(again, "Kaspar Veit")[:2] == texts_of(again, "Grete") == ["Ich", "ich"]


def test_a_play_gets_the_domain_drama_unless_the_user_chose(pipeline, result, write, caplog):
    def domain(pipeline, content):
        return pipeline.resolve(read(content).document).provenance["options"]["domain"]

    assert result.provenance["options"]["domain"] == "drama"
    assert domain(pipeline, tei(f"<p>{TALE}</p>{turn('#wirt', 'WIRT.', 'Ja.')}")) == "novel"
    assert domain(Pipeline("novel", system="sieves"), PLAY) == "novel"
    rules = write("rules.yaml", "lists: {hosts: [Wirt]}")
    with caplog.at_level(logging.INFO, "hybridcoref"):
        assert domain(Pipeline(rules=rules, system="sieves"), PLAY) == "drama"
    assert "is a play, so the domain is drama" in caplog.text


def test_the_command_writes_the_file_in_its_own_encoding(run, write, tmp_path):
    content = f'<?xml version="1.0" encoding="ISO-8859-1"?>\n{PLAY}'.replace("\n", "\r\n")
    play, output = write("play.xml", content.encode("latin-1")), tmp_path / "out.xml"
    assert run("resolve", play, "--system", "sieves", "-o", output)[0] == 0
    assert b'<rs ref="#wirt"' in output.read_bytes()
    assert without_ours(output.read_bytes().decode("latin-1")) == content
