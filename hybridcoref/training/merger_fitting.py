"""Fitting the merger on documents that the neural models have not seen."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hybridcoref.core.choices import PHRASES
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.ensemble.book import Book
from hybridcoref.ensemble.fitting import fit_links, fit_spans
from hybridcoref.ensemble.merger import FittedTo, Merger
from hybridcoref.ensemble.mlp import MlpRanker
from hybridcoref.ensemble.votes import Votes
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.metrics import score_pairs
from hybridcoref.pipeline.domain import DEFAULT_DOMAIN
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.pipeline.parts import Parts
from hybridcoref.text.fingerprints import TrainingTexts
from hybridcoref.training.book_fitting import LabelledBook, fit_book_stage

logger = logging.getLogger(__name__)

# Without singletons a doubtful span costs nothing unless it is linked, so more are worth a try.
_MENTION_THRESHOLDS = {True: (0.5, 0.4, 0.6), False: (0.2, 0.3, 0.4)}
_NEW_ENTITY_ODDS = (1.0, 0.6, 1.6)
_LEAST_GAIN = 0.3
_FEWEST_BOOKS, _BOOK_MENTIONS = 5, 2000
# On a book that it has seen, the network's local links are too good to be true.
_SEEN_WEIGHT = 0.5

Case = tuple[Resolution, Analysis]


def train_merger(
    corpora: Sequence[Path],
    dev: Sequence[Path],
    output: Path,
    options: Options,
    book_only: bool = False,
) -> None:
    """Unless `options` name a domain, each corpus of characters gets the one that suits it.

    With `book_only`, the merger of `options` gets a new stage over the book, and keeps the rest.
    """
    labelled = [read_corpora([corpus], []) for corpus in corpora]
    dev_labelled = [read_corpora([corpus], []) for corpus in dev]
    documents = [labels for corpus in labelled for labels in corpus]
    driver = Driver(options)
    parts = driver.parts_for(documents, ", ".join(map(str, corpora)))[0]
    books = _books(documents) if parts.models.bundle.config.scheme != PHRASES else []
    if book_only:
        if not books:
            cause = f"{_FEWEST_BOOKS} documents of characters with {_BOOK_MENTIONS} mentions each"
            raise HybridcorefError(f"{', '.join(map(str, corpora))}: --book-only needs {cause}")
        stage = fit_book_stage(drafted_books(parts.models.merger, books, driver, parts))
        with_book_stage(parts.models.merger, stage, books).save(output)
        logger.info("Wrote %s", output)
        return
    # On its own training texts the network is hardly ever wrong, and the merger would learn that.
    unseen = [
        [x for x in corpus if not parts.models.bundle.has_seen(x.document)] for corpus in labelled
    ]
    if not (count := sum(map(len, unseen))):
        raise HybridcorefError(
            f"{', '.join(map(str, corpora))}: the neural model was trained on every document here; "
            "the merger needs some that it has not seen"
        )
    logger.info("Learning from the %d of %d documents that are unseen", count, len(documents))
    candidates = [parts]
    if parts.domain == DEFAULT_DOMAIN and not (options.domain or options.rules):
        candidates.append(driver.parts_in("fairy-tale"))
    singletons = parts.sieves.rules.mentions.singletons
    cases = _cases(driver, unseen, candidates)
    merger = fit_merger(cases, singletons)
    if dev:
        merger = tune_merger(merger, _cases(driver, dev_labelled, candidates), singletons)
    texts = TrainingTexts().including(labels.document for corpus in unseen for labels in corpus)
    fitted_to = FittedTo(
        parts.models.bundle.weights_sha256, parts.models.bundle.config.scheme, texts
    )
    merger = replace(merger, fitted_to=fitted_to)
    if books:
        stage = fit_book_stage(drafted_books(merger, books, driver, parts, cases))
        merger = with_book_stage(merger, stage, books)
    merger.save(output)
    logger.info("Wrote %s", output)


def _books(documents: Sequence[Resolution]) -> list[Resolution]:
    """The documents that are long enough to teach the stage over a book, if there are enough."""
    books = [labels for labels in documents if len(labels.mentions) >= _BOOK_MENTIONS]
    return books if len(books) >= _FEWEST_BOOKS else []


def drafted_books(
    merger: Merger,
    books: Sequence[Resolution],
    driver: Driver,
    parts: Parts,
    cases: Sequence[Case] = (),
) -> list[LabelledBook]:
    """Books that the network has seen count too, since it splits their characters all the same.

    Those among the `cases` have been encoded already.
    """
    analyses = {labels.document.text: analysis for labels, analysis in cases}
    drafted = []
    for each in with_progress(driver.inputs(books, parts=parts), "Whole books"):
        analysis = analyses.get(each.labels.document.text) or each.analyse()
        votes = analysis.votes(analysis.chosen_mentions(merger), predicted=True, as_book=True)
        weight = _SEEN_WEIGHT if parts.models.bundle.has_seen(each.labels.document) else 1.0
        drafted.append(LabelledBook.of(each.labels, Book(votes, merger.draft(votes)), weight))
    return drafted


def with_book_stage(merger: Merger, stage: MlpRanker, books: Sequence[Resolution]) -> Merger:
    """The merger with a stage that has learnt from these books."""
    fitted_to = merger.fitted_to
    if fitted_to:
        texts = fitted_to.texts.including(labels.document for labels in books)
        fitted_to = replace(fitted_to, texts=texts)
    return replace(merger, book=stage, fitted_to=fitted_to)


def _cases(driver: Driver, corpora: list[list[Resolution]], candidates: list[Parts]) -> list[Case]:
    """Each corpus with the rules that suit it best."""
    cases: list[Case] = []
    for documents in corpora:
        inputs = driver.inputs(documents, parts=candidates[0])
        read = [(each.labels, each.analyse()) for each in with_progress(inputs, "Parsing")]
        scores = [
            score_pairs(
                (labels, parts.sieves.resolve(each.document)) for labels, each in read
            ).conll
            for parts in candidates
        ]
        best = candidates[scores.index(max(scores))]
        for labels, parsed in with_progress(read, "Encoding"):
            analysis = parsed.with_parts(best)
            analysis.encoded.proposals  # noqa: B018  (encodes now, while progress shows)
            cases.append((labels, analysis))
    return cases


def fit_merger(cases: Sequence[Case], singletons: bool) -> Merger:
    merger = fit_spans(
        [
            (
                labels,
                analysis.encoded.proposals,
                analysis.parts.sieves.find_mentions(analysis.document),
            )
            for labels, analysis in cases
        ]
    )
    merger = replace(merger, mention_threshold=_MENTION_THRESHOLDS[singletons][0])
    if singletons:
        return fit_links(merger, _gold_votes(cases))
    # Here the merger also has to leave alone the many spans that are no mention.
    return fit_links(merger, [*_gold_votes(cases[::2]), *_found_votes(merger, cases[1::2])])


def tune_merger(merger: Merger, cases: Sequence[Case], singletons: bool) -> Merger:
    """Both thresholds are chosen on CoNLL F1, which the fitted likelihood only approaches."""

    def conll(candidate: Merger, votes: list[tuple[Resolution, Votes]]) -> float:
        pairs = (
            (labels, candidate.merge(told))
            for labels, told in with_progress(votes, "Scoring on dev")
        )
        return score_pairs(pairs, singletons).conll

    found = {
        value: _found_votes(replace(merger, mention_threshold=value), cases)
        for value in _MENTION_THRESHOLDS[singletons]
    }
    merger = _clearly_best(
        "mention threshold",
        {value: replace(merger, mention_threshold=value) for value in found},
        lambda candidate: conll(candidate, found[candidate.mention_threshold]),
    )
    return _clearly_best(
        "odds of a new entity",
        {odds: replace(merger, new_entity_odds=odds) for odds in _NEW_ENTITY_ODDS},
        lambda candidate: conll(candidate, found[candidate.mention_threshold]),
    )


def _clearly_best(
    setting: str, candidates: dict[float, Merger], score: Callable[[Merger], float]
) -> Merger:
    """The first is the default, and stays unless another beats it by more than noise."""
    scores = {value: score(candidate) for value, candidate in candidates.items()}
    default, best = next(iter(scores)), max(scores, key=scores.__getitem__)
    chosen = best if scores[best] > scores[default] + _LEAST_GAIN else default
    tried = ", ".join(f"{f1:.1f} at {value:g}" for value, f1 in scores.items())
    logger.info("Dev CoNLL F1 by %s: %s; %g is kept", setting, tried, chosen)
    return candidates[chosen]


def _gold_votes(cases: Sequence[Case]) -> list[tuple[Resolution, Votes]]:
    return [
        (labels, analysis.votes(analysis.own(labels.mentions)))
        for labels, analysis in with_progress(cases, "Asking the parts")
    ]


def _found_votes(merger: Merger, cases: Sequence[Case]) -> list[tuple[Resolution, Votes]]:
    return [
        (labels, analysis.votes(analysis.chosen_mentions(merger), predicted=True))
        for labels, analysis in with_progress(cases, "Asking the parts")
    ]
