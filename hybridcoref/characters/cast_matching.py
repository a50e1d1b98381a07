"""Where a cast's aliases and single places stand in a text.

An alias such as *Ernst* or *Rose* counts only where it is a name.

A place is found by its passage: *entgegnete das junge [Mädchen] leise*. Passages are compared by
their letters alone, in today's spelling. So a place outlasts other tokens, line ends and quotation
marks, and any edit elsewhere in the text.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import accumulate

from hybridcoref.characters.cast_file import Place, alias_words, plain_word
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.entities import Character
from hybridcoref.german.declension import CASE_ENDINGS
from hybridcoref.german.function_words import DEFINITE, POSSESSIVE, determiner_kind
from hybridcoref.german.lexicon import Lexicon
from hybridcoref.german.spelling import legible

# Only endings that a name takes: the stem of *Walde* would also find every *Wald*.
_ENDINGS = ("", *CASE_ENDINGS)

# No name follows these. *Zum Ernst* and *beim Ernst* may well be said of a person.
_BEFORE_NOUNS_ONLY = frozenset("im ins am ans voll voller allem allen aller welch".split())
_OF_A_PERSON = re.compile(r"(?:alt|arm|brav|gewiss|gut|jung|klein|lieb|selig|teur|treu)e[mnrs]?")


@dataclass(frozen=True)
class Occurrence:
    """An alias in the text.

    A doubtful one may be another word, and counts only where a system has found a mention. A
    homonym is surely another word, and is not the character even where a system says so.
    """

    span: Mention
    character: Character
    words: tuple[str, ...]
    is_doubtful: bool = False
    is_homonym: bool = False


def find_aliases(
    document: Document, cast: Sequence[Character], lexicon: Lexicon
) -> list[Occurrence]:
    """Longer and uninflected ones first. They take their words, so no two overlap.

    Without a parse, as in a labelled corpus, words are matched by their form alone.
    """
    # The full stop of *v.* or *Dr.* is no part of a name, but that of a sentence ends it.
    ends = {sentence[-1] for sentence in document.sentences}
    places = [at for at, token in enumerate(document.tokens) if token.norm != "." or at in ends]
    words = [plain_word(document.tokens[at].norm) for at in places]
    starts = defaultdict(list)
    for number, word in enumerate(words):
        starts[word.lower()].append(number)
    found = []
    for character in cast:
        for alias in character.all_aliases:
            wanted = alias_words(alias)
            for start in {at for end in _ENDINGS for at in starts[wanted[0].lower() + end]}:
                here = tuple(words[start : start + len(wanted)])
                if len(here) == len(wanted) and all(map(_is_form_of, here, wanted)):
                    span = _core(document, places[start : start + len(wanted)])
                    if not _is_another_word(span, is_inflected=here != wanted):
                        occurrence = Occurrence(span, character, wanted)
                        found.append((-len(wanted), here != wanted, occurrence))
    taken: set[int] = set()
    occurrences = []
    for *_, occurrence in sorted(found, key=lambda item: (*item[:2], item[2].span)):
        if taken.isdisjoint(occurrence.span.indices):
            taken.update(occurrence.span.indices)
            occurrences.append(occurrence)
    return _with_homonyms_marked(occurrences, lexicon) if document.parse else occurrences


def named_mentions(
    occurrences: Sequence[Occurrence], mentions: Iterable[Mention], nested: bool, add: bool
) -> dict[Mention, Character]:
    """The mentions that aliases name. With `add`, an alias that is in none becomes one."""
    named: dict[Mention, Character] = {}
    for occurrence, found in mentions_at(occurrences, mentions, nested):
        if occurrence.is_homonym:
            continue
        if not found and add and not occurrence.is_doubtful:
            found = {occurrence.span}
        for mention in found:
            named.setdefault(mention, occurrence.character)
    return named


def mentions_by_token(mentions: Iterable[Mention]) -> defaultdict[int, list[Mention]]:
    """For each token, the mentions that cover it."""
    covering = defaultdict(list)
    for mention in mentions:
        for index in mention.indices:
            covering[index].append(mention)
    return covering


def mentions_at(
    occurrences: Sequence[Occurrence], mentions: Iterable[Mention], nested: bool
) -> Iterator[tuple[Occurrence, set[Mention]]]:
    """The mentions that overlap each occurrence; of `nested` ones, the shortest that it names."""
    covering = mentions_by_token(mentions)
    for occurrence in occurrences:
        span = occurrence.span
        around = {mention for index in span.indices for mention in covering[index]}
        if nested:
            fitting = sorted(mention for mention in around if _is_called(mention, span))
            around = set(sorted(fitting, key=lambda each: each.last - each.first)[:1])
        yield occurrence, around


def _with_homonyms_marked(occurrences: Sequence[Occurrence], lexicon: Lexicon) -> list[Occurrence]:
    """*Ernst* is not *ein tiefer Ernst*, but *Jäger* is *ein alter Jäger*.

    The text tells the two kinds of alias apart: only a name acts without an article.
    """
    uses = {each: use_of(each.span) for each in occurrences if len(each.words) == 1}
    bare = [each.span for each, use in uses.items() if use is Use.BARE]
    aliases = {index for each in occurrences for index in each.span.indices}
    things = _listed_with_things(bare, aliases, lexicon)
    uses |= {each: Use.NOUN for each in uses if each.span in things}
    seen = defaultdict(set)
    for occurrence, use in uses.items():
        if not _is_given_with_article(occurrence):
            seen[occurrence.words].add(use)
    kept = []
    for occurrence in occurrences:
        here, all_uses = uses.get(occurrence), seen[occurrence.words]
        is_name = Use.NAME in all_uses
        if is_name and here is Use.NOUN:
            if _is_ordinary_noun(occurrence.span, lexicon):
                kept.append(replace(occurrence, is_homonym=True))
            continue
        is_doubtful = (
            here is Use.ADVERB
            or (here is Use.NOUN and Use.BARE in all_uses)
            or (here is Use.OWNED and is_name)
            or (here is Use.DEFINITE and is_name and Use.NOUN in all_uses)
        )
        kept.append(replace(occurrence, is_doubtful=is_doubtful))
    return kept


def _is_ordinary_noun(word: Mention, lexicon: Lexicon) -> bool:
    """*Eine andere Anna* and *der Vater des Kindes* may still be the character."""
    return word.document.parse[word.first].upos == "NOUN" and not lexicon.noun(word.norm)


def _listed_with_things(
    words: Sequence[Mention], aliases: Set[int], lexicon: Lexicon
) -> set[Mention]:
    """*mit Ernst und Würde*, but not *mit Ernst und Anna* or *mit Ernst und dem Hund*."""
    if not words:
        return set()
    document = words[0].document
    conjuncts = {
        word: _conjuncts(document, word.first) for word in words if _is_ordinary_noun(word, lexicon)
    }
    nouns = {
        at: document.tokens[at].norm
        for others in conjuncts.values()
        for at in others
        if at not in aliases and _may_be_thing(document, at, lexicon)
    }
    # The tagger takes many a name for a noun, but a name also acts alone somewhere.
    candidates = set(nouns.values())
    names = {
        token.norm
        for at, token in enumerate(document.tokens)
        if token.norm in candidates and use_of(Mention(document, at, at)) is Use.NAME
    }
    things = {at for at, norm in nouns.items() if norm not in names}
    return {word for word, others in conjuncts.items() if others and things.issuperset(others)}


def _conjuncts(document: Document, index: int) -> list[int]:
    word = document.parse[index]
    first = word.head if word.relation == "conj" and word.head is not None else index
    return [at for at in (first, *document.children(first, "conj")) if at != index]


def _may_be_thing(document: Document, index: int, lexicon: Lexicon) -> bool:
    """A noun without an article that no list knows as a person or animal."""
    if document.parse[index].upos != "NOUN" or document.children(index, "det", "flat", "appos"):
        return False
    norm = document.tokens[index].norm
    return not (lexicon.noun(norm) or lexicon.is_first_name(norm) or lexicon.is_adjectival(norm))


def _is_given_with_article(occurrence: Occurrence) -> bool:
    aliases = occurrence.character.all_aliases
    return any(" " in alias and alias_words(alias) == occurrence.words for alias in aliases)


def _core(document: Document, places: list[int]) -> Mention:
    """Without the other person in *Annas Mutter*, *seine Frau* or *Tochter des Müllers*."""
    words = [document.tokens[at].norm for at in places]
    ends_in_noun = bool(document.parse) and document.parse[places[-1]].upos == "NOUN"
    is_owner = words[0].endswith(("s", "'")) and ends_in_noun
    start = int(len(words) > 1 and (is_owner or bool(determiner_kind(words[0]))))
    stop = next((at for at in range(start + 1, len(words)) if determiner_kind(words[at])), None)
    return Mention(document, places[start], places[:stop][-1])


def _is_another_word(span: Mention, is_inflected: bool) -> bool:
    """*Frauen* is not *die Frau*, and *Alte Bäume* are not *die Alte*."""
    if not span.document.parse:
        return False
    word = span.document.parse[span.last]
    is_plural = word.upos == "NOUN" and word.feats.get("Number") == "Plur"
    return (is_inflected and is_plural) or (word.upos == "ADJ" and word.relation == "amod")


def _is_called(phrase: Mention, alias: Mention) -> bool:
    """*Graf Karl* is Karl, and *der Bruder Karls* is not."""
    if not alias.document.parse:
        return phrase.last == alias.last
    relation = alias.document.parse[alias.head].relation
    return phrase.head in alias.indices or relation in ("flat", "appos")


def _is_form_of(word: str, wanted: str) -> bool:
    """A capital counts, so that *Fröhlich* is not *fröhlich*. A heading may be all capitals."""
    is_cased_alike = word[:1].isupper() or not wanted[0].isupper()
    return is_cased_alike and any(word.lower() == wanted.lower() + end for end in _ENDINGS)


class Use(Enum):
    """How a word that may be a name is used in one place. The tagger cannot tell."""

    NAME = auto()  # Ernst kam; Ernsts Hand
    BARE = auto()  # Ernst, komm; mit Ernst; lieber Ernst
    PERSON = auto()  # der kleine Ernst; mein lieber Ernst
    DEFINITE = auto()  # der Ernst; die Rose
    OWNED = auto()  # mein Ernst
    NOUN = auto()  # ein tiefer Ernst; im Ernst; mit großem Ernst; der Ernst des Lebens
    ADVERB = auto()  # Ernst blickte sie auf


def use_of(word: Mention) -> Use:
    document, index = word.document, word.first
    sentence = document.sentences[document.sentence_of[index]]
    start = _first_adjective(document, index, sentence.start)
    adjectives = [token.norm.lower() for token in document.tokens[start:index]]
    before = document.tokens[start - 1].norm.lower() if start > sentence.start else ""
    after = document.tokens[index + 1].norm if index + 1 < sentence.stop else ""
    if _BEFORE_NOUNS_ONLY.intersection([before, *adjectives[:1]]):
        return Use.NOUN
    kind = determiner_kind(before) if before else None
    if kind and document.parse[start - 1].upos != "PRON":  # not *gab ihr Ernst*, *die Ernst sah*
        # *Ein gewisser Ernst* is one, *eine kleine Rose* is not.
        if adjectives and _OF_A_PERSON.fullmatch(adjectives[-1]):
            if kind in (DEFINITE, POSSESSIVE) or adjectives[-1].startswith("gewiss"):
                return Use.PERSON
        if kind == POSSESSIVE:
            return Use.DEFINITE if adjectives else Use.OWNED
        return Use.DEFINITE if kind == DEFINITE and not _has_genitive(document, index) else Use.NOUN
    stands_alone = not before.isalpha() and not after.isalpha()
    if adjectives:
        is_governed = bool(before) and document.parse[start - 1].upos == "ADP"
        return Use.NOUN if is_governed or after.isalpha() else Use.BARE
    return Use.BARE if stands_alone else _use_without_article(document, index)


def _use_without_article(document: Document, index: int) -> Use:
    word = document.parse[index]
    if document.children(index, "case", "conj", "cop", "flat", "appos"):
        return Use.BARE
    if word.relation == "advmod" and word.head is not None:
        return Use.ADVERB if document.children(word.head, "nsubj") else Use.NAME
    return Use.NAME if word.upos == "PROPN" or word.relation == "nsubj" else Use.BARE


def _first_adjective(document: Document, index: int, earliest: int) -> int:
    """Of *sehr tiefer, heiliger* before a noun. Word order is surer here than the tree."""
    start = index
    for at in range(index - 1, earliest - 1, -1):
        word = document.parse[at]
        if word.xpos == "ADJA":
            start = at
        elif start == index:
            break
        elif word.upos in ("ADV", "ADJ"):
            start = at
        elif document.tokens[at].norm not in (",", "und"):
            break
    return start


def _has_genitive(document: Document, index: int) -> bool:
    attributes = (child for child in document.children(index, "nmod") if child > index)
    return any(not document.children(child, "case") for child in attributes)


# A passage cannot hold a text's own square brackets.
_UNWRITTEN = re.compile(r"[\s\[\]()]+")


@lru_cache(maxsize=200_000)
def _words(text: str) -> tuple[str, ...]:
    return tuple(plain_word(word).casefold() for word in re.findall(r"[^\W_]+", legible(text)))


@dataclass(frozen=True)
class _Letters:
    """A text's words run together. For each word: where it starts there, and its token."""

    text: str
    starts: Sequence[int]
    tokens: Sequence[int]

    def find(self, before: str, marked: str, after: str) -> Iterator[tuple[int, int]]:
        """The first and last token of `marked`, wherever the three together are whole words."""
        wanted = before + marked + after
        at = -1
        while (at := self.text.find(wanted, at + 1)) >= 0:
            if self._is_boundary(at) and self._is_boundary(at + len(wanted)):
                start = at + len(before)
                yield self._token_at(start), self._token_at(start + len(marked) - 1)

    def _is_boundary(self, at: int) -> bool:
        return self.starts[bisect_left(self.starts, at)] == at

    def _token_at(self, at: int) -> int:
        return self.tokens[bisect_right(self.starts, at) - 1]


