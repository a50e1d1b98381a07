"""A trained Stanza model, made fit to ship."""

from pathlib import Path

import torch


def pack(model_file: Path, folder: Path) -> None:
    """Copy it into `folder` in half precision, without the paths of the machine that trained it."""
    checkpoint = torch.load(model_file, weights_only=True)
    if checkpoint["model"]:
        checkpoint["model"] = {name: weight.half() for name, weight in checkpoint["model"].items()}
    for key in checkpoint["config"]:
        if key.endswith(("_file", "_dir", "_name")):
            checkpoint["config"][key] = None
    folder.mkdir(exist_ok=True)
    torch.save(checkpoint, folder / model_file.name)
