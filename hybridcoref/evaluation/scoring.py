"""Scoring a response against its key, also where their tokens differ, and the closer looks."""

import logging
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, takewhile
from operator import eq
from pathlib import Path

from hybridcoref.core.choices import EXACT, HEAD, MATCHES, check_choice
from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.evaluation.excerpts import moved
from hybridcoref.export import reports
from hybridcoref.export.reports import Answers, Section
from hybridcoref.formats.input_file import stem_of
from hybridcoref.formats.labels import (
    Chain,
    LabelledSource,
    Span,
    mention_at,
    resolution_at,
    runs_of,
    split_tokens_at,
)
from hybridcoref.io import expand_folders, read_labelled
from hybridcoref.metrics import Alignment, HeadOf, Scores, align, score_alignments

logger = logging.getLogger(__name__)


# Quotation marks, apostrophes, dashes, what parts a word, and what stands in for the invisible.
_IGNORED = "„“”‟\"»«›‹‚'’‘`´ʼ¬\ufffd"
_IGNORED_CATEGORIES = ("Pd", "Cc", "Cf")


class Letters:
    """The characters of a document's tokens, less those in which two copies of a text differ."""

    def __init__(self, document: Document) -> None:
        self.document = document
        words = [_compared(token.text) for token in document.tokens]
        self.string = "".join(words)
        self.starts = [0, *accumulate(map(len, words))]

    def token_at(self, place: int) -> int:
        """The token that holds a letter. Past the last letter, it is the number of tokens."""
        return bisect_right(self.starts, place) - 1

    def places(self, first: int, last: int) -> range:
        return range(self.starts[first], self.starts[last + 1])

    def span(self, places: range) -> Span:
        """Where some letters stand in the text."""
        return (self._offset(places[0]), self._offset(places[-1]) + 1) if places else (0, 0)

    def _offset(self, place: int) -> int:
        token = self.document.tokens[index := self.token_at(place)]
        counts = list(accumulate(len(_compared(character)) for character in token.text))
        return token.start + bisect_left(counts, place - self.starts[index] + 1)


def on_common_tokens(*sides: tuple[Resolution, Letters]) -> list[Resolution]:
    """The labels over the first side's tokens that have a parse, or else over the very first's.

    These are cut where another side's mention needs it, so that only equal characters match.
    """
    base = next((letters for _, letters in sides if letters.document.parse), sides[0][1])
    all_chains = [
        [
            Chain([_parts(each, letters, base) for each in entity.mentions], entity.id, entity.name)
            for entity in labels.entities
        ]
        for labels, letters in sides
    ]
    parts = (part for chains in all_chains for c in chains for each in c.mentions for part in each)
    common = split_tokens_at(base.document, parts)
    return [
        resolution_at(_for_side(common, letters, base), chains)
        for (_, letters), chains in zip(sides, all_chains, strict=True)
    ]


def _parts(mention: Mention, own: Letters, base: Letters) -> list[Span]:
    return [base.span(own.places(first, last)) for first, last in runs_of(mention)]


def _for_side(common: Document, own: Letters, base: Letters) -> Document:
    """With the side's own name, and with the heads that its file states."""
    source = own.document.source
    if source.heads:
        heads = {}
        for mention, head in source.heads.items():
            moved = mention_at(common, _parts(mention, own, base))
            word = mention_at(common, [base.span(own.places(head, head))])
            if moved and word:
                heads[moved] = word.first
        source = LabelledSource(heads=heads)
    return replace(common, name=own.document.name, source=source)


@lru_cache(maxsize=200_000)
def _compared(word: str) -> str:
    """Decomposed, which also spells out ſ, … and ligatures."""
    return "".join(
        unicodedata.normalize("NFKD", character)
        for character in word
        if not (
            character.isspace()
            or character in _IGNORED
            or unicodedata.category(character) in _IGNORED_CATEGORIES
        )
    )


def heads_for(match: str) -> HeadOf | None:
    """What `align` needs for this kind of matching."""
    check_choice("match", match, MATCHES)
    return _head_of if match == HEAD else None


def is_guessed(mention: Mention) -> bool:
    """Whether its last token has to stand in for its head."""
    is_wide = mention.first < mention.last
    return is_wide and not mention.document.parse and mention not in mention.document.source.heads


def _head_of(mention: Mention) -> int:
    return mention.document.source.heads.get(mention, mention.head)


# A file or folder with labels, one result, or several.
Labels = str | Path | Resolution | Iterable[Resolution]


def score(key: Labels, response: Labels, *, singletons: bool = True, match: str = EXACT) -> Scores:
    """Score results or files, in any format with labels. The files of two folders pair by name.

    Documents pair by name where both sides use the same names, and else by position.

    Args:
        key: The right labels: a file, a folder, a result, or several results.
        response: The labels to score, on the same text, in any of these forms.
        singletons: Whether entities of one mention count.
        match: Whether two mentions match by all their words (`exact`) or by their `head`.
    """
    if isinstance(key, str | Path) and isinstance(response, str | Path):
        return score_alignments(align_files(Path(key), Path(response), singletons, match))
    keys, key_name = _read(key, "the key")
    responses, response_name = _read(response, "the response")
    pairs = _paired(keys, responses, key_name, response_name)
    return score_alignments(_aligned(pairs, key_name, response_name, singletons, match))


def _read(labels: Labels, name: str) -> tuple[list[Resolution], Path]:
    """The documents, and what messages call them."""
    if isinstance(labels, str | Path):
        return read_labelled(Path(labels)), Path(labels)
    results = [labels] if isinstance(labels, Resolution) else list(labels)
    if not all(isinstance(each, Resolution) for each in results):
        raise TypeError(f"{name} is a file, a folder, a result, or several results")
    return results, Path(name)


