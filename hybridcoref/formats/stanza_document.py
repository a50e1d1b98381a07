"""A document that Stanza has made, with its tokens, sentences and parse. Stanza is not imported."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

from hybridcoref.core.document import (
    Document,
    Syntax,
    collapse_words,
    parse_features,
    ranges_between,
)
from hybridcoref.core.limits import check_length
from hybridcoref.formats.token_files import DocumentAssembler, is_universal, speaker_label
from hybridcoref.text.tokens import segment_by_rule, tokens_at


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
