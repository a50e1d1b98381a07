"""An experiment's tables, and their forms for the terminal, for LaTeX and for the page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product

from hybridcoref.core.choices import MODES
from hybridcoref.export.page.templates import render_template
from hybridcoref.export.terminal_tables import LABELS, align_columns
from hybridcoref.metrics.scores import METRICS
from hybridcoref.transfer.report.experiment_results import (
    DROPS,
    MODE_LABELS,
    SIDES,
    SOURCE,
    TARGET,
    Results,
    Sample,
    count_documents,
)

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
