import json

import pytest

from hybridcoref.characters.cast import Cast, obey
from hybridcoref.characters.cast_file import read_cast
from hybridcoref.characters.cast_matching import find_aliases, named_mentions
from hybridcoref.core.choices import SYSTEMS
from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Link, Mention, Quote, Resolution
from hybridcoref.entities import Character, named_entities
from hybridcoref.german.lexicon import bundled_lexicon
from tests.helpers import TALE, chains, labelled

# Wrong on purpose: no system would do this by itself.
CAST = "- {name: Konrad, aliases: [Jäger], gender: male}\n- {name: Der Sohn}\n"


def entities_of(output):
    return {e["name"]: [m["text"] for m in e["mentions"]] for e in json.loads(output)["entities"]}


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_obeys(run, write, system):
    options = ("--cast", write("my.yaml", CAST), "--system", system, "--format", "json")
    entities = entities_of(run("resolve", write("a.txt", TALE), *options)[1])
    assert [entities["Konrad"].count(word) for word in ("Konrad", "Jäger", "Sohn")] == [3, 2, 0]
    assert entities["Der Sohn"].count("Sohn") == 2


def test_an_alias_becomes_a_mention(run, write):
    options = ("--cast", write("my.yaml", "[Axt]"), "--format", "json")
    assert "Axt" in entities_of(run("resolve", write("a.txt", TALE), *options)[1])


def test_each_text_of_a_folder_takes_its_own(run, write, tmp_path):
    write("in/a.txt", TALE), write("in/b.txt", TALE), write("in/a.cast.yaml", CAST)
    options = ("--system", "sieves", "--format", "json", "-o", tmp_path / "out")
    code, _, notice = run("resolve", tmp_path / "in", *options)
    assert (code, "a.cast.yaml" in notice) == (0, True)
    a, b = (entities_of((tmp_path / f"out/{name}.json").read_text()) for name in "ab")
    assert ("Jäger" in a["Konrad"], "Jäger" in b["Konrad"]) == (True, False)


def test_what_matches_nothing_is_reported(run, write):
    cast = write("my.yaml", "- {name: Konrad, aliases: 'Sohn, Kunz'}\n- Gretel")
    code, _, warnings = run("resolve", write("a.txt", TALE), "--system", "sieves", "--cast", cast)
    assert code == 0
    assert "line 1: no mention in a matches 'Kunz'\n" in warnings
    assert "line 2: no mention in a matches the entry Gretel" in warnings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("- Anna\n- {name: Eva, aliases: [Anna]}", "line 2: 'Anna' names Anna too"),
        ("- {name: Eva, gender: femal}", "did you mean 'female'"),
        ("- {name: Eva, gender: neutral}", "choose one of female"),
        ("- {name: Eva, gender: FEMAL}", "did you mean 'female'"),
        ("- {name: Eva, alias: Evchen}", "did you mean 'aliases'"),
        ("- {aliases: Eva}", "needs a name"),
        ("- {name: Eva, aliases: sie}", "is a pronoun"),
        ("- Ich", "is a pronoun"),
        ("format_version: 3\ncharacters: []", "format_version 1 to 2"),
    ],
)
def test_a_wrong_cast_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_cast(write("cast.yaml", content))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Frau v. Walde sah Waldes Hut im Wald .",
            {"Frau v. Walde": "Frau v. Walde", "Waldes": "Walde"},
        ),
        ("Da kam Annas Mutter zu uns .", {"Mutter": "Annas Mutter", "Annas": "Anna"}),
        ("Da kam Anna . Walde sah auf .", {"Anna": "Anna", "Walde": "Walde"}),
        ("Die Tante sah zwei Tanten .", {"Tante": "die Tante"}),
    ],
    ids=["longest", "genitive", "sentence end", "plural"],
)
def test_an_alias_takes_its_own_words_only(parser, text, expected):
    names = ("Walde", "Frau v. Walde", "Anna", "Anna Walde", "Annas Mutter", "die Tante")
    found = find_aliases(
        parser.parse(labelled(text).document), list(map(Character, names)), bundled_lexicon()
    )
    assert {each.span.text: each.character.name for each in found} == expected


