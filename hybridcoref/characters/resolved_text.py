"""The text with names in place of *er*, *sie*, *es* and their possessives.

Only single tokens are reworded, so that nested mentions cannot get in each other's way. A pronoun
stays wherever a name would break the sentence or say nothing, and where its link is doubtful.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import takewhile

from hybridcoref.characters.designations import Candidate, candidates_of
from hybridcoref.characters.roster import lexicon_of, marks_phrases
from hybridcoref.characters.speeches import directions_in, is_address, speeches_of
from hybridcoref.core.choices import C2F, INCREMENTAL, SIEVES
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.german.declension import (
    ACCUSATIVE,
    DATIVE,
    NOMINATIVE,
    Designation,
)
from hybridcoref.german.function_words import (
    ANY,
    FEMININE,
    PLURAL,
    SINGULAR,
    determiner_kind,
    is_capital_midway,
    pronoun_of,
)
from hybridcoref.german.possessives import Possessives
from hybridcoref.german.spelling import normalise_word
from hybridcoref.mentions.phrases import pronoun_in
from hybridcoref.speech.quotes import innermost_quotes

_CASES = {
    "er": [NOMINATIVE],
    "ihn": [ACCUSATIVE],
    **{word: [DATIVE] for word in ("ihm", "ihr", "ihnen")},
    **{word: [NOMINATIVE, ACCUSATIVE] for word in ("sie", "es")},
}
_PLURAL_ADDRESS = re.compile(
    "seid|(?:dürf|hab|könn|mög|müss|soll|werde|wiss|woll|wär|war)t"
    "|(?:hätt|könnt|müsst|sollt|wollt|würd)et"
)
_STYLES = re.compile("Majestät|Hoheit|Durchlaucht|E[xz][cz]ellenz|Eminenz|Gnaden|Heiligkeit")
_EQUATES = re.compile(
    "(?:ge)?h(?:eiss|iess)(?:e|t|en)?|(?:ge)?n[ae]nnt(?:e|en)?|nennen|(?:ge)?tauft(?:e|en)?"
    "|ist|sind|sei(?:en)?|w[aä]r(?:e|en)?|wurden?|ward|geworden"
)
_ENDS_CLAUSE = re.compile(r"\W+|und|oder|aber|denn|sondern")
# About the highest at which the hybrid replaces 70% of the pronouns of the dev splits. The sieves'
# scores are no probabilities, and their rule for pronouns has 0.8.
_LIMIT_FOR_CHARACTERS, _LIMIT_FOR_PHRASES, _LIMIT_FOR_SIEVES = 0.85, 0.9, 0.8
# In tokens. A page later, *der Onkel* and *das Mädchen* may well be someone else.
_REACH_OF_A_NOUN, _TRUST_IN_A_STALE_NOUN = 100, 0.75


@dataclass(frozen=True)
class Replacement:
    """New `words` for a pronoun and the tokens around it, by their indices.

    `confidence` is the score of the weakest link between it and the `candidate`'s bearers.
    """

    mention: Mention
    words: Mapping[int, str]
    candidate: Candidate
    confidence: float


def write_resolved(resolutions: Sequence[Resolution], min_confidence: float | None = None) -> str:
    texts = (_spliced(each.document, replacements_in(each, min_confidence)) for each in resolutions)
    return "".join(text if text.endswith(("\n", "\r")) else text + "\n" for text in texts)


def replacements_in(
    resolution: Resolution, min_confidence: float | None = None
) -> Iterator[Replacement]:
    """Each pronoun takes the best designation that fits it and is sure enough."""
    if min_confidence is None:
        min_confidence = _default_limit(resolution)
    document, candidates = resolution.document, candidates_of(resolution)
    possessives = Possessives(document, lexicon_of(resolution))
    links = _Links(resolution)
    for at, mention in _third_persons(resolution):
        for candidate in candidates.get(resolution.entity_of[mention].id, ()):
            if words := _reworded(document, at, candidate.designation, possessives):
                if (confidence := links.confidence(mention, candidate)) >= min_confidence:
                    yield Replacement(mention, words, candidate, confidence)
                    break
            elif words is None:
                break


def _default_limit(resolution: Resolution) -> float:
    system = resolution.provenance.get("options", {}).get("system")
    # An early result has no provenance, but its links name their source.
    is_by_model = any(link.source in ("merger", C2F, INCREMENTAL) for link in resolution.links)
    if system == SIEVES or not (system or is_by_model):
        return _LIMIT_FOR_SIEVES
    return _LIMIT_FOR_PHRASES if marks_phrases(resolution) else _LIMIT_FOR_CHARACTERS


class _Links:
    """How sure the way is from a pronoun to a name: as sure as its weakest link.

    The product of the scores ranks worse, since the links of a run of *er* stand and fall together.
    """

    def __init__(self, resolution: Resolution) -> None:
        self._neighbours: dict[Mention, list[tuple[Mention, float]]] = defaultdict(list)
        self._reached: dict[int, dict[Mention, float]] = {}
        entity_of = resolution.entity_of
        for link in resolution.links:
            if entity_of.get(link.mention) is entity_of.get(link.antecedent):
                self._neighbours[link.mention].append((link.antecedent, link.score))
                self._neighbours[link.antecedent].append((link.mention, link.score))

    def confidence(self, pronoun: Mention, candidate: Candidate) -> float:
        """Where no links lead there, a person has joined the two: in a corpus, or by a cast."""
        if id(candidate) not in self._reached:
            self._reached[id(candidate)] = self._from(candidate.bearers)
        if (weakest := self._reached[id(candidate)].get(pronoun)) is None:
            return 1.0
        is_fresh = candidate.is_name or any(
            0 < pronoun.first - bearer.last < _REACH_OF_A_NOUN for bearer in candidate.bearers
        )
        return weakest if is_fresh else weakest * _TRUST_IN_A_STALE_NOUN

    def _from(self, bearers: Sequence[Mention]) -> dict[Mention, float]:
        """Dijkstra's search, the surest way first."""
        reached: dict[Mention, float] = {}
        heapify(waiting := [(-1.0, mention) for mention in bearers])
        while waiting:
            negative, mention = heappop(waiting)
            if mention not in reached:
                reached[mention] = -negative
                for other, score in self._neighbours[mention]:
                    heappush(waiting, (max(negative, -score), other))
        return reached


