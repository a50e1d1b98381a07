"""Training the neural models on labelled corpora, from nothing or from a bundle, and their card."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import inf
from pathlib import Path

import torch

from hybridcoref.core.choices import C2F, INCREMENTAL
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.files import BUNDLED_MODELS
from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.neural.config import ADAPTERS, NeuralConfig, read_config
from hybridcoref.neural.network import SHAPE, Bundle, TrainableNetwork, save_bundle
from hybridcoref.neural.precision import Precision
from hybridcoref.pipeline.domain import scheme_of
from hybridcoref.text.fingerprints import fingerprint
from hybridcoref.training.examples import (
    Example,
    as_configured,
    examples_of,
    label_account,
    random_excerpts,
    split_off_held_out,
)
from hybridcoref.training.objectives import CoarseToFineObjective, IncrementalObjective, Objective
from hybridcoref.training.texts import StateCache, Text, TextEncoder
from hybridcoref.training.trainer import Trainer, TrainingData


def model_card(
    config: NeuralConfig,
    train: Sequence[Resolution],
    corpora: Sequence[Path],
    dev_corpora: Sequence[Path],
    start: str | Path | None,
    dev_scores: Mapping[str, float | None],
    label_account: Sequence[str],
) -> str:
    tokens = sum(len(labels.document.tokens) for labels in train)
    encoder = Path(config.encoder).name if Path(config.encoder).is_dir() else config.encoder
    singletons = "with" if config.singletons else "without"
    dev = _names(dev_corpora) or "the held-out documents"
    facts = [
        f"Marks {config.scheme}, {singletons} singletons.",
        f"Uses the first {config.layers} layers of `{encoder}`, revision "
        f"`{config.revision}` (tuning: {config.tuning}). Its frozen weights are not included.",
        *([f"Started from the model `{Path(start).name}`."] if start else []),
        f"Trained on {len(train)} documents ({tokens:,} tokens) of {_names(corpora)}.",
        *(f"Of their labels, {line}." for line in label_account),
        *(
            f"{model}: the last epoch was kept; there was no dev corpus."
            if score is None
            else f"{model}: best epoch on {dev}, CoNLL F1 {score:.1f} end to end."
            for model, score in dev_scores.items()
        ),
        "`model.json` holds every setting, and fingerprints of the training texts.",
    ]
    return "# Neural coreference model\n\n" + "".join(f"- {fact}\n" for fact in facts)


def _names(paths: Sequence[Path]) -> str:
    return ", ".join(f"`{'/'.join(path.resolve().parts[-2:])}`" for path in paths)


logger = logging.getLogger(__name__)

_SHARES_OF_THE_TIME = {C2F: 0.7, INCREMENTAL: 0.3}
# Below this many tokens, a model that starts from nothing stays far behind the bundled ones.
_SMALL_CORPUS = 100_000
# A few texts should move a good model a little, and not make it forget all others.
_FINE_TUNING = {
    "head_epochs": 0,
    "adapter_epochs": 4,
    "incremental_epochs": 2,
    "head_learning_rate": 1.5e-4,
    "adapter_learning_rate": 1.5e-4,
}
NOTHING = "nothing"


@dataclass(frozen=True)
class Training:
    """One run, as the options of `hybridcoref train` describe it."""

    corpora: Sequence[Path]
    output: Path
    dev: Sequence[Path] = ()
    short: Sequence[Path] = ()
    models: Sequence[str] = (C2F, INCREMENTAL)
    start: str | Path | None = None
    config: str | Path | None = None
    encoder: Path | None = None
    work: Path | None = None
    hold_out: bool = True
    singletons: bool | None = None
    seed: int | None = None
    minutes: float | None = None
    device: str = "auto"


def train_neural(run: Training) -> dict[str, float | None]:
    """Write a model folder. Returns each trained model's CoNLL F1 on dev."""
    precision = Precision.for_training(run.device)
    broken: list[str] = []
    corpora = [read_corpora([corpus], broken) for corpus in run.corpora]
    documents = [labels for corpus in corpora for labels in corpus]
    scheme = scheme_of(documents)
    is_small = sum(len(labels.document.tokens) for labels in documents) < _SMALL_CORPUS
    start = _start(run, scheme, is_small)
    config = _settings(run, start, scheme, is_small)
    models = _models(run, config, start)
    examples, held_out = split_off_held_out(corpora, run.hold_out, start)
    if not any(example.labels.entities for example in examples):
        raise HybridcorefError(
            f"{', '.join(map(str, run.corpora))}: no labelled mention to train on"
        )
    examples = as_configured(examples, config)
    dev = read_corpora(run.dev, []) or (held_out if start and is_small else [])
    train = [each.labels for each in examples]
    short = [each for path in run.short for each in examples_of(read_corpora([path], broken))]
    account = label_account(train, config, broken)
    for line in account:
        logger.warning("%s", line)
    work = _made(run.work or run.output.with_name(f"{run.output.name}.work"))
    _made(run.output)

    torch.manual_seed(config.seed)
    network = TrainableNetwork(config, run.encoder)
    if start:
        start.copy_into(network)
    network.encoder.start_training(precision)
    logger.info("Training on %s in %s", precision.device, precision.name)
    encoder = TextEncoder(network, StateCache(work / "cache", network.encoder.fingerprint))
    texts = [Text(each, network) for each in (*examples, *map(Example, dev))]
    identity = _identity(run, config, start, [*train, *dev, *(each.labels for each in short)])

    scores: dict[str, float | None] = {}
    for model in models:
        objective = _objective(model, network, encoder, start, is_first=not scores)
        excerpts = random_excerpts(examples, config.excerpts * objective.epochs, config.seed)
        once = [Text(each, network) for each in as_configured([*short, *excerpts], config)]
        data = TrainingData(texts[: len(train)], once, texts[len(train) :])
        share = _SHARES_OF_THE_TIME[model] if len(models) > 1 else 1
        seconds = share * 60 * (run.minutes or inf)
        checkpoint = work / f"{model}-{identity}.pt"
        warm_start = start is not None and start.config.scheme == config.scheme
        scores[model] = Trainer(objective, data, checkpoint, seconds, warm_start).run()

    card = model_card(
        network.config,
        train,
        run.corpora,
        run.dev,
        start.folder if start else None,
        scores,
        account,
    )
    save_bundle(network, [labels.document for labels in train], start, card, run.output)
    logger.info("Wrote %s", run.output)
    if (run.output / "merger.json").exists():
        logger.warning("Its merger.json is that of earlier weights; run `train merger` again")
    return scores


