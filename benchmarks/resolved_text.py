"""How many pronouns resolved text replaces, and how many of those get the right entity.

python benchmarks/resolved_text.py CORPUS... [--system NAME] [--min-confidence P]...

It could replace those that it replaces when it is given the labels. A name is right if most of its
uses in the result's entity are labelled as the pronoun's entity, and a noun if its latest use is.
Mentions match by their heads. To replace a word that the labels take for no mention is wrong.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from hybridcoref.characters.resolved_text import Replacement, replacements_in
from hybridcoref.core.choices import HYBRID, SYSTEMS
from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.formats.labels import moved_to
from hybridcoref.io import read_labelled
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import Options


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--system", type=click.Choice(SYSTEMS), default=HYBRID, show_default=True)
@click.option("--domain", help="By default, the labels choose it.")
@click.option("--model", type=click.Path(exists=True, path_type=Path))
@click.option("--min-confidence", "limits", type=float, multiple=True)
def main(
    corpora: tuple[Path, ...],
    system: str,
    domain: str | None,
    model: Path | None,
    limits: tuple[float, ...],
) -> None:
    driver = Driver(Options(domain, model=model))
    for corpus in corpora:
        inputs = driver.inputs(read_labelled(corpus), name=corpus)
        pairs = [(each.labels, each.analyse().resolve(system)) for each in inputs]
        for line in report(pairs, limits or (None, 0, 0.7, 0.8, 0.9, 0.95)):
            click.echo(f"{corpus}: {line}")


def report(
    pairs: list[tuple[Resolution, Resolution]], limits: tuple[float | None, ...]
) -> Iterator[str]:
    """For labels and results on the same tokens."""
    tallies: dict[float | None, Counter[str]] = {limit: Counter() for limit in limits}
    for unparsed, result in pairs:
        labels = moved_to(result.document, unparsed)
        possible = {each.mention.head for each in replacements_in(labels, 0)}
        for limit, tally in tallies.items():
            made = list(replacements_in(result, limit))
            tally.update(
                made=len(made),
                right=sum(judged(made, labels)),
                possible=len(possible),
                covered=len(possible & {each.mention.head for each in made}),
            )
    for limit, tally in tallies.items():
        right, covered = (
            tally[part] / max(1, tally[whole])
            for part, whole in (("right", "made"), ("covered", "possible"))
        )
        label = "by default" if limit is None else f"from {limit:.2f}"
        yield (
            f"{label}, {right:.1%} of {tally['made']} replacements are right, "
            f"and {covered:.1%} of {tally['possible']} pronouns are replaced"
        )


def judged(replacements: list[Replacement], labels: Resolution) -> Iterator[bool]:
    # *Anna und Eva* has the head of *Anna*, so a mention that is labelled just so comes first.
    longest_first = sorted(labels.mentions, key=lambda each: each.first - each.last)
    at_head = {each.head: labels.entity_of[each] for each in longest_first}
    parse = labels.document.parse

    def entity_of(mention: Mention) -> Entity | None:
        """In *der Trainer Jupp Weber*, the name goes with the noun."""
        head = mention.head
        while head not in at_head and parse[head].relation in ("appos", "flat"):
            head = next(labels.document.ancestors(head))
        return labels.entity_of.get(mention) or at_head.get(head)

    for each in replacements:
        meant, bearers = at_head.get(each.mention.head), each.candidate.bearers
        if not each.candidate.is_name:
            earlier = [bearer for bearer in bearers if bearer < each.mention]
            bearers = (max(earlier, default=min(bearers)),)
        right = sum(entity_of(bearer) is meant for bearer in bearers)
        yield meant is not None and 2 * right > len(bearers)


if __name__ == "__main__":
    main()
