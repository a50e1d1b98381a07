"""CoNLL-2012 and its relatives. An input in columns is written back with all but the last.

Documents stand between `#begin document` and `#end document`, and empty lines part sentences.
Columns are separated by tabs or spaces. The word is in column 4, and a play's speaker in column 10.
SemEval, CorZu and the Potsdam Commentary Corpus number each line and have the word in column 2.
The last column holds the chains, in the notation that `brackets` explains.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from hybridcoref.core.document import Document, Source
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.brackets import BracketReader, conll_brackets
from hybridcoref.formats.token_files import (
    Word,
    document_from_words,
    features_column,
    head_column,
    in_one_column,
    speaker_label,
    warn_of_gaps,
    with_unique_names,
    word_of,
)

_BEGIN = re.compile(r"#\s*begin document\s*(?:\((.*)\)|(.*))")
_END = re.compile(r"#\s*end document")
# Columns, counted from 0.
_CONLL_WORD, _CONLL_SPEAKER, _SEMEVAL_WORD = 3, 9, 1

_Row = tuple[int, list[str]]

_Rows = Sequence[Sequence[str]]


@dataclass
class ConllSource(Source):
    """A document's first line, and the columns and line number of each token."""

    header: str | None = None
    word_column: int = _CONLL_WORD
    rows: list[list[str]] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)

    @property
    def format(self) -> str:
        return "conll" if self.word_column == _CONLL_WORD else "semeval"

    def only_in_file(self, document: Document) -> list[str]:
        speaker = _CONLL_SPEAKER if self.word_column == _CONLL_WORD else None
        further = {
            value
            for row in self.rows
            for at, value in enumerate(row[:-1])
            if at > self.word_column and at != speaker
        }
        return ["further columns"] if further - {"-", "_", "*"} else []