def _reworded(
    document: Document, at: int, designation: Designation, possessives: Possessives
) -> Mapping[int, str] | None:
    """Empty if this designation does not fit, and None if the pronoun must stay anyway."""
    word = document.tokens[at].norm.lower()
    if not (pronoun := pronoun_of(word)) or not designation.fits & pronoun.agreement:
        return {}
    if word == "sie" and not designation.fits & _number_of_its_verb(document, at):
        return {}
    if phrase := possessives.at(at):
        is_fixed = _is_fixed(document, at, phrase.noun)
        return None if is_fixed else possessives.reworded(phrase, designation)
    if word not in _CASES or (word == "ihr" and possessives.may_be_at(at)):
        return None
    # *Es* does not show its case, so it becomes *das Schneiderlein* but never *der Schneider*.
    name, *other_forms = {designation.declined(case) for case in _CASES[word]}
    # Said of several people, a lone *ihr* is the second person.
    if other_forms or (word == "ihr" and FEMININE not in designation.fits):
        return {}
    return None if _is_called(document, at, name) else {at: name}


def _number_of_its_verb(document: Document, pronoun: int) -> frozenset[str]:
    """*Die Schnecke* cannot stand in *sie haben*. An object may be anything."""
    if (
        not document.parse
        or (word := document.parse[pronoun]).relation != "nsubj"
        or word.head is None
    ):
        return ANY
    for at in (*document.children(word.head, "aux", "cop"), word.head):
        if document.parse[at].xpos.endswith("FIN"):
            # The parser takes many an object for a subject, so two signs must agree.
            is_plural = document.tokens[at].norm.endswith(("n", "sind"))
            is_tagged_plural = document.parse[at].feats.get("Number") == "Plur"
            if is_plural and is_tagged_plural and word.feats.get("Number") == "Plur":
                return frozenset({PLURAL})
            if not is_plural and word.feats.get("Case") == "Nom" and abs(at - pronoun) == 1:
                return SINGULAR
    return ANY


