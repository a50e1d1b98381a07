"""Tokens, sentences, tags, lemmas and dependency trees, by Stanza."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import cache as once
from functools import partial
from pathlib import Path
from typing import Any

from hybridcoref.core.document import Document, Syntax, ranges_between
from hybridcoref.core.words import collapse_words, parse_features
from hybridcoref.german.contractions import expand_contraction
from hybridcoref.german.tokens import tokens_at
from hybridcoref.syntax.cache import cached
from hybridcoref.syntax.layout import paragraphs_of
from hybridcoref.syntax.portions import in_portions
from hybridcoref.syntax.stanza_models import BUNDLED, load_analyser, load_tokenizer, models_version

# The parser's memory grows with the square of a sentence's length.
_LONGEST_CLAUSE = 150
_CHARACTERS_AT_ONCE, _WORDS_AT_ONCE = 25_000, 1500


class Parser:
    """Adds to a document what it lacks. Models are loaded when first needed."""

    def __init__(self, models: str | Path = BUNDLED, cache: Path | None = None) -> None:
        self._version, self._cache = models_version(models), cache
        self._tokenizer = once(partial(load_tokenizer, models))
        self._analyser = once(partial(load_analyser, models))

    def tokenise(self, document: Document) -> Document:
        if document.tokens:
            return document
        paragraphs = paragraphs_of(document.text)
        results = self._ask(
            self._tokenizer, [item.text for item in paragraphs], _CHARACTERS_AT_ONCE
        )
        spans: list[tuple[int, int]] = []
        sentence_starts, paragraph_starts = [], []
        for paragraph, sentences in zip(paragraphs, results, strict=True):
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
        clauses = [
            [(at, word) for at in part for word in expand_contraction(document.tokens[at].norm)]
            for sentence in document.sentences
            for part in _parts(document, sentence)
        ]
        words = [[word for _, word in clause] for clause in clauses]
        parse: list[Syntax] = []
        for clause, rows in zip(
            clauses, self._ask(self._analyser, words, _WORDS_AT_ONCE), strict=True
        ):
            parse += collapse_words([_syntax(*row) for row in rows], [at for at, _ in clause])
        for sentence in document.sentences:
            root, *other_roots = (index for index in sentence if parse[index].head is None)
            for index in other_roots:
                parse[index] = replace(parse[index], head=root, deprel="parataxis")
        return replace(document, parse=parse)

    def _ask(self, load: Callable[[], Any], items: Sequence[Sized], size: int) -> Any:
        if not items:
            return []
        return cached(self._cache, [self._version, items], lambda: in_portions(load(), items, size))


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
