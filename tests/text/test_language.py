from itertools import permutations

import pytest

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.formats.plain import read_plain
from hybridcoref.text.language import find_damage, is_plainly_foreign
from tests.helpers import TALE, labelled

STORY = "Es war Abend.\nDer König grüßte das Mädchen, und es lief für ihn zurück."


def is_foreign(text):
    return is_plainly_foreign(labelled(text).document.tokens)


@pytest.mark.parametrize(
    "text",
    [
        "Once there was a miller who had a daughter and she was in the wood",
        "Le meunier avait une fille qui chantait dans la forêt",
        "De molenaar had een dochter en zij zong niet in het bos",
        "Жил старый мельник у реки",
        " ".join(f"{a}{b}ssa" for a in "klmnpt" for b in "aeiouy"),
    ],
    ids=["English", "French", "Dutch", "Russian", "unknown"],
)
def test_other_languages_are_noticed(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "Anna lacht",
        "Dor weer mal en Möller un de harr een Dochter un se güng in dat Holt",
        "Es isch emol en Müller gsi de het e Tochter gha",
        "Ez was ein künec rîche der hete niht wan ein kint",
        "Sie las The Life and Death of the King und er hörte ihr nicht zu",
    ],
    ids=["short", "Low German", "Alemannic", "medieval", "English title"],
)
def test_german_raises_no_alarm(text):
    assert not is_foreign(text)


@pytest.mark.parametrize(
    ("written", "read"), list(permutations(["utf-8", "cp1252", "mac_roman", "cp850"], 2))
)
def test_text_that_was_read_in_the_wrong_encoding_is_refused(written, read):
    with pytest.raises(InputError, match=r"a\.txt, line 2: the umlauts are (garbled|lost), as in"):
        read_plain(STORY.encode(written).decode(read, "replace"), "a.txt", "a")


@pytest.mark.parametrize("stand_ins", ["\ufffd" * 4, "????", "aous", [""] * 4], ids=str)
def test_text_without_its_umlauts_is_refused(parser, stand_ins):
    text = STORY.translate(dict(zip(map(ord, "äöüß"), stand_ins, strict=True)))
    with pytest.raises(InputError, match=r"a\.txt, line 2: the umlauts are lost, as in 'K.?nig'"):
        read_plain(text, "a.txt", "a")
    with pytest.raises(InputError, match="edition: the umlauts are lost"):
        parser.parse(Document("edition", text))


@pytest.mark.parametrize("stand_ins", ["aou", [""] * 3], ids=str)
def test_lost_umlauts_show_without_a_king(stand_ins):
    text = "Viel später hörte sie plötzlich Schritte."
    damage = find_damage(text.translate(dict(zip(map(ord, "äöü"), stand_ins, strict=True))))
    assert damage.cause.startswith("the umlauts are lost")


def test_one_damaged_word_gets_a_warning(caplog):
    read_plain(TALE * 3 + " Der B\ufffdr kam.", "a.txt", "a")
    assert "a.txt, line 7: the umlauts are lost, as in 'B\ufffdr'" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "Šárka las Puškin und Molière in São Paulo.",
        "Wer?fragte er. Er las §3 und kaufte 3 m³ Holz.",
        "Der Koenig ging fuer das Maedchen zurueck.",
        "Sie konnten und mussten es, denn sie hatten Zeit und waren da.",
    ],
)
def test_unusual_letters_are_no_damage(text):
    assert find_damage(text) is None
