"""What the heads know besides word vectors: positions, quotes, strings. None needs a parse."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import torch
from torch import Tensor

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Quote
from hybridcoref.german.names import stem
from hybridcoref.german.pronouns import FAMILIES, is_capital_midway, pronoun_of
from hybridcoref.syntax.quotes import innermost_quotes

NO_QUOTE = -1
NOUN, OTHER_WORD, POLITE = range(len(FAMILIES), len(FAMILIES) + 3)
FORMS = POLITE + 1
_BUCKET_EDGES = torch.tensor([1, 2, 3, 4, 5, 7, 10, 15, 23, 35, 60, 120, 250])
BUCKETS = len(_BUCKET_EDGES) + 1
STRING_RELATIONS = 6
QUOTE_RELATIONS = 10


def bucket(distance: Tensor) -> Tensor:
    """Small distances stay exact, large ones grow coarser."""
    return torch.bucketize(distance.abs(), _BUCKET_EDGES.to(distance.device), right=True)


@dataclass(frozen=True)
class MentionTable:
    """One row for each mention, in text order. Strings are ids that hold within a document."""

    first: Tensor
    last: Tensor
    sentence: Tensor
    paragraph: Tensor
    quote: Tensor
    form: Tensor
    string: Tensor
    head_stem: Tensor
    first_stem: Tensor
    prefix: Tensor
    suffix: Tensor

    @classmethod
    def of(cls, document: Document, mentions: Iterable[Mention], quotes: list[Quote]) -> Self:
        quote_of = innermost_quotes(document, quotes)
        ids: dict[str, int] = {}
        rows = []
        for mention in mentions:
            head = stem(document.tokens[mention.last].norm)
            first = stem(document.tokens[mention.first].norm)
            quote = quote_of[mention.first]
            strings = (mention.norm.lower(), head, first, head[:4], head[-4:])
            rows.append(
                [
                    mention.first,
                    mention.last,
                    document.sentence_of[mention.first],
                    document.paragraph_of[mention.first],
                    NO_QUOTE if quote is None else quote,
                    _form(mention),
                    *(ids.setdefault(string, len(ids)) for string in strings),
                ]
            )
        columns = torch.tensor(rows, dtype=torch.long).reshape(-1, len(fields(cls))).T
        return cls(*columns.contiguous())

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: slice | Tensor | tuple[slice, None]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def rows_within(self, tokens: range) -> range:
        """The rows of the mentions that begin in a stretch of tokens."""
        bounds = torch.tensor([tokens.start, tokens.stop], device=self.first.device)
        return range(*torch.searchsorted(self.first, bounds).tolist())


def quote_table(document: Document, quotes: Sequence[Quote]) -> Tensor:
    """[quotes, 5]: first and last token, first and last sentence, and the paragraph."""
    sentence, paragraph = document.sentence_of, document.paragraph_of
    rows = [
        [
            quote.first,
            quote.last,
            sentence[quote.first],
            sentence[quote.last],
            paragraph[quote.first],
        ]
        for quote in quotes
    ]
    return torch.tensor(rows, dtype=torch.long).reshape(-1, 5)


def string_relation(later: MentionTable, earlier: MentionTable) -> Tensor:
    """From 0 (nothing shared, or a pronoun) to 5 (equal). The tables broadcast."""
    shares_word = (
        (later.first_stem == earlier.first_stem)
        | (later.first_stem == earlier.head_stem)
        | (later.head_stem == earlier.first_stem)
    )
    steps = (
        later.prefix == earlier.prefix,
        later.suffix == earlier.suffix,
        shares_word,
        later.head_stem == earlier.head_stem,
        later.string == earlier.string,
    )
    relation = torch.zeros_like(shares_word, dtype=torch.long)
    for level, holds in enumerate(steps, start=1):
        relation = relation.masked_fill(holds, level)
    return relation * (_is_nominal(later.form) & _is_nominal(earlier.form))


def quote_relation(later: MentionTable, earlier: MentionTable) -> Tensor:
    """0 to 2: which of the two stand in narration. From 3: how many quotes lie between them."""
    later_quoted, earlier_quoted = later.quote != NO_QUOTE, earlier.quote != NO_QUOTE
    turns = (later.quote - earlier.quote).abs().clamp(max=QUOTE_RELATIONS - 4)
    return torch.where(later_quoted & earlier_quoted, 3 + turns, later_quoted + 2 * earlier_quoted)


def _is_nominal(form: Tensor) -> Tensor:
    return (form == NOUN) | (form == OTHER_WORD)


def _form(mention: Mention) -> int:
    norm = mention.norm
    pronoun = pronoun_of(norm)
    if pronoun is None:
        return NOUN if norm[0].isupper() else OTHER_WORD
    capital_within_sentence = is_capital_midway(mention.document, mention.first)
    if capital_within_sentence and pronoun.family in ("sie", "ihr", "ihre", "ihnen"):
        return POLITE
    return FAMILIES.index(pronoun.family)
