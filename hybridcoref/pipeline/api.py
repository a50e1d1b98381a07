"""The Python API: `Pipeline`, saved results, and the processor for Stanza."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, lru_cache
from inspect import signature
from pathlib import Path
from typing import Any, Self

from hybridcoref.characters.cast import Cast
from hybridcoref.characters.cast_file import LISTED_CAST, CastList, Entry, cast_in, read_cast
from hybridcoref.core import progress
from hybridcoref.core.choices import (
    AUTO,
    END_TO_END,
    GOLD_MENTIONS,
    HYBRID,
    SIEVES,
)
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError, InputError, ModelError
from hybridcoref.core.hashes import digest, files_digest
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.formats.plain import read_plain
from hybridcoref.formats.token_files import StanzaDocument, from_stanza
from hybridcoref.io import read_labelled
from hybridcoref.pipeline.driver import Analysis, Driver, Input
from hybridcoref.pipeline.options import FileOptions, Options, with_absolute_paths
from hybridcoref.pipeline.parts import Parts

Text = str | Document | StanzaDocument
CastSource = str | Path | CastList | None

# In characters. A text of this length fills the batches by itself, and takes some seconds.
_LONG_TEXT = 30_000
_PARSER_STAGES = progress.TOKENISING, progress.PARSING
_NETWORK_STAGES = *_PARSER_STAGES, progress.ENCODING, progress.LINKING
_STAGES = {
    SIEVES: (*_PARSER_STAGES, progress.RULES),
    HYBRID: (*_NETWORK_STAGES, progress.RULES, progress.MERGING),
}


class Pipeline:
    """One system with its rules and models.

    Models load on first use and stay loaded, so make one pipeline for many texts. Threads may
    share it, and take turns. It is pickled without its models, which each process loads once.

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
        large: Use the large one, which marks them better and downloads an encoder of 2.2 GB.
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
        large: bool = False,
        precision: str = AUTO,
        device: str = AUTO,
    ) -> None:
        options = Options(
            domain, rules, model, encoder, merger, parser, cache, fast, large, precision, device
        )
        self._system = system or HYBRID
        self._options = with_absolute_paths(options)
        self._loaded = _Loaded(self._system, options)

    def __getstate__(self) -> dict[str, Any]:
        return {"_system": self._system, "_options": self._options, "_digest": self._digest}

    @cached_property
    def _digest(self) -> str:
        return digest(self.provenance)

    @cached_property
    def _loaded(self) -> "_Loaded":
        """For an unpickled pipeline. An error while unpickling would hang a pool of workers."""
        with _LOCK:
            return _loaded_once(self._system, self._options, self._digest)

    @property
    def provenance(self) -> dict[str, Any]:
        """The version, the options, and hashes of rules and models. No model is loaded for it."""
        return self._loaded.provenance(self._loaded.driver.parts)

    def resolve(
        self,
        text: Text,
        mentions: Iterable[Mention] | None = None,
        *,
        cast: CastSource = None,
    ) -> Resolution:
        """Resolve one text.

        Args:
            text: A string, a `Document`, or a Stanza document with its tokens and parse.
            mentions: Mentions of the `Document`. If they are given, exactly those are grouped.
            cast: The characters that the result obeys: a YAML file, or a list of names and of
                dicts with the keys of that file.
        """
        each = self._input(_document_of(text, "text"))
        if mentions is not None:
            each = replace(each, mentions=list(mentions))
        return self._resolve(each, FileOptions(), _ReadCast.of(cast))

    def resolve_many(
        self, texts: Iterable[Text], *, cast: CastSource = None, batch_size: int = 128
    ) -> Iterator[Resolution]:
        """A result for each text, in their order. Short texts are parsed and encoded together.

        Args:
            texts: Each is as for `resolve`. Those without a name are `text-1`, `text-2` and so on.
            cast: As for `resolve`. Every result obeys it.
            batch_size: The most texts that are read ahead. With 1, each is read only when its
                result is asked for.
        """
        if isinstance(texts, Text):
            raise TypeError("resolve_many takes several texts; for one, use resolve")
        if batch_size < 1:
            raise HybridcorefError(f"batch_size must be 1 or more, not {batch_size}")
        read = _ReadCast.of(cast)
        documents = (_document_of(text, f"text-{n}") for n, text in enumerate(texts, start=1))
        return (
            self._resolve(each, FileOptions(), read, analysis)
            for batch in _batches(documents, batch_size)
            for each, analysis in self._analysed(batch)
        )

    def resolve_file(
        self,
        path: str | Path,
        mode: str = END_TO_END,
        *,
        cast: CastSource = None,
        split: bool = False,
        gold_speakers: bool = False,
    ) -> list[Resolution]:
        """Resolve each document of a file.

        Args:
            path: A file in any of the input formats.
            mode: `end-to-end`, or `gold-mentions`, which takes the mentions from the file.
            cast: As for `resolve`. By default, `novel.txt` takes the `novel.cast.yaml` beside it,
                if there is one.
            split: Resolve each tale of a collection by itself.
            gold_speakers: Tell the system which of the file's quotes have the same speaker.
        """
        # An empty name keeps the driver from looking for a cast beside the file.
        how = FileOptions(mode, None if cast is None else "", split, gold_speakers)
        with _exclusive():
            inputs = self._loaded.driver.read(Path(path), how)
        read = _ReadCast.of(cast or next((each.cast_file for each in inputs), None))
        return [self._resolve(each, how, read) for each in inputs]

    def _input(self, document: Document) -> Input:
        with _LOCK:
            (parts,) = self._loaded.driver.parts_for([Resolution(document)], document.name)
        return Input(parts, Resolution(document), document)

    def _analysed(self, batch: Sequence[Document]) -> list[tuple[Input, Analysis | None]]:
        """A text without an analysis is analysed alone."""
        inputs = list(map(self._input, batch))
        if len(batch) > 1:
            # Alone, a bad text raises its error again, but after the results before it.
            with _exclusive(), suppress(InputError):
                analyses = Analysis.of_many(inputs, encoded=self._system != SIEVES)
                return list(zip(inputs, analyses, strict=True))
        return [(each, None) for each in inputs]

    def _resolve(
        self,
        each: Input,
        how: FileOptions,
        read: "_ReadCast | None",
        analysis: Analysis | None = None,
    ) -> Resolution:
        models, document = each.parts.models, each.document
        cast = Cast(read.file, each.parts.sieves.rules.lexicon, read.entries) if read else None
        bar = progress.showing_stages(document.name, _STAGES.get(self._system, _NETWORK_STAGES))
        with _exclusive(), bar if len(document.text) >= _LONG_TEXT else nullcontext():
            provenance = self._loaded.provenance(each.parts)
            result = (analysis or each.analyse()).resolve(self._system, each.mentions, cast)
            if self._system != SIEVES and result.document.tokens:
                provenance["arithmetic"] = dict(models.arithmetic)
            if self._system == HYBRID and result.document.tokens:
                provenance["calibrated"] = models.is_calibrated
        if read:
            provenance["hashes"]["cast"] = read.digest
        provenance["options"]["mode"] = END_TO_END if each.mentions is None else GOLD_MENTIONS
        if how.split:
            provenance["options"]["split"] = True
        if how.gold_speakers:
            provenance["options"]["gold_speakers"] = True
        return _as_result(result, provenance=provenance)


