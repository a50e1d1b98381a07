"""Whether a whole novel keeps its main characters together, and apart from each other.

python benchmarks/names.py novel.txt Elisabeth Hollfeld Helene Bertha Sabine
"""

import argparse
from collections import Counter

from hybridcoref import Entity, Pipeline, Resolution


def entities_of(result: Resolution, name: str) -> Counter[Entity | None]:
    """Where a name and its genitive fall. None counts those that are in no mention."""
    entity_at = {at: entity for m, entity in result.entity_of.items() for at in m.indices}
    forms = (name, f"{name}s", f"{name}ns", f"{name}'s", f"{name}’s")
    tokens = enumerate(result.document.tokens)
    return Counter(entity_at.get(at) for at, token in tokens if token.text in forms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text")
    parser.add_argument("names", nargs="+")
    parser.add_argument("--system", default="hybrid")
    given = parser.parse_args()
    (result,) = Pipeline(system=given.system).resolve_file(given.text)
    for name in given.names:
        counts = entities_of(result, name)
        for entity, count in counts.most_common(1):
            place = f"entity {entity.id}, {entity.name}" if entity else "no mention"
            print(f"{name:<12} {count / counts.total():6.1%} of {counts.total():4} in {place}")


if __name__ == "__main__":
    main()
