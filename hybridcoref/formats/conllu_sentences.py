"""Joining the sentences of a CoNLL-U document, since a mention must lie within one."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from urllib.parse import quote

from hybridcoref.formats.conllu_reader import SPEAKER_COMMENT

_ID, _HEAD, _RELATION, _ENHANCED, _MISC = 0, 6, 7, 8, 9
_TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_OF_THE_SENTENCE = re.compile(r"#\s*(?:sent_id|newpar|text\s*=)")
# The numbers of words in `3`, `3-4`, `3.1` and `3:nsubj|5.1:obj`. A head of 0 is the root.
_WORD_IN_ID, _WORD_IN_HEADS = re.compile(r"(?<![.\d])\d+"), re.compile(r"(?<![^|])(?!0:|0$)\d+")


def with_sentences_joined(lines: Sequence[str], breaks: Set[int]) -> Iterator[str]:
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


def spoken_by(speaker: str | None) -> str:
    """For the last column of a token whose speaker is not that of its sentence."""
    return f"SpokenBy={quote(speaker or '_')}"


@dataclass
class _Sentence:
    comments: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)

    def extend(self, other: "_Sentence") -> None:
        """Take the other's words, numbered on. Its tree hangs on this one's root."""
        count = sum(row[_ID].isdecimal() for row in self.rows)
        root = next((row[_ID] for row in self.rows if row[_HEAD] == "0"), None)
        speaker = other.comment(SPEAKER_COMMENT)
        is_other_speaker = speaker != self.comment(SPEAKER_COMMENT)

        def shifted(number: re.Match[str]) -> str:
            return str(int(number[0]) + count)

        self._extend_comments(other)
        for row in other.rows:
            row[_ID] = _WORD_IN_ID.sub(shifted, row[_ID])
            row[_HEAD] = _WORD_IN_HEADS.sub(shifted, row[_HEAD])
            row[_ENHANCED] = _WORD_IN_HEADS.sub(shifted, row[_ENHANCED])
            if root and row[_HEAD] == "0":
                row[_HEAD], row[_RELATION] = root, "parataxis"
            if is_other_speaker and "SpokenBy=" not in row[_MISC]:
                row[_MISC] = f"{row[_MISC]}|{spoken_by(speaker)}".removeprefix("_|")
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
            if not (_OF_THE_SENTENCE.match(line) or SPEAKER_COMMENT.match(line))
        ]

    def _ends_without_space(self) -> bool:
        """The spacing of a multi-word token stands on its own line, which ends as its last word."""
        last = str(sum(row[_ID].isdecimal() for row in self.rows))
        ending = (row for row in self.rows if row[_ID].rpartition("-")[2] == last)
        return any("SpaceAfter=No" in row[_MISC] for row in ending)
