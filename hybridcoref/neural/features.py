"""What the heads know of a mention, and of a pair of mentions, besides word vectors.

None of it needs a parse. The two tables of a pair's features broadcast against each other.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import torch
from torch import Tensor

from hybridcoref.core.choices import PHRASES
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.declension import stem
from hybridcoref.german.function_words import (
    BARE,
    DETERMINER_KINDS,
    FAMILIES,
    POSSESSIVE,
    determiner_kind,
    is_capital_midway,
    pronoun_of,
)
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.pretrained import Segment
from hybridcoref.speech.quotes import find_quotes, innermost_quotes
from hybridcoref.speech.turns import Turn, find_turns, find_voices

NO_QUOTE = NO_SPEAKER = NO_MODIFIER = -1
NOUN, OTHER_WORD, POLITE = range(len(FAMILIES), len(FAMILIES) + 3)
FORMS = POLITE + 1
# Forms by their part in a dialogue. Older plays write polite *sie* in lower case.
ICH, WIR, DU, SIE, MAYBE_SIE, THIRD, NOMINAL, HEADING = range(PERSONS := 8)
_PERSON_OF = {NOUN: NOMINAL, OTHER_WORD: NOMINAL, POLITE: SIE} | {
    FAMILIES.index(family): person
    for person, families in {
        ICH: ["ich"],
        WIR: ["wir"],
        DU: ["du", "euch"],
        MAYBE_SIE: ["sie", "ihr", "ihre", "ihnen"],
    }.items()
    for family in families
}
DETERMINERS = len(DETERMINER_KINDS)
_ADJECTIVE = re.compile(r"([a-zäöüß]{3,}?)e[mnrs]?")
_MOST_ADJECTIVES = 3
_BUCKET_EDGES = torch.tensor([1, 2, 3, 4, 5, 7, 10, 15, 23, 35, 60, 120, 250])
BUCKETS = len(_BUCKET_EDGES) + 1


def bucket(distance: Tensor) -> Tensor:
    """Small distances stay exact, large ones grow coarser."""
    return torch.bucketize(distance.abs(), _BUCKET_EDGES.to(distance.device), right=True)


@dataclass(frozen=True)
class MentionTable:
    """One row for each mention, in text order. Strings are ids that hold within a document.

    `turn` and the speakers are those of a play: of the turn itself, before it and after it.
    `modifier` is the adjective or possessive that stands nearest before a noun, or `NO_MODIFIER`.
    Training may put several texts into one table, end to end, and `text` then numbers them.
    """

    row: Tensor
    text: Tensor
    first: Tensor
    last: Tensor
    sentence: Tensor
    paragraph: Tensor
    segment: Tensor
    quote: Tensor
    form: Tensor
    person: Tensor
    turn: Tensor
    speaker: Tensor
    last_speaker: Tensor
    next_speaker: Tensor
    string: Tensor
    head_stem: Tensor
    first_stem: Tensor
    prefix: Tensor
    suffix: Tensor
    determiner: Tensor
    modifier: Tensor

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: slice | Tensor | tuple[slice, None]) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def is_nominal(self) -> Tensor:
        return self.person >= NOMINAL

    def rows_within(self, tokens: range) -> range:
        """The rows of the mentions that begin in a stretch of tokens."""
        bounds = self.first.new_tensor([tokens.start, tokens.stop])
        return range(*torch.searchsorted(self.first, bounds).tolist())


class Outline:
    """A document's segments, quotes and turns, among which mentions are placed."""

    def __init__(self, document: Document, segments: Sequence[Segment], scheme: str) -> None:
        self.document, self.segments, self._scheme = document, segments, scheme
        self.quotes = find_quotes(document)
        self.turns = find_turns(document)
        self.sentence = torch.tensor(document.sentence_of)
        sentence, paragraph = document.sentence_of, document.paragraph_of
        ends = [(quote.first, quote.last) for quote in self.quotes]
        rows = [[a, b, sentence[a], sentence[b], paragraph[a], 0] for a, b in ends]
        # [quotes, 6]: first and last token, first and last sentence, the paragraph and the text
        self.quote_table = torch.tensor(rows, dtype=torch.long).reshape(-1, 6)
        self._segment_of = [number for number, each in enumerate(segments) for _ in each.tokens]
        self._quote_of = innermost_quotes(document, self.quotes)
        self._voices = _voices(self.turns or find_voices(document), len(document.tokens))
        self._in_heading = {index for turn in self.turns for index in turn.heading}

    def table(self, mentions: Iterable[Mention]) -> MentionTable:
        document = self.document
        ids: dict[str, int] = {}
        rows = []
        for row, mention in enumerate(mentions):
            first = mention.first
            names = _first_names(mention) if self._scheme == PHRASES else (first, mention.last)
            opening, head = (stem(document.tokens[index].norm) for index in names)
            quote, form = self._quote_of[first], _form(mention)
            strings = (mention.norm.lower(), head, opening, head[:4], head[-4:])
            is_heading = first in self._in_heading and form in (NOUN, OTHER_WORD)
            determiner, modifier = BARE, None
            if form in (NOUN, OTHER_WORD):
                determiner, modifier = _words_before(document, names[0])
            rows.append(
                [
                    row,
                    0,
                    first,
                    mention.last,
                    document.sentence_of[first],
                    document.paragraph_of[first],
                    self._segment_of[first],
                    NO_QUOTE if quote is None else quote,
                    form,
                    HEADING if is_heading else _PERSON_OF.get(form, THIRD),
                    *self._voices[first],
                    *(ids.setdefault(string, len(ids)) for string in strings),
                    DETERMINER_KINDS.index(determiner),
                    ids.setdefault(modifier, len(ids)) if modifier else NO_MODIFIER,
                ]
            )
        columns = torch.tensor(rows, dtype=torch.long).reshape(-1, len(fields(MentionTable))).T
        return MentionTable(*columns.contiguous())


