"""The incremental model's way through one segment, mention by mention."""

import torch
from torch import Tensor, nn

from hybridcoref.neural.features import FORMS, MentionTable
from hybridcoref.neural.heads import Window
from hybridcoref.neural.incremental import (
    CLUES,
    DISCARD,
    FIRST_ENTITY,
    NEW,
    Choices,
    IncrementalScorer,
)
from hybridcoref.neural.memory import Memory, Remembered


class Walk:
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
        self._first_choices = scorer.first_choices(window, logits)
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
        self._pair_clues = scorer.clues(window, table[_long([row for row, _ in names])])
        # Mentions of no entity in play go to one more place, which is cut off.
        owners = [memory.entity_at.get(row) for row in window_rows] + [owner for _, owner in names]
        owner_places = _long([place.get(owner, places) if owner else places for owner in owners])
        self._clues = torch.zeros(len(own), places + 1, CLUES)
        self._clues = self._clues.index_add(1, owner_places, self._pair_clues)[:, :places]

        # Both the states and the last mentions: first those of memory, then one for each step.
        lasts = _long([entity.last for entity in entities] + self.rows)
        self._features = scorer.features(own, table[lasts])
        self._states = [entity.vector for entity in entities]
        self._latest = torch.arange(places).masked_fill(torch.arange(places) >= len(entities), -1)
        self._forms = torch.zeros(places, FORMS)
        for number, entity in enumerate(entities):
            self._forms[number] = entity.forms
        self._past: list[tuple[Tensor, Tensor]] = []

    @torch.no_grad()
    def scores(self) -> Tensor:
        """[FIRST_ENTITY + entities in play]: the next mention's log probabilities."""
        step, count = len(self._past), len(self._memory.in_play)
        now, places = slice(step, step + 1), slice(max(1, count))
        states = [entity.vector for entity in self._memory.in_play] or [self._vectors[step]]
        choices = Choices(
            torch.arange(len(states))[None] - int(count == 0),
            self._features[now, self._latest[places]],
            self._clues[now, places],
            self._forms[None, places],
        )
        return self._scored(now, states, choices)[0, : FIRST_ENTITY + count]

    def all_scores(self) -> Tensor:
        """[mentions, FIRST_ENTITY + entities], at the end of the walk and with gradients."""
        places = slice(max(1, len(self._memory.in_play)))
        latest, forms = (torch.stack(column)[:, places] for column in zip(*self._past, strict=True))
        features = self._features[torch.arange(len(latest))[:, None], latest]
        choices = Choices(latest, features, self._clues[:, places], forms)
        return self._scored(slice(None), self._states, choices)

    def take(self, choice: int) -> Remembered | None:
        """Discard the next mention, let it start an entity, or let it join one."""
        step, entities = len(self._past), self._memory.in_play
        row, vector = self.rows[step], self._vectors[step]
        self._past.append((self._latest.clone(), self._forms.clone()))
        if choice == DISCARD:
            self._states.append(vector)
            return None
        place = len(entities) if choice == NEW else choice - FIRST_ENTITY
        if choice == NEW:
            entities.append(Remembered(vector, torch.zeros(FORMS), row))
        else:
            entities[place].vector = self._scorer.updated(entities[place].vector, vector)
        entity = self._memory.entity_at[row] = entities[place]
        entity.last, entity.forms = row, entity.forms + self._form[step]
        if self._names[step] >= 0:
            entity.called(self._names[step], row)
        self._latest[place], self._forms[place] = len(self._states), entity.forms
        self._states.append(entity.vector)
        self._clues[step + 1 :, place] += self._pair_clues[step + 1 :, self._offset + step]
        return entity

    def _scored(self, steps: slice, states: list[Tensor], choices: Choices) -> Tensor:
        own = self._vectors[steps], self._own.person[steps], self._first_choices[steps]
        scores: Tensor = self._scorer(*own, torch.stack(states), choices)
        return scores


def _long(values: list[int]) -> Tensor:
    return torch.tensor(values, dtype=torch.long)
