"""The stage over a whole book: which character each chain of mentions is, or no one.

The merger links a mention to an earlier one, so one wrong link drags a chapter with it. This stage
cuts the merger's entities apart by their names and nouns, and gathers the cast from the pieces,
the surest first. Then it asks of ever smaller chains which of these characters each is. Every step
sees the answers of the one before.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hybridcoref.core.resolution import Link, Mention
from hybridcoref.ensemble.book import NO_ONE, Book
from hybridcoref.ensemble.book_cues import ChainOptions
from hybridcoref.ensemble.mlp import Array, MlpRanker
from hybridcoref.ensemble.votes import Candidates, Draft, Mark, Votes

SOURCE = "whole book"
# What a chain is in a step: a whole entity; an entity's uses of one name or noun, with their
# pronouns; what the merger's local links connect; and what the surest of those connect.
ENTITY, WORD, PASSAGE, SURE = "entity", "word", "passage", "sure"
# What was one entity after the `_GATHERING_STEPS`. Of *Stein* and *Baron Stein*, neither would
# leave a wrong character while the other stays.
GATHERED, _GATHERING_STEPS = "gathered", 2
# Each step with the chance that a small and a large chain need in order to move. A wrong join of
# two large entities is hard to undo. A part of an entity goes wherever it is likeliest.
STEPS = (
    *((ENTITY, 0.8, 0.8), (ENTITY, 0.5, 0.5), (ENTITY, 0.0, 0.5)),
    *((kind, 0.0, 0.0) for kind in (WORD, PASSAGE, SURE, GATHERED)),
    *((ENTITY, 0.0, 0.5), (WORD, 0.0, 0.0), (SURE, 0.0, 0.0)),
    *((ENTITY, 0.0, 0.5), (SURE, 0.0, 0.0)),
)
_FEWEST_IN_A_LARGE_CHAIN = 10
# The odds that a small chain is no one are multiplied by this, or there are too many entities: the
# chance that it is someone is spread over many options. Chosen on dev.
_NO_ONE_ODDS = 0.6
_SURE_SCORE = 0.85
_LEAST_CHANCE = 0.01
# A link is for the reasons whose feature reaches this value.
_REASONS = {
    "the same name": ("name: count", 0.5),
    "a part of the name": ("name part: count", 0.5),
    "the same noun": ("noun: share", 0.3),
    "this speaker's word for them": ("word by speaker: share", 0.5),
    "on stage": ("passage: count", 0.5),
    "the nearest vectors": ("cosine, all: is best", 1.0),
}


@dataclass(frozen=True)
class Step:
    """One step's answer. `chances` and each of the `reasons` have a value for each option."""

    options: ChainOptions
    chances: Array
    reasons: Mapping[str, Array]
    entity_of: Array

    def rows(self, chain: int) -> range:
        return range(*np.searchsorted(self.options.chain, [chain, chain + 1]))


def recast(
    votes: Votes, draft: Draft, ranker: MlpRanker
) -> tuple[list[Link], dict[Mention, Candidates]]:
    """The links that span the new entities, and the evidence with each chain's options."""
    book = Book(votes, draft)
    whole, last = deque((step for step, _ in steps(book, ranker)), maxlen=2)
    firsts = set(np.unique(last.entity_of, return_index=True)[1].tolist())
    antecedents = dict(draft.antecedents) | dict(_evidence(book, last))
    # An entity's first mention speaks for all of it, and so says who else it might be.
    antecedents |= {m: rivals for m, rivals in _evidence(book, whole) if book.number[m] in firsts}
    is_kept = last.entity_of[book.links[0]] == last.entity_of[book.links[1]]
    kept = [link for link, stays in zip(draft.links, is_kept, strict=True) if stays]
    pieces = np.unique(book.connected(book.links[:, is_kept]), return_index=True)[1]
    added = _links(book, last, sorted(set(pieces.tolist()) - firsts), votes)
    return sorted([*kept, *added], key=lambda link: link.mention), antecedents


def steps(book: Book, ranker: MlpRanker) -> Iterator[tuple[Step, Mapping[str, Array]]]:
    """Each step with its features. These are emptied before the next, for they are large."""
    entity_of = gathered = chains_of(book, WORD, book.drafted)
    for number, (kind, for_small, for_large) in enumerate(STEPS, start=1):
        if kind == GATHERED:
            pairs = gathered * (entity_of.max() + 1) + entity_of
            chain_of = np.unique(pairs, return_inverse=True)[1]
        else:
            chain_of = chains_of(book, kind, entity_of)
        options, features = choices(book, kind, chain_of, entity_of)
        is_small = options.size < _FEWEST_IN_A_LARGE_CHAIN
        stays_alone = is_small[options.chain] & (options.entity == NO_ONE)
        chances = ranker.probabilities(
            features, options.starts, np.where(stays_alone, _NO_ONE_ODDS, 1)
        )
        reasons = {said: features[name] >= least for said, (name, least) in _REASONS.items()}
        least = np.where(is_small, for_small, for_large)
        entity_of = _moved(book, options, chances, least, obeys_firm=number == len(STEPS))
        if number == _GATHERING_STEPS:
            gathered = entity_of
        yield Step(options, chances, reasons, entity_of), features
        features.clear()


def choices(
    book: Book, kind: str, chain_of: Array, entity_of: Array
) -> tuple[ChainOptions, dict[str, Array]]:
    """The options of chains of this kind, and their features."""
    options = ChainOptions(book, chain_of, entity_of)
    return options, options.features() | {f"step={kind}": np.ones(len(options.chain))}


