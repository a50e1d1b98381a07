"""CoNLL-U with coreference in the CorefUD 1.x notation. An input gets its own lines back.

A line has ten tab-separated columns. An id `3-4` is a surface token whose words follow, and `3.1`
an empty node, which is no token. In the last column, `Entity=` holds the mentions, in the notation
that `brackets` explains. A comment such as `# global.Entity = eid-etype-head` names the fields of
an opening bracket, from there on. An opening quotation mark may carry `Speaker=e1` and
`Addressee=e2`. `# speaker = Anna` says who speaks a sentence, and `SpokenBy=` marks a token of it
that is someone else's.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from urllib.parse import quote as percent_encoded
from urllib.parse import unquote

from hybridcoref.core.document import VOICE, Document, Syntax, collapse_words, parse_features
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Quote, Resolution
from hybridcoref.formats.brackets import BracketReader, CorefudMention, corefud_brackets
from hybridcoref.formats.labels import LabelledSource, heads_in, is_as_read, runs_of
from hybridcoref.formats.token_files import (
    DocumentAssembler,
    features_column,
    first_in_circle,
    head_column,
    is_universal,
    speaker_label,
    with_unique_names,
    word_of,
)
from hybridcoref.text.marks import quote_ends

logger = logging.getLogger(__name__)

_ID = re.compile(r"(\d+)(?:([-.])(\d+))?", re.ASCII)
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=\s*(.*))?")
_ENTITY_FIELDS = re.compile(r"#\s*global\.Entity\s*=\s*(.*)")
_NEW_PARAGRAPH = re.compile(r"#\s*newpar\b")
_SPEAKER_COMMENT = re.compile(r"#\s*speaker(?:_id)?\s*=(.*)", re.IGNORECASE)
_MISC_THAT_IS_READ = {"Entity", "Speaker", "Addressee", "SpaceAfter", "SpokenBy"}
_ENTITY_TYPE = re.compile(r"\([^-()]+-(?!person\b)[a-z]")
_UNKNOWN = "unknown"
_USUAL_FIELDS = ("eid", "etype", "head")

_FIELDS = ("eid", "etype", "head", "other")
_NODE = re.compile(r"[\d.]+\t")  # a word or an empty node
# The last two point at the ids of the input's entities, which are gone.
_OLD_LABELS = ("Entity=", "Speaker=", "Addressee=", "Bridge=", "SplitAnte=")

_ID_COLUMN, _HEAD_COLUMN, _RELATION_COLUMN, _ENHANCED_COLUMN, _MISC_COLUMN = 0, 6, 7, 8, 9
_TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_OF_THE_SENTENCE = re.compile(r"#\s*(?:sent_id|newpar|text\s*=)")
# The numbers of words in `3`, `3-4`, `3.1` and `3:nsubj|5.1:obj`. A head of 0 is the root.
_WORD_IN_ID, _WORD_IN_HEADS = re.compile(r"(?<![.\d])\d+"), re.compile(r"(?<![^|])(?!0:|0$)\d+")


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

    @property
    def format(self) -> str:
        return "conllu"

    def only_in_file(self, document: Document) -> list[str]:
        rows = [line.split("\t") for line in self.lines if line[:1].isdigit()]
        miscs = [parse_features(row[_MISC_COLUMN]) for row in rows]
        found = {
            "the words of multi-word tokens": any("-" in row[_ID_COLUMN] for row in rows),
            "empty nodes": any("." in row[_ID_COLUMN] for row in rows),
            "enhanced dependencies": any(row[_ENHANCED_COLUMN] != "_" for row in rows),
            "lemmas and tags": not document.parse and any({*row[2:8]} != {"_"} for row in rows),
            "entity types": any(_ENTITY_TYPE.search(misc.get("Entity", "")) for misc in miscs),
        }
        unread = {key for misc in miscs for key in misc} - _MISC_THAT_IS_READ
        names = [what for what, is_there in found.items() if is_there]
        return names + [f"{key}=" for key in sorted(unread)]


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
            (match[1] for _, line in block if (match := _SPEAKER_COMMENT.match(line))), None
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
                self._text.add(columns[1], misc.get("SpaceAfter") != "No", speaker_label(own))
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
                self._brackets.read_corefud(
                    misc["Entity"], fields or _USUAL_FIELDS, token, number, separator == "."
                )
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


def write_conllu(
    resolutions: Iterable[Resolution],
    persons_of: Callable[[Resolution], Collection[int]] = lambda resolution: (),
) -> str:
    """`persons_of` gives the ids of the entities whose type is `person`. The others get none."""
    documents = [resolution for resolution in resolutions if resolution.document.tokens]
    keeps_labels = _are_one_files_own(documents)
    lines: list[str] = []
    used_ids = 0  # CorefUD wants an id to be unique in the whole file
    for resolution, name in with_unique_names(documents):
        source = ConlluSource.of(resolution.document) or _as_source(resolution.document, name)
        if keeps_labels:
            lines += _with_header(source.lines, name, source.fields or _FIELDS)
        else:
            labelled = _labelled_lines(resolution, source, used_ids, persons_of(resolution))
            lines += _with_header(_in_whole_sentences(labelled, resolution, source), name, _FIELDS)
            used_ids += len(resolution.entities)
    return "".join(f"{line}\n" for line in lines)


def _are_one_files_own(documents: Sequence[Resolution]) -> bool:
    """Then their ids cannot clash, and types, bridging and zeros can stay as they are."""
    sources = [ConlluSource.of(each.document) for each in documents if is_as_read(each)]
    files = [source.file for source in sources if source]
    return len(files) == len(documents) and len(set(files)) == 1


def _labelled_lines(
    resolution: Resolution, source: ConlluSource, used_ids: int, persons: Collection[int]
) -> list[str]:
    document = resolution.document
    numbered = enumerate(resolution.entities, start=used_ids + 1)
    ids: dict[int | None, str] = {entity.id: f"e{number}" for number, entity in numbered}
    brackets = corefud_brackets(_mentions(resolution, source, ids, persons), document.name)
    labels = {line: {"Entity": value} for line, value in brackets.items()}
    for quote in resolution.direct_quotes:
        misc = labels.setdefault(source.word_lines[quote.first][0], {})
        misc["Speaker"] = ids.get(quote.speaker, "unknown")
        if quote.addressee in ids:
            misc["Addressee"] = ids[quote.addressee]
    return [_relabelled(line, labels.get(at, {})) for at, line in enumerate(source.lines)]


def _in_whole_sentences(
    lines: list[str], resolution: Resolution, source: ConlluSource
) -> list[str]:
    """Udapi and the UD validator refuse a mention that runs over the end of a sentence."""
    breaks = {
        at
        for mention in resolution.mentions
        for at in range(source.word_lines[mention.first][0], source.word_lines[mention.last][1])
        if not lines[at]
    }
    if not breaks:
        return lines
    cause = "lie inside mentions, which CoNLL-U does not allow; their sentences are joined"
    logger.warning("%s: %d sentence ends %s", resolution.document.name, len(breaks), cause)
    return list(_with_sentences_joined(lines, breaks))


def _mentions(
    resolution: Resolution,
    source: ConlluSource,
    ids: Mapping[int | None, str],
    persons: Collection[int],
) -> Iterator[CorefudMention]:
    """By lines: a mention opens at a multi-word token's first word, and closes at its last."""
    word_lines = source.word_lines
    for mention, head in heads_in(resolution).items():
        parts = [(word_lines[first][0], word_lines[last][1]) for first, last in runs_of(mention)]
        nodes = [at for a, b in parts for at in range(a, b + 1) if _NODE.match(source.lines[at])]
        entity = resolution.entity_of[mention].id
        kind = "person" if entity in persons else ""
        yield CorefudMention(ids[entity], kind, nodes.index(word_lines[head][0]) + 1, parts)


