"""Tokens, sentences, tags, lemmas and dependency trees, by Stanza."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from hybridcoref.core.document import Document, Syntax, ranges_between
from hybridcoref.core.words import collapse_words, parse_features
from hybridcoref.german.contractions import expand_contraction
from hybridcoref.german.tokens import tokens_at
from hybridcoref.syntax.cache import cached
from hybridcoref.syntax.layout import paragraphs_of
from hybridcoref.syntax.stanza_models import BUNDLED, load_analyser, load_tokenizer, models_version

# The parser's memory grows with the square of a sentence's length.
_LONGEST_CLAUSE = 150
# Stanza's own documents are heavy, so a novel goes through in portions.
_PARAGRAPHS_AT_ONCE, _CLAUSES_AT_ONCE = 500, 1000


class Parser:
    """Adds to a document what it lacks. Models are loaded when first needed."""

    def __init__(self, models: str | Path = BUNDLED, cache: Path | None = None) -> None:
        self._models, self._cache = models, cache
        self._version = models_version(models)

    @cached_property
    def _tokenizer(self) -> Any:
        return load_tokenizer(self._models)

    @cached_property
    def _analyser(self) -> Any:
        return load_analyser(self._models)

    def tokenise(self, document: Document) -> Document:
        if document.tokens:
            return document
        paragraphs = paragraphs_of(document.text)
        spans: list[tuple[int, int]] = []
        sentence_starts, paragraph_starts = [], []
        for at in range(0, len(paragraphs), _PARAGRAPHS_AT_ONCE):
            portion = paragraphs[at : at + _PARAGRAPHS_AT_ONCE]
            results = self._ask(self._token_spans, [paragraph.text for paragraph in portion])
            for paragraph, sentences in zip(portion, results, strict=True):
                paragraph_starts.append(len(spans))
                for sentence in sentences:
                    sentence_starts.append(len(spans))
                    spans += [(paragraph.offsets[a], paragraph.ends[b - 1]) for a, b in sentence]
        return replace(
            document,
            tokens=tokens_at(document.text, spans),
            sentences=ranges_between(sentence_starts, len(spans)),
            paragraphs=ranges_between(paragraph_starts, len(spans)),
        )

    def parse(self, document: Document) -> Document:
        document = self.tokenise(document)
        if document.parse or not document.tokens:
            return document
        clauses = [part for sentence in document.sentences for part in _parts(document, sentence)]
        parse: list[Syntax] = []
        for at in range(0, len(clauses), _CLAUSES_AT_ONCE):
            parse += self._analyse(document, clauses[at : at + _CLAUSES_AT_ONCE])
        for sentence in document.sentences:
            root, *other_roots = (index for index in sentence if parse[index].head is None)
            for index in other_roots:
                parse[index] = replace(parse[index], head=root, deprel="parataxis")
        return replace(document, parse=parse)

    def _analyse(self, document: Document, clauses: Sequence[range]) -> Iterator[Syntax]:
        expanded = [
            [
                (index, word)
                for index in clause
                for word in expand_contraction(document.tokens[index].norm)
            ]
            for clause in clauses
        ]
        results = self._ask(self._columns, [[word for _, word in clause] for clause in expanded])
        for clause, sentence in zip(expanded, results, strict=True):
            words = [_syntax(*columns) for columns in sentence]
            yield from collapse_words(words, [index for index, _ in clause])

    def _ask(self, step: Callable[[Any], Any], items: Any) -> Any:
        return cached(self._cache, [self._version, step.__name__, items], lambda: step(items))

    def _token_spans(self, paragraphs: list[str]) -> list[list[list[tuple[int, int]]]]:
        return [
            [
                [(token.start_char, token.end_char) for token in sentence.tokens]
                for sentence in result.sentences
            ]
            for result in self._tokenizer.bulk_process(paragraphs)
        ]

    def _columns(self, sentences: list[list[str]]) -> list[list[tuple[Any, ...]]]:
        return [
            [
                (word.lemma or word.text, word.upos, word.xpos, word.feats, word.head, word.deprel)
                for word in sentence.words
            ]
            for sentence in self._analyser(sentences).sentences
        ]


def _syntax(
    lemma: str, upos: str, xpos: str | None, feats: str | None, head: int, deprel: str
) -> Syntax:
    # The bundled tagger appends case and number to its tags, for Stanza's parser ignores features.
    tag = (xpos or "_").partition("+")[0]
    return Syntax(lemma, upos, tag, parse_features(feats), head - 1 if head else None, deprel)


def _parts(document: Document, sentence: range) -> Iterator[range]:
    """The sentence whole or, if it is very long, cut at punctuation."""
    start = sentence.start
    while sentence.stop - start > _LONGEST_CLAUSE:
        reach = range(start + _LONGEST_CLAUSE, start + _LONGEST_CLAUSE // 3, -1)
        stop = next((at for at in reach if document.tokens[at - 1].norm in ",;:.!?"), reach.start)
        yield range(start, stop)
        start = stop
    yield range(start, sentence.stop)
