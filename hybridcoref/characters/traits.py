"""What an entity's mentions say together: its number, its sex, and what it is called.

Each mention votes through the `Profile` that the sieves have of it too. Its `Phrase` gives the
words to print.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.german.declension import (
    NOMINATIVE,
    PARTICLES,
    article,
    case_ending,
    stem,
    weak_adjective,
    without_adjective_ending,
)
from hybridcoref.german.function_words import (
    ANY,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    SINGULAR,
    Pronoun,
    is_anyone,
    is_capital_midway,
    is_quantity,
    pronoun_of,
)
from hybridcoref.german.lexicon import Lexicon, key_of
from hybridcoref.mentions.phrases import Phrase, pronoun_in
from hybridcoref.mentions.profile import NAME, PERSONAL, POSSESSIVE, PRONOUN, Profile
from hybridcoref.speech.turns import find_turns

# *Die Person* may be a man, so an article says less than a word such as *Sohn*.
_WEIGHT_OF_A_WORD, _WEIGHT_OF_AN_ARTICLE = 2, 0.5
_CLEAR_MAJORITY = 2
_USES_OF_A_SURE_NAME = 3
# A name that is rarer than this beside a noun, or mostly another's, is a wrong link.
_LEAST_SHARE_OF_A_NAME, _LEAST_SHARE_OF_ITS_USES = 0.05, 0.25
_LEAST_SHARE_OF_A_FULL_NAME = 0.1
_LEAST_SHARE_OF_BARE_USES = 0.2  # of a frequent name; *der Jons* has its article as a rule
_MANY_MENTIONS, _LEAST_SHARE_OF_AN_ALIAS = 100, 0.02
_FEW_USES = 5  # of a noun; beside more, a name that falls once may be a guess or a jest


@dataclass(frozen=True, slots=True)
class Appellation:
    """A name or noun of one entity.

    Attributes:
        text: Its nominative. That of an adjectival noun has its article: *der Alte*.
        key: The stems of its words.
        is_name: Whether the text uses it as a name.
        is_adjectival: Whether it declines like an adjective.
        agreement: The word's gender, or the plural.
        uses: The entity's mentions that have it.
    """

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

    @property
    def is_count(self) -> bool:
        """*Die beiden* and *die drei* say only how many they are."""
        word = self.text.split()[-1].lower()
        return word in ("beide", "beiden") or is_quantity(word)


def pronouns_of(entity: Entity, polite: bool = False) -> list[Pronoun]:
    """As a rule without polite *Sie* and *Ihr*, which say nothing of gender or number."""
    document = entity.mentions[0].document
    places = (at for mention in entity.mentions if (at := pronoun_in(mention)) is not None)
    found = (
        pronoun_of(document.tokens[at].norm)
        for at in places
        if polite or not is_capital_midway(document, at)
    )
    return [pronoun for pronoun in found if pronoun]


def is_group(profiles: Sequence[Profile], phrases: Sequence[Phrase], lexicon: Lexicon) -> bool:
    """By the number that most mentions have. *Das Volk* is a group too."""
    nouns = [lexicon.noun(phrase.words[0]) for phrase in phrases]
    if 2 * sum(bool(noun and noun.is_collective) for noun in nouns) > len(nouns):
        return True
    agreements = _agreements(profiles, phrases)
    # *Die Sioux* looks like *die Berg*, a woman, until *ihnen* takes it up. *Ihnen* is polite.
    pronouns = (p.mention for p in profiles if p.kind == PRONOUN and p.person == 3)
    told = [agreements[mention] for mention in pronouns if mention.norm.islower()]
    plurals, singulars = told.count(frozenset({PLURAL})), sum(each <= SINGULAR for each in told)
    if plurals > _CLEAR_MAJORITY * max(singulars, 1):
        return True
    # The tagger takes a bare *Hagen* for a plural, so such a word only helps to settle a tie.
    guessed = {p.mention for p, noun in zip(phrases, nouns, strict=True) if p.is_bare and not noun}
    sure = [agreement for mention, agreement in agreements.items() if mention not in guessed]
    of_nouns = [agreements[phrase.mention] for phrase in phrases]
    for voters in (sure, of_nouns):
        if lead := sum((each == {PLURAL}) - (each <= SINGULAR) for each in voters):
            return lead > 0
    # *den Armen ... sie* has no other number that fits all.
    if frozenset.intersection(*agreements.values()) == {PLURAL}:
        return True
    return any((each := pronoun_of(m.norm)) and each.family == "euch" for m in agreements)


def sex_of_entity(
    profiles: Sequence[Profile], phrases: Sequence[Phrase], is_group: bool, lexicon: Lexicon
) -> str | None:
    """That of the person, not of the word. None where the text leaves it open.

    What a rule file states under `words` of most of the entity's nouns settles it.
    """
    nouns = [profile for profile in profiles if profile.kind != PRONOUN]
    stated = Counter(lexicon.fact(map(key_of, _words(noun)), "gender") for noun in nouns)
    for sex in (MASCULINE, FEMININE):
        if 2 * stated[sex] > len(nouns):
            return sex
    agreements = _agreements(profiles, phrases)
    # *Sein* and *ihm* are a man's, unless there is a neuter word for them to take up.
    is_neuter = any(_is_neuter(profile, agreements[profile.mention]) for profile in profiles)
    votes = dict.fromkeys((MASCULINE, FEMININE), 0.0)
    guesses: set[str] = set()
    for profile in profiles:
        agreement = agreements[profile.mention]
        sexes = agreement & {MASCULINE, FEMININE}
        if profile.sex:
            votes[profile.sex] += _WEIGHT_OF_A_WORD
        elif is_group or len(sexes) != 1 or (is_neuter and NEUTER in agreement):
            continue
        elif profile.pronoun in (PERSONAL, POSSESSIVE):
            votes[min(sexes)] += 1
        elif profile.kind == NAME:
            guesses |= sexes
        elif PLURAL not in agreement:
            votes[min(sexes)] += _WEIGHT_OF_AN_ARTICLE
    # A name's gender was guessed once for the text, perhaps from the *sein* of a child.
    for sex in guesses - ({MASCULINE} if is_neuter else set()):
        votes[sex] += _WEIGHT_OF_AN_ARTICLE
    for sex, other in ((MASCULINE, FEMININE), (FEMININE, MASCULINE)):
        if votes[sex] > _CLEAR_MAJORITY * votes[other]:
            return sex
    # Where wrong links have mixed the pronouns, the first name or title decides.
    named = Counter(profile.sex for profile in profiles if profile.kind == NAME and profile.sex)
    return next(
        (sex for sex in named if named[sex] > _CLEAR_MAJORITY * (named.total() - named[sex])), None
    )


def is_no_one(entity: Entity, phrases: Sequence[Phrase]) -> bool:
    """A comparison or a generality, which the story does not go on with, or a stray pronoun."""
    if not phrases:
        return len(entity.mentions) == 1 or not any(
            pronoun.kind == "personal" for pronoun in pronouns_of(entity, polite=True)
        )
    if all(is_anyone(phrase.words[0]) for phrase in phrases):
        return True
    sentence_of = entity.mentions[0].document.sentence_of
    general = {sentence_of[phrase.tokens[0]] for phrase in phrases}
    return all(phrase.is_generic for phrase in phrases) and all(
        sentence_of[mention.first] in general for mention in entity.mentions
    )


def is_someone(
    appellations: Sequence[Appellation], pronouns: Sequence[Pronoun], lexicon: Lexicon
) -> bool:
    """Where things are entities too. A thing may be addressed, but not often."""
    votes = Counter({True: sum(pronoun.person < 3 for pronoun in pronouns)})
    for each in appellations:
        votes[_names_a_person(each, lexicon)] += len(each.uses)
    return votes[True] > 0 and votes[True] >= votes[False]


class WordUsage:
    """How a text uses its words, which tells names from nouns better than one mention does."""

    def __init__(
        self,
        resolution: Resolution,
        profiles: Mapping[Mention, Profile],
        phrases: Mapping[Mention, Phrase],
        lexicon: Lexicon,
    ) -> None:
        document = self._document = resolution.document
        self._entity_of, self._profiles, self._lexicon = resolution.entity_of, profiles, lexicon
        self._words = {token.norm for token in document.tokens}
        self._uses: dict[tuple[str, ...], list[Phrase]] = defaultdict(list)
        self._free: set[str] = set()  # last words that are no genitive, since no noun follows
        for phrase in phrases.values():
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

    def fullest(self, called: Sequence[Appellation], sex: str | None) -> Appellation:
        """*Anna Holm* for *Anna* or *Frau Holm*, although a novel says so only once."""
        usual = called[0]
        own = self._proper_words(usual)
        if not usual.is_name or len(own) != 1 or self._as_speaker(called):
            return usual
        names = [each for each in called if each.is_name and self._fits(each, sex)]
        alone = {words[0] for each in names if len(words := self._proper_words(each)) == 1}

        def is_full(each: Appellation) -> bool:
            words = self._proper_words(each)
            if len(words) < 2 or own[0] not in (words[0], words[-1]):
                return False
            # A surname is a whole family's, so a first name before it needs a second witness.
            is_listed = self._lexicon["male-names"].has(words[:1]) or self._lexicon[
                "female-names"
            ].has(words[:1])
            return words[0] in alone or (is_listed and len(each.uses) > 1)

        full = filter(is_full, names)
        return max(full, key=lambda each: (len(each.uses), -len(each.key)), default=usual)

    def aliases(
        self, entity: Entity, called: Sequence[Appellation], is_group: bool, sex: str | None
    ) -> list[Appellation]:
        """Those that are its own, the commonest first. A long chain always has some wrong links."""
        total = sum(len(each.uses) for each in called)
        common = [
            each for each in called if each.is_name and len(each.uses) >= _USES_OF_A_SURE_NAME
        ]
        known = {word for each in (*called[:1], *common) for word in self._proper_words(each)}

        def is_own(each: Appellation) -> bool:
            is_misfit = not is_group and each.agreement == PLURAL and not each.is_name
            if is_misfit or not self._fits(each, sex):
                return False
            if len(entity.mentions) <= _MANY_MENTIONS:
                return True
            bearers = Counter(self._entity_of[use.mention].id for use in self._uses[each.key])
            if len(each.uses) < max(bearers.values()):
                return False
            if each.is_name:
                return not known.isdisjoint(self._proper_words(each))
            return len(each.uses) >= max(2, _LEAST_SHARE_OF_AN_ALIAS * total)

        kept = [*called[:1], *filter(is_own, called[1:])]
        return sorted(kept, key=lambda each: -len(each.uses))

    def _fits(self, each: Appellation, sex: str | None) -> bool:
        return sex is None or self._profiles[each.uses[0].mention].sex in (None, sex)

    def _proper_words(self, name: Appellation) -> list[str]:
        """The stems of *Anna* and *Holm* in *Frau Rätin Anna von Holm*. An initial is none."""
        words = name.uses[0].words
        titles = len(list(takewhile(self._is_title, words[:-1])))
        pairs = list(zip(words, name.key, strict=True))[titles:]
        return [key for word, key in pairs if word not in PARTICLES and not word.endswith(".")]

    def _is_title(self, word: str) -> bool:
        noun = None if self._lexicon.is_first_name(word) else self._lexicon.noun(word)
        return bool(noun and noun.sex) or word in self._lexicon["titles"].words

    def _as_speaker(self, found: Sequence[Appellation]) -> Appellation | None:
        """A play has its own name for each character, at the head of every speech."""

        def turns(each: Appellation) -> int:
            return sum(use.tokens[0] in self._headings for use in each.uses)

        return best if turns(best := max(found, key=turns)) else None

    def _is_anothers(self, each: Appellation) -> bool:
        share = len(each.uses) / len(self._uses[each.key])
        return each.is_name and share < _LEAST_SHARE_OF_ITS_USES

    def _is_name(self, uses: Sequence[Phrase]) -> bool:
        """By most of its profiles. An unknown word that often stands bare is a name too."""
        words = min((use.words for use in uses), key=lambda words: len(words[-1]))
        is_named = 2 * sum(self._profiles[use.mention].kind == NAME for use in uses) > len(uses)
        bare = sum(use.is_bare for use in uses) / len(uses)
        if len(words) > 1:
            return is_named and "und" not in words and not self._is_role(words)
        word, noun = words[0], self._lexicon.noun(words[0])
        if self._lexicon.is_first_name(word):
            return True
        is_common = (noun and not noun.is_compound) or word in self._lexicon["titles"].words
        if is_common or word[0].islower() or is_anyone(word) or is_quantity(word):
            return False
        if len(uses) < _USES_OF_A_SURE_NAME:
            return is_named and bare > 0.5
        # A dialect's *Ick* has its capital only at the start of a sentence.
        firsts = (use.tokens[0] for use in uses)
        if word.lower() in self._words and not any(
            is_capital_midway(self._document, at) for at in firsts
        ):
            return False
        is_unknown = len(uses) > _FEW_USES and not (noun or self._lexicon.is_adjectival(word))
        return is_named or bare > (_LEAST_SHARE_OF_BARE_USES if is_unknown else 0.5)

    def _is_role(self, words: Sequence[str]) -> bool:
        """*Herr Lehrer* is no name if the text also has *der Lehrer*."""
        alone = self._uses.get((stem(words[-1]),), [])
        if not alone or not all(map(self._is_title, words[:-1])) or self._is_name(alone):
            return False
        is_noun = bool(self._lexicon.noun(words[-1])) or len(alone) > _FEW_USES
        return is_noun and 2 * sum(use.is_bare for use in alone) <= len(alone)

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

    def fullness(each: Appellation) -> int:
        """*Herr Doktor Fels* is how one addresses him, and no fuller than *Doktor Fels*."""
        first, *rest = each.text.split()
        is_address = first in ("Herr", "Frau") and bool(rest[1:]) and rest[0] not in PARTICLES
        return len(each.key) - is_address

    return max((each for each in fuller if len(each.uses) >= least), key=fullness)


def _words(profile: Profile) -> list[str]:
    return [profile.mention.document.tokens[at].norm for at in profile.core]


def _agreements(
    profiles: Sequence[Profile], phrases: Sequence[Phrase]
) -> dict[Mention, frozenset[str]]:
    """A profile rests on the tagger. Where the article or the ending is against it, all is open."""
    declined = {phrase.mention: phrase.agreement for phrase in phrases}
    # Of a name without an article, the tagger only guesses the gender.
    names = {profile.mention for profile in profiles if profile.kind == NAME}
    declined |= {each.mention: ANY for each in phrases if each.is_bare and each.mention in names}
    return {p.mention: p.agreement & declined.get(p.mention, ANY) or ANY for p in profiles}


def _is_neuter(profile: Profile, agreement: frozenset[str]) -> bool:
    """*es*, *das Kind* or *Gretchen*, but not a name of which nothing is known."""
    is_diminutive = profile.kind != PRONOUN and profile.mention.norm.endswith(("chen", "lein"))
    return is_diminutive or agreement == {NEUTER}


def _names_a_person(appellation: Appellation, lexicon: Lexicon) -> bool:
    first = appellation.uses[0]
    if lexicon.noun(first.words[0]) or lexicon.sex_of_phrase(first.words, first.is_bare):
        return True
    if appellation.is_adjectival:
        return appellation.agreement != NEUTER
    if any(appellation.text in lexicon[name].words for name in ("characters", "animals")):
        return True
    if (
        not appellation.is_name
        or appellation.text in lexicon["places"].words
        or appellation.text.isupper()
    ):
        return False
    document = first.mention.document
    # *Vernunft* and *Durst* may well stand twice without an article.
    if (
        len(appellation.uses) < _USES_OF_A_SURE_NAME
        and len(first.words) == 1
        and not document.parse
    ):
        return False
    tokens = document.tokens
    before = {tokens[use.tokens[0] - 1].norm.lower() for use in appellation.uses}
    is_bare = 2 * sum(use.is_bare for use in appellation.uses) > len(appellation.uses)
    return is_bare and before.isdisjoint({"in", "aus", "nach"})
