"""From bare mentions to their profiles."""

from collections.abc import Sequence

from hybridcoref.core.choices import PHRASES
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.lexicon import word_keys
from hybridcoref.german.pronouns import ANY, FEMININE, PLURAL
from hybridcoref.sieves.names import guess_name_genders
from hybridcoref.sieves.nouns import describe_noun
from hybridcoref.sieves.profile import (
    HEADING,
    NOUN,
    OBJECT,
    OTHER,
    PERSONAL,
    POSSESSOR,
    PREDICATE,
    PRONOUN,
    SUBJECT,
    Profile,
)
from hybridcoref.sieves.pronouns import PronounReader
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.sieves.speech import Speech
from hybridcoref.speech.quotes import innermost_quotes

_ROLE_OF = {"nsubj": SUBJECT, "obj": OBJECT, "iobj": OBJECT, "det": POSSESSOR}
_COORDINATION_REACH = 2  # sentences


def profiles_of(
    document: Document, mentions: Sequence[Mention], speeches: Sequence[Speech], rules: RuleSet
) -> list[Profile]:
    quote_of = innermost_quotes(document, [speech.quote for speech in speeches])
    headed = {speech.label.start: speech for speech in speeches if speech.speaker and speech.label}
    pronouns = PronounReader(document, quote_of)
    profiles = []
    for mention in mentions:
        turn = headed.get(mention.first)
        is_heading = turn is not None and mention.last in turn.label
        head = _last_word(mention) if is_heading else mention.head
        role = HEADING if is_heading else _role(document, head)
        place = (document.sentence_of[head], quote := quote_of[head])
        profile = Profile(mention, head, word_keys(document, head), *place, NOUN, role, ANY)
        turn = turn if is_heading else None if quote is None else speeches[quote]
        profile.speaker = (turn.speaker or turn.voice) if turn else None
        if is_heading or not pronouns.describe(profile):
            describe_noun(profile, rules.lexicon, things=rules.mentions.scheme == PHRASES)
        profiles.append(profile)
    guess_name_genders(profiles, rules.lexicon)
    if rules.mentions.scheme != PHRASES:
        _note_coordinations(document, profiles)
    return profiles


def _last_word(mention: Mention) -> int:
    tokens = mention.document.tokens
    return max((at for at in mention.indices if tokens[at].norm[0].isalpha()), default=mention.last)


def _role(document: Document, head: int) -> str:
    word = document.parse[head]
    if document.children(head, "cop"):
        return PREDICATE
    if word.relation in ("appos", "flat") and word.head is not None:
        return _ROLE_OF.get(document.parse[word.head].relation, OTHER)
    if word.relation in ("nmod", "obl") and not document.children(head, "case"):
        return POSSESSOR if word.relation == "nmod" else OBJECT
    return _ROLE_OF.get(word.relation, OTHER)


def _note_coordinations(document: Document, profiles: Sequence[Profile]) -> None:
    """*Hänsel und Grethel … sie*: no word names the pair, so its first *sie* stands for it."""
    pair: tuple[Profile, Profile] | None = None
    for previous, profile in zip([None, *profiles], profiles, strict=False):
        word = document.parse[profile.head]
        if profile.kind != PRONOUN:
            first = next((p for p in (previous, *(pair or ())) if p and p.head == word.head), None)
            if first and word.relation == "conj" and first.role == SUBJECT:
                pair = (first, profile)
            elif profile.agreement == {PLURAL}:
                pair = None
        elif pair and profile.person == 3 and profile.agreement <= {FEMININE, PLURAL}:
            near = profile.sentence - pair[1].sentence <= _COORDINATION_REACH
            if near and profile.agreement == {PLURAL} and profile.pronoun == PERSONAL:
                profile.conjuncts = frozenset(conjunct.keys[0] for conjunct in pair)
                pair = None
