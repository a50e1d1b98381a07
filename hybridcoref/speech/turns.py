"""The turns of a play, by its speaker column or by its headings, and who speaks in each."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hybridcoref.core.document import STAGE, VOICE, Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.function_words import pronoun_of
from hybridcoref.german.spelling import is_in_capitals
from hybridcoref.text.headings import is_division
from hybridcoref.text.marks import CLOSING, OPENING

_FEWEST_HEADINGS, _LONGEST_NAME, _LONGEST_LINE = 3, 4, 8
_START, _FIRST = attrgetter("start"), attrgetter("first")
_NUMBER = re.compile(r"\d\.?|\.")
_NAME = re.compile(
    r"(?!(?:Ja|Nein)$)(?:(?:Der|Die|Das|Eine?) [a-zäöüß]+ |[A-ZÄÖÜ][\w.]+ (?:von |v\. |und )?)*"
    r"[A-ZÄÖÜ][\w-]+"
)


@dataclass(frozen=True)
class Turn:
    """`tokens` include the heading, which may be empty.

    It `is_marked` if the file says that a turn begins here, as TEI does. A column alone cannot
    tell a new turn from one that resumes.
    """

    speaker: str
    tokens: range
    heading: range
    is_marked: bool = False


class SpeakerMentions(NamedTuple):
    """The mentions by which a turn shows its speaker."""

    heading: Mention | None
    ich: Mention | None


# A document never changes, so its turns are found once, and kept for as long as it lives.
_TURNS: WeakKeyDictionary[Document, Sequence[Turn]] = WeakKeyDictionary()


def find_turns(document: Document) -> Sequence[Turn]:
    """By the speaker column or, without one, by the names that begin the paragraphs."""
    if document not in _TURNS:
        _TURNS[document] = _by_column(document) if document.speakers else _by_headings(document)
    return _TURNS[document]


def find_voices(document: Document) -> list[Turn]:
    """The stretches of prose whose speakers a corpus has given."""
    return [
        Turn(speaker, tokens, tokens[:0])
        for speaker, tokens in _runs(document)
        if speaker.startswith(VOICE)
    ]


def speaker_mentions(turn: Turn, mentions: Sequence[Mention]) -> SpeakerMentions:
    """The longest mention in the heading, and the first *ich* or *mein* that is not quoted.

    `mentions` are those of the whole document, in text order.
    """
    headed = mentions_within(mentions, turn.heading)
    heading = max(headed, key=lambda mention: mention.last - mention.first, default=None)
    for mention in mentions_within(mentions, turn.tokens):
        if (pronoun := pronoun_of(mention.norm)) and pronoun.family == "ich":
            tokens = mention.document.tokens[turn.tokens.start : mention.first]
            before = [token.norm for token in tokens]
            if before.count(OPENING) <= before.count(CLOSING):
                return SpeakerMentions(heading, mention)
    return SpeakerMentions(heading, None)


def speakers_of_turns(shown: Mapping[Turn, SpeakerMentions]) -> list[Mention | None]:
    """For each turn: its heading, else what last stood for its speaker, else its *ich*."""
    speakers = []
    latest: dict[str, Mention | None] = {}
    for turn, (heading, ich) in shown.items():
        latest[turn.speaker] = heading or latest.get(turn.speaker) or ich
        speakers.append(latest[turn.speaker])
    return speakers


def mentions_within(mentions: Sequence[Mention], tokens: range) -> list[Mention]:
    """Those of the sorted `mentions` that lie wholly within these tokens."""
    first, stop = (bisect_left(mentions, at, key=_FIRST) for at in (tokens.start, tokens.stop))
    return [mention for mention in mentions[first:stop] if mention.last < tokens.stop]


def _runs(document: Document, cuts: Set[int] = frozenset()) -> Iterator[tuple[str, range]]:
    start = 0
    for speaker, run in groupby(document.speakers):
        tokens = range(start, start := start + len(list(run)))
        if speaker and speaker != STAGE:
            edges = [tokens.start, *(at for at in tokens[1:] if at in cuts), tokens.stop]
            yield from ((speaker, range(*ends)) for ends in pairwise(edges))


def _by_column(document: Document) -> list[Turn]:
    marked = {bisect_left(document.tokens, turn.start, key=_START) for turn in document.turns}
    runs = [
        Turn(speaker, tokens, _heading(document, tokens), tokens.start in marked)
        for speaker, tokens in _runs(document, marked)
        if not speaker.startswith(VOICE)
    ]
    # *Gut.* may open a turn as well as *Anna.* does, but not most of one speaker's.
    turns = Counter(run.speaker for run in runs)
    uses = Counter((run.speaker, _name(document, run.heading)) for run in runs)

    def is_heading(name: str, speaker: str) -> bool:
        returns = uses[speaker, name] > max(1, turns[speaker] / 3)
        return is_in_capitals(name) or returns or name.casefold() == speaker.casefold()

    def heading(run: Turn) -> range:
        is_sure = is_heading(_name(document, run.heading), run.speaker)
        return run.heading if is_sure else run.heading[:0]

    lines = _lines_above(document, runs)
    return [replace(run, heading=lines.get(run) or heading(run)) for run in runs]


def _lines_above(document: Document, turns: Sequence[Turn]) -> dict[Turn, range]:
    """Headings that are paragraphs of their own, as TEI's <speaker> is, whatever they say."""
    marked = [turn for turn in turns if turn.is_marked]
    lines = {turn: line for turn in marked if (line := _line_above(document, turn.tokens))}
    if 2 * len(lines) > len(marked):
        return lines
    # In an edition without such headings, a short sentence is speech.
    return {turn: line for turn, line in lines.items() if document.tokens[line[-1]].norm.isalnum()}


