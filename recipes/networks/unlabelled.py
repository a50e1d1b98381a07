"""Passages of the train splits' sources, for a teacher to label. The parser marks their verbs.

python -m recipes.networks.unlabelled DATA OUTPUT.jsonl.xz
"""

import json
import lzma
import sys
from collections.abc import Iterator
from itertools import accumulate
from math import ceil
from pathlib import Path

from hybridcoref.core.document import Document, Token, ranges_between
from hybridcoref.parsing.parser import Parser
from recipes.parser.corpora import source_paragraphs

# Many authors teach more than whole novels do.
_CHARACTERS, _PASSAGES_OF_A_TEXT = 14_000, 22
# These novels have a chapter in a dev or test split of another corpus.
_IN_OTHER_SPLITS = {f"eltec-deu{number:03}" for number in (2, 10, 13, 40, 82)}


def write_passages(data: Path, output: Path) -> None:
    parser = Parser()
    with lzma.open(output, "wt", encoding="utf-8") as file:
        for paragraphs in source_paragraphs(data, _IN_OTHER_SPLITS):
            texts = list(_cut(paragraphs))
            for text in texts[:: ceil(len(texts) / _PASSAGES_OF_A_TEXT)]:
                passage = parser.parse(Document("passage", text))
                tags = [word.upos for word in passage.parse]
                stored = {
                    "words": [token.text for token in passage.tokens],
                    "norms": {t.text: t.norm for t in passage.tokens if t.text != t.norm},
                    "gaps": "".join(
                        str(int(passage.text[token.end].isspace())) for token in passage.tokens
                    ),
                    "sentences": [each.start for each in passage.sentences],
                    "paragraphs": [each.start for each in passage.paragraphs],
                    "verbs": "".join(str(int(tag in ("VERB", "AUX"))) for tag in tags),
                }
                print(json.dumps(stored, ensure_ascii=False), file=file)


def read_passages(path: Path) -> Iterator[tuple[Document, list[bool]]]:
    """Each passage, and for each of its tokens whether it is a verb."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for stored in map(json.loads, file):
            words, norms = stored["words"], stored["norms"]
            spaced = [w + " " * int(gap) for w, gap in zip(words, stored["gaps"], strict=True)]
            starts = accumulate(map(len, spaced), initial=0)
            tokens = [
                Token(word, start, start + len(word), norms.get(word, word))
                for word, start in zip(words, starts, strict=False)
            ]
            sentences = ranges_between(stored["sentences"], len(words))
            paragraphs = ranges_between(stored["paragraphs"], len(words))
            verbs = [flag == "1" for flag in stored["verbs"]]
            yield Document("passage", "".join(spaced), tokens, sentences, paragraphs), verbs


def _cut(paragraphs: list[str]) -> Iterator[str]:
    text = ""
    for paragraph in paragraphs:
        if text and len(text) + len(paragraph) > _CHARACTERS:
            yield text
            text = ""
        text += paragraph + "\n\n"
    yield text


if __name__ == "__main__":
    write_passages(*map(Path, sys.argv[1:]))
