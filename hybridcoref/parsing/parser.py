"""Tokens, sentences, tags, lemmas and dependency trees by Stanza, whose answers are cached."""

import gzip
import json
import logging
import zlib
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import cache as once
from functools import cached_property, partial
from importlib.metadata import version
from itertools import chain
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
from hybridcoref.core.edits import Edited
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import PrivateStore
from hybridcoref.core.hashes import modules_digest
from hybridcoref.core.limits import check_length
from hybridcoref.core.progress import PARSING, TOKENISING
from hybridcoref.german.determiners import expand_contraction
from hybridcoref.parsing.segmenting import Segmenter, paragraphs_of
from hybridcoref.parsing.stanza_models import (
    BUNDLED,
    Row,
    Sentences,
    check_models,
    load_analyser,
    load_tokenizer,
    models_digest,
)
from hybridcoref.parsing.threads import map_in_batches
from hybridcoref.text.language import find_damage, is_plainly_foreign
from hybridcoref.text.lines import blank_out
from hybridcoref.text.tokens import token_in

logger = logging.getLogger(__name__)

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
