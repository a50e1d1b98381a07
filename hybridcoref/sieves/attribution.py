"""Who speaks to whom, from inquits, vocatives and the taking of turns."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Quote
from hybridcoref.mentions.profile import (
    POSSESSOR,
    REFLEXIVE,
    SUBJECT,
    VOCATIVE,
    Profile,
)
from hybridcoref.sieves.inquits import Inquit, actors_in, inquits_of, is_saying, last_actor
from hybridcoref.sieves.state import State
from hybridcoref.speech.turns import speaker_mentions
from hybridcoref.text.marks import CLOSING, OPENING

_LONGEST_PAUSE = 60  # tokens of narration after which a conversation is over
_LONGEST_BREAK = 200  # tokens of narration after which those who spoke may have left
_LONGEST_RUN = 12  # turns
_ONLOOKERS = 25  # mentions in the narration among which a listener is sought
_PARAGRAPH_STYLE_SHARE = 0.3

# How a speaker was found.
NAMED, ACTS, IN_TURN, GUESSED = "named", "acts beside it", "in turn", "guessed"


@dataclass
class Attribution:
    """Who speaks to whom in a quote, and in those that carry it on after *sagte er*.

    `quotes` are numbers among the document's speeches, and `first` and `last` are tokens.
    `within` is the first token of the turn that quotes this one. `reason` is how the speaker was
    found.
    """

    quotes: list[int]
    first: int
    last: int
    inquit: Inquit | None
    within: int | None = None
    reason: str = GUESSED
    addressee_reason: str = GUESSED
    vocatives: list[Profile] = field(default_factory=list)
    first_person: list[Profile] = field(default_factory=list)
    second_person: list[Profile] = field(default_factory=list)
    speaker: Profile | None = None
    addressee: Profile | None = None

    @property
    def named_speaker(self) -> Profile | None:
        return self.inquit.speaker if self.inquit else None

    @property
    def named_addressee(self) -> Profile | None:
        return self.inquit.addressee if self.inquit else None


def attribute_speech(state: State) -> dict[int, Attribution]:
    """Each quote's attribution, by its number. What is inferred depends on the entities so far."""
    turns = attributions_of(state)
    attribution_of = {number: turn for turn in turns for number in turn.quotes}
    for profile in state.profiles:
        if profile.quote is not None:
            turn = attribution_of[profile.quote]
            if profile.role == VOCATIVE:
                turn.vocatives.append(profile)
            elif profile.person == 1 and "singular" in profile.numbers:
                turn.first_person.append(profile)
            elif profile.person == 2:
                turn.second_person.append(profile)
    bearers: dict[str | None, Profile] = {}
    levels: dict[int | None, list[Attribution]] = defaultdict(list)
    for turn in turns:
        voice = state.speeches[turn.quotes[0]].voice
        turn.speaker = turn.named_speaker or bearers.get(voice)
        if turn.speaker:
            turn.reason = NAMED
        if voice and turn.speaker:
            bearers[voice] = turn.speaker
        levels[turn.within].append(turn)
    narrated = [
        profile
        for profile in state.profiles
        if profile.quote is None and profile.pronoun != REFLEXIVE and profile.role != POSSESSOR
    ]
    for level in levels.values():
        _Conversation(state, level, narrated).infer()
    return attribution_of


def attributions_of(state: State) -> list[Attribution]:
    """The attributions with their inquits, and nothing inferred yet."""
    turns: list[Attribution] = []
    by_paragraphs = _gives_turns_paragraphs(state)
    # The latest turn at each depth: a tale within the tale goes on after the speeches inside it.
    latest: list[Attribution] = []
    for number, speech in enumerate(state.speeches):
        quote = speech.quote
        depth = sum(quote.first <= turn.last for turn in latest)
        own, before = inquits_of(state, speech)
        previous = latest[depth] if depth < len(latest) else None
        if previous and not own and _carries_on(state, previous, quote, before, by_paragraphs):
            previous.quotes.append(number)
            previous.last = quote.last
            del latest[depth + 1 :]
        else:
            within = latest[depth - 1].first if depth else None
            turns.append(Attribution([number], quote.first, quote.last, own or before, within))
            latest[depth:] = turns[-1:]
    return turns


def _gives_turns_paragraphs(state: State) -> bool:
    """Novels begin a paragraph when the speaker changes. Tales run the turns together."""
    starts = {paragraph.start for paragraph in state.document.paragraphs}
    opening = sum(speech.quote.first in starts for speech in state.speeches)
    return opening >= max(2, _PARAGRAPH_STYLE_SHARE * len(state.speeches))


