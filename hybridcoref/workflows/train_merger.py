"""Fitting the merger on documents that the neural model has not seen."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Resolution
from hybridcoref.domain import load_rules
from hybridcoref.ensemble.fitting import fit_links, fit_spans
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes
from hybridcoref.metrics.scores import score_pairs
from hybridcoref.parts import Analysis, Parts
from hybridcoref.sieves.engine import Sieves
from hybridcoref.workflows.evaluation import read_corpora
from hybridcoref.workflows.progress import with_progress

logger = logging.getLogger(__name__)

_DOMAINS = ("novel", "fairy-tale")
_MENTION_THRESHOLDS = (0.5, 0.4, 0.6)
_NEW_ENTITY_ODDS = (1.0, 0.7, 1.4)
_LEAST_GAIN = 0.3

Case = tuple[Resolution, Analysis, Sieves]


def train_merger(
    corpora: Sequence[Path], dev: Sequence[Path], output: Path, **choices: Any
) -> None:
    """`choices` are those of `Parts`. Unless they name rules, it learns for tales and novels."""
    parts = Parts(**choices)
    documents, dev_documents = read_corpora(corpora), read_corpora(dev)
    # On its own training texts the network is hardly ever wrong, and the merger would learn that.
    unseen = [labels for labels in documents if not parts.bundle.has_seen(labels.document)]
    if not unseen:
        raise HybridcorefError(
            f"{', '.join(map(str, corpora))}: the neural model was trained on every document here; "
            "the merger needs some that it has not seen"
        )
    logger.info("Learning from the %d of %d documents that are unseen", len(unseen), len(documents))
    named = choices.get("domain") or choices.get("rules")
    rule_sets = [parts.sieves] if named else [Sieves(load_rules(name)) for name in _DOMAINS]
    merger = fit_merger(_cases(parts, unseen, rule_sets))
    if dev_documents:
        merger = tune_merger(merger, _cases(parts, dev_documents, rule_sets))
    merger.save(output)
    logger.info("Wrote %s", output)


def _cases(parts: Parts, documents: list[Resolution], rule_sets: list[Sieves]) -> list[Case]:
    cases: list[Case] = []
    for labels in with_progress(documents, "Reading"):
        analysis = Analysis(parts, labels.document)
        analysis.proposals  # noqa: B018  (encodes now, while the bar shows)
        cases += [(labels, analysis, sieves) for sieves in rule_sets]
    return cases


def fit_merger(cases: Sequence[Case]) -> Merger:
    merger = fit_spans(
        [
            (labels, analysis.proposals, sieves.find_mentions(analysis.document))
            for labels, analysis, sieves in cases
        ]
    )
    return fit_links(merger, _gold_votes(cases))


def tune_merger(merger: Merger, cases: Sequence[Case]) -> Merger:
    """Both thresholds are chosen on CoNLL F1, which the fitted likelihood only approaches."""

    def conll(candidate: Merger, votes: list[tuple[Resolution, Votes]]) -> float:
        return score_pairs((labels, candidate.merge(told)) for labels, told in votes).conll

    gold, found = _gold_votes(cases), _found_votes(merger, cases)
    merger = _clearly_best(
        [replace(merger, new_entity_odds=odds) for odds in _NEW_ENTITY_ODDS],
        lambda candidate: (conll(candidate, gold) + conll(candidate, found)) / 2,
    )
    return _clearly_best(
        [replace(merger, mention_threshold=value) for value in _MENTION_THRESHOLDS],
        lambda candidate: conll(candidate, _found_votes(candidate, cases)),
    )


def _clearly_best(candidates: list[Merger], score: Callable[[Merger], float]) -> Merger:
    """The first is the default, and stays unless another beats it by more than noise."""
    scores = [score(candidate) for candidate in candidates]
    best = scores.index(max(scores)) if max(scores) > scores[0] + _LEAST_GAIN else 0
    logger.info("Dev CoNLL F1 by threshold: %s", ", ".join(f"{value:.1f}" for value in scores))
    return candidates[best]


def _gold_votes(cases: Sequence[Case]) -> list[tuple[Resolution, Votes]]:
    return [
        (labels, analysis.votes(sieves, analysis.own(labels.mentions)))
        for labels, analysis, sieves in cases
    ]


def _found_votes(merger: Merger, cases: Sequence[Case]) -> list[tuple[Resolution, Votes]]:
    return [
        (labels, analysis.votes(sieves, analysis.chosen_mentions(merger, sieves)))
        for labels, analysis, sieves in cases
    ]
