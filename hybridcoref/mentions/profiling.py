"""Analysing mentions: the profile of each noun, name and pronoun, from the parse and lexicon."""

from collections import Counter
from collections.abc import Sequence

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german import function_words
from hybridcoref.german.declension import PARTICLES, stem, without_diminutive
from hybridcoref.german.function_words import (
    ANY,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    SINGULAR,
    pronoun_of,
    tagged_agreement,
)
from hybridcoref.german.lexicon import Lexicon, gender_by_suffix, word_keys
from hybridcoref.mentions.phrases import Phrase, phrases_of, pronoun_in
from hybridcoref.mentions.profile import (
    HEADING,
    NAME,
    NOUN,
    OBJECT,
    OTHER,
    PERSONAL,
    POSSESSIVE,
    POSSESSOR,
    PREDICATE,
    PRONOUN,
    SUBJECT,
    VOCATIVE,
    Profile,
)
from hybridcoref.mentions.pronouns import PronounReader, describe_unparsed_pronoun
from hybridcoref.parsing.clauses import NOMINAL
from hybridcoref.speech.quotes import find_speech, innermost_quotes

_ROLE_OF = {"nsubj": SUBJECT, "obj": OBJECT, "iobj": OBJECT, "det": POSSESSOR}
_COORDINATION_REACH = 2  # sentences

_BETWEEN_DETERMINER_AND_NOUN = ("ADJ", "ADV", "NUM")
_MAY_PRECEDE_A_CALL = ("o", "oh", "ach", "ei", "du", "ihr", "sie", "ja", "nein", "he")

_BOTH = frozenset({MASCULINE, FEMININE})
_LISTED_VOTES, _TITLE_VOTES, _LEAST_LEAD = 5, 2, 2


def profiles_of(
    document: Document, mentions: Sequence[Mention], lexicon: Lexicon, things: bool = False
) -> list[Profile]:
    """One profile for each mention of a document. The mentions must be in text order.

    With `things`, as in the phrase scheme, a noun is a character only if the lexicon lists it.
    Without a parse, as in a labelled corpus, only kind, person, sex and agreement are known.
    """
    if not document.parse:
        phrases = phrases_of(document, mentions, lexicon)
        return [_profile_by_words(each, phrases.get(each), lexicon) for each in mentions]
    speeches = find_speech(document, lexicon)
    quote_of = innermost_quotes(document, [speech.quote for speech in speeches])
    headed = {speech.label.start: speech for speech in speeches if speech.speaker and speech.label}
    pronouns = PronounReader(document, quote_of)
    profiles = []
    for mention in mentions:
        speech = headed.get(mention.first)
        is_heading = speech is not None and mention.last in speech.label
        head = _last_word(mention) if is_heading else mention.head
        quote = quote_of[head]
        if not is_heading:
            speech = None if quote is None else speeches[quote]
        profile = Profile(
            mention,
            head,
            keys=word_keys(document, head),
            sentence=document.sentence_of[head],
            quote=quote,
            kind=NOUN,
            role=HEADING if is_heading else _role(document, head),
            agreement=ANY,
            speaker=(speech.speaker or speech.voice) if speech else None,
        )
        if is_heading or not pronouns.describe(profile):
            _describe_noun(profile, lexicon, things)
        profiles.append(profile)
    _guess_name_genders(profiles, lexicon)
    if not things:
        _note_coordinations(document, profiles)
    return profiles


def _profile_by_words(mention: Mention, phrase: Phrase | None, lexicon: Lexicon) -> Profile:
    document, pronoun_at = mention.document, pronoun_in(mention)
    head = phrase.tokens[-1] if phrase else mention.last if pronoun_at is None else pronoun_at
    norm = document.tokens[head].norm
    keys = (stem(norm), stem(norm))
    profile = Profile(mention, head, keys, document.sentence_of[head], None, NOUN, OTHER, ANY)
    if phrase:
        profile.core, profile.agreement = phrase.tokens, phrase.agreement
        if "und" not in phrase.words:
            profile.sex = lexicon.sex_of_phrase(phrase.words, phrase.is_bare)
        if _reads_as_name(phrase, lexicon):
            profile.kind, profile.agreement = NAME, phrase.agreement & SINGULAR or SINGULAR
    elif pronoun_at is not None and (pronoun := pronoun_of(norm)):
        describe_unparsed_pronoun(profile, pronoun)
    return profile


