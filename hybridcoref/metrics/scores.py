"""Matching a response's mentions to its key's, and the metrics on them (Pradhan et al. 2014).

The metrics are counts that add up over the documents of a corpus.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity, Mention, Resolution

EXACT, HEAD = MATCHES = ("exact", "head")

HeadOf = Callable[[Mention], int]
Chains = Sequence[Collection[Hashable]]


@dataclass(frozen=True)
class Part:
    """Those mentions of an entity that the other side has in its entity `other`."""

    other: Entity
    mentions: list[Mention]


@dataclass(frozen=True)
class Alignment:
    """The entities that count in one document. `partners` leads from key to response."""

    document: Document
    key: Sequence[Entity]
    response: Sequence[Entity]
    partners: Mapping[Mention, Mention]

    @cached_property
    def swapped(self) -> "Alignment":
        partners = {found: wanted for wanted, found in self.partners.items()}
        return Alignment(self.document, self.response, self.key, partners)

    def parts(self, entity: Entity) -> list[Part]:
        """How the response divides an entity of the key. A missed mention is in no part."""
        parts: dict[int, Part] = {}
        for mention in entity.mentions:
            if mention in self.partners:
                other = self._response_entity_of[self.partners[mention]]
                parts.setdefault(other.id, Part(other, [])).mentions.append(mention)
        return list(parts.values())

    @cached_property
    def _response_entity_of(self) -> dict[Mention, Entity]:
        return {mention: entity for entity in self.response for mention in entity.mentions}


def align(
    key: Resolution, response: Resolution, singletons: bool = True, head_of: HeadOf | None = None
) -> Alignment:
    """By span or, given `head_of`, by head. Singletons that don't count go before matching."""
    sides = [
        [entity for entity in side.entities if singletons or len(entity.mentions) > 1]
        for side in (key, response)
    ]
    wanted, found = ([mention for each in side for mention in each.mentions] for side in sides)
    if head_of is None:
        partners = _same_spans(wanted, found)
    else:
        rivals: dict[int, tuple[list[Mention], list[Mention]]] = defaultdict(lambda: ([], []))
        for side, mentions in enumerate((wanted, found)):
            for mention in sorted(mentions):
                rivals[head_of(mention)][side].append(mention)
        partners = dict(pair for group in rivals.values() for pair in _same_head(*group))
    return Alignment(key.document, sides[0], sides[1], partners)


def _same_spans(key: list[Mention], response: list[Mention]) -> dict[Mention, Mention]:
    found = {mention: mention for mention in response}
    return {mention: found[mention] for mention in key if mention in found}


def _same_head(key: list[Mention], response: list[Mention]) -> Iterator[tuple[Mention, Mention]]:
    """As in the CorefUD scorer: equal spans first, then the rest so as to cover most of the key."""
    from scipy.optimize import linear_sum_assignment

    equal = _same_spans(key, response)
    yield from equal.items()
    key, response = ([each for each in side if each not in equal] for side in (key, response))
    if key and response:
        covered = [
            [len({*wanted.indices} & {*found.indices}) / len(wanted.indices) for found in response]
            for wanted in key
        ]
        for row, column in zip(*linear_sum_assignment(covered, maximize=True), strict=True):
            yield key[row], response[column]


@dataclass(frozen=True)
class Counts:
    recall_numerator: float = 0.0
    recall_denominator: float = 0.0
    precision_numerator: float = 0.0
    precision_denominator: float = 0.0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.recall_numerator + other.recall_numerator,
            self.recall_denominator + other.recall_denominator,
            self.precision_numerator + other.precision_numerator,
            self.precision_denominator + other.precision_denominator,
        )

    @property
    def recall(self) -> float:
        return 100 * self.recall_numerator / (self.recall_denominator or 1)

    @property
    def precision(self) -> float:
        return 100 * self.precision_numerator / (self.precision_denominator or 1)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


def mentions(key: Chains, response: Chains) -> Counts:
    return _both_ways(key, response, lambda size, shared, _: (sum(shared.values()), size))


def muc(key: Chains, response: Chains) -> Counts:
    """Vilain et al. (1995): the links that a chain keeps when the other side cuts it up."""
    return _both_ways(
        key, response, lambda size, shared, _: (sum(shared.values()) - len(shared), size - 1)
    )


