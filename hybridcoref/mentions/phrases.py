"""The wording of a mention: its name or noun, what the words around it say, and its preposition.

A `Phrase` is read off the words, so that a name is printed alike with and without a parse. A parse
only settles a doubt about the noun's form.
"""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.declension import PARTICLES
from hybridcoref.german.function_words import (
    ANY,
    FEMININE,
    INDEFINITE,
    MASCULINE,
    NEUTER,
    PLURAL,
    PREPOSITIONS,
    SINGULAR,
    Attributes,
    adjectival_agreement,
    adjective_stem,
    attributes_of,
    determiner_kind,
    expand_contraction,
    is_anyone,
    is_contraction,
    is_quantity,
    pronoun_of,
    tagged_agreement,
)
from hybridcoref.german.lexicon import Lexicon, gender_by_suffix, key_of
from hybridcoref.german.spelling import CONJUNCTION, legible

_LONGEST_PHRASE = 12  # tokens; a name lies within them
_RANK = re.compile("(?:ers|zwei|drit|vier|fünf)te")  # of *Erster Bürger*
_PLURAL = re.compile("(?:inn|ist|ant|ent|at|it|og)en$")
_INTERJECTIONS = ("o", "oh", "ach", "ei", "ihro", "dero", "ew.")
_ANY = re.compile("(?:kein|jed|manch|jeglich|irgendein)(?:e[mnrs]?)?")
_SUSPENDED = re.compile(rf"(?:\w+ ?- (?:, )?)+{CONJUNCTION} (?=[A-ZÄÖÜ])")


@dataclass(frozen=True, slots=True)
class Phrase:
    """The words of a mention that is no pronoun.

    Attributes:
        mention: The span that they stand in.
        tokens: Those of the noun, or of the name with its titles.
        words: The same in today's spelling.
        spellings: The same as printed.
        attributes: The determiner and adjectives before them.
        agreement: The genders, or the plural, by which the noun may decline: *Mädchen* is neuter.
        is_generic: Whether it points at no one, as in *wie ein König* or *kein Mensch*.
    """

    mention: Mention
    tokens: range
    words: tuple[str, ...]
    spellings: tuple[str, ...]
    attributes: Attributes
    agreement: frozenset[str]
    is_generic: bool

    @property
    def is_bare(self) -> bool:
        return self.attributes.first == self.tokens.start


def phrases_of(
    document: Document, mentions: Sequence[Mention], lexicon: Lexicon
) -> dict[Mention, Phrase]:
    """For every mention that is no pronoun. The mentions must be in text order."""
    shortest = {mention.first: mention for mention in reversed(mentions)}
    lower_case = {token.norm for token in document.tokens if token.norm.islower()}
    found = ((mention, _core(mention, shortest, lower_case, lexicon)) for mention in mentions)
    return {mention: _phrase(mention, tokens, lexicon) for mention, tokens in found if tokens}


def pronoun_in(mention: Mention) -> int | None:
    """The token of a mention that is a pronoun. In news, it may include a preposition."""
    tokens = mention.document.tokens
    at = mention.first + (tokens[mention.first].norm.lower() in PREPOSITIONS)
    is_alone = at == mention.last or (at + 1 == mention.last and tokens[at + 1].norm == "selbst")
    return at if is_alone and pronoun_of(tokens[at].norm) else None


