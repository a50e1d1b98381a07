"""The metrics, as counts that add up over the documents of a corpus (Pradhan et al. 2014)."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, fields

from hybridcoref.core.resolution import Resolution
from hybridcoref.metrics.matching import Alignment, align

Chains = Sequence[Collection[Hashable]]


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
