"""A labelled document without its words, and the way back to it from the published text.

Offsets count the characters of a source that are not white space, since the sources wrap and indent
their lines, and break pages in the middle of a sentence.
"""

from dataclasses import dataclass, field
from itertools import islice
from xml.etree import ElementTree

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.formats.token_files import DocumentAssembler
from hybridcoref.german.naming import named_entities

_TEI_TEXT = "{http://www.tei-c.org/ns/1.0}text"


def characters_of(source: bytes, file: str) -> str:
    """What the offsets count: the text of a plain or TEI file, without white space."""
    if (name := file.removesuffix(".gz")).endswith(".txt"):
        # Project Gutenberg names a file in Latin-1 so.
        text = source.decode("latin-1" if name.endswith("-8.txt") else "utf-8")
    else:
        parts = ElementTree.fromstring(source).iterfind(_TEI_TEXT)
        text = "".join(piece for part in parts for piece in part.itertext())
    return "".join(text.split())


@dataclass(frozen=True)
class Offsets:
    """Mentions and quotes are given by their first and last token, and entities count from 1."""

    name: str
    # Each has its offset and, sentence by sentence, the lengths of its tokens.
    paragraphs: list[tuple[int, list[list[int]]]]
    # The tokens that no space follows.
    clinging: list[int]
    entities: list[list[tuple[int, int]]]
    # With the speaker and the addressee.
    quotes: list[tuple[int, int, int | None, int | None]]
    # Start and end of what a paragraph leaves out of its source, such as marks for emphasis.
    omitted: list[tuple[int, int]] = field(default_factory=list)

    def applied_to(self, characters: str) -> Resolution:
        document = self._document(characters)
        groups = ([Mention(document, *span) for span in spans] for spans in self.entities)
        return Resolution(document, named_entities(groups), [Quote(*row) for row in self.quotes])

    def _document(self, characters: str) -> Document:
        text, clinging = DocumentAssembler(), set(self.clinging)
        omitted = {at for start, end in self.omitted for at in range(start, end)}
        for offset, sentences in self.paragraphs:
            letters = (characters[at] for at in range(offset, len(characters)) if at not in omitted)
            for number, lengths in enumerate(sentences):
                text.start_sentence(new_paragraph=number == 0)
                for length in lengths:
                    text.add("".join(islice(letters, length)), len(text) not in clinging)
        return text.document(self.name)
