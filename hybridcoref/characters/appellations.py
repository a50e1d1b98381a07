"""What an entity is called: its names and nouns, each in the nominative, and the best of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from hybridcoref.characters.noun_phrases import Phrase
from hybridcoref.core.document import Document
from hybridcoref.german.declension import (
    NOMINATIVE,
    article,
    case_ending,
    stem,
    weak_adjective,
    without_adjective_ending,
)
from hybridcoref.german.determiners import is_anyone, is_quantity
from hybridcoref.german.lexicon import Lexicon, gender_by_suffix
from hybridcoref.german.pronouns import FEMININE, MASCULINE, NEUTER, PLURAL, pronoun_of
from hybridcoref.mentions.profiling import is_name
from hybridcoref.speech.turns import find_turns

# A name that is rarer than this beside a noun, or mostly another's, is a wrong link.
_LEAST_SHARE_OF_A_NAME, _LEAST_SHARE_OF_ITS_USES = 0.05, 0.25
_LEAST_SHARE_OF_A_FULL_NAME = 0.1
_FEW_USES = 5  # of a noun; beside more, a name that falls once may be a guess or a jest


@dataclass(frozen=True, slots=True)
class Appellation:
    """`agreement` is the word's gender or plural. An adjectival `text` has its article."""

    text: str
    key: tuple[str, ...]
    is_name: bool
    is_adjectival: bool
    agreement: str | None
    uses: tuple[Phrase, ...]

    @property
    def is_indefinite(self) -> bool:
        """*Alle* and *jeder* could be anyone."""
        return is_anyone(self.text) or is_quantity(self.text) or self.text == "eins"


class WordUsage:
    """How a text uses its words, which tells names from nouns better than a tagger does."""

    def __init__(self, document: Document, phrases: Iterable[Phrase], lexicon: Lexicon) -> None:
        self._document, self._lexicon = document, lexicon
        self._words = {token.norm for token in document.tokens}
        self._uses: dict[tuple[str, ...], list[Phrase]] = defaultdict(list)
        self._free: set[str] = set()  # last words that are no genitive, since no noun follows
        for phrase in phrases:
            self._uses[_key(phrase)].append(phrase)
            if not self._is_before_noun(phrase):
                self._free.add(phrase.words[-1])
        self._headings = {at for turn in find_turns(document) for at in turn.heading}
        self._names = {key for key, uses in self._uses.items() if self._is_name(uses)}

    def appellations(
        self, phrases: Sequence[Phrase], is_group: bool, gender: str | None
    ) -> list[Appellation]:
        """Those of one entity, the best first and then by frequency."""
        grouped = defaultdict(list)
        # *Als Anna kam* only looks like *als Magd*.
        meant = [
            phrase for phrase in phrases if not phrase.is_generic or _key(phrase) in self._names
        ]
        for phrase in meant or phrases:
            grouped[_key(phrase)].append(phrase)
        own = {word for phrase in phrases for word in phrase.words}
        found = [self._appellation(uses, own, is_group, gender) for uses in grouped.values()]
        found = [each for each in found if not self._is_anothers(each)] or found
        found.sort(key=lambda each: -len(each.uses))
        found = [each for each in found if not each.is_indefinite] or found
        best = found and (self._as_speaker(found) or _best(found, is_group, self._lexicon))
        return sorted(found, key=lambda each: each is not best)

    def _as_speaker(self, found: Sequence[Appellation]) -> Appellation | None:
        """A play has its own name for each character, at the head of every speech."""

        def turns(each: Appellation) -> int:
            return sum(use.tokens[0] in self._headings for use in each.uses)

        return best if turns(best := max(found, key=turns)) else None

    def _is_anothers(self, each: Appellation) -> bool:
        share = len(each.uses) / len(self._uses[each.key])
        return each.is_name and share < _LEAST_SHARE_OF_ITS_USES

    def _is_name(self, uses: Sequence[Phrase]) -> bool:
        words = min((use.words for use in uses), key=lambda words: len(words[-1]))
        noun = self._lexicon.noun(words[-1])
        if len(words) > 1:  # *Herr Pastor* has no name, but nothing tells him from *Herr Müller*
            is_role = (
                words[-1] in self._lexicon["titles"].words
                or words[-1] in self._lexicon["family"].words
            )
            is_role |= (
                words[0] in self._lexicon["titles"].words
                and words[-1] in self._lexicon["women"].words
            )
            return "und" not in words and not is_role
        if self._lexicon.is_first_name(words[0]):
            return True
        if not words[0][0].isupper() or (noun and not noun.is_compound):
            return False
        if (
            is_anyone(words[0])
            or is_quantity(words[0])
            or words[0] in self._lexicon["titles"].words
        ):
            return False
        is_bare = 2 * sum(use.is_bare for use in uses) > len(uses)
        if len(uses) > 2:
            return is_bare
        if self._document.parse:
            firsts = (use.tokens[0] for use in uses)
            return is_bare and any(is_name(self._document, at, self._lexicon) for at in firsts)
        is_common = (
            noun or self._lexicon.is_adjectival(words[0]) or gender_by_suffix(words[0]) == FEMININE
        )
        is_whole = any(use.mention.last < use.tokens.stop for use in uses)
        return is_bare and is_whole and not is_common

    def _appellation(
        self, uses: list[Phrase], own: Collection[str], is_group: bool, gender: str | None
    ) -> Appellation:
        key = _key(uses[0])
        is_name, agreement = key in self._names, _agreement(uses, is_group, gender)
        fitting = [use for use in uses if agreement in use.agreement] or uses
        use = min(fitting, key=lambda use: sum(map(len, use.words)))
        if not is_name and len(key) == 1 and agreement and self._is_adjectival(use.words[0], uses):
            bare = without_adjective_ending(use.spellings[0])
            text = f"{article(agreement, NOMINATIVE)} {weak_adjective(bare, agreement, NOMINATIVE)}"
            return Appellation(text, key, False, True, agreement, tuple(uses))
        endings = [_title_ending(word, self._lexicon) for word in use.words[:-1]]
        endings.append(
            self._name_ending(use, own) if is_name else self._noun_ending(use, agreement)
        )
        text = " ".join(map(str.removesuffix, use.spellings, endings))
        return Appellation(text, key, is_name, False, agreement, tuple(uses))

    def _is_adjectival(self, word: str, uses: Sequence[Phrase]) -> bool:
        """*Ein Gefangener* is also *der Gefangene*, but *ein Verteidiger* has no such form."""
        if not self._lexicon.is_adjectival(word):
            return False
        if any(u.words[0].endswith("er") and u.attributes.determiner[:2] == "de" for u in uses):
            return False
        is_sure = (
            word.islower()
            or not word.endswith("er")
            or word[:-1] in self._lexicon["adjectival"].words
        )
        return is_sure or not self._words.isdisjoint({word[:-1], word[:-1] + "n"})

    def _name_ending(self, use: Phrase, own: Collection[str]) -> str:
        """The *s* of *Waldes*, but not that of *Hans*."""
        word = use.words[-1]
        if word.endswith(("'s", "'")):
            return word[word.rindex("'") :]
        if ending := case_ending(word, own):
            return ending
        if self._lexicon.is_first_name(word) or word.endswith(("us", "ss", "chs")):
            return ""
        following = self._document.tokens[use.tokens.stop : use.tokens.stop + 1]
        owns = word not in self._free
        is_known = word[:-1] in self._words or word[:-1] in self._lexicon["female-names"].words
        has_apostrophe = any(token.norm in "'’" for token in following)
        return "s" if (is_known or owns) and not has_apostrophe else ""

    def _is_before_noun(self, use: Phrase) -> bool:
        document, after = self._document, use.tokens.stop
        if document.parse and document.parse[use.tokens[-1]].feats.get("Case") == "Gen":
            return True
        following = document.tokens[after].norm if after < len(document.tokens) else ""
        return following.istitle() and not pronoun_of(following)

    def _noun_ending(self, use: Phrase, agreement: str | None) -> str:
        word, determiner = use.words[-1], use.attributes.determiner
        noun = self._lexicon.noun(word)
        if agreement == PLURAL:
            shorter = self._lexicon.noun(word[:-1])
            is_dative = shorter and shorter.may_be_plural and not (noun and noun.ending)
            return "n" if is_dative and not word.endswith(("oren", "auen", "nnen")) else ""
        if noun:
            return noun.ending or ""
        if determiner.endswith("es") and agreement != FEMININE:
            return "s" if word[:-1] in self._words or not word.endswith("es") else "es"
        is_oblique = determiner.endswith(("m", "en")) and agreement == MASCULINE
        return next((e for e in ("n", "en") if is_oblique and word[: -len(e)] in self._words), "")


