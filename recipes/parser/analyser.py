"""Step 3: train tagger, lemmatiser and parser on the silver text and the treebanks.

    python -m recipes.parser.analyser WORK [pos|lemma|depparse]...

Stanza's own loops train until a plateau, which takes hours on a CPU. This one drives Stanza's
trainers for a fixed number of steps, with a learning rate that falls to zero.
"""

import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stanza.models import lemmatizer, parser, tagger
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
from stanza.models.common.vocab import VOCAB_PREFIX_SIZE
from stanza.models.depparse.data import DataLoader as ParserBatches
from stanza.models.depparse.trainer import GraphTrainer
from stanza.models.lemma.data import DataLoader as LemmaBatches
from stanza.models.lemma.trainer import Trainer as LemmaTrainer
from stanza.models.pos.data import Dataset as TaggerData
from stanza.models.pos.trainer import Trainer as TaggerTrainer
from stanza.utils.conll import CoNLL

from recipes.parser.corpora import FORM, LEMMA, UPOS, Sentence, as_conllu, read_sentences
from recipes.parser.packing import pack

_SHARED = (
    "--shorthand de_hybridcoref --lang de --device cpu --optim adam --beta2 0.98 --word_emb_dim 32 "
    "--word_cutoff 4 --transformed_dim 64 --num_layers 2 --no_bert_model --augment_nopunct 0.05 "
)
_TAGGER = _SHARED + (
    "--hidden_dim 96 --char_emb_dim 24 --char_hidden_dim 48 --deep_biaff_hidden_dim 192 "
    "--share_hid --dropout 0.1 --word_dropout 0.02"
)
_PARSER = _SHARED + (
    "--hidden_dim 128 --no_char --tag_emb_dim 40 --no_ufeats --deep_biaff_hidden_dim 64 "
    "--no_use_arc_embedding --no_distance --dropout 0.15 --word_dropout 0.03 --weight_decay 0"
)
_STEPS = {"pos": 3600, "depparse": 4200}
_WORDS_PER_STEP = 500
_LEARNING_RATE = 5e-3
_SHARD_SENTENCES = 2000
_VOCABULARY_SENTENCES = 12_000


def stanza_document(sentences: list[Sentence]) -> Any:
    return CoNLL.conll2doc(input_str=as_conllu(sentences))


def endless(sentences: list[Sentence], batches_of: Callable[[Any], list[Any]]) -> Iterator[Any]:
    """Batches, shard by shard, since Stanza's documents are too heavy to hold all at once."""
    while True:
        random.shuffle(sentences)
        for at in range(0, len(sentences), _SHARD_SENTENCES):
            batches = batches_of(stanza_document(sentences[at : at + _SHARD_SENTENCES]))
            yield from random.sample(batches, len(batches))


def fit(
    trainer: Any, optimizers: Any, gold: Iterator[Any], silver: Iterator[Any], steps: int
) -> None:
    for step in range(steps):
        for optimizer in optimizers.values():
            for group in optimizer.param_groups:
                group["lr"] = _LEARNING_RATE * min((step + 1) / 50, 1 - step / steps)
        # The treebanks have the last word, for the converted trees are only close to UD.
        gold_share = 0.12 if step < 0.8 * steps else 0.4
        loss = trainer.update(next(gold if random.random() < gold_share else silver))
        if step % 200 == 0:
            print(f"step {step} of {steps}: loss {loss}", flush=True)


def train_tagger(gold: list[Sentence], silver: list[Sentence], pretrain: Any) -> Any:
    args = tagger.parse_args(_TAGGER.split())
    vocab = TaggerData.init_vocab([stanza_document(gold + silver[:_VOCABULARY_SENTENCES])], args)

    def batches_of(document: Any) -> list[Any]:
        data = TaggerData(document, args, pretrain, vocab=vocab)
        groups: list[list[int]] = [[]]
        for index in sorted(range(len(data)), key=lambda index: len(data.data[index].text)):
            if len(groups[-1]) * len(data.data[index].text) > _WORDS_PER_STEP:
                groups.append([])
            groups[-1].append(index)
        return list(data.to_loader(batch_sampler=groups))

    trainer = TaggerTrainer(args=args, vocab=vocab, pretrain=pretrain, device="cpu")
    batches = endless(gold, batches_of), endless(silver, batches_of)
    fit(trainer, trainer.optimizers, *batches, _STEPS["pos"])
    return trainer


def train_parser(gold: list[Sentence], silver: list[Sentence], pretrain: Any) -> Any:
    args = parser.parse_args(_PARSER.split())
    sample = stanza_document(gold + silver[:_VOCABULARY_SENTENCES])
    vocab = ParserBatches(sample, _WORDS_PER_STEP, args, pretrain).vocab

    def batches_of(document: Any) -> list[Any]:
        return list(ParserBatches(document, _WORDS_PER_STEP, args, pretrain, vocab=vocab))

    trainer = GraphTrainer(args=args, vocab=vocab, pretrain=pretrain, device="cpu")
    batches = endless(gold, batches_of), endless(silver, batches_of)
    fit(trainer, trainer.optimizer, *batches, _STEPS["depparse"])
    return trainer


def train_lemmatiser(gold: list[Sentence], silver: list[Sentence], _: Any) -> Any:
    """A dictionary. An unknown word is its own lemma, which suits names."""
    args = lemmatizer.parse_args(["--dict_only", "--device", "cpu"])
    vocab = LemmaBatches(stanza_document(gold), args["batch_size"], args).vocab
    trainer = LemmaTrainer(args=args, vocab=vocab, device="cpu")
    trainer.train_dict(
        [(row[FORM], row[UPOS], row[LEMMA]) for words in gold + silver for row in words]
    )
    return trainer


def write_pretrain(work: Path) -> Any:
    stored = np.load(work / "vectors.npz")
    vectors = torch.from_numpy(stored["vectors"]).float()
    special = torch.zeros(VOCAB_PREFIX_SIZE, vectors.shape[1])
    vocab = PretrainedWordVocab(stored["words"].tolist())
    pretrain = Pretrain(vocab=vocab, emb=torch.cat([special, vectors]))
    pretrain.save(str(work / "parser/pretrain.pt"))
    return pretrain


def main(work: Path, chosen: list[str]) -> None:
    recipes = {"pos": train_tagger, "lemma": train_lemmatiser, "depparse": train_parser}
    pretrain = write_pretrain(work)
    for name in chosen or recipes:
        random.seed(1)
        torch.manual_seed(1)
        gold, silver = read_sentences(work / "gold.conllu"), read_sentences(work / "silver.conllu")
        random.shuffle(silver)
        recipes[name](gold, silver, pretrain).save(str(work / f"{name}.pt"))
        pack(work / f"{name}.pt", work / "parser")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