def _voices(turns: Sequence[Turn], tokens: int) -> list[tuple[int, int, int, int]]:
    """For each token: its turn, its speaker, and the speakers before and after.

    A stage direction has no speaker of its own, and does not end the turn that it interrupts.
    """
    ids: dict[str, int] = {}
    order, numbers = [NO_SPEAKER], []
    for turn in turns:
        speaker = ids.setdefault(turn.speaker.lower(), len(ids))
        if speaker != order[-1]:
            order.append(speaker)
        numbers.append(len(order) - 1)
    order.append(NO_SPEAKER)
    voices: list[tuple[int, int, int, int]] = []
    stage = (0, NO_SPEAKER, NO_SPEAKER, order[1])
    for turn, number in zip(turns, numbers, strict=True):
        before, speaker, after = order[number - 1 : number + 2]
        voices += [stage] * (turn.tokens.start - len(voices))
        voices += [(number, speaker, before, after)] * len(turn.tokens)
        stage = (number, NO_SPEAKER, speaker, after)
    return voices + [stage] * (tokens - len(voices))


def _first_names(phrase: Mention) -> tuple[int, int]:
    """The ends of a phrase's first run of capitalised words: *dem [Herrn Valer] aus Wien*."""
    document = phrase.document
    capitals = [index for index in phrase.indices if document.tokens[index].norm[0].isupper()]
    word = document.tokens[phrase.first].norm
    opens_sentence = not is_capital_midway(document, phrase.first) and not word.isupper()
    if len(capitals) > 1 and capitals[0] == phrase.first and (opens_sentence or pronoun_of(word)):
        del capitals[0]
    if not capitals:
        return phrase.last, phrase.last
    return capitals[0], next(index for index in capitals if index + 1 not in capitals)


