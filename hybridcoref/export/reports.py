"""The reports on scores, rules and corpora: tables for the terminal, and their data for JSON."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

from hybridcoref.core.escaping import printable
from hybridcoref.export.marked_text import located, passage
from hybridcoref.metrics import (
    CONFIDENCE,
    KINDS,
    LARGEST,
    METRICS_BY_KIND,
    Alignment,
    MainCharacters,
    Mistake,
    Part,
    Scores,
    fusions,
    intervals,
    main_characters,
    paired_test,
    score_alignments,
    scores_by_kind,
    splits,
)
from hybridcoref.sieves.constraints import VETOES
from hybridcoref.sieves.rules import Rule, RuleSet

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


_MOST_PARTS = 4  # of one mistake in the text; JSON has them all

Answers = Mapping[str, Sequence[Alignment]]


@dataclass(frozen=True)
class Section:
    key: str
    data: object
    text: str


def intervals_section(systems: Mapping[str, Sequence[Scores]]) -> Section:
    found = {system: intervals(documents) for system, documents in systems.items()}
    rows = [
        [system, *("{:.1f} to {:.1f}".format(*bounds[key]) for key in LABELS)]
        for system, bounds in found.items()
    ]
    title = f"{CONFIDENCE}% intervals of F1, by a bootstrap over documents\n"
    return Section("intervals", found, title + align_columns([["System", *LABELS.values()], *rows]))


def comparisons_section(systems: Mapping[str, Sequence[Scores]]) -> Section:
    data, rows = [], [["Systems", "Difference", f"{CONFIDENCE}% interval", "p"]]
    for b, a in combinations(systems, 2):
        found = paired_test(systems[a], systems[b])
        data.append({"system": a, "baseline": b} | {key: asdict(found[key]) for key in found})
        conll = found["conll"]
        interval = "{:+.1f} to {:+.1f}".format(*conll.interval)
        rows.append([f"{a} - {b}", f"{conll.difference:+.1f}", interval, f"{conll.p:.4f}"])
    title = "CoNLL F1 compared, by a paired permutation test over documents\n"
    return Section("comparisons", data, title + align_columns(rows))


def documents_section(answers: Answers, systems: Mapping[str, Sequence[Scores]]) -> Section:
    documents = [alignment.document for alignment in next(iter(answers.values()))]
    data = {
        system: [
            {"name": document.name, "tokens": len(document.tokens)} | scores.as_dict()
            for document, scores in zip(documents, found, strict=True)
        ]
        for system, found in systems.items()
    }
    rows = [
        [printable(document.name), system, f"{len(document.tokens):,}", *_f1(found[at])]
        for at, document in enumerate(documents)
        for system, found in systems.items()
    ]
    header = ["Document", "System", "Tokens", *LABELS.values()]
    return Section("documents", data, "F1 by document\n" + align_columns([header, *rows], labels=2))


def kinds_section(answers: Answers) -> Section:
    data: dict[str, dict[str, object]] = {system: {} for system in answers}
    names, figures = metric_headers(METRICS_BY_KIND)
    rows = []
    for system, alignments in answers.items():
        for kind, metrics in scores_by_kind(alignments).items():
            count = round(metrics["mentions"].recall_denominator)
            values = {key: counts.as_dict() for key, counts in metrics.items()}
            data[system][kind] = {"in_key": count} | values
            rows.append([kind, system, f"{count:,}", *map(metric_cell, values.values())])
    rows.sort(key=lambda row: KINDS.index(row[0]))
    table = align_columns(
        [["", "", "", *names], ["Kind", "System", "In key", *figures], *rows], labels=2
    )
    return Section("kinds", data, "By kind of mention\n" + table)


def characters_section(answers: Answers) -> Section:
    data = {system: _characters_data(alignments) for system, alignments in answers.items()}
    kinds = [k for k in KINDS if any(k in each["kinds"] for each in data.values())]

    def row(name: str, system: str, figures: Mapping[str, Any]) -> list[str]:
        shares = [figures["right"], *map(figures["kinds"].get, kinds)]
        values = [figures["characters"], *shares, figures["repeats"]]
        cells = ("-" if x is None else str(round(x, 1)) for x in values)
        return [printable(name), system, *cells]

    rows = [["Document", "System", "Characters", "Right", *map(str.capitalize, kinds), "Repeats"]]
    for system, means in data.items():
        rows += [row(figures["name"], system, figures) for figures in means["documents"]]
    rows += [row("mean", system, means) for system, means in data.items()]
    title = (
        "Main characters: percent of their mentions that are right, "
        f"and repeats among the {LARGEST} largest entities\n"
    )
    return Section("characters", data, title + align_columns(rows, labels=2))


def lengths_section(by_length: Mapping[int | None, Answers]) -> Section:
    """The length None stands for the documents as they are."""
    data: dict[str, list[object]] = {}
    rows = [["At most", "System", "Pieces", *LABELS.values()]]
    for length, answers in by_length.items():
        for system, pieces in answers.items():
            scores = score_alignments(pieces)
            size = {"max_tokens": length, "pieces": len(pieces)}
            data.setdefault(system, []).append(size | scores.as_dict())
            label = f"{length:,} tokens" if length else "whole"
            rows.append([label, system, f"{len(pieces):,}", *_f1(scores)])
    title = "F1 by length, with the documents cut at sentence ends and resolved again\n"
    return Section("lengths", data, title + align_columns(rows, labels=2))


def errors_section(answers: Answers, most: int) -> Section:
    data: dict[str, dict[str, object]] = {system: {} for system in answers}
    blocks = []
    for system, alignments in answers.items():
        for key, find, meaning in (
            ("splits", splits, "an entity of the key, and those that its mentions went to"),
            ("fusions", fusions, "one of its entities, and those of the key that are in it"),
        ):
            worst = find(alignments)[:most]
            data[system][key] = [_mistake_data(mistake) for mistake in worst]
            lines = [line for mistake in worst for line in _mistake_lines(mistake)] or ["  none"]
            blocks.append("\n".join([f"Worst {key} of {system}: {meaning}", *lines, ""]))
    return Section("errors", data, "\n".join(blocks))


def _f1(scores: Scores) -> list[str]:
    values = scores.as_dict()
    return [f"{values[key]['f1']:.1f}" for key in LABELS]


def _characters_data(alignments: Sequence[Alignment]) -> dict[str, Any]:
    """Each document's figures, and their means. One without a main character has none."""
    found = [(each.document.name, main_characters(each)) for each in alignments]
    documents = [_shares(name, counts) for name, counts in found if counts.count]
    means = {
        key: fmean(each[key] for each in documents) if documents else None
        for key in ("characters", "right", "repeats")
    }
    kinds = {
        kind: fmean(shares)
        for kind in KINDS
        if (shares := [each["kinds"][kind] for each in documents if kind in each["kinds"]])
    }
    return means | {"kinds": kinds, "documents": documents}


