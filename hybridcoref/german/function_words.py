"""What the form of a pronoun or a determiner says about its referent, without a parse.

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


_CONTRACTIONS = {
    preposition + ending: (preposition, article)
    for prepositions, endings, article in (
        ("an auf durch für hinter in über um unter vor", ("s", "'s"), "das"),
        ("außer bei hinter über unter vor zu", ("m", "'m"), "dem"),
        ("zu", ("r",), "der"),
    )
    for preposition in prepositions.split()
    for ending in endings
} | {"am": ("an", "dem"), "im": ("in", "dem"), "vom": ("von", "dem")}

DEFINITE, INDEFINITE, POSSESSIVE, NEGATIVE, BARE = DETERMINER_KINDS = (
    "definite",
    "indefinite",
    "possessive",
    "negative",
    "none",
)

_ENDINGS = ("", "e", "em", "en", "er", "es")
_KIND_OF = {
    stem + ending: kind
    for kind, stems in (
        (DEFINITE, "dies jen beid"),
        (INDEFINITE, "ein einig manch mehrer viel jed solch etlich"),
        (NEGATIVE, "kein"),
    )
    for stem in stems.split()
    for ending in _ENDINGS
} | dict.fromkeys("der die das dem den des zum zur vom beim am im ans ins".split(), DEFINITE)

PREPOSITIONS = frozenset(
    """an auf aus außer bei durch für gegen gegenüber hinter in mit nach neben ohne samt seit über
    um unter von vor wider zu zwischen""".split()
)
GENITIVE_PREPOSITIONS = frozenset(
    "angesichts anstatt außerhalb infolge inmitten innerhalb statt trotz während wegen".split()
)
_COUNTS = re.compile(
    r"zwei|drei|vier|fünf|sechs|sieben|acht|neun|\w*zehn|elf|zwölf|"
    r"zwanzig|dreißig|hundert|tausend|paar"
)
_ANYONE = re.compile(
    "we[rmn]|wessen|was|etwas|nichts|man|jedermann|einander|ihro|dero|[nj]i?emand(?:e[mns])?"
    "|(?:kein|jed|jeglich|irgendein|solch)(?:e[mnrs]?|s)?|manche[rms]"
)
_QUANTITY = re.compile("(?:all|viel|manch|einig|mehrer|etlich|wenig|sämtlich)(?:e[nr]?)")
_DEGREES = frozenset("sehr gar so ganz recht ziemlich allzu noch schon längst".split())
_ADJECTIVE_ENDING = re.compile(r"(?<=\w\w)e[mnrs]?$|(?<=nder)n$")
_NO_ADJECTIVES = frozenset(
    "aber oder wieder immer eben selten heute gerade hier daher ohne wie wäre hatte wurde".split()
)
_BY_ENDING = {
    "e": {FEMININE, PLURAL},
    "r": {MASCULINE, FEMININE, PLURAL},
    "n": {MASCULINE, PLURAL},
    "m": {MASCULINE, NEUTER},
    "s": {MASCULINE, NEUTER},
}
_MOST_WORDS = 6


def is_contraction(norm: str) -> bool:
    return norm.lower() in _CONTRACTIONS


def expand_contraction(norm: str) -> tuple[str, ...]:
    """*Zum* as *Zu dem*; any other token as itself."""
    if not is_contraction(norm):
        return (norm,)
    preposition, article = _CONTRACTIONS[norm.lower()]
    return (norm[0] + preposition[1:], article)


def determiner_kind(norm: str) -> str | None:
    pronoun = pronoun_of(norm)
    if pronoun and (pronoun.kind == "possessive" or norm.lower() in ("ihr", "dessen", "deren")):
        return POSSESSIVE
    return _KIND_OF.get(norm.lower())


def adjectival_agreement(determiner: str, word: str) -> frozenset[str]:
    """The gender of a noun that declines like an adjective: *der Alte*, *die Alte*, *die Alten*."""
    determiner = determiner.lower()
    if word.endswith("er"):
        return frozenset({MASCULINE})
    if word.endswith("es") or determiner == "das":
        return frozenset({NEUTER})
    if word.endswith("e"):
        if not determiner:
            return frozenset({FEMININE, PLURAL})
        return frozenset({MASCULINE if determiner.endswith("er") else FEMININE})
    by_ending = {
        "e": {PLURAL},
        "m": {MASCULINE, NEUTER},
        "s": {MASCULINE, NEUTER},
        "n": {MASCULINE, PLURAL},
        "r": {FEMININE, PLURAL},
    }
    return frozenset(by_ending.get(determiner[-1:], ANY))


@dataclass(frozen=True, slots=True)
class Attributes:
    """`first` is the phrase's first token. The determiner is in lower case, or empty."""

    first: int
    determiner: str = ""
    adjectives: tuple[str, ...] = ()
    is_counted: bool = False

    @property
    def agreement(self) -> frozenset[str]:
        """What the noun can be after these words."""
        word = expand_contraction(self.determiner)[-1]
        if self.is_counted or word in ("alle", "allen", "beide", "beiden", "viele", "mehrere"):
            return frozenset({PLURAL})
        if word == "das":
            return frozenset({NEUTER})
        if is_endingless(word):
            return frozenset({MASCULINE, NEUTER})
        possible = frozenset(_BY_ENDING.get(word[-1:], ANY))
        return possible - {PLURAL} if re.fullmatch("(ein|jed)e.?", word) else possible


