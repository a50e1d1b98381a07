"""The time of many texts of three sentences, against that of the same words in ten long texts.

python benchmarks/short_texts.py CORPUS [--texts 1000] [--domain NAME] [--system NAME]
"""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from hybridcoref.core.choices import HYBRID, SYSTEMS
from hybridcoref.io import read_labelled
from hybridcoref.pipeline.api import Pipeline

_SENTENCES, _LONG_TEXTS = 3, 10


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--texts", "count", default=1000, show_default=True)
@click.option("--domain", default="news", show_default=True)
@click.option("--system", type=click.Choice(SYSTEMS), default=HYBRID, show_default=True)
@click.option("--batch-size", default=128, show_default=True)
def main(corpus: Path, count: int, domain: str, system: str, batch_size: int) -> None:
    short = list(islice(_excerpts(corpus), count))
    pipeline = Pipeline(domain, system=system, cache=False)
    list(pipeline.resolve_many(short[:2]))  # loads the models
    seconds = {"short": 0.0, "long": 0.0}
    step = -(-len(short) // _LONG_TEXTS)
    # In turns, so that other load on the machine strikes both alike.
    for start in range(0, len(short), step):
        part = short[start : start + step]
        for kind, texts in (("short", part), ("long", ["\n\n".join(part)])):
            before = time.process_time()
            list(pipeline.resolve_many(texts, batch_size=batch_size))
            seconds[kind] += time.process_time() - before
    words = sum(len(text.split()) for text in short)
    click.echo(
        f"{words} words: {seconds['short']:.1f} s of CPU time as {len(short)} texts, "
        f"{seconds['long']:.1f} s as {_LONG_TEXTS}; ratio {seconds['short'] / seconds['long']:.2f}"
    )


def _excerpts(corpus: Path) -> Iterator[str]:
    for labels in read_labelled(corpus):
        text, tokens, sentences = (
            labels.document.text,
            labels.document.tokens,
            labels.document.sentences,
        )
        for first, last in zip(
            sentences[::_SENTENCES], sentences[_SENTENCES - 1 :: _SENTENCES], strict=False
        ):
            yield " ".join(text[tokens[first.start].start : tokens[last[-1]].end].split())


if __name__ == "__main__":
    main()
