"""What labelled corpora hold, as JSON values and as a table for the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from hybridcoref.export.tables import aligned


@dataclass(frozen=True)
class CorpusRow:
    """`kinds` counts the mentions that are names, nouns and pronouns."""

    corpus: str
    documents: int
    tokens: int
    entities: int
    singletons: int
    kinds: Mapping[str, int]

    @property
    def mentions(self) -> int:
        return sum(self.kinds.values())

    @property
    def mentions_per_document(self) -> float:
        return self.mentions / self.documents

    @property
    def percentages(self) -> dict[str, float]:
        """Each kind's share of the mentions, and the singletons' share of the entities."""
        kinds = {kind: 100 * count / self.mentions for kind, count in self.kinds.items()}
        return kinds | {"singleton": 100 * self.singletons / self.entities}

    def as_dict(self) -> dict[str, object]:
        return asdict(self) | {
            "mentions": self.mentions,
            "mentions_per_document": self.mentions_per_document,
            "percent": self.percentages,
        }


def corpus_table(rows: Sequence[CorpusRow]) -> str:
    counts = ["Documents", "Tokens", "Entities", "Mentions", "per document"]
    shares = [f"{name.capitalize()}s" for name in rows[0].percentages]
    cells = [
        [row.corpus]
        + [f"{count:,}" for count in (row.documents, row.tokens, row.entities, row.mentions)]
        + [f"{row.mentions_per_document:,.1f}"]
        + [f"{share:.1f}%" for share in row.percentages.values()]
        for row in rows
    ]
    return aligned([["Corpus", *counts, *shares], *cells])
