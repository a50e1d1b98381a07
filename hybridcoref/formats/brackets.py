"""Mentions and entities in bracket notation, read and written for CoNLL-2012 and CoNLL-U.

A mention is a stretch of tokens. It opens with `(` and its entity's label on its first token, and
closes with that label and `)` on its last. All mentions with one label are one entity.

                  CoNLL-2012    CoNLL-U (CorefUD), after `Entity=`
    Ihre          (2|(1)        (e2-person-2(e1-person-1)
    Tochter       2)            e2)
    kam           -

A closing bracket ends the latest open mention of its entity, so two mentions of one entity can nest
but not cross. CoNLL-2012 parts brackets with `|`, and has `-` or `_` for none. In CorefUD, further
fields follow the label of an opening bracket: usually the entity's type, and the head's place among
the mention's words. A mention with gaps is written in parts, `e1[1/2]` and `e1[2/2]`.
"""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.entities import named_entities

logger = logging.getLogger(__name__)

_Part = tuple[int, int]
_WHOLE = (1, 1)
_CONLL_BRACKET = re.compile(r"(\()?(\d+)(\))?|[|_-]")
_COREFUD_BRACKET = re.compile(
    r"(?P<opens>\()?(?P<entity>[^-()\[\]]+)(?:\[(?P<part>\d+)/(?P<parts>\d+)\])?"
    r"(?P<fields>-[^()]*)?(?P<closes>\))?"
)


@dataclass(eq=False)
class _ReadMention:
    entity: str
    line: int
    first: int
    head: str = ""
    first_word: int = 0
    tokens: set[int] = field(default_factory=set)
    words: list[int] = field(default_factory=list)


class BracketReader:
    """Collects the brackets of one document. A `part` is `(1, 2)` for the first of two.

    With a list for `unusable` labels, it notes them there, and goes on past an unclosed mention.
    `heads` gets the head token of each mention whose bracket states one.
    """

    def __init__(self, file: str, unusable: list[str] | None = None) -> None:
        self._file, self._unusable = file, unusable
        self._mentions: list[_ReadMention] = []
        self._open: dict[tuple[str, _Part], list[_ReadMention]] = {}
        self._awaiting: dict[tuple[str, _Part], list[_ReadMention]] = {}
        self._words: list[int] = []
        self.heads: dict[Mention, int] = {}

    def note_word(self, token: int) -> None:
        """A head is stated by its place among the mention's words, and *zum* has two."""
        self._words.append(token)

    def read_conll(self, column: str, token: int, line: int) -> None:
        """A token's last column."""
        matches = list(_CONLL_BRACKET.finditer(column))
        if "".join(match[0] for match in matches) != column:
            cause = f"the last column must hold brackets such as (1) or a dash, not {column!r}"
            raise InputError(self._file, cause, line)
        for opens, entity, closes in (match.groups() for match in matches):
            if opens:
                self._open_mention(entity, token, line)
            if closes:
                self._close_mention(entity, token, line)
            # The Potsdam corpus repeats the bare id on the tokens inside a mention.
            if entity and not opens and not closes and not self._is_open(entity):
                raise InputError(self._file, f"entity {entity} has no opening bracket", line)

    def read_corefud(
        self, value: str, fields: Sequence[str], token: int, line: int, is_empty_node: bool
    ) -> None:
        """What follows `Entity=`, with the names of its `fields`. An empty node follows `token`."""
        matches = list(_COREFUD_BRACKET.finditer(value))
        if "".join(match[0] for match in matches if match["opens"] or match["closes"]) != value:
            raise InputError(self._file, f"cannot read the brackets in Entity={value}", line)
        for match in matches:
            part = (int(match["part"] or 1), int(match["parts"] or 1))
            if match["opens"]:
                given = dict(zip(fields, (match["fields"] or "").split("-"), strict=False))
                first = token + 1 if is_empty_node else token
                self._open_mention(match["entity"], first, line, part, given.get("head", ""))
            if match["closes"]:
                self._close_mention(match["entity"], token, line, part)

    def _open_mention(
        self, entity: str, token: int, line: int, part: _Part = _WHOLE, head: str = ""
    ) -> None:
        if part[0] == 1:
            mention = _ReadMention(entity, line, token)
            self._mentions.append(mention)
        elif self._awaiting.get((entity, part)):
            mention = self._awaiting[entity, part].pop()
        else:
            missing = "first part" if part[0] == 2 else f"part {part[0] - 1}"
            raise InputError(self._file, f"a mention of {entity} lacks its {missing}", line)
        mention.first = token
        mention.head, mention.first_word = head or mention.head, len(self._words) - 1
        self._open.setdefault((entity, part), []).append(mention)

    def _is_open(self, entity: str, part: _Part = _WHOLE) -> bool:
        return bool(self._open.get((entity, part)))

    def _close_mention(self, entity: str, token: int, line: int, part: _Part = _WHOLE) -> None:
        if not self._is_open(entity, part):
            # Published corpora have these, and no mention is lost by going on.
            self.warn(line, f"a bracket closes entity {entity}, which is not open; ignored")
            return
        mention = self._open[entity, part].pop()
        mention.tokens.update(range(mention.first, token + 1))
        mention.words += self._words[mention.first_word :]
        if part[0] < part[1]:
            self._awaiting.setdefault((entity, (part[0] + 1, part[1])), []).append(mention)

    def entities(self, document: Document) -> tuple[list[Entity], dict[str, int]]:
        """The entities, and the id that each of the file's labels got."""
        for unclosed in self._open.values():
            for opened in unclosed:
                cause = f"a mention of entity {opened.entity} opens here and is never closed"
                if self._unusable is None:
                    raise InputError(self._file, cause, opened.line)
                self.warn(opened.line, f"{cause}; left out")
                self._mentions.remove(opened)
        for (entity, (number, _)), unfinished in self._awaiting.items():
            for begun in unfinished:
                self.warn(begun.line, f"a mention of {entity} lacks its part {number}")
        label_of: dict[Mention, str] = {}
        groups: dict[str, list[Mention]] = {}
        for found in self._mentions:
            if not found.tokens:
                self.warn(found.line, "a mention that covers only empty nodes is left out")
                continue
            first, last = min(found.tokens), max(found.tokens)
            gaps = tuple(sorted(set(range(first, last)) - found.tokens))
            mention = Mention(document, first, last, gaps)
            if mention in label_of:
                # The CoNLL reference scorer keeps the first one, too.
                self.warn(found.line, "a mention is marked twice; the first one counts")
                continue
            label_of[mention] = found.entity
            if found.head:
                self._note_head(mention, found)
            groups.setdefault(found.entity, []).append(mention)
        entities = named_entities(groups.values())
        return entities, {label_of[entity.mentions[0]]: entity.id for entity in entities}

    def _note_head(self, mention: Mention, found: _ReadMention) -> None:
        if found.head.isdecimal() and 0 < int(found.head) <= len(found.words):
            # An empty node counts as the token before it, which may lie outside the mention.
            token = found.words[int(found.head) - 1]
            self.heads[mention] = next((at for at in mention.indices if at >= token), mention.last)
        else:
            place = (self._file, found.line, found.head)
            logger.warning("%s, line %d: the head %r is no word of its mention; ignored", *place)

    def warn(self, line: int, cause: str) -> None:
        logger.warning("%s, line %d: %s", self._file, line, cause)
        if self._unusable is not None:
            self._unusable.append(cause)


