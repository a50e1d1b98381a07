"""What a pronoun's form says about its referent.

A tagger's features won't do: in UD a possessive has the gender of the thing owned.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from hybridcoref.core.document import Document, Syntax

MASCULINE, FEMININE, NEUTER, PLURAL = "masculine", "feminine", "neuter", "plural"
ANY = frozenset({MASCULINE, FEMININE, NEUTER, PLURAL})
SINGULAR = ANY - {PLURAL}
# A person's sex is MASCULINE or FEMININE inside, and these words in tables and casts.
SEX_LABELS = {FEMININE: "female", MASCULINE: "male"}
_GENDERS = {"Masc": MASCULINE, "Fem": FEMININE, "Neut": NEUTER}


@dataclass(frozen=True, slots=True)
class Pronoun:
    """`agreement` lists what the form can refer to. German plurals have no gender, so plural is
    a fourth value beside the three genders of the singular."""

    family: str
    kind: str
    person: int
    agreement: frozenset[str]


def _declined(*stems: str) -> list[str]:
    return [stem + ending for stem in stems for ending in ("e", "em", "en", "er", "es")]


def _possessives(stem: str, *short_stems: str) -> list[str]:
    return [stem, *_declined(stem, *short_stems, (short_stems or (stem,))[0] + "ig")]


_M, _F, _N, _P = ({value} for value in (MASCULINE, FEMININE, NEUTER, PLURAL))
_TABLE: list[tuple[str, str, int, frozenset[str] | set[str], list[str]]] = [
    ("ich", "personal", 1, SINGULAR, ["ich", "mir", "mich"]),
    ("ich", "possessive", 1, SINGULAR, _possessives("mein")),
    ("wir", "personal", 1, _P, ["wir", "uns"]),
    ("wir", "possessive", 1, _P, [*_possessives("unser", "unsr"), "unserm", "unsern", "unsers"]),
    ("du", "personal", 2, SINGULAR, ["du", "dir", "dich"]),
    ("du", "possessive", 2, SINGULAR, _possessives("dein")),
    # *Euch* and *Euer* also address one person of rank.
    ("euch", "personal", 2, ANY, ["euch"]),
    ("euch", "possessive", 2, ANY, [*_possessives("euer", "eur"), "euerm", "euern"]),
    ("er", "personal", 3, _M, ["er", "ihn"]),
    ("ihm", "personal", 3, _M | _N, ["ihm"]),
    ("sein", "possessive", 3, _M | _N, _possessives("sein")),
    ("es", "personal", 3, _N, ["es", "'s", "s"]),
    ("sie", "personal", 3, _F | _P, ["sie"]),
    ("ihr", "personal", 3, _F | _P, ["ihr"]),
    ("ihre", "possessive", 3, _F | _P, _possessives("ihr")[1:]),
    ("ihnen", "personal", 3, _P, ["ihnen"]),
    ("sich", "reflexive", 3, ANY, ["sich"]),
    ("der", "demonstrative", 3, _M | _F, ["der", "welcher", "dieser", "jener"]),
    ("der", "demonstrative", 3, _M, ["den", "derselbe", "derjenige", "denjenigen"]),
    ("der", "demonstrative", 3, _M | _P, ["welchen", "diesen", "jenen", "denselben"]),
    ("dem", "demonstrative", 3, _M | _N, ["dem", "welchem", "diesem", "jenem", "demselben"]),
    ("dem", "demonstrative", 3, _M | _N, ["dessen", "desselben", "demjenigen"]),
    ("die", "demonstrative", 3, _F | _P, ["die", "welche", "diese", "jene", "deren", "derselben"]),
    ("die", "demonstrative", 3, _F, ["dieselbe", "diejenige"]),
    ("die", "demonstrative", 3, _P, ["denen", "derer", "dieselben", "diejenigen"]),
    ("das", "demonstrative", 3, _N, ["das", "welches", "dieses", "jenes", "dasselbe"]),
]
_PRONOUNS = {
    form: Pronoun(family, kind, person, frozenset(agreement))
    for family, kind, person, agreement, forms in _TABLE
    for form in forms
}
FAMILIES = tuple(dict.fromkeys(row[0] for row in _TABLE))

_CLITIC = re.compile(r"^(ich|mir|mich|du|dir|dich|er|ihm|ihn|sie|sich|wir|ihr|euch)'?s$|'$")


@lru_cache(maxsize=100_000)
def pronoun_of(norm: str) -> Pronoun | None:
    """The pronoun that a form can be, clitics (*ichs*) included. *Der* may be an article."""
    return _PRONOUNS.get(_CLITIC.sub(r"\1", norm.lower()))


def tagged_agreement(word: Syntax) -> str | None:
    """A noun's gender or plural as the tagger has it, in the terms of `Pronoun.agreement`."""
    if word.feats.get("Number") == "Plur":
        return PLURAL
    return _GENDERS.get(word.feats.get("Gender", ""))


def is_capital_midway(document: Document, index: int) -> bool:
    """After a word or a comma, a capital marks polite *Sie* and *Ihr*."""
    before = document.tokens[index - 1].norm if index else "."
    return document.tokens[index].norm[0].isupper() and (before[0].isalnum() or before == ",")