def b_cubed(key: Chains, response: Chains) -> Counts:
    """Bagga and Baldwin (1998): for each mention, the share of its chain that it is found with."""
    return _both_ways(
        key, response, lambda size, shared, _: (sum(n * n for n in shared.values()) / size, size)
    )


def lea(key: Chains, response: Chains) -> Counts:
    """Moosavi and Strube (2016): the share of a chain's pairs found, weighted by its size."""

    def resolved(size: int, shared: Counter[int], others: Chains) -> tuple[float, float]:
        if size == 1:
            # A singleton has one link, to itself, which only another singleton reproduces.
            return sum(len(others[other]) == 1 for other in shared), 1
        return sum(n * (n - 1) for n in shared.values()) / (size - 1), size

    return _both_ways(key, response, resolved)


def ceaf_e(key: Chains, response: Chains) -> Counts:
    """Luo (2005): the Dice similarity of chains under the best one-to-one alignment."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    similarity = {
        (row, column): 2 * count / (len(key[row]) + len(response[column]))
        for row, shared in enumerate(_overlaps(key, response))
        for column, count in shared.items()
    }
    total = 0.0
    if similarity:
        # A novel has thousands of chains, so the matrix is sparse. Each key chain gets a spare
        # column of similarity 0, which makes a full matching possible.
        cells = similarity | {(row, len(response) + row): 0.0 for row in range(len(key))}
        costs = csr_array(
            ([2 - value for value in cells.values()], tuple(zip(*cells, strict=True)))
        )
        total = sum(
            cells[cell] for cell in zip(*min_weight_full_bipartite_matching(costs), strict=True)
        )
    return Counts(total, len(key), total, len(response))


def _overlaps(chains: Chains, others: Chains) -> list[Counter[int]]:
    """For each chain, how many of its mentions each of the other chains holds."""
    other_of = {mention: number for number, other in enumerate(others) for mention in other}
    return [
        Counter(other_of[mention] for mention in chain if mention in other_of) for chain in chains
    ]


def _both_ways(
    key: Chains,
    response: Chains,
    ratio: Callable[[int, Counter[int], Chains], tuple[float, float]],
) -> Counts:
    """Precision is recall with the sides swapped. `ratio` gives one chain's two terms."""
    sums: list[float] = []
    for chains, others in ((key, response), (response, key)):
        terms = [
            ratio(len(chain), shared, others)
            for chain, shared in zip(chains, _overlaps(chains, others), strict=True)
        ]
        sums += [sum(term[0] for term in terms), sum(term[1] for term in terms)]
    return Counts(*sums)


@dataclass(frozen=True)
class Scores:
    """A system's scores. Each metric has `precision`, `recall` and `f1`, in percent.

    Attributes:
        muc: MUC, which counts links.
        b3: B³, which averages over mentions.
        ceafe: CEAF-e, which pairs entities one to one.
        lea: LEA, which weighs entities by their size.
        mentions: Mention detection, whatever the entities.
    """

    muc: Counts
    b3: Counts
    ceafe: Counts
    lea: Counts
    mentions: Counts

    @property
    def conll(self) -> float:
        """CoNLL F1: the mean F1 of MUC, B³ and CEAF-e."""
        return (self.muc.f1 + self.b3.f1 + self.ceafe.f1) / 3

    def as_dict(self) -> dict[str, dict[str, float]]:
        """The scores as `score --json` prints them."""
        metrics = {name: getattr(self, name).as_dict() for name in METRICS}
        return metrics | {"conll": {"f1": self.conll}}


METRICS = tuple(field.name for field in fields(Scores))


def score_pairs(pairs: Iterable[tuple[Resolution, Resolution]], singletons: bool = True) -> Scores:
    """Scores over pairs of key and response. Without singletons, both sides lose theirs."""
    return score_alignments(align(key, response, singletons) for key, response in pairs)


def score_alignments(alignments: Iterable[Alignment]) -> Scores:
    documents = [_chains(alignment) for alignment in alignments]
    metrics = (muc, b_cubed, ceaf_e, lea, mentions)
    return Scores(
        *(sum((metric(*document) for document in documents), Counts()) for metric in metrics)
    )


def _chains(alignment: Alignment) -> tuple[Chains, Chains]:
    """A key mention goes by its partner. Without one it equals nothing, not even its own span."""
    key = [
        [alignment.partners.get(mention) or object() for mention in entity.mentions]
        for entity in alignment.key
    ]
    return key, [entity.mentions for entity in alignment.response]