def chains_of(book: Book, kind: str, entity_of: Array) -> Array:
    """Each mention's chain, for any kind but `GATHERED`."""
    if kind == ENTITY:
        return entity_of
    (later, earlier), form = book.links, book.form
    is_kept = entity_of[later] == entity_of[earlier]
    if kind == WORD:
        worded = np.flatnonzero(form != NO_ONE)
        keys = entity_of[worded] * (form.max() + 1) + form[worded]
        _, first, key_of = np.unique(keys, return_index=True, return_inverse=True)
        same_word = np.stack([worded, worded[first[key_of]]])
        pronouns = book.links[:, is_kept & (form[later] == NO_ONE) & book.is_local]
        return book.connected(same_word, pronouns, book.binding)
    is_kept &= book.is_local
    if kind == SURE:
        is_repeated = (form[later] != NO_ONE) & (form[later] == form[earlier])
        is_kept &= (book.scores >= _SURE_SCORE) & ~is_repeated
    return book.connected(book.links[:, is_kept], book.binding)


def _moved(
    book: Book, options: ChainOptions, chances: Array, least: Array, obeys_firm: bool
) -> Array:
    """Each chain stays, or goes to a character that is likelier, likely enough and not ruled out.

    Firm constraints wait for the smallest chains, or one stray pronoun would part two large ones.
    """
    is_open = options.stays | (chances >= least[options.chain])
    ranked = np.lexsort((~options.stays, -chances, ~is_open, options.chain))
    best = ranked[options.starts]
    # No one is a new entity, unless the chain is most of the one that it has.
    alone = np.where(options.is_major, options.home, options.home.max() + 1 + np.arange(len(best)))
    goal = np.where(options.entity == NO_ONE, alone[options.chain], options.entity)
    marks: dict[int, set[Mark]] = defaultdict(set)
    for mention, own in book.marks.items():
        marks[options.chain_of[mention]] |= own
    successor = _successors(options, goal[best], chances[best], marks)
    goal = successor[goal]
    chosen = goal[best]
    rivals: dict[int, list[int]] = defaultdict(list)
    if obeys_firm and (firm := book.ties.get("firm")) is not None:
        for one, other in options.chain_of[np.stack([firm.row, firm.col], 1)].tolist():
            rivals[one].append(other)
    placed: dict[int, int] = {}
    marks_in: dict[int, set[Mark]] = defaultdict(set)
    ends = [*options.starts[1:], len(ranked)]
    for chain in sorted({*marks, *rivals}, key=lambda c: (c not in marks, -chances[best[c]])):
        taken = {placed.get(rival) for rival in rivals[chain]}
        own = marks.get(chain, set())
        free = (
            entity
            for entity in goal[ranked[options.starts[chain] : ends[chain]]].tolist()
            if entity not in taken and not _clash(own, marks_in[entity])
        )
        chosen[chain] = placed[chain] = next(free, len(successor) + chain)
        marks_in[placed[chain]] |= own
    return np.unique(chosen, return_inverse=True)[1][options.chain_of]


def _successors(
    options: ChainOptions, goal: Array, chance: Array, marks: Mapping[int, set[Mark]]
) -> Array:
    """What becomes of each entity. Where most of one moves, all who chose it follow."""
    successor = np.arange(options.home.max() + 1 + len(goal))
    marks_in: dict[int, set[Mark]] = defaultdict(set)
    for chain, own in marks.items():
        marks_in[options.home[chain]] |= own
    moving = np.flatnonzero(options.is_major & (goal != options.home))
    for chain in moving[np.argsort(-chance[moving], kind="stable")]:
        home, to = options.home[chain], goal[chain]
        while successor[to] != to:
            to = successor[to]
        if not _clash(marks_in[home], marks_in[to]):
            successor[home] = to
            marks_in[to] |= marks_in[home]
    while (successor != successor[successor]).any():
        successor = successor[successor]
    return successor


def _clash(one: set[Mark], other: set[Mark]) -> bool:
    return any(kind == like and value != unlike for kind, value in one for like, unlike in other)


def _evidence(book: Book, step: Step) -> Iterator[tuple[Mention, Candidates]]:
    """For each chain's first mention, its likely characters, each by a mention that is near."""
    options = step.options
    for chain, first in enumerate(options.first.tolist()):
        chances: dict[Mention | None, float] = {None: 0.0}
        for row in step.rows(chain):
            if step.chances[row] >= _LEAST_CHANCE:
                near = options.neighbour[row]
                chances[None if near == NO_ONE else book.mentions[near]] = float(step.chances[row])
        yield book.mentions[first], chances


def _links(book: Book, step: Step, mentions: Sequence[int], votes: Votes) -> Iterator[Link]:
    """For each of the mentions, one to the member that c2f points at, or else to the latest."""
    entity_of, options = step.entity_of, step.options
    order = np.argsort(entity_of, kind="stable")
    previous = dict(zip(order[1:].tolist(), order[:-1].tolist(), strict=True))
    for number in mentions:
        mention, entity = book.mentions[number], entity_of[number]
        pointed = votes.c2f.evidence.antecedents.get(mention, {})
        members = [m for m in pointed if m and m < mention and entity_of[book.number[m]] == entity]
        antecedent = max(members, key=pointed.__getitem__, default=book.mentions[previous[number]])
        rows = step.rows(options.chain_of[number])
        own = (r for r in rows[1:] if entity_of[options.neighbour[r]] == entity)
        # Most of an entity has no row for that entity, and stays with its row for no one.
        row = max(own, key=step.chances.__getitem__, default=rows[0])
        support = [said for said, holds in step.reasons.items() if holds[row]]
        share = sum(pointed[member] for member in members)
        objections: list[str] = []
        (support if share >= 0.5 else objections).append(f"c2f {share:.2f}")
        score = max(float(step.chances[row]), _LEAST_CHANCE)
        yield Link(mention, antecedent, SOURCE, score, tuple(support), tuple(objections))
