"""From an experiment to its rows and the runs that they need, and what `--dry-run` says of them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar, cast

from hybridcoref.core.choices import C2F, HYBRID, INCREMENTAL, SIEVES
from hybridcoref.core.errors import InputError
from hybridcoref.neural.config import FROZEN, NeuralConfig
from hybridcoref.training.examples import HELD_OUT_EVERY
from hybridcoref.transfer.experiment import (
    BOTH,
    SOURCE_THEN_TARGET,
    Experiment,
    Split,
    Texts,
    Variant,
    check_apart,
    count_tokens,
    read_splits,
)
from hybridcoref.transfer.results import SIDES, SOURCE, TARGET, count_documents
from hybridcoref.transfer.runs import MergerRun, NetworkRun, Run, ScoresRun, Workspace

AnyRun = TypeVar("AnyRun", bound=Run)
Fold = Mapping[str, Split]

# Seconds on one core: for each 1,000 tokens, or for loading an encoder of GBERT's size.
_ENCODING_A_LAYER, _LOADING = 0.125, 3.0
_HEAD_EPOCH, _TUNING_EPOCH, _INCREMENTAL_EPOCH = 0.43, 3.1, 0.7
_PARSING, _RESOLVING, _FITTING_A_MERGER = 0.5, 0.35, 1.5


@dataclass(frozen=True)
class RowKey:
    """A row of the table or, with a number of `count_documents`, a point of the learning curve.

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

    def __init__(self, experiment: Experiment, workspace: Workspace) -> None:
        self.experiment, self.workspace = experiment, workspace
        self.splits = {side: read_splits(corpus) for side, corpus in experiment.corpora.items()}
        self.runs: dict[str, Run] = {}
        self.cells: dict[RowKey, dict[str, dict[int, list[ScoresRun]]]] = {}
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

    def network_texts(self, split: Split) -> Texts:
        """All networks leave out the merger's documents, so that their rows can be compared."""
        held_out = self.held_out(split)
        return [text for text in split.train if text not in held_out]

    def held_out(self, split: Split) -> Texts:
        return split.train[::HELD_OUT_EVERY] if self.experiment.hybrids else []

    def _check(self, fold: Fold) -> None:
        experiment = self.experiment
        check_apart(list(fold.values()))
        for side, split in fold.items():
            if not self.network_texts(split):
                cause = f"the {side} has one document to train on, and the hybrid needs a second"
                raise InputError(experiment.file, f"{cause}; add one, or say `hybrid: []`")
        if (size := max(experiment.curve_sizes, default=0)) > len(fold[TARGET].train):
            cause = f"the target has {len(fold[TARGET].train)} to train on"
            raise InputError(experiment.file, f"the curve asks for {size} documents, and {cause}")

    def _add_sieves(self, fold: Fold) -> None:
        for rules_side, side in product(SIDES, SIDES):
            self._score(RowKey(SIEVES, rules_side), [SIEVES], side, 0, fold, None)

    def _add_rows(self, training: str, variant: Variant, seed: int, fold: Fold) -> None:
        network = self._network(training, variant, seed, fold)
        systems, merger = list(self.experiment.models), None
        if training in self.experiment.hybrids:
            texts = [text for side in _sides(training) for text in self.held_out(fold[side])]
            rules_of = self.experiment.corpora[rules_side(training)]
            label = f"merger for the {network.label}"
            merger = self._kept(MergerRun(self.workspace, label, rules_of, network, texts))
            systems.append(HYBRID)
        for side in SIDES:
            line = RowKey(C2F, training, variant.label)
            self._score(line, systems, side, seed, fold, network, merger)

    def _add_point(self, training: str, size: int, variant: Variant, seed: int, fold: Fold) -> None:
        """Each size holds the smaller ones. It has no dev set, which would be more labels."""
        shuffled = random.Random(seed).sample(fold[TARGET].train, len(fold[TARGET].train))
        start = self._network(SOURCE, variant, seed, fold) if training != TARGET else None
        line = RowKey(C2F, training, variant.label, size)
        network = self._train(line, variant.curve_config, seed, shuffled[:size], [], start)
        self._score(line, list(self.experiment.models), TARGET, seed, fold, network)

    def _network(self, training: str, variant: Variant, seed: int, fold: Fold) -> NetworkRun:
        is_second = training == SOURCE_THEN_TARGET
        return self._train(
            RowKey(C2F, training, variant.label),
            variant.config,
            seed,
            [text for side in _sides(training) for text in self.network_texts(fold[side])],
            [text for side in _sides(training) for text in fold[side].dev],
            self._network(SOURCE, variant, seed, fold) if is_second else None,
        )

    def _train(
        self,
        line: RowKey,
        config: NeuralConfig,
        seed: int,
        train: Texts,
        dev: Texts,
        start: NetworkRun | None,
    ) -> NetworkRun:
        config = replace(config, seed=seed)
        if self.workspace.encoder:
            config = replace(config, encoder=str(self.workspace.encoder.resolve()), revision="main")
        models = [C2F, INCREMENTAL] if INCREMENTAL in self.experiment.models else [C2F]
        details = filter(None, [count_documents(len(train)), line.variant, f"seed {seed}"])
        label = f"network on {line.training} ({', '.join(details)})"
        minutes = self.experiment.minutes
        return self._kept(
            NetworkRun(self.workspace, label, config, models, train, dev, start, minutes)
        )

    def _score(
        self,
        line: RowKey,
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
        run = ScoresRun(
            self.workspace, label, rules_of, network, merger, systems, texts, singletons
        )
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


def describe_plan(plan: Plan) -> str:
    return "".join(f"{line}\n" for line in (*_corpora(plan), "", *_runs(plan)))


def _corpora(plan: Plan) -> Iterator[str]:
    for side, splits in plan.splits.items():
        folds = f", the first of {len(splits)} folds" if len(splits) > 1 else ""
        yield f"{plan.experiment.corpora[side].name} ({side}{folds})"
        first = splits[0]
        parts = {"networks": plan.network_texts(first), "mergers": plan.held_out(first)}
        for use, texts in (parts | {"dev": first.dev, "test": first.test}).items():
            mentions = sum(len(text.labels.mentions) for text in texts)
            sizes = (
                f"{len(texts):5} documents {count_tokens(texts):9,} tokens {mentions:8,} mentions"
            )
            yield f"  {use:<9}{sizes}"


def _runs(plan: Plan) -> Iterator[str]:
    waiting = [run for run in plan.runs.values() if not run.record()]
    for run in plan.runs.values():
        yield f"{_duration(_seconds(run)) if run in waiting else 'finished':>9}  {run.label}"
    networks = [run for run in waiting if isinstance(run, NetworkRun)]
    encoded = {(run.config.layers, text) for run in networks for text in (*run.train, *run.dev)}
    parsed = {
        text for run in waiting if isinstance(run, MergerRun | ScoresRun) for text in run.texts
    }
    caching = _PARSING * _thousands(list(parsed)) + sum(
        _ENCODING_A_LAYER * layers * _thousands([text]) for layers, text in encoded
    )
    yield ""
    yield f"{len(waiting)} of {len(plan.runs)} runs are left."
    if waiting:
        yield (
            f"On one core they take about {_duration(sum(map(_seconds, waiting)))}, and up to "
            f"{_duration(caching)} more for the parses and encoder states that no cache holds yet."
        )


def _seconds(run: Run) -> float:
    if isinstance(run, NetworkRun):
        return min(_LOADING + _training(run), 60 * (run.minutes or float("inf")))
    assert isinstance(run, MergerRun | ScoresRun)
    systems = run.systems if isinstance(run, ScoresRun) else []
    # The hybrid runs the sieves and the networks again, on mentions of its own.
    rate = _RESOLVING * len(systems) if systems else _FITTING_A_MERGER
    if SIEVES in systems or run.network is None:
        return rate * _thousands(run.texts)
    return _LOADING + (rate + _encoding(run.network.config)) * _thousands(run.texts)


def _training(run: NetworkRun) -> float:
    config, train, dev = run.config, _thousands(run.train), _thousands(run.dev)
    tuning = 0 if config.tuning == FROZEN else config.adapter_epochs
    heads = config.head_epochs + config.adapter_epochs - tuning
    incremental = config.incremental_epochs if INCREMENTAL in run.models else 0
    rate = heads * _HEAD_EPOCH + tuning * _TUNING_EPOCH + incremental * _INCREMENTAL_EPOCH
    # A tuned encoder reads dev again in each epoch, and all texts for the objective that follows.
    again = tuning * dev
    if tuning and incremental:
        again += train + dev
    if tuning and run.start:
        again += train + dev
    checks = (heads + tuning + incremental) * _RESOLVING * dev
    return rate * train + checks + again * _encoding(config)


def _encoding(config: NeuralConfig) -> float:
    return _ENCODING_A_LAYER * config.layers


def _thousands(texts: Texts) -> float:
    return count_tokens(texts) / 1000


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