def read_conll(
    content: str, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    """Each document of the file with its labels. One without an id is called `name`."""
    documents: list[tuple[str | None, list[list[_Row]]]] = []
    ended = True
    for number, raw in enumerate(re.split(r"\r\n?|\n", content), start=1):
        line = raw.strip()
        if _BEGIN.match(line):
            documents.append((line, [[]]))
            ended = False
        elif _END.match(line):
            ended = True
        elif line and not line.startswith("#"):
            if ended:
                documents.append((None, [[]]))
                ended = False
            columns = re.split(r" *\t *", line) if "\t" in line else line.split()
            documents[-1][1][-1].append((number, columns))
        elif not line and not ended:
            documents[-1][1].append([])
    return [
        _read_document(header, [rows for rows in sentences if rows], file, name, unusable)
        for header, sentences in documents or [(None, [])]
    ]


def _read_document(
    header: str | None,
    sentences: list[list[_Row]],
    file: str,
    name: str,
    unusable: list[str] | None,
) -> Resolution:
    word_column = _word_column([row for rows in sentences for row in rows], file)
    brackets, source = BracketReader(file, unusable), ConllSource(header, word_column)
    words: list[Word] = []
    for number, rows in enumerate(sentences):
        _check_columns(rows, word_column, file)
        for line, columns in rows:
            if not columns[word_column]:
                raise InputError(file, f"the word in column {word_column + 1} is empty", line)
            brackets.read_conll(columns[-1], len(words), line)
            has_speaker = word_column == _CONLL_WORD and len(columns) > _CONLL_SPEAKER + 1
            speaker = columns[_CONLL_SPEAKER] if has_speaker else None
            words.append(Word(columns[word_column], number, speaker_label(speaker)))
            source.rows.append(columns)
            source.line_numbers.append(line)
    begin = _BEGIN.match(header or "")
    given_name = (begin[1] or begin[2] or "").strip("_ ") if begin else ""
    document = replace(document_from_words(given_name or name, words), source=source)
    return Resolution(document, brackets.entities(document)[0])


def _check_columns(rows: list[_Row], word_column: int, file: str) -> None:
    """The number of columns may change between sentences, with their predicates, but not within."""
    usual = Counter(len(columns) for _, columns in rows).most_common(1)[0][0]
    for line, columns in rows:
        if len(columns) < word_column + 2:
            cause = f"this line has {len(columns)} columns, and needs {word_column + 2} at least"
            raise InputError(file, cause, line)
        if len(columns) != usual:
            cause = f"this line has {len(columns)} columns, and others of its sentence have {usual}"
            raise InputError(file, cause, line)


def _word_column(rows: list[_Row], file: str) -> int:
    """The lines vote, because a word may be a number."""

    def guess(columns: list[str]) -> int | None:
        if len(columns) >= 5 and columns[2].isdecimal():
            return _CONLL_WORD
        if len(columns) <= 2:
            return 0
        return _SEMEVAL_WORD if columns[0].isdecimal() else None

    votes = Counter(guess(columns) for _, columns in rows)
    column = max(votes, key=votes.__getitem__, default=0)
    if column is None:
        cause = "expected the word in column 4 after its number, or in column 2 after its number"
        raise InputError(file, cause, rows[0][0])
    return column


def write_conll(resolutions: Iterable[Resolution]) -> str:
    lines: list[str] = []
    parts: Counter[str] = Counter()
    for resolution in resolutions:
        warn_of_gaps(resolution, "CoNLL-2012")
        document, source = resolution.document, ConllSource.of(resolution.document)
        # A line that begins with # is a comment.
        name = in_one_column(document.name).lstrip("#") or "document"
        header = f"#begin document ({name}); part {parts[name]:03}"
        if source:
            lines += [source.header or header, *_body(resolution, source.rows, "-")]
        else:
            lines += [header, *_body(resolution, [*_conll_rows(document, name, parts[name])], "-")]
        lines.append("#end document")
        parts[name] += 1
    return "".join(f"{line}\n" for line in lines)


def write_semeval(resolutions: Iterable[Resolution]) -> str:
    lines: list[str] = []
    for resolution, name in with_unique_names(resolutions):
        warn_of_gaps(resolution, "SemEval-2010")
        document, source = resolution.document, ConllSource.of(resolution.document)
        header = f"#begin document {name}"
        if source and source.word_column == _SEMEVAL_WORD:
            lines += [source.header or header, *_body(resolution, source.rows, "_")]
        else:
            lines += [header, *_body(resolution, [*_semeval_rows(document)], "_")]
        lines.append(f"#end document {name}")
    return "".join(f"{line}\n" for line in lines)


def _body(resolution: Resolution, rows: _Rows, none: str) -> Iterator[str]:
    brackets = conll_brackets(resolution)
    for sentence in resolution.document.sentences:
        for index in sentence:
            yield "\t".join([*rows[index][:-1], brackets.get(index, none)])
        yield ""


def _conll_rows(document: Document, name: str, part: int) -> Iterator[list[str]]:
    for sentence in document.sentences:
        for number, index in enumerate(sentence):
            word = in_one_column(word_of(document.tokens[index]))
            tag = document.parse[index].xpos if document.parse else "-"
            speaker = in_one_column(document.speakers[index] or "") if document.speakers else ""
            yield [name, str(part), str(number), word, tag, *"*---", speaker or "-", "*", "-"]


def _semeval_rows(document: Document) -> Iterator[list[str]]:
    """Lemma, tag, features, head, relation, name and predicate: each gold, then predicted."""
    for sentence in document.sentences:
        for number, index in enumerate(sentence, start=1):
            predicted = ["_"] * 7
            if document.parse:
                word = document.parse[index]
                feats, head = features_column(word.feats), head_column(word, sentence)
                predicted[:5] = [in_one_column(word.lemma), word.xpos, feats, head, word.deprel]
            pairs = [column for value in predicted for column in ("_", value)]
            yield [str(number), in_one_column(word_of(document.tokens[index])), *pairs, "_"]
