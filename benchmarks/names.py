"""Whether a whole novel keeps its main characters together, and apart from each other.

hybridcoref resolve novel.txt -o novel.json
python benchmarks/names.py novel.json Elisabeth Hollfeld Helene Bertha Sabine
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("names", nargs="+")
    given = parser.parse_args()
    result = json.loads(given.result.read_bytes())
    entity_at = {
        offset: f"entity {entity['id']}, {entity['name']}"
        for entity in result["entities"]
        for mention in entity["mentions"]
        for offset in range(mention["start"], mention["end"])
    }
    for name in given.names:
        found = re.finditer(rf"\b{re.escape(name)}(?:n?s)?\b", result["text"])
        counts = Counter(entity_at.get(each.start(), "no mention") for each in found)
        for place, count in counts.most_common(1):
            print(f"{name:<12} {count / counts.total():6.1%} of {counts.total():4} in {place}")


if __name__ == "__main__":
    main()
