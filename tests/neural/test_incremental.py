from dataclasses import replace

import pytest
import torch

from hybridcoref.io import read_labelled
from hybridcoref.neural.incremental import (
    DISCARD,
    FIRST_ENTITY,
    EntityState,
    Memory,
)
from hybridcoref.neural.network import Bundle
from hybridcoref.pipeline.driver import Analysis
from tests.helpers import SAMPLE_LABELS, labelled


def remembered(last, name=None):
    entity = EntityState(torch.zeros(1), torch.zeros(1), last)
    if name is not None:
        entity.called(name, last)
    return entity


def test_only_the_latest_entities_stay_in_play_and_a_name_brings_one_back():
    memory = Memory(capacity=2)
    named, nameless, *latest = memory.in_play = [remembered(0, name=7), *map(remembered, (1, 2, 3))]
    memory.turn_to(names=[8], rows=[])
    assert set(memory.in_play) == set(latest)
    memory.turn_to(names=[7], rows=[])
    assert set(memory.in_play) == {named, *latest}
    assert nameless not in memory.in_play


def test_a_common_noun_brings_back_a_bounded_number():
    memory = Memory(capacity=1)
    chief, *others = [remembered(row, name=7) for row in range(50)]
    chief.called(7, 0)
    memory.in_play = [chief, *others, remembered(99)]
    memory.turn_to(names=[7], rows=[])
    assert len(memory.in_play) == 4
    assert {chief, others[-1]} <= set(memory.in_play)


@torch.no_grad()
def test_training_scores_the_choices_as_resolving_does(tiny_model):
    network = Bundle.open(tiny_model).load()
    labels = read_labelled(SAMPLE_LABELS)[0]
    outline = network.outline(labels.document)
    words, table = torch.randn(len(labels.document.tokens), 32), outline.table(labels.mentions)
    memory = Memory(capacity=2)
    for segment in outline.segments:
        rows = table.rows_within(segment.tokens)
        window = network.heads(words, table, outline.quote_table, rows, True)
        decoder = network.decoder(words, memory, table, window, True)
        one_by_one = []
        for row in rows:
            one_by_one.append(decoder.scores())
            decoder.take(row % len(one_by_one[-1]))
        for step, at_once in zip(one_by_one, decoder.all_scores(), strict=True):
            assert torch.allclose(step, at_once[: len(step)], atol=1e-3)
            assert at_once[len(step) :].isneginf().all()
            assert step[DISCARD].isfinite()
    assert len(one_by_one[-1]) > FIRST_ENTITY + 1


def test_the_gate_mixes_entity_and_mention(tiny_model):
    scorer = Bundle.open(tiny_model).load().incremental
    mixed = scorer.updated(torch.ones(32), torch.zeros(32))
    assert 0 < mixed.min() == mixed.max() < 1


@pytest.mark.parametrize("system", ["c2f", "incremental"])
def test_a_name_holds_across_a_long_absence(parts, monkeypatch, system):
    network = parts.models.network
    narrow = replace(network.config, lookback_mentions=20, entities_in_play=2)
    monkeypatch.setattr(network, "config", narrow)
    monkeypatch.setattr(network.heads, "_config", narrow)
    others = "Der [Bauer]2 rief [seine]2 [Frau]3 , und [sie]3 schickte den [Knecht]4 aufs Feld . "
    labels = labelled(
        "[Ottilie]1 nahm [ihren]1 Korb und ging fort . "
        + others * 70
        + "Am Abend kam [Ottilie]1 mit [ihrem]1 Korb zurück ."
    )
    result = Analysis(parts, labels.document).resolve(system, labels.mentions)
    assert result.entity_of[labels.mentions[0]] is result.entity_of[labels.mentions[-2]]
