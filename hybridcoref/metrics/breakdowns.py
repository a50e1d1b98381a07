"""Closer looks at a score: by kind of mention, split and fused entities, and the main characters.

MUC, B³ and LEA are sums over mentions, so each kind gets its own terms of the sum while the
entities stay whole: a pronoun earns credit for being with the right name. CEAF-e is a sum over
entities, and cannot be divided so. All of them hide a book's main characters among the singletons.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity, Mention
from hybridcoref.german.pronouns import pronoun_of
from hybridcoref.metrics.scores import Alignment, Counts, Part

NAME, NOUN, NAME_OR_NOUN, PRONOUN = KINDS = ("name", "noun", "name or noun", "pronoun")
METRICS = ("muc", "b3", "lea", "mentions")

# For each of the metrics, a numerator and a denominator.
_Terms = tuple[tuple[float, float], ...]
# A main character has this share of the key's mentions.
LEAST_SHARE = 0.005
# Repeats are counted among this many of the response's entities.
LARGEST = 15


def kind_of(mention: Mention) -> str:
    """Only a parse tells a name from a noun, since German capitalises both."""
    document, head = mention.document, mention.head
    is_pronoun = pronoun_of(document.tokens[head].norm) is not None
    if not document.parse:
        return PRONOUN if is_pronoun else NAME_OR_NOUN
    if is_pronoun or document.parse[head].upos in ("PRON", "DET"):
        return PRONOUN
    titled = set(document.children(head, "flat", "appos")).intersection(mention.indices)
    return NAME if any(document.parse[at].upos == "PROPN" for at in (head, *titled)) else NOUN


def scores_by_kind(alignments: Iterable[Alignment]) -> dict[str, dict[str, Counts]]:
    """For the kinds that occur. Two mentions that match are of the key's kind."""
    sums: dict[str, dict[str, Counts]] = defaultdict(lambda: dict.fromkeys(METRICS, Counts()))

    def add(mention: Mention, counts: Iterable[Counts]) -> None:
        metrics = sums[kind_of(mention)]
        for metric, more in zip(METRICS, counts, strict=True):
            metrics[metric] += more

    for alignment in alignments:
        for mention, terms in _recall_terms(alignment):
            add(mention, (Counts(*term, 0, 0) for term in terms))
        for mention, terms in _recall_terms(alignment.swapped):
            in_key = alignment.swapped.partners.get(mention, mention)
            add(in_key, (Counts(0, 0, *term) for term in terms))
    return {kind: sums[kind] for kind in KINDS if kind in sums}


def _recall_terms(alignment: Alignment) -> Iterator[tuple[Mention, _Terms]]:
    for entity in alignment.key:
        size = len(entity.mentions)
        part_of = {each: part for part in alignment.parts(entity) for each in part.mentions}
        for mention in entity.mentions:
            needs_link = mention != entity.mentions[0]
            if (part := part_of.get(mention)) is None:
                yield mention, ((0, needs_link), (0, 1), (0, 1), (0, 1))
                continue
            has_link, shared = mention != part.mentions[0], len(part.mentions)
            pairs = (shared - 1) / (size - 1) if size > 1 else len(part.other.mentions) == 1
            yield mention, ((has_link, needs_link), (shared / size, 1), (pairs, 1), (1, 1))


@dataclass(frozen=True)
class Mistake:
    """An entity of one side that the other side has in several parts, the largest first."""

    document: Document
    entity: Entity
    parts: list[Part]

    @property
    def misplaced(self) -> int:
        return sum(len(part.mentions) for part in self.parts[1:])


def splits(alignments: Iterable[Alignment]) -> list[Mistake]:
    """The entities of the key that the response divides, the worst first."""
    found = [
        Mistake(alignment.document, entity, sorted(parts, key=lambda part: -len(part.mentions)))
        for alignment in alignments
        for entity in alignment.key
        if len(parts := alignment.parts(entity)) > 1
    ]
    return sorted(found, key=lambda mistake: -mistake.misplaced)


def fusions(alignments: Iterable[Alignment]) -> list[Mistake]:
    """The entities of the response that hold several of the key, the worst first."""
    return splits(alignment.swapped for alignment in alignments)


@dataclass(frozen=True)
class MainCharacters:
    """The figures of one document.

    Attributes:
        count: How many main characters the key has.
        mentions: Their mentions, by kind.
        right: Those of them that lie in their character's partner in the response, by kind.
        repeats: How many of the response's largest entities are mostly someone whom a larger one
            mostly is.
    """

    count: int
    mentions: Counter[str]
    right: Counter[str]
    repeats: int


def main_characters(alignment: Alignment) -> MainCharacters:
    total = sum(len(entity.mentions) for entity in alignment.key)
    main = [entity for entity in alignment.key if len(entity.mentions) >= LEAST_SHARE * total]
    return MainCharacters(
        len(main),
        Counter(kind_of(mention) for entity in main for mention in entity.mentions),
        Counter(kind_of(mention) for part in paired(alignment, main) for mention in part.mentions),
        _repeats(alignment.swapped),
    )


def paired(alignment: Alignment, main: list[Entity]) -> list[Part]:
    """What each character shares with its partner, paired one to one so that most is shared."""
    from scipy.optimize import linear_sum_assignment

    parts = [{part.other.id: part for part in alignment.parts(entity)} for entity in main]
    ids = sorted({id for by_id in parts for id in by_id})
    if not ids:
        return []
    shared = [[len(by_id[id].mentions) if id in by_id else 0 for id in ids] for by_id in parts]
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return [parts[row][ids[column]] for row, column in pairs if shared[row][column]]


def _repeats(swapped: Alignment) -> int:
    largest = sorted(swapped.key, key=lambda entity: -len(entity.mentions))[:LARGEST]
    characters = [
        max(parts, key=lambda part: len(part.mentions)).other.id
        for entity in largest
        if (parts := swapped.parts(entity))
    ]
    return len(characters) - len(set(characters))
