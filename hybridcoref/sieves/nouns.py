"""Reading a noun or name in its phrase: determiner, gender, number, and whether it is a call."""

from hybridcoref.core.document import Document
from hybridcoref.german import determiners
from hybridcoref.german.declension import PARTICLES, stem, without_diminutive
from hybridcoref.german.lexicon import Lexicon, word_keys
from hybridcoref.german.pronouns import (
    ANY,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    SINGULAR,
    tagged_agreement,
)
from hybridcoref.parsing.clauses import NOMINAL
from hybridcoref.sieves.profile import HEADING, NAME, NOUN, VOCATIVE, Profile

_BETWEEN_DETERMINER_AND_NOUN = ("ADJ", "ADV", "NUM")
_MAY_PRECEDE_A_CALL = ("o", "oh", "ach", "ei", "du", "ihr", "sie", "ja", "nein", "he")


def is_name(document: Document, index: int, lexicon: Lexicon) -> bool:
    if not document.tokens[index].norm[0].isupper():
        return False
    keys = word_keys(document, index)
    if lexicon["male-names"].has(keys) or lexicon["female-names"].has(keys):
        return True
    is_listed = lexicon["characters"].has(keys) or lexicon["titles"].has(keys)
    # *Fuchs* is a surname, but *der Fuchs* an animal.
    is_animal = lexicon["animals"].has(keys) and document.children(index, "det")
    return document.parse[index].upos == "PROPN" and not (is_listed or is_animal)


def describe_noun(profile: Profile, lexicon: Lexicon, things: bool) -> None:
    """Without `things`, every mention is a character, whatever its noun."""
    document, core = profile.mention.document, _core(profile)
    profile.names = tuple(
        stem(document.tokens[index].norm)
        for index in core
        if is_name(document, index, lexicon) or _follows_title(document, index, core.start, lexicon)
    )
    profile.plain_names = tuple(_plain_name(name, lexicon) for name in profile.names)
    if profile.names:
        profile.kind = NAME
    profile.compound_head = lexicon["characters"].compound_head(profile.keys)
    is_known = bool(profile.compound_head) or profile.role == HEADING
    profile.animate = True if is_known else False if things and not profile.names else None
    start = _phrase_start(document, core.start)
    determiner = document.tokens[start].norm if start < core.start else ""
    kind = determiners.determiner_kind(determiner) if determiner else None
    if kind is None and start < core.start and document.parse[start].upos == "NUM":
        kind = determiners.INDEFINITE
    profile.determiner = kind or determiners.BARE
    if kind == determiners.POSSESSIVE:
        profile.owner = start
    profile.contrasts = frozenset(
        found
        for index in range(start, core.stop)
        if index < core.start or document.parse[index].upos == "ADJ" or is_known
        for found in lexicon["contrasts"].sets_of(word_keys(document, index))
    )
    found = _agreement(profile, core, determiner if kind else "", lexicon)
    profile.agreement = _as_stated(found, [word_keys(document, index) for index in core], lexicon)
    if any(
        conjunct <= profile.mention.last for conjunct in document.children(profile.head, "conj")
    ):
        profile.agreement, profile.keys = frozenset({PLURAL}), (profile.mention.norm.lower(),) * 2
        profile.names = profile.plain_names = ()
        profile.kind, profile.compound_head = NOUN, None
    elif profile.quote is not None and profile.animate is not False and _is_call(profile, start):
        profile.role = VOCATIVE


def _core(profile: Profile) -> range:
    """The head with the titles and names beside it: *Graf von Moor* in *der alte Graf von Moor*."""
    mention, document = profile.mention, profile.mention.document

    def belongs(index: int) -> bool:
        if not mention.first <= index <= mention.last:
            return False
        norm = document.tokens[index].norm
        if index > profile.head and norm in PARTICLES:
            return index < mention.last and document.parse[index + 1].upos == "PROPN"
        is_word = document.parse[index].upos in NOMINAL or not determiners.determiner_kind(norm)
        is_modifier = index == mention.first and document.parse[index].upos in ("ADJ", "ADP")
        return (norm[0].isupper() and is_word and not is_modifier) or (
            norm in PARTICLES and index > mention.first and belongs(index - 1)
        )

    first = last = profile.head
    while belongs(first - 1):
        first -= 1
    while belongs(last + 1):
        last += 1
    return range(first, last + 1)


