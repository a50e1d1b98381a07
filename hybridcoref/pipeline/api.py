"""The Python API: `Pipeline`, saved results, and the processor for Stanza."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import fields
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

from hybridcoref.core.choices import (
    AUTO,
    END_TO_END,
    GOLD_MENTIONS,
    HYBRID,
    SIEVES,
)
from hybridcoref.core.document import Document
from hybridcoref.core.hashes import files_digest
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.formats.plain import read_plain
from hybridcoref.formats.stanza_document import StanzaDocument, from_stanza
from hybridcoref.io.loading import read_labelled
from hybridcoref.pipeline.driver import Driver, Input
from hybridcoref.pipeline.options import FileOptions, Options
from hybridcoref.pipeline.parts import Parts

Text = str | Document | StanzaDocument


class Pipeline:
    """One system with its rules and models.

    Models load on first use and stay loaded, so make one pipeline for many texts. Threads may
    share it, and take turns.

    Args:
        domain: `novel`, `fairy-tale`, `drama`, `news`, or a rule file. By default it is chosen
            from the model and the input, and is `novel` for plain text.
        system: `hybrid` (the default), `c2f`, `incremental`, or `sieves`, which needs no encoder.
        rules: A rule file whose rules and word lists are added to the domain's.
        model: A folder from `hybridcoref train`, in place of the bundled model.
        encoder: A folder with a copy of the encoder, in place of the download.
        merger: A file from `hybridcoref train merger`, in place of the model's own.
        parser: `bundled`, `official` for Stanza's own German models, or a folder.
        cache: Whether parses are kept on disk.
        fast: Use the smaller bundled model, which marks characters.
        precision: The encoder's: `fp32`, `bf16`, `int8`, or `auto` for the fastest here.
        device: Where the encoder runs: `cpu`, `cuda`, `mps`, or `auto`.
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
        options = Options(
            domain, rules, model, encoder, merger, parser, cache, fast, precision, device
        )
        self._system = system or HYBRID
        self._provenances: dict[Parts, dict[str, Any]] = {}
        with _exclusive():
            self._driver = Driver(options)
            self._driver.parts.models.checked_systems([self._system])

    @property
    def provenance(self) -> dict[str, Any]:
        """The version, the options, and hashes of rules and models. No model is loaded for it."""
        return self._provenance_of(self._driver.parts)

    def resolve(
        self,
        text: Text,
        mentions: Iterable[Mention] | None = None,
        *,
        cast: str | Path | None = None,
    ) -> Resolution:
        """Resolve one text.

        Args:
            text: A string, a `Document`, or a Stanza document with its tokens and parse.
            mentions: Mentions of the `Document`. If they are given, exactly those are grouped.
            cast: A YAML file of characters, which the result obeys.
        """
        return self._resolve_document(_document_of(text, "text"), mentions, cast)

    def resolve_many(
        self, texts: Iterable[Text], *, cast: str | Path | None = None
    ) -> Iterator[Resolution]:
        """A result for each text, made when it is asked for.

        Args:
            texts: Each is as for `resolve`. Those without a name are `text-1`, `text-2` and so on.
            cast: A YAML file of characters, which every result obeys.
        """
        if isinstance(texts, Text):
            raise TypeError("resolve_many takes several texts; for one, use resolve")
        return (
            self._resolve_document(_document_of(text, f"text-{number}"), None, cast)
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
        """Resolve each document of a file.

        Args:
            path: A file in any of the input formats.
            mode: `end-to-end`, or `gold-mentions`, which takes the mentions from the file.
            cast: A YAML file of characters. By default, `novel.txt` takes the `novel.cast.yaml`
                beside it, if there is one.
            split: Resolve each tale of a collection by itself.
            gold_speakers: Tell the system which of the file's quotes have the same speaker.
        """
        how = FileOptions(mode, cast, split, gold_speakers)
        with _exclusive():
            inputs = self._driver.read(Path(path), how)
        return [self._resolve(each, how) for each in inputs]

    def _resolve_document(
        self, document: Document, mentions: Iterable[Mention] | None, cast: str | Path | None
    ) -> Resolution:
        with _exclusive():
            (parts,) = self._driver.parts_for([Resolution(document)], document.name)
        given = None if mentions is None else list(mentions)
        cast_file = Path(cast) if cast else None
        return self._resolve(
            Input(parts, Resolution(document), document, given, cast_file), FileOptions()
        )

    def _resolve(self, each: Input, how: FileOptions) -> Resolution:
        cast, models = each.cast, each.parts.models
        with _exclusive():
            provenance = self._provenance_of(each.parts)
            result = each.analyse().resolve(self._system, each.mentions, cast)
            if self._system != SIEVES and result.document.tokens:
                provenance["arithmetic"] = dict(models.arithmetic)
            if self._system == HYBRID and result.document.tokens:
                provenance["calibrated"] = models.is_calibrated
        if each.cast_file:
            provenance["hashes"]["cast"] = files_digest(each.cast_file)
        provenance["options"]["mode"] = END_TO_END if each.mentions is None else GOLD_MENTIONS
        if how.split:
            provenance["options"]["split"] = True
        if how.gold_speakers:
            provenance["options"]["gold_speakers"] = True
        return _as_result(result, provenance=provenance)

    def _provenance_of(self, parts: Parts) -> dict[str, Any]:
        if parts not in self._provenances:
            self._provenances[parts] = parts.provenance(self._system)
        return deepcopy(self._provenances[parts])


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


class Result(Resolution):
    """A resolution that shows itself in a notebook, which `core` is too low a layer to do."""

    def _repr_html_(self) -> str:
        from hybridcoref.export.page.reading_page import notebook_html

        return notebook_html(self)


def _as_result(resolution: Resolution, **changes: Any) -> Resolution:
    values = {field.name: getattr(resolution, field.name) for field in fields(resolution)}
    return Result(**values | changes)


def read_results(path: str | Path) -> list[Resolution]:
    """Saved results, or a corpus's labels. No model is loaded.

    Args:
        path: A file in any format with labels, or a folder of them.
    """
    return [_as_result(labels) for labels in read_labelled(Path(path))]


# Stanza keeps `coref` for its own, and cuts the name off an option at the first underscore.
_PROCESSOR = "hybridcoref"


@cache
def register_stanza_processor() -> None:
    """Let Stanza's pipelines name the processor `hybridcoref`.

    It takes a cast and the arguments of `Pipeline` as `hybridcoref_domain=` and so on, and leaves
    a `Resolution` in the document's `hybridcoref`.
    """
    from stanza import Document
    from stanza.pipeline.processor import Processor, register_processor

    class CorefProcessor(Processor):  # type: ignore[misc]
        REQUIRES_DEFAULT = frozenset({"tokenize"})
        PROVIDES_DEFAULT = frozenset({_PROCESSOR})

        def __init__(self, config: dict[str, Any], pipeline: Any, device: Any) -> None:
            super().__init__(config, pipeline, device)
            names = signature(Pipeline).parameters
            self._resolver = Pipeline(**{key: config[key] for key in names if key in config})

        def process(self, doc: Any) -> Any:
            setattr(
                doc, f"_{_PROCESSOR}", self._resolver.resolve(doc, cast=self.config.get("cast"))
            )
            return doc

    Document.add_property(_PROCESSOR)
    register_processor(_PROCESSOR)(CorefProcessor)


# One for all pipelines: loading and running a model borrows settings of the whole process.
_LOCK = threading.RLock()


@contextmanager
def _exclusive() -> Iterator[None]:
    """One thread at a time. A caller's seed survives the random weights that models start with."""
    with _LOCK:
        if "torch" not in sys.modules:  # then no one has seeded it
            yield
            return
        import torch

        state = torch.get_rng_state()
        try:
            yield
        finally:
            torch.set_rng_state(state)
