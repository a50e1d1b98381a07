"""What an entity's mentions say together: one or many, man or woman, someone or something."""

from collections import Counter
from collections.abc import Sequence

from hybridcoref.characters.appellations import Appellation
from hybridcoref.characters.noun_phrases import Phrase, pronoun_in
from hybridcoref.core.resolution import Entity
from hybridcoref.german.determiners import determiner_kind, is_anyone
from hybridcoref.german.lexicon import Lexicon, key_of
from hybridcoref.german.pronouns import (
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    SINGULAR,
    Pronoun,
    is_capital_midway,
    pronoun_of,
)

_SEX_OF_PRONOUN = {"er": MASCULINE, "sie": FEMININE, "ihr": FEMININE, "ihre": FEMININE}
# *Die Person* may be a man, so an article says less than a word such as *Sohn*.
_WEIGHT_OF_A_WORD, _WEIGHT_OF_AN_ARTICLE = 2, 0.5
_CLEAR_MAJORITY = 2
_USES_OF_A_SURE_NAME = 3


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


def is_group(
    entity: Entity, phrases: Sequence[Phrase], pronouns: Sequence[Pronoun], lexicon: Lexicon
) -> bool:
    """*Sie* and *ihr* fit one woman as well as many people, so their verbs settle a tie."""
    nouns = [lexicon.noun(phrase.words[0]) for phrase in phrases]
    if 2 * sum(bool(noun and noun.is_collective) for noun in nouns) > len(nouns):
        return True
    agreements = [each.agreement for each in phrases] + [each.agreement for each in pronouns]
    many = sum(agreement == {PLURAL} for agreement in agreements)
    one = sum(agreement <= SINGULAR for agreement in agreements)
    one += sum(_may_be_name(phrase, lexicon) for phrase in phrases)
    if many != one:
        return many > one
    # *den Armen ... sie*
    if phrases and all(phrase.agreement == {MASCULINE, PLURAL} for phrase in phrases) and pronouns:
        return all(PLURAL in each.agreement for each in pronouns)
    return any(each.family == "euch" for each in pronouns) or _has_plural_verbs(entity)


def sex_of(
    phrases: Sequence[Phrase], pronouns: Sequence[Pronoun], is_group: bool, lexicon: Lexicon
) -> str | None:
    """That of the person, not of the word. None where the text leaves it open.

    What a rule file states under `words` of most of the entity's nouns settles it.
    """
    stated = Counter(lexicon.fact(map(key_of, phrase.words), "gender") for phrase in phrases)
    for sex in (MASCULINE, FEMININE):
        if 2 * stated[sex] > len(phrases):
            return sex
    votes: dict[str | None, float] = dict.fromkeys((MASCULINE, FEMININE, None), 0)
    for phrase in phrases:
        if "und" in phrase.words or phrase.is_generic:
            continue
        if named := _sex(phrase, lexicon):
            votes[named] += _WEIGHT_OF_A_WORD
        elif phrase.agreement in ({MASCULINE}, {FEMININE}) and not is_group:
            votes[min(phrase.agreement)] += _WEIGHT_OF_AN_ARTICLE
    if not is_group:
        for pronoun in pronouns:
            votes[_SEX_OF_PRONOUN.get(pronoun.family)] += 1
        # *Sein* and *ihm* are a man's, unless there is a neuter word for them to take up.
        if not votes[FEMININE] and all(phrase.is_bare for phrase in phrases):
            votes[MASCULINE] += _is_masculine_by_default(phrases, pronouns)
    for sex, other in ((MASCULINE, FEMININE), (FEMININE, MASCULINE)):
        if votes[sex] > _CLEAR_MAJORITY * votes[other]:
            return sex
    return None


def sex_by_words(words: Sequence[str], lexicon: Lexicon, is_bare: bool = True) -> str | None:
    """By the first word that tells: *Frau Pastor* is a woman. A bare phrase has no article."""
    for word in words:
        if (stated := lexicon.fact([key_of(word)], "gender")) in (MASCULINE, FEMININE):
            return stated
        for sex, names in ((MASCULINE, "male-names"), (FEMININE, "female-names")):
            if not lexicon[names].words.isdisjoint({word, word.removesuffix("s")}):
                return sex
        noun = lexicon.noun(word)
        # *Hartmann* and *Anna Müller* say nothing with their surnames.
        if noun and word == words[0] and not (noun.is_compound and is_bare):
            return noun.sex
    return None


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


def _may_be_name(phrase: Phrase, lexicon: Lexicon) -> bool:
    word = phrase.words[0]
    is_common = (
        bool(lexicon.noun(word)) or lexicon.is_adjectival(word) or phrase.agreement == {PLURAL}
    )
    return phrase.is_bare and not is_common


def _has_plural_verbs(entity: Entity) -> bool:
    """*gingen sie* and *sie waren*, against *ging sie* and *sie war*."""
    tokens = entity.mentions[0].document.tokens
    places = [mention.first for mention in entity.mentions if mention.norm.lower() == "sie"]
    beside = [token.norm for at in places for token in tokens[max(0, at - 1) : at + 2 : 2]]
    verbs = [w for w in beside if w.islower() and not (determiner_kind(w) or pronoun_of(w))]
    many = sum(word.endswith(("en", "sind")) for word in verbs)
    return many > sum(word.endswith(("te", "war", "ist", "hat", "wird")) for word in verbs)


def _is_masculine_by_default(phrases: Sequence[Phrase], pronouns: Sequence[Pronoun]) -> bool:
    families = {pronoun.family for pronoun in pronouns}
    is_neuter = "es" in families or any(p.words[-1].endswith(("chen", "lein")) for p in phrases)
    return not is_neuter and not families.isdisjoint({"sein", "ihm"})


def _sex(phrase: Phrase, lexicon: Lexicon) -> str | None:
    return sex_by_words(phrase.words, lexicon, phrase.is_bare)


def _names_a_person(appellation: Appellation, lexicon: Lexicon) -> bool:
    first = appellation.uses[0]
    if lexicon.noun(first.words[0]) or _sex(first, lexicon):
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
