"""The doubtful decisions of a result, as questions in the order of what hangs on them.

A question asks who some mentions are: a whole entity, an entity's uses of one word, or a chain in
one passage. Its worth is their number times the share of them that an answer is expected to mend.
That share is a logistic function of their cues, which `benchmarks/questions.py --fit` weighs.
"""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hybridcoref.characters.cast_moves import Reference, Role, hangs_on, owners_in
from hybridcoref.characters.roster import marks_phrases, roster_of
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.entities import CAST
from hybridcoref.german.declension import stem
from hybridcoref.german.function_words import (
    ANY,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    pronoun_of,
    tagged_agreement,
)

ENTITY, WORD, PASSAGE = KINDS = ("entity", "word", "passage")
WEIGHTS_FILE = Path(__file__).parents[1] / "resources/questions.json"

_CHOICES, _OFFERED = 5, 60
# In tokens: how far a link reaches within a passage, and the pause that ends a scene.
_PASSAGE, _SCENE = 200, 1500
_SURE, _NEARLY_ALL = 0.95, 0.9
# What a mention still counts once a wider question has covered it.
_ASKED_BEFORE = 0.2
_GENDERS = (MASCULINE, FEMININE, PLURAL)

Array = Any  # of NumPy


@dataclass(frozen=True)
class Question:
    """Who are these mentions?

    An answer moves the `mentions` and `roles` that are then still with the first one `shown`. For
    an `entity`, it joins all that this mention's entity then has to the chosen one.

    Attributes:
        kind: `entity` for all of one, `word` for its uses of one name or noun, or `passage`.
        mentions: Those that hang on the answer, in text order. They are of one entity.
        roles: The speakers and addressees that hang on it.
        shown: Up to three of the mentions, whose passages are enough to answer.
        choices: Who else they may be, the likeliest first, each given by a typical mention.
    """

    kind: str
    mentions: tuple[Mention, ...]
    roles: tuple[Role, ...]
    shown: tuple[Mention, ...]
    choices: tuple[Mention, ...]


@dataclass(frozen=True)
class Doubt:
    """A possible question, by the mentions' numbers. The rest hang on its `heads`."""

    kind: str
    members: Array
    heads: Array

    @property
    def shown(self) -> tuple[int, ...]:
        """The middle one, and one from each side of it."""
        among = self.members if self.kind == PASSAGE else self.heads
        picked = (int(among[int(len(among) * share)]) for share in (1 / 2, 1 / 6, 5 / 6))
        return tuple(dict.fromkeys(picked))


def questions_of(resolution: Resolution, limit: int = 200) -> list[Question]:
    """The questions whose answers are likely to mend most, the best first.

    Args:
        resolution: A result, fresh or saved. Labels have no links, and so no doubts.
        limit: How many questions there are at most.
    """
    if not resolution.links:
        return []
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    chains = Chains(resolution)
    doubts = list(chains.doubts())
    scores = [
        sum(weights.get(name, 0.0) * value for name, value in chains.cues(doubt).items())
        for doubt in doubts
    ]
    shares = 1 / (1 + np.exp(-np.array(scores)))
    return [chains.question(doubt) for doubt in in_order(doubts, shares, limit)]


def in_order(doubts: Sequence[Doubt], shares: Sequence[float], limit: int) -> list[Doubt]:
    """The worthiest first. One loses the mentions that a narrower one before it has settled."""
    narrowest = np.full(1 + max((each.members[-1] for each in doubts), default=0), np.inf)
    queue = [(-shares[at] * len(doubt.members), at) for at, doubt in enumerate(doubts)]
    heapq.heapify(queue)
    chosen: list[Doubt] = []
    while queue and len(chosen) < limit:
        at = heapq.heappop(queue)[1]
        doubt = doubts[at]
        if doubt.kind == ENTITY:  # who it is says nothing of what is wrong within it
            chosen.append(doubt)
            continue
        size = len(doubt.members)
        members, heads = (each[narrowest[each] > size] for each in (doubt.members, doubt.heads))
        if not len(heads):
            continue
        worth = shares[at] * np.where(narrowest[members] == np.inf, 1, _ASKED_BEFORE).sum()
        if queue and worth < -queue[0][0]:
            heapq.heappush(queue, (-worth, at))
        else:
            narrowest[members] = size
            chosen.append(Doubt(doubt.kind, members, heads))
    return chosen