def _third_persons(resolution: Resolution) -> Iterator[tuple[int, Mention]]:
    """The token and mention of each pronoun that stands free and is no form of address."""
    document, speeches = resolution.document, speeches_of(resolution)
    speech_of = innermost_quotes(document, speeches)
    for index in directions_in(document):
        speech_of[index] = None
    addressed = {(number, speech.addressee) for number, speech in enumerate(speeches)} | {
        (speech, resolution.entity_of[mention].id)
        for mention in resolution.mentions
        if (speech := speech_of[mention.first]) is not None and is_address(mention)
    }
    for mention in resolution.mentions:
        at, entity = pronoun_in(mention), resolution.entity_of[mention].id
        if at is None or _is_polite(document, at) or _has_clitic(document, at):
            continue
        word = document.tokens[at].norm
        may_address = word[0].isupper() or word.startswith(("sie", "ihr", "ihne"))
        if may_address and (speech_of[at], entity) in addressed:
            continue
        if speech_of[at] is None or not _is_second_person(document, at):
            yield at, mention


def _is_polite(document: Document, index: int) -> bool:
    """A sentence may also begin after a word, that of a heading."""
    opens = document.sentences[document.sentence_of[index]].start == index
    return not opens and is_capital_midway(document, index)


def _is_second_person(document: Document, index: int) -> bool:
    """*könnt ihr*, *Ihr seht* and *Sie haben*, whoever they were linked to."""
    word = document.tokens[index].norm
    if word == "Sie":
        return _number_of_its_verb(document, index) == {PLURAL}
    before = document.tokens[index - 1].norm if index else ""
    after = "".join(token.norm for token in document.tokens[index + 1 : index + 2])
    if word == "Ihr" and after.endswith("t") and after.islower():
        return True
    has_its_verb = any(_PLURAL_ADDRESS.fullmatch(each.lower()) for each in (before, after))
    return word.lower() == "ihr" and has_its_verb


def _has_clitic(document: Document, index: int) -> bool:
    """*er's*, where the tokeniser has parted it."""
    end = document.tokens[index].end
    return bool(re.match(r"['’]?\w", document.text[end : end + 2]))


def _is_called(document: Document, pronoun: int, name: str) -> bool:
    """Whether its clause gives this very name: *Sie hieß Lene*, *Er war ein armer Schneider*."""
    sentence = document.sentences[document.sentence_of[pronoun]]
    sides = range(pronoun - 1, sentence.start - 1, -1), range(pronoun + 1, sentence.stop)
    clause: set[str] = set()
    for side in sides:
        words = (document.tokens[at].norm.casefold() for at in side)
        clause.update(takewhile(lambda word: not _ENDS_CLAUSE.fullmatch(word), words))
    noun = normalise_word(name.split()[-1]).casefold()
    return noun in clause and any(map(_EQUATES.fullmatch, clause))


def _is_fixed(document: Document, possessive: int, noun: int) -> bool:
    """*Seine Majestät*, *diese seine Worte*"""
    before = document.tokens[possessive - 1].norm.lower() if possessive else ""
    is_doubled = before.startswith(("dies", "jen")) and bool(determiner_kind(before))
    return is_doubled or bool(_STYLES.fullmatch(document.tokens[noun].norm))


def _spliced(document: Document, replacements: Iterable[Replacement]) -> str:
    words = {at: word for each in replacements for at, word in each.words.items()}
    pieces, done = [], 0
    for at, word in sorted(words.items()):
        token = document.tokens[at]
        first = word[:1].upper() if token.norm[0].isupper() else word[:1]
        if re.match(r"\.(?!\.)", document.text[token.end : token.end + 2]):
            word = word.removesuffix(".")  # *Josef K.* ends a sentence with one stop
        pieces += [document.text[done : token.start], first, word[1:]]
        done = token.end
    return "".join([*pieces, document.text[done:]])
