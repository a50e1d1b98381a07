import pytest

from hybridcoref import Pipeline
from tests.helpers import labelled

SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ü": "Ue", "ß": "ss"})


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
