import pytest

from hybridcoref import Pipeline
from hybridcoref.core.document import Document
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.sieves.engine import Sieves


def found(parser, text, domain="novel", rules=None):
    document = parser.parse(Document("test", text))
    return [mention.text for mention in Sieves(load_rules(domain, rules)).find_mentions(document)]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("Die Müllerstochter rief ihren Vater.", ["Müllerstochter", "ihren", "Vater"]),
        ("Da kam Herr von Lindner aus Berlin.", ["Herr von Lindner"]),
        ("Herr Müller lachte.", ["Herr Müller"]),
        ("Der Mann, der dort stand, setzte sich.", ["Mann", "der", "sich"]),
        ("Die Tür, die dort war, öffnete sich.", []),
        ("Es regnet, und das muss so sein.", []),
        ("„Du lügst“, sprach der Spiegel.", ["Du", "Spiegel"]),
    ],
)
def test_only_characters_are_mentions(parser, text, mentions):
    assert found(parser, text) == mentions


def test_animals_count_in_tales_only(parser):
    assert found(parser, "Der Fuchs lief davon.", "fairy-tale") == ["Fuchs"]
    assert found(parser, "Der Fuchs lief davon.", "novel") == []


def test_words_add_and_remove_mentions(parser, write):
    rules = write("mine.yaml", "words: {Besen: {mention: true}, Bauer: {mention: false}}")
    assert found(parser, "Der Bauer holte den Besen.", rules=rules) == ["Besen"]


def test_the_phrase_scheme_takes_whole_phrases_of_things_too(parser):
    text = "Der Sohn des Königs wohnt in einem alten Haus."
    assert found(parser, text, "drama") == ["Der Sohn des Königs", "des Königs", "einem alten Haus"]


@pytest.mark.parametrize(
    ("domain", "phrases"),
    [
        ("news", ["Berlin", "neuen Rathaus"]),
        ("drama", ["Berlin", "im neuen Rathaus"]),
        ("pcc", ["In Berlin", "im neuen Rathaus"]),
    ],
)
def test_the_domain_says_where_a_phrase_begins(parser, domain, phrases):
    assert found(parser, "In Berlin wird im neuen Rathaus getanzt.", domain) == phrases


TEXT = (
    "Die Kanne kann sprechen. Kann das sein? Die Kannen sahen das Sieb und sieben Tassen. "
    "Alte Bäume stehen dort, wo die Alte wohnt."
)


def found_with(write, words, **options):
    pipeline = Pipeline(rules=write("mine.yaml", f"words: {words}"), **options)
    return [mention.text for mention in pipeline.resolve(TEXT).mentions]


@pytest.mark.parametrize("system", ["sieves", "hybrid"])
@pytest.mark.parametrize("typed", ["Kanne", "kanne"])
def test_a_noun_under_words_is_no_verb(write, typed, system):
    mentions = found_with(write, f"{{{typed}: {{mention: true}}}}", system=system)
    assert [each for each in mentions if each.lower().startswith("kann")] == ["Kanne", "Kannen"]


def test_nor_a_number_or_an_adjective(write):
    words = "{Sieb: {mention: true}, Alte: {mention: true}}"
    assert found_with(write, words, system="sieves") == ["Sieb", "Alte"]


def test_another_part_of_speech_may_be_listed_as_it_is_written(write):
    assert "sieben" in found_with(write, "{sieben: {mention: true}}", system="sieves")


@pytest.mark.parametrize("system", ["sieves", "hybrid"])
@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("Die Lindner GmbH zieht nach Kiel. Die Firma braucht Platz.", []),
        ("Die CDU widersprach der SPD. Berlin schwieg, und Siemens zahlte.", []),
        ("Herr Holland kam. Dann ging Holland wieder.", ["Herr Holland", "Holland"]),
        ("Der Nachbar Polen schwieg.", ["Nachbar"]),
        ("»Heisa, Else, komm!« rief der Onkel.", ["Else", "Onkel"]),
        ("Anne-Marie winkte, und Hans-Peter lachte.", ["Anne-Marie", "Hans-Peter"]),
    ],
    ids=["firm", "parties and places", "namesake of a place", "country", "cry", "double names"],
)
def test_only_people_have_names(system, text, mentions):
    result = Pipeline(system=system).resolve(text)
    assert [mention.text for mention in result.mentions] == mentions


@pytest.mark.parametrize(("system", "name"), [("sieves", "Bosch"), ("hybrid", "Linke")])
def test_a_word_for_a_man_makes_a_surname_of_a_firm_or_party(system, name):
    text = f"Der Kutscher {name} spannte an. Dann stieg {name} auf den Bock."
    result = Pipeline(system=system).resolve(text)
    assert sum(mention.text.endswith(name) for mention in result.mentions) == 2


def test_a_rule_file_can_make_a_character_of_a_place(parser, write):
    rules = write("mine.yaml", "words: {Europa: {mention: true}}")
    assert found(parser, "Da weinte Europa.", rules=rules) == ["Europa"]


@pytest.mark.parametrize("domain", ["novel", "fairy-tale", "news", "drama"])
def test_an_age_and_a_trade_take_up_a_name(domain):
    text = "Julia Neumann lehnte ab. Dann ging die 54-Jährige. Die SPD-Politikerin war müde."
    (entity,) = Pipeline(domain, system="sieves").resolve(text).entities
    last_words = [mention.text.split()[-1] for mention in entity.mentions]
    assert last_words == ["Neumann", "54-Jährige", "SPD-Politikerin"]
