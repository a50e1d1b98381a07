"""A cast drawn from a result, for a user to correct."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from hybridcoref.characters.cast_file import alias_words, write_cast
from hybridcoref.core.constraints import Character
from hybridcoref.core.resolution import Entity, Resolution
from hybridcoref.german.declension import stem
from hybridcoref.german.pronouns import FEMININE, MASCULINE, pronoun_of
from hybridcoref.german.spelling import legible

_MOST_CHARACTERS, _MOST_ALIASES, _FEWEST_MENTIONS = 40, 8, 3
# An alias takes every occurrence, so *Mann* must not become one.
_LEAST_SHARE_OF_A_WORD = 0.75


def draft_cast(results: Iterable[Resolution]) -> str:
    """The largest entities, each with the words that stand for hardly anyone else."""
    entities = [entity for result in results for entity in result.entities]
    entities.sort(key=lambda entity: -len(entity.mentions))
    spellings = [_spellings(entity) for entity in entities]
    totals: Counter[tuple[str, ...]] = Counter()
    for each in spellings:
        totals.update({key: len(forms) for key, forms in each.items()})
    characters, notes = [], []
    for entity, each in zip(entities, spellings, strict=True):
        own = [
            forms
            for key, forms in each.items()
            if len(forms) >= _LEAST_SHARE_OF_A_WORD * totals[key]
        ]
        own.sort(key=lambda forms: (entity.name not in forms, -len(forms)))
        # In a long text, a word that was used once is more often an error than an alias.
        least = 1 + (len(entity.mentions) > 100)
        names = [min(forms, key=len) for forms in own if len(forms) >= least][: 1 + _MOST_ALIASES]
        if names and len(entity.mentions) >= _FEWEST_MENTIONS:
            characters.append(Character(names[0], tuple(names[1:]), _gender(entity)))
            notes.append(f"{len(entity.mentions)} mentions")
    return write_cast(characters[:_MOST_CHARACTERS], notes[:_MOST_CHARACTERS])


def _spellings(entity: Entity) -> dict[tuple[str, ...], list[str]]:
    """Its names and nouns, with the inflections of each together."""
    forms = defaultdict(list)
    for mention in entity.mentions:
        text, words = legible(mention.text), alias_words(mention.norm)
        is_plain = "," not in text and ";" not in text and not pronoun_of(mention.norm)
        if is_plain and words and words[-1][0].isupper() and not pronoun_of(words[0]):
            forms[tuple(map(stem, words))].append(text)
    return forms


def _gender(entity: Entity) -> str | None:
    """By its *er* and *sie*, unless it has plural forms too. Polite *Sie* says nothing."""
    votes = Counter(mention.norm for mention in entity.mentions)
    male, female = votes["er"] + votes["Er"] + votes["ihn"], votes["sie"]
    if male > 3 * female:
        return MASCULINE
    return FEMININE if female > 3 * (male + 3 * votes["ihnen"]) else None
