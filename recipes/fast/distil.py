"""Step 2: a gated copy of the full model learns to answer as that does. A run can be resumed.

python -m recipes.fast.distil WORK TEACHER OUTPUT
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from hybridcoref.core.files import FAST
from hybridcoref.neural.bert import Gate
from hybridcoref.neural.bundle import Bundle, save_bundle
from hybridcoref.neural.config import NeuralConfig, read_config
from hybridcoref.neural.heads import Heads
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.neural.precision import Precision
from hybridcoref.parsing.threads import workers
from recipes.fast.lessons import Lesson
from recipes.fast.student import gate_loss, losses

_EPOCHS, _WARM_UP = 2, 20
_STEPS_BETWEEN_CHECKPOINTS = 50
# The gate grows too sure of its lessons. On dev, this logit takes its misses from 1% to 0.3%.
_LENIENCE = 1.5
_RATES = {"encoder.upper": 1.5e-3, "encoder.gate": 2e-3, "heads": 1e-4}
_WEIGHTS = {"spans": 1, "vectors": 3, "coarse": 0.3, "fine": 1, "roles": 1, "words": 3, "gate": 0.1}


def distil(work: Path, teacher_folder: Path, output: Path) -> None:
    bundle, config = Bundle.open(teacher_folder), read_config(FAST, NeuralConfig())
    torch.manual_seed(config.seed)
    student = TrainableNetwork(config).eval()  # the teacher's answers need no dropout against them
    bundle.copy_into(student)
    student.encoder.start_training(Precision.for_training("cpu"))
    # Lessons of like size keep both cores busy for equally long.
    files = sorted(work.glob("*.safetensors"), key=lambda file: (file.stat().st_size, file))
    pairs, order = list(zip(files[::2], files[1::2], strict=False)), random.Random(config.seed)
    batches = [pair for _ in range(_EPOCHS) for pair in order.sample(pairs, len(pairs))]
    _start_gate(student.encoder.gate, order.sample(files, len(files)))
    _learn(student, bundle.load().heads, batches, work / "checkpoint.pt")
    student.encoder.gate.output.bias.data += _LENIENCE
    output.mkdir(parents=True, exist_ok=True)
    save_bundle(student, [], bundle, f"# Distilled from {teacher_folder.name}\n", output)


def _start_gate(gate: Gate, files: Sequence[Path]) -> None:
    """On the frozen states first, which is cheap. While all pieces pass, a step is slow."""
    optimiser = torch.optim.AdamW(gate.parameters(), _RATES["encoder.gate"])
    for lesson in map(Lesson.read, files):
        gate_loss(gate(lesson.states.float()), lesson, slice(None), 0).backward()
        optimiser.step()
        optimiser.zero_grad()
        others = lesson.words[~lesson.is_needed[lesson.first_pieces]]
        gate.stopped.data += others.float().mean(0) / len(files)


def _learn(
    student: TrainableNetwork, teacher: Heads, batches: Sequence[Sequence[Path]], checkpoint: Path
) -> None:
    named = student.trained_weights()
    optimiser = torch.optim.AdamW(
        [{"params": [named[name] for name in named if name.startswith(part)]} for part in _RATES],
        betas=(0.9, 0.98),
        fused=True,
    )
    weights, start = list(named.values()), 0
    if checkpoint.exists():
        start, stored, moments = torch.load(checkpoint, weights_only=True)
        student.load_state_dict(stored, strict=False)
        optimiser.load_state_dict(moments)

    def learnt_from(file: Path) -> tuple[Tensor, Sequence[Tensor]]:
        parts = losses(student, teacher, Lesson.read(file))
        each = torch.stack([parts[name] for name in _WEIGHTS])
        loss = each @ torch.tensor(list(_WEIGHTS.values()))
        return each.detach(), torch.autograd.grad(loss, weights, materialize_grads=True)

    recent: list[Tensor] = []
    with workers() as pool:
        for step, batch in enumerate(batches[start:], start):
            seen, gradients = zip(*pool.map(learnt_from, batch), strict=True)
            for weight, *parts in zip(weights, *gradients, strict=True):
                weight.grad = torch.stack(parts).mean(0)
            nn.utils.clip_grad_norm_(weights, 1.0)
            for group, rate in zip(optimiser.param_groups, _RATES.values(), strict=True):
                group["lr"] = rate * min((step + 1) / _WARM_UP, 1 - step / len(batches))
            optimiser.step()
            recent += seen
            if (step + 1) % _STEPS_BETWEEN_CHECKPOINTS == 0:
                means = zip(_WEIGHTS, torch.stack(recent).mean(0), strict=True)
                print(step + 1, *(f"{name} {loss:.3f}" for name, loss in means), flush=True)
                torch.save(
                    (step + 1, named, optimiser.state_dict()), checkpoint.with_suffix(".part")
                )
                checkpoint.with_suffix(".part").replace(checkpoint)
                recent = []


if __name__ == "__main__":
    distil(*map(Path, sys.argv[1:]))
