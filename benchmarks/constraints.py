"""How often the firm constraints hold in labelled corpora.

python benchmarks/constraints.py CORPUS... [--domain NAME]
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import click

from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.entities import successive
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.pipeline.parts import Parts
from hybridcoref.sieves.constraints import firm_pairs, voice_of
from hybridcoref.sieves.state import State


def outcomes(labels: Resolution, parts: Parts) -> Iterator[tuple[str, bool]]:
    """For each pair of labelled mentions that a constraint speaks of: whether it is right."""

    def corefer(one: Mention, other: Mention) -> bool:
        return labels.entity_of[one] is labels.entity_of[other]

    analysis = Analysis(parts, labels.document)
    state = State(analysis.document, analysis.own(labels.mentions), parts.sieves.rules)
    for name, one, other in firm_pairs(state.profiles, state.lexicon):
        yield name, not corefer(one.mention, other.mention)
    voices = {each.mention: voice_of(each, state.speeches) for each in state.profiles}
    voices = {mention: voice for mention, voice in voices.items() if voice is not None}
    for mention, before in successive(voices):
        yield "one voice", corefer(mention, before)
    given = [mention for mention, voice in voices.items() if isinstance(voice, str)]
    for before, mention in pairwise(given):
        if voices[before] != voices[mention]:
            yield "two given speakers", not corefer(mention, before)


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--domain", default="novel")
def main(corpora: Sequence[Path], domain: str) -> None:
    parts = Driver(Options(domain)).parts
    by_name: dict[str, list[bool]] = defaultdict(list)
    for labels in read_corpora(corpora, []):
        for name, is_right in outcomes(labels, parts):
            by_name[name].append(is_right)
    for name, rights in sorted(by_name.items()):
        click.echo(f"{name:25}{len(rights):7,} pairs{sum(rights) / len(rights):8.1%}")


if __name__ == "__main__":
    main()