def _core(
    mention: Mention, shortest: Mapping[int, Mention], lower_case: Set[str], lexicon: Lexicon
) -> range | None:
    """The first run of capitalised words, less an owner: *Hänsels [Mutter]*, *[Sohn] Karls*."""
    document, stop = mention.document, min(mention.last + 1, mention.first + _LONGEST_PHRASE)
    if pronoun_in(mention) is not None:
        return None

    def word(at: int) -> str:
        return document.tokens[at].norm if at < stop else ""

    def is_owner(at: int) -> bool:
        inner = shortest.get(at, mention)
        if inner == mention:
            noun = lexicon.noun(word(at))
            return bool(noun and noun.ending in ("s", "es") and not noun.is_compound)
        return document.tokens[inner.last].norm.endswith(("s", "'"))

    start = mention.first
    while start < stop - 1 and _opens_phrase(document, start, lower_case, lexicon):
        start += 1
    # *Der Haus- und Hofmeister* is no *Haus*.
    if suspended := _SUSPENDED.match(" ".join(map(word, range(start, stop)))):
        start += suspended[0].count(" ")
    inner = shortest.get(start, mention)
    after = (start if inner == mention else inner.last) + 1
    if is_owner(start) and word(after)[:1].isalpha():
        start = next((at for at in range(after, stop) if word(at)[0].isupper()), start)
    end = start + 1
    while end < stop:
        step = end
        while word(step) in (*PARTICLES, "v", "und", "der") or _ends_abbreviation(document, step):
            step += 1
        is_owned = lexicon.noun(word(step - 1)) and word(step - 1) not in lexicon["titles"].words
        is_genitive = word(end).lower() in ("der", "des") or (is_owned and is_owner(step))
        if not word(step)[:1].isupper() or pronoun_of(word(step)) or is_genitive:
            break
        end = step + 1
    return range(start, end) if _stands_for_noun(document, start, lexicon) else None


def _stands_for_noun(document: Document, index: int, lexicon: Lexicon) -> bool:
    """A phrase may be a whole clause, whose verb is no one's name. *Der jüngste* is someone's."""
    word = document.tokens[index].norm
    if not word.islower():
        return any(map(str.isalpha, word))
    is_stand_in = is_anyone(word) or is_quantity(word) or word.startswith(("ein", "ander", "beide"))
    return is_stand_in or (
        lexicon.is_adjectival(word) and bool(attributes_of(document, index).determiner)
    )


def _ends_abbreviation(document: Document, index: int) -> bool:
    """Some tokenisers part *v.* and *Dr.* from their full stop."""
    pair = [token.norm for token in document.tokens[index - 1 : index + 1]]
    return pair[1:] == ["."] and len(pair[0]) <= len("Frl")


def _opens_phrase(document: Document, index: int, lower_case: Set[str], lexicon: Lexicon) -> bool:
    """If the text's `lower_case` words include *lieber*, then *Lieber Hans* is only *Hans*."""
    word, following = document.tokens[index].norm, document.tokens[index + 1].norm
    lower = expand_contraction(word.lower())[0]
    if determiner_kind(word) or lower in PREPOSITIONS or lower in _INTERJECTIONS:
        return True
    if not word[0].isupper():
        return following[0].isalnum() or not word[0].isalpha() or not lexicon.is_adjectival(word)
    if not word.istitle() or lexicon.noun(word) or lexicon.is_first_name(word):
        return False
    is_first = document.sentences[document.sentence_of[index]].start == index
    if (
        lower in lower_case
        and (is_first or lexicon.is_adjectival(lower))
        and not _RANK.match(lower)
    ):
        return True
    return following.istitle() and bool(adjective_stem(document, index))


def _phrase(mention: Mention, tokens: range, lexicon: Lexicon) -> Phrase:
    document = mention.document
    printed = legible(Mention(document, tokens[0], tokens[-1]).text).replace("’", "'")
    norm = re.sub(r" (?=[.'])", "", " ".join(document.tokens[at].norm for at in tokens))
    # A play prints its speakers in capitals.
    if norm.replace("ß", "").isupper() and len(norm) > len("SPD"):
        printed, norm = (_in_title_case(text) for text in (printed, norm))
    words, spellings = (
        tuple(text.rstrip(".").split()) for text in (norm.replace("’", "'"), printed)
    )
    spellings = spellings if len(spellings) == len(words) else words
    attributes = attributes_of(document, tokens[0])
    agreement = _agreement(words, attributes, lexicon)
    if document.parse and (tagged := tagged_agreement(document.parse[tokens[0]])) in agreement:
        agreement = frozenset({tagged})
    stated_number = lexicon.fact(map(key_of, words), "number")
    if stated_number == PLURAL:
        agreement = frozenset({PLURAL})
    elif stated_number:
        agreement = agreement - {PLURAL} or SINGULAR
    is_generic = is_anyone(norm) or _is_generic(document, attributes)
    return Phrase(mention, tokens, words, spellings, attributes, agreement, is_generic)


