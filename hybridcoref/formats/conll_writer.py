"""Writes CoNLL-2012. A CoNLL-2012 input keeps all its columns but the last."""

import logging
from collections.abc import Iterable, Iterator

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.brackets import brackets_by_token
from hybridcoref.formats.conll_reader import ConllSource
from hybridcoref.german.spelling import on_one_line

logger = logging.getLogger(__name__)


def write_conll(resolutions: Iterable[Resolution]) -> str:
    return "".join(f"{line}\n" for resolution in resolutions for line in _lines(resolution))


def _lines(resolution: Resolution) -> Iterator[str]:
    document = resolution.document
    # A line that begins with # is a comment, and other tools split columns at any space.
    name = "_".join(document.name.lstrip("#").split()) or "document"
    source = (
        document.source if isinstance(document.source, ConllSource) else _source(document, name)
    )
    if gapped := sum(bool(mention.gaps) for mention in resolution.mentions):
        logger.warning("%s: CoNLL-2012 has no gaps; %d mentions lose theirs", document.name, gapped)
    brackets = brackets_by_token(resolution)
    yield source.header or f"#begin document ({name}); part 000"
    for sentence in document.sentences:
        for index in sentence:
            marks = [
                "(" * opens + str(bracket.entity) + ")" * closes
                for bracket in brackets.get(index, [])
                for opens in [bracket.opens and index == bracket.mention.first]
                for closes in [bracket.closes and index == bracket.mention.last]
                if opens or closes
            ]
            yield "\t".join([*source.rows[index][:-1], "|".join(marks) or "-"])
        yield ""
    yield "#end document"


def _source(document: Document, name: str) -> ConllSource:
    source = ConllSource()
    for sentence in document.sentences:
        for index in sentence:
            word = "_".join(on_one_line(document.tokens[index].text).split())
            tag = document.parse[index].xpos if document.parse else "-"
            speaker = document.speakers[index] if document.speakers else None
            place = [name, "0", str(index - sentence.start)]
            source.rows.append([*place, word, tag, "*", "-", "-", "-", speaker or "-", "*", "-"])
    return source
