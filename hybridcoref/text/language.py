"""Whether a text is German at all, told by its commonest words and by its umlauts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hybridcoref.core.document import Token

# Words that are as common in a neighbouring language, such as *in*, *was* and *de*, are in neither.
_GERMAN = frozenset(
    "der die das dem den und ist nicht ich sie er es ein eine einen einem zu mit auf sich von dass "
    "für aber auch wie wir ihr ihm ihn hat hatte war wird sein seine im nach aus bei noch nur "
    # Low, Upper and Middle High German
    "ick nich dat wat sik sick mi wöör weer hett harr un isch ischt nit net ned hod hot uf mer "
    "daz ez ir niht unde vnd vnnd diu".split()
)
_FOREIGN = frozenset(
    "the and of that with his you she they had have were this which not but for from it "
    "my him its who what when how there some one are been would said never into upon "
    "le la les et est une dans que qui pas pour il elle avec sur au je vous "
    "el los las y por con una del su che di non per della gli não uma com "
    "het een van niet zijn zij hij voor naar och att jag inte hon og ikke jeg hun "
    "się jest że jsem ad cum sed quod ut".split()
)
_SAMPLE = 2000  # tokens
_FEWEST_FOREIGN, _FEWEST_DIFFERENT, _LEAST_SHARE = 3, 30, 0.03

_UMLAUT = re.compile("[äöüß\u0308\u0364]")
_GARBLED = re.compile(
    r"(?=[Ã√├ŠŸ‰ˆ¸÷³ƒÑÅ▀§Üº„”šŽ€])(?:"  # which passes over all other characters at once
    # UTF-8 that was read as Windows-1252 or Latin-1, as Mac Roman, or as code page 850.
    r"Ã[¤¶¼Ÿ\x9f„–œƒ]|√[§∂ºüÑñú]|├[ñÂ╝ƒäû£]"
    # One of these three that was read as another. Foreign names have none of this within a word.
    r"|(?<=[A-Za-z])[ŠŸ‰ˆ¸÷³ƒÑÅ▀§](?=[a-z])|(?<=[a-z])(?:[Üº„”](?=[a-z]{2})|[▀§](?!\w| ?\d))"
    r"|(?<=\b[A-Z])[„”](?=[a-z])|(?<=[a-z])Ž|(?<!\d)€(?=[a-z]{3})"
    r"|(?<=[B-DF-HK-NP-TW-Zb-df-hk-np-tw-z])š(?=[b-df-hk-np-tw-z]))"
)
_REPLACED = re.compile(r"(?:\ufffd|ï¿½)(?:(?=[a-z])|(?<=[A-Za-z].)|(?<=[A-Za-z]ï¿½))")
# A question mark may stand in for the letter, or the letter has lost its dots, or is gone.
_MAIMED = re.compile(
    r"(?<=[A-Za-z])\?\??(?=[a-z])(?!\w*=)"
    r"|\b(?:fu?r|uber|zuru?ck|Ko?nig(?:in|s)?|Ma?dchen|ko?nnen|mu?ssen|htten?|wren?"
    r"|wrden?|schn(?:e[mnrs]?)?|wa?hrend|spa?ter|plo?tzlich|natu?rlich|ho?rte|fu?rchtete|erza?hlte"
    r"|vergnu?gt|fu?nf|na?chsten?|Ru?cken|Ha?nde|Fra?ulein|Mu?llerin)\b"
)
_FEWEST_MAIMED = 3
_INTACT_FOR_EACH_DAMAGED = 10


@dataclass(frozen=True)
class Damage:
    """Umlauts that an earlier conversion destroyed. It `is_slight` if nearly all others survive."""

    cause: str
    line: int
    is_slight: bool


def find_damage(text: str) -> Damage | None:
    """The first place where umlauts are garbled or lost, if there is one."""
    return find_garbled(text) or _find_lost(text)


def find_garbled(text: str) -> Damage | None:
    cause = (
        "the umlauts are garbled, as in {}: the text was read in the wrong encoding, or has a "
        "broken byte; save the original as UTF-8"
    )
    return _damage(list(_GARBLED.finditer(text)), cause)


def _find_lost(text: str) -> Damage | None:
    found = list(_REPLACED.finditer(text))
    if not found and not _UMLAUT.search(text):
        found = list(_MAIMED.finditer(text))
        if len({_word_around(each) for each in found[:100]}) < _FEWEST_MAIMED:
            return None
    cause = "the umlauts are lost, as in {}; go back to the original, and save it as UTF-8"
    return _damage(found, cause)


def _damage(found: Sequence[re.Match[str]], cause: str) -> Damage | None:
    if not found:
        return None
    text = found[0].string
    line = len(text[: found[0].end()].splitlines())
    is_slight = len(_UMLAUT.findall(text)) > _INTACT_FOR_EACH_DAMAGED * len(found)
    return Damage(cause.format(repr(_word_around(found[0]))), line, is_slight)


def _word_around(match: re.Match[str]) -> str:
    start, end = match.span()
    before = re.split(r"\W", match.string[max(0, start - 20) : start])[-1]
    after = re.split(r"\W", match.string[end : end + 20])[0]
    return before + match[0] + after


def is_plainly_foreign(tokens: Sequence[Token]) -> bool:
    """False wherever there is doubt, as with a short text or one in dialect."""
    sample = tokens[:: 1 + len(tokens) // _SAMPLE]
    words = [token.norm.lower() for token in sample if token.norm.isalpha()]
    german = sum(word in _GERMAN for word in words)
    foreign = sum(word in _FOREIGN or min(word) > "\u036f" for word in words)  # another script
    if foreign >= max(_FEWEST_FOREIGN, 3 * german, len(words) / 10):
        return True
    return len(set(words)) >= _FEWEST_DIFFERENT and german < _LEAST_SHARE * len(words)
