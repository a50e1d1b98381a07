"""Train a coarse-to-fine model on a GPU, from labels and from a teacher.

python -m recipes.networks.train --help
"""

import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path

import click
import torch
from torch import Tensor

from hybridcoref.core.choices import C2F
from hybridcoref.core.progress import Progress, with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.metrics import score_pairs
from hybridcoref.neural.config import NeuralConfig, read_config
from hybridcoref.neural.encoded_document import Conventions, EncodedDocument
from hybridcoref.neural.network import Bundle, TrainableNetwork, save_bundle
from hybridcoref.neural.precision import Precision
from hybridcoref.training.examples import (
    Example,
    as_configured,
    examples_of,
    random_excerpts,
    split_off_held_out,
)
from hybridcoref.training.networks import model_card
from recipes.networks.losses import label_loss, taught, teacher_loss
from recipes.networks.packs import Passage, cut, encode, packed
from recipes.networks.unlabelled import read_passages

logger = logging.getLogger("hybridcoref.recipes")

# About as many mentions as a window looks back on in use.
_TOKENS_FOR_A_MENTION = 6
_TOKENS_FOR_A_PIECE = 0.75
_WARM_UP_SHARE, _LONGEST_GRADIENT = 0.05, 300.0
# The gate grows too sure of its lessons, and would stop mentions in other texts. A logit.
_LENIENCE = 1.5

Step = Callable[[], Tensor]


@dataclass(frozen=True)
class Run:
    corpora: Sequence[Path]
    output: Path
    config: str
    dev: Sequence[Path] = ()
    short: Sequence[Path] = ()
    start: Path | None = None
    teacher: Path | None = None
    unlabelled: Path | None = None
    encoder: Path | None = None
    hold_out: bool = True
    minutes: float = inf
    device: str = "cuda"


def train(run: Run) -> None:
    config = replace(read_config(run.config, NeuralConfig()), incremental_epochs=0)
    start = Bundle.open(run.start) if run.start else None
    corpora = {path: read_corpora([path], []) for path in run.corpora}
    examples = [
        example
        for path in run.corpora
        for example in split_off_held_out([corpora[path]], run.hold_out, start)[0]
    ]
    examples = as_configured(examples, config)
    short = [each for path in run.short for each in examples_of(read_corpora([path]))]
    dev = {path: read_corpora([path], []) for path in run.dev}

    torch.manual_seed(config.seed)
    network = _network(config, start, run)
    order = random.Random(config.seed)
    steps = _label_steps(network, examples, as_configured(short, config), order)
    if run.teacher and run.unlabelled:
        steps = _interleaved(
            steps, _teacher_steps(network, run, run.teacher, run.unlabelled, order)
        )
    _learn(network, steps, 60 * run.minutes)
    if config.gated:
        network.encoder.gate.output.bias.data += _LENIENCE

    network.eval().heads.cpu()
    labels = list(dict.fromkeys(each.labels for each in examples))
    card = model_card(config, labels, list(corpora), run.dev, run.start, {C2F: None}, [])
    run.output.mkdir(parents=True, exist_ok=True)
    save_bundle(network, [each.document for each in labels], start, card, run.output)
    for path, documents in dev.items():
        logger.info("%s: CoNLL F1 %.1f", path, _conll(network, documents))


def _network(config: NeuralConfig, start: Bundle | None, run: Run) -> TrainableNetwork:
    """From a start on another encoder, it takes the heads but for their first layers."""
    network = TrainableNetwork(config, run.encoder)
    if start and start.encoder_fingerprint == network.encoder.fingerprint:
        start.copy_into(network)
    elif start:
        own = network.heads.state_dict()
        other = start.load(run.encoder).heads.state_dict()
        fitting = {name: w for name, w in other.items() if w.shape == own[name].shape}
        network.heads.load_state_dict(fitting, strict=False)
    network.encoder.start_training(Precision.for_training(run.device))
    network.heads.to(run.device)
    return network.eval()


def _pack_tokens(config: NeuralConfig) -> int:
    return round(_TOKENS_FOR_A_PIECE * config.segments_per_step * config.segment_pieces)


