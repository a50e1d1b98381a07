"""What a determiner says about its noun."""

from hybridcoref.german.pronouns import ANY, FEMININE, MASCULINE, NEUTER, PLURAL, pronoun_of

DEFINITE, INDEFINITE, POSSESSIVE, NEGATIVE, BARE = KINDS = (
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
