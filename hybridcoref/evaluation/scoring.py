"""Scoring a response against its key, from files."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import eq
from pathlib import Path

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.common_tokens import Letters, on_common_tokens
from hybridcoref.evaluation.excerpts import moved
from hybridcoref.evaluation.heads import heads_for, is_guessed
from hybridcoref.formats.text_file import stem_of
from hybridcoref.io.loading import expand_folders, read_labelled
from hybridcoref.metrics.matching import EXACT, Alignment, align
from hybridcoref.metrics.scores import Scores, score_alignments

logger = logging.getLogger(__name__)


def score(
    key: str | Path, response: str | Path, *, singletons: bool = True, match: str = EXACT
) -> Scores:
    """Score two files, or two folders whose files pair by name, in any format with labels.

    Two mentions match by all their words or, with `match="head"`, by their heads.
    """
    return score_alignments(align_files(Path(key), Path(response), singletons, match))


def align_files(key: Path, response: Path, singletons: bool, match: str) -> list[Alignment]:
    head_of = heads_for(match)
    pairs = [
        (_parsed_like(gold, answer), _parsed_like(answer, gold))
        for gold, answer in _document_pairs(key, response)
        if gold.document.tokens
    ]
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


def _document_pairs(key: Path, response: Path) -> Iterator[Sequence[Resolution]]:
    for key_file, response_file in _file_pairs(key, response):
        keys, responses = read_labelled(key_file), read_labelled(response_file)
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
    return files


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