def _phrase_start(document: Document, index: int) -> int:
    """Back over the adjectives to the determiner. Word order is surer here than the tree."""
    sentence = document.sentences[document.sentence_of[index]]
    start = index
    for at in range(index - 1, sentence.start - 1, -1):
        word, norm = document.parse[at], document.tokens[at].norm
        if word.upos in ("DET", "ADP", "PRON") and determiners.determiner_kind(norm):
            return at if word.upos != "PRON" or word.relation in ("det", "nmod") else start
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


def _follows_title(document: Document, index: int, first: int, lexicon: Lexicon) -> bool:
    """*Frau Holle* and *König Drosselbart* are names, whatever the tagger makes of them."""
    keys = word_keys(document, index)
    return (
        index > first
        and document.tokens[index].norm[0].isupper()
        and lexicon["titles"].has(word_keys(document, first))
        and not (lexicon["titles"].has(keys) or lexicon["characters"].compound_head(keys))
    )


def _plain_name(name: str, lexicon: Lexicon) -> str:
    """One key for *Margarete*, *Grete* and *Gretchen*."""
    plain = without_diminutive(name)
    return min(lexicon["nicknames"].sets_of([name, plain]), default=(plain,))[0]


def _agreement(profile: Profile, core: range, determiner: str, lexicon: Lexicon) -> frozenset[str]:
    document, head = profile.mention.document, profile.head
    word, norm = document.parse[head], document.tokens[head].norm
    sex = _sex(word_keys(document, core.start), lexicon) or _sex(profile.keys, lexicon)
    is_diminutive = norm.endswith(("chen", "lein"))
    if profile.kind == NAME or profile.role == HEADING:
        genders = frozenset({sex} if sex else {MASCULINE, FEMININE})
        return genders | {NEUTER} if is_diminutive or determiner.lower() == "das" else genders
    if lexicon["groups"].has(profile.keys) or word.upos == "NUM":
        return frozenset({PLURAL})
    if lexicon["adjectival"].has(profile.keys) or not norm[0].isupper():
        if norm.lower() in ("eine", "einen", "einem"):
            return SINGULAR
        found = determiners.adjectival_agreement(determiner, norm) or ANY
        return SINGULAR if found == {NEUTER} else found
    gender = tagged_agreement(word)
    if gender == PLURAL or (gender and profile.animate is False):
        return frozenset({gender})
    if gender == NEUTER or is_diminutive:
        # *Das Mädchen* is taken up by *es* as well as by *sie*.
        return frozenset({NEUTER, sex}) if sex else SINGULAR
    return frozenset({known}) if (known := sex or gender) else SINGULAR


def _as_stated(
    found: frozenset[str], words: list[tuple[str, str]], lexicon: Lexicon
) -> frozenset[str]:
    """What a rule file says under `words` outweighs tagger and lists."""
    keys = [key for word in words for key in word]
    number, gender = lexicon.fact(keys, "number"), lexicon.fact(keys, "gender")
    if number == PLURAL or (found == {PLURAL} and not number):
        return frozenset({PLURAL})
    if gender:
        return frozenset({gender}) | (found & {NEUTER})
    return (found - {PLURAL} or SINGULAR) if number else found


def _sex(keys: tuple[str, str], lexicon: Lexicon) -> str | None:
    women, men = (lexicon[name].compound_head(keys) or "" for name in ("women", "men"))
    if len(women) == len(men):
        return None
    return FEMININE if len(women) > len(men) else MASCULINE


def _is_call(profile: Profile, start: int) -> bool:
    """A vocative has no article and stands between punctuation: *„Ach, liebe Mutter, …*."""
    document = profile.mention.document
    tokens, after = document.tokens, profile.mention.last + 1
    has_my = tokens[start].norm.lower() in ("mein", "meine")
    if profile.determiner != determiners.BARE and not has_my:
        return False
    before = tokens[start - 1].norm if start else "."
    set_off_before = not before[0].isalnum() or before.lower() in _MAY_PRECEDE_A_CALL
    # In *Bruder Hans,* the call goes on after *Bruder*.
    while after < len(tokens) and document.parse[after].upos == "PROPN":
        after += 1
    return set_off_before and (after == len(tokens) or not tokens[after].norm[0].isalnum())
