"""A document's layers in our JSON, written and read.

What there is for each token stands in columns, which keeps a novel small and quick to load. There,
null stands for the token's own text, and `tag` points into the list of different `tags`.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from types import NoneType
from typing import Any

from hybridcoref.core.document import (
    Document,
    Passage,
    Syntax,
    Token,
    parse_features,
    ranges_between,
)
from hybridcoref.core.limits import check_length
from hybridcoref.formats.json_file import Value
from hybridcoref.formats.trees import features_column, first_in_circle

_PASSAGES = ("headings", "turns", "directions", "skipped")


def layers_of(document: Document) -> dict[str, Any]:
    """All but the name and the text. What the document lacks has no key."""
    layers = {key: [asdict(each) for each in getattr(document, key)] for key in _PASSAGES} | {
        "offset": document.offset,
        "makeshift": document.makeshift,
        "sentences": [sentence.start for sentence in document.sentences],
        "paragraphs": [paragraph.start for paragraph in document.paragraphs],
        "tokens": document.tokens and _token_columns(document),
        "parse": document.parse and _parse_columns(document),
    }
    return {key: layer for key, layer in layers.items() if layer}


def document_in(saved: Value, name: str) -> Document:
    """It has no tokens if none were saved."""
    text = saved["text"].of(str)
    check_length(text, saved.file)
    passages: dict[str, Any] = {
        key: [
            Passage(*span_in(each, text), each["label"].of(str))
            for each in saved.get(key, []).items()
        ]
        for key in _PASSAGES
    }
    offset = saved.get("offset", 0).of(int)
    document = Document(saved.get("name", name).of(str), text, offset=offset, **passages)
    if "tokens" not in saved:
        return document
    columns = saved["tokens"]
    tokens = _tokens(columns, text)
    has_speakers = "speaker" in columns
    document = replace(
        document,
        tokens=tokens,
        sentences=_units(saved["sentences"], len(tokens)),
        paragraphs=_units(saved["paragraphs"], len(tokens)),
        speakers=_strings(columns["speaker"], len(tokens)) if has_speakers else (),
        makeshift=saved.get("makeshift", False).of(bool),
    )
    if "parse" not in saved:
        return document
    return replace(document, parse=_parse(saved["parse"], document))


def span_in(saved: Value, text: str) -> tuple[int, int]:
    start, end = saved["start"].of(int), saved["end"].of(int)
    if not 0 <= start <= end <= len(text):
        raise saved.error(f"runs from {start} to {end}, in a text of {len(text)} characters")
    return start, end


def _token_columns(document: Document) -> dict[str, Any]:
    tokens = document.tokens
    return {
        "start": [token.start for token in tokens],
        "end": [token.end for token in tokens],
        "norm": [None if token.norm == token.text else token.norm for token in tokens],
    } | ({"speaker": list(document.speakers)} if document.speakers else {})


def _parse_columns(document: Document) -> dict[str, Any]:
    tags = [(w.upos, w.xpos, features_column(w.feats), w.deprel) for w in document.parse]
    number_of = {tag: number for number, tag in enumerate(dict.fromkeys(tags))}
    pairs = zip(document.parse, document.tokens, strict=True)
    return {
        "lemma": [None if word.lemma == token.text else word.lemma for word, token in pairs],
        "head": [word.head for word in document.parse],
        "tag": [number_of[tag] for tag in tags],
        "tags": list(number_of),
    }


def _tokens(columns: Value, text: str) -> list[Token]:
    starts = columns["start"].column(int)
    ends = columns["end"].column(int, length=len(starts))
    norms = _strings(columns["norm"], len(starts))
    tokens: list[Token] = []
    for number, (start, end, norm) in enumerate(zip(starts, ends, norms, strict=True)):
        if not (tokens[-1].end if tokens else 0) <= start < end <= len(text):
            cause = f"puts a token at {start}-{end}, out of order or outside the text"
            raise columns["start"].item(number).error(cause)
        word = text[start:end]
        tokens.append(Token(word, start, end, norm or word))
    return tokens


def _strings(saved: Value, length: int) -> list[str | None]:
    return saved.column(str, NoneType, length=length)


def _units(saved: Value, length: int) -> list[range]:
    starts = saved.column(int)
    if any(a >= b for a, b in pairwise([-1, *starts, length])):
        raise saved.error(f"must be ascending numbers of tokens, below {length}")
    return ranges_between(starts, length)


def _parse(columns: Value, document: Document) -> list[Syntax]:
    length = len(document.tokens)
    heads = columns["head"].column(int, NoneType, length=length)
    _check_heads(columns["head"], document.sentences)
    tags = []
    for tag in columns["tags"].items():
        if len(tag.column(str)) != 4:
            raise tag.error("must hold UPOS, XPOS, features and relation")
        upos, xpos, feats, deprel = tag.content
        tags.append((upos, xpos, parse_features(feats), deprel))
    numbers = columns["tag"].column(int, length=length)
    if not all(0 <= number < len(tags) for number in numbers):
        raise columns["tag"].error(f"must hold numbers below {len(tags)}, for so many tags exist")
    lemmas = _strings(columns["lemma"], length)
    return [
        Syntax(lemma or token.text, upos, xpos, feats, head, deprel)
        for token, lemma, head, number in zip(document.tokens, lemmas, heads, numbers, strict=True)
        for upos, xpos, feats, deprel in [tags[number]]
    ]


def _check_heads(saved: Value, sentences: Sequence[range]) -> None:
    heads = saved.content
    for sentence in sentences:
        for index in sentence:
            if heads[index] is not None and heads[index] not in sentence:
                raise saved.item(index).error("is no token of the same sentence")
    if (circling := first_in_circle(heads)) is not None:
        raise saved.item(circling).error("leads to heads that run in a circle")
