"""An experiment's charts, each an SVG image that stands alone.

Shapes, fills and dashes carry all meaning, so that a chart can be printed in black and white.
"""

import io
import warnings
from collections.abc import Callable, Sequence
from itertools import cycle
from textwrap import wrap
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from hybridcoref.core.choices import MODES
from hybridcoref.transfer.results import (
    DROPS,
    MODE_LABELS,
    SIDES,
    TARGET,
    Results,
    Sample,
)

_INK, _FAINT, _PAPER, _ACCENT = "#1a1a1a", "#555555", "#ffffff", "#0b4f8a"
_FILLS = (_PAPER, _ACCENT)
_MARKERS = "os^Dv"
_DASHES = (":", "--")
# The two marks of a row, above and below its middle.
_OFFSETS = (-0.2, 0.2)
# In inches. A letter is one of 10 points.
_PLOTS_WIDTH, _ROW, _LINE, _MARGIN, _LETTER = 7.5, 0.42, 0.21, 0.15, 0.08
_STYLE = {
    # Users' names stay text: they become neither outlines nor, between dollar signs, formulas.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "grid.color": "#dddddd",
    "legend.frameon": False,
    "lines.markeredgecolor": _INK,
}


def svg_charts(results: Results) -> dict[str, str]:
    """The charts by their file names."""
    charts = {"chart.svg": scores_chart, "drops.svg": drops_chart}
    if results.curves:
        charts["curve.svg"] = curve_chart
    return {name: _as_svg(draw, results) for name, draw in charts.items()}


def _as_svg(draw: Callable[[Results], Figure], results: Results) -> str:
    """An <svg> element, for a file or a page. The same results give the same text."""
    output = io.StringIO()
    # The salt makes the ids the same in each run, and different in each chart of a page.
    style: list[Any] = ["default", _STYLE, {"svg.hashsalt": draw.__name__}]
    with matplotlib.style.context(style), warnings.catch_warnings():
        # The viewer's fonts draw the text, and may well have what Matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = draw(results)
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(output, format="svg", metadata=metadata | {"Title": figure.get_label()})
    svg = output.getvalue()
    return svg[svg.index("<svg") :]


def scores_chart(results: Results) -> Figure:
    """For each row and mode, its score on both corpora."""
    figure, panels = _with_rows(results, columns=len(MODES))
    legend: list[tuple[Any, str]] = []
    for axes, mode in zip(panels, MODES, strict=True):
        axes.set_title(MODE_LABELS[mode])
        for side, offset, marker, fill in zip(SIDES, _OFFSETS, _MARKERS, _FILLS, strict=False):
            samples = [row.score(side, mode, results.metric) for row in results.rows]
            heights = [number + offset for number in range(len(samples))]
            means, deviations = _means_and_deviations(samples)
            marks = axes.errorbar(
                means, heights, xerr=deviations, fmt=marker, color=_INK, markerfacecolor=fill
            )
            _write_means(axes, samples, heights)
            if axes is panels[0]:
                legend.append((marks[0], f"on {results.names[side]}"))
    _frame(figure, results, results.title, legend)
    return figure


def drops_chart(results: Results) -> Figure:
    """For each row, the two parts of its drop."""
    figure, (axes,) = _with_rows(results, columns=1)
    legend: list[tuple[Any, str]] = []
    for part, offset, fill in zip(("lost_mentions", "lost_links"), _OFFSETS, _FILLS, strict=True):
        samples = [row.drops(results.metric)[part] for row in results.rows]
        heights = [number + offset for number in range(len(samples))]
        means, deviations = _means_and_deviations(samples)
        bars = axes.barh(
            heights, means, 0.32, xerr=deviations, color=fill, edgecolor=_INK, ecolor="#999999"
        )
        _write_means(axes, samples, heights)
        legend.append((bars[0], DROPS[part].lower()))
    axes.axvline(0, color=_INK, linewidth=1)
    title = "Drop from {source} to {target}".format(**results.names)
    meaning = f"Below zero, a row does better on {results.names[TARGET]}."
    _frame(figure, results, title, legend, [meaning])
    return figure


