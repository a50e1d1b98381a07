"""A result in our own JSON, written and read. Other systems' JSON goes to `jsonlines`.

Offsets count code points into `text`, and an end is exclusive. What there is for each token stands
in columns, which keeps a novel small and quick to load. There, null stands for the token's own
text, and `tag` points into the list of different `tags`.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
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
from hybridcoref.core.errors import check_length
from hybridcoref.core.resolution import Entity, Link, Mention, Resolution
from hybridcoref.entities import CAST
from hybridcoref.formats.jsonlines import is_jsonlines, read_jsonlines_object
from hybridcoref.formats.labels import (
    Chain,
    LabelledSource,
    QuoteSpan,
    Span,
    heads_in,
    mention_at,
    parts_of,
    resolution_at,
    tokens_in,
)
from hybridcoref.formats.token_files import features_column, first_in_circle
from hybridcoref.formats.values import JsonValue, json_objects
from hybridcoref.german.spelling import legible

FORMAT_VERSION = 1

_PASSAGES = ("headings", "turns", "directions", "skipped")


def write_json(
    resolutions: Iterable[Resolution],
    members_of: Callable[[Resolution], Mapping[int, Sequence[int]]] = lambda _: {},
) -> str:
    """One object for each document, on one line each. `members_of` gives those of its groups."""
    objects = (_result_json(resolution, members_of(resolution)) for resolution in resolutions)
    return "".join(
        json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in objects
    )


def _result_json(resolution: Resolution, members: Mapping[int, Sequence[int]]) -> dict[str, Any]:
    document, heads = resolution.document, heads_in(resolution)
    return {
        "format_version": FORMAT_VERSION,
        "name": document.name,
        "provenance": dict(resolution.provenance),
        "text": document.text,
        "entities": [
            _entity_json(entity, heads, members.get(entity.id, ()))
            for entity in resolution.entities
        ],
        "quotes": [
            {
                "start": document.tokens[quote.first].start,
                "end": document.tokens[quote.last].end,
                "speaker": quote.speaker,
                "addressee": quote.addressee,
            }
            | ({"indirect": True} if quote.indirect else {})
            for quote in resolution.quotes
        ],
        "links": [
            _link_json(link) for link in sorted(resolution.links, key=lambda link: link.mention)
        ],
    } | _layers_json(document)


def _entity_json(
    entity: Entity, heads: Mapping[Mention, int], members: Sequence[int]
) -> dict[str, Any]:
    return {
        "id": entity.id,
        "name": entity.name,
        **({"named": True} if entity.is_named else {}),
        **({"gender": entity.gender} if entity.gender else {}),
        **({"members": list(members)} if members else {}),
        "mentions": [_mention_json(mention, heads[mention]) for mention in entity.mentions],
    }


def _mention_json(mention: Mention, head: int) -> dict[str, Any]:
    described = _place_json(mention) | {"text": mention.text}
    if mention.first < mention.last:
        token = mention.document.tokens[head]
        described["head"] = {"start": token.start, "end": token.end}
    return described


def _place_json(mention: Mention) -> dict[str, Any]:
    place: dict[str, Any] = {"start": mention.start, "end": mention.end}
    if mention.gaps:
        place["parts"] = [{"start": start, "end": end} for start, end in parts_of(mention)]
    return place


def _link_json(link: Link) -> dict[str, Any]:
    return {
        "mention": _place_json(link.mention),
        "antecedent": _place_json(link.antecedent),
        "source": link.source,
        "score": round(link.score, 3),
        "for": list(link.support),
        "against": list(link.objections),
    }


def read_json(
    content: str, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    """Each object of the file as a document with its labels. One without a name is `name`."""
    documents = []
    for saved in json_objects(content, file):
        if "format_version" in saved and "text" in saved:
            documents.append(_read_result(saved, name, unusable))
        elif is_jsonlines(saved):
            documents.append(read_jsonlines_object(saved, name, unusable))
        else:
            raise saved.error(
                'is neither a result, with "format_version" and "text", nor jsonlines'
            )
    return documents or [Resolution(Document(name, ""))]


def _read_result(saved: JsonValue, name: str, unusable: list[str] | None) -> Resolution:
    if (version := saved["format_version"].of(int)) not in range(1, FORMAT_VERSION + 1):
        cause = f"has format_version {version}, and this release reads those up to {FORMAT_VERSION}"
        raise saved.error(cause)
    source = LabelledSource()
    document = replace(_read_document(saved, name), source=source)
    entities = saved["entities"].items()
    chains = _read_chains(entities, document.text)
    ids = {chain.id for chain in chains}
    speeches = [_read_quote(quote, document.text, ids) for quote in saved.get("quotes", []).items()]
    labels = resolution_at(document, chains, speeches, file=saved.file, unusable=unusable)
    document = labels.document
    source.heads = {
        mention: _read_head(each["head"], mention)
        for entity in entities
        for each in entity["mentions"].items()
        if "head" in each
        for mention in [_read_mention(each, document)]
    }
    links = [_read_link(link, document) for link in saved.get("links", []).items()]
    named = {each["id"].of(int): each["named"].of(bool) for each in entities if "named" in each}
    labels = _with_given_names(replace(labels, links=links), named)
    return replace(source.remember(labels), provenance=saved.get("provenance", {}).of(dict))


def _with_given_names(labels: Resolution, named: Mapping[int, bool]) -> Resolution:
    """Tells given names from default ones. Release 0.1.0 did not save `named`."""
    by_cast = {link.mention for link in labels.links if link.source == CAST}
    # A default name was chosen with the parse, and without that it may be any mention's text.
    lost_its_parse = labels.links and not labels.document.parse
    entities = []
    for entity in labels.entities:
        if entity.id in named:
            entity = replace(entity, default_name=None if named[entity.id] else entity.name)
        elif not by_cast.isdisjoint(entity.mentions):
            entity = replace(entity, default_name=None)
        elif lost_its_parse and entity.name in (legible(each.text) for each in entity.mentions):
            entity = replace(entity, default_name=entity.name)
        entities.append(entity)
    return replace(labels, entities=entities)


def _read_chains(entities: Sequence[JsonValue], text: str) -> list[Chain]:
    chains: dict[int, Chain] = {}
    for entity in entities:
        if (number := entity["id"].of(int)) in chains or number < 0:
            raise entity["id"].error(f"is {number}; each entity needs its own, and none below 0")
        if not (mentions := [_read_parts(each, text) for each in entity["mentions"].items()]):
            raise entity.error("has no mention; remove it")
        name, gender = (entity.get(key).of(str, NoneType) for key in ("name", "gender"))
        chains[number] = Chain(mentions, number, name, gender)
    return list(chains.values())


def _read_parts(mention: JsonValue, text: str) -> list[Span]:
    start, end = _read_span(mention, text)
    if "text" in mention and mention["text"].of(str) != text[start:end]:
        found = f"the text has {text[start:end][:40]!r} at {start}-{end}"
        cause = f"is {mention['text'].content[:40]!r}, but {found}; offsets count code points"
        raise mention.error(cause)
    return [_read_span(part, text) for part in mention.get("parts", []).items()] or [(start, end)]


def _read_quote(quote: JsonValue, text: str, ids: set[int | str | None]) -> QuoteSpan:
    roles = [quote.get(key) for key in ("speaker", "addressee")]
    for role in roles:
        if role.of(int, NoneType) is not None and role.content not in ids:
            raise role.error(f"is {role.content}, and no entity has that id")
    speaker, addressee = (role.content for role in roles)
    indirect = quote.get("indirect", False).of(bool)
    return QuoteSpan(*_read_span(quote, text), speaker, addressee, indirect=indirect)


def _read_mention(saved: JsonValue, document: Document) -> Mention:
    if (mention := mention_at(document, _read_parts(saved, document.text))) is None:
        raise saved.error("covers no word")
    return mention


def _read_head(saved: JsonValue, mention: Mention) -> int:
    tokens = tokens_in(mention.document, *_read_span(saved, mention.document.text))
    if not tokens or tokens[0] not in mention.indices:
        raise saved.error("is no word of its mention")
    return tokens[0]


def _read_link(saved: JsonValue, document: Document) -> Link:
    return Link(
        _read_mention(saved["mention"], document),
        _read_mention(saved["antecedent"], document),
        saved["source"].of(str),
        saved["score"].of(float, int),
        tuple(saved.get("for", []).column(str)),
        tuple(saved.get("against", []).column(str)),
    )


def _passage(passage: Passage) -> dict[str, int | str]:
    return {"start": passage.start, "end": passage.end, "label": passage.label}


def _layers_json(document: Document) -> dict[str, Any]:
    """All but the name and the text. What the document lacks has no key."""
    layers = {key: list(map(_passage, getattr(document, key))) for key in _PASSAGES} | {
        "offset": document.offset,
        "makeshift": document.makeshift,
        "sentences": [sentence.start for sentence in document.sentences],
        "paragraphs": [paragraph.start for paragraph in document.paragraphs],
        "tokens": document.tokens and _token_columns(document),
        "parse": document.parse and _parse_columns(document),
    }
    return {key: layer for key, layer in layers.items() if layer}


def _read_document(saved: JsonValue, name: str) -> Document:
    """It has no tokens if none were saved."""
    text = saved["text"].of(str)
    check_length(text, saved.file)
    passages: dict[str, Any] = {
        key: [
            Passage(*_read_span(each, text), each["label"].of(str))
            for each in saved.get(key, []).items()
        ]
        for key in _PASSAGES
    }
    offset = saved.get("offset", 0).of(int)
    document = Document(saved.get("name", name).of(str), text, offset=offset, **passages)
    if "tokens" not in saved:
        return document
    columns = saved["tokens"]
    tokens = _read_tokens(columns, text)
    has_speakers = "speaker" in columns
    document = replace(
        document,
        tokens=tokens,
        sentences=_read_ranges(saved["sentences"], len(tokens)),
        paragraphs=_read_ranges(saved["paragraphs"], len(tokens)),
        speakers=_strings(columns["speaker"], len(tokens)) if has_speakers else (),
        makeshift=saved.get("makeshift", False).of(bool),
    )
    if "parse" not in saved:
        return document
    return replace(document, parse=_read_parse(saved["parse"], document))


def _read_span(saved: JsonValue, text: str) -> tuple[int, int]:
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


def _read_tokens(columns: JsonValue, text: str) -> list[Token]:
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


def _strings(saved: JsonValue, length: int) -> list[str | None]:
    return saved.column(str, NoneType, length=length)


def _read_ranges(saved: JsonValue, length: int) -> list[range]:
    starts = saved.column(int)
    if any(a >= b for a, b in pairwise([-1, *starts, length])):
        raise saved.error(f"must be ascending numbers of tokens, below {length}")
    return ranges_between(starts, length)


def _read_parse(columns: JsonValue, document: Document) -> list[Syntax]:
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


def _check_heads(saved: JsonValue, sentences: Sequence[range]) -> None:
    heads = saved.content
    for sentence in sentences:
        for index in sentence:
            if heads[index] is not None and heads[index] not in sentence:
                raise saved.item(index).error("is no token of the same sentence")
    if (circling := first_in_circle(heads)) is not None:
        raise saved.item(circling).error("leads to heads that run in a circle")