def _label_steps(
    network: TrainableNetwork,
    examples: Sequence[Example],
    short: Sequence[Example],
    order: random.Random,
) -> list[Step]:
    """Each example is read in every epoch, and each short text and random excerpt once."""
    config = network.config
    epochs, longest = config.adapter_epochs, _TOKENS_FOR_A_MENTION * config.lookback_mentions
    parts = [part for each in examples for part in cut(each, longest)]
    long = [Passage.of(each, network) for each in parts]
    excerpts = random_excerpts(parts, config.excerpts * epochs, config.seed)
    once = [Passage.of(each, network) for each in [*short, *as_configured(excerpts, config)]]
    order.shuffle(once)
    steps: list[Step] = []
    for epoch in range(epochs):
        packs = packed([*long, *once[epoch::epochs]], _pack_tokens(config), order)
        for number, pack in enumerate(order.sample(packs, len(packs))):
            predicts = config.predicted_mentions and epoch > 0 and number % 2 == 0
            steps.append(partial(label_loss, network, pack, predicts))
    return steps


def _teacher_steps(
    student: TrainableNetwork, run: Run, folder: Path, unlabelled: Path, order: random.Random
) -> list[Step]:
    """The unlabelled passages are read as often as the labelled ones."""
    config = student.config
    passages = [
        replace(Passage.of(Example(Resolution(text, [])), student), verbs=torch.tensor(verbs))
        for text, verbs in read_passages(unlabelled)
    ]
    bundle = Bundle.open(folder)
    teacher = _network(bundle.config, bundle, run)
    packs = packed(passages, 3 * _pack_tokens(config), order)
    passages = [each for pack in with_progress(packs, "Teaching") for each in taught(teacher, pack)]
    passages = [each for each in passages if len(each.targets.table)]
    steps: list[Step] = []
    for _ in range(config.adapter_epochs):
        packs = packed(passages, _pack_tokens(config), order)
        order.shuffle(packs)
        steps += [partial(teacher_loss, student, teacher.heads, pack) for pack in packs]
    return steps


def _interleaved(*kinds: Sequence[Step]) -> list[Step]:
    timed = [(at / len(steps), step) for steps in kinds for at, step in enumerate(steps)]
    return [step for _, step in sorted(timed, key=lambda pair: pair[0])]


def _learn(network: TrainableNetwork, steps: Sequence[Step], seconds: float) -> None:
    """The learning rate follows the clock where that is ahead, so that a cut run ends low too."""
    config, heads = network.config, list(network.heads.parameters())
    tuned = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    rates = config.head_learning_rate, config.adapter_learning_rate
    optimiser = torch.optim.AdamW(
        [{"params": heads}, {"params": tuned}], betas=(0.9, 0.98), fused=True
    )
    network.heads.train()
    # A gate would learn on states that dropout has disturbed, and then judge others.
    network.encoder.upper.train(not config.gated)
    shown, began, losses = Progress("Training"), time.monotonic(), []
    for number, step in enumerate(steps, 1):
        progress = max((number - 0.5) / len(steps), (time.monotonic() - began) / seconds)
        if progress >= 1:
            logger.info("The time is up after %d of %d steps", number, len(steps))
            break
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(progress / _WARM_UP_SHARE, 1 - progress)
        loss = step()
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*heads, *tuned], _LONGEST_GRADIENT)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        place = f"; step {number} of {len(steps)}, loss {sum(losses) / len(losses):.0f}"
        if shown.report(progress, place):
            losses = []


@torch.no_grad()
def _conll(network: TrainableNetwork, documents: Sequence[Resolution]) -> float:
    pairs = []
    for labels in documents:
        outline = network.outline(labels.document)
        words = encode(network, outline.segments)[0].half().cpu()
        pairs.append((labels, EncodedDocument(outline, words, network, Conventions()).resolve()))
    return score_pairs(pairs, network.config.singletons).conll


_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("corpora", nargs=-1, required=True, type=_PATH)
@click.option("-o", "--output", required=True, type=_PATH)
@click.option("--config", required=True, help="As for `hybridcoref train`.")
@click.option("--dev", multiple=True, type=_PATH, help="Scored at the end.")
@click.option("--short", multiple=True, type=_PATH, help="Texts that are read once.")
@click.option("--from", "start", type=_PATH, help="A model's folder. Default: nothing.")
@click.option("--teacher", type=_PATH, help="A model whose probabilities are learnt too,")
@click.option("--unlabelled", type=_PATH, help="on these passages.")
@click.option("--hold-out/--no-hold-out", default=True)
@click.option("--minutes", default=inf, help="For the steps, at most.")
@click.option("--device", default="cuda")
def main(**options: object) -> None:
    """A corpus that is named twice is read twice in each epoch."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    train(Run(**options))  # type: ignore[arg-type]


if __name__ == "__main__":
    main()
