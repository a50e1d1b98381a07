"""The three kinds of run, and the key of inputs and code that names the folder of each."""

import json
import logging
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from hybridcoref.core.choices import END_TO_END, GOLD_MENTIONS
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import RESOURCES, write_whole
from hybridcoref.core.hashes import digest, files_digest, package_digest
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.german.lexicon import WordList, word_keys
from hybridcoref.metrics import NAME, NOUN, PRONOUN, kind_of, score_pairs
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.parsing.stanza_models import BUNDLED
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.pipeline.driver import Driver, Input
from hybridcoref.pipeline.options import Options
from hybridcoref.transfer.experiment import Corpus, Texts, write_texts

logger = logging.getLogger(__name__)

# Part of every key: raise it when this package changes what a run does or stores.
FORMAT_VERSION = 1

# A run's rules, parser and corpora count by themselves, and it never uses the bundled networks.
_NO_RUN_USES = (
    *("cli", "export", "corpora.py", "batch", "transfer/results.py", "transfer/charts.py"),
    *(f"resources/{name}" for name in ("corpora", "domains", "experiments", "models")),
    *(f"resources/{name}" for name in ("page", "parser", "sample")),
)
_NO_NETWORK_USES = ("characters", "ensemble", "pipeline", "sieves", "resources/salience.json")
# For each job: what cannot change its result, and the libraries that can. All else counts.
_JOBS = {
    "network": ((*_NO_RUN_USES, *_NO_NETWORK_USES), ("torch", "transformers")),
    "sieves": ((*_NO_RUN_USES, "ensemble", "neural"), ("stanza", "torch")),
    "merger": (_NO_RUN_USES, ("scikit-learn", "scipy")),
    "scores": (_NO_RUN_USES, ()),
}

ANIMAL = "animal"
KINDS = (NAME, ANIMAL, NOUN, PRONOUN)


@dataclass(frozen=True)
class Workspace:
    """Where an experiment's runs are kept, and what they run with."""

    folder: Path
    encoder_cache: Path
    encoder: Path | None = None
    parser: str = BUNDLED
    cache: bool = True
    device: str = "auto"
    _encoder_keys: dict[str, str] = field(default_factory=dict, init=False)

    @cached_property
    def sieves_key(self) -> str:
        parser = RESOURCES / "parser" if self.parser == BUNDLED else Path(self.parser)
        return digest(
            code_digest("sieves"), files_digest(parser) if parser.is_dir() else self.parser
        )

    def encoder_key(self, name: str) -> str:
        if name not in self._encoder_keys:
            self._encoder_keys[name] = files_digest(Path(name)) if Path(name).is_dir() else name
        return self._encoder_keys[name]

    def options(self, corpus: Corpus, network: "NetworkRun | None") -> Options:
        """The bundled models have seen both novels and tales, and are never used."""
        if digest(load_rules(corpus.domain)) != digest(corpus.rules):
            raise InputError(corpus.domain, "has changed during the experiment; run it again")
        model = network.model if network else None
        return Options(
            corpus.domain, model=model, encoder=self.encoder, parser=self.parser, cache=self.cache
        )


@dataclass(frozen=True, eq=False)
class Run(ABC):
    workspace: Workspace
    label: str

    @abstractmethod
    def _inputs(self) -> object: ...

    @abstractmethod
    def _work(self, scratch: Path) -> dict[str, Any]: ...

    @cached_property
    def folder(self) -> Path:
        kind = type(self).__name__.removesuffix("Run").lower()
        return self.workspace.folder / "runs" / f"{kind}-{digest(FORMAT_VERSION, self._inputs())}"

    @property
    def key(self) -> str:
        return self.folder.name

    def record(self) -> dict[str, Any]:
        """What the finished run found. It is empty if there is none, or if it is damaged."""
        try:
            stored = json.loads((self.folder / "run.json").read_bytes())
            return dict(stored["result"]) if digest(stored["result"]) == stored["checksum"] else {}
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def finish(self) -> None:
        """The record is written last, so a run that is killed is never taken for finished."""
        scratch, began = self.folder / "unfinished", time.monotonic()
        result = self._work(scratch) | {"seconds": time.monotonic() - began}
        stored = {"format_version": FORMAT_VERSION, "label": self.label, "result": result}
        write_whole(self.folder / "run.json", json.dumps(stored | {"checksum": digest(result)}))
        shutil.rmtree(scratch, ignore_errors=True)


