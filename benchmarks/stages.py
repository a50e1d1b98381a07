"""Runs `hybridcoref ARGUMENTS`, and prints each stage's seconds and peak memory as JSON.

python benchmarks/stages.py resolve TEXT -o RESULT.json
"""

import json
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from hybridcoref.cli.main import main

# getrusage counts bytes on macOS, and kibibytes elsewhere.
RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_STAGES = {
    "load": [
        "parsing.parser:load_tokenizer",
        "parsing.parser:load_analyser",
        "neural.network:Bundle.load",
    ],
    "tokenise": ["parsing.parser:Parser.tokenise"],
    "parse": ["parsing.parser:Parser.parse"],
    "encode": ["neural.network:Network.outline", "neural.network:Network.word_vectors"],
    "heads": ["neural.encoded_document:EncodedDocument.link"],
    "mentions": [
        "pipeline.driver:Analysis.chosen_mentions",
        "neural.encoded_document:EncodedDocument.candidates",
    ],
    "sieves": ["sieves.engine:Sieves.run", "sieves.engine:resolution_of"],
    "merger": ["pipeline.driver:Analysis.votes", "ensemble.merger:Merger.merge"],
}


class Clock:
    """A stage's time leaves out the stages within it. Its memory is the peak up to its end."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.gigabytes: dict[str, float] = {}
        self._running, self._since = ["other"], time.perf_counter()

    def timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any, **options: Any) -> Any:
            self._book()
            self._running.append(stage)
            answer = function(*arguments, **options)
            self._book()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            self.gigabytes[self._running.pop()] = peak * RSS_UNIT / 1e9
            return answer

        return run

    def _book(self) -> None:
        now = time.perf_counter()
        self.seconds[self._running[-1]] += now - self._since
        self._since = now


if __name__ == "__main__":
    clock = Clock()
    for stage, functions in _STAGES.items():
        for function in functions:
            module, _, path = function.partition(":")
            owner, _, name = path.rpartition(".")
            place = resolve_name(f"hybridcoref.{module}:{owner}")
            setattr(place, name, clock.timed(stage, getattr(place, name)))
    main(sys.argv[1:])
    print(json.dumps({stage: [clock.seconds[stage], gb] for stage, gb in clock.gigabytes.items()}))
