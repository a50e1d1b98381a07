"""What an experiment found: its figures as JSON and CSV, and as tables in text, LaTeX and HTML."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, product
from statistics import fmean, stdev

from hybridcoref.core.choices import END_TO_END, GOLD_MENTIONS, MODES, SIEVES
from hybridcoref.core.escaping import escape_formula
from hybridcoref.export.html_pages import render_template
from hybridcoref.export.reports import LABELS, align_columns
from hybridcoref.metrics import METRICS, Scores, welch_test

SOURCE, TARGET = SIDES = ("source", "target")
MODE_LABELS = {END_TO_END: "End to end", GOLD_MENTIONS: "Gold mentions"}
DROPS = {"drop": "Drop", "lost_mentions": "Lost mentions", "lost_links": "Lost links"}
# Whether a row has learnt from a corpus.
YES, NO, IN_PART = "yes", "no", "in part"

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Sample:
    """A figure for each seed."""

    values: Sequence[float]

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def deviation(self) -> float | None:
        return stdev(self.values) if len(self.values) > 1 else None

    def __sub__(self, other: "Sample") -> "Sample":
        return Sample([a - b for a, b in zip(self.values, other.values, strict=True)])

    def __str__(self) -> str:
        return f"{self.mean:z.1f}" + ("" if self.deviation is None else f" ± {self.deviation:.1f}")


@dataclass(frozen=True)
class Trial:
    """One seed on one corpus, over all folds. `found` counts found and labelled mentions."""

    seed: int | None
    scores: Mapping[str, Scores]
    found: Mapping[str, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Row:
    """`count_documents` is what its network last learnt from, as the mean over folds."""

    label: str
    system: str
    training: str
    settings: str
    has_seen: Mapping[str, str]
    trials: Mapping[str, Sequence[Trial]]
    documents: float
    dev: Sample | None

    def score(self, side: str, mode: str, metric: str, figure: str = "f1") -> Sample:
        return Sample([trial.scores[mode].as_dict()[metric][figure] for trial in self.trials[side]])

    def drops(self, metric: str) -> dict[str, Sample]:
        """With gold mentions only links can be lost. The rest of the drop is the mentions'."""
        whole, links = (
            self.score(SOURCE, mode, metric) - self.score(TARGET, mode, metric) for mode in MODES
        )
        return dict(zip(DROPS, (whole, whole - links, links), strict=True))

    def recall(self, side: str, kind: str) -> Sample | None:
        counts = [trial.found[kind] for trial in self.trials[side]]
        return Sample([100 * found / total for found, total in counts]) if counts[0][1] else None


@dataclass(frozen=True)
class Curve:
    """One system on the target, with ever more of the target's documents."""

    label: str
    points: Sequence[Row]

    def passes(self, rival: Row, mode: str, metric: str) -> float | None:
        """The fewest documents from which on it stays above the rival."""
        fewest, bar = None, rival.score(TARGET, mode, metric).mean
        for point in reversed(self.points):
            if point.score(TARGET, mode, metric).mean <= bar:
                break
            fewest = point.documents
        return fewest


