"""The bundled Stanza networks, straight from their files.

Stanza's pipeline gives each network an optimiser, for which PyTorch imports its compiler. That
takes longer than parsing a tale. They stay on the CPU: they are done before a GPU has their input.
"""

from pathlib import Path
from typing import Any

import torch
from stanza.models.common.pretrain import Pretrain
from stanza.models.depparse.model import GraphParser
from stanza.models.lemma.trainer import Trainer as Lemmatiser
from stanza.models.pos.model import Tagger
from stanza.models.pos.tag_columns import tag_columns_from_config
from stanza.models.pos.vocab import MultiVocab
from stanza.models.tokenization.model import Tokenizer
from stanza.models.tokenization.vocab import Vocab

from hybridcoref.parsing.running import CompactAnalyser
from hybridcoref.parsing.tokenising import CompactTokenizer


def tokenizer_in(folder: Path) -> CompactTokenizer:
    config, vocab, weights = _stored(folder / "tokenize.pt")
    sizes = (config[key] for key in ("vocab_size", "emb_dim", "hidden_dim"))
    model = Tokenizer(config, *sizes, dropout=0, feat_dropout=0)
    model.load_state_dict(weights)
    return CompactTokenizer(model.eval(), Vocab.load_state_dict(vocab))


def analyser_in(folder: Path) -> CompactAnalyser:
    vectors = Pretrain(str(folder / "pretrain.pt"))
    config, vocab, weights = _stored(folder / "pos.pt")
    config["tag_columns"] = tag_columns_from_config(config.get("tag_columns"))
    tagger = Tagger(config, MultiVocab.load_state_dict(vocab), vectors.emb, config["share_hid"])
    tagger.load_state_dict(weights, strict=False)  # the files leave out the vectors that they share
    config, vocab, weights = _stored(folder / "depparse.pt")
    parser = GraphParser(config, MultiVocab.load_state_dict(vocab), vectors.emb)
    parser.load_params(weights)
    lemmatiser = Lemmatiser(model_file=str(folder / "lemma.pt"))
    return CompactAnalyser(vectors.vocab, tagger.eval(), lemmatiser, parser.eval())


def _stored(file: Path) -> tuple[Any, Any, Any]:
    checkpoint = torch.load(file, "cpu", weights_only=True)
    return checkpoint["config"], checkpoint["vocab"], checkpoint["model"]
