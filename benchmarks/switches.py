"""What each switch of the neural models does, in short runs on a frozen, cached encoder.

python benchmarks/switches.py DATA WORK

Each line has the best epoch's score end to end. That with gold mentions is in the log above it.
"""

import argparse
import logging
import time
from pathlib import Path

import yaml

from hybridcoref.core.choices import C2F, INCREMENTAL
from hybridcoref.training.networks import NOTHING, Training, train_neural

Settings = dict[str, object]

_SHORT: Settings = {"head_epochs": 2, "adapter_epochs": 0, "incremental_epochs": 1}
_PROSE = (["novels/train"], ["novels/dev", "grimm/dev"])
_PLAYS = (["gerdracor/train"], ["gerdracor/dev"])
_C2F: list[Settings] = [
    {},
    {"seed": 2},
    {"segment_distance": True},
    {"token_distance": True},
    {"span_width": False},
    {"quote_roles": False},
    {"refinements": 1},
    {"antecedents": 64},
    {"hidden": 128},
    {"predicted_mentions": True},
    {"max_span_width": 1},
    {"segment_pieces": 128},
]
_INCREMENTAL: list[Settings] = [
    {},
    {"teacher_forcing": False},
    {"discard": False},
    {"pair_evidence": False},
]
_IN_PLAYS: list[Settings] = [{"head_epochs": 1}, {"head_epochs": 1, "same_speaker": False}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    logging.basicConfig(format="  %(message)s")
    logging.getLogger("hybridcoref.neural").setLevel(logging.INFO)
    given.work.mkdir(parents=True, exist_ok=True)
    runs = [(C2F, _PROSE, settings) for settings in _C2F]
    runs[1:1] = [(INCREMENTAL, _PROSE, settings) for settings in _INCREMENTAL]
    runs += [(C2F, _PLAYS, settings) for settings in _IN_PLAYS]
    for number, (model, (train, dev), settings) in enumerate(runs):
        config = given.work / f"{number}.yaml"
        config.write_text(yaml.safe_dump(_SHORT | settings))
        run = Training(
            [given.data / corpus for corpus in train],
            given.work / str(number),
            [given.data / corpus for corpus in dev],
            models=[model],
            start=given.work / "0" if model == INCREMENTAL else NOTHING,
            config=config,
            work=given.work,
        )
        started = time.monotonic()
        score = train_neural(run)[model]
        minutes = (time.monotonic() - started) / 60
        print(f"{model:<12} {train[0]:<16} {score:.1f}  {minutes:4.1f} min  {settings}", flush=True)


if __name__ == "__main__":
    main()
