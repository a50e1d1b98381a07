"""Titles and chapter headings in a plain text, told by their words and by the space around them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from itertools import pairwise, takewhile

from hybridcoref.core.document import Passage
from hybridcoref.german.spelling import is_in_capitals
from hybridcoref.text.paragraphs import Line, clean_paragraph, paragraphs_in
from hybridcoref.text.tokens import MONTH

UNCOUNTED = -1

_LONGEST_HEADING, _MOST_WORDS, _MOST_LINES = 120, 14, 4
_LONGEST_SET_OFF = 200  # characters
_LONGEST_MEAN_TURN = 500  # characters
_LEAST_CENTRING = 12  # spaces
# Of the lines that look alike, this share must be headings by their words.
_LEAST_KNOWN = 1 / 3
_NUMBER = r"(?:\d{1,3}|(?-i:[IVXLC]{1,8}))"
_ORDINAL = (
    rf"(?:{_NUMBER}\.?|(?:\w+ und )?(?:ers|zwei|drit|vier|fünf|sechs|sieb(?:en)?|ach|neun|\w*zehn"
    r"|ei?lf|zwölf|\w+igs|letz)te[rs]?)"
)
_PART = (
    r"(?:[kc]apitel|buch|th?eil|band|abschnitt|abth?eilung|a[kc]t|aufzug|auftritt|s[zc]ene|gesang"
    r"|mäh?rchen|brief)"
)
_DIVISION = re.compile(
    rf"(?:(?:(?:das|der|die) )?{_ORDINAL} {_PART}|{_PART} (?:{_NUMBER}|\w+(?=\.?$))"
    rf"|[(–-]? ?{_NUMBER}(?: ?[)–-])?(?=\.?$))"
    r"(?:[.:,]| [–-]|$| (?=(?-i:[A-ZÄÖÜ])))",
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    rf"(?:Nr\. |KHM )?{_NUMBER}(?:(?<=\d)[a-z])?[.):]? (?:[–-] )?(?!{MONTH})(?=[A-ZÄÖÜ])"
    # After a plain count, the title may be quoted or begin with a small letter.
    rf"|(?:Nr\. {_NUMBER}\.?|{_NUMBER}[.)]) (?=[„“»«\">][A-ZÄÖÜ]|vo[nm] )"
)
_NUMBER_FIRST = re.compile(rf"{_NUMBER}[.)] ")
_VOLUME = re.compile(r"(?i)\b(?:buch|th?eil|band|abth?eilung)\b")
_CHAPTER = re.compile(r"(?i)\b(?:[kc]apitel|abschnitt|a[kc]t|aufzug|auftritt|s[zc]ene|gesang)\b")
_COUNT = re.compile(rf"\b(?:{_NUMBER}(?![^\W\d]{{2}})|{_ORDINAL}\b)", re.IGNORECASE)
_ORDINALS = "ers zwei drit vier fünf sechs sieb ach neun zehn elf zwölf".split()
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_TITLE = re.compile(r"(?!(?:Dein|Ihre?|Euer|Eure|Deine) )[A-ZÄÖÜ][^„“”\"»«:;]*[\w.)]")
_LINKS = (
    "(?i:de[rmns]|die|das|[sd]?ein(?:e[rmns]?)?|ihr(?:e[rmns]?)?|mein|und|oder|vo[nm]|i[nm]|a[nm]"
    "|zu[rm]?|auf|aus|mit|ohne|bei|beim|nach|unter|über|für)"
)
_ADJECTIVE = r"(?:[a-zäöüß]+e[rmns]?|zwei|drei|vier|fünf|sechs|acht|neun|zehn|elf|zwölf)"
# Nouns and names with what may stand before them, and no verb: *Der Wolf und die sieben Geißlein*.
_NOUN = rf"(?:(?:{_LINKS} )+(?:{_ADJECTIVE} ){{0,3}})?+[A-ZÄÖÜ][\w'-]+"
_NOUNS = re.compile(rf"{_NOUN}(?:,? {_NOUN})*+\.?")
_ONCE_UPON_A_TIME = re.compile(r"E[sſ] war(?:en)? ein|Vor (?:alten )?Zeiten")
_OPENS_TITLE = re.compile(r"(?!(?:Da|Dann|Und|Aber|Er|Sie) )[A-ZÄÖÜ](?!.*[.!?] [A-ZÄÖÜ])")
_OPENS_TALE = re.compile(r"E[sſ] war(?:en)? einmal")
_INQUIT = "(?i:sprach|sagte|rief|fragte|antwortete)"
_SEVERAL_SENTENCES = re.compile(r"[^\W\d]{4}\.[“«]? \S")
_BREAKS_OFF = re.compile(
    r"\b(?:de[rmns]|die|das|[sd]?eine[rmns]?|ihre[rmns]?|und|oder|vom|im|am|ein [a-zäöüß]+e[rs])$"
)
_SAYS = re.compile(rf"\b{_INQUIT}\b")
_OPENS_SPEECH = "„“»«›‹‚\"'>–—-"
_NO_TITLE = re.compile(
    rf"^(?:Da|Dann|Und|Aber|Er|Sie|Es war) |\b{_INQUIT}\b"
    rf"|\b(?!(?:zu|auf|aus|mit)$){_LINKS}$|\w{{4}}[.!?] |\.\."
)
_UNDERLINE = re.compile(r"(?:\r\n?|\n)(?:={3,}|-{3,})[ \t]*[\r\n]")
_EMPHASISED = re.compile(r"([_=~+*]+)[^_=~+*]+\1\W?")
_RUNS_ON = re.compile(r"[\w,:;]$")


@dataclass(frozen=True, slots=True)
class _Block:
    """A paragraph. Only one that is short enough for a heading has a label."""

    lines: Sequence[Line]
    label: str
    gap_below: int

    @property
    def gap(self) -> int:
        return self.lines[0].gap


@dataclass(frozen=True)
class _Appearance:
    """How a short paragraph is set. `above` and `below` count the empty lines beyond the usual."""

    above: int
    below: int
    emphasis: str
    is_in_capitals: bool
    is_centred: bool
    is_numbered: bool
    is_under_number: bool

    @property
    def is_striking(self) -> bool:
        return any(astuple(self))

    @property
    def has_room(self) -> bool:
        return bool((self.above or self.is_under_number) and self.below)

    def is_like_at_top(self, other: "_Appearance") -> bool:
        """The top of a file has no space above it to compare."""
        plain = replace(self, above=0)
        return plain.is_striking and plain == replace(other, above=0)


def is_division(label: str) -> bool:
    """*Erstes Kapitel*, *2. Akt* or *IV.*, with or without a title after it."""
    return bool(_DIVISION.match(label))


def is_untitled(label: str) -> bool:
    return bool(_DIVISION.fullmatch(label))


def is_volume(label: str) -> bool:
    """*Erster Band* or *Teil II*, with or without a title after it."""
    return bool((division := _DIVISION.match(label)) and _VOLUME.search(division[0]))


def is_chapter(label: str) -> bool:
    return bool((division := _DIVISION.match(label)) and _CHAPTER.search(division[0]))


def number_of(label: str) -> int | None:
    """2 for *2. Der Riese*, *II.* and *Zweites Kapitel*; `UNCOUNTED` for *Letztes Kapitel*."""
    opening = _DIVISION.match(label) or _NUMBERED.match(label)
    if not opening:
        return None
    count = found[0].rstrip(".") if (found := _COUNT.search(opening[0])) else ""
    if count.isdecimal():
        return int(count)
    if count and all(letter in _ROMAN for letter in count):
        values = [_ROMAN[letter] for letter in count]
        return sum(-a if a < b else a for a, b in pairwise([*values, 0]))
    for number, stem in enumerate(_ORDINALS, start=1):
        if re.fullmatch(rf"{stem}(?:en)?te[rs]?", count.lower()):
            return number
    return UNCOUNTED


def find_headings(text: str, lines: Sequence[Line]) -> list[Passage]:
    paragraphs = [
        paragraph
        for paragraph in paragraphs_in(lines)
        if any(character.isalnum() for line in paragraph for character in line.text)
    ]
    if len(paragraphs) < 2:
        return []
    gaps_below = [*(paragraph[0].gap for paragraph in paragraphs[1:]), 0]
    blocks = [
        _Block(paragraph, _label(text, paragraph), gap)
        for paragraph, gap in zip(paragraphs, gaps_below, strict=True)
    ]
    style = _Style(blocks)
    by_words: set[int] = set()
    for at, (block, following) in enumerate(pairwise(blocks)):
        previous = blocks[at - 1] if at and at - 1 not in by_words else None
        if block.label and (
            style.is_heading(block, previous, following) or _is_underlined(text, block)
        ):
            by_words.add(at)
    headings = [blocks[at] for at in sorted(by_words | style.alike(by_words))]
    return [
        Passage(block.lines[0].start, block.lines[-1].end, _cleaned(text, block.lines))
        for block in headings
    ]


def _label(text: str, paragraph: Sequence[Line]) -> str:
    if not _is_short(paragraph, _LONGEST_SET_OFF):
        return ""
    label = _cleaned(text, paragraph)
    return label if len(label) <= _LONGEST_HEADING and label.count(" ") < _MOST_WORDS else ""


def _is_short(paragraph: Sequence[Line], characters: int) -> bool:
    return len(paragraph) <= _MOST_LINES and sum(len(line.text) for line in paragraph) <= characters


def _cleaned(text: str, paragraph: Sequence[Line]) -> str:
    return clean_paragraph(text, paragraph[0].start, paragraph[-1].end).text.strip("*=# ")


def _is_markdown(block: _Block) -> bool:
    return block.lines[0].text.startswith(("# ", "#\xa0", "##"))


def _is_underlined(text: str, block: _Block) -> bool:
    return len(block.lines) == 1 and bool(_UNDERLINE.match(text, block.lines[0].end))


class _Style:
    """What a text's headings look like, so that a short sentence is not taken for one."""

    def __init__(self, blocks: Sequence[_Block]) -> None:
        self._blocks, self._first = blocks, blocks[0]
        # That text follows directly under a marked title says nothing of its paragraphs.
        gaps = sorted(
            following.gap
            for block, following in pairwise(blocks)
            if following.gap or not (_is_markdown(block) or _NUMBERED.match(block.label))
        )
        self._usual_gap = gaps[(len(gaps) - 1) // 4] if gaps else 0
        top = takewhile(lambda block: block.label, blocks)
        dotted = {block.label for block in blocks if _is_dotted_title(block.label)}
        chapters = sum(is_division(block.label) for block in blocks)
        self._has_dotted_titles = len(dotted) > chapters and any(
            block.label in dotted for block in top
        )
        names = Counter(
            block.label
            for block, following in pairwise(blocks)
            if _is_name(block.label) and not _is_name(following.label)
        )
        returning = [uses for uses in names.values() if uses > 1]
        length = sum(len(line.text) for block in blocks for line in block.lines)
        self._is_play = len(returning) > 1 and (
            sum(returning) > max(len(blocks) / 5, length / _LONGEST_MEAN_TURN)
        )
        self._speaker_gap = max(
            (block.gap for block in blocks if names[block.label] > 1), default=0
        )

    def alike(self, headings: set[int]) -> set[int]:
        """The places of the lines that are set off as the given headings are, whatever they say."""
        blocks = self._blocks
        # A number is followed by a title only if most numbers are, so long paragraphs count too.
        looks = {
            at: self._look(at)
            for at, block in enumerate(blocks[:-1])
            if _is_short(block.lines, _LONGEST_SET_OFF) or at in headings or at - 1 in headings
        }
        known, uses = Counter(looks[at] for at in headings), Counter(looks.values())
        # Where the author or a subtitle follows, the space is over the title before it.
        known.update(
            looks[at - 1]
            for at in headings
            if at - 1 not in headings and at - 1 in looks and looks[at - 1].above > looks[at].above
        )
        of_titles = {
            look for look in known if look.is_striking and known[look] >= uses[look] * _LEAST_KNOWN
        }
        roomy = [look for look, count in uses.most_common() if look.has_room and count > 1]
        if not any(look.has_room for look in of_titles):
            of_titles.update(roomy[:1])
        if 0 in headings:
            of_titles |= {look for look in uses if look.above and look.is_like_at_top(looks[0])}
        if 0 in looks and any(map(looks[0].is_like_at_top, of_titles)):
            of_titles.add(looks[0])
        found = set()
        for at, look in looks.items():
            block, following = blocks[at : at + 2]
            has_room = look.has_room or (at == 0 and look.below > 0)
            if self._is_in_play(block) or not _may_be_title(block, following, has_room):
                continue
            if not look.is_under_number and _is_piece_of_story(block, following):
                continue
            opens_tale = bool(
                headings
                and at - 1 not in headings
                and _OPENS_TALE.match(following.lines[0].text)
                and _OPENS_TITLE.match(block.label)
            )
            is_listed = look.is_numbered and any(
                looks[other].is_numbered for other in (at - 1, at + 1) if other in looks
            )
            if opens_tale or (look in of_titles and not is_listed):
                found.add(at)
        return found

    def _is_in_play(self, block: _Block) -> bool:
        """A play's title, or a heading with more room than a speaker's name, stands outside it."""
        return self._is_play and block is not self._first and block.gap <= self._speaker_gap

    def _look(self, at: int) -> "_Appearance":
        block = self._blocks[at]
        first = block.lines[0].text
        emphasis = _EMPHASISED.fullmatch(first)
        return _Appearance(
            above=max(0, block.gap - self._usual_gap) if at else 0,
            below=max(0, block.gap_below - self._usual_gap),
            emphasis=emphasis[1] if emphasis else "",
            is_in_capitals=is_in_capitals(first),
            is_centred=len(block.lines) == 1 and block.lines[0].indent >= _LEAST_CENTRING,
            is_numbered=bool(_NUMBER_FIRST.match(first)),
            is_under_number=at > 0 and is_untitled(self._blocks[at - 1].label),
        )

    def is_heading(self, block: _Block, previous: _Block | None, following: _Block) -> bool:
        """`previous` is None at the top of the text, and under another heading."""
        label, opening = block.label, following.lines[0].text
        if _is_markdown(block) or is_division(label):
            return True
        if self._is_in_play(block):
            return False
        if opening[0] in ",.;:!?" or (opening[0].islower() and not opening.startswith("von ")):
            return False
        is_first = block is self._first
        is_set_off = (following if is_first else block).gap > self._usual_gap
        if previous and not is_set_off and _RUNS_ON.search(previous.lines[-1].text[-1]):
            return False  # a verse, or the signature of a letter
        if number := _NUMBERED.match(label):
            is_listed = any(each and _NUMBERED.match(each.label) for each in (previous, following))
            return not is_listed or _is_name(label[number.end() :])
        if label.startswith("von "):
            return previous is None and not is_first
        if not _TITLE.fullmatch(label) or _NO_TITLE.search(label):
            return False
        if is_in_capitals(label) or _ONCE_UPON_A_TIME.match(opening):
            return True
        if _NOUNS.fullmatch(label):
            return label[-1] != "." or is_set_off or previous is None or self._has_dotted_titles
        return self._is_title_with_verb(block, following, is_set_off)

    def _is_title_with_verb(self, block: _Block, following: _Block, is_set_off: bool) -> bool:
        """It may as well be a sentence, or half of one that a verse ends."""
        is_first = block is self._first
        if block.label[-1] == ".":
            has_room = is_set_off or (following.gap > self._usual_gap and not following.label)
            return has_room and (is_first or self._has_dotted_titles)
        is_over_prose = following.lines[0].text[0].isalnum() and not following.label
        return is_first or is_set_off or (is_over_prose and not self._has_dotted_titles)


def _may_be_title(block: _Block, following: _Block, has_room: bool) -> bool:
    """It is short, and leads into no sentence or verse. Quoted, it needs room on both sides."""
    first, last, opening = block.lines[0].text, block.lines[-1].text, following.lines[0].text
    if first[0].islower() or last[-1] in ",;:" or opening[0].islower():
        return False
    if not _is_short(block.lines, _LONGEST_SET_OFF):
        return False
    is_verse = len(block.lines) > 1 and (block.lines[0].indent > 0 or not has_room)
    leads_into_speech = last[-1].isalpha() and opening[0] in _OPENS_SPEECH and _SAYS.search(last)
    return not (is_verse or leads_into_speech) and (has_room or first[0] not in _OPENS_SPEECH)


def _is_piece_of_story(block: _Block, following: _Block) -> bool:
    """Verses and page breaks leave these with as much room as a title has."""
    words = " ".join(line.text for line in block.lines)
    if words[0] in _OPENS_SPEECH and following.lines[0].text[0] in _OPENS_SPEECH:
        return True
    if _SEVERAL_SENTENCES.search(words) or len(re.findall('[„“”"»«]', words)) % 2:
        return True
    if not block.label:
        # So long a title says what the tale is about, or is spread over several lines.
        return len(block.lines) == 1 and not words.startswith(("Von ", "Vom ", "Wie ", "Warum "))
    return words[-1].isalpha() and bool(_BREAKS_OFF.search(words))


def _is_dotted_title(label: str) -> bool:
    return label.endswith(".") and bool(_NOUNS.fullmatch(label))


def _is_name(label: str) -> bool:
    name = label.lstrip("0123456789. ").removesuffix(":")
    return bool(_NOUNS.fullmatch(name) or is_in_capitals(name)) and not is_division(label)
