"""Where a cast's aliases stand in a text, and which mentions they are."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hybridcoref.characters.cast_file import alias_words
from hybridcoref.core.constraints import Character
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention

# Only endings that a name takes: the stem of *Walde* would also find every *Wald*.
_ENDINGS = ("", "s", "'s", "'", "’s", "’", "n", "ns", "en", "ens", "es")


@dataclass(frozen=True)
class Occurrence:
    span: Mention
    character: Character
    alias: str


def find_aliases(document: Document, cast: Sequence[Character]) -> list[Occurrence]:
    """Longer and uninflected ones first. They take their words, so no two overlap."""
    places = [at for at, token in enumerate(document.tokens) if token.norm != "."]
    words = [document.tokens[at].norm.rstrip(".") for at in places]
    starts = defaultdict(list)
    for number, word in enumerate(words):
        starts[word.lower()].append(number)
    found = []
    for character in cast:
        for alias in (character.name, *character.aliases):
            wanted = alias_words(alias)
            for start in {at for end in _ENDINGS for at in starts[wanted[0].lower() + end]}:
                here = tuple(words[start : start + len(wanted)])
                if len(here) == len(wanted) and all(map(_is_form_of, here, wanted)):
                    span = Mention(document, places[start], places[start + len(wanted) - 1])
                    found.append((-len(wanted), here != wanted, Occurrence(span, character, alias)))
    taken: set[int] = set()
    occurrences = []
    for *_, occurrence in sorted(found, key=lambda item: (*item[:2], item[2].span)):
        if taken.isdisjoint(occurrence.span.indices):
            taken.update(occurrence.span.indices)
            occurrences.append(occurrence)
    return occurrences


def named_mentions(
    occurrences: Sequence[Occurrence], mentions: Iterable[Mention], nested: bool, add: bool
) -> dict[Mention, Character]:
    """The mentions that aliases name. With `add`, an alias that is in none becomes one."""
    covering = defaultdict(list)
    for mention in mentions:
        for index in mention.indices:
            covering[index].append(mention)
    named: dict[Mention, Character] = {}
    for occurrence in occurrences:
        span = occurrence.span
        around = {mention for index in span.indices for mention in covering[index]}
        if nested:
            fitting = sorted(mention for mention in around if _is_called(mention, span))
            around = set(sorted(fitting, key=lambda each: each.last - each.first)[:1])
        for mention in around or ([span] if add else []):
            named.setdefault(mention, occurrence.character)
    return named


def _is_called(phrase: Mention, alias: Mention) -> bool:
    """*Graf Karl* is Karl, and *der Bruder Karls* is not."""
    relation = alias.document.parse[alias.head].relation
    return phrase.head in alias.indices or relation in ("flat", "appos")


def _is_form_of(word: str, wanted: str) -> bool:
    """A capital counts, so that *Fröhlich* is not *fröhlich*. A heading may be all capitals."""
    is_cased_alike = word[:1].isupper() or not wanted[0].isupper()
    return is_cased_alike and any(word.lower() == wanted.lower() + end for end in _ENDINGS)
