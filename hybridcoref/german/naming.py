"""Entities from bare groups of mentions: their order, ids and display names."""

from collections import Counter
from collections.abc import Iterable

from hybridcoref.core.resolution import Entity, Mention
from hybridcoref.german.declension import stem
from hybridcoref.german.pronouns import pronoun_of
from hybridcoref.german.spelling import legible


def named_entities(groups: Iterable[Iterable[Mention]]) -> list[Entity]:
    """One entity for each group, numbered from 1 in order of first appearance."""
    ordered = sorted(mentions for group in groups if (mentions := tuple(sorted(group))))
    entities = []
    for number, mentions in enumerate(ordered, start=1):
        name = _default_name(mentions)
        entities.append(Entity(number, name, mentions, default_name=name))
    return entities


def _default_name(mentions: tuple[Mention, ...]) -> str:
    """The commonest name or noun, in its shortest (uninflected) form; a pronoun as last resort."""
    nominal = [mention for mention in mentions if not pronoun_of(mention.norm)]
    forms: dict[str, list[Mention]] = {}
    weights: Counter[str] = Counter()
    for mention in nominal or mentions:
        key = stem(mention.norm)
        forms.setdefault(key, []).append(mention)
        weights[key] += 3 if _is_proper(mention) else 1
    best = min(forms[max(weights, key=weights.__getitem__)], key=lambda form: len(form.norm))
    return legible(best.text)


def _is_proper(mention: Mention) -> bool:
    parse = mention.document.parse
    return bool(parse) and parse[mention.last].upos == "PROPN"