def _start(run: Training, scheme: str, is_small: bool) -> Bundle | None:
    """The one that the user names or, for a small corpus, a bundled one that fits the settings."""
    if run.start == NOTHING:
        return None
    if run.start is not None:
        return Bundle.open(BUNDLED_MODELS.get(str(run.start)) or Path(run.start))
    if not is_small or C2F not in run.models:
        return None
    bundled = Bundle.open(BUNDLED_MODELS[scheme])
    wanted = read_config(run.config, bundled.config) if run.config else bundled.config
    if any(getattr(wanted, key) != getattr(bundled.config, key) for key in ("scheme", *SHAPE)):
        return None
    if run.encoder and not bundled.has_its_encoder_in(run.encoder):
        return None
    logger.info("The corpus is small, so `%s` is fine-tuned; `--from nothing` starts anew", scheme)
    return bundled


def _settings(run: Training, start: Bundle | None, scheme: str, is_small: bool) -> NeuralConfig:
    """The start's settings, or those for the corpus's scheme, and then the user's."""
    config = start.config if start and start.config.scheme == scheme else None
    config = config or read_config(scheme, NeuralConfig())
    if start:
        shape = {key: getattr(start.config, key) for key in SHAPE}
        epochs = config.incremental_epochs or NeuralConfig.incremental_epochs
        config = replace(config, incremental_epochs=epochs, **shape)
        if is_small and start.config.scheme == scheme and config.tuning == ADAPTERS:
            config = config.updated(_FINE_TUNING, "train")
    if run.config:
        config = read_config(run.config, config)
    if start:
        if fixed := [key for key in SHAPE if getattr(config, key) != shape[key]]:
            logger.warning(
                "%s fixes %s; the config cannot change that", run.start, ", ".join(fixed)
            )
        config = replace(config, **shape)
        if config.gated and config.scheme != start.config.scheme:
            cause = (
                f"its gate lets only {start.config.scheme} pass, so it cannot learn {config.scheme}"
            )
            raise HybridcorefError(f"{run.start}: {cause}; start from a model without a gate")
    elif run.encoder is not None:
        config = replace(config, encoder=str(run.encoder.resolve()), revision="main")
        if (bundled := Bundle.open(BUNDLED_MODELS[scheme])).has_its_encoder_in(run.encoder):
            config = replace(
                config, encoder=bundled.config.encoder, revision=bundled.config.revision
            )
    if config.scheme != scheme:
        logger.warning("The corpus seems to mark %s, but the scheme is %s", scheme, config.scheme)
    flags = {"singletons": run.singletons, "seed": run.seed}
    config = config.updated({key: flag for key, flag in flags.items() if flag is not None}, "train")
    return config if INCREMENTAL in run.models else replace(config, incremental_epochs=0)


def _models(run: Training, config: NeuralConfig, start: Bundle | None) -> list[str]:
    epochs = {
        C2F: config.head_epochs + config.adapter_epochs,
        INCREMENTAL: config.incremental_epochs,
    }
    models = [model for model in run.models if epochs[model]]
    if not models:
        raise HybridcorefError(f"{run.config}: no epochs are set, so there is nothing to train")
    if C2F not in models and (start is None or start.config.scheme != config.scheme):
        cause = f"the incremental model starts from a coarse-to-fine model for {config.scheme}"
        raise HybridcorefError(f"{cause}; name one with --from, or train both")
    return models


def _objective(
    model: str,
    network: TrainableNetwork,
    encoder: TextEncoder,
    start: Bundle | None,
    is_first: bool,
) -> Objective:
    if model == C2F:
        return CoarseToFineObjective(network, encoder)
    is_trained = start is not None and start.config.incremental_epochs > 0
    return IncrementalObjective(network, encoder, starts_afresh=not (is_trained and is_first))


def _identity(
    run: Training, config: NeuralConfig, start: Bundle | None, documents: list[Resolution]
) -> str:
    """All that a run depends on, so that it never takes up the checkpoint of another."""
    labels = [
        (fingerprint(each.document), [entity.mentions for entity in each.entities], each.quotes)
        for each in documents
    ]
    described = repr(
        (asdict(config), run.models, run.minutes, start and start.weights_sha256, labels)
    )
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(folder, f"cannot be made: {error.strerror}".lower()) from error
    return folder
