"""Documents from ready tokens, as column files and Stanza give them, and tokens as written words.

Stanza is not imported.
"""

import logging
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple, Protocol, runtime_checkable

from hybridcoref.core.document import (
    Document,
    Syntax,
    Token,
    collapse_words,
    parse_features,
    ranges_between,
)
from hybridcoref.core.errors import check_length
from hybridcoref.core.resolution import Resolution
from hybridcoref.german.spelling import on_one_line
from hybridcoref.text.tokens import segment_by_rule, tokens_at

logger = logging.getLogger(__name__)

_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)
_RELATIONS = frozenset(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse"
    " dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis"
    " punct reparandum root vocative xcomp".split()
)


def speaker_label(name: object) -> str | None:
    """A speaker as a file gives it. Files fill the place of none with a dash or an underscore."""
    label = "" if name is None else " ".join(str(name).split())
    return None if label in ("", "-", "_") else label


class DocumentAssembler:
    """Where a file marks no paragraph, a sentence of a new speaker opens one."""

    def __init__(self) -> None:
        self._words: list[tuple[str, bool]] = []
        self._speakers: list[str | None] = []
        self._sentence_starts: list[int] = []
        self._paragraph_starts: list[int] = []

    def __len__(self) -> int:
        return len(self._words)

    def start_sentence(self, new_paragraph: bool = False) -> None:
        self._sentence_starts.append(len(self))
        if new_paragraph:
            self._paragraph_starts.append(len(self))

    def add(self, word: str, space_after: bool = True, speaker: str | None = None) -> None:
        self._words.append((word, space_after))
        self._speakers.append(speaker)

    def document(self, name: str) -> Document:
        paragraph_starts = set(self._paragraph_starts or self._turn_starts())
        pieces, spans, offset, separator = [], [], 0, ""
        for index, (word, space_after) in enumerate(self._words):
            if index and index in paragraph_starts:
                separator = "\n\n"
            pieces += [separator, word]
            offset += len(separator) + len(word)
            spans.append((offset - len(word), offset))
            separator = " " if space_after else ""
        text = "".join(pieces)
        return Document(
            name,
            text,
            tokens_at(text, spans),
            ranges_between(self._sentence_starts, len(self)),
            ranges_between(sorted(paragraph_starts), len(self)),
            speakers=self._speakers if any(self._speakers) else (),
        )

    def _turn_starts(self) -> list[int]:
        starts = (at for at in self._sentence_starts if 0 < at < len(self))
        return [at for at in starts if self._speakers[at - 1] != self._speakers[at]]


class Word(NamedTuple):
    text: str
    sentence: int
    speaker: str | None = None


def document_from_words(name: str, words: Sequence[Word]) -> Document:
    """Spaces part the words."""
    text = DocumentAssembler()
    for before, word in zip([None, *words], words, strict=False):
        if before and before.sentence != word.sentence:
            text.start_sentence()
        text.add(word.text, speaker=word.speaker)
    return text.document(name)


def is_universal(tag: str | None, relation: str | None) -> bool:
    """Whether both are of UD 2. ParZu, TIGER and spaCy's German models have labels of their own."""
    return tag in _TAGS and (relation or "").partition(":")[0] in _RELATIONS


def head_column(word: Syntax, sentence: range) -> str:
    return str(0 if word.head is None else word.head - sentence.start + 1)


def features_column(features: Mapping[str, str]) -> str:
    return "|".join(f"{key}={features[key]}" for key in sorted(features, key=str.lower)) or "_"


def first_in_circle(heads: Sequence[int | None]) -> int | None:
    """The first word whose heads never reach a root, if there is one."""
    rooted: set[int] = set()
    for start in range(len(heads)):
        path: set[int] = set()
        word: int | None = start
        while word is not None and word not in rooted:
            if word in path:
                return start
            path.add(word)
            word = heads[word]
        rooted |= path
    return None