def _carries_on(
    state: State, turn: Attribution, quote: Quote, before: Inquit | None, by_paragraphs: bool
) -> bool:
    document = state.document
    if document.paragraph_of[turn.last] != document.paragraph_of[quote.first]:
        # Speech over several paragraphs is closed only at its very end.
        reopens = quote.first == turn.last + 1 and document.tokens[quote.first].norm == OPENING
        return reopens and _is_left_open(document, turn)
    between = [token.norm for token in document.tokens[turn.last + 1 : quote.first]]
    if before is None:
        # A speech that begins with a small letter takes up its own sentence again.
        resumes = document.tokens[min(quote.first + 1, quote.last)].norm.islower()
        if not any(word[0].isalpha() for word in between):
            return False
        if resumes:
            return True
        actor = last_actor(state, range(turn.last + 1, quote.first))
        if actor and turn.named_speaker and not actor.agreement & turn.named_speaker.agreement:
            return False
        paragraph = document.paragraphs[document.paragraph_of[turn.first]]
        return by_paragraphs or (turn.first == paragraph.start and between[-1] != "–")
    if turn.inquit is None or turn.inquit.verb < turn.last:
        return False
    if before.speaker in (None, turn.named_speaker):
        return True
    # *„Geh“, sagte er, als sie schwieg, „es ist spät.“*
    takes_over = before.verb != turn.inquit.verb and is_saying(state, before)
    return not takes_over and {".", ":"}.isdisjoint(between)


def _is_left_open(document: Document, turn: Attribution) -> bool:
    """Its last paragraph has more opening marks than closing ones."""
    start = max(turn.first, document.paragraphs[document.paragraph_of[turn.last]].start)
    norms = [token.norm for token in document.tokens[start : turn.last + 1]]
    return norms.count(OPENING) > norms.count(CLOSING)


