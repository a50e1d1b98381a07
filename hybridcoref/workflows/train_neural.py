"""Training the neural models on labelled corpora, from scratch or from a bundle."""

import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import inf
from pathlib import Path

import torch

from hybridcoref.core.choices import BF16, C2F, FP32, INCREMENTAL
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.core.resources import BUNDLED_MODELS
from hybridcoref.core.schemes import scheme_of
from hybridcoref.german.fingerprints import fingerprint
from hybridcoref.neural.bundle import SHAPE, Bundle, save_bundle
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.config_file import read_config
from hybridcoref.neural.courses import CoarseToFineCourse, Course, IncrementalCourse
from hybridcoref.neural.hardware import Arithmetic, choose_device, is_fast_at_bf16
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.neural.state_cache import StateCache
from hybridcoref.neural.texts import Text
from hybridcoref.neural.trainer import Trainer
from hybridcoref.workflows.evaluation import read_corpora
from hybridcoref.workflows.model_card import model_card
from hybridcoref.workflows.progress import with_progress
from hybridcoref.workflows.training_data import as_configured, label_account, training_documents

logger = logging.getLogger(__name__)

# What the first model leaves of a time budget must also pay for encoding the texts again.
_FIRST_MODELS_SHARE = 0.65


@dataclass(frozen=True)
class Training:
    """One run, as the options of `hybridcoref train` describe it."""

    corpora: Sequence[Path]
    output: Path
    dev: Sequence[Path] = ()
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
    deadline = time.monotonic() + 60 * (run.minutes or inf)
    device = choose_device(run.device)
    start = (
        Bundle.open(BUNDLED_MODELS.get(str(run.start)) or Path(run.start)) if run.start else None
    )
    broken: list[str] = []
    labelled = training_documents(run.corpora, run.hold_out, broken)
    config = _settings(run, start, scheme_of(labelled))
    models = _models(run, config, start)
    train, dev = as_configured(labelled, config), read_corpora(run.dev, [])
    account = label_account(train, config, broken)
    for line in account:
        logger.warning("%s", line)
    work = _made(run.work or run.output.with_name(f"{run.output.name}.work"))
    _made(run.output)

    torch.manual_seed(config.seed)
    network = TrainableNetwork(config, run.encoder)
    if start:
        start.copy_into(network)
    network.encoder.to(device)
    precision = BF16 if is_fast_at_bf16(device) else FP32
    network.encoder.arithmetic = Arithmetic(precision, device.type)
    logger.info("Training on %s in %s", device, precision)
    cache = StateCache(work / "cache", network.encoder.fingerprint)
    texts = [Text(labels, network, cache) for labels in (*train, *dev)]
    identity = _identity(run, config, start, [*train, *dev])

    scores: dict[str, float | None] = {}
    for model in models:
        course = _course(model, network, start, is_first=not scores)
        logger.info("%s: encoding %d documents", model, len(texts))
        version = course.encoder_version()
        for text in with_progress(texts, "Encoding"):
            text.encode(version)
        seconds = (deadline - time.monotonic()) * (
            1 if model == models[-1] else _FIRST_MODELS_SHARE
        )
        if seconds <= 0 and scores:
            logger.warning("No time is left for the incremental model; run the command again")
            network.drop_incremental()
            break
        if seconds <= 0:
            cause = "the time ran out in encoding, which is kept; run the same command again"
            raise InputError(work, cause)
        checkpoint = work / f"{model}-{identity}.pt"
        split = texts[: len(train)], texts[len(train) :]
        scores[model] = Trainer(course, *split, checkpoint, seconds).run()

    card = model_card(network.config, train, run.corpora, run.dev, run.start, scores, account)
    save_bundle(network, [labels.document for labels in train], start, card, run.output)
    logger.info("Wrote %s", run.output)
    if (run.output / "merger.json").exists():
        logger.warning("Its merger.json is that of earlier weights; run `train merger` again")
    return scores


def _settings(run: Training, start: Bundle | None, scheme: str) -> NeuralConfig:
    """The start's settings, or those for the corpus's scheme, and then the user's."""
    config = start.config if start and start.config.scheme == scheme else None
    config = config or read_config(scheme, NeuralConfig())
    if start:
        shape = {key: getattr(start.config, key) for key in SHAPE}
        epochs = config.incremental_epochs or NeuralConfig.incremental_epochs
        config = replace(config, incremental_epochs=epochs, **shape)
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


def _course(model: str, network: TrainableNetwork, start: Bundle | None, is_first: bool) -> Course:
    if model == C2F:
        return CoarseToFineCourse(network)
    has_learnt = start is not None and start.config.incremental_epochs > 0
    return IncrementalCourse(network, starts_afresh=not (has_learnt and is_first))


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