def curve_chart(results: Results) -> Figure:
    """The learning curves against the sieves, which need no documents."""
    target, metric = results.names[TARGET], results.metric
    sizes = sorted({point.documents for curve in results.curves for point in curve.points})
    figure = Figure(figsize=(_PLOTS_WIDTH + 1.5, 3.6))
    panels = figure.subplots(1, len(MODES), sharey=True, squeeze=False)[0]
    for axes, mode in zip(panels, MODES, strict=True):
        lines: list[Artist] = []
        for curve, marker, fill in zip(results.curves, cycle(_MARKERS), cycle(_FILLS[::-1])):
            samples = [point.score(TARGET, mode, metric) for point in curve.points]
            means, deviations = _means_and_deviations(samples)
            documents = [point.documents for point in curve.points]
            marks = axes.errorbar(
                documents, means, deviations, marker=marker, color=_ACCENT, markerfacecolor=fill
            )
            lines.append(marks[0])
        for row, dash in zip(results.sieves, _DASHES, strict=True):
            score = row.score(TARGET, mode, metric).mean
            lines.append(axes.axhline(score, color=_INK, linestyle=dash))
        axes.set_title(MODE_LABELS[mode])
        axes.set_xlabel("labelled documents (log scale)")
        axes.set_xscale("log")
        axes.set_xticks(sizes, [f"{size:g}" for size in sizes])
        axes.minorticks_off()
        axes.grid(axis="y")
    labels = [curve.label for curve in results.curves] + [row.label for row in results.sieves]
    _frame(figure, results, f"Learning curve on {target}", list(zip(lines, labels, strict=True)))
    return figure


def _with_rows(results: Results, columns: int) -> tuple[Figure, Sequence[Axes]]:
    """Panels side by side, with the rows' labels on alternating bands from the top down."""
    labels = [row.label for row in results.rows]
    width = _PLOTS_WIDTH + _LETTER * max(map(len, labels))
    figure = Figure(figsize=(width, 0.7 + _ROW * len(labels)))
    panels = list(figure.subplots(1, columns, sharex=True, sharey=True, squeeze=False)[0])
    for axes in panels:
        for number in range(0, len(labels), 2):
            axes.axhspan(number - 0.5, number + 0.5, color="#f4f4f4", zorder=0)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.use_sticky_edges = False
        axes.set_xmargin(0.15)  # room for the figures beside the marks
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
    return figure, panels


def _means_and_deviations(samples: Sequence[Sample]) -> tuple[list[float], list[float]]:
    return [sample.mean for sample in samples], [sample.deviation or 0 for sample in samples]


def _write_means(axes: Axes, samples: Sequence[Sample], heights: Sequence[float]) -> None:
    """Each as a figure, to the right of its error bar and of zero."""
    for sample, height in zip(samples, heights, strict=True):
        place = (max(0, sample.mean + (sample.deviation or 0)), height)
        text = f"{sample.mean:z.1f}"
        axes.annotate(text, place, (6, 0), textcoords="offset points", va="center", size=9)


def _frame(
    figure: Figure,
    results: Results,
    title: str,
    legend: Sequence[tuple[Any, str]],
    notes: Sequence[str] = (),
) -> None:
    """Makes the figure higher, for the title and legend above its plots and the caveats below."""
    width, plots_height = figure.get_size_inches()

    def wrapped(texts: Sequence[str], size: int) -> list[str]:
        letters = int((width - 2 * _MARGIN) / (_LETTER * size / 10))
        return [line for text in texts for line in wrap(text, letters)]

    title_lines, footer_lines = wrapped([title], 14), wrapped([*notes, *results.caveats], 8)
    # Distances from the top and from the foot, in inches.
    subtitle_top = _MARGIN + 1.2 * _LINE * len(title_lines)
    legend_top = subtitle_top + _LINE
    plots_top = legend_top + _LINE * len(legend) + _MARGIN
    plots_foot = _MARGIN + 0.7 * _LINE * len(footer_lines)
    height = plots_top + plots_height + plots_foot
    figure.set_size_inches(width, height)
    figure.set_label(title)
    left = _MARGIN / width
    figure.text(
        left, 1 - _MARGIN / height, "\n".join(title_lines), va="top", size=12, weight="bold"
    )
    subtitle = f"{results.measure}, {results.conditions}"
    figure.text(left, 1 - subtitle_top / height, subtitle, va="top", color=_FAINT)
    handles, labels = zip(*legend, strict=True)
    corner = (left, 1 - legend_top / height)
    figure.legend(handles, labels, loc="upper left", bbox_to_anchor=corner, borderaxespad=0)
    figure.text(left, _MARGIN / height, "\n".join(footer_lines), va="bottom", size=8, color=_FAINT)
    plots = (left, plots_foot / height, 1 - 2 * left, plots_height / height)
    figure.set_layout_engine(ConstrainedLayoutEngine(rect=plots))
