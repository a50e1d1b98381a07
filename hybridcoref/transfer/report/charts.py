"""An experiment's charts, each an SVG image that stands alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import log

from hybridcoref.core.choices import MODES
from hybridcoref.transfer.report.drawing import (
    ACCENT,
    FAINT,
    GRID,
    LETTER,
    MARGIN,
    PAPER,
    Axis,
    Drawing,
)
from hybridcoref.transfer.report.experiment_results import (
    DROPS,
    MODE_LABELS,
    SIDES,
    TARGET,
    Results,
    Sample,
)

_PANEL, _GUTTER, _ROW, _CURVE_HEIGHT = 300, 30, 36, 260
_ROOM_FOR_A_FIGURE = 42
_FILLS = (PAPER, ACCENT)
# The two marks of a row, above and below its middle.
_OFFSETS = (-7, 7)
_DASHES = ("2 4", "9 5")


def scores_chart(results: Results) -> str:
    """For each row and mode, its score on both corpora."""
    left = _labels_end(results)
    drawing, top = _begin(results, results.title, left + 2 * _PANEL + _GUTTER + MARGIN)
    for number, x in enumerate(_legend(drawing, top, (f"on {results.names[s]}" for s in SIDES))):
        drawing.marker((x, top), number, _FILLS[number])
    middles = _rows(drawing, results, top + 40)
    cases = product(results.rows, SIDES, MODES)
    reach = _reach(row.score(side, mode, results.metric) for row, side, mode in cases)
    for panel, mode in enumerate(MODES):
        start = left + panel * (_PANEL + _GUTTER)
        axis = Axis.around(reach, start + 8, start + _PANEL - _ROOM_FOR_A_FIGURE)
        drawing.text((start, top + 26), MODE_LABELS[mode], font_weight="bold")
        _upright_grid(drawing, axis, middles)
        for row, middle in zip(results.rows, middles, strict=True):
            for number, side in enumerate(SIDES):
                sample, y = row.score(side, mode, results.metric), middle + _OFFSETS[number]
                low, high = map(axis, _reach([sample]))
                drawing.line([(low, y), (high, y)])
                drawing.marker((axis(sample.mean), y), number, _FILLS[number])
                _figure(drawing, max(high, axis(sample.mean) + 5), y, sample)
    return _end(drawing, results, middles[-1] + _ROW + 20)


def drops_chart(results: Results) -> str:
    left, parts = _labels_end(results), list(DROPS)[1:]
    title = "Drop from {source} to {target}".format(**results.names)
    drawing, top = _begin(results, title, left + 2 * _PANEL + _GUTTER + MARGIN)
    for number, x in enumerate(_legend(drawing, top, (DROPS[part].lower() for part in parts))):
        drawing.box((x - 6, top - 5), (x + 6, top + 5), _FILLS[number])
    middles = _rows(drawing, results, top + 20)
    drops = [[row.drops(results.metric)[part] for part in parts] for row in results.rows]
    reach = [0, *_reach(sample for pair in drops for sample in pair)]
    axis = Axis.around(reach, left + 8, drawing.width - MARGIN - _ROOM_FOR_A_FIGURE)
    _upright_grid(drawing, axis, middles)
    drawing.line([(axis(0), middles[0] - _ROW / 2), (axis(0), middles[-1] + _ROW / 2)])
    for pair, middle in zip(drops, middles, strict=True):
        for sample, fill, offset in zip(pair, _FILLS, _OFFSETS, strict=True):
            y, (low, high) = middle + offset, map(axis, _reach([sample]))
            drawing.box((axis(0), y - 5.5), (axis(sample.mean), y + 5.5), fill)
            drawing.line([(low, y), (high, y)], "#999", stroke_width=1.5)
            _figure(drawing, max(high, axis(0)), y, sample)
    meaning = f"Below zero, a row does better on {results.names[TARGET]}."
    return _end(drawing, results, middles[-1] + _ROW + 20, meaning)


def curve_chart(results: Results) -> str:
    """The curves against the sieves, which need no documents."""
    target, metric = results.names[TARGET], results.metric
    drawing, top = _begin(results, f"Learning curve on {target}", 2 * (_PANEL + 100) + 2 * MARGIN)
    top = _curve_legend(drawing, results, top)
    points = [point for curve in results.curves for point in curve.points]
    sizes = sorted({point.documents for point in points})
    cases = product([*points, *results.sieves], MODES)
    reach = _reach(row.score(TARGET, mode, metric) for row, mode in cases)
    up = Axis.around(reach, top + 30 + _CURVE_HEIGHT, top + 30)
    for panel, mode in enumerate(MODES):
        left = MARGIN + 30 + panel * (_PANEL + 100)
        right = left + _PANEL + 50
        across = Axis(log(sizes[0]) - 0.2, log(sizes[-1]) + 0.2, 1, left, right)
        drawing.text((left, top + 10), MODE_LABELS[mode], font_weight="bold")
        for tick in up.ticks:
            drawing.line([(left, up(tick)), (right, up(tick))], GRID)
            drawing.text((left - 6, up(tick)), f"{tick:g}", "end", fill=FAINT)
        for size in sizes:
            drawing.text((across(log(size)), up.start + 14), f"{size:g}", "middle", fill=FAINT)
        caption = f"labelled documents of {target} (log scale)"
        drawing.text(((left + right) / 2, up.start + 34), caption, "middle", fill=FAINT)
        for row, dash in zip(results.sieves, _DASHES, strict=True):
            y = up(row.score(TARGET, mode, metric).mean)
            drawing.line([(left, y), (right, y)], stroke_dasharray=dash, stroke_width=1.5)
        for number, curve in enumerate(results.curves):
            xs = [across(log(point.documents)) for point in curve.points]
            samples = [point.score(TARGET, mode, metric) for point in curve.points]
            places = [(x, up(sample.mean)) for x, sample in zip(xs, samples, strict=True)]
            drawing.line(places, ACCENT, stroke_width=1.5)
            for place, sample in zip(places, samples, strict=True):
                drawing.line([(place[0], up(value)) for value in _reach([sample])])
                drawing.marker(place, number, _FILLS[1 - number % 2])
    return _end(drawing, results, up.start + 62)


def _begin(results: Results, title: str, width: float) -> tuple[Drawing, float]:
    drawing = Drawing(title, width)
    top = drawing.paragraphs(MARGIN + 6, [title], 16, font_weight="bold")
    subtitle = f"{results.measure}, {results.conditions}"
    return drawing, drawing.paragraphs(top, [subtitle], 13, fill=FAINT) + 8


def _end(drawing: Drawing, results: Results, top: float, *more: str) -> str:
    return drawing.svg(drawing.paragraphs(top, [*more, *results.caveats], 11, fill=FAINT) + 4)


def _legend(drawing: Drawing, top: float, labels: Iterable[str]) -> Iterator[float]:
    """Writes the labels side by side, and gives the place for the mark of each."""
    x = MARGIN + 6.0
    for label in labels:
        drawing.text((x + 12, top), label)
        yield x
        x += 40 + LETTER * len(label)


def _curve_legend(drawing: Drawing, results: Results, top: float) -> float:
    labels = [each.label for each in results.curves] + [row.label for row in results.sieves]
    for number, label in enumerate(labels):
        ends = [(MARGIN, top), (MARGIN + 36, top)]
        if number < len(results.curves):
            drawing.line(ends, ACCENT, stroke_width=1.5)
            drawing.marker((MARGIN + 18, top), number, _FILLS[1 - number % 2])
        else:
            drawing.line(ends, stroke_dasharray=_DASHES[number - len(labels)], stroke_width=1.5)
        drawing.text((MARGIN + 46, top), label)
        top += 19
    return top


def _labels_end(results: Results) -> float:
    return MARGIN + 12 + LETTER * max(len(row.label) for row in results.rows)


def _rows(drawing: Drawing, results: Results, top: float) -> list[float]:
    """Writes the rows' labels on alternating bands, and gives the height of each."""
    middles = [top + (number + 0.5) * _ROW for number in range(len(results.rows))]
    for middle in middles[::2]:
        corners = (MARGIN - 6, middle - _ROW / 2), (drawing.width - MARGIN, middle + _ROW / 2)
        drawing.box(*corners, "#f4f4f4", "none")
    for row, middle in zip(results.rows, middles, strict=True):
        drawing.text((MARGIN, middle), row.label)
    return middles


def _upright_grid(drawing: Drawing, axis: Axis, middles: Sequence[float]) -> None:
    top, bottom = middles[0] - _ROW / 2, middles[-1] + _ROW / 2
    for tick in axis.ticks:
        drawing.line([(axis(tick), top), (axis(tick), bottom)], GRID)
        drawing.text((axis(tick), bottom + 12), f"{tick:g}", "middle", fill=FAINT)


def _figure(drawing: Drawing, after: float, y: float, sample: Sample) -> None:
    drawing.text((after + 4, y), f"{sample.mean:z.1f}", font_size=12)


def _reach(samples: Iterable[Sample]) -> list[float]:
    """For each, one standard deviation below and above its mean."""
    return [each.mean + sign * (each.deviation or 0) for each in samples for sign in (-1, 1)]
