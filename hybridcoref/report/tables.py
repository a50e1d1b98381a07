"""Scores and rules as tables for the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hybridcoref.metrics.scores import Scores
from hybridcoref.sieves.rules import Rule, RuleSet
from hybridcoref.sieves.vetoes import VETOES

_METRICS = {"muc": "MUC", "b3": "B³", "ceafe": "CEAF-e", "lea": "LEA", "mentions": "Mentions"}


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
    return _aligned(
        [["", "Precision", "Recall", "F1"], *rows, ["CoNLL", "", "", f"{scores.conll:.1f}"]]
    )


def systems_table(systems: Mapping[str, Scores]) -> str:
    """A row for each system, with precision, recall and F1 under each metric."""
    rows = [["", *_METRICS.values(), "CoNLL"], ["System", *["P     R    F1"] * len(_METRICS), "F1"]]
    for system, scores in systems.items():
        values = scores.as_dict()
        cells = [" ".join(f"{x:>5}" for x in _figures(values[key])).strip() for key in _METRICS]
        rows.append([system, *cells, f"{scores.conll:.1f}"])
    return _aligned(rows)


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
    return _aligned([header, *cells])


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


def _figures(metric: Mapping[str, float]) -> list[str]:
    return [f"{value:.1f}" for value in metric.values()]


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "".join(
        "   ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip() + "\n"
        for label, *cells in rows
    )
