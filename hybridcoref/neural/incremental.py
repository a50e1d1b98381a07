"""The incremental model (Xia et al. 2020; Schröder, Hatzel and Biemann 2021).

The scorer compares a mention with entities. The memory keeps a few entities in play, and the
others by their names. The decoder takes one window's mentions through both, one at a time.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import (
    FORMS,
    HEADING,
    ICH,
    NO_SPEAKER,
    PERSONS,
    STRING_RELATIONS,
    MentionTable,
    string_relation,
)
from hybridcoref.neural.heads import RECALLED_FOR_A_NAME, PairScorer, Window

DISCARD, NEW, FIRST_ENTITY = range(3)
ROLES = 4
# What earlier mentions say for their entity: c2f's probability, the roles in speech, the strings,
# and eight facts about speakers and distance.
EVIDENCE = 1 + ROLES + STRING_RELATIONS + 8
_C2F_PROBABILITY, _ROLE_EVIDENCE = 0, slice(1, 1 + ROLES)


@dataclass(frozen=True)
class Choices:
    """For some mentions, the entities that each could join as they stood at that moment."""

    absent: Tensor  # [mentions, entities]: where there is none yet
    profiles: Tensor  # [mentions, entities, ...]
    features: Tensor  # [mentions, entities, features]: of the pair with the entity's last mention
    evidence: Tensor  # [mentions, entities, EVIDENCE]: summed over the entity's mentions and names
    forms: Tensor  # [mentions, entities, FORMS]


class Queries(NamedTuple):
    """All that the scores need of the mentions alone, each [mentions, ...]."""

    bilinear: Tensor  # against an entity's vector
    anaphors: Tensor  # the mention's side of the pair layer
    by_person: Tensor  # weights on an entity's description
    discard: Tensor  # the log probability of `DISCARD`
    keep: Tensor
    new: Tensor


class IncrementalScorer(PairScorer):
    """Starts from the coarse-to-fine pair layers, with an entity in the antecedent's place."""

    def __init__(self, config: NeuralConfig) -> None:
        super().__init__(config)
        hidden, pair = config.hidden, config.hidden // 2
        self.config = config
        self.gate = nn.Sequential(nn.Linear(3 * hidden, pair // 2), nn.GELU())
        self.kept = nn.Linear(pair // 2, 1)
        described = 2 * EVIDENCE + 2 * FORMS + 1
        self.described = nn.Linear(described, pair, bias=False)
        self.by_person = nn.Embedding(PERSONS, described)
        self.no_mention = nn.Linear(hidden + 1, 1)
        # How far the coarse-to-fine probabilities count: that of a new entity, and that of a link.
        self.trust = nn.Parameter(torch.tensor([0.05, 0.05]))
        for layer in (self.described, self.by_person, self.no_mention):
            nn.init.zeros_(layer.weight)

    def updated(self, entity: Tensor, mention: Tensor) -> Tensor:
        """R ← αR + (1 − α)m"""
        kept: Tensor = self.kept(self.gate(torch.cat([entity, mention, entity * mention])))
        return torch.lerp(mention, entity, kept.sigmoid())

    def evidence(self, window: Window) -> Tensor:
        """[anaphors, mentions, EVIDENCE]: what each earlier mention says for its entity."""
        own = window.table[window.anaphors]
        scores = window.antecedents
        probability = torch.zeros(len(own), len(window.table))
        if self.config.pair_evidence:
            probability.scatter_(1, scores.candidates, scores.fine.softmax(1)[:, 1:])
        plain = self._plain_evidence(own[:, None], window.table)
        return torch.cat([probability[:, :, None], window.roles, plain], 2)

    def name_evidence(self, own: MentionTable, names: MentionTable) -> Tensor:
        """The same for names from before the window, of which the heads say nothing."""
        return nn.functional.pad(self._plain_evidence(own[:, None], names), (1 + ROLES, 0))

    def _plain_evidence(self, later: MentionTable, earlier: MentionTable) -> Tensor:
        speaks = (earlier.speaker != NO_SPEAKER) & self.config.same_speaker
        is_speaker = speaks & ((earlier.person == ICH) | (earlier.person == HEADING))
        same_person = later.person == earlier.person
        near = later.sentence - earlier.sentence
        evidence = [
            is_speaker & (earlier.speaker == later.speaker),
            is_speaker & (earlier.speaker == later.last_speaker),
            is_speaker & (earlier.speaker == later.next_speaker),
            is_speaker & (earlier.speaker != later.speaker),
            same_person & (later.quote == earlier.quote) & (later.turn == earlier.turn),
            ~same_person & (later.quote == earlier.quote) & (near < 2),
            near == 0,
            near < 6,
        ]
        relation, names = string_relation(later, earlier), later.is_nominal & earlier.is_nominal
        strings = [names & (relation == level) for level in range(STRING_RELATIONS)]
        return torch.stack([*strings, *evidence]).float().permute(1, 2, 0)

    def queries(self, window: Window, logits: Tensor | None) -> Queries:
        """Only spans with a proposal's `logits` can be discarded."""
        own = self.dropout(window.vectors[window.anaphors])
        new = self.new(own)
        if self.config.pair_evidence:
            trust_in_new, _ = self.trust
            c2f_new = window.antecedents.fine.softmax(1)[:, :1]
            new = new + 10 * trust_in_new * (c2f_new + 1e-3).log()
        if logits is None or not self.config.discard:
            discard = torch.full_like(new, -torch.inf)
        else:
            doubt = -logits[:, None]
            discard = doubt + self.no_mention(torch.cat([own, 10 * doubt], 1))
        own = self.dropout(window.vectors[window.anaphors])
        return Queries(
            self.bilinear(own) / own.shape[1] ** 0.5,
            self.anaphor(own),
            8 * self.by_person(window.table.person[window.anaphors, None]),
            nn.functional.logsigmoid(discard),
            nn.functional.logsigmoid(-discard),
            new,
        )

    def profiles(self, states: Tensor) -> Tensor:
        """[states, ...]: all that the scores need of the entities' vectors alone."""
        states = self.dropout(states)
        return torch.cat([states, self.antecedent(states)], -1)

    def forward(self, queries: Queries, choices: Choices) -> Tensor:
        """[mentions, FIRST_ENTITY + entities]: log probabilities."""
        evidence, hidden = choices.evidence, self.config.hidden
        size = choices.forms.sum(2, keepdim=True).clamp(min=1)
        capped = evidence.clamp(max=1)
        described = [capped, evidence.log1p() / 2]
        described += [choices.forms / size, choices.forms.clamp(max=1), size.log() / 3]
        entity = torch.cat(described, 2)
        context = self.context(choices.features, capped[:, :, _ROLE_EVIDENCE])
        context = context.add(self.described(entity), alpha=2)
        states, projected = choices.profiles.tensor_split([hidden], 2)
        scores = (queries.bilinear[:, None] * states).sum(2) + (queries.by_person * entity).sum(2)
        scores = scores + self.prior(choices.features)
        scores = scores + self.paired(queries.anaphors, projected, context)
        if self.config.pair_evidence:
            _, trust_in_links = self.trust
            c2f_links = evidence[:, :, _C2F_PROBABILITY]
            scores = scores.addcmul(trust_in_links, (c2f_links + 1e-3).log(), value=10)
        scores = scores.masked_fill(choices.absent, -torch.inf)
        # Whether a span is a mention is asked first, so that sure links don't outweigh doubt.
        stays = queries.keep + torch.cat([queries.new, scores], 1).log_softmax(1)
        return torch.cat([queries.discard, stays], 1)


@dataclass(eq=False)
class EntityState:
    """An entity. `names` has the latest rows of each stem that it was called by."""

    vector: Tensor  # [hidden]
    forms: Tensor  # [forms]: how often it was *er*, *ich*, a noun and so on
    last: int
    names: dict[int, list[int]] = field(default_factory=dict)
    uses: Counter[int] = field(default_factory=Counter)
    labels: Counter[int] = field(default_factory=Counter)  # in training: its mentions' entities

    def called(self, name: int, row: int) -> None:
        self.names[name] = [*self.names.get(name, ()), row][-RECALLED_FOR_A_NAME:]
        self.uses[name] += 1


class Memory:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.in_play: list[EntityState] = []
        self.entity_at: dict[int, EntityState] = {}
        self._away: dict[int, list[EntityState]] = {}

    def turn_to(self, names: Iterable[int], rows: Iterable[int]) -> None:
        """Keep the latest entities in play and those that bear `names`, and only these rows."""
        self.in_play.sort(key=lambda entity: entity.last, reverse=True)
        for entity in self.in_play[self._capacity :]:
            for name in entity.names:
                self._send_away(entity, name)
        recalled = (entity for name in names for entity in self._away.get(name, ()))
        self.in_play = list(dict.fromkeys([*self.in_play[: self._capacity], *recalled]))
        known = self.entity_at | {
            row: entity for entity in self.in_play for each in entity.names.values() for row in each
        }
        self.entity_at = {row: known[row] for row in rows if row in known}

    def _send_away(self, entity: EntityState, name: int) -> None:
        """A name recalls its latest bearer and those who bore it most: *Mann* fits hundreds."""
        others = [other for other in self._away.get(name, ()) if other is not entity]
        latest, *earlier = sorted([entity, *others], key=lambda each: -each.names[name][-1])
        earlier.sort(key=lambda each: -each.uses[name])
        self._away[name] = [latest, *earlier[: RECALLED_FOR_A_NAME - 1]]


class IncrementalDecoder:
    """For each mention in turn, the caller may ask for its `scores` and must `take` a choice.

    Entities have the places that they hold in `memory.in_play`, and new ones are appended.
    """

    def __init__(
        self,
        scorer: IncrementalScorer,
        memory: Memory,
        table: MentionTable,
        window: Window,
        logits: Tensor | None,
    ) -> None:
        self._scorer, self._memory = scorer, memory
        self._own = own = window.table[window.anaphors]
        self._vectors = window.vectors[window.anaphors]
        self._queries, self._pair_evidence = scorer.queries(window, logits), scorer.evidence(window)
        self._offset = window.anaphors.start
        self._names = own.head_stem.masked_fill(~own.is_nominal, -1).tolist()
        self._form = nn.functional.one_hot(own.form, FORMS).float()
        self.rows: list[int] = own.row.tolist()
        window_rows = window.table.row.tolist()
        memory.turn_to(self._names, window_rows)
        entities = memory.in_play
        for entity in entities:
            entity.vector = entity.vector.detach()

        place = {entity: number for number, entity in enumerate(entities)}
        places = len(entities) + len(own)
        names = [(rows[-1], entity) for entity in entities for rows in entity.names.values()]
        names = [(row, entity) for row, entity in names if row not in memory.entity_at]
        name_evidence = scorer.name_evidence(own, table[_long([row for row, _ in names])])
        # Mentions of no entity in play go to one more place, which is cut off.
        owners = [memory.entity_at.get(row) for row in window_rows] + [owner for _, owner in names]
        owner_places = _long([place.get(owner, places) if owner else places for owner in owners])
        evidence = torch.zeros(len(own), places + 1, EVIDENCE)
        evidence.index_add_(1, owner_places, torch.cat([self._pair_evidence, name_evidence], 1))
        self._evidence = evidence[:, :places]

        # Both the states and the last mentions: first those of memory, then one for each step.
        lasts = _long([entity.last for entity in entities] + self.rows)
        self._features = scorer.features(own, table[lasts])
        self._states = [entity.vector for entity in entities]
        self._latest = torch.arange(places).masked_fill(torch.arange(places) >= len(entities), -1)
        self._forms = torch.zeros(places, FORMS)
        for number, entity in enumerate(entities):
            self._forms[number] = entity.forms
        self._step = 0
        self._past: list[tuple[Tensor, Tensor]] = []
        with torch.no_grad():
            spare = self._vectors.new_zeros(len(own), self._vectors.shape[1])
            self._profiles = scorer.profiles(torch.stack([*self._states, *spare]))

    @torch.no_grad()
    def scores(self) -> Tensor:
        """[FIRST_ENTITY + entities in play]: the next mention's log probabilities."""
        step, count = self._step, len(self._memory.in_play)
        now, places = slice(step, step + 1), slice(max(1, count))
        latest = self._latest[places]
        choices = Choices(
            latest < 0,
            self._profiles[None, places],
            self._features[step, latest][None],
            self._evidence[now, places],
            self._forms[None, places],
        )
        scores: Tensor = self._scorer(Queries(*(part[now] for part in self._queries)), choices)
        return scores[0, : FIRST_ENTITY + count]

    def all_scores(self) -> Tensor:
        """[mentions, FIRST_ENTITY + entities], at the end of the walk and with gradients."""
        places = slice(max(1, len(self._memory.in_play)))
        latest, forms = (torch.stack(column)[:, places] for column in zip(*self._past, strict=True))
        features = self._features[torch.arange(len(latest))[:, None], latest]
        profiles = self._scorer.profiles(torch.stack(self._states))
        profiles = nn.functional.embedding(latest.clamp(min=0), profiles)
        choices = Choices(latest < 0, profiles, features, self._evidence[:, places], forms)
        scores: Tensor = self._scorer(self._queries, choices)
        return scores

    def take(self, choice: int) -> EntityState | None:
        """Discard the next mention, let it start an entity, or let it join one."""
        if not torch.is_inference_mode_enabled():
            self._past.append((self._latest.clone(), self._forms.clone()))
        entity = None if choice == DISCARD else self._placed(choice)
        self._states.append(entity.vector if entity else self._vectors[self._step])
        self._step += 1
        return entity

    def _placed(self, choice: int) -> EntityState:
        step, entities = self._step, self._memory.in_play
        row, vector = self.rows[step], self._vectors[step]
        place = len(entities) if choice == NEW else choice - FIRST_ENTITY
        if choice == NEW:
            entities.append(EntityState(vector, torch.zeros(FORMS), row))
        else:
            entities[place].vector = self._scorer.updated(entities[place].vector, vector)
        entity = self._memory.entity_at[row] = entities[place]
        entity.last, entity.forms = row, entity.forms + self._form[step]
        if self._names[step] >= 0:
            entity.called(self._names[step], row)
        self._note(place, entity.vector, entity.forms)
        return entity

    def _note(self, place: int, vector: Tensor, forms: Tensor) -> None:
        """What the later mentions see of the entity that has taken this one."""
        step = self._step
        self._latest[place], self._forms[place] = len(self._states), forms
        with torch.no_grad():
            self._profiles[place] = self._scorer.profiles(vector)
        self._evidence[step + 1 :, place] += self._pair_evidence[step + 1 :, self._offset + step]


def _long(values: list[int]) -> Tensor:
    return torch.tensor(values, dtype=torch.long)
