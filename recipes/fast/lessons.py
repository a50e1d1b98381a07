"""Step 1: what the full model says of unlabelled passages from the train splits' sources.

python -m recipes.fast.lessons DATA TEACHER WORK
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from hybridcoref.core.document import Document
from hybridcoref.neural.bert import Bert
from hybridcoref.neural.bundle import Bundle
from hybridcoref.neural.encoded_document import Conventions, EncodedDocument
from hybridcoref.neural.features import MentionTable
from hybridcoref.neural.network import Network
from hybridcoref.neural.precision import Precision
from hybridcoref.parsing.parser import Parser
from hybridcoref.parsing.threads import workers
from recipes.parser.corpora import source_paragraphs

# Many authors teach more than whole novels do.
_CHARACTERS, _PASSAGES_OF_A_TEXT = 6000, 7
_FEWEST_MENTIONS = 20
_LEAST_NEEDED = 0.1  # a span's probability


@dataclass(frozen=True)
class Lesson:
    states: Tensor  # [pieces, width], after the frozen layers, which the student shares
    lengths: Tensor  # [segments]
    first_pieces: Tensor  # [tokens]
    is_needed: Tensor  # [pieces]
    is_verb: Tensor  # [pieces]
    words: Tensor  # [tokens, width]
    spans: Tensor  # [2, spans]: first and last token
    mentions: Tensor  # [columns of a MentionTable, mentions]
    quotes: Tensor

    @classmethod
    @torch.no_grad()
    def of(cls, document: Document, teacher: Network) -> Self | None:
        outline, encoder = teacher.outline(document), teacher.encoder
        assert isinstance(encoder, Bert)
        states = [encoder.lower_states(segment) for segment in outline.segments]
        words = torch.cat(list(map(encoder.word_vectors, outline.segments, states))).half()
        reading = EncodedDocument(outline, words, teacher, Conventions())
        table = outline.table(reading.spans_above(teacher.config.candidate_threshold))
        if len(table) < _FEWEST_MENTIONS:
            return None
        lengths = torch.tensor([len(each) for each in states])
        starts = zip(lengths.cumsum(0) - lengths, outline.segments, strict=True)
        first_pieces = torch.cat([at + torch.tensor(each.first_pieces) for at, each in starts])
        likely = [span for span, p in reading.proposals.items() if p > _LEAST_NEEDED]
        is_needed = torch.zeros(int(lengths.sum()), dtype=torch.bool)
        is_needed[first_pieces[[index for span in likely for index in span.indices]]] = True
        is_needed[first_pieces[outline.quote_table[:, :2]]] = True
        # Attention rests on a segment's two ends when it has nothing to find.
        is_needed[lengths.cumsum(0) - lengths] = is_needed[lengths.cumsum(0) - 1] = True
        verbs = [at for at, word in enumerate(document.parse) if word.upos in ("VERB", "AUX")]
        is_verb = torch.zeros_like(is_needed).index_fill(0, first_pieces[verbs], True)
        return cls(
            *(torch.cat(states).half(), lengths, first_pieces, is_needed, is_verb, words),
            torch.stack(teacher.heads.proposer.spans_within(range(len(words)), outline.sentence)),
            torch.stack(list(vars(table).values())),
            outline.quote_table,
        )

    @classmethod
    def read(cls, file: Path) -> Self:
        return cls(**load_file(file))

    @property
    def table(self) -> MentionTable:
        return MentionTable(*self.mentions)


def write_lessons(data: Path, teacher_folder: Path, work: Path) -> None:
    teacher, parser = (
        Bundle.open(teacher_folder).load(None, Precision.chosen("auto", "cpu")),
        Parser(),
    )
    passages = [
        parser.parse(Document("passage", text))
        for paragraphs in source_paragraphs(data)
        for text in islice(_cut(paragraphs), _PASSAGES_OF_A_TEXT)
    ]
    print(
        len(passages), "passages,", sum(len(each.tokens) for each in passages), "tokens", flush=True
    )
    work.mkdir(parents=True, exist_ok=True)
    with workers() as pool:
        for number, lesson in enumerate(pool.map(lambda each: Lesson.of(each, teacher), passages)):
            if lesson:
                save_file(vars(lesson), work / f"{number}.safetensors")


def _cut(paragraphs: list[str]) -> Iterator[str]:
    text = ""
    for paragraph in paragraphs:
        if text and len(text) + len(paragraph) > _CHARACTERS:
            yield text
            text = ""
        text += paragraph + "\n\n"
    yield text


if __name__ == "__main__":
    write_lessons(*map(Path, sys.argv[1:]))