def _reads_as_name(phrase: Phrase, lexicon: Lexicon) -> bool:
    """*Herr Pastor* has no name, but nothing tells *Herr Förster* from *Herr Müller*."""
    first, last, titles = phrase.words[0], phrase.words[-1], lexicon["titles"].words
    if len(phrase.words) > 1:
        is_role = last in titles or last in lexicon["family"].words
        is_role |= first in titles and last in lexicon["women"].words
        return "und" not in phrase.words and not is_role
    if lexicon.is_first_name(first):
        return True
    is_common = lexicon.noun(first) or lexicon.is_adjectival(first) or first in titles
    if is_common or function_words.is_anyone(first) or gender_by_suffix(first) == FEMININE:
        return False
    is_whole = phrase.mention.last < phrase.tokens.stop
    return first[0].isupper() and phrase.is_bare and is_whole and phrase.agreement != {PLURAL}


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


def is_name(document: Document, index: int, lexicon: Lexicon) -> bool:
    if not document.tokens[index].norm[0].isupper():
        return False
    keys = word_keys(document, index)
    if lexicon["male-names"].has(keys) or lexicon["female-names"].has(keys):
        return True
    if is_double_name(document, index, lexicon):
        return True
    is_listed = lexicon["characters"].has(keys) or lexicon["titles"].has(keys)
    # *Fuchs* is a surname, but *der Fuchs* an animal.
    is_animal = lexicon["animals"].has(keys) and document.children(index, "det")
    return document.parse[index].upos == "PROPN" and not (is_listed or is_animal)


def is_double_name(document: Document, index: int, lexicon: Lexicon) -> bool:
    """*Anne-Marie* or *Hans-Jochen*, but not *die Anna-Kirche*."""
    parts = document.tokens[index].norm.split("-")
    if len(parts) != 2:
        return False
    listed = [lexicon.is_first_name(p) or lexicon.is_first_name(p.removesuffix("s")) for p in parts]
    is_bare_name = document.parse[index].upos == "PROPN" and not document.children(index, "det")
    return all(listed) or (any(listed) and is_bare_name and not document.children(index, "case"))


def _describe_noun(profile: Profile, lexicon: Lexicon, things: bool) -> None:
    """Without `things`, every mention is a character, whatever its noun."""
    document = profile.mention.document
    core = profile.core = _core(profile, lexicon)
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
    if things and document.parse[profile.head].upos == "ADJ" and profile.mention.norm.islower():
        profile.animate = None  # *die alte* may be a school
    elif is_known:
        profile.animate = True
    elif things and (not profile.names or lexicon["impersonal-names"].has(profile.keys)):
        profile.animate = False
    start = _phrase_start(document, core.start)
    determiner = document.tokens[start].norm if start < core.start else ""
    kind = function_words.determiner_kind(determiner) if determiner else None
    if kind is None and start < core.start and document.parse[start].upos == "NUM":
        kind = function_words.INDEFINITE
    profile.determiner = kind or function_words.BARE
    if kind == function_words.POSSESSIVE:
        profile.owner = start
    profile.contrasts = frozenset(
        found
        for index in range(start, core.stop)
        if index < core.start or document.parse[index].upos == "ADJ" or is_known
        for found in lexicon["contrasts"].sets_of(word_keys(document, index))
    )
    profile.sex = lexicon.sex_of_phrase([document.tokens[at].norm for at in core], is_bare=not kind)
    found = _agreement(profile, core, determiner if kind else "", lexicon)
    profile.agreement = _as_stated(found, [word_keys(document, index) for index in core], lexicon)
    if any(
        conjunct <= profile.mention.last for conjunct in document.children(profile.head, "conj")
    ):
        profile.agreement, profile.keys = frozenset({PLURAL}), (profile.mention.norm.lower(),) * 2
        profile.names = profile.plain_names = ()
        profile.kind, profile.compound_head, profile.sex = NOUN, None, None
    elif profile.quote is not None and profile.animate is not False and _is_call(profile, start):
        profile.role = VOCATIVE


