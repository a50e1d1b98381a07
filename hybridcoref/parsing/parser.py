"""Tokens, sentences, tags, lemmas and dependency trees by Stanza, whose answers are cached.

The tokenizer proposes the cuts in a clean paragraph, and rules mend them.
"""

import gzip
import json
import logging
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import cache as once
from functools import cached_property, partial
from importlib.metadata import version
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from hybridcoref.core.document import (
    Document,
    Syntax,
    Token,
    collapse_words,
    parse_features,
    ranges_between,
    speakers_of,
)
from hybridcoref.core.errors import InputError, check_length
from hybridcoref.core.files import PrivateStore
from hybridcoref.core.hashes import modules_digest
from hybridcoref.core.progress import PARSING, TOKENISING
from hybridcoref.core.threads import map_in_batches
from hybridcoref.german.function_words import expand_contraction
from hybridcoref.german.spelling import GENDER_ENDING, with_umlauts
from hybridcoref.parsing.stanza_models import (
    BUNDLED,
    Row,
    Sentences,
    check_models,
    load_analyser,
    load_tokenizer,
    models_digest,
)
from hybridcoref.text.language import find_damage, is_plainly_foreign
from hybridcoref.text.marks import CLOSING, OPENING, normalise_marks
from hybridcoref.text.paragraphs import (
    Edited,
    blank_out,
    blank_out_and_close_gaps,
    clean_paragraph,
    lines_of,
    paragraphs_in,
)
from hybridcoref.text.tokens import WITH_STOP, ends_sentence, token_in

logger = logging.getLogger(__name__)

Span = tuple[int, int]

# Stanza's time grows with the square of a paragraph's length.
_LONGEST_PIECE = 20_000
_ODD_SPACING = re.compile(
    rf" (?=[{CLOSING},;:!?])|(?<={OPENING}) "
    r"|(?<=\w)(?=–)|(?<=–)(?=\w)"
)
# Stanza fails on tokens longer than its window, so it sees a space in place of a character.
_OVERLONG = re.compile(r"(\S{100})\S(?=\S)")
_WORD = re.compile(rf"\w+(?:-\w+|{GENDER_ENDING.pattern})*")
# The tokenizer would take *SPD.* for an abbreviation.
_SIGN = re.compile(r"[?!]+|[^\w.,:'/-]|(?<=[A-ZÄÖÜ]{3})\.(?= [A-ZÄÖÜ][a-zäöüß]|$)")
_TOKEN = re.compile(rb"\x01\x00*")
_NEVER_FIRST = frozenset(f"{CLOSING},;:!?)")


def paragraphs_of(document: Document) -> list[Edited]:
    """Each paragraph as one clean line, with one style of quotation marks."""
    text = with_umlauts(blank_out_and_close_gaps(document.text, document.skipped))
    found = (clean_paragraph(text, start, end) for start, end in _spans(document, text))
    paragraphs = [paragraph for paragraph in found if paragraph.text.strip()]
    # What a mark does depends on the whole text.
    marked = normalise_marks("\n".join(paragraph.text for paragraph in paragraphs))
    for paragraph, line in zip(paragraphs, marked.split("\n"), strict=False):
        paragraph.text = line
    return paragraphs


def _spans(document: Document, text: str) -> Iterator[tuple[int, int]]:
    """A heading is a paragraph of its own, and a turn begins one."""
    edges = {edge for heading in document.headings for edge in (heading.start, heading.end)}
    cuts = sorted(edges | {turn.start for turn in document.turns})
    for lines in paragraphs_in(lines_of(text)):
        start, end = lines[0].start, lines[-1].end
        yield from pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])


