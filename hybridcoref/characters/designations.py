"""What running text can call an entity in place of a pronoun: a name, or a noun."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from hybridcoref.characters.roster import Figure, lexicon_of, marks_phrases, roster_of
from hybridcoref.characters.traits import Appellation
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.german.declension import Designation, stem, without_adjective_ending
from hybridcoref.german.function_words import (
    ANY,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    SINGULAR,
    adjective_stem,
)
from hybridcoref.german.lexicon import Lexicon, Noun, gender_by_suffix
from hybridcoref.mentions.phrases import Phrase, pronoun_in

_GENDER_OF_ARTICLE = {"der": MASCULINE, "die": FEMININE, "das": NEUTER}
# *Es* and *sein* take up *das Mädchen* and *Grethel*, whatever else she is called.
_PRONOUNS_OF_SEX = {MASCULINE: {MASCULINE, NEUTER}, FEMININE: {FEMININE, NEUTER}, None: SINGULAR}
_MOST_APPELLATIONS = 3
# A shorter form that is rarer than this beside the commonest is a pet name, or an address.
_LEAST_SHARE_OF_A_SHORT_NAME = 0.2
_OUTWEIGHS = 20
_ADDRESSES = ("Herr", "Frau", "Fräulein")
_SHORTENED = re.compile(r"[A-ZÄÖÜ]|[IVX]+")


@dataclass(frozen=True)
class Candidate:
    """A designation, with its `bearers`: the mentions that call the entity so."""

    designation: Designation
    bearers: tuple[Mention, ...]
    is_name: bool = True


def candidates_of(resolution: Resolution) -> dict[int, list[Candidate]]:
    """By entity id, the best first. Things have some where mentions are whole phrases."""
    lexicon, figures = lexicon_of(resolution), roster_of(resolution)
    has_things = marks_phrases(resolution)
    listed = {each.entity.id for each in figures}
    everything = roster_of(resolution, things=True) if has_things else []
    things = [each for each in everything if each.entity.id not in listed]
    text = _Text(resolution, [*figures, *things], lexicon, has_things)
    found = {each.entity.id: list(text.of_character(each)) for each in figures}
    return found | {each.entity.id: list(text.of_thing(each)) for each in things}


class _Text:
    """All names and words of one text, which decide what is unique in it."""

    def __init__(
        self, resolution: Resolution, figures: Sequence[Figure], lexicon: Lexicon, has_things: bool
    ) -> None:
        self._document, self._lexicon, self._has_things = resolution.document, lexicon, has_things
        self._counts = Counter(stem(token.norm) for token in self._document.tokens)
        self._words = {token.norm for token in self._document.tokens}
        self._names_with: dict[str, list[tuple[Figure, Appellation]]] = defaultdict(list)
        for figure in figures:
            for called in figure.appellations:
                for word in called.key if called.is_name and not figure.is_group else ():
                    self._names_with[word].append((figure, called))

    def of_character(self, figure: Figure) -> Iterator[Candidate]:
        """A mere *sie* or *ich* has none."""
        own = [each for each in figure.appellations if each.text == figure.name]
        if figure.is_named:
            mentions = figure.entity.mentions
            nouns = tuple(each for each in mentions if pronoun_in(each) is None) or mentions[:1]
            given = own and self._by_appellation(figure, own[0], figure.epithet)
            yield Candidate(given or _by_given_name(figure, self._lexicon), nouns)
        elif not figure.appellations and figure.members:
            names = [self._name_of(member) for member in figure.members]
            if all(names):
                words = " und ".join(filter(None, names)).split()
                designation = Designation(tuple(words), frozenset({PLURAL}))
                yield Candidate(designation, figure.entity.mentions[:1])
        for called in self._ranked(figure):
            epithet = figure.epithet if called in own else None
            forms: list[Designation | None]
            if self._has_things and not called.is_adjectival and self._is_like_a_thing(called):
                forms = list(self._as_thing(called))
            else:
                forms = [self._by_appellation(figure, called, epithet)]
            yield from (_candidate(each, figure, called) for each in forms if each)

    def of_thing(self, thing: Figure) -> Iterator[Candidate]:
        for called in self._ranked(thing):
            is_general = all(use.is_generic for use in called.uses) and not called.is_name
            if not (called.is_indefinite or called.is_adjectival or is_general):
                yield from (_candidate(each, thing, called) for each in self._as_thing(called))

    def _ranked(self, figure: Figure) -> list[Appellation]:
        """The shortest usual form of its name comes first. A name that two bear is left out."""
        unique = [each for each in figure.appellations if self._is_unique(each)]
        if unique and (best := figure.appellations[0]).is_name:
            forms = [each for each in unique if each.is_name and set(each.key) & set(best.key)]
            most = max((len(each.uses) for each in forms), default=0)
            usual = [
                each for each in forms if len(each.uses) >= _LEAST_SHARE_OF_A_SHORT_NAME * most
            ]
            if shortest := min(usual, key=lambda e: (len(e.key), -len(e.uses)), default=None):
                unique = [shortest, *(each for each in unique if each not in forms)]
        return unique[:_MOST_APPELLATIONS]

    def _is_unique(self, called: Appellation) -> bool:
        """*Curie* is not, beside *Marie Curie* and *Pierre Curie*.

        Two entities of one name may well be one character whom the resolver has split.
        """
        if not called.is_name:
            return True
        bearers = [
            (figure, self._without_titles(name))
            for figure, name in self._names_with[called.key[-1]]
            if set(called.key) <= set(name.key)
        ]
        most = max((len(figure.entity.mentions) for figure, _ in bearers), default=0)
        # In a novel, a few stray mentions under a name are no second person.
        bearers = [(f, name) for f, name in bearers if _OUTWEIGHS * len(f.entity.mentions) > most]
        return not any(
            one is not other
            and ({one.sex, other.sex} == {MASCULINE, FEMININE} or not (a <= b or b <= a))
            for (one, a), (other, b) in combinations(bearers, 2)
        )

    def _without_titles(self, name: Appellation) -> set[str]:
        words = self._from_first_name(name.text.split())
        return {
            stem(word) for word in words if word.rstrip(".") not in self._lexicon["titles"].words
        }

    def _from_first_name(self, words: list[str]) -> list[str]:
        """*Julia Neumann* for *Ministerin Julia Neumann*."""
        starts = (at for at, word in enumerate(words[:-1]) if self._lexicon.is_first_name(word))
        has_office = (
            len(words) > 2 and all(map(str.istitle, words[1:])) and self._is_office(words[0])
        )
        return words[next(starts, int(has_office)) :]

    def _is_office(self, word: str) -> bool:
        """As in the *Trainer Jupp Weber* of news. In a novel, a title tells relatives apart."""
        is_noun = self._lexicon.noun(word) or (word.endswith("in") and gender_by_suffix(word))
        return self._has_things and bool(is_noun) and word not in _ADDRESSES

    def _name_of(self, figure: Figure) -> str | None:
        best = next(self.of_character(figure), None)
        return (
            " ".join(best.designation.words) if best and not best.designation.has_article else None
        )

    def _is_like_a_thing(self, called: Appellation) -> bool:
        """A firm or a party may speak, and so be a character. It keeps its article all the same."""
        words = called.text.split()
        is_known = any(map(self._lexicon.is_first_name, words)) or self._lexicon.noun(words[0])
        return (
            not is_known
            and not _is_mostly_bare(called)
            and (called.is_name or not called.agreement)
        )

    def _by_appellation(
        self, figure: Figure, called: Appellation, epithet: str | None
    ) -> Designation | None:
        words = self._spelling(called)
        if noun := _office(words, self._lexicon):
            return _noun(figure, noun.gender, [], words)
        # *der Präsident Frankreichs* is no name, and *der Trainer* will do for *der Trainer Weber*.
        if len(words) == 2 and self._is_office(words[0]) and not _is_mostly_bare(called):
            if (noun := self._lexicon.noun(words[0])) and not figure.is_named:
                return _noun(figure, noun.gender, [], words[:1])
        # The tagger takes the surname in *Herr von Berg* for a noun.
        is_noble = words[0] in _ADDRESSES and words[1:2] == ["von"] and _is_mostly_bare(called)
        if called.is_name or is_noble or "und" in words or words == ["Gott"]:
            return _name(figure, words if figure.is_named else self._from_first_name(words))
        if called.is_indefinite:
            return None
        is_unknown = not (called.is_adjectival or self._lexicon.noun(words[0]) or figure.is_group)
        if is_unknown and words[0].istitle() and all(use.is_bare for use in called.uses):
            return _name(figure, words)  # as *Noémie*, which no list has
        if not called.agreement:
            return None
        if called.is_adjectival:
            return _noun(figure, called.agreement, [without_adjective_ending(words[-1])], [])
        return _noun(figure, called.agreement, [epithet] if epithet else [], words)

    def _as_thing(self, called: Appellation) -> Iterator[Designation]:
        """One for each gender that its uses allow. The pronoun will choose among them."""
        words = self._spelling(called)
        if "und" in words:
            first = called.uses[0]
            if first.is_bare and called.is_name:
                yield Designation(tuple(words), frozenset({PLURAL}))
            return
        if not any(map(str.isupper, words[0])):
            return
        if _is_mostly_bare(called) and (called.is_name or len(words) > 1):
            yield Designation(tuple(words), SINGULAR)
            return
        # The tagger cannot know the gender of a name.
        uses = [use.attributes if called.is_name else use for use in called.uses]
        allowed = ANY.intersection(*(use.agreement for use in uses)) or {called.agreement}
        adjectives = self._adjectives(called)
        # *des Senders Arte*, but *des FC Bayern* and *des BND*
        declined = 1 if words[0].rpartition("-")[2].istitle() else 0
        if len(words) > 1 and not self._lexicon.noun(words[0]):
            declined = 0
        for agreement in (FEMININE, MASCULINE, NEUTER, PLURAL):
            if agreement in allowed:
                head = (
                    self._plural(called, words[0]) if agreement == PLURAL and declined else words[0]
                )
                if head:
                    forms, fits = (head, *words[1:]), frozenset({agreement})
                    yield Designation(
                        forms[:declined], fits, agreement, adjectives, forms[declined:]
                    )

    def _adjectives(self, called: Appellation) -> tuple[str, ...]:
        """Those of a name, as in *die Europäische Union*, or those that tell it from its like."""
        is_alone = self._counts[called.key[0]] <= len(called.uses)
        for use in called.uses:
            places = range(use.attributes.first, use.tokens.start)
            words = [
                self._document.tokens[at] for at in places if adjective_stem(self._document, at)
            ]
            is_part_of_name = use.attributes.determiner and words and words[-1].norm.istitle()
            if words and (is_part_of_name or not is_alone):
                word = words[-1].text if is_part_of_name else words[-1].text.lower()
                if word.endswith("er") and word.istitle():  # *die Berliner Polizei*
                    return (word,)
                return (without_adjective_ending(word),)
        return ()

    def _plural(self, called: Appellation, word: str) -> str | None:
        """The nominative, or None if only a dative is known, which may have added its *n*."""
        if not word.endswith("n") or gender_by_suffix(word.removesuffix("en")) == FEMININE:
            return word
        if not all(map(self._may_be_dative, called.uses)):
            return word
        return word[:-1] if word.endswith("ern") or word[:-1] in self._words else None

    def _may_be_dative(self, use: Phrase) -> bool:
        if determiner := use.attributes.determiner:
            return determiner.endswith("n")
        parse = self._document.parse
        return not parse or parse[use.tokens[0]].feats.get("Case") == "Dat"

    def _spelling(self, called: Appellation) -> list[str]:
        """With the full stop of *Josef K.* and *Wilhelm II.*"""
        words = called.text.split()
        if len(words) > 1 and _SHORTENED.fullmatch(words[-1]):
            tokens = (self._document.tokens[use.tokens[-1]] for use in called.uses)
            if all("." in self._document.text[each.start : each.end + 1] for each in tokens):
                words[-1] += "."
        return words


def _candidate(designation: Designation, figure: Figure, called: Appellation) -> Candidate:
    """Any form of a name stands for it."""
    forms = [
        each
        for each in figure.appellations
        if each is called or (called.is_name and each.is_name and set(each.key) & set(called.key))
    ]
    bearers = tuple(use.mention for each in forms for use in each.uses)
    return Candidate(designation, bearers, called.is_name)


def _is_mostly_bare(called: Appellation) -> bool:
    determined = sum(bool(use.attributes.determiner) for use in called.uses)
    return 2 * determined <= len(called.uses)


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
    return _name(figure, figure.name.split())


def _office(words: list[str], lexicon: Lexicon) -> Noun | None:
    """*Der Herzog von Sagan* has an article, and *Herr von Walde* has none."""
    is_office = words[1:2] == ["von"] and words[0] not in _ADDRESSES
    return lexicon.noun(words[0]) if is_office else None


def _name(figure: Figure, words: list[str]) -> Designation:
    fits = {PLURAL} if figure.is_group else _PRONOUNS_OF_SEX[figure.sex]
    return Designation(tuple(words), frozenset(fits))


def _noun(figure: Figure, agreement: str, adjectives: list[str], nouns: list[str]) -> Designation:
    """*Das Volk* cannot stand for *sie*, whose verb is in the plural."""
    is_one = not figure.is_group and agreement != PLURAL
    fits = {agreement, *(_PRONOUNS_OF_SEX[figure.sex] if is_one and figure.sex else ())}
    return Designation(tuple(nouns), frozenset(fits), agreement, tuple(adjectives))
