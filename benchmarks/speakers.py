"""How well a system finds speech and its speakers.

python benchmarks/speakers.py labelled CORPUS [--domain NAME] [--system NAME]
python benchmarks/speakers.py redewiedergabe FOLDER [--system NAME]
"""

import csv
from collections import Counter, defaultdict
from pathlib import Path

import click

from hybridcoref.core.resolution import Quote, Resolution
from hybridcoref.formats.input_file import read_text
from hybridcoref.formats.token_files import DocumentAssembler
from hybridcoref.io import read_labelled
from hybridcoref.pipeline.api import Pipeline

_corpus = click.argument("corpus", type=click.Path(exists=True, path_type=Path))
_system = click.option("--system", default="sieves", show_default=True)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@_corpus
@_system
@click.option("--domain")
def labelled(corpus: Path, system: str, domain: str | None) -> None:
    """End to end. A speaker is right if most of its entity's mentions are the labelled one's."""
    pipeline, right, total = Pipeline(domain, system=system), 0, 0
    for labels in read_labelled(corpus):
        result = pipeline.resolve(labels.document)
        mostly: dict[int | None, int] = {}
        for entity in result.entities:
            ids = Counter(labels.entity_of[m].id for m in entity.mentions if m in labels.entity_of)
            for labelled_id, count in ids.items():
                if 2 * count > len(entity.mentions):
                    mostly[entity.id] = labelled_id
        found = {_start(labels, q): mostly.get(q.speaker) for q in result.direct_quotes}
        known = [quote for quote in labels.quotes if quote.speaker]
        right += sum(found.get(_start(labels, quote)) == quote.speaker for quote in known)
        total += len(known)
    click.echo(f"right speaker: {100 * right / total:.1f}% of {total} quotes")


def _start(labels: Resolution, quote: Quote) -> int:
    """Our quotes include a dash that opens them, and DROC's do not."""
    return quote.first + (labels.document.tokens[quote.first].norm in ("–", "-", "--"))


@main.command()
@_corpus
@_system
def redewiedergabe(corpus: Path, system: str) -> None:
    """Direct speech by token. A speaker is right if its entity overlaps the speaker's span."""
    pipeline = Pipeline(system=system)
    tally: Counter[str] = Counter()
    for file in sorted(corpus.iterdir()):
        lines = read_text(file).splitlines()
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
        rows = [row for row in rows if row["tok"].strip() and row["tok"] != "EOF"]
        text = DocumentAssembler()
        for row in rows:
            if row["sentstart"] == "yes":
                text.start_sentence()
            text.add(row["tok"])
        tally += _compare(pipeline.resolve(text.document(file.name)), rows)
    precision, recall = (100 * tally["both"] / tally[side] for side in ("found", "labelled"))
    f1 = 2 * precision * recall / (precision + recall)
    click.echo(
        f"tokens of direct speech: precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f}"
    )
    click.echo(
        f"right speaker: {100 * tally['right'] / tally['named']:.1f}% of {tally['named']} quotes"
    )


def _compare(result: Resolution, rows: list[dict[str, str]]) -> Counter[str]:
    quotes: dict[str, set[int]] = defaultdict(set)
    speakers: dict[str, set[int]] = defaultdict(set)
    for index, row in enumerate(rows):
        # `direct.speech.5` is a token of quote 5, and `speaker.5_6` names the speaker of 5 and 6.
        for label in row["stwr"].split("|"):
            if label.startswith("direct."):
                quotes[label.split(".")[2]].add(index)
        for label in row["speaker"].split("|"):
            for number in label.partition(".")[2].split("_"):
                speakers[number].add(index)
    spans = {quote: set(range(quote.first, quote.last + 1)) for quote in result.direct_quotes}
    found, labelled = ({at for span in side.values() for at in span} for side in (spans, quotes))
    tally = Counter(found=len(found), labelled=len(labelled), both=len(found & labelled))
    covered = {e.id: {at for m in e.mentions for at in m.indices} for e in result.entities}
    for number, tokens in quotes.items():
        if number in speakers:
            overlap = {q: len(tokens & span) / len(tokens | span) for q, span in spans.items()}
            best = max(overlap, key=overlap.__getitem__, default=None)
            speaker = best.speaker if best and overlap[best] else None
            tally.update(named=1, right=int(bool(speaker and covered[speaker] & speakers[number])))
    return tally


if __name__ == "__main__":
    main()