def _words_before(document: Document, noun: int) -> tuple[str, str | None]:
    """The kind of a noun's determiner, and the stem of its nearest adjective or possessive.

    A name mostly has neither. What ends like an adjective is one only after a determiner.
    """
    sentence = document.sentences[document.sentence_of[noun]]
    nearest = None
    for index in reversed(range(max(sentence.start, noun - 1 - _MOST_ADJECTIVES), noun)):
        word = document.tokens[index].norm
        if kind := determiner_kind(word):
            owner = pronoun_of(word) if kind == POSSESSIVE else None
            # *Ihr* and *ihre* are two families, but one owner.
            return kind, nearest or (owner.family[:3] if owner else None)
        if not (adjective := _ADJECTIVE.fullmatch(word)):
            break
        nearest = nearest or adjective[1]
    return BARE, None


def _form(mention: Mention) -> int:
    norm = mention.norm
    pronoun = pronoun_of(norm)
    if pronoun is None:
        return NOUN if norm[0].isupper() else OTHER_WORD
    capital_within_sentence = is_capital_midway(mention.document, mention.first)
    if capital_within_sentence and pronoun.family in ("sie", "ihr", "ihre", "ihnen"):
        return POLITE
    return FAMILIES.index(pronoun.family)


Relation = Callable[[MentionTable, MentionTable], Tensor]

STRING_RELATIONS = 6
_NAME_RELATIONS, _NEARNESS = 8, 4
_QUOTE_RELATIONS = 10
_SPEAKER_RELATIONS = 10
_TURNS = 5
_BARE = DETERMINER_KINDS.index(BARE)


def pair_features(config: NeuralConfig) -> dict[Relation, int]:
    """The relations that are switched on, each with its number of values."""
    features: dict[Relation, int] = {
        _mentions: BUCKETS,
        _sentences: BUCKETS,
        _paragraphs: BUCKETS,
        _strings_by_distance: STRING_RELATIONS * BUCKETS,
        _quotes: _QUOTE_RELATIONS,
        _forms: FORMS * FORMS,
        _forms_by_quotes: 4 * FORMS * FORMS,
    }
    if config.segment_distance:
        features[_segments] = BUCKETS
    if config.token_distance:
        features[_tokens] = BUCKETS
    if config.same_speaker:
        features[_persons_by_speakers] = _SPEAKER_RELATIONS * PERSONS * PERSONS
        features[_persons_by_turns] = _TURNS * PERSONS * PERSONS
    if config.scheme == PHRASES:
        features[_strings_by_kind] = 1 + 4 * STRING_RELATIONS
    if config.name_features:
        features[_names_by_determiners] = 1 + _NAME_RELATIONS * DETERMINERS * DETERMINERS
        features[_names_by_nearness] = 1 + 4 * _NAME_RELATIONS * _NEARNESS
    return features


def string_relation(later: MentionTable, earlier: MentionTable) -> Tensor:
    """From 0 (nothing shared, or a pronoun) to 5 (equal)."""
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
    return relation * (later.is_nominal & earlier.is_nominal)


def _name_relation(later: MentionTable, earlier: MentionTable) -> Tensor:
    """What two names or nouns share, and what tells them apart."""
    same_head = later.head_stem == earlier.head_stem
    same_opening = later.first_stem == earlier.first_stem
    crosswise = (later.first_stem == earlier.head_stem) | (later.head_stem == earlier.first_stem)
    both_long = (later.first_stem != later.head_stem) & (earlier.first_stem != earlier.head_stem)
    both_modified = (later.modifier != NO_MODIFIER) & (earlier.modifier != NO_MODIFIER)
    same_modifier = later.modifier == earlier.modifier
    # The last one that holds counts. With none, they have no word in common.
    cases = (
        (later.prefix == earlier.prefix) | (later.suffix == earlier.suffix),  # Geiß, Geißlein
        same_opening | crosswise,  # Anna Berg, Anna
        both_long & same_opening,  # Herr Berg, Herr Kranz
        same_head,
        same_head & both_modified & same_modifier,
        same_head & both_modified & ~same_modifier,  # der alte Wirt, der neue Wirt
        same_head & both_long & ~same_opening,  # Frau Berg, Fräulein Berg
    )
    relation = torch.zeros_like(same_head, dtype=torch.long)
    for level, holds in enumerate(cases, start=1):
        relation = relation.masked_fill(holds, level)
    return relation