def _line_above(document: Document, turn: range) -> range | None:
    """A short first paragraph, less the direction in *Anna (leise)*, if more follows it."""
    stop = document.paragraphs[document.paragraph_of[turn.start]].stop
    if stop >= turn.stop:
        return None
    words = [token.norm for token in document.tokens[turn.start : stop]]
    words = words[: words.index("(")] if "(" in words else words
    if not 0 < len(words) <= _LONGEST_LINE or words[0].islower():
        return None
    is_plain = all(word[0].isalnum() or word in (".", ":", ",", "'", "’") for word in words)
    return turn[: len(words)] if is_plain else None


def _by_headings(document: Document) -> list[Turn]:
    headings = [_heading(document, paragraph) for paragraph in document.paragraphs]
    names = [_name(document, heading) for heading in headings]
    uses = Counter(names)
    turns: list[Turn] = []
    goes_on = False
    for paragraph, heading, name in zip(document.paragraphs, headings, names, strict=True):
        stands_alone = heading == paragraph
        if not heading or is_division(name):
            opens = False
        elif is_in_capitals(name):
            # On a line of its own and before all turns, it is the play's title.
            opens = uses[name] > 1 or not stands_alone or bool(turns)
        else:
            awaits_speech = goes_on and turns[-1].tokens == turns[-1].heading
            has_colon = document.tokens[heading[-1]].norm == ":"
            opens = not awaits_speech and (uses[name] > 1 or (has_colon and bool(turns)))
        if opens:
            turns.append(Turn(name, paragraph, heading))
            goes_on = stands_alone
        elif goes_on := goes_on and not is_division(_name(document, paragraph[:_LONGEST_NAME])):
            turns[-1] = replace(turns[-1], tokens=range(turns[-1].tokens.start, paragraph.stop))
    # A novel may set the first word of a chapter in capitals, but not that of most paragraphs.
    is_play = len(turns) >= max(_FEWEST_HEADINGS, len(document.paragraphs) / 4)
    return turns if is_play else []


def _heading(document: Document, turn: range) -> range:
    """*1. BÜRGER.*, *ANNA* or *Frau von Berg:* at the start, if there is any such."""
    tokens, first = document.tokens, turn.start
    if tokens[first].norm[0].isdigit():
        while first < turn.stop and _NUMBER.fullmatch(tokens[first].norm):
            first += 1
    stop = first
    while stop < turn.stop and is_in_capitals(tokens[stop].text):
        stop += 1
    if stop == first:
        reach = turn[: first - turn.start + _LONGEST_NAME + 1]
        ends = (at for at in range(first, reach.stop) if tokens[at].norm in (".", ":", "("))
        stop = next(ends, reach.stop)
        is_closed = stop < reach.stop or stop == turn.stop
        if not (is_closed and _NAME.fullmatch(_name(document, range(first, stop)))):
            return turn[:0]
    closed = stop < turn.stop and tokens[stop].norm in (".", ":")
    return range(turn.start, stop + closed)


def _name(document: Document, heading: range) -> str:
    return " ".join(document.tokens[at].norm for at in heading).rstrip(" .:")