class Chains:
    """A result's mentions by their numbers in text order, each with the one that it hangs on."""

    def __init__(self, resolution: Resolution) -> None:
        self.resolution, self.mentions = resolution, resolution.mentions
        self.number = {mention: number for number, mention in enumerate(self.mentions)}
        self.token = np.array([mention.first for mention in self.mentions])
        self.entity = np.array([resolution.entity_of[mention].id for mention in self.mentions])
        self.members = _grouped(enumerate(self.entity.tolist()))
        self.word = [_word(mention) for mention in self.mentions]
        self.is_name = np.array([_is_name(mention) for mention in self.mentions])
        self.agreement = np.array([_agreement(mention) for mention in self.mentions], float)
        self.links = {
            self.number[link.mention]: link
            for link in sorted(resolution.links, key=lambda link: link.score)
            if link.mention in self.number and link.antecedent in self.number
        }
        self.score = np.ones(len(self.mentions))
        self.score[list(self.links)] = [link.score for link in self.links.values()]
        self.uses = _grouped(
            (at, (id, word))
            for at, (id, word) in enumerate(zip(self.entity.tolist(), self.word, strict=True))
            if word
        )
        self.typical = self._typical_uses()
        self.is_typical = np.zeros(len(self.mentions), bool)
        for uses in self.typical.values():
            self.is_typical[uses] = bool(self.word[uses[0]])
        self._hangs_on = hangs_on(resolution)
        self.parent = self._parents()
        self.order, self.descendants = _preorder(self.parent)

    def doubts(self) -> Iterator[Doubt]:
        """None about what a cast has settled, or about the word that an entity is known by."""
        seen, asked = set(), self._characters
        for kind, heads, members in (
            *self._wholes(),
            *self._words(),
            *self._passages(),
            *self._absences(),
        ):
            members, id = np.sort(members), self.entity[heads[0]]
            is_settled = all(at in self.links and self.links[at].source == CAST for at in heads)
            if kind == ENTITY:
                is_settled = self.resolution.entity_of[self.mentions[heads[0]]].is_named
            elif self.anchor(id) in members or len(members) > _NEARLY_ALL * len(self.members[id]):
                continue
            if id in asked and not is_settled and members.tobytes() not in seen:
                seen.add(members.tobytes())
                yield Doubt(kind, members, heads)

    def anchor(self, id: int) -> int:
        """The mention that stands for an entity."""
        return int(self.typical[id][len(self.typical[id]) // 2])

    def cues(self, doubt: Doubt) -> dict[str, float]:
        """Each stands once for all kinds of question, and once for its own."""
        whole, members = self.members[self.entity[doubt.members[0]]], doubt.members
        names, table = self._facts
        tokens = self.token[members]
        cues = dict(zip(names, table[members].mean(0).tolist(), strict=True))
        of_heads = zip(names, table[doubt.heads].mean(0).tolist(), strict=True)
        cues |= {f"head: {name}": value for name, value in of_heads}
        cues |= {
            "bias": 1.0,
            "size": np.log(len(members)) / 3,
            "heads": np.log(len(doubt.heads)) / 3,
            "extent": np.log1p(tokens[-1] - tokens[0]) / 10,
            "share of its entity": len(members) / len(whole),
            "size of its entity": np.log(len(whole) / len(self.mentions)) / 5,
        }
        own = {f"{doubt.kind}, {name}": value for name, value in cues.items()}
        return own if doubt.kind == ENTITY else cues | own

    def question(self, doubt: Doubt) -> Question:
        mentions = tuple(self.mentions[at] for at in doubt.members)
        roles = {role for at in doubt.members.tolist() for role in self._roles.get(at, ())}
        shown = tuple(self.mentions[at] for at in doubt.shown)
        choices = tuple(self.mentions[self.anchor(id)] for id in self._rivals(doubt))
        return Question(doubt.kind, mentions, tuple(sorted(roles)), shown, choices)

    @cached_property
    def _characters(self) -> set[int]:
        if marks_phrases(self.resolution):  # and so things too
            return {figure.entity.id for figure in roster_of(self.resolution)}
        return set(self.members)

    def _typical_uses(self) -> dict[int, Array]:
        """An entity's uses of its commonest word, where a name counts thrice; else all mentions."""
        ranked = sorted(
            self.uses.items(), key=lambda item: len(item[1]) + 2 * self.is_name[item[1]].sum()
        )
        return self.members | {id: uses for (id, _), uses in ranked}

    def _anchor_of(self, role: Role) -> int | None:
        """The mention that a speaker or addressee hangs on, as *er* in *sagte er*."""
        reference: Reference | None = role
        while isinstance(reference, Role):
            reference = self._hangs_on.get(reference)
        return None if reference is None else self.number[reference]

    def _parents(self) -> list[int | None]:
        """*Ich* hangs on the *er* of *sagte er*, a name on nothing, and the rest on a near link."""
        parents: list[int | None] = [None] * len(self.mentions)
        tops = list(range(len(parents)))

        def top(at: int) -> int:
            while tops[at] != at:
                tops[at] = tops[tops[at]]
                at = tops[at]
            return at

        for at, mention in enumerate(self.mentions):
            role, link = self._hangs_on.get(mention), self.links.get(at)
            wanted = [self._anchor_of(role)] if isinstance(role, Role) else []
            if link and not self.is_name[at] and link.source != CAST:
                is_near = abs(mention.first - link.antecedent.first) <= _PASSAGE
                wanted += [self.number[link.antecedent]] if is_near else []
            for other in wanted:
                if other is not None and self.entity[other] == self.entity[at] and top(other) != at:
                    parents[at], tops[at] = other, other
                    break
        return parents

    def _wholes(self) -> Iterator[tuple[str, Array, Array]]:
        for id, members in self.members.items():
            if len(members) > 1:
                yield ENTITY, self.typical[id], members

    def _words(self) -> Iterator[tuple[str, Array, Array]]:
        """All uses of a word in an entity, and those of each scene, with their pronouns."""
        noun_of: dict[int, int] = {}
        for at in self.order:
            parent = self.parent[at]
            noun_of[at] = at if self.word[at] or parent is None else noun_of[parent]
        followers = _grouped(noun_of.items())
        for uses in self.uses.values():
            for heads in (uses, *self._runs(uses, _SCENE)):
                if len(heads) > 1:
                    yield WORD, heads, np.concatenate([followers[at] for at in heads])

    def _passages(self) -> Iterator[tuple[str, Array, Array]]:
        """All that hangs on one doubtful link, and the chains of a passage that reach no name."""
        for at, below in self.descendants.items():
            if len(below) > 1 and (self.parent[at] is None or self.score[at] < _SURE):
                yield PASSAGE, np.array([at]), below
        loose = [at for at, up in enumerate(self.parent) if up is None and not self.is_name[at]]
        for tops in _grouped((at, self.entity[at]) for at in loose).values():
            for heads in self._runs(tops, _SCENE // 2):
                if len(heads) > 1:
                    yield PASSAGE, heads, np.concatenate([self.descendants[at] for at in heads])

    def _absences(self) -> Iterator[tuple[str, Array, Array]]:
        """An entity's mentions in a scene that does not have its main word."""
        for id, members in self.members.items():
            tokens, typical = self.token[members], self.token[self.typical[id]]
            for reach in (_PASSAGE // 4, _PASSAGE):
                far = members[_distances(tokens, typical) > reach]
                for run in self._runs(far, 3 * reach):
                    if len(run) > 3:
                        yield PASSAGE, run[:1], run

    def _runs(self, numbers: Array, pause: int) -> list[Array]:
        return np.split(numbers, np.flatnonzero(np.diff(self.token[numbers]) > pause) + 1)

    @cached_property
    def _facts(self) -> tuple[list[str], Array]:
        """The names of what is known of each mention, and a table [mentions, facts]."""
        facts = self._facts_of_links() | self._facts_of_words() | self._facts_of_scenes()
        return list(facts), np.array(list(facts.values()), float).T

    def _facts_of_links(self) -> dict[str, Any]:
        links = [self.links.get(at) for at in range(len(self.mentions))]
        # How likely it is that all links hold, up to a name or a far link.
        trust, is_grounded = self.score.copy(), self.is_typical.copy()
        for at in self.order:
            if (parent := self.parent[at]) is not None and not self.is_typical[at]:
                trust[at] *= trust[parent]
                is_grounded[at] = is_grounded[parent]
        spans = [abs(each.mention.first - each.antecedent.first) if each else 0 for each in links]
        return {
            "score": self.score,
            "odds": np.log(1.02 - self.score) / 3,
            "trust": trust,
            "reaches its main word": is_grounded,
            "hangs on nothing": [parent is None for parent in self.parent],
            "objections": [len(link.objections) / 3 if link else 0 for link in links],
            "reach": np.log1p(spans) / 5,
        }

    def _facts_of_words(self) -> dict[str, Any]:
        pronouns = [pronoun_of(mention.norm) for mention in self.mentions]
        facts: dict[str, Array] = defaultdict(lambda: np.zeros(len(self.mentions)))
        facts["name"] += self.is_name
        facts["noun"] += np.array([bool(word) for word in self.word]) & ~self.is_name
        facts["first person"] += [bool(each and each.person == 1) for each in pronouns]
        facts["second person"] += [bool(each and each.person == 2) for each in pronouns]
        bearers: dict[str, Counter[int]] = defaultdict(Counter)
        for (id, word), uses in self.uses.items():
            bearers[word[-1]][id] += len(uses)
        sentences = np.array(self.resolution.document.sentence_of)[self.token]
        for (id, word), uses in self.uses.items():
            counts, typical = bearers[word[-1]], self.typical[id]
            larger = [n for other, n in counts.items() if self._size(other) > self._size(id)]
            facts["rare word"][uses] = np.log(self._size(id) / len(uses)) / 5
            facts["shared word"][uses] = 1 - counts[id] / counts.total()
            facts["word of a larger one"][uses] = sum(larger) / counts.total()
            facts["frequent elsewhere"][uses] = np.log1p(counts.total() - counts[id]) / 3
            if set(word).isdisjoint(self.word[typical[0]]):
                facts["another name"][uses] = self.is_name[uses].mean()
                meets = np.isin(sentences[uses], sentences[typical])
                meets &= _distances(self.token[uses], self.token[typical]) > 2
                facts["meets its main word"][uses] = np.log1p(meets.sum())
        return facts

    def _facts_of_scenes(self) -> dict[str, Any]:
        facts: dict[str, Array] = defaultdict(lambda: np.zeros(len(self.mentions)))
        gender = np.zeros(len(self.mentions), int)
        for members in self.members.values():
            gender[members] = self.agreement[members].sum(0).argmax()
        facts["clash"] += 1 - self.agreement[np.arange(len(gender)), gender]
        facts["group"] += gender == _GENDERS.index(PLURAL)
        words = [self.token[self.is_typical & (gender == at)] for at in range(len(_GENDERS))]
        for id, members in self.members.items():
            tokens, typical = self.token[members], self.token[self.typical[id]]
            facts["entity has a name"][members] = self.is_name[self.typical[id]].mean()
            facts["entity has no word"][members] = not self.word[self.typical[id][0]]
            facts["far from its main word"][members] = np.log1p(_distances(tokens, typical)) / 5
            facts["alone"][members] = 1 / np.sqrt(_within(tokens, tokens, _SCENE // 2))
            for reach in (_PASSAGE, _SCENE):
                own, anyone = (
                    _within(tokens, each, reach) for each in (typical, words[gender[members[0]]])
                )
                facts[f"rivals within {reach}"][members] = (anyone - own).clip(0) / (anyone + 1)
        return facts

    def _size(self, id: int) -> int:
        return len(self.members[id])

    @cached_property
    def _roles(self) -> dict[int, list[Role]]:
        """By the mention that they hang on, or else their *ich* or *du*, or else the one before."""
        voices = {role: m for m, role in reversed(self._hangs_on.items()) if isinstance(m, Mention)}
        roles = defaultdict(list)
        for role, id in owners_in(self.resolution).items():
            if isinstance(role, Role) and id in self.members:
                own = self.members[id]
                before = own[max(0, own.searchsorted(self.token.searchsorted(role.first)) - 1)]
                voice = self.number[voices[role]] if role in voices else None
                carriers = (self._anchor_of(role), voice, int(before))
                at = next(at for at in carriers if at is not None and self.entity[at] == id)
                roles[at].append(role)
        return roles

    def _rivals(self, doubt: Doubt) -> list[int]:
        """The entities that are near, bear the same words or were runners-up, if they agree."""
        tokens, own = self.token[doubt.members], self.entity[doubt.members[0]]
        is_near = _distances(self.token, tokens) <= _SCENE
        nearby = Counter(self.entity[is_near].tolist())
        words = Counter(stem for at in doubt.members for stem in self.word[at])
        runners_up: dict[int, float] = defaultdict(float)
        for at in doubt.heads:
            weighed = self.resolution.evidence.antecedents.get(self.mentions[at], {})
            for other, chance in weighed.items():
                if other in self.number:
                    runners_up[self.entity[self.number[other]]] += chance / len(doubt.heads)
        agreement = self.agreement[doubt.members].mean(0)

        def likelihood(id: int) -> float:
            gender, stems = self._traits[id]
            alike = sum(min(count, stems[stem]) for stem, count in words.items())
            presence = nearby[id] / is_near.sum() + len(self.members[id]) / len(self.mentions)
            likeness = 1 + 10 * alike / (words.total() + 1)
            return float((presence * likeness + runners_up[id]) * (0.02 + agreement[gender]) ** 3)

        return heapq.nlargest(_CHOICES, sorted(self._traits.keys() - {own}), key=likelihood)

    @cached_property
    def _traits(self) -> dict[int, tuple[int, Counter[str]]]:
        """The gender and the words of each character that is worth offering."""
        largest = heapq.nlargest(
            _OFFERED, sorted(self._characters), key=lambda id: len(self.members[id])
        )
        return {
            id: (
                self.agreement[self.members[id]].sum(0).argmax(),
                Counter(stem for at in self.members[id] for stem in self.word[at]),
            )
            for id in largest
        }


def _word(mention: Mention) -> tuple[str, ...]:
    """The stems of a noun, or of a name with its titles; none for a pronoun."""
    tokens, head = mention.document.tokens, mention.head
    if pronoun_of(tokens[head].norm):
        return ()
    near = (at for at in mention.indices if abs(at - head) <= 3)
    return tuple(stem(tokens[at].norm) for at in near if at == head or tokens[at].norm.istitle())


def _is_name(mention: Mention) -> bool:
    parse = mention.document.parse
    return bool(parse) and "PROPN" in (parse[mention.head].upos, parse[mention.last].upos)


def _agreement(mention: Mention) -> list[bool]:
    """Which of `_GENDERS` it may have. Only a plural noun is certainly so, or certainly not."""
    document, allowed = mention.document, ANY
    if pronoun := pronoun_of(document.tokens[mention.head].norm):
        is_polite = mention.norm.startswith(("Sie", "Ih"))
        allowed = ANY if is_polite else pronoun.agreement
    elif document.parse and (tagged := tagged_agreement(document.parse[mention.head])):
        allowed = ANY - {PLURAL} if _is_name(mention) else frozenset({tagged})
    if allowed == {NEUTER}:
        allowed = ANY - {PLURAL}
    return [gender in allowed for gender in _GENDERS]


def _grouped(keyed: Iterable[tuple[int, Any]]) -> dict[Any, Array]:
    groups = defaultdict(list)
    for number, key in keyed:
        groups[key].append(number)
    return {key: np.array(numbers) for key, numbers in groups.items()}


def _preorder(parents: Sequence[int | None]) -> tuple[list[int], Mapping[int, Array]]:
    """All numbers with each after its parent, and each with all that hang on it."""
    children = _grouped(enumerate(parents))
    order, waiting = [], children[None].tolist()
    while waiting:
        order.append(at := waiting.pop())
        waiting += children[at].tolist() if at in children else []
    sizes = [1] * len(parents)
    for at in reversed(order):
        if (parent := parents[at]) is not None:
            sizes[parent] += sizes[at]
    numbers = np.array(order)
    return order, {at: numbers[start : start + sizes[at]] for start, at in enumerate(order)}


def _within(tokens: Array, others: Array, reach: int) -> Array:
    """For each token, how many of the sorted `others` are near."""
    return np.searchsorted(others, tokens + reach, "right") - np.searchsorted(
        others, tokens - reach
    )


def _distances(tokens: Array, others: Array) -> Array:
    """From each token to the nearest of the sorted `others`, up to ten scenes."""
    padded = np.concatenate([[-np.inf], others, [np.inf]])
    after = np.searchsorted(padded, tokens)
    return np.minimum(np.minimum(padded[after] - tokens, tokens - padded[after - 1]), 10 * _SCENE)