class _Loaded:
    """A pipeline's rules and models, which stay in their process."""

    def __init__(self, system: str, options: Options) -> None:
        self._system = system
        self._provenances: dict[Parts, dict[str, Any]] = {}
        with _exclusive():
            self.driver = Driver(options)
            self.driver.parts.models.checked_systems([system])

    def provenance(self, parts: Parts) -> dict[str, Any]:
        if parts not in self._provenances:
            self._provenances[parts] = parts.provenance(self._system)
        return deepcopy(self._provenances[parts])


@lru_cache(maxsize=2)
def _loaded_once(system: str, options: Options, expected: str) -> _Loaded:
    """A pool sends the pipeline with every task, and all those copies share this."""
    try:
        loaded = _Loaded(system, options)
    except HybridcorefError as error:
        raise ModelError(f"on a worker: {error}") from error
    if digest(loaded.provenance(loaded.driver.parts)) != expected:
        raise ModelError("a worker has another version of hybridcoref, or other rules or models")
    return loaded


@dataclass(frozen=True)
class _ReadCast:
    """A cast that is read once for all texts."""

    file: Path
    entries: list[Entry]
    digest: str

    @classmethod
    def of(cls, cast: CastSource) -> Self | None:
        if isinstance(cast, str | os.PathLike):
            return (
                cls(Path(cast), read_cast(Path(cast)), files_digest(Path(cast))) if cast else None
            )
        if isinstance(cast, Mapping):
            raise TypeError("a cast is a file, or a list of names and dicts; put this into a list")
        entries = [] if cast is None else cast_in(cast)
        hashed = [(entry, entry.places, entry.is_exact) for entry in entries]
        return cls(LISTED_CAST, entries, digest(hashed)) if entries else None


def _batches(documents: Iterable[Document], most: int) -> Iterator[list[Document]]:
    """A long text goes alone. If one cannot be read, those before it still come."""
    batch: list[Document] = []
    characters = 0
    try:
        for document in documents:
            if batch and characters + len(document.text) > _LONG_TEXT:
                yield batch
                batch, characters = [], 0
            batch.append(document)
            characters += len(document.text)
            if len(batch) == most or characters >= _LONG_TEXT:
                yield batch
                batch, characters = [], 0
    except Exception:
        yield batch
        raise
    yield batch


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
        from hybridcoref.export.reading_page import notebook_html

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
_IMPORTING_PROCESS = os.getpid()


@contextmanager
def _exclusive() -> Iterator[None]:
    """One thread at a time. A caller's seed survives the random weights that models start with."""
    with _LOCK:
        if "torch" not in sys.modules:  # then no one has seeded it
            yield
            return
        import torch

        # A forked process lacks its parent's OpenMP threads, and would wait for them for ever.
        if os.getpid() != _IMPORTING_PROCESS:
            torch.set_num_threads(1)
        state = torch.get_rng_state()
        try:
            yield
        finally:
            torch.set_rng_state(state)
