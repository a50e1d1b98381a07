"""An experiment file, read and checked, and its documents, dealt out to folds."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import inf
from pathlib import Path

from hybridcoref.core.choices import C2F, INCREMENTAL
from hybridcoref.core.document import NO_SOURCE
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.escaping import printable
from hybridcoref.core.files import RESOURCES, write_whole
from hybridcoref.core.hashes import digest
from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.formats.labels import with_gold_speakers
from hybridcoref.formats.values import YamlValue, read_yaml
from hybridcoref.io import render
from hybridcoref.neural.config import KINDS, NAMED, NeuralConfig, read_config
from hybridcoref.pipeline.domain import BUILT_IN, DEFAULT_DOMAIN, load_rules, scheme_of
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.text.fingerprints import fingerprint
from hybridcoref.transfer.results import SIDES, SOURCE, TARGET

SHIPPED = {file.stem: file for file in sorted((RESOURCES / "experiments").glob("*.yaml"))}
SOURCE_THEN_TARGET, BOTH = "source-then-target", "both"
TRAININGS = (SOURCE, TARGET, SOURCE_THEN_TARGET, BOTH)
GOLD, AUTOMATIC = "gold", "automatic"

_KEYS = (
    "format_version title note source target models trainings hybrid config settings grid seeds "
    "minutes curve metric singletons"
).split()
_CORPUS_KEYS = "name rules train dev test documents folds speakers".split()
_METRICS = ("conll", "lea", "muc", "b3", "ceafe")
# The rules fix the scheme, and `seeds` the seed.
_SETTINGS = [key for key in KINDS if key not in ("scheme", "seed")]

Entries = Mapping[str, YamlValue]
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """With `folds`, the documents of `train` and `test` are pooled and dealt out anew."""

    name: str
    domain: str | Path
    rules: RuleSet
    train: Sequence[Path]
    dev: Sequence[Path]
    test: Sequence[Path]
    folds: int | None
    speakers: str | None


@dataclass(frozen=True)
class Variant:
    """One point of the grid. Without a grid, its label is empty."""

    label: str
    config: NeuralConfig
    curve_config: NeuralConfig


@dataclass(frozen=True)
class Experiment:
    file: Path
    title: str
    note: str
    corpora: Mapping[str, Corpus]
    models: Sequence[str]
    trainings: Sequence[str]
    hybrids: Sequence[str]
    variants: Sequence[Variant]
    seeds: Sequence[int]
    minutes: float | None
    curve_sizes: Sequence[int]
    curve_trainings: Sequence[str]
    metric: str
    singletons: bool


def read_experiment(name: str, data: Path | None = None, folds: int | None = None) -> Experiment:
    """Corpora lie relative to `data` or else to the file. `folds` overrides those of both."""
    file = SHIPPED.get(name) or Path(name)
    if not file.suffix and not file.is_file():
        choices = ", ".join(SHIPPED)
        raise HybridcorefError(f"unknown experiment {name!r}; choose {choices}, or a file")
    root = read_yaml(file)
    entries = root.mapping(_KEYS)
    if (version := entries.get("format_version")) and version.text() != "1":
        version.fail(f"this release reads format_version 1, not {version.text()}")
    corpora = {side: _corpus(_required(root, entries, side), side, data, folds) for side in SIDES}
    _check_together(corpora[SOURCE], corpora[TARGET], entries[TARGET])
    models = _choices(entries, "models", (C2F, INCREMENTAL), [C2F])
    trainings = _choices(entries, "trainings", TRAININGS, TRAININGS) if models else []
    curve = (
        entries["curve"].mapping(["documents", "trainings", "settings"])
        if "curve" in entries
        else {}
    )
    sizes = _required(entries["curve"], curve, "documents").items() if "curve" in entries else []
    return Experiment(
        file,
        title=_text(entries, "title") or " to ".join(each.name for each in corpora.values()),
        note=_text(entries, "note"),
        corpora=corpora,
        models=models,
        trainings=trainings,
        hybrids=_choices(entries, "hybrid", trainings, trainings),
        variants=_variants(root, entries, curve, corpora[SOURCE].rules.mentions.scheme, models),
        seeds=_seeds(entries["seeds"]) if "seeds" in entries else [1],
        minutes=_minutes(entries["minutes"]) if "minutes" in entries else None,
        curve_sizes=sorted({_at_least(1, size) for size in sizes}),
        curve_trainings=_choices(curve, "trainings", (TARGET, SOURCE_THEN_TARGET), [TARGET]),
        metric=entries["metric"].choice(_METRICS, "metric") if "metric" in entries else "conll",
        singletons="singletons" not in entries or _is_true(entries["singletons"]),
    )


def _corpus(value: YamlValue, side: str, data: Path | None, folds: int | None) -> Corpus:
    entries = value.mapping(_CORPUS_KEYS)
    if "documents" in entries and {"train", "test"} & entries.keys():
        entries["documents"].fail("give either documents, or train and test")
    if "folds" in entries:
        folds = folds or _at_least(2, entries["folds"])
    paths = {
        key: [_path(item, data) for item in entries[key].items()] if key in entries else []
        for key in ("documents", "train", "dev", "test")
    }
    train = paths["documents"] or paths["train"]
    if not train or not (folds or paths["test"]):
        value.fail(f"the {side} needs train and test, or documents and folds")
    domain: str | Path = _text(entries, "rules") or DEFAULT_DOMAIN
    if domain not in BUILT_IN:
        domain = _file_or_name(entries["rules"], BUILT_IN, "domain")
    speakers = entries.get("speakers")
    return Corpus(
        _text(entries, "name") or side,
        domain,
        load_rules(domain),
        train,
        paths["dev"],
        paths["test"],
        folds,
        speakers.choice((GOLD, AUTOMATIC), "value") if speakers else None,
    )


def _check_together(source: Corpus, target: Corpus, place: YamlValue) -> None:
    if source.name == target.name:
        place.fail("source and target need different names")
    if source.folds and target.folds and source.folds != target.folds:
        place.fail("source and target need the same number of folds, or only one of them any")
    schemes = source.rules.mentions.scheme, target.rules.mentions.scheme
    if schemes[0] != schemes[1]:
        place.fail("the source's rules mark {}, and the target's {}".format(*schemes))


def _variants(
    root: YamlValue, entries: Entries, curve: Entries, scheme: str, models: Sequence[str]
) -> list[Variant]:
    base = read_config(scheme, NeuralConfig())
    if "config" in entries:
        base = read_config(_file_or_name(entries["config"], NAMED, "config"), base)
    settings, grid, of_curve = (
        value.mapping(_SETTINGS) if value else {}
        for value in (entries.get("settings"), entries.get("grid"), curve.get("settings"))
    )
    for values in grid.values():
        if len({item.text() for item in values.items()}) < max(1, len(values.items())):
            values.fail("expected a list of different values")
    variants = []
    for point in product(*(values.items() for values in grid.values())):
        chosen = dict(zip(grid, point, strict=True))
        configs = [_updated(base, settings | more | chosen, root.file) for more in ({}, of_curve)]
        for config in configs:
            if models and not config.head_epochs + config.adapter_epochs:
                root.fail("head_epochs and adapter_epochs are 0, so there is nothing to train")
            if INCREMENTAL in models and not config.incremental_epochs:
                entries["models"].fail("the incremental model needs incremental_epochs above 0")
        label = ", ".join(f"{key}={value.text()}" for key, value in chosen.items())
        variants.append(Variant(label, *configs))
    return variants


def _updated(base: NeuralConfig, settings: Entries, file: Path) -> NeuralConfig:
    readers = {bool: _is_true, str: YamlValue.text}
    values = {
        key: readers.get(KINDS[key], YamlValue.scalar)(entry) for key, entry in settings.items()
    }
    if values.get("encoder", base.encoder) != base.encoder:
        base = replace(base, revision="main")
    return base.updated(values, file, {key: entry.line for key, entry in settings.items()})


def _path(value: YamlValue, data: Path | None) -> Path:
    path = (data or value.file.parent) / Path(value.text()).expanduser()
    if not path.exists():
        if not data and value.file in SHIPPED.values():
            value.fail(f"name the folder that holds {value.text()} with --data")
        value.fail(f"there is no {path}")
    return path


def _file_or_name(value: YamlValue, named: Mapping[str, Path], what: str) -> Path:
    file = value.file.parent / value.text()
    if value.text() in named or not file.suffix:
        return named[value.choice(named, what)]
    if not file.is_file():
        value.fail(f"there is no file {file}")
    return file


def _seeds(value: YamlValue) -> list[int]:
    seeds = [item.whole_number() for item in value.items()]
    if not seeds or len(set(seeds)) < len(seeds) or max(seeds) >= 2**32:
        value.fail("expected a list of different seeds, such as [1, 2, 3]")
    return seeds


def _minutes(value: YamlValue) -> float:
    minutes = value.scalar()
    if isinstance(minutes, str) or not 0 < minutes < inf:
        value.fail(f"expected a number of minutes above 0, not {value.text()!r}")
    return float(minutes)


def _choices(
    entries: Entries, key: str, allowed: Sequence[str], default: Sequence[str]
) -> list[str]:
    if key not in entries:
        return list(default)
    for item in entries[key].items():
        if item.text() not in allowed:
            item.fail(f"{key} may list {', '.join(allowed) or 'nothing'} here, not {item.text()!r}")
    return [name for name in allowed if name in map(YamlValue.text, entries[key].items())]


def _required(parent: YamlValue, entries: Entries, key: str) -> YamlValue:
    return entries.get(key) or parent.fail(f"the key {key!r} is missing")


def _text(entries: Entries, key: str) -> str:
    return printable(" ".join(entries[key].text().split())) if key in entries else ""


def _at_least(least: int, value: YamlValue) -> int:
    if value.whole_number() < least:
        value.fail(f"expected {least} or more")
    return value.whole_number()


def _is_true(value: YamlValue) -> bool:
    return value.choice(("true", "false"), "value") == "true"


@dataclass(frozen=True, eq=False)
class LabelledText:
    """A labelled document, and the file that training reads it from."""

    labels: Resolution

    @property
    def format(self) -> str:
        """CoNLL-2012 holds a speaker column, CoNLL-U quotes, and XMI both."""
        document = self.labels.document
        if document.speakers and self.labels.quotes:
            return "xmi"
        return (
            "conll"
            if document.speakers or document.source.format in ("conll", "semeval")
            else "conllu"
        )

    @cached_property
    def content(self) -> str:
        return render(self.labels, self.format)

    @cached_property
    def key(self) -> str:
        document = self.labels.document
        return digest(
            self.content, document.text, [(q.first, q.speaker) for q in self.labels.quotes]
        )


Texts = Sequence[LabelledText]


@dataclass(frozen=True)
class Split:
    train: Texts
    dev: Texts
    test: Texts


def read_splits(corpus: Corpus) -> list[Split]:
    """The fixed split, or one for each fold."""
    train, dev = (read_corpora(paths, []) for paths in (corpus.train, corpus.dev))
    test = read_corpora(corpus.test)
    found, marked = scheme_of(train), corpus.rules.mentions.scheme
    if found != marked:
        logger.warning("%s seems to mark %s, but its rules mark %s", corpus.name, found, marked)
    fixed = Split(
        *([_labelled_text(labels, corpus) for labels in part] for part in (train, dev, test))
    )
    pool = [*fixed.train, *fixed.test]
    if corpus.speakers == GOLD and not any(text.labels.document.speakers for text in pool):
        raise HybridcorefError(f"{corpus.name}: `speakers: gold`, but no speaker is labelled")
    return _folds(pool, fixed.dev, corpus.folds, corpus.name) if corpus.folds else [fixed]


def check_apart(splits: Sequence[Split]) -> None:
    """No test document of one fold may be among what any corpus of that fold learns from."""
    seen = {
        fingerprint(text.labels.document): text.labels.document.name
        for split in splits
        for text in (*split.train, *split.dev)
    }
    for document in (text.labels.document for split in splits for text in split.test):
        if twin := seen.get(fingerprint(document)):
            cause = f"has the same text as the train or dev document {twin}"
            raise HybridcorefError(f"the test document {document.name} {cause}; remove one")


def write_texts(texts: Texts, folder: Path) -> list[Path]:
    """The texts as a list of corpora, which is empty if they are."""
    for number, text in enumerate(texts):
        write_whole(folder / f"{number:06}.{text.format}", text.content)
    return [folder] if texts else []


def count_tokens(texts: Iterable[LabelledText]) -> int:
    return sum(len(text.labels.document.tokens) for text in texts)


def _folds(pool: Texts, dev: Texts, count: int, corpus: str) -> list[Split]:
    """The parts of one CoNLL-2012 document share a name, and so a fold."""
    names = dict.fromkeys(text.labels.document.name for text in pool)
    if len(names) < count:
        raise HybridcorefError(f"{corpus}: {len(names)} documents are too few for {count} folds")
    fold_of = {name: number % count for number, name in enumerate(names)}
    return [
        Split(
            [text for text in pool if fold_of[text.labels.document.name] != fold],
            dev,
            [text for text in pool if fold_of[text.labels.document.name] == fold],
        )
        for fold in range(count)
    ]


def _labelled_text(labels: Resolution, corpus: Corpus) -> LabelledText:
    document = labels.document
    if corpus.speakers == AUTOMATIC and document.speakers:
        document = replace(document, speakers=(), turns=(), source=NO_SOURCE)
    elif corpus.speakers == GOLD:
        document = with_gold_speakers(labels)
    return LabelledText(replace(labels, document=document))
