"""What a trained model says about itself."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hybridcoref.core.resolution import Resolution
from hybridcoref.neural.config import NeuralConfig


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
