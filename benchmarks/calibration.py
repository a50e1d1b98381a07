"""Whether the probabilities of the merger's links hold, with gold mentions.

python benchmarks/calibration.py CORPUS [--domain NAME]
"""

import argparse
from bisect import bisect
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from hybridcoref import Pipeline, read_results

_EDGES = (0.6, 0.8, 0.95)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--domain")
    given = parser.parse_args()
    pipeline = Pipeline(given.domain)
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(len(_EDGES) + 1)]
    for labels in read_results(given.corpus):
        for link in pipeline.resolve(labels.document, mentions=labels.mentions).links:
            if link.source == "merger":
                is_right = labels.entity_of[link.mention] is labels.entity_of[link.antecedent]
                bins[bisect(_EDGES, link.score)].append((link.score, is_right))
    for (low, high), links in zip(pairwise((0, *_EDGES, 1)), bins, strict=True):
        if links:
            stated, right = map(fmean, zip(*links, strict=True))
            print(
                f"{low:4.0%} to {high:4.0%}: {stated:.0%} stated, {right:.0%} of {len(links)} right"
            )


if __name__ == "__main__":
    main()