class Segmenter:
    """`pieces` go to the tokenizer, and its answers for them to `sentences`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._seen = Edited(text, _ODD_SPACING, lambda match: "" if match[0] == " " else " ")
        self._seen.text = _OVERLONG.sub(r"\1 ", self._seen.text)
        self._spans = list(_pieces(self._seen.text))

    @property
    def pieces(self) -> list[str]:
        return [self._seen.text[start:end] for start, end in self._spans]

    def sentences(self, answers: Iterator[Sequence[Sequence[Span]]]) -> list[list[Span]]:
        """Takes one answer for each piece. Every character but the spaces is in a token."""
        token_starts, sentence_starts = [], set()
        for (offset, _), answer in zip(self._spans, answers, strict=False):
            for sentence in answer:
                starts = [self._seen.start_of(offset + start) for start, _ in sentence]
                token_starts += starts
                sentence_starts.update(starts[:1])
        abbreviations = {
            match.span(match.lastindex or 0) for match in WITH_STOP.finditer(self._text)
        }
        tokens = self._tokens(token_starts, abbreviations)
        sentences = [tokens[:1]]
        for last, token in pairwise(tokens):
            before, word = self._text[slice(*last)], self._text[slice(*token)]
            is_proposed = token[0] in sentence_starts and last not in abbreviations
            if (is_proposed and _may_part(before, word)) or (
                last[0] > 0 and ends_sentence(before, word)
            ):
                sentences.append([])
            sentences[-1].append(token)
        return sentences

    def _tokens(self, proposed: Iterable[int], abbreviations: Iterable[Span]) -> list[Span]:
        text = self._text
        starts = bytearray(len(text) + 1)
        for start in (0, *proposed):
            starts[start] = 1

        def set_apart(spans: Iterable[Span]) -> None:
            for start, end in spans:
                starts[start : end + 1] = b"\x01" + bytes(end - start - 1) + b"\x01"

        set_apart(sign.span() for sign in _SIGN.finditer(text))
        for word in _WORD.finditer(text):
            start, end = word.span()
            starts[start + 1 : end] = bytes(end - start - 1)
        set_apart(abbreviations)
        spans = (token.span() for token in _TOKEN.finditer(starts, 0, len(text)))
        return [span for span in spans if text[span[0]] != " "]


def _may_part(before: str, word: str) -> bool:
    is_inquit = before == CLOSING and word[0].islower()
    return not (is_inquit or before == OPENING or word[0] in _NEVER_FIRST)


def _pieces(text: str) -> Iterator[Span]:
    """The text whole or, if it is very long, cut after a sentence or at least after a word."""
    start = 0
    while (limit := start + _LONGEST_PIECE) < len(text):
        stops = list(re.finditer(r"(?<=[a-zäöüß]{5}[.!?]) (?=[A-ZÄÖÜ„])", text[start:limit]))
        end = start + stops[-1].start() if stops else text.rindex(" ", start, limit)
        yield start, end
        start = end + 1
    yield start, len(text)


# The parser's memory grows with the square of a sentence's length.
_LONGEST_CLAUSE = 150
# Larger batches take more memory, and no less time.
_CHARACTERS_AT_ONCE, _WORDS_AT_ONCE = 12_000, 700
# The modules whose code, with all that it imports, makes the answers that are cached.
_CACHED_CODE = load_analyser.__module__, map_in_batches.__module__

# What the parser reads at once: words, each with the index of its token.
_Clause = list[tuple[int, str]]


class Parser:
    """Adds to a document what it lacks. Models are loaded when first needed."""

    def __init__(self, models: str | Path = BUNDLED, cache: Path | None = None) -> None:
        check_models(models)
        self._models, self._cache = models, cache
        self._tokenizer = once(partial(load_tokenizer, models))
        self._analyser = once(partial(load_analyser, models))

    @cached_property
    def models_digest(self) -> str:
        return models_digest(self._models)

    def tokenise(self, document: Document) -> Document:
        return self._tokenised([document])[0]

    def parse(self, document: Document) -> Document:
        return self.parse_many([document])[0]

    def parse_many(self, documents: Sequence[Document]) -> list[Document]:
        """The sentences of all share batches, which is far quicker for short texts."""
        for document in documents:
            if (damage := find_damage(document.text)) and not damage.is_slight:
                raise InputError(document.name, damage.cause)
        documents = self._tokenised(documents)
        clauses = [[] if each.parse else _clauses_of(each) for each in documents]
        words = [[word for _, word in clause] for own in clauses for clause in own]
        answers = iter(self._run(self._analyser, words, _WORDS_AT_ONCE, PARSING))
        return [
            _with_parse(document, own, answers) if own else document
            for document, own in zip(documents, clauses, strict=True)
        ]

    def _tokenised(self, documents: Sequence[Document]) -> list[Document]:
        for document in documents:
            if not document.tokens:
                check_length(document.text, document.name)
        paragraphs = [
            [] if document.tokens else [(p, Segmenter(p.text)) for p in paragraphs_of(document)]
            for document in documents
        ]
        pieces = [piece for own in paragraphs for _, each in own for piece in each.pieces]
        answers = iter(self._run(self._tokenizer, pieces, _CHARACTERS_AT_ONCE, TOKENISING))
        return [
            document if document.tokens else _with_tokens(document, own, answers)
            for document, own in zip(documents, paragraphs, strict=True)
        ]

    def _run(self, load: Callable[[], Any], items: Sequence[Sized], size: int, stage: str) -> Any:
        if not items:
            return []
        if self._cache is None:
            return map_in_batches(load(), items, size, stage)
        code = modules_digest(*_CACHED_CODE), version("stanza")
        inputs = [code, self.models_digest, size, items]
        return _cached(self._cache, inputs, lambda: map_in_batches(load(), items, size, stage))


def _with_tokens(
    document: Document, paragraphs: Sequence[tuple[Edited, Segmenter]], answers: Iterator[Sentences]
) -> Document:
    """Takes one of the tokenizer's answers for each piece."""
    body = blank_out(document.text, document.headings)
    tokens: list[Token] = []
    sentence_starts, paragraph_starts = [], []
    for paragraph, segmenter in paragraphs:
        paragraph_starts.append(len(tokens))
        sentences = segmenter.sentences(answers)
        if body[paragraph.start_of(0)] == " ":  # a heading is one sentence
            sentences = [list(chain.from_iterable(sentences))]
        for sentence in sentences:
            sentence_starts.append(len(tokens))
            tokens += [token_in(paragraph, span, document.text) for span in sentence]
    return replace(
        document,
        tokens=tokens,
        sentences=ranges_between(sentence_starts, len(tokens)),
        paragraphs=ranges_between(paragraph_starts, len(tokens)),
        speakers=speakers_of(tokens, document.turns),
    )