def align_files(key: Path, response: Path, singletons: bool, match: str) -> list[Alignment]:
    pairs = (
        pair
        for files in _file_pairs(key, response)
        for pair in _paired(read_labelled(files[0]), read_labelled(files[1]), *files)
    )
    return _aligned(pairs, key, response, singletons, match)


def _aligned(
    documents: Iterable[Sequence[Resolution]],
    key: Path,
    response: Path,
    singletons: bool,
    match: str,
) -> list[Alignment]:
    head_of = heads_for(match)
    pairs = [
        (_parsed_like(gold, answer), _parsed_like(answer, gold))
        for gold, answer in documents
        if gold.document.tokens
    ]
    for side, path in enumerate((key, response)):
        if not any(pair[side].mentions for pair in pairs):
            logger.warning("%s has no labelled mentions, so every score is 0", path)
    for side, path in enumerate((key, response) if head_of else ()):
        if count := sum(is_guessed(mention) for pair in pairs for mention in pair[side].mentions):
            cause = "have no stated head and no parse; their last word stands in"
            logger.warning("%s: %d mentions %s", path, count, cause)
    return [align(gold, answer, singletons, head_of) for gold, answer in pairs]


def _parsed_like(labels: Resolution, other: Resolution) -> Resolution:
    """The tokens are the same, so one side's parse gives heads and kinds to both."""
    if labels.document.parse or not other.document.parse:
        return labels
    return moved(labels, replace(labels.document, parse=other.document.parse))


def _paired(
    keys: list[Resolution], responses: list[Resolution], key_file: Path, response_file: Path
) -> Iterator[Sequence[Resolution]]:
    if len(keys) != len(responses):
        cause = f"holds {len(responses)} documents, and its key {key_file} holds {len(keys)}"
        raise InputError(response_file, cause)
    for gold, answer in zip(keys, _in_order_of(keys, responses), strict=True):
        yield _comparable(gold, answer, key_file, response_file)


def _file_pairs(key: Path, response: Path) -> list[tuple[Path, Path]]:
    for path in (key, response):
        if not path.exists():
            raise InputError(path, "no such file or folder")
    if not key.is_dir() and not response.is_dir():
        return [(key, response)]
    keys, responses = _by_stem(key), _by_stem(response)
    for files, others, folder in ((keys, responses, response), (responses, keys, key)):
        for stem, file in files.items():
            if stem not in others:
                raise InputError(file, f"{folder} has no file of this name to score it with")
    return [(file, responses[stem]) for stem, file in keys.items()]


def _by_stem(path: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for file in expand_folders([path]):
        if (other := files.setdefault(stem_of(file), file)) != file:
            raise InputError(
                file, f"{other.name} has the same name; keep one of them in the folder"
            )
    # The reading page saves `tale.json` as `tale.corrected.json`.
    return {
        stem if (bare := stem.removesuffix(".corrected")) in files else bare: file
        for stem, file in files.items()
    }


def _in_order_of(keys: Sequence[Resolution], responses: list[Resolution]) -> list[Resolution]:
    """Documents pair by name where both files use the same names, and else by position."""
    names = [labels.document.name for labels in keys]
    if sorted(names) != sorted(labels.document.name for labels in responses):
        return responses
    by_name: dict[str, list[Resolution]] = {}
    for labels in responses:
        by_name.setdefault(labels.document.name, []).append(labels)
    return [by_name[name].pop(0) for name in names]


def _comparable(
    key: Resolution, response: Resolution, key_file: Path, response_file: Path
) -> Sequence[Resolution]:
    """By characters where the text is the same. Else by position, whatever the tokens spell."""
    wanted, found = Letters(key.document), Letters(response.document)
    if wanted.string == found.string and wanted.starts != found.starts:
        return on_common_tokens((key, wanted), (response, found))
    tokens = key.document.tokens, response.document.tokens
    if len(tokens[0]) != len(tokens[1]):
        raise _other_text(wanted, found, key_file, response_file)
    if sum(a.norm == b.norm for a, b in zip(*tokens, strict=True)) < len(tokens[0]) / 2:
        logger.warning("%s: most tokens differ from those of %s", response_file, key_file)
    return key, response


def _other_text(wanted: Letters, found: Letters, key_file: Path, response_file: Path) -> InputError:
    key, response = wanted.document, found.document
    same = sum(1 for _ in takewhile(bool, map(eq, wanted.string, found.string)))
    at = found.token_at(same)
    here, there = (
        repr(document.tokens[index].text) if index < len(document.tokens) else "the end"
        for document, index in ((response, at), (key, wanted.token_at(same)))
    )
    lines = response.source.line_numbers
    return InputError(
        response_file,
        f"document {response.name} has {len(response.tokens)} tokens, and its key {key_file} has "
        f"{len(key.tokens)}; they part at token {at + 1}, {here} against {there}",
        lines[min(at, len(lines) - 1)] if lines else None,
    )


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
            yield reports.intervals_section(scores)
            if len(scores) > 1:
                yield reports.comparisons_section(scores)
        if "document" in by:
            yield reports.documents_section(answers, scores)
    if "kind" in by:
        yield reports.kinds_section(answers)
    if "character" in by:
        yield reports.characters_section(answers)
    if errors:
        yield reports.errors_section(answers, errors)


def _can_resample(documents: int) -> bool:
    if documents < 2:
        logger.warning("intervals and tests need two documents or more, and are left out")
    elif documents < _FEW_DOCUMENTS:
        logger.warning("with only %d documents, the intervals are likely too narrow", documents)
    return documents > 1
