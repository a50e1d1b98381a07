"""Loads Stanza models: the bundled ones, the official ones, or those in a user's folder."""

import logging
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hybridcoref.core.errors import ModelError, first_line
from hybridcoref.core.files import RESOURCES
from hybridcoref.core.hashes import digest, files_digest

BUNDLED, OFFICIAL = "bundled", "official"
_BUNDLED_FOLDER = RESOURCES / "parser"
_EMPTY_INDEX = _BUNDLED_FOLDER / "resources.json"
_OPTIONAL_FILES = ("pretrain", "forward_charlm", "backward_charlm")
_CHOICES = (
    f"--parser takes '{BUNDLED}', '{OFFICIAL}', or a folder with tokenize.pt, pos.pt, lemma.pt "
    "and depparse.pt"
)


Sentences = list[list[tuple[int, int]]]  # the offsets of their tokens
Row = tuple[str, str, str | None, str | None, int, str]  # lemma, UPOS, XPOS, feats, head, relation


def check_models(models: str | Path) -> None:
    if models != OFFICIAL and not _folder(models).is_dir():
        raise ModelError(f"{models}: no such folder; {_CHOICES}")


def models_digest(models: str | Path) -> str:
    """Of the models' contents. The official ones go by the release of Stanza, which has its own."""
    if models == OFFICIAL:
        return digest(OFFICIAL, version("stanza"))
    return _bundled_digest() if models == BUNDLED else files_digest(Path(models))


@cache
def _bundled_digest() -> str:
    return files_digest(_BUNDLED_FOLDER)


def load_tokenizer(models: str | Path) -> Any:
    if models == BUNDLED:
        from hybridcoref.parsing.stanza_internals import load_compact_tokenizer

        return load_compact_tokenizer(_BUNDLED_FOLDER)
    return PipelineTokenizer(_pipeline(models, ["tokenize"], tokenize_max_seqlen=1000))


def load_analyser(models: str | Path) -> Any:
    """Tagger, lemmatiser and parser, for sentences that are already cut into words."""
    if models == BUNDLED:
        from hybridcoref.parsing.stanza_internals import load_compact_analyser

        return load_compact_analyser(_BUNDLED_FOLDER)
    options = {"tokenize_pretokenized": True, "depparse_resolve_head_constraints": False}
    return PipelineAnalyser(_pipeline(models, ["tokenize", "pos", "lemma", "depparse"], **options))


def _folder(models: str | Path) -> Path:
    return _BUNDLED_FOLDER if models == BUNDLED else Path(models)


def _pipeline(models: str | Path, processors: list[str], **options: Any) -> Any:
    import stanza

    folder = _folder(models)
    if models == OFFICIAL:
        options["download_method"] = "reuse_resources"
    elif (folder / "de").is_dir():  # as `stanza.download` lays it out
        options |= {"dir": str(folder), "download_method": None}
    else:
        options |= _model_paths(folder, processors)
        options |= {"resources_filepath": str(_EMPTY_INDEX), "download_method": None}
    # Stanza would take a GPU unasked, and two of our threads call it at once.
    options["use_gpu"] = False
    logger = logging.getLogger("stanza")
    level = logger.level
    try:
        return stanza.Pipeline("de", processors=processors, logging_level="CRITICAL", **options)
    except Exception as error:  # Stanza passes on the errors of torch and of its downloads
        hint = "; they need the network once" if models == OFFICIAL else ""
        cause = f"cannot load the Stanza models '{models}'{hint}: {first_line(error)}"
        raise ModelError(cause) from error
    finally:
        logger.setLevel(level)


def _model_paths(folder: Path, processors: list[str]) -> dict[str, str]:
    paths = {}
    for processor in processors:
        file = folder / f"{processor}.pt"
        # Stanza would report a missing file as an unsupported processor.
        if not file.is_file():
            raise ModelError(f"{file}: no such file; {_CHOICES}")
        paths[f"{processor}_model_path"] = str(file)
        for name in _OPTIONAL_FILES:
            if (folder / f"{name}.pt").is_file():
                paths[f"{processor}_{name}_path"] = str(folder / f"{name}.pt")
    return paths


class PipelineTokenizer:
    """Any of Stanza's tokenizers, through its public API."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline

    def __call__(self, paragraphs: list[str]) -> list[Sentences]:
        return [
            [[(t.start_char, t.end_char) for t in sentence.tokens] for sentence in result.sentences]
            for result in self._pipeline.bulk_process(paragraphs)
        ]


class PipelineAnalyser:
    """Any of Stanza's taggers and parsers, through its public API."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline

    def __call__(self, sentences: list[list[str]]) -> list[list[Row]]:
        return [
            [(w.lemma or w.text, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in sentence.words]
            for sentence in self._pipeline(sentences).sentences
        ]
