"""What the form of a word for a person or animal says: its gender, its number, and whose sex."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import yaml

from hybridcoref.core.files import RESOURCES
from hybridcoref.german.declension import is_weak
from hybridcoref.german.determiners import is_number
from hybridcoref.german.pronouns import FEMININE, MASCULINE, NEUTER

# The rules' lists say what a word means. These add what only its grammar needs.
_NEUTERS = """Einhorn Fohlen Gefolge Geschöpf Gesinde Gesindel Gespenst Getier Huhn Kalb Kind Lamm
    Mädel Mitglied Paar Pferd Publikum Reh Ross Schaf Schwein Tier Ungeheuer Volk Weib""".split()
_FEMININES = """Ameise Biene Elfe Ente Eule Familie Fliege Füchsin Gans Geiß Gemeinde Gesellschaft
    Henne Herrschaft Katze Krähe Kröte Kuh Laus Lerche Majestät Maus Menge Mücke Nachtigall Person
    Schar Schildwache Schlange Taube Unke Waise Ziege""".split()
_COLLECTIVES = """Dienerschaft Familie Gefolge Gemeinde Gesellschaft Gesinde Gesindel Getier Menge
    Paar Publikum Schar Volk""".split()
_OFFICES = """Anwalt Autor Chef Experte Journalist Kritiker Kunde Manager Mitglied Partner Politiker
    Polizist Sprecher Unternehmer Vertreter Wähler""".split()
_ANYONE = re.compile(
    "we[rmn]|wessen|was|etwas|nichts|man|jedermann|einander|ihro|dero|[nj]i?emand(?:e[mns])?"
    "|(?:kein|jed|jeglich|irgendein|solch)(?:e[mnrs]?|s)?|manche[rms]"
)
_QUANTITY = re.compile("(?:all|viel|manch|einig|mehrer|etlich|wenig|sämtlich)(?:e[nr]?)")
_STAND_INS = "andre arme erstere letztere reiche übrige vorige weise".split()
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü", "au": "äu"}
_SHORTEST_HEAD, _SHORTEST_MODIFIER = 4, 3


@dataclass(frozen=True, slots=True)
class Noun:
    """One form. `ending` is what a case adds to it in the singular, or None if it is no singular.

    `gender` is that of the word, and `sex` that of the person: they differ in *Mädchen*.
    """

    gender: str
    sex: str | None
    ending: str | None = ""
    may_be_plural: bool = False
    is_collective: bool = False
    is_compound: bool = False


@cache
def listed(name: str) -> frozenset[str]:
    """One of the bundled word lists."""
    return frozenset(_bundled_lists()[name].split())


@lru_cache(maxsize=200_000)
def noun_of(norm: str) -> Noun | None:
    """A listed noun in any of its forms, or a compound that ends in one."""
    word, forms = norm.lower(), _forms()
    if word in forms:
        return forms[word][0]
    for length in range(min(len(word) - _SHORTEST_MODIFIER, 20), _SHORTEST_HEAD - 1, -1):
        noun, makes_compounds = forms.get(word[-length:], (None, False))
        if noun and makes_compounds:
            return replace(noun, is_compound=True)
    return None


def is_first_name(norm: str) -> bool:
    return norm in listed("male-names") or norm in listed("female-names")


def is_anyone(norm: str) -> bool:
    """A word that stands where a noun would, and points at no one: *wer*, *jeder*, *man*."""
    return bool(_ANYONE.fullmatch(norm.lower()))


def is_quantity(norm: str) -> bool:
    """*alle*, *viele* or *sieben* for several people."""
    return bool(_QUANTITY.fullmatch(norm.lower())) or is_number(norm.removesuffix("e"))


def gender_by_suffix(norm: str) -> str | None:
    if re.search("(?:(?<!spr)(?<!schw)ung|heit|keit|schaft|erin|ion|tät)$", norm.lower()):
        return FEMININE
    return NEUTER if re.search("(?:lein|[^aeiousä]chen)$", norm) else None


def is_adjectival(norm: str) -> bool:
    """Whether a word that stands for a noun declines like an adjective: *der Alte*."""
    match = re.fullmatch(r"(\w{2,}e)[mnrs]?", norm)
    if not match or is_anyone(norm) or is_quantity(norm):
        return False
    if norm[0].islower() or match[1] in listed("adjectival") or match[1].lower() in _STAND_INS:
        return True
    is_derived = re.search(r"(?:\w{3}end|[Gg]e\w{3,}(?<!ch)t|\w{3}(?:ig|lich|isch))e$", match[1])
    return bool(is_derived) and not noun_of(norm)


@cache
def _bundled_lists() -> dict[str, str]:
    texts = (
        (RESOURCES / "words" / name).read_bytes() for name in ("characters.yaml", "names.yaml")
    )
    return {key: words for text in texts for key, words in yaml.safe_load(text)["lists"].items()}


@cache
def _forms() -> dict[str, tuple[Noun, bool]]:
    """Each form, and whether it makes compounds: *Talente* are no ducks."""
    sexes: dict[str, str | None] = dict.fromkeys(
        sorted({*listed("people"), *listed("beings"), *listed("animals"), *_COLLECTIVES, *_OFFICES})
    )
    sexes |= dict.fromkeys(sorted(listed("men")), MASCULINE)
    women = {re.sub("e$", "", man) + "in" for man in (*listed("men"), *_OFFICES)} | listed("women")
    sexes |= dict.fromkeys(sorted(women), FEMININE)
    forms = {}
    for word, sex in sexes.items():
        for form, noun in _declined(word, sex):
            # *Junge* is a word of its own before it is a form of another.
            if form.lower() not in forms or form == word:
                forms[form.lower()] = (noun, word not in listed("animals") or len(word) > 4)
    for word in ("eltern", "geschwister", "geschwistern", "leute", "leuten", "vorfahren"):
        forms[word] = (Noun(MASCULINE, None, None, may_be_plural=True), True)
    return forms


def _declined(word: str, sex: str | None) -> Iterator[tuple[str, Noun]]:
    """More plurals than there are. Those that do not exist are never looked up."""
    if word in _NEUTERS or word.endswith(("chen", "lein")):
        gender = NEUTER
    else:
        gender = FEMININE if sex == FEMININE or word in _FEMININES else MASCULINE
    noun = Noun(gender, sex, is_collective=word in _COLLECTIVES)
    plural = replace(noun, ending=None, may_be_plural=True)
    is_own_plural = gender != FEMININE and word.endswith(("er", "el", "en", "lein"))
    yield word, replace(noun, may_be_plural=is_own_plural)
    if gender == MASCULINE and is_weak(word):
        for ending in ("n", "en"):
            yield word + ending, replace(plural, ending=ending)
    if gender == FEMININE and word.endswith("in"):
        yield word + "n", noun  # *Gräfinn*, as the 18th century spelt it
    if gender != FEMININE:
        yield from ((word + ending, replace(noun, ending=ending)) for ending in ("s", "es"))
        yield word + "e", replace(plural, ending="e")
    yield from ((word + ending, plural) for ending in ("n", "en", "nen", "s", "er", "ern"))
    mutated = re.sub("(au|[aou])(?=[^aouiäöü]*$)", lambda vowel: _UMLAUTS[vowel[0]], word.lower())
    if mutated != word.lower() and not word.endswith("e"):
        yield from ((mutated + ending, plural) for ending in ("", "n", "e", "en", "er", "ern"))
