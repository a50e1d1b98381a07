"""Reading a noun or name in its phrase: determiner, gender, number, and whether it is a call."""

from hybridcoref.core.document import Document
from hybridcoref.german import determiners
from hybridcoref.german.names import stem
from hybridcoref.german.pronouns import (
    ANY,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    SINGULAR,
    tagged_agreement,
)
from hybridcoref.sieves.profile import NAME, VOCATIVE, Profile
from hybridcoref.sieves.words import Lists, word_keys

_BETWEEN_DETERMINER_AND_NOUN = ("ADJ", "ADV", "NUM")
_MAY_PRECEDE_A_CALL = ("o", "oh", "ach", "ei", "du", "ihr", "sie", "ja", "nein", "he")


def is_name(document: Document, index: int, lists: Lists) -> bool:
    keys = word_keys(document, index)
    if not document.tokens[index].norm[0].isupper():
        return False
    if lists["male-names"].has(keys) or lists["female-names"].has(keys):
        return True
    is_listed = lists["characters"].has(keys) or lists["titles"].has(keys)
    return document.parse[index].upos == "PROPN" and not is_listed


def describe_noun(profile: Profile, lists: Lists) -> None:
    mention, document = profile.mention, profile.mention.document
    profile.names = tuple(
        stem(document.tokens[index].norm)
        for index in mention.indices
        if is_name(document, index, lists) or _follows_title(document, index, mention.first, lists)
    )
    if profile.names:
        profile.kind = NAME
    profile.compound_head = lists["characters"].compound_head(profile.keys)
    start = phrase_start(document, mention.first)
    determiner = document.tokens[start].norm if start < mention.first else ""
    kind = determiners.determiner_kind(determiner) if determiner else None
    if kind is None and start < mention.first and document.parse[start].upos == "NUM":
        kind = determiners.INDEFINITE
    profile.determiner = kind or determiners.BARE
    if kind == determiners.POSSESSIVE:
        profile.owner = start
    for index in range(start, mention.last + 1):
        if lists["contrasts"].has(keys := word_keys(document, index)):
            profile.contrast = keys[0]
    profile.agreement = _agreement(profile, determiner if kind else "", lists)
    if profile.quote is not None and _is_call(profile, start):
        profile.role = VOCATIVE


def phrase_start(document: Document, index: int) -> int:
    """Back over the adjectives to the determiner. Word order is surer here than the tree."""
    sentence = document.sentences[document.sentence_of[index]]
    start = index
    for at in range(index - 1, sentence.start - 1, -1):
        word, norm = document.parse[at], document.tokens[at].norm
        if word.upos in ("DET", "ADP", "PRON") and determiners.determiner_kind(norm):
            if word.upos != "PRON" or word.relation in ("det", "nmod"):
                return at
            break
        joins_adjectives = norm in (",", "und") and start < index and at > sentence.start
        if joins_adjectives and document.parse[at - 1].xpos == "ADJA":
            continue
        if word.upos not in _BETWEEN_DETERMINER_AND_NOUN:
            break
        if word.xpos == "ADJA" or word.upos == "NUM":
            start = at
        elif start == index:
            break
    return start


def _follows_title(document: Document, index: int, first: int, lists: Lists) -> bool:
    """*Frau Holle* and *König Drosselbart* are names, whatever the tagger makes of them."""
    keys = word_keys(document, index)
    return (
        index > first
        and document.tokens[index].norm[0].isupper()
        and lists["titles"].has(word_keys(document, first))
        and not (lists["titles"].has(keys) or lists["characters"].compound_head(keys))
    )


def _agreement(profile: Profile, determiner: str, lists: Lists) -> frozenset[str]:
    document, head = profile.mention.document, profile.head
    word, norm = document.parse[head], document.tokens[head].norm
    sex = _sex(word_keys(document, profile.mention.first), lists) or _sex(profile.keys, lists)
    if profile.kind == NAME:
        is_neuter = determiner.lower() == "das" or norm.endswith(("chen", "lein"))
        return frozenset({sex} if sex else {MASCULINE, FEMININE}) | (
            {NEUTER} if is_neuter else set()
        )
    if lists["adjectival"].has(profile.keys) or not norm[0].isupper():
        if word.upos == "NUM" or lists["groups"].has(profile.keys):
            return frozenset({PLURAL})
        if norm.lower() in ("eine", "einen", "einem"):
            return SINGULAR
        found = determiners.adjectival_agreement(determiner, norm) or ANY
        return SINGULAR if found == {NEUTER} else found
    gender = tagged_agreement(word)
    if gender == PLURAL or lists["groups"].has(profile.keys):
        return frozenset({PLURAL})
    if gender == NEUTER or norm.endswith(("chen", "lein")):
        # *Das Mädchen* is taken up by *es* as well as by *sie*.
        return frozenset({NEUTER, sex}) if sex else SINGULAR
    return frozenset({known}) if (known := sex or gender) else SINGULAR


def _sex(keys: tuple[str, str], lists: Lists) -> str | None:
    women, men = (lists[name].compound_head(keys) or "" for name in ("women", "men"))
    if len(women) == len(men):
        return None
    return FEMININE if len(women) > len(men) else MASCULINE


def _is_call(profile: Profile, start: int) -> bool:
    """A vocative has no article and stands between punctuation: *„Ach, liebe Mutter, …*."""
    document = profile.mention.document
    tokens, after = document.tokens, profile.mention.last + 1
    has_my = tokens[start].norm.lower() in ("mein", "meine")
    if (profile.determiner != determiners.BARE and not has_my) or start == 0:
        return False
    before = tokens[start - 1].norm
    set_off_before = not before[0].isalnum() or before.lower() in _MAY_PRECEDE_A_CALL
    # In *Bruder Hans,* the call goes on after *Bruder*.
    while after < len(tokens) and document.parse[after].upos == "PROPN":
        after += 1
    return set_off_before and (after == len(tokens) or not tokens[after].norm[0].isalnum())