class PlaceFinder:
    """Finds passages in one document."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def find(self, place: Place) -> list[Mention]:
        """The marked words wherever the passage stands. Its punctuation settles a tie."""
        parts = ["".join(_words(part)) for part in (place.before, place.marked, place.after)]
        spans = list(self._letters.find(*parts))
        if not spans and self._document.skipped:
            spans = list(self._letters_with_skipped.find(*parts))
        found = [self._with_punctuation(Mention(self._document, *span), place) for span in spans]
        return [span for span in found if self._is_verbatim(span, place)] or found

    @cached_property
    def _letters(self) -> _Letters:
        return _letters_of([token.text for token in self._document.tokens])

    @cached_property
    def _letters_with_skipped(self) -> _Letters:
        """A passage may have been copied with a page number or a note in it."""
        text, tokens = self._document.text, self._document.tokens
        ends = [*(token.start for token in tokens[1:]), len(text)]
        return _letters_of(
            [text[each.start : end] for each, end in zip(tokens, ends, strict=False)]
        )

    def _with_punctuation(self, span: Mention, place: Place) -> Mention:
        """The brackets may hold more than words, as in *[Frau v.]* or *[»Ja!«]*."""
        tokens, marked = self._document.tokens, "".join(place.marked.split())
        first, last = span.first, span.last
        opening, closing = re.split(r"[^\W_](?:.*[^\W_])?", marked)
        while first and opening.endswith(tokens[first - 1].text):
            first -= 1
            opening = opening.removesuffix(tokens[first].text)
        while last + 1 < len(tokens) and closing.startswith(tokens[last + 1].text):
            last += 1
            closing = closing.removeprefix(tokens[last].text)
        return Mention(self._document, first, last)

    def _is_verbatim(self, span: Mention, place: Place) -> bool:
        text, reach = self._document.text, 4 * len(str(place))  # with room for indentation
        before = _UNWRITTEN.sub("", text[max(0, span.start - reach) : span.start])
        rest = _UNWRITTEN.sub("", text[span.start : span.start + reach])
        return before.endswith(_UNWRITTEN.sub("", place.before)) and rest.startswith(
            _UNWRITTEN.sub("", place.marked + place.after)
        )


def _letters_of(texts: Sequence[str]) -> _Letters:
    words = [(word, token) for token, text in enumerate(texts) for word in _words(text)]
    starts = list(accumulate((len(word) for word, _ in words), initial=0))
    return _Letters("".join(word for word, _ in words), starts, [token for _, token in words])