@pytest.mark.parametrize("gender", ["feminine", "masculine"])
def test_polite_address_fits_either_gender(gender):
    labels = labelled("Er sah [Kim]1 . „ Ich danke [Ihnen]1 . “")
    kim, ihnen = labels.mentions
    result = Resolution(labels.document, labels.entities, links=[Link(ihnen, kim, "test", 0.9)])
    assert chains(obey(result, {kim: Character("Kim", gender=gender)})) == [["Kim", "Ihnen"]]


def test_explain_knows_the_casts_mentions(run, write):
    write("a.cast.yaml", "[Axt]")
    code, out, _ = run("explain", write("a.txt", TALE), "Konrad", "Axt", "--system", "sieves")
    assert (code, "a.cast.yaml stands above" in out) == (0, True)


def test_the_weakest_link_gives_way_and_a_wrong_pronoun_leaves():
    fused = labelled("[Anna]1 kam . [Sie]1 sah [ihn]1 . [Eva]1 rief [ihre]1 Katze .")
    anna, sie, ihn, eva, ihre = fused.mentions
    pairs = [(sie, anna, 0.9), (ihn, sie, 0.8), (eva, sie, 0.6), (ihre, eva, 0.9)]
    links = [Link(later, earlier, "test", score) for later, earlier, score in pairs]
    result = Resolution(fused.document, fused.entities, [Quote(8, 10, speaker=1)], links)
    obeyed = obey(result, {anna: Character("Änne", gender="feminine"), eva: Character("Eva")})
    assert chains(obeyed) == [["Anna", "Sie"], ["ihn"], ["Eva", "ihre"]]
    assert (obeyed.entities[0].name, obeyed.quotes[0].speaker, len(obeyed.links)) == ("Änne", 3, 2)


def taken(parser, text, *names):
    """For each sentence, whether an alias makes a mention in it that no system has found."""
    document = parser.parse(Document("", text))
    named = named_mentions(
        find_aliases(document, list(map(Character, names)), bundled_lexicon()), [], False, True
    )
    places = {document.sentence_of[mention.first] for mention in named}
    return [number in places for number in range(len(document.sentences))]


@pytest.mark.parametrize(
    ("sentence", "is_the_name"),
    [
        ("Ein tiefer Ernst lag auf seinem Gesicht.", False),
        ("Tiefer Ernst lag auf seiner Stirn.", False),
        ("Sie sagte es im Ernst.", False),
        ("Mit großem Ernst sah sie auf.", False),
        ("Sie fragte allen Ernstes danach.", False),
        ("Der Ernst des Lebens begann.", False),
        ("Das ist nicht dein Ernst.", False),
        ("Ernst blickte die Mutter ihn an.", False),
        ("Er sprach mit Ernst und Würde.", False),
        ("Zwischen Scherz und Ernst schwankte sie.", False),
        ("Er tat es mit Fleiß, Ernst und Liebe.", False),
        ("Sie ging mit Ernst und Anna in den Garten.", True),
        ("Sie kam mit Ernst, Vater und Mutter.", True),
        ("Sie kam mit Ernst und dem Koffer.", True),
        ("Sie pflückte eine rote Rose.", False),
        ("Sie ging mit Ernst in den Garten.", True),
        ("Sie nahm Ernsts Hand.", True),
        ("Der kleine Ernst lachte.", True),
        ("Komm her, mein lieber Ernst!", True),
        ("Die Rose ist seine Schwester.", True),
    ],
)
def test_a_name_does_not_take_the_ordinary_word(parser, sentence, is_the_name):
    text = f"Ernst kam nach Hause. Am Abend sprach Rose. {sentence}"
    assert taken(parser, text, "Ernst", "Rose") == [True, True, is_the_name]


