"""Case endings: putting them on names and nouns, and taking them off to compare words."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache

from hybridcoref.german.function_words import FEMININE, MASCULINE, NEUTER, PLURAL

NOMINATIVE, GENITIVE, DATIVE, ACCUSATIVE = _CASES = ("Nom", "Gen", "Dat", "Acc")
_ARTICLES = {
    MASCULINE: ("der", "des", "dem", "den"),
    FEMININE: ("die", "der", "der", "die"),
    NEUTER: ("das", "des", "dem", "das"),
    PLURAL: ("die", "der", "den", "die"),
}
STRONG_ENDINGS = {MASCULINE: "er", FEMININE: "e", NEUTER: "es", PLURAL: "e"}
_NUMERAL = r" [IVX]+\.?$"  # *Philipps II.*
_TAKE_NO_E = ("Boy", "Chef", "Clown", "Earl", "Kerl", "Lord", "Sir")
_WEAK = re.compile(
    r"(?:e|(?<!leutn)(?<!lieuten)[ae]nt|(?<!e)ist|(?<!r)at|krat|graf|graph|soph|nom|arch|herr|prinz|fürst|mensch|bär|held"
    r"|narr|hirt|bauer|nachbar|bub|bursch|kamerad|husar|lakai|poet|prophet|tyrann|ochs|spatz|mohr"
    r"|oberst|pfaff|bandit|pilot|patriot|gesell|vagabund|fink|zar|^tor)$"
)
_ONLY_LOOKS_WEAK = re.compile(
    "(?:ee|käse|staat|senat|monat|salat|kontinent|moment|zement|akzent|mist)$"
)
# *Berliner* takes no ending.
_OF_A_PLACE = re.compile(r"(?!(?:Inn|Äuß|Ob|Unt|Nied|Mittl|Vord|Hint|And)er$)[A-ZÄÖÜ]\w+er")

PARTICLES = ("von", "v.", "van", "de", "zu")
# What a case adds to a name, in the order in which to try taking it off.
CASE_ENDINGS = ("'s", "’s", "'", "’", "ns", "s", "ens", "es", "n", "en")
_UMLAUTS = str.maketrans("äöü", "aou")
_ENDING = re.compile(r"(?<=\w{3})(?:'s?|ens|e[ns]?|(?<!s)s|(?<=[lr])n)$|(?<=\.)'?s$")


@dataclass(frozen=True, slots=True)
class Designation:
    """A name, or nouns that take the article of their `agreement`, after the stems of `adjectives`.

    `fits` is the agreement of the pronouns that it can stand for. `undeclined` words follow
    the nouns, as in *des Senders Arte*.
    """

    words: tuple[str, ...]
    fits: frozenset[str]
    agreement: str | None = None
    adjectives: tuple[str, ...] = ()
    undeclined: tuple[str, ...] = ()

    @property
    def has_article(self) -> bool:
        return self.agreement is not None

    def declined(self, case: str) -> str:
        if not (agreement := self.agreement):
            return declined_name(" ".join(self.words), case)
        has_noun = self.words or self.undeclined
        adjectives = [
            each
            if has_noun and _OF_A_PLACE.fullmatch(each)
            else weak_adjective(each, agreement, case)
            for each in self.adjectives
        ]
        # *des Herrn Pastors*, but *des Königs von Thule*
        count = next((at for at, word in enumerate(self.words) if word.islower()), len(self.words))
        nouns = [declined_noun(word, agreement, case) for word in self.words[:count]]
        rest = *self.words[count:], *self.undeclined
        return " ".join([article(agreement, case), *adjectives, *nouns, *rest])


def is_weak(masculine: str) -> bool:
    """Whether a masculine noun takes -(e)n in every case but the nominative."""
    return bool(_WEAK.search(masculine.lower())) and not _ONLY_LOOKS_WEAK.search(masculine.lower())


def article(agreement: str, case: str) -> str:
    return _ARTICLES[agreement][_CASES.index(case)]


def weak_adjective(stem: str, agreement: str, case: str) -> str:
    """As after the definite article."""
    is_plain = agreement != PLURAL and article(agreement, case) == article(agreement, NOMINATIVE)
    return stem + ("e" if is_plain else "en")


def declined_noun(noun: str, agreement: str, case: str) -> str:
    """From its nominative, which for a plural is that of the plural."""
    if case == NOMINATIVE or agreement == FEMININE:
        return noun
    if agreement == PLURAL:
        return noun + "n" * (case == DATIVE and noun.endswith(("e", "er", "el")))
    if agreement == MASCULINE and is_weak(noun):
        return noun + ("n" if noun.lower().endswith(("e", "er", "herr", "nachbar")) else "en")
    if case != GENITIVE or re.search("[^aä]us$", noun):
        return noun
    is_short = len(re.findall("[aeiouäöüy]+", noun.lower())) == 1 and noun not in _TAKE_NO_E
    takes_e = is_short or noun.endswith(("s", "ß", "x", "z", "sch", "mann", "sohn", "kind"))
    return noun + ("es" if takes_e else "s")


def declined_name(name: str, case: str) -> str:
    """Without an article, only titles in *-herr* decline: *Herrn von Waldes*."""
    if case != NOMINATIVE:
        name = re.sub(r"^(\w*[Hh]err)\b(?= )", r"\1n", name)
    if case != GENITIVE:
        return name
    if name == "Gott":
        return "Gottes"
    name, numeral = re.sub(_NUMERAL, "", name), "".join(re.findall(_NUMERAL, name))
    return name + ("'" if name.endswith(("s", "ß", "x", "z", "ce")) else "s") + numeral


def case_ending(name: str, known: Container[str]) -> str:
    """The ending that makes a name a form of a `known` one; empty if it has none.

    Unlike `stem`, this keeps *Auguste* apart from *August*.
    """
    fitting = (ending for ending in CASE_ENDINGS if name.endswith(ending))
    return next((ending for ending in fitting if name.removesuffix(ending) in known), "")


def without_case_ending(name: str, known: Container[str]) -> str:
    return name.removesuffix(case_ending(name, known))


def without_adjective_ending(word: str) -> str:
    return re.sub("e[mnrs]?$", "", word)


@lru_cache(maxsize=200_000)
def stem(norm: str) -> str:
    """A key that is equal for *Hänsel* and *Hänsels*, and for *Grethel* and *Gretheln*."""
    word = norm.lower()
    # *Hanses* has two endings to lose, but the *en* of *Helenes* belongs to the name.
    has_two = word.endswith("s") and not word.endswith("enes")
    return _ENDING.sub("", _ENDING.sub("", word) if has_two else word)


def without_diminutive(name_stem: str) -> str:
    """The stem of *Hans* for that of *Hänschen*, and of *Grete* for that of *Gretlein*."""
    plain = re.sub(r"(?<=\w{3})(?:(?<![ai])ch|lein)$", "", name_stem)
    return name_stem if plain == name_stem else stem(plain.translate(_UMLAUTS))


@lru_cache(maxsize=200_000)
def share_compound_head(first: str, second: str) -> bool:
    """Whether one stem is a compound or diminutive of the other: *Königstochter*, *Männlein*."""
    short, long = sorted((first.translate(_UMLAUTS), second.translate(_UMLAUTS)), key=len)
    if len(short) < 3 or first == second:
        return False
    return long.endswith(short) or long.removeprefix(short) in ("lein", "ch", "erl", "el")
