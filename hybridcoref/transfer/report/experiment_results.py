"""What an experiment found, the figures that follow from it, and their export as JSON and CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from statistics import fmean, stdev

from hybridcoref.core.choices import END_TO_END, GOLD_MENTIONS, MODES, SIEVES
from hybridcoref.export.escaping import escape_formula
from hybridcoref.export.terminal_tables import LABELS
from hybridcoref.metrics.scores import Scores
from hybridcoref.metrics.significance import welch_test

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
