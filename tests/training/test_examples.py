from dataclasses import replace

import pytest
import torch

from hybridcoref.core.resolution import Quote
from hybridcoref.io import read_labelled
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.training.examples import Example, examples_of, random_excerpts, split_off_held_out
from hybridcoref.training.objectives import window_loss
from hybridcoref.training.texts import Text
from recipes.sentences.generate import generated
from tests.helpers import SAMPLE_LABELS, labelled

SPEECH = replace(
    labelled("[Anna]1 rief dem Hund zu : „ [Ich]1 komme “ ."), quotes=[Quote(6, 9, speaker=1)]
)


@pytest.mark.parametrize(
    ("size", "places"), [(1, []), (3, [0]), (10, [0, 4, 8]), (20, [0, 5, 10, 15])]
)
def test_a_fifth_is_held_out_and_three_of_ten_books(size, places):
    corpus = [labelled("[Anna]1 kam .") for _ in range(size)]
    train, held_out = split_off_held_out([corpus], hold_out=True, start=None)
    assert held_out == [corpus[place] for place in places]
    assert [each.labels for each in train] == [each for each in corpus if each not in held_out]


def test_a_corpus_is_silent_only_on_what_it_never_marks():
    (silent,) = examples_of([SPEECH])
    assert (silent.unlabelled_words, silent.has_addressees) == ({3}, False)
    fable = replace(labelled("Der [Fuchs]1 sprach zum [Raben]2 ."), quotes=[Quote(0, 1, 1, 2)])
    told, _ = examples_of([SPEECH, fable])
    assert (told.unlabelled_words, told.has_addressees) == (set(), True)


@pytest.mark.parametrize(
    "silence", [{"unlabelled_words": frozenset({3})}, {"has_addressees": False}]
)
def test_an_absent_label_is_not_learnt_as_none(tiny_encoder, silence):
    config = NeuralConfig(layers=2, frozen_layers=1, adapter_rank=2, hidden=32)
    network = TrainableNetwork(config, tiny_encoder).eval()
    with torch.no_grad():
        full, partial = (
            window_loss(network.heads, text.words, text.targets, range(len(text.words)))
            for text in (Text(Example(SPEECH, **each), network) for each in ({}, silence))
        )
    assert partial < full


def test_excerpts_keep_their_labels_and_whole_quotes():
    tale = read_labelled(SAMPLE_LABELS)[0]
    excerpts = [each.labels for each in random_excerpts([Example(tale)], share=3, seed=1)]
    assert any(each.quotes for each in excerpts)
    for each in excerpts:
        shift = tale.document.text.index(each.document.text)
        id_at = {m.start - shift: tale.entity_of[m].id for m in tale.mentions}
        assert len(each.entities) > 1
        assert all(id_at[m.start] == each.entity_of[m].id for m in each.mentions)
        marks = {
            (each.document.tokens[q.first].norm, each.document.tokens[q.last].norm)
            for q in each.quotes
        }
        assert marks <= {("„", "“")}


def test_generated_texts_are_spelt_out_and_differ():
    texts = [generated(number) for number in range(300)]
    assert len({each.document.text for each in texts}) > 295
    for each in texts:
        assert each.entities
        assert not set(each.document.text) & set("<>{}[]|/=+¶")
        assert each.document.text.count("„") == len(each.quotes)
