"""A resolution as JSON. Offsets count code points into `text`, and an end is exclusive."""

import json
from collections.abc import Iterable
from typing import Any

from hybridcoref.core.resolution import Link, Mention, Resolution

FORMAT_VERSION = 1


def write_json(resolutions: Iterable[Resolution]) -> str:
    """One object for each document, on one line each."""
    return "".join(json.dumps(_described(item), ensure_ascii=False) + "\n" for item in resolutions)


def _described(resolution: Resolution) -> dict[str, Any]:
    document = resolution.document
    return {
        "format_version": FORMAT_VERSION,
        "name": document.name,
        "text": document.text,
        "entities": [
            {
                "id": entity.id,
                "name": entity.name,
                "mentions": [
                    _span(mention) | {"text": mention.text} for mention in entity.mentions
                ],
            }
            for entity in resolution.entities
        ],
        "quotes": [
            {
                "start": document.tokens[quote.first].start,
                "end": document.tokens[quote.last].end,
                "speaker": quote.speaker,
                "addressee": quote.addressee,
            }
            for quote in resolution.quotes
        ],
        "links": [_link(link) for link in sorted(resolution.links, key=lambda link: link.mention)],
    }


def _span(mention: Mention) -> dict[str, Any]:
    return {"start": mention.start, "end": mention.end}


def _link(link: Link) -> dict[str, Any]:
    return {
        "mention": _span(link.mention),
        "antecedent": _span(link.antecedent),
        "source": link.source,
        "score": round(link.score, 3),
        "for": list(link.support),
        "against": list(link.objections),
    }
