"""How many errors on main characters are gone when the labels answer the page's questions.

python benchmarks/questions.py LABELS RESULTS [--fit]

RESULTS is the folder that `hybridcoref resolve LABELS --format json -o RESULTS` wrote. With
--fit, the weights that order the questions are first fitted to these books, and saved.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from hybridcoref.characters.questions import (
    ENTITY,
    WEIGHTS_FILE,
    Chains,
    Doubt,
    Question,
    questions_of,
)
from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.ensemble.ranker import Choice, fit_ranker
from hybridcoref.io import read_labelled
from hybridcoref.metrics import LEAST_SHARE, align, main_characters

STOPS = (0, 10, 25, 50, 100, 200)
_PENALTY = 2.0


class Reader:
    """Answers as the labels do, from the shown passages alone, and leaves a tie unanswered.

    She knows an entity as the character that most of it is.
    """

    def __init__(self, labels: Resolution, result: Resolution) -> None:
        self.labels = labels
        self.truth = {mention: entity.id for mention, entity in labels.entity_of.items()}
        self.owner = {mention: entity.id for mention, entity in result.entity_of.items()}
        self.counts = {entity.id: self.characters(entity.mentions) for entity in result.entities}
        self.corrections = self.offered = 0

    def characters(self, mentions: Iterable[Mention]) -> Counter[int]:
        return Counter(self.truth[mention] for mention in mentions if mention in self.truth)

    def known_as(self, entity: int) -> int | None:
        return max(+self.counts[entity], key=self.counts[entity].__getitem__, default=None)

    def home_of(self, character: int) -> int | None:
        """The largest entity that is this character."""
        homes = [
            entity
            for entity, counts in self.counts.items()
            if counts.get(character) and self.known_as(entity) == character
        ]
        return max(homes, key=lambda entity: self.counts[entity][character], default=None)

    def correction(self, kind: str, shown: Sequence[Mention]) -> int | None:
        """The character that the shown mentions are, unless they are right as they are."""
        own = self.owner[shown[0]]
        for character, count in self.characters(shown).items():
            if 2 * count > len(shown):
                if kind == ENTITY:
                    return None if self.home_of(character) in (own, None) else character
                return None if self.known_as(own) == character else character
        return None

    def answer(self, question: Question) -> None:
        if (character := self.correction(question.kind, question.shown)) is None:
            return
        own, home = self.owner[question.shown[0]], self.home_of(character)
        self.corrections += 1
        self.offered += home in [self.owner[choice] for choice in question.choices]
        home = max(self.counts) + 1 if home is None else home
        asked = self.owner if question.kind == ENTITY else question.mentions
        moved = [mention for mention in asked if self.owner[mention] == own]
        self.owner |= dict.fromkeys(moved, home)
        self.counts[own] -= self.characters(moved)
        self.counts.setdefault(home, Counter()).update(self.characters(moved))

    def errors(self) -> tuple[int, int]:
        """How many mentions of the main characters are wrong now, and how many there are."""
        members = defaultdict(list)
        for mention, entity in self.owner.items():
            members[entity].append(mention)
        entities = [Entity(id, "", tuple(sorted(own))) for id, own in members.items()]
        found = main_characters(align(self.labels, Resolution(self.labels.document, entities)))
        return found.mentions.total() - found.right.total(), found.mentions.total()


def gain_of(doubt: Doubt, chains: Chains, reader: Reader) -> int:
    """How many more mentions of main characters are right after this answer alone."""
    shown = [chains.mentions[at] for at in doubt.shown]
    if (character := reader.correction(doubt.kind, shown)) is None:
        return 0
    counts = reader.characters(chains.mentions[at] for at in doubt.members)
    least = LEAST_SHARE * len(reader.truth)
    main = {entity.id for entity in reader.labels.entities if len(entity.mentions) >= least}
    before = reader.known_as(reader.owner[shown[0]])
    lost = counts[before] if doubt.kind != ENTITY and before in main else 0
    return (counts[character] if character in main else 0) - lost


def examples_of(labels: Resolution, result: Resolution) -> Iterator[Choice]:
    """Each doubt twice: for the share of it that an answer mends, and for the rest."""
    chains, reader = Chains(result), Reader(labels, result)
    for doubt in chains.doubts():
        options, size = [chains.cues(doubt), {}], len(doubt.members)
        share = max(0, gain_of(doubt, chains, reader)) / size
        for right, weight in enumerate((share, 1 - share)):
            if weight:
                yield Choice(options, [right], weight * size**0.25)


def books(labels: Path, results: Path) -> Iterator[tuple[Resolution, Resolution]]:
    """Each book's labels and its result."""
    saved = {result.document.name: result for result in read_labelled(results)}
    for key in read_labelled(labels):
        result = saved.get(key.document.name)
        if result is None or len(result.document.tokens) != len(key.document.tokens):
            raise click.ClickException(f"{results} lacks {key.document.name} on the labels' tokens")
        yield key, result


@click.command(help=__doc__)
@click.argument("labels", type=click.Path(exists=True, path_type=Path))
@click.argument("results", type=click.Path(exists=True, path_type=Path))
@click.option("--fit", is_flag=True)
def main(labels: Path, results: Path, fit: bool) -> None:
    pairs = list(books(labels, results))
    if fit:
        examples = [example for pair in pairs for example in examples_of(*pair)]
        weights = fit_ranker(examples, prior={}, strength=_PENALTY)
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    click.echo(f"{'Wrong mentions after so many questions':40}{''.join(f'{n:7}' for n in STOPS)}")
    totals: Counter[int] = Counter()
    mentions = missed = corrections = offered = 0
    for key, result in pairs:
        reader, questions = Reader(key, result), questions_of(result, STOPS[-1])
        wrong = {}
        for before, stop in zip((0, *STOPS), STOPS, strict=False):
            for question in questions[before:stop]:
                reader.answer(question)
            wrong[stop], count = reader.errors()
            if stop == 50:
                corrections, offered = corrections + reader.corrections, offered + reader.offered
        totals.update(wrong)
        mentions += count
        missed += _unmarked(key, result)
        click.echo(f"{key.document.name:40}{''.join(f'{n:7}' for n in wrong.values())}")
    right = "".join(f"{1 - totals[stop] / mentions:7.1%}" for stop in STOPS)
    gone = "".join(f"{1 - totals[stop] / totals[0]:7.1%}" for stop in STOPS)
    click.echo(f"{'Main characters right':40}{right}\n{'Errors gone':40}{gone}")
    click.echo(
        f"{missed / totals[0]:.1%} of the errors are missed mentions, which no answer mends."
    )
    click.echo(
        f"The first 50 led to {corrections} corrections, {offered} of them among the choices."
    )


def _unmarked(labels: Resolution, result: Resolution) -> int:
    """The errors that would be left if all the result's mentions were given to the right one."""
    found = [
        Entity(entity.id, "", tuple(m for m in entity.mentions if m in result.entity_of))
        for entity in labels.entities
    ]
    return Reader(labels, Resolution(labels.document, found)).errors()[0]


if __name__ == "__main__":
    main()
