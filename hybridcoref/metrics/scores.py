"""All metrics for a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.metrics import counts
from hybridcoref.metrics.counts import Counts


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
        metrics = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: {"precision": metric.precision, "recall": metric.recall, "f1": metric.f1}
            for name, metric in metrics.items()
        } | {"conll": {"f1": self.conll}}


def score_pairs(pairs: Iterable[tuple[Resolution, Resolution]], singletons: bool = True) -> Scores:
    """Scores over pairs of key and response. Without singletons, both sides lose theirs."""

    def chains(resolution: Resolution) -> list[tuple[Mention, ...]]:
        least = 1 if singletons else 2
        return [entity.mentions for entity in resolution.entities if len(entity.mentions) >= least]

    documents = [(chains(key), chains(response)) for key, response in pairs]
    metrics = (counts.muc, counts.b_cubed, counts.ceaf_e, counts.lea, counts.mentions)
    return Scores(
        *(sum((metric(*document) for document in documents), Counts()) for metric in metrics)
    )
