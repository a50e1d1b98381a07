"""Reads CoNLL-U with coreference in the CorefUD 1.x notation.

A line has ten tab-separated columns. An id `3-4` is a surface token whose words follow, and `3.1`
an empty node, which is no token. In the last column, `Entity=(e1-person-1` opens a mention,
`Entity=e1)` closes it, and `e1[1/2]` marks one part of two. An opening quotation mark may carry
`Speaker=e1` and `Addressee=e2`. A comment such as `# global.Entity = eid-etype-head` names the
fields of an opening bracket, from there on. `# speaker = Anna` says who speaks a sentence, and
`SpokenBy=` marks a token of it that is someone else's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from hybridcoref.core.document import Syntax, collapse_words, parse_features
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Quote, Resolution
from hybridcoref.formats.as_read import LabelledSource
from hybridcoref.formats.assembly import DocumentAssembler, speaker_named
from hybridcoref.formats.brackets import BracketReader
from hybridcoref.formats.trees import first_in_circle, is_universal
from hybridcoref.text.quotes import quote_ends

_ID = re.compile(r"(\d+)(?:([-.])(\d+))?", re.ASCII)
_BRACKET = re.compile(r"(\()?([^-()\[\]]+)(?:\[(\d+)/(\d+)\])?(-[^()]*)?(\))?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=\s*(.*))?")
_ENTITY_FIELDS = re.compile(r"#\s*global\.Entity\s*=\s*(.*)")
_NEW_PARAGRAPH = re.compile(r"#\s*newpar\b")
SPEAKER_COMMENT = re.compile(r"#\s*speaker(?:_id)?\s*=(.*)", re.IGNORECASE)
_UNKNOWN = "unknown"
_USUAL_FIELDS = ("eid", "etype", "head")


@dataclass
class ConlluSource(LabelledSource):
    """A document's lines, and for each token those of its words and its line number in the file.

    `fields` are those of an opening bracket, if the file declares them.
    """

    file: str = ""
    fields: Sequence[str] = ()
    lines: list[str] = field(default_factory=list)
    word_lines: list[tuple[int, int]] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)


def read_conllu(
    content: str, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    """Each document of the file with its labels. One without a `newdoc` id is called `name`."""
    readers: list[_DocumentReader] = []
    fields: list[str] = []
    for block in _blocks(content):
        declared = [match[1] for _, line in block if (match := _ENTITY_FIELDS.match(line))]
        fields = declared[-1].split("-") if declared else fields
        starts = [match for _, line in block if (match := _NEW_DOCUMENT.match(line))]
        if not readers or (starts and readers[-1].has_tokens):
            readers.append(_DocumentReader(file, name, unusable))
        if starts and starts[0][1]:
            readers[-1].name = starts[0][1].strip()
        readers[-1].read_block(block, fields)
    return [reader.labels() for reader in readers or [_DocumentReader(file, name, unusable)]]


def _blocks(content: str) -> Iterator[list[tuple[int, str]]]:
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*re.split(r"\r\n?|\n", content), ""], start=1):
        if line.strip():
            block.append((number, line.strip()))
        elif block:
            yield block
            block = []


class _DocumentReader:
    def __init__(self, file: str, name: str, unusable: list[str] | None) -> None:
        self.name = name
        self._file = file
        self._text = DocumentAssembler()
        self._brackets = BracketReader(file, unusable)
        self._speech_lines: dict[int, int] = {}
        self._source = ConlluSource(heads=self._brackets.heads, file=file)
        self._parse: list[Syntax] = []
        self._speech: dict[int, dict[str, str]] = {}
        self._new_paragraph = False

    @property
    def has_tokens(self) -> bool:
        return len(self._text) > 0

    def read_block(self, block: list[tuple[int, str]], fields: list[str]) -> None:
        self._source.fields = fields
        words: list[tuple[int, list[str]]] = []
        token_of: list[int] = []
        token_first = token_last = 0  # the word ids that the latest surface token covers
        speaker = next(
            (match[1] for _, line in block if (match := SPEAKER_COMMENT.match(line))), None
        )
        for number, line in block:
            self._source.lines.append(line)
            if line.startswith("#"):
                self._new_paragraph |= bool(_NEW_PARAGRAPH.match(line))
                continue
            columns = line.split("\t")
            word_id, separator, range_end = self._checked_id(columns, len(words) + 1, number)
            if separator == "-" and not token_last < word_id < range_end:
                raise InputError(self._file, f"{columns[0]} is no range of new words", number)
            misc = parse_features(columns[9])
            if separator != "." and word_id > token_last:
                if not token_last:
                    self._text.start_sentence(self._new_paragraph)
                    self._new_paragraph = False
                own = unquote(misc["SpokenBy"]) if "SpokenBy" in misc else speaker
                self._text.add(columns[1], misc.get("SpaceAfter") != "No", speaker_named(own))
                self._source.line_numbers.append(number)
                token_first, token_last = word_id, range_end or word_id
            token = len(self._text) - 1
            if not separator:
                words.append((number, columns))
                token_of.append(token)
                self._note_word_line(starts_token=word_id == token_first)
                if "Speaker" in misc:
                    self._speech[token] = misc
                    self._speech_lines[token] = number
            if separator != "-":
                self._brackets.note_word(token)
            if "Entity" in misc:
                self._read_brackets(misc["Entity"], token, number, empty=separator == ".")
        if token_last > len(words):
            cause = f"the sentence ends before word {token_last} of a multi-word token"
            raise InputError(self._file, cause, block[-1][0])
        self._source.lines.append("")
        if all(row[6] != "_" and is_universal(row[3], row[7]) for _, row in words):
            self._parse += collapse_words(self._tree(words), token_of)

    def labels(self) -> Resolution:
        document = replace(self._text.document(self.name), source=self._source)
        if len(self._parse) == len(document.tokens):
            document = replace(document, parse=self._parse)
        entities, ids = self._brackets.entities(document)
        ends = quote_ends(document)
        quotes = [
            Quote(
                first,
                ends.get(first, first),
                ids.get(misc["Speaker"]),
                ids.get(misc.get("Addressee", "")),
            )
            for first, misc in self._speech.items()
        ]
        for first, misc in self._speech.items():
            for who in (misc["Speaker"], misc.get("Addressee", _UNKNOWN)):
                if who != _UNKNOWN and who not in ids:
                    cause = f"the quote names {who}, which has no mention; taken as {_UNKNOWN}"
                    self._brackets.warn(self._speech_lines[first], cause)
        return self._source.remember(Resolution(document, entities, quotes))

    def _checked_id(self, columns: list[str], expected: int, line: int) -> tuple[int, str, int]:
        if len(columns) != 10:
            cause = f"CoNLL-U needs 10 columns separated by tabs, and this line has {len(columns)}"
            raise InputError(self._file, cause, line)
        match = _ID.fullmatch(columns[0])
        if not match or (match[2] != "." and int(match[1]) != expected):
            cause = f"expected word number {expected}, found {columns[0]!r}"
            raise InputError(self._file, cause, line)
        if not columns[1].strip():
            raise InputError(self._file, "the word in column 2 is empty", line)
        return int(match[1]), match[2] or "", int(match[3] or 0)

    def _note_word_line(self, starts_token: bool) -> None:
        line, word_lines = len(self._source.lines) - 1, self._source.word_lines
        word_lines.append((line if starts_token else word_lines.pop()[0], line))

    def _read_brackets(self, value: str, token: int, line: int, empty: bool) -> None:
        fields = self._source.fields or _USUAL_FIELDS
        matches = list(_BRACKET.finditer(value))
        if "".join(match[0] for match in matches if match[1] or match[6]) != value:
            raise InputError(self._file, f"cannot read the brackets in Entity={value}", line)
        for match in matches:
            part = (int(match[3] or 1), int(match[4] or 1))
            if match[1]:
                head = dict(zip(fields, (match[5] or "").split("-"), strict=False)).get("head", "")
                self._brackets.open(match[2], token + 1 if empty else token, line, part, head)
            if match[6]:
                self._brackets.close(match[2], token, line, part)

    def _tree(self, words: list[tuple[int, list[str]]]) -> list[Syntax]:
        heads: list[int | None] = []
        for line, columns in words:
            if not columns[6].isdecimal() or int(columns[6]) > len(words):
                cause = f"the head {columns[6]!r} is not a word of this sentence"
                raise InputError(self._file, cause, line)
            heads.append(int(columns[6]) - 1 if int(columns[6]) else None)
        if (word := first_in_circle(heads)) is not None:
            raise InputError(self._file, "the heads in column 7 run in a circle", words[word][0])
        return [
            Syntax(form if lemma == "_" else lemma, upos, xpos, parse_features(feats), head, deprel)
            for (_, (_, form, lemma, upos, xpos, feats, _, deprel, _, _)), head in zip(
                words, heads, strict=True
            )
        ]
