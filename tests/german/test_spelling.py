import pytest

from hybridcoref import Pipeline
from hybridcoref.german.declension import share_compound_head, stem
from hybridcoref.german.spelling import legible, normalise_word
from tests.helpers import labelled

SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ü": "Ue", "ß": "ss"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("daß", "dass"),
        ("Thür", "Tür"),
        ("seyn", "sein"),
        ("giebt", "gibt"),
        ("Muth", "Mut"),
        ("Ueber", "Über"),
        ("iſt", "ist"),
        ("Mu\u0308ller", "Müller"),
        ("Kö\u00adnig", "König"),
        ("Kö-\nnig", "König"),
    ],
)
def test_old_spelling_becomes_new(old, new):
    assert normalise_word(old) == new


@pytest.mark.parametrize("word", ["Theater", "Gasthaus", "Bertha", "Straße", "groß", "Rathaus"])
def test_other_words_stay(word):
    assert normalise_word(word) == word


@pytest.mark.parametrize("forms", ["Hänsel Hänsels", "Grethel Gretheln", "König Königs Könige"])
def test_inflections_share_a_stem(forms):
    assert len({stem(form) for form in forms.split()}) == 1


def test_compounds_share_their_head():
    assert share_compound_head(stem("Königstochter"), stem("Tochter"))
    assert not share_compound_head(stem("Königstochter"), stem("König"))


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("die Thu\u0308r\xadſte-\nherin", "die Thürsteherin"),
        ("der Lord-\r\nProtektor", "der Lord-Protektor"),
        ("der Haus-\nund Hofmeister", "der Haus- und Hofmeister"),
        ("die Tatzen- oder\n  Pfoten", "die Tatzen- oder Pfoten"),
        ("der Haus-\nu. Hofmeister", "der Haus- u. Hofmeister"),
        ("die Drei- bis Vierjährigen", "die Drei- bis Vierjährigen"),
        ("der Kür-\nbis", "der Kürbis"),
        ("Anna - die Magd", "Anna - die Magd"),
    ],
)
def test_a_name_is_legible_and_keeps_its_spelling(printed, expected):
    assert legible(printed) == expected


def norms(text):
    return [token.norm for token in labelled(text).document.tokens]


@pytest.mark.parametrize(
    "words",
    [
        "Jörg Käthe Bäuerin Übel Ärger Bäume Mühle",
        "Bauer Feuer neue Quelle zuerst soeben Michael Samuel Goethe Poet aktuell Duell Statue",
        "hieß saß aß groß Füße süß weiß draußen Straße bloß vergaß",
        "Wasser lassen müssen wissen aussehen diesseits Preisschild Masse Tasse",
    ],
    ids=["umlauts", "two vowels", "sharp s", "double s"],
)
def test_spelt_out_umlauts_get_the_same_norms(words):
    text = f"für {words}"
    assert norms(text.translate(SPELT_OUT)) == norms(text)


@pytest.mark.parametrize(
    "text", ["Herr Koenig grüßt Frau Mueller für uns", "Manuela traf Soerensen"]
)
def test_names_keep_their_spelling_in_other_texts(text):
    assert norms(text) == text.split()


@pytest.mark.parametrize("alias", ["Joerg", "Jörg"])
def test_a_cast_may_spell_a_name_either_way(write, alias):
    cast = write("cast.yaml", f"- name: Georg\n  aliases: [{alias}]\n")
    result = Pipeline(system="sieves").resolve("Joerg hoerte den Koenig.", cast=cast)
    assert (result.entities[0].name, result.entities[0].mentions[0].text) == ("Georg", "Joerg")
