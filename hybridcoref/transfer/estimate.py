"""What `--dry-run` says: the corpora, the runs, and how long those will take."""

from collections.abc import Iterator

from hybridcoref.core.choices import INCREMENTAL, SIEVES
from hybridcoref.neural.config import FROZEN, NeuralConfig
from hybridcoref.transfer.corpora import Texts, count_tokens
from hybridcoref.transfer.plan import Plan
from hybridcoref.transfer.runs import MergerRun, NetworkRun, Run, ScoresRun

# Seconds on one core: for each 1,000 tokens, or for loading an encoder of GBERT's size.
_ENCODING_A_LAYER, _LOADING = 0.125, 3.0
_HEAD_EPOCH, _TUNING_EPOCH, _INCREMENTAL_EPOCH = 0.43, 3.1, 0.7
_PARSING, _RESOLVING, _FITTING_A_MERGER = 0.5, 0.35, 1.5


def describe_plan(plan: Plan) -> str:
    return "".join(f"{line}\n" for line in (*_corpora(plan), "", *_runs(plan)))


def _corpora(plan: Plan) -> Iterator[str]:
    for side, splits in plan.splits.items():
        folds = f", the first of {len(splits)} folds" if len(splits) > 1 else ""
        yield f"{plan.experiment.corpora[side].name} ({side}{folds})"
        first = splits[0]
        parts = {"networks": plan.learnt(first), "mergers": plan.held_out(first)}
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
    rate = _RESOLVING * len(systems) + _FITTING_A_MERGER * (not systems)
    if SIEVES in systems or run.network is None:
        return rate * _thousands(run.texts)
    return _LOADING + (rate + _encoding(run.network.config)) * _thousands(run.texts)


def _training(run: NetworkRun) -> float:
    config, train, dev = run.config, _thousands(run.train), _thousands(run.dev)
    tuning = config.adapter_epochs * (config.tuning != FROZEN)
    heads = config.head_epochs + config.adapter_epochs - tuning
    incremental = config.incremental_epochs * (INCREMENTAL in run.models)
    rate = heads * _HEAD_EPOCH + tuning * _TUNING_EPOCH + incremental * _INCREMENTAL_EPOCH
    # A tuned encoder reads dev again in each epoch, and all texts for the course that follows.
    again = tuning * dev + (train + dev) * bool(tuning) * (bool(incremental) + bool(run.start))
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
