"""The closer looks at a score that `eval` and `score` share."""

import logging
from collections.abc import Collection, Iterator

from hybridcoref.export import sections
from hybridcoref.export.sections import Answers, Section
from hybridcoref.metrics.scores import score_alignments

logger = logging.getLogger(__name__)

# A rule of thumb: a bootstrap understates the spread of a small sample.
_FEW_DOCUMENTS = 10


def details(
    answers: Answers, by: Collection[str], significance: bool, errors: int
) -> Iterator[Section]:
    """`answers` has each system's alignments, for the same documents in the same order."""
    if significance or "document" in by:
        scores = {
            system: [score_alignments([alignment]) for alignment in alignments]
            for system, alignments in answers.items()
        }
        if significance and _can_resample(len(next(iter(scores.values())))):
            yield sections.intervals_section(scores)
            if len(scores) > 1:
                yield sections.comparisons_section(scores)
        if "document" in by:
            yield sections.documents_section(answers, scores)
    if "kind" in by:
        yield sections.kinds_section(answers)
    if errors:
        yield sections.errors_section(answers, errors)


def _can_resample(documents: int) -> bool:
    if documents < 2:
        logger.warning("intervals and tests need two documents or more, and are left out")
    elif documents < _FEW_DOCUMENTS:
        logger.warning("with only %d documents, the intervals are likely too narrow", documents)
    return documents > 1