@dataclass(frozen=True)
class _Span:
    """A mention, or a part of one. Its opening bracket has `details` after the label."""

    first: int
    last: int
    label: str
    details: str = ""


def conll_brackets(resolution: Resolution) -> dict[int, str]:
    """The last column of each token that has brackets."""
    spans = [
        _Span(mention.first, mention.last, str(entity.id))
        for mention, entity in resolution.entity_of.items()
    ]
    by_token = _brackets_at(spans, resolution.document.name)
    return {token: "|".join(brackets) for token, brackets in by_token.items()}


@dataclass(frozen=True)
class CorefudMention:
    """`parts` has the first and last line of each part. `head` counts its words from 1."""

    entity: str
    type: str
    head: int
    parts: Sequence[tuple[int, int]]


def corefud_brackets(mentions: Iterable[CorefudMention], name: str) -> dict[int, str]:
    """The value of `Entity=` for each line that has brackets. `name` is the document's."""
    spans = []
    for mention in mentions:
        details, count = f"-{mention.type}-{mention.head}", len(mention.parts)
        for number, (first, last) in enumerate(mention.parts, start=1):
            part = f"[{number}/{count}]" if count > 1 else ""
            spans.append(_Span(first, last, mention.entity + part, details))
    return {line: "".join(brackets) for line, brackets in _brackets_at(spans, name).items()}


def _brackets_at(spans: Sequence[_Span], name: str) -> dict[int, list[str]]:
    """Each place's brackets, ordered so that they nest. A warning names the document as `name`."""
    outer_first = sorted(spans, key=lambda span: (span.first, -span.last))
    closing: dict[int, list[str]] = {}
    opening: dict[int, list[str]] = {}
    single: dict[int, list[str]] = {}
    for span in outer_first:
        bracket = f"({span.label}{span.details}"
        if span.first == span.last:
            single.setdefault(span.first, []).append(f"{bracket})")
        else:
            opening.setdefault(span.first, []).append(bracket)
            closing.setdefault(span.last, []).insert(0, f"{span.label})")
    if count := _count_crossing(outer_first):
        cause = "cross another of their entity, and in brackets will read as nested"
        logger.warning("%s: %d mentions %s", name, count, cause)
    brackets = {}
    for at in {*closing, *opening, *single}:
        closed, alone = closing.get(at, []), single.get(at, [])
        # With nothing opening here, a one-word mention lies inside those that close.
        brackets[at] = [*closed, *opening[at], *alone] if at in opening else [*alone, *closed]
    return brackets


def _count_crossing(outer_first: Sequence[_Span]) -> int:
    count = 0
    open_until: dict[str, list[int]] = {}
    for span in outer_first:
        ends = [end for end in open_until.get(span.label, []) if end > span.first]
        count += any(end < span.last for end in ends)
        open_until[span.label] = [*ends, span.last]
    return count
