"""Full stops that end no sentence."""

import re

MONTH = (
    r"(?:Jan(?:uar)?|Jänner|Febr?(?:uar)?|März|Apr(?:il)?|Ma[iy]|Ju[nl]i(?:us)?|Aug(?:ust)?"
    r"|Sept(?:ember)?|O[kc]t(?:ober)?|Nov(?:ember)?|De[zc](?:ember)?)\b"
)

# These stand before a name or a number, and so never last in a sentence.
_LEADING = (
    "Hr Hrn Hrr Fr Frl Frhr Dr Prof St Mr Mrs Mme Mlle Mad Sr Se Ew Nr No Bd Kap "
    "v z geb verw sel hl königl kgl kais vgl bzw ca sog resp"
).split()
_TRAILING = "usw etc dgl Thlr Tlr Gr Pf fl Str Co".split()
_ARTICLE = "(?:[Aa]m|[Vv]om|[Zz]u[mr]|[Ii]m|[Bb]eim|[Dd]e[rmns]|[Dd]as|[Dd]ie)"

_NUMBER = rf"\d{{1,2}}\.(?= ?{MONTH})|^\d{{1,3}}\.(?= \w)"
_AFTER_ARTICLE = rf"\b{_ARTICLE} (\d{{1,3}}\.)(?= \w)"
WITH_STOP = re.compile(
    rf"(?<![\w'])((?:{'|'.join(_LEADING + _TRAILING)}|[^\W\d_])\.(?!\.)|{_NUMBER})|{_AFTER_ARTICLE}"
)
"""One of its groups is an abbreviation, an initial or an ordinal number, with its full stop."""

_LEADS_ON = frozenset(f"{word}." for word in _LEADING)
_SENTENCE_OPENERS = frozenset(
    "Er Sie Es Ich Wir Du Ihr Man Der Die Das Den Dem Ein Eine Da Dann Doch Aber Und Als Nun So "
    "Wie Was Wer Sein Seine Ihre Dieser Diese Am Im In „".split()
)


def ends_sentence(word: str, following: str) -> bool:
    """*Hr. v. B. Er kam* has two sentences, and *E. T. A. Hoffmann kam* has one."""
    is_shortened = word[-1] == "." and word[0].isalnum()
    return is_shortened and word not in _LEADS_ON and following in _SENTENCE_OPENERS
