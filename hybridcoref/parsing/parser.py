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
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import PrivateStore
from hybridcoref.core.hashes import modules_digest
from hybridcoref.core.limits import check_length
from hybridcoref.german.determiners import expand_contraction
from hybridcoref.parsing.segmenting import Segmenter, paragraphs_of
from hybridcoref.parsing.stanza_models import (
    BUNDLED,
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
        if document.tokens:
            return document
        check_length(document.text, document.name)
        paragraphs = paragraphs_of(document)
        segmenters = [Segmenter(paragraph.text) for paragraph in paragraphs]
        pieces = [piece for segmenter in segmenters for piece in segmenter.pieces]
        answers = iter(self._run(self._tokenizer, pieces, _CHARACTERS_AT_ONCE))
        body = blank_out(document.text, document.headings)
        tokens: list[Token] = []
        sentence_starts, paragraph_starts = [], []
        for paragraph, segmenter in zip(paragraphs, segmenters, strict=True):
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

    def parse(self, document: Document) -> Document:
        if (damage := find_damage(document.text)) and not damage.is_slight:
            raise InputError(document.name, damage.cause)
        document = self.tokenise(document)
        if document.parse or not document.tokens:
            return document
        if is_plainly_foreign(document.tokens):
            logger.warning("%s does not seem to be German, so expect poor results", document.name)
        clauses = [
            [(at, word) for at in part for word in expand_contraction(document.tokens[at].norm)]
            for sentence in document.sentences
            for part in _split_long_sentence(document, sentence)
        ]
        words = [[word for _, word in clause] for clause in clauses]
        parse: list[Syntax] = []
        for clause, rows in zip(
            clauses, self._run(self._analyser, words, _WORDS_AT_ONCE), strict=True
        ):
            parse += collapse_words([_syntax(*row) for row in rows], [at for at, _ in clause])
        for sentence in document.sentences:
            root, *other_roots = (index for index in sentence if parse[index].head is None)
            for index in other_roots:
                parse[index] = replace(parse[index], head=root, deprel="parataxis")
        return replace(document, parse=parse)

    def _run(self, load: Callable[[], Any], items: Sequence[Sized], size: int) -> Any:
        if not items:
            return []
        if self._cache is None:
            return map_in_batches(load(), items, size)
        code = modules_digest(*_CACHED_CODE), version("stanza")
        inputs = [code, self.models_digest, size, items]
        return _cached(self._cache, inputs, lambda: map_in_batches(load(), items, size))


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