def _in_title_case(text: str) -> str:
    words = text.lower().split()
    is_small = [word in (*PARTICLES, "und") or bool(determiner_kind(word)) for word in words]
    return " ".join(w if small else w.title() for w, small in zip(words, is_small, strict=True))


def _agreement(words: tuple[str, ...], attributes: Attributes, lexicon: Lexicon) -> frozenset[str]:
    """The grammatical genders, or the plural, that both the noun and its determiner allow."""
    if "und" in words:
        return frozenset({PLURAL})
    word, allowed, determiner = words[0], attributes.agreement, attributes.determiner
    if word.lower() in ("beide", "beiden") or is_quantity(word):
        return frozenset({PLURAL})
    if lexicon.is_adjectival(word):
        if word.endswith("n") and not determiner:
            return frozenset({MASCULINE, PLURAL} if word.startswith("ein") else {PLURAL})
        return adjectival_agreement(determiner, word) & allowed or allowed
    if not (noun := lexicon.noun(word)):
        if gender_by_suffix(word) == FEMININE:
            return frozenset({FEMININE})
        # Hardly a feminine singular ends like *die Gegner* or *die Gestalten*.
        is_plural = allowed == {FEMININE, PLURAL} and word.endswith(("en", "er", "ln", "rn", "s"))
        if is_plural or (allowed == ANY and _PLURAL.search(word)):
            return frozenset({PLURAL})
        return allowed & {NEUTER, PLURAL} or allowed if word.endswith("lein") else allowed
    if noun.ending is None:
        return frozenset({PLURAL})
    # *dem Könige* and *der Räuber* are one, *der Könige* and *die Räuber* are several.
    is_oblique = determiner.endswith(("m", "s")) or (determiner[-1:] == "n" and "n" in noun.ending)
    may_be_singular = noun.gender in allowed and (is_oblique or not noun.ending or len(words) > 1)
    if not noun.may_be_plural or PLURAL not in allowed or (may_be_singular and not noun.ending):
        is_open = noun.may_be_plural and allowed == ANY and len(words) == 1
        return frozenset({noun.gender, PLURAL} if is_open else {noun.gender})
    return frozenset({noun.gender, PLURAL} if may_be_singular else {PLURAL})


def _is_generic(document: Document, attributes: Attributes) -> bool:
    """*wie ein König*, *kein Mensch*. *Als* and *wie* also open clauses: *als der König kam*."""
    if _ANY.fullmatch(attributes.determiner):
        return True
    before = document.tokens[attributes.first - 1].norm.lower() if attributes.first else ""
    if before == "als":
        return not attributes.determiner
    is_indefinite = determiner_kind(attributes.determiner) == INDEFINITE
    return before in ("wie", "gleich", "gleichwie", "irgend") and (
        is_indefinite or not attributes.determiner
    )


def with_preposition(phrase: Mention) -> Mention:
    """Some corpora of phrases count the preposition as part of a mention."""
    document, before = phrase.document, phrase.first - 1
    governs = before >= 0 and document.parse[before].head in phrase.indices
    return (
        replace(phrase, first=before) if governs and _is_preposition(document, before) else phrase
    )


def without_preposition(phrase: Mention, keep_contraction: bool = True) -> Mention:
    """A contraction holds the article too, so plays have *[ins Haus]*, and news *ins [Haus]*."""
    document, word = phrase.document, phrase.document.tokens[phrase.first].norm
    stays = phrase.first == phrase.last or (keep_contraction and is_contraction(word))
    if not stays and _is_preposition(document, phrase.first) and not phrase.gaps:
        return replace(phrase, first=phrase.first + 1)
    return phrase


def is_bound_pronoun(mention: Mention) -> bool:
    """A relative pronoun or *sich*, with or without a preposition."""
    pronoun = without_preposition(mention)
    is_relative = mention.document.parse[pronoun.first].xpos.startswith("PREL")
    return pronoun.first == pronoun.last and (is_relative or pronoun.norm.lower() == "sich")


def _is_preposition(document: Document, index: int) -> bool:
    return document.parse[index].upos == "ADP" and document.parse[index].relation == "case"