def _names_by_determiners(later: MentionTable, earlier: MentionTable) -> Tensor:
    """Without a determiner a word is mostly a name, and with *ein* mostly someone new."""
    determiners = later.determiner * DETERMINERS + earlier.determiner
    relation = 1 + determiners * _NAME_RELATIONS + _name_relation(later, earlier)
    return relation * (later.is_nominal & earlier.is_nominal)


def _names_by_nearness(later: MentionTable, earlier: MentionTable) -> Tensor:
    """Two names side by side are an apposition. Further apart in a sentence, they are rivals."""
    sentences = later.sentence - earlier.sentence
    nearness = (later.first - earlier.last > 1).long() + (sentences > 0) + (sentences > 3)
    bare = 2 * (later.determiner == _BARE) + (earlier.determiner == _BARE)
    relation = 1 + (bare * _NEARNESS + nearness) * _NAME_RELATIONS + _name_relation(later, earlier)
    return relation * (later.is_nominal & earlier.is_nominal)


def _mentions(later: MentionTable, earlier: MentionTable) -> Tensor:
    return bucket(later.row - earlier.row)


def _tokens(later: MentionTable, earlier: MentionTable) -> Tensor:
    return bucket((later.first - earlier.last) // 2)


def _paragraphs(later: MentionTable, earlier: MentionTable) -> Tensor:
    return bucket(later.paragraph - earlier.paragraph)


def _segments(later: MentionTable, earlier: MentionTable) -> Tensor:
    return bucket(later.segment - earlier.segment)


def _sentences(later: MentionTable, earlier: MentionTable) -> Tensor:
    return bucket(later.sentence - earlier.sentence)


def _strings_by_distance(later: MentionTable, earlier: MentionTable) -> Tensor:
    return string_relation(later, earlier) * BUCKETS + _sentences(later, earlier) // 4


def _strings_by_kind(later: MentionTable, earlier: MentionTable) -> Tensor:
    """0 for a phrase within another, which shares its words and hardly ever its referent."""
    headings = 2 * (later.person == HEADING) + (earlier.person == HEADING)
    apart = later.first > earlier.last
    return apart * (1 + headings * STRING_RELATIONS + string_relation(later, earlier))


def _quotes(later: MentionTable, earlier: MentionTable) -> Tensor:
    """0 to 2: which of the two stand in narration. From 3: how many quotes lie between them."""
    later_quoted, earlier_quoted = later.quote != NO_QUOTE, earlier.quote != NO_QUOTE
    turns = (later.quote - earlier.quote).abs().clamp(max=_QUOTE_RELATIONS - 4)
    return torch.where(later_quoted & earlier_quoted, 3 + turns, later_quoted + 2 * earlier_quoted)


def _forms(later: MentionTable, earlier: MentionTable) -> Tensor:
    return later.form * FORMS + earlier.form


def _forms_by_quotes(later: MentionTable, earlier: MentionTable) -> Tensor:
    """Whether *ich* meets *du* within one quote or in the next one makes all the difference."""
    return (_quotes(later, earlier) - 2).clamp(0, 3) * FORMS * FORMS + _forms(later, earlier)


def _persons_by_speakers(later: MentionTable, earlier: MentionTable) -> Tensor:
    """Whether the earlier one's speaker is the later one's, or spoke before or after that."""
    around = (earlier.speaker == later.last_speaker) + 2 * (earlier.speaker == later.next_speaker)
    same_partner = earlier.last_speaker == later.last_speaker
    relation = torch.where(later.speaker == earlier.speaker, 8 + same_partner, 4 + around)
    relation = torch.where(later.speaker == NO_SPEAKER, 1 + around.clamp(max=2), relation)
    relation = relation * (earlier.speaker != NO_SPEAKER)
    return (relation * PERSONS + later.person) * PERSONS + earlier.person


def _persons_by_turns(later: MentionTable, earlier: MentionTable) -> Tensor:
    turns = (later.turn - earlier.turn).clamp(0, _TURNS - 1)
    return (turns * PERSONS + later.person) * PERSONS + earlier.person
