"""Coreference metrics (Pradhan et al. 2014), with their breakdowns and their significance.

The metrics are counts that add up over the documents of a corpus. Mentions of one document depend
on each other, so the tests of significance draw whole documents, and sum their counts.

MUC, B³ and LEA are sums over mentions, so each kind of mention gets its own terms of the sum while
the entities stay whole: a pronoun earns credit for being with the right name. CEAF-e is a sum over
entities, and cannot be divided so. All of them hide a book's main characters among the singletons.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from itertools import product
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.german.function_words import pronoun_of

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


NAME, NOUN, NAME_OR_NOUN, PRONOUN = KINDS = ("name", "noun", "name or noun", "pronoun")
METRICS_BY_KIND = ("muc", "b3", "lea", "mentions")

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
    sums: dict[str, dict[str, Counts]] = defaultdict(
        lambda: dict.fromkeys(METRICS_BY_KIND, Counts())
    )

    def add(mention: Mention, counts: Iterable[Counts]) -> None:
        metrics = sums[kind_of(mention)]
        for metric, more in zip(METRICS_BY_KIND, counts, strict=True):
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


DRAWS, CONFIDENCE = 10_000, 95
_SEED = 0
_FIGURES = (*METRICS, "conll")
# Differences this close are equal but for rounding.
_TIE = 1e-9

Interval = tuple[float, float]
_Array = NDArray[np.float64]


@dataclass(frozen=True)
class Difference:
    """One system's F1 less another's, with its interval and two-sided p-value."""

    difference: float
    interval: Interval
    p: float


def intervals(documents: Sequence[Scores]) -> dict[str, Interval]:
    """The percentile bootstrap interval of each F1."""
    return dict(zip(_FIGURES, _middle(_f1(_resampled(_counts(documents)))), strict=True))


def paired_test(a: Sequence[Scores], b: Sequence[Scores]) -> dict[str, Difference]:
    """Two systems' scores on the same documents. If neither is better, it makes no odds which of
    a document's two answers is whose: p is the share of such swaps that part them as far."""
    first, second = _counts(a), _counts(b)
    moved = _swapped(second - first)
    differences = _f1(first.sum(axis=0) + moved) - _f1(second.sum(axis=0) - moved)
    observed = differences[0]
    p_values = (np.abs(differences) >= np.abs(observed) - _TIE).mean(axis=0)
    bounds = _middle(_f1(_resampled(first)) - _f1(_resampled(second)))
    return dict(
        zip(_FIGURES, map(Difference, observed.tolist(), bounds, p_values.tolist()), strict=True)
    )


def welch_test(a: Sequence[float], b: Sequence[float]) -> float | None:
    """The two-sided p-value for equal means, such as those of two systems' scores over seeds.

    It is undefined where a side has fewer than two values, or where neither side varies.
    """
    from scipy.stats import ttest_ind_from_stats

    if min(len(a), len(b)) < 2 or stdev(a) == stdev(b) == 0:
        return None
    summaries = (fmean(a), stdev(a), len(a), fmean(b), stdev(b), len(b))
    return float(ttest_ind_from_stats(*summaries, equal_var=False).pvalue)


def _counts(documents: Sequence[Scores]) -> _Array:
    """[document, metric × 4 counts]"""
    return np.array([astuple(scores) for scores in documents], float).reshape(len(documents), -1)


def _resampled(counts: _Array) -> _Array:
    """The sums of each draw. Every system gets the same draws, which pairs them."""
    random, size = np.random.default_rng(_SEED), len(counts)
    return np.array([counts[random.integers(size, size=size)].sum(axis=0) for _ in range(DRAWS)])


def _swapped(counts: _Array) -> _Array:
    """The sums over all subsets of the documents, or over a sample. The empty one comes first."""
    random, size = np.random.default_rng(_SEED), len(counts)
    if 2**size <= DRAWS:
        subsets: _Array = np.array(list(product((0.0, 1.0), repeat=size)))
        return subsets @ counts
    sums = [counts[random.random(size) < 0.5].sum(axis=0) for _ in range(DRAWS - 1)]
    return np.array([np.zeros_like(counts[0]), *sums])


def _f1(sums: _Array) -> _Array:
    """[draw, figure] from [draw, metric × 4 counts]"""
    counts = sums.reshape(len(sums), len(METRICS), 4)
    recall, precision = (_ratio(counts[..., at], counts[..., at + 1]) for at in (0, 2))
    f1 = 100 * _ratio(2 * precision * recall, precision + recall)
    return np.column_stack([f1, f1[:, :3].mean(axis=1)])


def _ratio(numerator: _Array, denominator: _Array) -> _Array:
    return numerator / np.where(denominator == 0, 1, denominator)


def _middle(draws: _Array) -> list[Interval]:
    tail = (100 - CONFIDENCE) / 2
    low, high = np.percentile(draws, [tail, 100 - tail], axis=0).tolist()
    return list(zip(low, high, strict=True))
