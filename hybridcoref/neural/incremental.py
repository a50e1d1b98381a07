"""The incremental model's layers (Xia et al. 2020; Schröder, Hatzel and Biemann 2021)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybridcoref.neural.antecedents import PairScorer
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import FORMS, HEADING, ICH, NO_SPEAKER, PERSONS, MentionTable
from hybridcoref.neural.heads import Window
from hybridcoref.neural.relations import STRING_RELATIONS, string_relation

DISCARD, NEW, FIRST_ENTITY = range(3)
_ROLES = 4
CLUES = 1 + _ROLES + STRING_RELATIONS + 8


@dataclass(frozen=True)
class Choices:
    """For some mentions, the entities that each could join as they stood at that moment."""

    states: Tensor  # [mentions, entities]: rows of the entity vectors; -1 where there is none yet
    features: Tensor  # [mentions, entities, features]: of the pair with the entity's last mention
    clues: Tensor  # [mentions, entities, CLUES]: summed over the entity's mentions and names
    forms: Tensor  # [mentions, entities, FORMS]


class IncrementalScorer(PairScorer):
    """Starts from the coarse-to-fine pair layers, with an entity in the antecedent's place."""

    def __init__(self, config: NeuralConfig) -> None:
        super().__init__(config)
        hidden, pair = config.hidden, config.hidden // 2
        self._config = config
        self.gate = nn.Sequential(nn.Linear(3 * hidden, pair // 2), nn.GELU())
        self.kept = nn.Linear(pair // 2, 1)
        described = 2 * CLUES + 2 * FORMS + 1
        self.described = nn.Linear(described, pair, bias=False)
        self.by_person = nn.Embedding(PERSONS, described)
        self.no_mention = nn.Linear(hidden + 1, 1)
        self.trust = nn.Parameter(torch.tensor([0.05, 0.05]))
        for layer in (self.described, self.by_person, self.no_mention):
            nn.init.zeros_(layer.weight)

    def updated(self, entity: Tensor, mention: Tensor) -> Tensor:
        """R ← αR + (1 − α)m"""
        kept: Tensor = self.kept(self.gate(torch.cat([entity, mention, entity * mention])))
        return torch.lerp(mention, entity, kept.sigmoid())

    def clues(self, window: Window, names: MentionTable) -> Tensor:
        """[anaphors, mentions + names, CLUES]: what each earlier mention says for its entity."""
        own = window.table[window.anaphors]
        scores = window.antecedents
        probability = torch.zeros(len(own), len(window.table))
        if self._config.pair_evidence:
            probability.scatter_(1, scores.candidates, scores.fine.softmax(1)[:, 1:])
        learnt = torch.cat([probability[:, :, None], window.roles], 2)
        learnt = nn.functional.pad(learnt, (0, 0, 0, len(names)))
        plain = [self._plain_clues(own[:, None], earlier) for earlier in (window.table, names)]
        return torch.cat([learnt, torch.cat(plain, 1)], 2)

    def _plain_clues(self, later: MentionTable, earlier: MentionTable) -> Tensor:
        speaks = (earlier.speaker != NO_SPEAKER) & self._config.same_speaker
        is_speaker = speaks & ((earlier.person == ICH) | (earlier.person == HEADING))
        same_person = later.person == earlier.person
        near = later.sentence - earlier.sentence
        clues = [
            is_speaker & (earlier.speaker == later.speaker),
            is_speaker & (earlier.speaker == later.last_speaker),
            is_speaker & (earlier.speaker == later.next_speaker),
            is_speaker & (earlier.speaker != later.speaker),
            same_person & (later.quote == earlier.quote) & (later.turn == earlier.turn),
            ~same_person & (later.quote == earlier.quote) & (near < 2),
            near == 0,
            near < 6,
        ]
        strings = nn.functional.one_hot(string_relation(later, earlier), STRING_RELATIONS)
        other_name = (later.is_nominal & earlier.is_nominal)[:, :, None]
        return torch.cat([strings * other_name, torch.stack(clues, 2)], 2).float()

    def first_choices(self, window: Window, logits: Tensor | None) -> Tensor:
        """[anaphors, 2]: `DISCARD` and `NEW`. Only spans with a proposal's `logits` can go."""
        own = self.dropout(window.vectors[window.anaphors])
        new = self.new(own)
        if self._config.pair_evidence:
            believed = window.antecedents.fine.softmax(1)[:, :1]
            new = new + 10 * self.trust[0] * (believed + 1e-3).log()
        if logits is None or not self._config.discard:
            return torch.cat([torch.full_like(new, -torch.inf), new], 1)
        doubt = -logits[:, None]
        return torch.cat([doubt + self.no_mention(torch.cat([own, 10 * doubt], 1)), new], 1)

    def forward(
        self, own: Tensor, person: Tensor, first_choices: Tensor, states: Tensor, choices: Choices
    ) -> Tensor:
        """[mentions, FIRST_ENTITY + entities]: log probabilities."""
        own, states = self.dropout(own), self.dropout(states)
        size = choices.forms.sum(2, keepdim=True).clamp(min=1)
        clues, rows = choices.clues, choices.states.clamp(min=0)
        described = [clues.clamp(max=1), clues.log1p() / 2]
        described += [choices.forms / size, choices.forms.clamp(max=1), size.log() / 3]
        entity = torch.cat(described, 2)
        context = self.context(choices.features, clues[:, :, 1 : 1 + _ROLES].clamp(max=1))
        scores = self.similarity(own, states).gather(1, rows) + self.prior(choices.features)
        scores = scores + self.fine(own, states, rows, context + 2 * self.described(entity))
        scores = scores + 8 * (self.by_person(person)[:, None] * entity).sum(2)
        if self._config.pair_evidence:
            scores = scores + 10 * self.trust[1] * (clues[:, :, 0] + 1e-3).log()
        scores = scores.masked_fill(choices.states < 0, -torch.inf)
        # Whether a span is a mention is asked first, so that sure links don't outweigh doubt.
        gone, new = first_choices.split(1, 1)
        stays = nn.functional.logsigmoid(-gone) + torch.cat([new, scores], 1).log_softmax(1)
        return torch.cat([nn.functional.logsigmoid(gone), stays], 1)