def _key(phrase: Phrase) -> tuple[str, ...]:
    return tuple(stem(word.rstrip("'")) for word in phrase.words)


def _title_ending(word: str, lexicon: Lexicon) -> str:
    noun = lexicon.noun(word)
    is_title = noun and (not noun.is_compound or word.endswith("herrn"))
    return noun.ending or "" if noun and is_title else ""


def _agreement(uses: Sequence[Phrase], is_group: bool, gender: str | None) -> str | None:
    """What most uses allow. The entity settles a tie, as in *dem Alten* or *den Knaben*."""
    votes = Counter(value for use in uses for value in use.agreement)
    likeliest = [value for value, count in votes.items() if count == max(votes.values())]
    if is_group and PLURAL in likeliest:
        return PLURAL
    singular = [value for value in (MASCULINE, FEMININE, NEUTER) if value in likeliest]
    if len(singular) > 1:
        return gender if gender in singular else None
    return singular[0] if singular else PLURAL


def _best(by_frequency: Sequence[Appellation], is_group: bool, lexicon: Lexicon) -> Appellation:
    """The fullest form of the commonest name; failing that, the commonest noun that tells most."""
    commonest = len(by_frequency[0].uses)
    names = [each for each in by_frequency if each.is_name and not is_group]
    least = max(_LEAST_SHARE_OF_A_NAME * commonest, 1 + (commonest > _FEW_USES))
    if not names or len(names[0].uses) < least:

        def weight(each: Appellation) -> float:
            is_vague = each.is_adjectival or each.text in lexicon["general"].words
            is_misfit = (each.agreement == PLURAL) != is_group
            return len(each.uses) / (1 + is_vague) / (1 + 2 * is_misfit)

        return max(by_frequency, key=weight)
    least = _LEAST_SHARE_OF_A_FULL_NAME * len(names[0].uses)
    fuller = [each for each in names if set(names[0].key) <= set(each.key)]
    return max((each for each in fuller if len(each.uses) >= least), key=lambda e: len(e.key))