class _Conversation:
    """Infers the speakers and addressees that no inquit names, as people take turns.

    The turns are those of one level: the narrator's, or those that one speech quotes.
    """

    def __init__(self, state: State, turns: list[Attribution], narrated: list[Profile]) -> None:
        self._state, self._turns, self._narrated = state, turns, narrated
        self._document = state.document

    def infer(self) -> None:
        for number, turn in enumerate(self._turns):
            if not turn.speaker and (actor := self._actor_beside(number)):
                turn.speaker, turn.reason = actor, ACTS
        anchors = [turn.speaker for turn in self._turns]
        for number, turn in enumerate(self._turns):
            if in_play := self._state.speeches[turn.quotes[0]].turn:
                ich = speaker_mentions(in_play, self._state.mentions).ich
                turn.speaker = turn.speaker or (self._state.profile_of[ich] if ich else None)
            elif not turn.speaker:
                turn.speaker = self._in_turn(number, anchors)
                turn.reason = IN_TURN if turn.speaker else GUESSED
                turn.speaker = turn.speaker or self._guess(number)
            self._address(number)
        # Only now are the speakers of the replies known.
        for number in range(len(self._turns)):
            self._address(number)

    def _address(self, number: int) -> None:
        turn = self._turns[number]
        if not (turn.inquit and turn.inquit.is_thought):
            turn.addressee = turn.named_addressee or self._addressee(number)
            replies = [(number, number - 1), (number + 1, number + 1)]
            partners = [self._turns[other] for reply, other in replies if self._replies(reply)]
            is_partner = any(
                each.speaker is turn.addressee and each.reason != GUESSED for each in partners
            )
            in_turn = IN_TURN if is_partner else GUESSED
            turn.addressee_reason = NAMED if turn.named_addressee else in_turn

    def _actor_beside(self, number: int) -> Profile | None:
        """Who acts in a speech's own paragraph, just before or after it, is the one who speaks."""
        turn, document = self._turns[number], self._document
        if self._state.speeches[turn.quotes[0]].turn:
            return None
        previous = self._neighbour(number, -1)
        paragraph = document.paragraphs[document.paragraph_of[turn.first]]
        shares_paragraph = previous is not None and previous.last >= paragraph.start
        start = previous.last + 1 if previous and shares_paragraph else paragraph.start
        actor = self._narrated_actor(range(start, turn.first), -1)
        if actor and not (
            shares_paragraph and previous and self._state.together(actor, previous.speaker)
        ):
            return actor
        if turn.first == paragraph.start:
            speeches, own = self._state.speeches, turn.quotes[0]
            end = speeches[own].quote.last
            later = (speeches[at].quote.first for at in range(own, len(speeches)))
            stop = next((first for first in later if first > end), paragraph.stop)
            actor = self._narrated_actor(range(end + 1, min(stop, paragraph.stop)), 0)
            if actor and not (
                previous and self._replies(number) and self._state.together(actor, previous.speaker)
            ):
                return actor
        return None

    def _narrated_actor(self, tokens: range, place: int) -> Profile | None:
        """The first (0) or last (-1) one of these tokens."""
        tokens = tokens[-_LONGEST_PAUSE:] if place else tokens[:_LONGEST_PAUSE]
        actors = actors_in(self._state, tokens)
        return actors[place] if actors else None

    def _replies(self, number: int) -> bool:
        """Whether a turn follows another with no paragraph of narration between them."""
        if not 0 < number < len(self._turns):
            return False
        previous, turn = self._turns[number - 1 : number + 1]
        paragraph_of = self._document.paragraph_of
        is_near = turn.first - previous.last <= _LONGEST_PAUSE
        return is_near and paragraph_of[turn.first] - paragraph_of[previous.last] <= 1

    def _in_turn(self, number: int, anchors: list[Profile | None]) -> Profile | None:
        """In a run of replies, every other turn is one speaker's, whether named before or after."""
        turn = self._turns[number]
        run = {number}
        for step in (-1, 1):
            at = number
            while abs(at - number) < _LONGEST_RUN and self._replies(max(at, at + step)):
                at += step
                run.add(at)
        others = [anchors[at] for at in (number - 1, number + 1) if at in run]
        others += turn.vocatives
        candidates: list[Profile | None] = []
        if number - 1 in run:
            previous = self._turns[number - 1]
            others.append(previous.speaker if previous.reason != GUESSED else None)
            candidates += [previous.named_addressee]
            candidates += [each for each in previous.vocatives if each.names]
        for at in sorted(run, key=lambda at: (abs(at - number), at)):
            if (at - number) % 2 == 0:
                candidates.append(anchors[at])
            elif at != number - 1:
                candidates.append(self._turns[at].named_addressee)
        return self._first_apart(self._fitting(candidates, turn.first_person[:1]), others)

    def _guess(self, number: int) -> Profile | None:
        turn = self._turns[number]
        previous, following = self._neighbour(number, -1), self._neighbour(number, 1)
        others: list[Profile | None] = [*turn.vocatives]
        candidates: list[Profile | None] = []
        if self._replies(number + 1) and following and following.speaker:
            others.append(following.speaker)
        if not self._replies(number):
            since = previous.last + 1 if previous else 0
            candidates.append(self._narrated_actor(range(since, turn.first), -1))
        elif previous:
            others.append(previous.speaker)
        candidates += [previous.addressee if previous else None]
        candidates += self._earlier_speakers(number)
        candidates += [profile for profile in self._onlookers(turn) if profile.role == SUBJECT]
        fitting = self._fitting(candidates, turn.first_person[:1])
        return self._first_apart([*fitting, *turn.first_person[:1]], others)

    def _earlier_speakers(self, number: int) -> list[Profile | None]:
        """Those who have spoken in this scene, the latest first."""
        speakers = []
        for at in range(number - 1, max(-1, number - 1 - _LONGEST_RUN), -1):
            if self._turns[at + 1].first - self._turns[at].last > _LONGEST_BREAK:
                break
            speakers.append(self._turns[at].speaker)
        return speakers

    def _fitting(self, candidates: list[Profile | None], forms: list[Profile]) -> list[Profile]:
        """Those who can be called so: a group is not *du*, nor a man *liebe Frau*."""
        return [c for c in candidates if c and not any(self._state.veto(c, form) for form in forms)]

    def _addressee(self, number: int) -> Profile | None:
        turn = self._turns[number]
        previous, following = self._neighbour(number, -1), self._neighbour(number, 1)
        neighbours = (
            (previous, following)
            if self._replies(number) or not self._replies(number + 1)
            else (following, previous)
        )
        candidates = [other.speaker for other in neighbours if other]
        candidates += [
            previous.addressee if previous else None,
            *self._earlier_speakers(number),
            *self._onlookers(turn),
        ]
        fitting = self._fitting(candidates, [*turn.vocatives[:1], *turn.second_person[:1]])
        return self._first_apart([*fitting, *turn.vocatives], [turn.speaker])

    def _neighbour(self, number: int, step: int) -> Attribution | None:
        if not 0 <= number + step < len(self._turns):
            return None
        earlier, later = (self._turns[at] for at in sorted((number, number + step)))
        return self._turns[number + step] if later.first - earlier.last <= _LONGEST_PAUSE else None

    def _onlookers(self, turn: Attribution) -> Iterator[Profile]:
        stop = bisect_left(self._narrated, turn.first, key=lambda profile: profile.head)
        return reversed(self._narrated[max(0, stop - _ONLOOKERS) : stop])

    def _first_apart(
        self, candidates: Iterable[Profile | None], others: list[Profile | None]
    ) -> Profile | None:
        for candidate in candidates:
            if candidate and not any(self._state.together(candidate, other) for other in others):
                return candidate
        return None