@dataclass(frozen=True)
class Results:
    """`caveats` go wherever figures go: who made the labels, and what else a row has seen."""

    title: str
    names: Mapping[str, str]
    metric: str
    singletons: bool
    seeds: Sequence[int]
    rows: Sequence[Row]
    curves: Sequence[Curve]
    caveats: Sequence[str]
    protocol: str

    @property
    def measure(self) -> str:
        return f"{LABELS[self.metric]} F1"

    @property
    def conditions(self) -> str:
        singletons = "with singletons" if self.singletons else "without singletons"
        if len(self.seeds) < 2:
            return singletons
        return f"{singletons}, mean ± standard deviation over {len(self.seeds)} seeds"

    @property
    def sieves(self) -> list[Row]:
        return [row for row in self.rows if row.system == SIEVES]

    def p_value(self, a: Row, b: Row, side: str, mode: str) -> float | None:
        """The sieves score the same for every seed, which makes it a test of one sample."""
        samples = [list(row.score(side, mode, self.metric).values) for row in (a, b)]
        first, second = (values * (len(self.seeds) // len(values)) for values in samples)
        return welch_test(first, second)

    def pairs(self) -> Iterator[tuple[Row, Row]]:
        """Each row with the earlier ones that share its settings, or differ only in them."""
        for earlier, row in combinations(self.rows, 2) if len(self.seeds) > 1 else ():
            is_twin = (earlier.system, earlier.training) == (row.system, row.training)
            if row.system != SIEVES and (is_twin or earlier.settings in ("", row.settings)):
                yield row, earlier


def count_documents(count: float) -> str:
    return "1 document" if count == 1 else f"{count:g} documents"


def as_json(results: Results) -> str:
    comparisons = [
        {"row": a.label, "against": b.label, "side": side, "mode": mode}
        | {"p": results.p_value(a, b, side, mode)}
        for (a, b), side, mode in product(results.pairs(), SIDES, MODES)
    ]
    content = {
        "format_version": FORMAT_VERSION,
        "title": results.title,
        "corpora": results.names,
        "metric": results.metric,
        "singletons": results.singletons,
        "seeds": results.seeds,
        "caveats": results.caveats,
        "protocol": results.protocol,
        "rows": [_row(row) | {"drops": _drops(row)} for row in results.rows],
        "curves": [_curve(curve, results) for curve in results.curves],
        "comparisons": comparisons,
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def scores_csv(results: Results) -> str:
    """A line for each row or point of a curve, corpus, mode and seed."""
    points = [point for curve in results.curves for point in curve.points]
    rows = [*product(["table"], results.rows), *product(["curve"], points)]
    return _csv(
        {"part": part} | _identity(row) | line
        for part, row in rows
        for line in _score_lines(row, results)
    )


def drops_csv(results: Results) -> str:
    """A line for each row, metric and seed."""
    return _csv(
        _identity(row)
        | {"metric": metric, "seed": trial.seed}
        | {key: drop.values[at] for key, drop in row.drops(metric).items()}
        for row, metric in product(results.rows, LABELS)
        for at, trial in enumerate(row.trials[TARGET])
    )


def _identity(row: Row) -> dict[str, object]:
    keys = ("label", "system", "training", "settings", "documents")
    return {key: getattr(row, key) for key in keys}


def _row(row: Row) -> dict[str, object]:
    trials = {
        side: [
            {"seed": trial.seed, "scores": {mode: trial.scores[mode].as_dict() for mode in MODES}}
            | {
                "mentions": {
                    kind: {"found": a, "labelled": b} for kind, (a, b) in trial.found.items()
                }
            }
            for trial in found
        ]
        for side, found in row.trials.items()
    }
    means = {
        side: {mode: {key: _sample(row.score(side, mode, key)) for key in LABELS} for mode in MODES}
        for side in row.trials
    }
    dev = row.dev and _sample(row.dev)
    return _identity(row) | {"has_seen": row.has_seen, "dev": dev, "f1": means, "trials": trials}


def _drops(row: Row) -> dict[str, object]:
    return {key: {part: _sample(drop) for part, drop in row.drops(key).items()} for key in LABELS}


def _curve(curve: Curve, results: Results) -> dict[str, object]:
    passes = {mode: curve.passes(results.sieves[-1], mode, results.metric) for mode in MODES}
    return {"label": curve.label, "passes_sieves_at": passes, "points": [*map(_row, curve.points)]}


def _sample(sample: Sample) -> dict[str, float | None]:
    return {"mean": sample.mean, "deviation": sample.deviation}


def _score_lines(row: Row, results: Results) -> Iterator[dict[str, object]]:
    for (side, trials), mode in product(row.trials.items(), MODES):
        for trial in trials:
            corpus = {"side": side, "corpus": results.names[side], "has_seen": row.has_seen[side]}
            figures = {
                f"{metric}_{figure}": value
                for metric, values in trial.scores[mode].as_dict().items()
                for figure, value in values.items()
            }
            yield {**corpus, "mode": mode, "seed": trial.seed, **figures}


def _csv(lines: Iterable[Mapping[str, object]]) -> str:
    first, *others = ({key: escape_formula(cell) for key, cell in line.items()} for line in lines)
    output = io.StringIO()
    writer = csv.DictWriter(output, list(first))
    writer.writeheader()
    writer.writerows([first, *others])
    return output.getvalue()


_NONE = "–"
_FIGURES = {"precision": "P", "recall": "R", "f1": "F1"}
_MINUS = re.compile(r"^-(?=\d)")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {"±": r"$\pm$", "†": r"$^\dagger$", "‡": r"$^\ddagger$", "³": r"$^3$"}
)


@dataclass(frozen=True)
class Table:
    """Each column has a group and a name. The first `labels` columns hold text."""

    caption: str
    columns: Sequence[tuple[str, str]]
    rows: Sequence[Sequence[str]]
    labels: int = 1

    @property
    def groups(self) -> list[tuple[str, int]]:
        return [(name, len(list(run))) for name, run in groupby(group for group, _ in self.columns)]


def main_table(results: Results) -> Table:
    metric, cases = results.metric, list(product(MODES, SIDES))
    columns = [("", "System"), *((MODE_LABELS[mode], results.names[side]) for mode, side in cases)]
    columns += [("Drop", name) for name in ("all", "mentions", "links")]
    rows = [
        [row.label, *(str(row.score(side, mode, metric)) for mode, side in cases)]
        + [str(row.drops(metric)[key]) for key in DROPS]
        for row in results.rows
    ]
    if any(row.settings and row.dev for row in results.rows):
        columns.append(("Dev", "CoNLL"))
        rows = [[*cells, _cell(row.dev)] for cells, row in zip(rows, results.rows, strict=True)]
    return Table(f"{results.title}: {results.measure}, {results.conditions}", columns, rows)


def metrics_table(results: Results, side: str, mode: str) -> Table:
    cases = [*product(METRICS, _FIGURES), ("conll", "f1")]
    rows = [
        [row.label, *(f"{row.score(side, mode, *case).mean:.1f}" for case in cases)]
        for row in results.rows
    ]
    columns = [("", "System"), *((LABELS[metric], _FIGURES[figure]) for metric, figure in cases)]
    return Table(
        f"All metrics on {results.names[side]}, {MODE_LABELS[mode].lower()}", columns, rows
    )


def kinds_table(results: Results) -> Table:
    counts = {side: results.rows[0].trials[side][0].found for side in SIDES}
    cases = list(product(counts[SOURCE], SIDES))
    rows = [
        [row.label, *(_cell(row.recall(side, kind)) for kind, side in cases)]
        for row in results.rows
    ]
    totals = ["Labelled mentions", *(f"{counts[side][kind][1]:,}" for kind, side in cases)]
    columns = [("", "System"), *((f"{kind}s".title(), results.names[side]) for kind, side in cases)]
    return Table("Labelled mentions that are found, in percent", columns, [*rows, totals])


def seen_table(results: Results) -> Table:
    columns = [("", "System"), *(("Has learnt from", results.names[side]) for side in SIDES)]
    rows = [[row.label, *(row.has_seen[side] for side in SIDES)] for row in results.rows]
    return Table("What each row has seen", columns, rows)


def curve_table(results: Results) -> Table:
    rows = [
        [curve.label, f"{point.documents:g}"]
        + [str(point.score(TARGET, mode, results.metric)) for mode in MODES]
        for curve in results.curves
        for point in curve.points
    ]
    columns = [("", "System"), ("", "Documents")]
    columns += [(results.measure, MODE_LABELS[mode].lower()) for mode in MODES]
    return Table(f"Learning curve on {results.names[TARGET]}", columns, rows)


def curve_findings(results: Results) -> list[str]:
    adapted, findings = results.sieves[-1], []
    for curve, mode in product(results.curves, MODES):
        fewest = curve.passes(adapted, mode, results.metric)
        verdict = (
            f"has not passed the adapted sieves at {count_documents(curve.points[-1].documents)}"
            if fewest is None
            else f"stays above the adapted sieves from {count_documents(fewest)} on"
        )
        findings.append(f"{MODE_LABELS[mode]}: {curve.label}, {verdict}.")
    return findings


def welch_table(results: Results) -> Table:
    rows = []
    for a, b in results.pairs():
        cells = [a.label, b.label]
        for mode in MODES:
            first, second = (row.score(TARGET, mode, results.metric).mean for row in (a, b))
            p = results.p_value(a, b, TARGET, mode)
            cells += [f"{first - second:+z.1f}", _NONE if p is None else f"{p:.3g}"]
        rows.append(cells)
    columns = [("", "System"), ("", "Against"), *product(MODE_LABELS.values(), ("difference", "p"))]
    caption = f"{results.measure} on {results.names[TARGET]} compared, by Welch's t-test over seeds"
    return Table(caption, columns, rows, labels=2)


def summary(results: Results) -> str:
    """For the terminal."""
    blocks = [_as_text(main_table(results))]
    if results.curves:
        blocks += [_as_text(curve_table(results)), _lines(curve_findings(results))]
    return "\n".join([*blocks, _lines([*results.caveats, results.protocol])])


def as_page(results: Results, charts: Mapping[str, str]) -> str:
    """The whole report as one HTML page, with the `charts` that `svg_charts` gives."""
    return render_template(
        "transfer",
        results=results,
        charts=charts,
        main=main_table(results),
        kinds=kinds_table(results),
        findings=curve_findings(results),
        curve=curve_table(results),
        welch=welch_table(results),
        metrics=[metrics_table(results, *case) for case in product((TARGET, SOURCE), MODES)],
        seen=seen_table(results),
    )


def as_latex(table: Table, results: Results) -> str:
    """It needs no package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(_MINUS.sub("$-$", cell.translate(_LATEX)) for cell in cells) + r" \\"

    groups = [
        rf"\multicolumn{{{width}}}{{c}}{{{name.translate(_LATEX)}}}" for name, width in table.groups
    ]
    caption = " ".join([f"{table.caption}.", *results.caveats, results.protocol])
    return _lines(
        [
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabular}}{{{('l' * table.labels).ljust(len(table.columns), 'r')}}}",
            r"\hline",
            " & ".join(groups) + r" \\",
            line([name for _, name in table.columns]),
            r"\hline",
            *map(line, table.rows),
            r"\hline",
            r"\end{tabular}",
            rf"\caption{{{caption.translate(_LATEX)}}}",
            r"\end{table*}",
        ]
    )


def _as_text(table: Table) -> str:
    groups, names = zip(*table.columns, strict=True)
    return f"{table.caption}\n\n{align_columns([groups, names, *table.rows], table.labels)}"


def _cell(sample: Sample | None) -> str:
    return str(sample) if sample else _NONE


def _lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