def _shares(name: str, counts: MainCharacters) -> dict[str, Any]:
    return {
        "name": name,
        "characters": counts.count,
        "right": 100 * counts.right.total() / counts.mentions.total(),
        "repeats": counts.repeats,
        "kinds": {kind: 100 * counts.right[kind] / n for kind, n in counts.mentions.items()},
    }


def _mistake_data(mistake: Mistake) -> dict[str, object]:
    def part_data(part: Part) -> dict[str, object]:
        first = part.mentions[0]
        place = {"start": first.start, "end": first.end, "passage": passage(first)}
        return {"entity": part.other.name, "mentions": len(part.mentions)} | place

    return {
        "document": mistake.document.name,
        "entity": mistake.entity.name,
        "mentions": len(mistake.entity.mentions),
        "misplaced": mistake.misplaced,
        "parts": [part_data(part) for part in mistake.parts],
    }


def _mistake_lines(mistake: Mistake) -> list[str]:
    shown, rest = mistake.parts[:_MOST_PARTS], mistake.parts[_MOST_PARTS:]
    width = max(len(part.other.name) for part in shown)
    share = f"{mistake.misplaced} of {len(mistake.entity.mentions)} mentions misplaced"
    lines = [f"  {mistake.entity.name} in {mistake.document.name}: {share}"]
    lines += [
        f"  {len(part.mentions):>6}  {part.other.name:<{width}}  {located(part.mentions[0])}"
        for part in shown
    ]
    if rest:
        lines.append(f"  {sum(len(part.mentions) for part in rest):>6}  in {len(rest)} more")
    return [printable(line) for line in lines]
