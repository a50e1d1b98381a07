"""An experiment's unrounded figures, as JSON and CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from hybridcoref.core.choices import MODES
from hybridcoref.export.cells import inert
from hybridcoref.export.tables import LABELS
from hybridcoref.transfer.report.results import SIDES, TARGET, Curve, Results, Row, Sample

FORMAT_VERSION = 1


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
    first, *others = ({key: inert(cell) for key, cell in line.items()} for line in lines)
    output = io.StringIO()
    writer = csv.DictWriter(output, list(first))
    writer.writeheader()
    writer.writerows([first, *others])
    return output.getvalue()