def _core(profile: Profile, lexicon: Lexicon) -> range:
    """The head with the titles and names beside it: *Graf von Moor* in *der alte Graf von Moor*."""
    mention, document = profile.mention, profile.mention.document

    def belongs(index: int) -> bool:
        if not mention.first <= index <= mention.last:
            return False
        norm = document.tokens[index].norm
        if index > profile.head and norm in PARTICLES:
            return index < mention.last and document.parse[index + 1].upos == "PROPN"
        is_word = document.parse[index].upos in NOMINAL or not function_words.determiner_kind(norm)
        is_modifier = index == mention.first and document.parse[index].upos in ("ADJ", "ADP")
        return (norm[0].isupper() and is_word and not is_modifier) or (
            norm in PARTICLES and index > mention.first and belongs(index - 1)
        )

    def is_owner(index: int) -> bool:
        """*Karls Mutter* is not called Karl."""
        is_genitive = document.tokens[index].norm.endswith(("s", "'"))
        is_attribute = index in document.children(profile.head, "nmod", "det")
        return is_genitive and is_attribute and not is_name(document, profile.head, lexicon)

    first = last = profile.head
    while belongs(first - 1) and not is_owner(first - 1):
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
        if word.upos in ("DET", "ADP", "PRON") and function_words.determiner_kind(norm):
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
    # *Julia Neumann* is no man for her surname.
    is_full_name = len(profile.names) == len(core) > 1
    sex = lexicon.sex_of_title(document.tokens[core.start].norm)
    sex = sex or lexicon.sex_by_stems(word_keys(document, core.start))
    sex = sex or (None if is_full_name else lexicon.sex_by_stems(profile.keys))
    is_diminutive = norm.endswith(("chen", "lein"))
    if profile.kind == NAME or profile.role == HEADING:
        # *Die Berg* is a woman, whoever *Berg* is. *Die Bergs* are a family.
        if not sex and determiner.lower() == "die" and not norm.endswith("s"):
            sex = FEMININE
        genders = frozenset({sex} if sex else {MASCULINE, FEMININE})
        return genders | {NEUTER} if is_diminutive or determiner.lower() == "das" else genders
    if lexicon["groups"].has(profile.keys) or word.upos == "NUM":
        return frozenset({PLURAL})
    if lexicon["adjectival"].has_last_part(profile.keys) or not norm[0].isupper():
        if norm.lower() in ("eine", "einen", "einem"):
            return SINGULAR
        found = function_words.adjectival_agreement(determiner, norm) or ANY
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


def _is_call(profile: Profile, start: int) -> bool:
    """A vocative has no article and stands between punctuation: *„Ach, liebe Mutter, …*."""
    document = profile.mention.document
    tokens, after = document.tokens, profile.mention.last + 1
    has_my = tokens[start].norm.lower() in ("mein", "meine")
    if profile.determiner != function_words.BARE and not has_my:
        return False
    before = tokens[start - 1].norm if start else "."
    set_off_before = not before[0].isalnum() or before.lower() in _MAY_PRECEDE_A_CALL
    # In *Bruder Hans,* the call goes on after *Bruder*.
    while after < len(tokens) and document.parse[after].upos == "PROPN":
        after += 1
    return set_off_before and (after == len(tokens) or not tokens[after].norm[0].isalnum())


def _guess_name_genders(profiles: Sequence[Profile], lexicon: Lexicon) -> None:
    """Narrow each name without a title to one gender, where the votes for it clearly lead."""
    lead: Counter[str] = Counter()  # feminine votes less masculine ones
    for name, following in zip(profiles, [*profiles[1:], None], strict=False):
        if name.kind != NAME:
            continue
        key = name.names[0]
        if key not in lead:
            first_part = [key, stem(key.partition("-")[0])]
            listed = lexicon["female-names"].has(first_part) - lexicon["male-names"].has(first_part)
            words = (name.mention.document.tokens[at].norm for at in name.core)
            first_name = next(word for word in words if stem(word) == key)
            ending = first_name.endswith(("a", "ie", "ine", "tte", "lde"))
            lead[key] = _LISTED_VOTES * listed + ending
        # *Frau Berger* says nothing about a bare *Berger*, who is more likely her husband.
        if name.agreement & _BOTH == {MASCULINE}:
            lead[key] -= _TITLE_VOTES
        elif name.role == SUBJECT and following and following.sentence == name.sentence:
            if following.pronoun in (PERSONAL, POSSESSIVE) and following.person == 3:
                weight = 2 if following.pronoun == POSSESSIVE else 1
                sides = following.agreement
                lead[key] += weight * ((FEMININE in sides) - (MASCULINE in sides))
    for name in profiles:
        if name.kind == NAME and name.agreement >= _BOTH:
            votes = lead[name.names[0]]
            if abs(votes) >= _LEAST_LEAD:
                name.agreement &= {NEUTER, FEMININE if votes > 0 else MASCULINE}
