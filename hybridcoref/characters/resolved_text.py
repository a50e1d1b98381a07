"""The text with names in place of *er*, *sie*, *es* and their possessives.

Only single tokens are reworded, so that nested mentions cannot get in each other's way. A pronoun
stays wherever a name would break the sentence or say nothing.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from hybridcoref.characters.appellations import Appellation
from hybridcoref.characters.noun_phrases import pronoun_in
from hybridcoref.characters.roster import Figure, lexicon_of, roster_of
from hybridcoref.characters.speeches import directions_in, is_address, speeches_of
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Resolution
from hybridcoref.german.declension import (
    ACCUSATIVE,
    DATIVE,
    NOMINATIVE,
    Designation,
    without_adjective_ending,
)
from hybridcoref.german.determiners import determiner_kind
from hybridcoref.german.lexicon import Lexicon, Noun
from hybridcoref.german.possessives import Possessives
from hybridcoref.german.pronouns import (
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    SINGULAR,
    is_capital_midway,
    pronoun_of,
)
from hybridcoref.german.spelling import normalise_word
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

_GENDER_OF_ARTICLE = {"der": MASCULINE, "die": FEMININE, "das": NEUTER}
# *Es* and *sein* take up *das Mädchen* and *Grethel*, whatever else she is called.
_PRONOUNS_OF_SEX = {MASCULINE: {MASCULINE, NEUTER}, FEMININE: {FEMININE, NEUTER}, None: SINGULAR}
_MOST_APPELLATIONS = 3


def write_resolved(resolutions: Sequence[Resolution]) -> str:
    texts = (_spliced(each.document, dict(_rewordings(each))) for each in resolutions)
    return "".join(text if text.endswith(("\n", "\r")) else text + "\n" for text in texts)


def _rewordings(resolution: Resolution) -> Iterator[tuple[int, str]]:
    document = resolution.document
    lexicon = lexicon_of(resolution)
    designations = {
        figure.entity.id: _designations(figure, lexicon) for figure in roster_of(resolution)
    }
    possessives = Possessives(document, lexicon)
    for at, entity in _third_persons(resolution):
        word = document.tokens[at].norm.lower()
        agreement = pronoun.agreement if (pronoun := pronoun_of(word)) else frozenset()
        fitting = [each for each in designations.get(entity, ()) if each.fits & agreement]
        if fitting and (phrase := possessives.at(at)):
            if not _is_fixed(document, at, phrase.noun):
                yield from possessives.reworded(phrase, fitting[0]).items()
        elif word == "ihr" and possessives.may_be_at(at):
            continue
        elif word in _CASES and (name := _personal(word, fitting)):
            if not _is_called(document, at, name):
                yield at, name


def _personal(pronoun: str, designations: Sequence[Designation]) -> str | None:
    """*Es* does not show its case, so it becomes *das Schneiderlein* but never *der Schneider*."""
    for designation in designations:
        forms = {designation.declined(case) for case in _CASES[pronoun]}
        # Said of several people, a lone *ihr* is the second person.
        if len(forms) == 1 and (pronoun != "ihr" or FEMININE in designation.fits):
            return forms.pop()
    return None


def _third_persons(resolution: Resolution) -> Iterator[tuple[int, int]]:
    """The token and entity of each pronoun that stands free and is no form of address."""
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
            yield at, entity


def _is_polite(document: Document, index: int) -> bool:
    """A sentence may also begin after a word, that of a heading."""
    opens = document.sentences[document.sentence_of[index]].start == index
    return not opens and is_capital_midway(document, index)


def _is_second_person(document: Document, index: int) -> bool:
    """*könnt ihr* and *Ihr seht*, whoever they were linked to."""
    word = document.tokens[index].norm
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


def _spliced(document: Document, words: Mapping[int, str]) -> str:
    pieces, done = [], 0
    for at, word in sorted(words.items()):
        token = document.tokens[at]
        first = word[:1].upper() if token.norm[0].isupper() else word[:1]
        pieces += [document.text[done : token.start], first, word[1:]]
        done = token.end
    return "".join([*pieces, document.text[done:]])


def _designations(figure: Figure, lexicon: Lexicon) -> list[Designation]:
    """What running text can call a character, its label first. A mere *sie* or *ich* has none."""
    own = [each for each in figure.appellations if each.text == figure.name]
    found: list[Designation | None] = []
    if figure.is_named and not own:
        found.append(_by_given_name(figure, lexicon))
    if figure.members and all(member.appellations[0].is_name for member in figure.members):
        found.append(_name(figure, figure.name))
    for each in own:
        found.append(_by_appellation(figure, each, figure.epithet, lexicon))
    for each in figure.appellations[:_MOST_APPELLATIONS]:
        found.append(_by_appellation(figure, each, None, lexicon))
    return [each for each in found if each]


def _by_appellation(
    figure: Figure, called: Appellation, epithet: str | None, lexicon: Lexicon
) -> Designation | None:
    words = called.text.split()
    if noun := _office(words, lexicon):
        return _noun(figure, noun.gender, [], words)
    if called.is_name or "und" in words or words == ["Gott"]:
        return _name(figure, called.text)
    if not called.agreement or called.is_indefinite:
        return None
    if called.is_adjectival:
        return _noun(figure, called.agreement, [without_adjective_ending(words[-1])], [])
    return _noun(figure, called.agreement, [epithet] if epithet else [], words)


def _by_given_name(figure: Figure, lexicon: Lexicon) -> Designation:
    """A cast may say *Hänsel*, *Hexe* or *die alte Hexe*."""
    first, *rest = figure.name.split() or [""]
    if rest and (gender := _GENDER_OF_ARTICLE.get(first.lower())):
        is_collective = bool((noun := lexicon.noun(rest[-1])) and noun.is_collective)
        agreement = PLURAL if figure.is_group and not is_collective else gender
        count = next(
            (at for at, word in enumerate(rest) if not lexicon.is_adjectival(word)), len(rest)
        )
        return _noun(
            figure,
            agreement,
            [without_adjective_ending(word) for word in rest[:count]],
            rest[count:],
        )
    if not rest and first != "Gott" and (noun := lexicon.noun(first)) and not noun.is_compound:
        is_plural = figure.is_group and noun.may_be_plural
        return _noun(figure, PLURAL if is_plural else noun.gender, [], [first])
    return _name(figure, figure.name)


def _office(words: list[str], lexicon: Lexicon) -> Noun | None:
    """*Der Herzog von Sagan* has an article, and *Herr von Walde* has none."""
    is_office = words[1:2] == ["von"] and words[0] not in ("Herr", "Frau", "Fräulein")
    return lexicon.noun(words[0]) if is_office else None


def _name(figure: Figure, name: str) -> Designation:
    fits = {PLURAL} if figure.is_group else _PRONOUNS_OF_SEX[figure.sex]
    return Designation(tuple(name.split()), frozenset(fits))


def _noun(figure: Figure, agreement: str, adjectives: list[str], nouns: list[str]) -> Designation:
    """*Das Volk* cannot stand for *sie*, whose verb is in the plural."""
    is_one = not figure.is_group and agreement != PLURAL
    fits = {agreement, *(_PRONOUNS_OF_SEX[figure.sex] if is_one and figure.sex else ())}
    return Designation(tuple(nouns), frozenset(fits), agreement, tuple(adjectives))
