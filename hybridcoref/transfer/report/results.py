"""What an experiment found, and the figures that follow from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, stdev

from hybridcoref.core.choices import END_TO_END, GOLD_MENTIONS, MODES, SIEVES
from hybridcoref.export.tables import LABELS
from hybridcoref.metrics.scores import Scores
from hybridcoref.metrics.significance import welch_test

SOURCE, TARGET = SIDES = ("source", "target")
MODE_LABELS = {END_TO_END: "End to end", GOLD_MENTIONS: "Gold mentions"}
DROPS = {"drop": "Drop", "lost_mentions": "Lost mentions", "lost_links": "Lost links"}
# Whether a row has learnt from a corpus.
YES, NO, IN_PART = "yes", "no", "in part"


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
    """`documents` is what its network last learnt from, as the mean over folds."""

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
        seeds = f", mean ± standard deviation over {len(self.seeds)} seeds" * (len(self.seeds) > 1)
        return f"{'with' if self.singletons else 'without'} singletons{seeds}"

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


def documents(count: float) -> str:
    return f"{count:g} document{'s' * (count != 1)}"
