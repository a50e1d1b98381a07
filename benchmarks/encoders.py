"""GBERT beside XLM-R large on the same 150,000 tokens, by layers used and layers that learn.

python benchmarks/encoders.py DATA WORK

The heads learn alone for three epochs. Then adapters join them for one, at each learning rate.
"""

import argparse
import logging
import time
from pathlib import Path

import yaml

from hybridcoref.core.choices import C2F
from hybridcoref.training.networks import NOTHING, Training, train_neural

# The first so many files of each train split have about 50,000 tokens.
_FILES = {"droc": 14, "grimm": 27, "novels": 19}
_DEV = ("novels/dev", "grimm/dev", "tales/dev")
_LOW, _HIGH = 5e-4, 1.5e-3
# The config, the layers used, how many of them learn, and the adapters' learning rates
_RUNS = (
    ("characters", 10, 4, (_LOW, _HIGH)),
    ("large", 20, 4, (_LOW, _HIGH)),
    # These share their frozen layers with the run above, and so its cache.
    ("large", 16, 0, ()),
    ("large", 24, 8, (_HIGH,)),
)


def train(data: Path, work: Path, name: str, start: Path | str, **settings: object) -> None:
    config = work / f"{name}.yaml"
    config.write_text(yaml.safe_dump(settings | {"segment_pieces": 448, "segment_overlap": 0}))
    files = [
        file
        for corpus, count in _FILES.items()
        for file in sorted((data / corpus / "train").iterdir())[:count]
    ]
    dev = [data / corpus for corpus in _DEV]
    started = time.monotonic()
    run = Training(
        files, work / name, dev, models=[C2F], start=start, config=config, work=work, hold_out=False
    )
    score = train_neural(run)[C2F]
    print(f"{name:<28} {score:.1f}  {(time.monotonic() - started) / 60:4.1f} min", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    logging.basicConfig(format="  %(message)s")
    logging.getLogger("hybridcoref").setLevel(logging.INFO)
    given.work.mkdir(parents=True, exist_ok=True)
    for config, layers, learning, rates in _RUNS:
        name = f"{config}-{layers}-{learning}"
        shape = {"extends": config, "layers": layers, "frozen_layers": layers - learning}
        train(given.data, given.work, name, NOTHING, head_epochs=3, adapter_epochs=0, **shape)
        for rate in rates:
            tuning = {"head_epochs": 0, "adapter_epochs": 1, "adapter_learning_rate": rate}
            train(given.data, given.work, f"{name}-{rate}", given.work / name, **tuning, **shape)


if __name__ == "__main__":
    main()
