"""Who speaks to whom, from inquits (*sagte er zu ihr*), vocatives and the taking of turns."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Quote
from hybridcoref.german.lexicon import word_keys
from hybridcoref.mentions.profile import (
    OBJECT,
    POSSESSOR,
    PRONOUN,
    REFLEXIVE,
    SUBJECT,
    VOCATIVE,
    Profile,
)
from hybridcoref.parsing.clauses import is_finite, subject_of
from hybridcoref.sieves.state import State
from hybridcoref.speech.quotes import (
    SENTENCE_ENDS,
    Speech,
    is_speech_verb,
    subject_after_object,
    words_after,
)
from hybridcoref.speech.turns import speaker_mentions
from hybridcoref.text.marks import CLOSING, OPENING

_OBLIQUE_FORMS = ("ihm", "ihn", "ihr", "ihnen", "mir", "mich", "dir", "dich", "uns", "euch")

_LONGEST_PAUSE = 60  # tokens of narration after which a conversation is over
_ONLOOKERS = 25  # mentions in the narration among which a listener is sought
_PARAGRAPH_STYLE_SHARE = 0.3


@dataclass(frozen=True)
class Inquit:
    """The words that introduce or follow a speech, and whom they name."""

    verb: int
    speaker: Profile | None
    addressee: Profile | None
    is_thought: bool


def _label_inquit(state: State, speech: Speech) -> Inquit | None:
    """A play's heading and a letter's signature name the speaker without a verb."""
    if speech.turn:
        heading = speaker_mentions(speech.turn, state.mentions).heading
        named = [state.profile_of[heading]] if heading else []
    elif speech.label:
        named = [found for index in speech.label if (found := state.at(index))]
    else:
        return None
    return Inquit(speech.quote.first, named[-1] if named else None, None, is_thought=False)


def _inquit_after(state: State, quote: Quote) -> Inquit | None:
    """*„…“, sagte er*: a finite verb straight after the closing mark."""
    document, tokens = state.document, state.document.tokens
    verb = quote.last + 1
    while verb < len(tokens) and tokens[verb].norm in (",", "–", "so"):
        verb += 1
    if verb == len(tokens) or document.paragraph_of[verb] != document.paragraph_of[quote.last]:
        return None
    if not tokens[verb].norm[0].islower() or not (
        is_finite(document, verb) or is_speech_verb(document, verb, state.lexicon)
    ):
        return None
    clause = _clause_after(state, verb)
    subjects = [profile for profile in clause if _may_be_subject(profile)]
    speaker = next((p for p in subjects if p.role == SUBJECT), subjects[0] if subjects else None)
    return _inquit(state, verb, speaker)


def _inquit_before(state: State, quote: Quote) -> Inquit | None:
    """*Da sprach er: „…“*: the last verb of speaking, or else any, in the unfinished sentence."""
    document, tokens = state.document, state.document.tokens
    start = quote.first
    while start > 0 and tokens[start - 1].norm not in SENTENCE_ENDS:
        start -= 1
    verbs = [at for at in range(start, quote.first) if is_finite(document, at)]
    speaking = [
        at for at in range(start, quote.first) if is_speech_verb(document, at, state.lexicon)
    ]
    if not verbs and not speaking:
        return None
    verb = (speaking or verbs)[-1]
    inverted = state.at(verb + 1) or state.at(verb + 2)
    speaker = state.at(subject_of(document, verb))
    if inverted and inverted.role == SUBJECT and inverted.head < quote.first:
        speaker = inverted
    if speaker is None or not start <= speaker.head < quote.first:
        before = (state.at(at) for at in range(verb + 2, max(-1, start - 40), -1))
        speaker = next(
            (p for p in before if p and p.role == SUBJECT and p.quote is None),
            None,
        )
    return _inquit(state, verb, speaker)


def _inquit(state: State, verb: int, speaker: Profile | None) -> Inquit:
    tokens, addressee = state.document.tokens, None
    is_thought = state.lexicon["thought-verbs"].has(word_keys(state.document, verb))
    if (subject := subject_after_object(state.document, verb, state.lexicon)) is not None:
        return Inquit(verb, state.at(subject), state.at(verb + 1), is_thought)
    for profile in _clause_after(state, verb):
        if profile is speaker or profile.role == POSSESSOR or profile.pronoun == REFLEXIVE:
            continue
        markers = [token.norm for token in tokens[max(verb, profile.head - 3) : profile.head]]
        if profile.role == OBJECT or not {"zu", "zum", "zur"}.isdisjoint(markers):
            addressee = profile
            break
    return Inquit(verb, speaker, addressee, is_thought)


def _clause_after(state: State, verb: int) -> list[Profile]:
    profiles = (state.at(index) for index in words_after(state.document, verb))
    return list(dict.fromkeys(profile for profile in profiles if profile))


def _may_be_subject(profile: Profile) -> bool:
    if profile.role == POSSESSOR or profile.pronoun == REFLEXIVE:
        return False
    return profile.kind != PRONOUN or profile.mention.norm not in _OBLIQUE_FORMS


@dataclass
class Attribution:
    """Who speaks to whom in a quote, and in those that carry it on after *sagte er*.

    `quotes` are numbers among the document's speeches, and `first` and `last` are tokens.
    """

    quotes: list[int]
    first: int
    last: int
    inquit: Inquit | None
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
    _Conversation(state, turns).infer()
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
        own = _label_inquit(state, speech) or _inquit_after(state, quote)
        before = None if own else _inquit_before(state, quote)
        previous = latest[depth] if depth < len(latest) else None
        if previous and not own and _carries_on(state, previous, quote, before, by_paragraphs):
            previous.quotes.append(number)
            previous.last = quote.last
            del latest[depth + 1 :]
        else:
            turns.append(Attribution([number], quote.first, quote.last, own or before))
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
    follows_own_inquit = turn.inquit is not None and turn.inquit.verb > turn.last
    if before is not None:
        return follows_own_inquit and before.speaker in (None, turn.named_speaker)
    between = [token.norm for token in document.tokens[turn.last + 1 : quote.first]]
    return by_paragraphs and any(word[0].isalpha() for word in between)


def _is_left_open(document: Document, turn: Attribution) -> bool:
    """Its last paragraph has more opening marks than closing ones."""
    start = max(turn.first, document.paragraphs[document.paragraph_of[turn.last]].start)
    norms = [token.norm for token in document.tokens[start : turn.last + 1]]
    return norms.count(OPENING) > norms.count(CLOSING)


class _Conversation:
    """Infers the speakers and addressees that no inquit names, as people take turns."""

    def __init__(self, state: State, turns: list[Attribution]) -> None:
        self._state, self._turns = state, turns
        self._narrated = [
            profile
            for profile in state.profiles
            if profile.quote is None and profile.pronoun != REFLEXIVE and profile.role != POSSESSOR
        ]
        self._places = [profile.head for profile in self._narrated]

    def infer(self) -> None:
        voices = [self._state.speeches[turn.quotes[0]].voice for turn in self._turns]
        bearers: dict[str | None, Profile] = {}
        for turn, voice in zip(self._turns, voices, strict=True):
            turn.speaker = turn.named_speaker or bearers.get(voice)
            if voice and turn.speaker:
                bearers[voice] = turn.speaker
        for number, turn in enumerate(self._turns):
            turn.speaker = turn.speaker or self._speaker(number)
            if not (turn.inquit and turn.inquit.is_thought):
                turn.addressee = turn.named_addressee or self._addressee(number)

    def _speaker(self, number: int) -> Profile | None:
        turn, document = self._turns[number], self._state.document
        if in_play := self._state.speeches[turn.quotes[0]].turn:
            ich = speaker_mentions(in_play, self._state.mentions).ich
            return self._state.profile_of[ich] if ich else None
        previous, following = self._neighbour(number, -1), self._neighbour(number, 1)
        paragraph = document.paragraphs[document.paragraph_of[turn.first]]
        since = max(paragraph.start, previous.last if previous else 0)
        # Who acts just before a speech in the same paragraph is the one who speaks.
        for profile in self._onlookers(turn):
            if profile.head >= since and profile.role == SUBJECT:
                if not (previous and self._state.together(profile, previous.speaker)):
                    return profile
        candidates = [previous.addressee if previous else None]
        candidates += [following.named_addressee if following else None]
        candidates += [profile for profile in self._onlookers(turn) if profile.role == SUBJECT]
        others = [previous.speaker if previous else None, *turn.vocatives]
        fitting = self._fitting(candidates, turn.first_person[:1])
        return self._first_apart([*fitting, *turn.first_person[:1]], others)

    def _fitting(self, candidates: list[Profile | None], forms: list[Profile]) -> list[Profile]:
        """Those who can be called so: a group is not *du*, nor a man *liebe Frau*."""
        return [c for c in candidates if c and not any(self._state.veto(c, form) for form in forms)]

    def _addressee(self, number: int) -> Profile | None:
        turn = self._turns[number]
        previous, following = self._neighbour(number, -1), self._neighbour(number, 1)
        candidates = [other.speaker for other in (previous, following) if other]
        candidates += [previous.addressee if previous else None, *self._onlookers(turn)]
        fitting = self._fitting(candidates, [*turn.vocatives[:1], *turn.second_person[:1]])
        return self._first_apart([*fitting, *turn.vocatives], [turn.speaker])

    def _neighbour(self, number: int, step: int) -> Attribution | None:
        if not 0 <= number + step < len(self._turns):
            return None
        earlier, later = (self._turns[at] for at in sorted((number, number + step)))
        return self._turns[number + step] if later.first - earlier.last <= _LONGEST_PAUSE else None

    def _onlookers(self, turn: Attribution) -> Iterator[Profile]:
        stop = bisect_left(self._places, turn.first)
        return reversed(self._narrated[max(0, stop - _ONLOOKERS) : stop])

    def _first_apart(
        self, candidates: Iterable[Profile | None], others: list[Profile | None]
    ) -> Profile | None:
        for candidate in candidates:
            if candidate and not any(self._state.together(candidate, other) for other in others):
                return candidate
        return None
