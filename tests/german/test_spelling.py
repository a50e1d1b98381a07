import pytest

from hybridcoref.german.declension import share_compound_head, stem
from hybridcoref.german.spelling import legible, normalise_word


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
