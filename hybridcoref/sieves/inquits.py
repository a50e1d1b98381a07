"""The words that introduce or follow a speech (*sagte er zu ihr*), and whom they name."""

from dataclasses import dataclass

from hybridcoref.core.resolution import Quote
from hybridcoref.german.lexicon import word_keys
from hybridcoref.parsing.clauses import is_finite, subject_of
from hybridcoref.sieves.profile import OBJECT, POSSESSOR, PRONOUN, REFLEXIVE, SUBJECT, Profile
from hybridcoref.sieves.speech import Speech, is_speech_verb
from hybridcoref.sieves.state import State
from hybridcoref.text.marks import CLOSING, OPENING

_SENTENCE_ENDS = (".", "!", "?", "...", CLOSING, OPENING)
_OBLIQUE_FORMS = ("ihm", "ihn", "ihr", "ihnen", "mir", "mich", "dir", "dich", "uns", "euch")
_REACH = 8  # tokens from a speech verb to its subject or addressee


@dataclass(frozen=True)
class Inquit:
    verb: int
    speaker: Profile | None
    addressee: Profile | None
    is_thought: bool


def label_inquit(state: State, speech: Speech) -> Inquit | None:
    """A play's heading and a letter's signature name the speaker without a verb."""
    if not speech.label and not speech.speaker:
        return None
    named = [found for index in speech.label if (found := state.at(index))]
    return Inquit(speech.quote.first, named[-1] if named else None, None, is_thought=False)


def inquit_after(state: State, quote: Quote) -> Inquit | None:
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


def inquit_before(state: State, quote: Quote) -> Inquit | None:
    """*Da sprach er: „…“*: the last verb of speaking, or else any, in the unfinished sentence."""
    document, tokens = state.document, state.document.tokens
    start = quote.first
    while start > 0 and tokens[start - 1].norm not in _SENTENCE_ENDS:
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
    for profile in _clause_after(state, verb):
        if profile is speaker or profile.role == POSSESSOR or profile.pronoun == REFLEXIVE:
            continue
        markers = [token.norm for token in tokens[max(verb, profile.head - 3) : profile.head]]
        if profile.role == OBJECT or not {"zu", "zum", "zur"}.isdisjoint(markers):
            addressee = profile
            break
    is_thought = state.lexicon["thought-verbs"].has(word_keys(state.document, verb))
    return Inquit(verb, speaker, addressee, is_thought)


def _clause_after(state: State, verb: int) -> list[Profile]:
    found = []
    for index in range(verb + 1, min(verb + 1 + _REACH, len(state.document.tokens))):
        norm = state.document.tokens[index].norm
        if norm in (*_SENTENCE_ENDS, ",", ":", ";", "und"):
            break
        if (profile := state.at(index)) and profile not in found:
            found.append(profile)
    return found


def _may_be_subject(profile: Profile) -> bool:
    if profile.role == POSSESSOR or profile.pronoun == REFLEXIVE:
        return False
    return profile.kind != PRONOUN or profile.mention.norm not in _OBLIQUE_FORMS