def word_of(token: Token) -> str:
    """On one line and with composed umlauts, as CoNLL-U demands."""
    return unicodedata.normalize("NFC", on_one_line(token.text)) or "_"


def in_one_column(text: str) -> str:
    """Other tools split columns at any space."""
    return "_".join(text.split())


def with_unique_names(resolutions: Iterable[Resolution]) -> Iterator[tuple[Resolution, str]]:
    """The parts of one CoNLL-2012 document share a name, but ids must differ."""
    taken: set[str] = set()
    for resolution in resolutions:
        name = plain = in_one_column(resolution.document.name) or "document"
        numbers = count(2)
        while name in taken:
            name = f"{plain}_{next(numbers)}"
        taken.add(name)
        yield resolution, name


def warn_of_gaps(resolution: Resolution, format: str) -> None:
    if gapped := sum(bool(mention.gaps) for mention in resolution.mentions):
        name = resolution.document.name
        logger.warning("%s: %s has no gaps; %d mentions lose theirs", name, format, gapped)


@runtime_checkable
class StanzaDocument(Protocol):
    @property
    def text(self) -> Any: ...

    @property
    def sentences(self) -> Any: ...

    def iter_tokens(self) -> Any: ...


def from_stanza(source: StanzaDocument, name: str) -> Document:
    """Token `i` is the `i`th of `iter_tokens()`. A parse counts if it is whole, and in UD."""
    text, tokens = source.text or "", list(source.iter_tokens())
    check_length(text, name)
    if not tokens:
        return Document(name, text)
    has_offsets = bool(text) and all(token.start_char is not None for token in tokens)
    document = _in_its_text(source, name) if has_offsets else _assembled(source, name)
    words = (word for token in tokens for word in token.words)
    if all(word.head is not None and is_universal(word.upos, word.deprel) for word in words):
        return replace(document, parse=_parse(source, document.sentences))
    return document


def _in_its_text(source: StanzaDocument, name: str) -> Document:
    spans = [(token.start_char, token.end_char) for token in source.iter_tokens()]
    starts = [0]
    for sentence in source.sentences:
        starts.append(starts[-1] + len(sentence.tokens))
    # Stanza keeps no paragraphs. Ours begin with the next of its sentences.
    laid_out = segment_by_rule(Document(name, source.text))
    offsets = [spans[start][0] for start in starts[:-1]]
    openings = (laid_out.tokens[paragraph.start].start for paragraph in laid_out.paragraphs)
    paragraph_starts = [starts[bisect_left(offsets, opening)] for opening in openings]
    speakers = [speaker_label(each.speaker) for each in source.sentences for _ in each.tokens]
    return Document(
        name,
        source.text,
        tokens_at(source.text, spans),
        ranges_between(starts, len(spans)),
        ranges_between(paragraph_starts, len(spans)),
        speakers=speakers if any(speakers) else (),
    )


def _assembled(source: StanzaDocument, name: str) -> Document:
    """One that was read from CoNLL-U has no text."""
    assembler = DocumentAssembler()
    for sentence in source.sentences:
        assembler.start_sentence(any(line.startswith("# newpar") for line in sentence.comments))
        for token in sentence.tokens:
            assembler.add(token.text, token.spaces_after != "", speaker_label(sentence.speaker))
    return assembler.document(name)


def _parse(source: StanzaDocument, sentences: Sequence[range]) -> list[Syntax]:
    parse = []
    for sentence, indices in zip(source.sentences, sentences, strict=True):
        owners = zip(indices, sentence.tokens, strict=True)
        token_of = [index for index, token in owners for _ in token.words]
        parse += collapse_words([_syntax(word) for word in sentence.words], token_of)
    return parse


def _syntax(word: Any) -> Syntax:
    # The bundled tagger appends case and number to its tags.
    tag = (word.xpos or "_").partition("+")[0]
    head = word.head - 1 if word.head else None
    return Syntax(
        word.lemma or word.text, word.upos, tag, parse_features(word.feats), head, word.deprel
    )
