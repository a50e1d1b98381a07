"""The public `Pipeline`."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

from hybridcoref.characters.cast import Cast
from hybridcoref.characters.cast_file import cast_beside
from hybridcoref.core.choices import (
    AUTO,
    END_TO_END,
    GOLD_MENTIONS,
    HYBRID,
    MODES,
    SIEVES,
    check_choice,
)
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.formats.by_offsets import as_text, offsets_of, resolution_at
from hybridcoref.formats.plain import read_plain, split_collection
from hybridcoref.formats.sources import has_speakers, with_gold_speakers
from hybridcoref.formats.stanza_document import StanzaDocument, from_stanza
from hybridcoref.formats.tei.source import is_play
from hybridcoref.io.loading import read_file, read_labelled
from hybridcoref.pipeline.parts import Analysis, Parts
from hybridcoref.pipeline.provenance import provenance_of, with_cast
from hybridcoref.pipeline.results import as_result
from hybridcoref.pipeline.turns import own_turn

logger = logging.getLogger(__name__)

Text = str | Document | StanzaDocument
_DRAMA = "drama"
# Each of these is made for one domain.
_DOMAIN_OPTIONS = ("domain", "rules", "model", "merger")


class Pipeline:
    """One system with its rules and models. The arguments are those of `hybridcoref resolve`.

    Models load on first use and stay loaded, so make one pipeline for many texts. Threads may
    share it, and take turns.
    """

    def __init__(
        self,
        domain: str | Path | None = None,
        *,
        system: str | None = None,
        rules: str | Path | None = None,
        model: str | Path | None = None,
        encoder: str | Path | None = None,
        merger: str | Path | None = None,
        parser: str | Path = "bundled",
        cache: bool = True,
        fast: bool = False,
        precision: str = AUTO,
        device: str = AUTO,
    ) -> None:
        self._options: dict[str, Any] = {
            "domain": domain,
            "rules": rules,
            "model": model,
            "merger": merger,
            "parser": parser,
            "fast": fast,
            "precision": precision,
            "device": device,
        }
        self._encoder, self._cache = encoder, cache
        with own_turn():
            self._parts = Parts(**self._options, encoder=encoder, cache=cache)
            self._system = self._parts.checked_systems([system or HYBRID])[0]

    @property
    def provenance(self) -> dict[str, Any]:
        """The version, the options, and hashes of rules and models. No model is loaded for it."""
        return deepcopy(self._provenance)

    def resolve(
        self,
        text: Text,
        mentions: Iterable[Mention] | None = None,
        *,
        cast: str | Path | None = None,
    ) -> Resolution:
        """Resolve a string, a `Document`, or a Stanza document with its tokens and parse.

        If mentions of the document are given, exactly those are grouped. `cast` is a YAML file of
        characters, which the result obeys.
        """
        return self._resolve(_document_of(text, "text"), mentions, cast, {})

    def resolve_many(
        self, texts: Iterable[Text], *, cast: str | Path | None = None
    ) -> Iterator[Resolution]:
        """A result for each text, made when it is asked for. Texts are named by their number."""
        if isinstance(texts, Text):
            raise TypeError("resolve_many takes several texts; for one, use resolve")
        return (
            self._resolve(_document_of(text, f"text-{number}"), None, cast, {})
            for number, text in enumerate(texts, start=1)
        )

    def resolve_file(
        self,
        path: str | Path,
        mode: str = END_TO_END,
        *,
        cast: str | Path | None = None,
        split: bool = False,
        gold_speakers: bool = False,
    ) -> list[Resolution]:
        """Resolve each document of a file, or with `split` each tale of a collection.

        Without a `cast`, `novel.txt` takes the `novel.cast.yaml` beside it, if there is one.
        `gold_speakers` tells the system which of the file's quotes have the same speaker.
        """
        check_choice("mode", mode, MODES)
        if cast is None and (cast := cast_beside(Path(path))):
            logger.info("Using the cast %s", cast)
        options = {"split": split, "gold_speakers": gold_speakers}
        results = []
        for labels in (read_file if mode == END_TO_END else read_labelled)(Path(path)):
            document, mentions = self._input_of(labels, path, mode, gold_speakers)
            for piece in split_collection(document) if split else [document]:
                results.append(self._resolve(piece, mentions, cast, options))
        return results

    @cached_property
    def _provenance(self) -> dict[str, Any]:
        return provenance_of(self._parts, self._system, self._options)

    @cached_property
    def _for_plays(self) -> "Pipeline":
        options: dict[str, Any] = self._options | {"domain": _DRAMA}
        return Pipeline(**options, system=self._system, encoder=self._encoder, cache=self._cache)

    def _input_of(
        self, labels: Resolution, path: str | Path, mode: str, gold_speakers: bool
    ) -> tuple[Document, list[Mention] | None]:
        """As much of a file's labels as the system may see."""
        name = labels.document.name
        if gold_speakers and not (gold_speakers := has_speakers(labels)):
            logger.warning("%s: document %s marks no speaker", path, name)
        if mode == END_TO_END and not gold_speakers:
            return as_text(labels.document), None
        if mode == GOLD_MENTIONS and labels.document.tokens and not labels.mentions:
            logger.warning("%s: document %s marks no mention", path, name)
        if labels.document.makeshift:
            with own_turn():
                tokenised = self._parts.parser.tokenise(as_text(labels.document))
            labels = resolution_at(tokenised, *offsets_of(labels))
        document = with_gold_speakers(labels) if gold_speakers else labels.document
        return document, labels.mentions if mode == GOLD_MENTIONS else None

    def _resolve(
        self,
        document: Document,
        mentions: Iterable[Mention] | None,
        cast: str | Path | None,
        options: Mapping[str, bool],
    ) -> Resolution:
        if not self._options["domain"] and is_play(document):
            if not any(self._options[key] for key in _DOMAIN_OPTIONS):
                logger.info("%s is a play, so the domain is %s", document.name, _DRAMA)
                return self._for_plays._resolve(document, mentions, cast, options)
            logger.info("%s is a play, for which there is --domain %s", document.name, _DRAMA)
        cast_file = Path(cast) if cast else None
        characters = Cast(cast_file) if cast_file else None
        with own_turn():
            provenance = with_cast(self.provenance, cast_file)
            result = Analysis(self._parts, document).resolve(self._system, mentions, characters)
            if self._system != SIEVES and result.document.tokens:
                provenance["arithmetic"] = dict(self._parts.arithmetic)
            if self._system == HYBRID and result.document.tokens:
                provenance["calibrated"] = self._parts.is_calibrated
        provenance["options"] |= {"mode": END_TO_END if mentions is None else GOLD_MENTIONS}
        provenance["options"] |= {key: True for key, is_on in options.items() if is_on}
        return as_result(result, provenance=provenance)


def _document_of(text: Text, name: str) -> Document:
    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        return read_plain(text.removeprefix("\ufeff"), name, name)
    if isinstance(text, StanzaDocument):
        return from_stanza(text, name)
    raise TypeError(
        "a text is a string, a Document or a Stanza document; for a path, use resolve_file"
    )