def test_nor_where_a_system_has_found_a_mention(parser):
    document = parser.parse(Document("", "Ernst kam heim. Ein tiefer Ernst lag auf ihm."))
    first, second = (Mention(document, at, at) for at in (0, 6))
    found = find_aliases(document, [Character("Ernst")], bundled_lexicon())
    assert list(named_mentions(found, [first, second], False, True)) == [first]


def test_nor_where_a_system_has_linked_it_to_the_name(parser, write):
    text = "Ernst kam heim. Man sprach mit Ernst und Würde. Da lachte er."
    document = parser.parse(Document("", text))
    name, noun, pronoun = mentions = [Mention(document, at, at) for at in (0, 7, 13)]
    links = [Link(noun, name, "test", 0.9), Link(pronoun, noun, "test", 0.9)]
    result = Resolution(document, named_entities([mentions]), links=links)
    cast = Cast(write("cast.yaml", "- Ernst"), bundled_lexicon())
    assert chains(cast.on(document, nested=False).applied(result)) == [["Ernst", "er"]]


def test_a_noun_takes_any_article(parser):
    text = "Dort stand eine alte Kanne. Die Kanne sprach. Er nahm seine Kanne."
    assert taken(parser, text, "Kanne") == [True, True, True]


@pytest.mark.parametrize("system", ["sieves", "hybrid"])
def test_a_cast_that_overrides_a_ban_says_so(run, write, system):
    ban = "{name: apart, forbid: true, mention: {head: Konrad}, antecedent: {head: Jäger}}"
    command = ("resolve", write("a.txt", TALE), "--rules", write("r.yaml", f"rules: [{ban}]"))
    log = run(*command, "--system", system, "--cast", write("my.yaml", CAST))[2]
    assert log.count("line 1: in a, the entry Konrad joins what the ban apart keeps apart") == 1
    assert run(*command, "--system", system, "--cast", write("my.yaml", "- Konrad"))[2] == ""


@pytest.mark.parametrize("typed", ["gender: MALE", "Gender: Männlich", "gender: M"])
def test_a_gender_is_read_in_any_case(write, typed):
    assert read_cast(write("c.yaml", f"- {{name: Kim, {typed}}}"))[0].gender == "masculine"


def test_a_gender_may_be_left_empty(write):
    assert read_cast(write("c.yaml", "- name: Kim\n  gender:\n"))[0].gender is None


@pytest.mark.parametrize(
    "name",
    [
        "Mär.cast.yaml",
        "mär.cast.yaml.txt",
        "MÄR.CAST.YML",
        "mär.txt.cast.yaml",
        "mär.cast.yaml.yaml",
        "mär.cast.txt",
        "mär.cast",
        "ma\u0308r.cast.yaml",
    ],
)
def test_a_cast_is_found_as_users_save_it(run, write, name):
    write("in/mär.txt", TALE)
    folder = write(f"in/{name}", CAST).parent
    code, out, log = run("resolve", folder, "--system", "sieves", "--format", "json")
    assert (code, log.count("\n"), "Jäger" in entities_of(out)["Konrad"]) == (0, 1, True)


@pytest.mark.parametrize("name", ["tael.cast.yaml", "tale_cast.yaml", "tale.cast (1).yaml"])
def test_a_cast_that_no_text_takes_is_named(run, write, name):
    write(name, CAST)
    log = run("resolve", write("tale.txt", TALE), "--system", "sieves")[2]
    assert f"{name} is named after no text" in log


def test_of_two_casts_none_is_guessed(run, write):
    write("Tale.cast.yaml", CAST), write("tale.cast.yaml.txt", CAST)
    code, _, error = run("resolve", write("tale.txt", TALE), "--system", "sieves")
    assert (code, "could each be its cast" in error) == (2, True)
