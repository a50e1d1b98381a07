"""The documents that a model learns from, and an account of the labels that it cannot use."""

import random
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from operator import attrgetter

from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.entities import without_singletons
from hybridcoref.evaluation.excerpts import labelled_excerpt
from hybridcoref.german.declension import stem
from hybridcoref.german.function_words import is_capital_midway, pronoun_of
from hybridcoref.german.lexicon import bundled_lexicon
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.network import Bundle
from hybridcoref.speech.quotes import find_quotes


@dataclass(frozen=True)
class Example:
    """A labelled document, and where its corpus is silent. An absent label there is no "none"."""

    labels: Resolution
    unlabelled_words: frozenset[int] = frozenset()
    has_addressees: bool = True

    def excerpt(self, stretch: range) -> "Example":
        unlabelled = (at - stretch.start for at in stretch if at in self.unlabelled_words)
        labels = labelled_excerpt(self.labels, stretch)
        return Example(labels, frozenset(unlabelled), self.has_addressees)


HELD_OUT_EVERY = 5
# Whole books are few, and the merger should see more than two authors.
_FEWEST_HELD_OUT, _OF_AT_LEAST = 3, 10
# A corpus that marks less than this share of a kind of word does not mark that kind.
_LEAST_MARKED_SHARE = 0.1
_EXCERPT_SENTENCES, _LONGEST_EXCERPT = (2, 6), 160
_FIRST = attrgetter("first")


def split_off_held_out(
    corpora: Sequence[Sequence[Resolution]], hold_out: bool, start: Bundle | None
) -> tuple[list[Example], list[Resolution]]:
    """What is trained on, and the fifth of each corpus that is left for the merger."""
    train: list[Example] = []
    held_out: list[Resolution] = []
    for corpus in corpora:
        if hold_out and len(corpus) > 1:
            held_out += _held_out(corpus, start)
        train += [each for each in examples_of(corpus) if each.labels not in held_out]
    return train, held_out


def _held_out(corpus: Sequence[Resolution], start: Bundle | None) -> list[Resolution]:
    """A document that the model to start from has seen is of no use to the merger."""
    count = ceil(len(corpus) / HELD_OUT_EVERY)
    if len(corpus) >= _OF_AT_LEAST:
        count = max(count, _FEWEST_HELD_OUT)
    unseen = [labels for labels in corpus if not (start and start.has_seen(labels.document))]
    return unseen[:: max(1, ceil(len(unseen) / count))]


def examples_of(corpus: Sequence[Resolution]) -> list[Example]:
    """DROC, for one, marks no addressees, no animals, and no pronouns such as *mir's*."""
    animals = {stem(word) for word in bundled_lexicon()["animals"].entries}
    kinds: list[Callable[[str], object]] = [
        lambda word: word[0].isupper() and stem(word) in animals,
        lambda word: re.fullmatch(r"\w+'s", word) and pronoun_of(word),
    ]
    unlabelled: list[set[int]] = [set() for _ in corpus]
    for is_of_kind in kinds:
        places = [
            {at for at, token in enumerate(labels.document.tokens) if is_of_kind(token.norm)}
            for labels in corpus
        ]
        marked = sum(
            mention.last in own
            for labels, own in zip(corpus, places, strict=True)
            for mention in labels.mentions
        )
        if marked < _LEAST_MARKED_SHARE * sum(map(len, places)):
            unlabelled = [known | own for known, own in zip(unlabelled, places, strict=True)]
    has_addressees = any(quote.addressee for labels in corpus for quote in labels.quotes)
    return [
        Example(labels, frozenset(own), has_addressees)
        for labels, own in zip(corpus, unlabelled, strict=True)
    ]


def as_configured(examples: Sequence[Example], config: NeuralConfig) -> list[Example]:
    if config.singletons:
        return list(examples)
    return [replace(each, labels=without_singletons(each.labels)) for each in examples]


def random_excerpts(examples: Sequence[Example], share: float, seed: int) -> list[Example]:
    """Passages of a few sentences, with about this `share` of each document's tokens.

    In a long text nearly every name has been met before. In these, first meetings are common.
    """
    generator, excerpts = random.Random(seed), []
    for example in examples:
        labels, sentences = example.labels, example.labels.document.sentences
        spans: list[Mention | Quote] = [
            *labels.mentions,
            *labels.quotes,
            *find_quotes(labels.document),
        ]
        inside = {at for span in spans for at in range(span.first + 1, span.last + 1)}
        wanted = share * len(labels.document.tokens)
        starts = generator.sample(range(len(sentences)), len(sentences))
        for start in starts:
            chosen = sentences[start : start + generator.randint(*_EXCERPT_SENTENCES)]
            stretch = range(chosen[0].start, chosen[-1].stop)
            if (
                len(stretch) > min(wanted, _LONGEST_EXCERPT)
                or {stretch.start, stretch.stop} & inside
            ):
                continue
            if _stands_alone(labels, stretch):
                wanted -= len(stretch)
                excerpts.append(example.excerpt(stretch))
    return excerpts


def _stands_alone(labels: Resolution, stretch: range) -> bool:
    """Whether it names two entities, and no *er* or *sie* in it comes before its antecedent."""
    start, stop = (
        bisect_left(labels.mentions, at, key=_FIRST) for at in (stretch.start, stretch.stop)
    )
    met, named = set(), set()
    for mention in labels.mentions[start:stop]:
        entity, pronoun = labels.entity_of[mention].id, pronoun_of(mention.norm)
        if pronoun is None:
            named.add(entity)
        elif pronoun.person == 3 and entity not in met:
            if not is_capital_midway(labels.document, mention.first):
                return False
        met.add(entity)
    return len(named) >= 2


def label_account(
    documents: Sequence[Resolution], config: NeuralConfig, broken: Sequence[str]
) -> list[str]:
    """One line for each kind of label that training cannot use, or only in part."""
    counts = Counter({"labels are broken, repeated or empty, and left out": len(broken)})
    for labels in documents:
        for mention in labels.mentions:
            if flaw := _why_never_found(mention, config):
                counts[f"mentions {flaw}: they are linked, but never found"] += 1
        marked = {quote.first for quote in find_quotes(labels.document)}
        counts["speaker labels stand at no opening quotation mark, and are left out"] += sum(
            quote.first not in marked for quote in labels.direct_quotes
        )
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def _why_never_found(mention: Mention, config: NeuralConfig) -> str | None:
    sentence_of = mention.document.sentence_of
    if mention.gaps:
        return "have a gap"
    if sentence_of[mention.first] != sentence_of[mention.last]:
        return "cross a sentence end"
    if mention.last - mention.first >= config.max_span_width:
        return f"are wider than max_span_width ({config.max_span_width})"
    return None
