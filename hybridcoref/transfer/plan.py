"""From an experiment to its rows, and to the runs that they need."""

import random
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar, cast

from hybridcoref.core.choices import C2F, HYBRID, INCREMENTAL, SIEVES
from hybridcoref.core.errors import InputError
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.training.examples import HELD_OUT_EVERY
from hybridcoref.transfer.corpora import Split, Texts, check_apart, read_splits
from hybridcoref.transfer.experiment import BOTH, SOURCE_THEN_TARGET, Experiment, Variant
from hybridcoref.transfer.report.results import SIDES, SOURCE, TARGET, documents
from hybridcoref.transfer.runs import Lab, MergerRun, NetworkRun, Run, ScoresRun

AnyRun = TypeVar("AnyRun", bound=Run)
Fold = Mapping[str, Split]


@dataclass(frozen=True)
class Line:
    """A row of the table or, with a number of `documents`, a point of the learning curve.

    For the sieves, `training` is the side whose rules they run.
    """

    system: str
    training: str
    variant: str = ""
    documents: int | None = None


class Plan:
    """`runs` holds each run once, after all that it needs. `cells` holds, for a line, a side and
    a seed, the runs whose counts are added up: one for each fold that makes a difference.
    """

    def __init__(self, experiment: Experiment, lab: Lab) -> None:
        self.experiment, self.lab = experiment, lab
        self.splits = {side: read_splits(corpus) for side, corpus in experiment.corpora.items()}
        self.runs: dict[str, Run] = {}
        self.cells: dict[Line, dict[str, dict[int, list[ScoresRun]]]] = {}
        folds = [
            {side: splits[number % len(splits)] for side, splits in self.splits.items()}
            for number in range(max(map(len, self.splits.values())))
        ]
        for fold in folds:
            self._check(fold)
            self._add_sieves(fold)
        rounds = list(product(experiment.seeds, experiment.variants, folds))
        for (seed, variant, fold), training in product(rounds, experiment.trainings):
            self._add_rows(training, variant, seed, fold)
        curves = experiment.curve_trainings if experiment.models else []
        for (seed, variant, fold), training, size in product(
            rounds, curves, experiment.curve_sizes
        ):
            self._add_point(training, size, variant, seed, fold)

    def learnt(self, split: Split) -> Texts:
        """All networks leave out the merger's documents, so that their rows can be compared."""
        held_out = self.held_out(split)
        return [text for text in split.train if text not in held_out]

    def held_out(self, split: Split) -> Texts:
        return split.train[::HELD_OUT_EVERY] if self.experiment.hybrids else []

    def _check(self, fold: Fold) -> None:
        experiment = self.experiment
        check_apart(list(fold.values()))
        for side, split in fold.items():
            if not self.learnt(split):
                cause = f"the {side} has one document to train on, and the hybrid needs a second"
                raise InputError(experiment.file, f"{cause}; add one, or say `hybrid: []`")
        if (size := max(experiment.curve_sizes, default=0)) > len(fold[TARGET].train):
            cause = f"the target has {len(fold[TARGET].train)} to train on"
            raise InputError(experiment.file, f"the curve asks for {size} documents, and {cause}")

    def _add_sieves(self, fold: Fold) -> None:
        for rules_side, side in product(SIDES, SIDES):
            self._score(Line(SIEVES, rules_side), [SIEVES], side, 0, fold, None)

    def _add_rows(self, training: str, variant: Variant, seed: int, fold: Fold) -> None:
        network = self._network(training, variant, seed, fold)
        systems, merger = list(self.experiment.models), None
        if training in self.experiment.hybrids:
            texts = [text for side in _sides(training) for text in self.held_out(fold[side])]
            rules_of = self.experiment.corpora[rules_side(training)]
            label = f"merger for the {network.label}"
            merger = self._kept(MergerRun(self.lab, label, rules_of, network, texts))
            systems.append(HYBRID)
        for side in SIDES:
            line = Line(C2F, training, variant.label)
            self._score(line, systems, side, seed, fold, network, merger)

    def _add_point(self, training: str, size: int, variant: Variant, seed: int, fold: Fold) -> None:
        """Each size holds the smaller ones. It has no dev set, which would be more labels."""
        shuffled = random.Random(seed).sample(fold[TARGET].train, len(fold[TARGET].train))
        start = self._network(SOURCE, variant, seed, fold) if training != TARGET else None
        line = Line(C2F, training, variant.label, size)
        network = self._train(line, variant.curve_config, seed, shuffled[:size], [], start)
        self._score(line, list(self.experiment.models), TARGET, seed, fold, network)

    def _network(self, training: str, variant: Variant, seed: int, fold: Fold) -> NetworkRun:
        is_second = training == SOURCE_THEN_TARGET
        return self._train(
            Line(C2F, training, variant.label),
            variant.config,
            seed,
            [text for side in _sides(training) for text in self.learnt(fold[side])],
            [text for side in _sides(training) for text in fold[side].dev],
            self._network(SOURCE, variant, seed, fold) if is_second else None,
        )

    def _train(
        self,
        line: Line,
        config: NeuralConfig,
        seed: int,
        train: Texts,
        dev: Texts,
        start: NetworkRun | None,
    ) -> NetworkRun:
        config = replace(config, seed=seed)
        if self.lab.encoder:
            config = replace(config, encoder=str(self.lab.encoder.resolve()), revision="main")
        models = [C2F, INCREMENTAL] if INCREMENTAL in self.experiment.models else [C2F]
        details = filter(None, [documents(len(train)), line.variant, f"seed {seed}"])
        label = f"network on {line.training} ({', '.join(details)})"
        minutes = self.experiment.minutes
        return self._kept(NetworkRun(self.lab, label, config, models, train, dev, start, minutes))

    def _score(
        self,
        line: Line,
        systems: list[str],
        side: str,
        seed: int,
        fold: Fold,
        network: NetworkRun | None,
        merger: MergerRun | None = None,
    ) -> None:
        corpora, singletons = self.experiment.corpora, self.experiment.singletons
        scored = network.label if network else f"sieves for the {line.training}"
        label = f"scores on {corpora[side].name} of the {scored}"
        rules_of, texts = corpora[rules_side(line.training)], fold[side].test
        run = ScoresRun(self.lab, label, rules_of, network, merger, systems, texts, singletons)
        run = self._kept(run)
        for system in systems:
            sides = self.cells.setdefault(replace(line, system=system), {})
            cell = sides.setdefault(side, defaultdict(list))[seed]
            if run not in cell:
                cell.append(run)

    def _kept(self, run: AnyRun) -> AnyRun:
        return cast(AnyRun, self.runs.setdefault(run.key, run))


def rules_side(training: str) -> str:
    """A row that has learnt nothing from the target does not get its rules either."""
    return SOURCE if training == SOURCE else TARGET


def _sides(training: str) -> tuple[str, ...]:
    """Whose documents a network learns from, leaving aside the network that it starts from."""
    return SIDES if training == BOTH else (rules_side(training),)