def _relabelled(line: str, labels: dict[str, str]) -> str:
    if not line or line.startswith("#"):
        return line
    columns, _, misc = line.rpartition("\t")
    kept = [item for item in misc.split("|") if item != "_" and not item.startswith(_OLD_LABELS)]
    new = [f"{key}={value}" for key, value in sorted(labels.items())]
    return f"{columns}\t{'|'.join(new + kept) or '_'}"


def _with_header(lines: list[str], name: str, fields: Sequence[str]) -> list[str]:
    declaration = f"# global.Entity = {'-'.join(fields)}"
    lines = [line for line in lines if not re.match(r"#\s*global\.Entity", line)]
    start = next((at for at, line in enumerate(lines) if re.match(r"#\s*newdoc\b", line)), None)
    if start is None:
        return [f"# newdoc id = {name}", declaration, *lines]
    return [*lines[: start + 1], declaration, *lines[start + 1 :]]


def _as_source(document: Document, name: str) -> ConlluSource:
    """The lines that the document would have had as CoNLL-U, with its parse."""
    source, tokens = ConlluSource(), document.tokens
    paragraph_starts = {paragraph.start for paragraph in document.paragraphs}
    spaced = {*paragraph_starts, len(tokens)}
    for number, sentence in enumerate(document.sentences, start=1):
        forms = [word_of(tokens[index]) for index in sentence]
        clings = [
            at + 1 not in spaced and tokens[at].end == tokens[at + 1].start for at in sentence
        ]
        text = "".join(
            form if tight else f"{form} " for form, tight in zip(forms, clings, strict=True)
        )
        if sentence.start in paragraph_starts:
            source.lines.append("# newpar")
        # In a sentence's id, a slash would name a parallel text.
        source.lines += [
            f"# sent_id = {name.replace('/', '_')}-{number}",
            f"# text = {text.rstrip()}",
        ]
        speakers = [_speaker(document, index) for index in sentence]
        main_speaker = Counter(speakers).most_common(1)[0][0]
        if main_speaker:
            source.lines.append(f"# speaker = {main_speaker}")
        for index, form, tight, speaker in zip(sentence, forms, clings, speakers, strict=True):
            misc = ["SpaceAfter=No"] if tight else []
            if speaker != main_speaker:
                misc.append(_spoken_by(speaker))
            columns = [str(index - sentence.start + 1), form, *_analysis(document, index, sentence)]
            source.word_lines.append((len(source.lines), len(source.lines)))
            source.lines.append("\t".join([*columns, "_", "|".join(misc) or "_"]))
        source.lines.append("")
    return source