def attributes_of(document: Document, noun: int) -> Attributes:
    start = max(document.sentences[document.sentence_of[noun]].start, noun - _MOST_WORDS)
    found = Attributes(noun)
    adjectives: tuple[str, ...] = ()
    is_counted = False
    for at in range(noun - 1, start - 1, -1):
        word = document.tokens[at].norm.lower()
        is_counted |= is_number(word) or word in ("beide", "beiden")
        if word != "beiden" and _is_determiner(document, at):
            return Attributes(at, word, adjectives, is_counted)
        if is_number(word) or word == "beiden":
            found = Attributes(at, "", adjectives, is_counted)
        elif stem := adjective_stem(document, at):
            adjectives = (stem, *adjectives)
        elif not (adjectives and joins_adjectives(document, at)):
            break
    # With no determiner before it, *sagte* in *sagte Anna* only looks like an adjective.
    return found


def adjective_stem(document: Document, index: int) -> str | None:
    """*alt* for *alten*, if the token can be an adjective before a noun."""
    word = document.tokens[index].norm
    if document.parse:
        fits = document.parse[index].upos == "ADJ" or _looks_like_adjective(word)
        fits &= document.parse[index].xpos[:5] not in ("VVFIN", "VAFIN", "VMFIN")
    else:
        fits = _looks_like_adjective(word)
    stem, endings = _ADJECTIVE_ENDING.subn("", word.lower())
    return stem if fits and endings and not is_number(word) else None


def joins_adjectives(document: Document, index: int) -> bool:
    """*ein sehr alter, grauer Mann*"""
    word = document.tokens[index].norm
    if word in (",", "und"):
        return index > 0 and bool(adjective_stem(document, index - 1))
    return word in _DEGREES


def is_number(word: str) -> bool:
    return bool(_COUNTS.fullmatch(word.lower()))


def is_anyone(norm: str) -> bool:
    """A word that stands where a noun would, and points at no one: *wer*, *jeder*, *man*."""
    return bool(_ANYONE.fullmatch(norm.lower()))


def is_quantity(norm: str) -> bool:
    """*alle*, *viele* or *sieben* for several people."""
    return bool(_QUANTITY.fullmatch(norm.lower())) or is_number(norm.removesuffix("e"))


def is_endingless(determiner: str) -> bool:
    return determiner in ("ein", "kein", "mein", "dein", "sein", "ihr", "unser", "euer")


def _looks_like_adjective(word: str) -> bool:
    is_other = word in _NO_ADJECTIVES or word in PREPOSITIONS or word in GENITIVE_PREPOSITIONS
    return word.islower() and not (is_other or pronoun_of(word) or determiner_kind(word))


def _is_determiner(document: Document, index: int) -> bool:
    word = document.tokens[index].norm.lower()
    return bool(determiner_kind(word)) or word in ("alle", "allen", "aller")