def _clauses_of(document: Document) -> list[_Clause]:
    if document.tokens and is_plainly_foreign(document.tokens):
        logger.warning("%s does not seem to be German, so expect poor results", document.name)
    return [
        [(at, word) for at in part for word in expand_contraction(document.tokens[at].norm)]
        for sentence in document.sentences
        for part in _split_long_sentence(document, sentence)
    ]


def _with_parse(
    document: Document, clauses: Sequence[_Clause], answers: Iterator[list[Row]]
) -> Document:
    """Takes one of the parser's answers for each clause."""
    parse: list[Syntax] = []
    for clause in clauses:
        parse += collapse_words([_syntax(*row) for row in next(answers)], [at for at, _ in clause])
    for sentence in document.sentences:
        root, *other_roots = (index for index in sentence if parse[index].head is None)
        for index in other_roots:
            parse[index] = replace(parse[index], head=root, deprel="parataxis")
    return replace(document, parse=parse)


def _syntax(
    lemma: str, upos: str, xpos: str | None, feats: str | None, head: int, deprel: str
) -> Syntax:
    # The bundled tagger appends case and number to its tags, for Stanza's parser ignores features.
    tag = (xpos or "_").partition("+")[0]
    return Syntax(lemma, upos, tag, parse_features(feats), head - 1 if head else None, deprel)


def _split_long_sentence(document: Document, sentence: range) -> Iterator[range]:
    """The sentence whole or, if it is very long, cut at punctuation."""
    start = sentence.start
    while sentence.stop - start > _LONGEST_CLAUSE:
        reach = range(start + _LONGEST_CLAUSE, start + _LONGEST_CLAUSE // 3, -1)
        stop = next((at for at in reach if document.tokens[at - 1].norm in ",;:.!?"), reach.start)
        yield range(start, stop)
        start = stop
    yield range(start, sentence.stop)


def default_folder() -> Path:
    return user_cache_path("hybridcoref", appauthor=False) / "parses"


def _cached(folder: Path, inputs: object, compute: Callable[[], Any]) -> Any:
    """What `compute` gave for these inputs before, or gives now. Both are plain JSON values."""
    store, key = PrivateStore(folder), json.dumps(inputs)
    try:
        return json.loads(gzip.decompress(store.get(key) or b""))
    except (OSError, EOFError, ValueError, zlib.error):  # absent or damaged: gzip has a checksum
        answer = compute()
    store.put(key, gzip.compress(json.dumps(answer).encode(), compresslevel=1))
    return answer
