"""All metrics for a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from hybridcoref.core.resolution import Resolution
from hybridcoref.metrics import counts
from hybridcoref.metrics.counts import Chains, Counts
from hybridcoref.metrics.matching import Alignment, align


@dataclass(frozen=True)
class Scores:
    """Each metric has `precision`, `recall` and `f1`, in percent."""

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
        metrics = {name: getattr(self, name).as_dict() for name in METRICS}
        return metrics | {"conll": {"f1": self.conll}}


METRICS = tuple(field.name for field in fields(Scores))


def score_pairs(pairs: Iterable[tuple[Resolution, Resolution]], singletons: bool = True) -> Scores:
    """Scores over pairs of key and response. Without singletons, both sides lose theirs."""
    return score_alignments(align(key, response, singletons) for key, response in pairs)


def score_alignments(alignments: Iterable[Alignment]) -> Scores:
    documents = [_chains(alignment) for alignment in alignments]
    metrics = (counts.muc, counts.b_cubed, counts.ceaf_e, counts.lea, counts.mentions)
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
