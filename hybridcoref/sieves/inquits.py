"""The words that introduce or follow a speech (*sagte er zu ihr*), and whom they name."""

from dataclasses import dataclass

from hybridcoref.core.resolution import Quote
from hybridcoref.german.lexicon import word_keys
from hybridcoref.mentions.profile import (
    OBJECT,
    POSSESSOR,
    PRONOUN,
    REFLEXIVE,
    SUBJECT,
    Profile,
)
from hybridcoref.parsing.clauses import (
    cut_at_pauses,
    is_finite,
    is_speech_verb,
    is_subordinate,
    subject_of,
)
from hybridcoref.sieves.state import State
from hybridcoref.speech.quotes import SENTENCE_ENDS, Speech, subject_after_object, words_after
from hybridcoref.speech.turns import speaker_mentions

_OBLIQUE_FORMS = ("ihm", "ihn", "ihr", "ihnen", "mir", "mich", "dir", "dich", "uns", "euch")


@dataclass(frozen=True)
class Inquit:
    """The words that introduce or follow a speech, and whom they name."""

    verb: int
    speaker: Profile | None
    addressee: Profile | None
    is_thought: bool


def inquits_of(state: State, speech: Speech) -> tuple[Inquit | None, Inquit | None]:
    """The inquit that is surely the speech's own, or else the words that lead up to it."""
    if label := _label_inquit(state, speech):
        return label, None
    after = _inquit_after(state, speech.quote)
    if after and is_saying(state, after):
        return after, None
    before = _inquit_before(state, speech.quote)
    # *Er sprach: „Geh“, ließ die Magd stehen und ging.*
    return (after, None) if after and not (before and is_saying(state, before)) else (None, before)


def is_saying(state: State, inquit: Inquit) -> bool:
    return is_speech_verb(state.document, inquit.verb, state.lexicon)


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
    norm = tokens[verb].norm
    is_verb = is_finite(document, verb) or is_speech_verb(document, verb, state.lexicon)
    # The tagger takes *verbesserte Karl* for an adjective and its noun.
    if not norm[0].islower() or not (is_verb or (norm.endswith("te") and state.at(verb + 1))):
        return None
    clause = _clause_after(state, verb)
    words = {tokens[at].norm for at in words_after(document, verb)}
    if "Antwort" in words and "zur" in words and norm.startswith(("erh", "bek")):
        return Inquit(verb, None, clause[0] if clause else None, is_thought=False)
    subjects = [profile for profile in clause if _may_be_subject(profile)]
    if not subjects and "Stimme" in words:
        subjects = [profile for profile in clause if profile.role == POSSESSOR]
    speaker = next((p for p in subjects if p.role == SUBJECT), subjects[0] if subjects else None)
    return _inquit(state, verb, speaker)


def _inquit_before(state: State, quote: Quote) -> Inquit | None:
    """*Da sprach er: „…“*: the unfinished sentence's last clause that speaks or is a main one."""
    document, tokens = state.document, state.document.tokens
    start = quote.first
    opens_paragraph = start == document.paragraphs[document.paragraph_of[start]].start
    if opens_paragraph and tokens[start - 1].norm.endswith("."):
        return None
    while start > 0 and tokens[start - 1].norm not in SENTENCE_ENDS:
        start -= 1
    clauses = cut_at_pauses(document, range(start, quote.first))
    verbs = [
        at
        for clause in clauses
        for at in clause
        if (is_finite(document, at) and not is_subordinate(document, clause))
        or (clause is clauses[-1] and is_speech_verb(document, at, state.lexicon))
    ]
    verbs = verbs or [
        at
        for at in range(start, quote.first)
        if is_finite(document, at) or is_speech_verb(document, at, state.lexicon)
    ]
    if not verbs:
        return None
    verb = verbs[-1]
    clause = next(clause for clause in clauses if verb in clause)
    if is_subordinate(document, clause):
        speaker = state.at(subject_of(document, verb))
    else:
        speaker = _inverted_subject(state, verb, clauses[: clauses.index(clause) + 1])
        speaker = speaker or last_actor(state, range(start, clause.stop))
    if speaker is None or not start <= speaker.head < quote.first:
        before = (state.at(at) for at in range(verb + 2, max(-1, start - 40), -1))
        speaker = next((p for p in before if p and p.role == SUBJECT and p.quote is None), None)
    return _inquit(state, verb, speaker)


def _inverted_subject(state: State, verb: int, clauses: list[range]) -> Profile | None:
    """*Da rief der Wirt* and *als sie kam, rief der Wirt*, whatever the parser makes of them."""
    document, clause = state.document, clauses[-1]
    subject = next(filter(_may_be_subject, _clause_after(state, verb)), None)
    if subject is None or subject.head not in clause or verb > clause.start + 1:
        return None
    if verb > clause.start:
        is_inverted = document.parse[clause.start].upos == "ADV"
    else:
        is_inverted = len(clauses) == 1 or is_subordinate(document, clauses[-2])
    between = {document.tokens[at].norm for at in range(verb, subject.head)}
    is_oblique = not between.isdisjoint(("dem", "den", "zu", "zum", "zur", "mit"))
    says = is_speech_verb(document, verb, state.lexicon)
    is_subject = subject.role == SUBJECT and "der" in between
    return subject if says and (is_inverted or is_subject) and not is_oblique else None


def actors_in(state: State, tokens: range) -> list[Profile]:
    """The subjects of the main clauses. In *ihre Augen glänzten*, the owner stands for them."""
    document = state.document
    found: list[Profile] = []
    for clause in cut_at_pauses(document, tokens):
        # In *Er kam, sah Anna und rief*, a second subject is the parser's mistake.
        goes_on = bool(found) and is_finite(document, clause.start)
        if is_subordinate(document, clause) or (
            goes_on and found[-1].sentence == document.sentence_of[clause.start]
        ):
            continue
        for at in clause:
            if document.parse[at].relation != "nsubj":
                continue
            owners = map(state.at, document.children(at, "det", "nmod"))
            profile = state.at(at) or next((p for p in owners if p and p.role == POSSESSOR), None)
            opener = state.at(clause.start)
            # In *Karl sah sie an*, the parser often takes *sie* for the subject.
            if opener and opener.names and at == opener.mention.last + 2:
                profile = opener if document.tokens[at].norm == "sie" else profile
            if profile and (profile.role == POSSESSOR or _may_be_subject(profile)):
                found.append(profile)
    return found


def last_actor(state: State, tokens: range) -> Profile | None:
    return next(reversed(actors_in(state, tokens)), None)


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
