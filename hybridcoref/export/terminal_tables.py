"""Scores, rules and corpus statistics as tables for the terminal."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass

from hybridcoref.metrics.scores import Scores
from hybridcoref.sieves.rules import Rule, RuleSet
from hybridcoref.sieves.vetoes import VETOES

_METRICS = {"muc": "MUC", "b3": "B³", "ceafe": "CEAF-e", "lea": "LEA", "mentions": "Mentions"}
LABELS = _METRICS | {"conll": "CoNLL"}


@dataclass(frozen=True)
class PassRow:
    name: str
    links: int
    right: int
    scores: Scores

    def as_dict(self) -> dict[str, object]:
        return {"name": self.name, "links": self.links, "right": self.right} | self.scores.as_dict()


def score_table(scores: Scores) -> str:
    """A row for each metric."""
    values = scores.as_dict()
    rows = [[label, *_figures(values[key])] for key, label in _METRICS.items()]
    return align_columns(
        [["", "Precision", "Recall", "F1"], *rows, ["CoNLL", "", "", f"{scores.conll:.1f}"]]
    )


def systems_table(systems: Mapping[str, Scores]) -> str:
    """A row for each system, with precision, recall and F1 under each metric."""
    names, figures = metric_headers(_METRICS)
    rows = [["", *names, "CoNLL"], ["System", *figures, "F1"]]
    for system, scores in systems.items():
        values = scores.as_dict()
        rows.append(
            [system, *(metric_cell(values[key]) for key in _METRICS), f"{scores.conll:.1f}"]
        )
    return align_columns(rows)


def passes_table(rows: Sequence[PassRow]) -> str:
    header = ["After the pass", "Links", "Right %", "MUC", "B³", "CEAF-e", "CoNLL"]
    cells = [
        [row.name, str(row.links), f"{100 * row.right / row.links:.1f}" if row.links else "-"]
        + [
            f"{x:.1f}"
            for x in (row.scores.muc.f1, row.scores.b3.f1, row.scores.ceafe.f1, row.scores.conll)
        ]
        for row in rows
    ]
    return align_columns([header, *cells])


def rules_table(rules: RuleSet) -> str:
    """The passes, numbered, with the file that each comes from. Then all that forbids a link."""
    width = max(len(name) for name in (*VETOES, *(rule.name for rule in rules.rules)))
    origin = max((len(rule.file.name) for rule in rules.rules), default=0)
    passes = [rule for rule in rules.rules if not rule.forbid]
    bans = [rule for rule in rules.rules if rule.forbid]

    def row(rule: Rule) -> str:
        return f"{rule.name:<{width}}  {rule.file.name:<{origin}}  {rule.description}".rstrip()

    lines = [f"{number:>3}  {row(rule)}" for number, rule in enumerate(passes, start=1)]
    lines += ["", "Two entities are never joined if:", *(f"     {row(ban)}" for ban in bans)]
    lines += [
        f"     {name:<{width}}  {reason}"
        for name, reason in VETOES.items()
        if name not in rules.disabled_vetoes
    ]
    return "".join(f"{line}\n" for line in lines)


def metric_headers(metrics: Collection[str]) -> tuple[list[str], list[str]]:
    """The two rows above columns of `metric_cell`."""
    return [LABELS[key] for key in metrics], ["P     R    F1"] * len(metrics)


def metric_cell(metric: Mapping[str, float]) -> str:
    return " ".join(f"{figure:>5}" for figure in _figures(metric)).strip()


def align_columns(rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns are flush left, and the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        [*map(str.ljust, row[:labels], widths), *map(str.rjust, row[labels:], widths[labels:])]
        for row in rows
    )
    return "".join("   ".join(cells).rstrip() + "\n" for cells in lines)


def _figures(metric: Mapping[str, float]) -> list[str]:
    return [f"{value:.1f}" for value in metric.values()]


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
    return align_columns([["Corpus", *counts, *shares], *cells])