def _speaker(document: Document, index: int) -> str | None:
    """A voice only repeats what the quotes say."""
    speaker = document.speakers[index] if document.speakers else None
    return " ".join(speaker.split()) if speaker and not speaker.startswith(VOICE) else None


def _analysis(document: Document, index: int, sentence: range) -> list[str]:
    if not document.parse:
        return ["_"] * 6
    word = document.parse[index]
    feats, head = features_column(word.feats), head_column(word, sentence)
    return [word.lemma, word.upos, word.xpos, feats, head, word.deprel]


def _with_sentences_joined(lines: Sequence[str], breaks: Set[int]) -> Iterator[str]:
    """The lines without the empty ones that have the indices `breaks`."""
    whole, sentence = None, _Sentence()
    for index, line in enumerate(lines):
        if line.startswith("#"):
            sentence.comments.append(line)
        elif line:
            sentence.rows.append(line.split("\t"))
        else:
            if whole:
                whole.extend(sentence)
            whole, sentence = whole or sentence, _Sentence()
            if index not in breaks:
                yield from [*whole.comments, *map("\t".join, whole.rows), ""]
                whole = None


def _spoken_by(speaker: str | None) -> str:
    """For the last column of a token whose speaker is not that of its sentence."""
    return f"SpokenBy={percent_encoded(speaker or '_')}"


@dataclass
class _Sentence:
    comments: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)

    def extend(self, other: "_Sentence") -> None:
        """Take the other's words, numbered on. Its tree hangs on this one's root."""
        count = sum(row[_ID_COLUMN].isdecimal() for row in self.rows)
        root = next((row[_ID_COLUMN] for row in self.rows if row[_HEAD_COLUMN] == "0"), None)
        speaker = other.comment(_SPEAKER_COMMENT)
        is_other_speaker = speaker != self.comment(_SPEAKER_COMMENT)

        def shifted(number: re.Match[str]) -> str:
            return str(int(number[0]) + count)

        self._extend_comments(other)
        for row in other.rows:
            row[_ID_COLUMN] = _WORD_IN_ID.sub(shifted, row[_ID_COLUMN])
            row[_HEAD_COLUMN] = _WORD_IN_HEADS.sub(shifted, row[_HEAD_COLUMN])
            row[_ENHANCED_COLUMN] = _WORD_IN_HEADS.sub(shifted, row[_ENHANCED_COLUMN])
            if root and row[_HEAD_COLUMN] == "0":
                row[_HEAD_COLUMN], row[_RELATION_COLUMN] = root, "parataxis"
            if is_other_speaker and "SpokenBy=" not in row[_MISC_COLUMN]:
                row[_MISC_COLUMN] = f"{row[_MISC_COLUMN]}|{_spoken_by(speaker)}".removeprefix("_|")
            self.rows.append(row)

    def comment(self, pattern: re.Pattern[str]) -> str | None:
        matches = filter(None, map(pattern.match, self.comments))
        return next((match[1].strip() for match in matches), None)

    def _extend_comments(self, other: "_Sentence") -> None:
        if text := other.comment(_TEXT):
            space = "" if self._ends_without_space() else " "
            self.comments = [
                line + space + text if _TEXT.match(line) else line for line in self.comments
            ]
        self.comments += [
            line
            for line in other.comments
            if not (_OF_THE_SENTENCE.match(line) or _SPEAKER_COMMENT.match(line))
        ]

    def _ends_without_space(self) -> bool:
        """The spacing of a multi-word token stands on its own line, which ends as its last word."""
        last = str(sum(row[_ID_COLUMN].isdecimal() for row in self.rows))
        ending = (row for row in self.rows if row[_ID_COLUMN].rpartition("-")[2] == last)
        return any("SpaceAfter=No" in row[_MISC_COLUMN] for row in ending)
