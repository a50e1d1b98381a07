"""Everything that is said: the quotes of prose, and the turns of a play less its directions."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from hybridcoref.core.document import STAGE, Document
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.formats.labels import tokens_in
from hybridcoref.german.function_words import is_capital_midway, pronoun_of
from hybridcoref.speech.turns import Turn, find_turns, mentions_within, speaker_mentions
from hybridcoref.text.marks import OPENING

_BRACKETS = {"(": ")", "[": "]"}


def speeches_of(resolution: Resolution) -> list[Quote]:
    """In text order. A turn is a quote without its heading.

    No speech begins or ends with a stage direction. `spoken_in` leaves out those within it.
    """
    directions = directions_in(resolution.document)
    turns = list(_spoken_turns(resolution, directions))
    # A resolver has the turns among its quotes already, but parted at each stage direction.
    starts, quotes = [turn.first for turn in turns], []
    for quote in resolution.direct_quotes:
        at = bisect_right(starts, quote.first) - 1
        is_marked = resolution.document.tokens[quote.first].norm == OPENING
        if (
            at >= 0
            and quote.first == starts[at]
            and (not is_marked or quote.last == turns[at].last)
        ):
            if quote.speaker is not None:
                turns[at] = replace(quote, last=turns[at].last)
        elif is_marked or at < 0 or quote.first > turns[at].last:
            quotes.append(quote)
    speeches = [
        replace(quote, first=spoken[0], last=spoken[-1])
        for quote in (*quotes, *turns)
        if (spoken := spoken_in(quote, directions))
    ]
    return sorted(speeches, key=lambda quote: (quote.first, -quote.last))


def spoken_in(speech: Quote, directions: Set[int]) -> list[int]:
    return [at for at in range(speech.first, speech.last + 1) if at not in directions]


def words_in(document: Document, speech: Quote, directions: Set[int]) -> int:
    return sum(document.tokens[at].norm[:1].isalnum() for at in spoken_in(speech, directions))


def words_by_pair(resolution: Resolution) -> dict[tuple[int | None, int | None], list[int]]:
    """For a speaker's and an addressee's entity id, the number of words in each speech."""
    document, directions = resolution.document, directions_in(resolution.document)
    lengths = defaultdict(list)
    for speech in speeches_of(resolution):
        lengths[speech.speaker, speech.addressee].append(words_in(document, speech, directions))
    return dict(lengths)


def directions_in(document: Document) -> set[int]:
    """The tokens of a play's stage directions, which are no one's words.

    Brackets within a turn are taken for one unless the file has its own way to mark them there.
    """
    found = {at for at, speaker in enumerate(document.speakers) if speaker == STAGE}
    for passage in document.directions:
        found.update(tokens_in(document, passage.start, passage.end))
    for turn in find_turns(document):
        for bracketed in _bracketed(document, turn):
            if not document.directions or bracketed.start == turn.heading.stop:
                found.update(bracketed)
    return found


def _bracketed(document: Document, turn: Turn) -> Iterator[range]:
    """With the stop after *ANNA (leise).* or *Geh! (Ab).*, which ends no words of the speaker."""
    words = {at: document.tokens[at].norm for at in range(turn.heading.stop, turn.tokens.stop)}
    first = None
    for at, word in words.items():
        if first is None:
            first = at if word in _BRACKETS else None
        elif word == _BRACKETS[words[first]]:
            interrupts = words.get(first - 1, "")[-1:].isalnum()
            has_stop = words.get(at + 1) in (".", ":") and not interrupts
            yield range(first, at + 1 + has_stop)
            first = None


def chapter_of(document: Document, token: int) -> int:
    """The number of headings up to a token."""
    return bisect_right(document.headings, document.tokens[token].start, key=lambda h: h.start)


def _spoken_turns(resolution: Resolution, directions: Set[int]) -> Iterator[Quote]:
    document = resolution.document
    turns = _whole_turns(find_turns(document))
    speakers = _speakers(resolution, turns)
    for number, turn in enumerate(turns):
        speaker = speakers.get(turn.speaker)
        addressed = Counter(
            resolution.entity_of[mention].id
            for mention in mentions_within(resolution.mentions, turn.tokens)
            if is_address(mention) and mention.first not in directions
        )
        # Without a *du*, a turn answers the one before it, or opens the scene for the next.
        neighbours = [
            speakers.get(other.speaker)
            for other in (*turns[max(0, number - 1) : number], *turns[number + 1 : number + 2])
            if chapter_of(document, other.tokens[0]) == chapter_of(document, turn.tokens[0])
        ]
        heard = [*(entity for entity, _ in addressed.most_common()), *neighbours]
        addressee = next((entity for entity in heard if entity not in (None, speaker)), None)
        yield Quote(min(turn.heading.stop, turn.tokens[-1]), turn.tokens[-1], speaker, addressee)


def _whole_turns(turns: Sequence[Turn]) -> list[Turn]:
    """A stage direction in the middle of a speech does not make two of it."""
    whole: list[Turn] = []
    for turn in turns:
        if whole and whole[-1].speaker == turn.speaker and not (turn.heading or turn.is_marked):
            whole[-1] = replace(whole[-1], tokens=range(whole[-1].tokens.start, turn.tokens.stop))
        else:
            whole.append(turn)
    return whole


def _speakers(resolution: Resolution, turns: Sequence[Turn]) -> dict[str, int]:
    """Each speaker is the entity of most of its headings, else of its *ich*, else of its name."""
    headed: dict[str, Counter[int]] = defaultdict(Counter)
    own: dict[str, Counter[int]] = defaultdict(Counter)
    for turn in turns:
        heading, ich = speaker_mentions(turn, resolution.mentions)
        if heading:
            headed[turn.speaker][resolution.entity_of[heading].id] += 1
        if ich:
            own[turn.speaker][resolution.entity_of[ich].id] += 1
    by_name = {entity.name.casefold(): entity.id for entity in reversed(resolution.entities)}
    named = {t.speaker: by_name[key] for t in turns if (key := t.speaker.casefold()) in by_name}
    votes = own | headed
    return named | {speaker: counts.most_common(1)[0][0] for speaker, counts in votes.items()}


def is_address(mention: Mention) -> bool:
    pronoun = pronoun_of(mention.norm)
    if pronoun is None:
        return False
    return pronoun.person == 2 or is_capital_midway(mention.document, mention.first)
