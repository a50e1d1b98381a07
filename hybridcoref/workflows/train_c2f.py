"""Training the coarse-to-fine model on labelled corpora."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.yaml_file import read_yaml
from hybridcoref.neural.bundle import save_bundle
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.network import CoarseToFine
from hybridcoref.neural.trainer import Trainer
from hybridcoref.workflows.evaluation import read_corpora

logger = logging.getLogger(__name__)

HELD_OUT_EVERY = 5


def train_c2f(
    corpora: Sequence[Path],
    dev_corpora: Sequence[Path],
    output: Path,
    *,
    config_file: Path | None = None,
    encoder: Path | None = None,
    work: Path | None = None,
    hold_out: bool = True,
) -> None:
    """Write a model folder. With `hold_out`, every fifth document is left for the merger."""
    config = _read_config(config_file, encoder)
    train: list[Resolution] = []
    for corpus in corpora:
        documents = read_corpora([corpus])
        if hold_out and len(documents) > 1:
            del documents[::HELD_OUT_EVERY]
        train += documents
    mentions = [mention for labels in train for mention in labels.mentions]
    if not mentions:
        raise HybridcorefError(f"{', '.join(map(str, corpora))}: no labelled mention to train on")
    if too_wide := sum(
        mention.last - mention.first >= config.max_span_width for mention in mentions
    ):
        logger.warning(
            "%d of %d mentions are wider than max_span_width: they can be linked, but not found",
            too_wide,
            len(mentions),
        )
    dev = read_corpora(dev_corpora)
    torch.manual_seed(config.seed)
    network = CoarseToFine(config)
    dev_score = Trainer(network, train, dev, work or output.with_name(f"{output.name}.work")).run()
    card = _model_card(config, train, corpora, dev_corpora, dev_score)
    save_bundle(network, [labels.document for labels in train], card, output)
    logger.info("Wrote %s", output)


def _read_config(file: Path | None, encoder: Path | None) -> NeuralConfig:
    values = (
        {key: value.scalar() for key, value in read_yaml(file).mapping().items()} if file else {}
    )
    config = NeuralConfig.from_mapping(values, str(file))
    if encoder is not None:
        if not encoder.is_dir():
            raise HybridcorefError(f"{encoder}: no such encoder folder")
        return replace(config, encoder=str(encoder.resolve()), revision="main")
    # The default revision is a commit of the default encoder.
    if config.encoder != NeuralConfig.encoder and "revision" not in values:
        return replace(config, revision="main")
    return config


def _model_card(
    config: NeuralConfig,
    train: Sequence[Resolution],
    corpora: Sequence[Path],
    dev_corpora: Sequence[Path],
    dev_score: float | None,
) -> str:
    def names(paths: Sequence[Path]) -> str:
        return ", ".join(f"`{'/'.join(path.resolve().parts[-2:])}`" for path in paths)

    tokens = sum(len(labels.document.tokens) for labels in train)
    chosen = (
        "The last epoch was kept; there was no dev corpus."
        if dev_score is None
        else f"Best epoch on {names(dev_corpora)}, with an end-to-end CoNLL F1 of {dev_score:.1f}."
    )
    return (
        "# Coarse-to-fine coreference model\n\n"
        f"- Adapters and heads for the first {config.layers} layers of `{config.encoder}`, "
        f"revision `{config.revision}`. The encoder itself is not included.\n"
        f"- Trained on {len(train)} documents ({tokens:,} tokens) of {names(corpora)}.\n"
        f"- {chosen}\n"
        "- `model.json` holds every setting, and fingerprints of the training texts.\n"
    )
