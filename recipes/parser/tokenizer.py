"""Step 1: train the tokenizer, and cut the silver text into sentences with it.

python -m recipes.parser.tokenizer DATA WORK
"""

import json
import random
import sys
from pathlib import Path

from stanza.models import tokenizer

from hybridcoref.core.document import Document
from hybridcoref.formats.conllu import read_conllu
from hybridcoref.german.function_words import expand_contraction
from hybridcoref.parsing.parser import Parser
from hybridcoref.text.marks import normalise_marks
from recipes.parser import corpora
from recipes.parser.packing import pack

_OPTIONS = (
    "--shorthand de_hybridcoref --lang de --no_use_mwt --emb_dim 24 --hidden_dim 40 "
    "--max_seqlen 400 "
    "--batch_size 12 --steps 1500 --eval_steps 250 --report_steps 250 --lr0 0.008 --anneal 0.5 "
    "--anneal_after 0 --dropout 0.05 --unit_dropout 0.03 --feat_unit_dropout 0 --feat_dropout 0 "
    "--sent_drop_prob 0.02 --last_char_drop_prob 0.02 --split_mwt_prob 0 --device cpu"
)
_CHARACTERS_PER_TEXT = 65_000
_LONGEST_SILVER_SENTENCE = 70


def write_labels(documents: list[Document], stem: Path) -> None:
    """Stanza's format: a digit for each character, 1 at a token's end and 2 at a sentence's."""
    texts, labels = [], []
    for document in documents:
        text = normalise_marks(document.text).replace("—", "–")
        digits = ["0"] * len(text)
        for sentence in document.sentences:
            for index in sentence:
                digits[document.tokens[index].end - 1] = "2" if index == sentence[-1] else "1"
        for paragraph in document.paragraphs:
            start, end = document.tokens[paragraph[0]].start, document.tokens[paragraph[-1]].end
            texts.append(text[start:end])
            labels.append("".join(digits[start:end]))
    stem.with_suffix(".txt").write_text("\n\n".join(texts), encoding="utf-8")
    stem.with_suffix(".labels").write_text("\n\n".join(labels), encoding="utf-8")


def train_tokenizer(data: Path, work: Path) -> None:
    treebanks = dict(zip(("train", "dev"), corpora.treebank_blocks(data), strict=True))
    arguments = [*_OPTIONS.split(), "--save_dir", str(work), "--save_name", "tokenize.pt"]
    for split, blocks in treebanks.items():
        files = sorted([*data.glob(f"grimm/{split}/*"), *data.glob(f"novels/{split}/*")])
        contents = [*(file.read_text(encoding="utf-8") for file in files), "\n\n".join(blocks)]
        labels = [item for content in contents for item in read_conllu(content, split, split)]
        write_labels([item.document for item in labels], work / split)
        prefix = "--dev_" if split == "dev" else "--"
        arguments += [f"{prefix}txt_file", str(work / f"{split}.txt")]
        arguments += [f"{prefix}label_file", str(work / f"{split}.labels")]
    (work / "mwt.json").write_text("[]")
    tokenizer.main([*arguments, "--mwt_json_file", str(work / "mwt.json")])
    pack(work / "tokenize.pt", work / "parser")


def write_sentences(data: Path, work: Path) -> None:
    """A like share of every source, so that no long novel outweighs the rest."""
    parser, generator = Parser(work / "parser"), random.Random(1)
    sentences = []
    for paragraphs in corpora.source_paragraphs(data):
        generator.shuffle(paragraphs)
        document = parser.tokenise(Document("", "\n\n".join(paragraphs)[:_CHARACTERS_PER_TEXT]))
        sentences += [
            [word for index in sentence for word in expand_contraction(document.tokens[index].norm)]
            for sentence in document.sentences[:-1]
            if len(sentence) <= _LONGEST_SILVER_SENTENCE
        ]
    (work / "sentences.json").write_text(json.dumps(sentences), encoding="utf-8")


if __name__ == "__main__":
    data_folder, work_folder = map(Path, sys.argv[1:])
    work_folder.mkdir(parents=True, exist_ok=True)
    train_tokenizer(data_folder, work_folder)
    write_sentences(data_folder, work_folder)