@dataclass(frozen=True, eq=False)
class NetworkRun(Run):
    config: NeuralConfig
    models: Sequence[str]
    train: Texts
    dev: Texts
    start: "NetworkRun | None"
    minutes: float | None

    @property
    def model(self) -> Path:
        return self.folder / "model"

    def _inputs(self) -> object:
        config = replace(self.config, encoder=self.workspace.encoder_key(self.config.encoder))
        texts, start = (_keys(self.train), _keys(self.dev)), self.start and self.start.key
        return code_digest("network"), config, self.models, texts, start, self.minutes

    def _work(self, scratch: Path) -> dict[str, Any]:
        from hybridcoref.training.networks import NOTHING, Training, train_neural

        write_whole(scratch / "config.yaml", yaml.safe_dump(asdict(self.config)))
        self._share_cache(scratch / "cache")
        training = Training(
            write_texts(self.train, scratch / "train"),
            self.model,
            dev=write_texts(self.dev, scratch / "dev"),
            models=self.models,
            start=self.start.model if self.start else NOTHING,
            config=scratch / "config.yaml",
            encoder=self.workspace.encoder,
            work=scratch,
            hold_out=False,
            minutes=self.minutes,
            device=self.workspace.device,
        )
        return {"dev": train_neural(training)}

    def _share_cache(self, link: Path) -> None:
        """Only the cache is shared: a checkpoint's name knows less than this run's key."""
        self.workspace.encoder_cache.mkdir(parents=True, exist_ok=True)
        if link.is_symlink():
            link.unlink()
        try:
            link.symlink_to(self.workspace.encoder_cache.resolve(), target_is_directory=True)
        except OSError as error:
            logger.warning("No link to the encoder cache (%s); encoding anew", error.strerror)


@dataclass(frozen=True, eq=False)
class MergerRun(Run):
    rules_of: Corpus
    network: NetworkRun
    texts: Texts

    @property
    def file(self) -> Path:
        return self.folder / "merger.json"

    def _inputs(self) -> object:
        sieves = self.workspace.sieves_key, self.rules_of.rules
        return code_digest("merger"), sieves, self.network.key, _keys(self.texts)

    def _work(self, scratch: Path) -> dict[str, Any]:
        from hybridcoref.training.merger_fitting import train_merger

        corpora = write_texts(self.texts, scratch / "held-out")
        train_merger(corpora, [], self.file, self.workspace.options(self.rules_of, self.network))
        return {}


@dataclass(frozen=True, eq=False)
class ScoresRun(Run):
    """All systems that share a network, in both modes, on one test set."""

    rules_of: Corpus
    network: NetworkRun | None
    merger: MergerRun | None
    systems: Sequence[str]
    texts: Texts
    singletons: bool

    def _inputs(self) -> object:
        sieves = self.workspace.sieves_key, self.rules_of.rules
        needs = [run and run.key for run in (self.network, self.merger)]
        scoring = code_digest("scores"), self.systems, self.singletons
        return sieves, needs, scoring, _keys(self.texts)

    def _work(self, scratch: Path) -> dict[str, Any]:
        merger = self.merger.file if self.merger else None
        driver = Driver(replace(self.workspace.options(self.rules_of, self.network), merger=merger))
        labelled = [text.labels for text in self.texts]
        documents = [labels.document for labels in labelled] if self.network else []
        models = driver.parts.models
        seen = [document.name for document in documents if models.bundle.has_seen(document)]
        systems = measure(driver.inputs(labelled), self.systems, self.singletons)
        return {"systems": systems, "seen": seen}


def _keys(texts: Texts) -> list[str]:
    return [text.key for text in texts]


@cache
def code_digest(job: str) -> str:
    unused, libraries = _JOBS[job]
    return digest(package_digest(unused), [*map(version, libraries)])


def measure(inputs: Sequence[Input], systems: Sequence[str], singletons: bool) -> dict[str, Any]:
    """For each system: the metrics' counts by mode, and found and labelled mentions by kind."""
    # The built-in list, so that a kind means the same in every row.
    animals = load_rules().lexicon["animals"]
    pairs: dict[str, dict[str, list[tuple[Resolution, Resolution]]]] = {
        system: {END_TO_END: [], GOLD_MENTIONS: []} for system in systems
    }
    found = {system: {kind: [0, 0] for kind in KINDS} for system in systems}
    for source in with_progress(inputs, "Resolving"):
        labels, analysis = source.labels, source.analyse()
        kinds = {
            mention: _kind(mention, animals)
            for entity in labels.entities
            if singletons or len(entity.mentions) > 1
            for mention in analysis.own(entity.mentions)
        }
        for system in systems:
            own = analysis.resolve(system)
            pairs[system][END_TO_END].append((labels, own))
            pairs[system][GOLD_MENTIONS].append((labels, analysis.resolve(system, labels.mentions)))
            for mention, kind in kinds.items():
                found[system][kind][0] += mention in own.entity_of
                found[system][kind][1] += 1
    return {
        system: {mode: asdict(score_pairs(told, singletons)) for mode, told in by_mode.items()}
        | {"found": found[system]}
        for system, by_mode in pairs.items()
    }


def _kind(mention: Mention, animals: WordList) -> str:
    kind = kind_of(mention)
    is_animal = kind != PRONOUN and animals.has(word_keys(mention.document, mention.head))
    return ANIMAL if is_animal else kind
