"""The incremental model's layers (Xia et al. 2020; Schröder, Hatzel and Biemann 2021)."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hybridcoref.neural.antecedents import PairScorer
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import FORMS, HEADING, ICH, NO_SPEAKER, PERSONS, MentionTable
from hybridcoref.neural.heads import Window
from hybridcoref.neural.relations import STRING_RELATIONS, string_relation

DISCARD, NEW, FIRST_ENTITY = range(3)
ROLES = 4
CLUES = 1 + ROLES + STRING_RELATIONS + 8


@dataclass(frozen=True)
class Choices:
    """For some mentions, the entities that each could join as they stood at that moment."""

    absent: Tensor  # [mentions, entities]: where there is none yet
    profiles: Tensor  # [mentions, entities, ...]
    features: Tensor  # [mentions, entities, features]: of the pair with the entity's last mention
    clues: Tensor  # [mentions, entities, CLUES]: summed over the entity's mentions and names
    forms: Tensor  # [mentions, entities, FORMS]


class Asking(NamedTuple):
    """All that the scores need of the mentions alone, each [mentions, ...]."""

    keys: Tensor
    anaphors: Tensor
    by_person: Tensor
    going: Tensor  # the log probability of `DISCARD`
    staying: Tensor
    new: Tensor


class IncrementalScorer(PairScorer):
    """Starts from the coarse-to-fine pair layers, with an entity in the antecedent's place."""

    def __init__(self, config: NeuralConfig) -> None:
        super().__init__(config)
        hidden, pair = config.hidden, config.hidden // 2
        self.config = config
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

    def clues(self, window: Window) -> Tensor:
        """[anaphors, mentions, CLUES]: what each earlier mention says for its entity."""
        own = window.table[window.anaphors]
        scores = window.antecedents
        probability = torch.zeros(len(own), len(window.table))
        if self.config.pair_evidence:
            probability.scatter_(1, scores.candidates, scores.fine.softmax(1)[:, 1:])
        plain = self._plain_clues(own[:, None], window.table)
        return torch.cat([probability[:, :, None], window.roles, plain], 2)

    def name_clues(self, own: MentionTable, names: MentionTable) -> Tensor:
        """The same for names from before the window, of which the heads say nothing."""
        return nn.functional.pad(self._plain_clues(own[:, None], names), (1 + ROLES, 0))

    def _plain_clues(self, later: MentionTable, earlier: MentionTable) -> Tensor:
        speaks = (earlier.speaker != NO_SPEAKER) & self.config.same_speaker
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
        relation, names = string_relation(later, earlier), later.is_nominal & earlier.is_nominal
        strings = [names & (relation == level) for level in range(STRING_RELATIONS)]
        return torch.stack([*strings, *clues]).float().permute(1, 2, 0)

    def asking(self, window: Window, logits: Tensor | None) -> Asking:
        """Only spans with a proposal's `logits` can be discarded."""
        own = self.dropout(window.vectors[window.anaphors])
        new = self.new(own)
        if self.config.pair_evidence:
            believed = window.antecedents.fine.softmax(1)[:, :1]
            new = new + 10 * self.trust[0] * (believed + 1e-3).log()
        if logits is None or not self.config.discard:
            gone = torch.full_like(new, -torch.inf)
        else:
            doubt = -logits[:, None]
            gone = doubt + self.no_mention(torch.cat([own, 10 * doubt], 1))
        own = self.dropout(window.vectors[window.anaphors])
        return Asking(
            self.bilinear(own) / own.shape[1] ** 0.5,
            self.anaphor(own),
            8 * self.by_person(window.table.person[window.anaphors, None]),
            nn.functional.logsigmoid(gone),
            nn.functional.logsigmoid(-gone),
            new,
        )

    def profiles(self, states: Tensor) -> Tensor:
        """[states, ...]: all that the scores need of the entities' vectors alone."""
        states = self.dropout(states)
        return torch.cat([states, self.antecedent(states)], -1)

    def forward(self, asking: Asking, choices: Choices) -> Tensor:
        """[mentions, FIRST_ENTITY + entities]: log probabilities."""
        clues, hidden = choices.clues, self.config.hidden
        size = choices.forms.sum(2, keepdim=True).clamp(min=1)
        capped = clues.clamp(max=1)
        described = [capped, clues.log1p() / 2]
        described += [choices.forms / size, choices.forms.clamp(max=1), size.log() / 3]
        entity = torch.cat(described, 2)
        context = self.context(choices.features, capped[:, :, 1 : 1 + ROLES])
        context = context.add(self.described(entity), alpha=2)
        states, projected = choices.profiles.tensor_split([hidden], 2)
        scores = (asking.keys[:, None] * states).sum(2) + (asking.by_person * entity).sum(2)
        scores = scores + self.prior(choices.features)
        scores = scores + self.paired(asking.anaphors, projected, context)
        if self.config.pair_evidence:
            scores = scores.addcmul(self.trust[1], (clues[:, :, 0] + 1e-3).log(), value=10)
        scores = scores.masked_fill(choices.absent, -torch.inf)
        # Whether a span is a mention is asked first, so that sure links don't outweigh doubt.
        stays = asking.staying + torch.cat([asking.new, scores], 1).log_softmax(1)
        return torch.cat([asking.going, stays], 1)
