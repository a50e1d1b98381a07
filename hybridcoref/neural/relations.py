"""How a later mention stands to an earlier one. The two tables broadcast against each other."""

from collections.abc import Callable

import torch
from torch import Tensor

from hybridcoref.core.choices import PHRASES
from hybridcoref.german.determiners import BARE, KINDS
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import (
    BUCKETS,
    DETERMINERS,
    FORMS,
    HEADING,
    NO_MODIFIER,
    NO_QUOTE,
    NO_SPEAKER,
    PERSONS,
    MentionTable,
    bucket,
)

Relation = Callable[[MentionTable, MentionTable], Tensor]

STRING_RELATIONS = 6
_NAME_RELATIONS, _NEARNESS = 8, 4
_QUOTE_RELATIONS = 10
_SPEAKER_RELATIONS = 10
_TURNS = 5
_BARE = KINDS.index(BARE)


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
