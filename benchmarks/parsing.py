"""Accuracy and speed of a parser on a Universal Dependencies treebank.

    python benchmarks/parsing.py TREEBANK.conllu[.gz] [--parser NAME|FOLDER]

Accuracy is by word, on the treebank's own words and the parser's own tags, with punctuation, and
without relation subtypes. Speed is from raw text, once the models are loaded.
"""

import time
from pathlib import Path

import click

from hybridcoref.core.document import Document, Syntax
from hybridcoref.formats.conllu import read_conllu
from hybridcoref.formats.input_file import read_text
from hybridcoref.parsing.parser import Parser

_SENTENCES_PER_PARAGRAPH = 5


def report_accuracy(parser: Parser, treebank: str) -> None:
    # Without its multi-word token lines, a treebank has one token for each word.
    lines = [line for line in treebank.splitlines() if "-" not in line.partition("\t")[0]]
    gold: list[Syntax] = []
    found: list[Syntax] = []
    for labels in read_conllu("\n".join(lines), "treebank", "treebank"):
        document = labels.document
        gold += document.parse
        found += parser.parse(
            Document("", document.text, document.tokens, document.sentences)
        ).parse
    pairs = list(zip(gold, found, strict=True))
    right = {
        "UPOS": sum(a.upos == b.upos for a, b in pairs),
        "UAS": sum(a.head == b.head for a, b in pairs),
        "LAS": sum((a.head, a.relation) == (b.head, b.relation) for a, b in pairs),
    }
    figures = ", ".join(f"{name} {100 * count / len(pairs):.1f}" for name, count in right.items())
    click.echo(f"{len(pairs):,} words: {figures}")


def report_speed(parser: Parser, treebank: str) -> None:
    sentences = [line[9:] for line in treebank.splitlines() if line.startswith("# text = ")]
    starts = range(0, len(sentences), _SENTENCES_PER_PARAGRAPH)
    text = "\n\n".join(" ".join(sentences[at : at + _SENTENCES_PER_PARAGRAPH]) for at in starts)
    parser.parse(Document("", sentences[0]))
    start = time.perf_counter()
    tokens = len(parser.parse(Document("", text)).tokens)
    click.echo(
        f"{tokens:,} tokens from raw text: {tokens / (time.perf_counter() - start):,.0f} a second"
    )


@click.command(help=__doc__)
@click.argument("treebank", type=click.Path(exists=True, path_type=Path))
@click.option("--parser", "models", default="bundled")
def main(treebank: Path, models: str) -> None:
    parser, content = Parser(models), read_text(treebank)
    report_accuracy(parser, content)
    report_speed(parser, content)


if __name__ == "__main__":
    main()
