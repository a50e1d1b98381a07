"""The list of a text's characters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt

from hybridcoref.characters import traits
from hybridcoref.characters.groups import members_of
from hybridcoref.characters.speeches import directions_in, speeches_of, words_in
from hybridcoref.characters.traits import Appellation, WordUsage
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Entity, Mention, Quote, Resolution
from hybridcoref.german.declension import STRONG_ENDINGS
from hybridcoref.german.function_words import SEX_LABELS, Pronoun, determiner_kind
from hybridcoref.german.lexicon import Lexicon, bundled_lexicon
from hybridcoref.mentions.phrases import Phrase, phrases_of
from hybridcoref.mentions.profile import Profile
from hybridcoref.mentions.profiling import profiles_of
from hybridcoref.speech.turns import find_turns

MAIN, MINOR, PASSING = RANKS = ("main", "minor", "passing")

_NOMINATIVES = {"ich": "ich", "wir": "wir", "du": "du", "euch": "ihr", "er": "er", "es": "es"}
_NOMINATIVES |= {"ihm": "er", "sein": "er"} | dict.fromkeys(("sie", "ihr", "ihre", "ihnen"), "sie")
# They say how the speaker feels or counts, and not who is meant.
_IDLE_ADJECTIVES = ("lieb", "eigen", "ganz", "gut", "einzig", "best", "teuer", "teur", "gnädig")
_PLAIN_NAME = re.compile(r"(?!Speaker|Sprecher)[^\W\d]{2}[^\d#]*")
_LEAST_SHARE_OF_AN_EPITHET = 0.2
_LEAST_SHARE_OF_ARTICLES = 0.02
_MANY_MENTIONS = 100
_OUTWEIGHS = 8
_FEWEST_OF_A_MINOR, _MINOR_SHARE_OF_A_MAIN = 3, 0.1


@dataclass(frozen=True, slots=True)
class Figure:
    """A character or group of a text.

    Attributes:
        entity: Its mentions, and its id in the result.
        name: The name that a cast or file gave it, or else its fullest name or best noun, in the
            nominative. `label` is this name, made unique.
        aliases: The other names and nouns that are its own, the commonest first.
        sex: `feminine`, `masculine` or None, as in `Entity.gender`. `gender` has the tables' word.
        is_group: Whether it is several people.
        speeches: How many quotes and turns it speaks.
        words: How many words those have.
        rank: `main`, `minor` or `passing`, by its mentions and the length of the text.
        is_named: Whether a cast or file gave the name.
        epithet: The stem of an adjective that tells it from its namesakes.
        number: Above 1 if only a number tells it from its namesakes.
        appellations: All its names and nouns with their uses, the usual one first.
        members: A group's members, as far as the text gives them.
    """

    entity: Entity
    name: str
    aliases: tuple[str, ...] = ()
    sex: str | None = None
    is_group: bool = False
    speeches: int = 0
    words: int = 0
    rank: str = PASSING
    is_named: bool = field(default=False, repr=False)
    epithet: str | None = field(default=None, repr=False)
    number: int = field(default=1, repr=False)
    appellations: tuple[Appellation, ...] = field(default=(), repr=False)
    members: tuple["Figure", ...] = field(default=(), repr=False)

    @property
    def label(self) -> str:
        """The name, unique in its text: *König*, *alter König* or *König (2)*."""
        name = self.name
        if self.epithet and (agreement := self.appellations[0].agreement):
            name = f"{self.epithet}{STRONG_ENDINGS[agreement]} {name}"
        return _with_number(name, self.number)

    @property
    def gender(self) -> str | None:
        """`female`, `male`, or None where the text leaves it open."""
        return SEX_LABELS.get(self.sex or "")

    @property
    def kind(self) -> str:
        """`individual` or `group`."""
        return "group" if self.is_group else "individual"


def roster_of(resolution: Resolution, *, things: bool = False) -> list[Figure]:
    """The characters, by rank and mentions, without things, comparisons and generalities.

    Args:
        resolution: A result, fresh or saved, or a corpus's labels. It needs no parse. The word
            lists that it was resolved with apply.
        things: Whether to list things too, which only plays and news mark.
    """
    document, mentions, lexicon = resolution.document, resolution.mentions, lexicon_of(resolution)
    has_things = marks_phrases(resolution)
    profiles = {p.mention: p for p in profiles_of(document, mentions, lexicon, has_things)}
    phrases = phrases_of(document, mentions, lexicon)
    found = list(_figures(resolution, profiles, phrases, lexicon, has_things and not things))
    groups = {each.entity.id for each, _ in found if each.is_group}
    individuals = {each.entity.id for each, is_listed in found if is_listed and _is_someone(each)}
    members = members_of(resolution, profiles, phrases, groups, individuals - groups)
    # A single *sie* is no stray if it takes up *Anna und Karl*.
    figures = [each for each, is_listed in found if is_listed or each.entity.id in members]
    figures.sort(key=lambda figure: -len(figure.entity.mentions))
    figures = _with_ranks(_with_epithets(figures))
    figures.sort(key=lambda figure: RANKS.index(figure.rank))
    return _with_members(figures, members)


def lexicon_of(resolution: Resolution) -> Lexicon:
    """The bundled word lists, with the user's additions that the result's provenance records."""
    if not (added := resolution.provenance.get("lexicon")):
        return bundled_lexicon()
    try:
        return bundled_lexicon().extended(added.get("lists", {}), added.get("words", {}))
    except (AttributeError, TypeError, ValueError) as error:
        cause = "provenance.lexicon is not as it was saved; remove it, or resolve the text again"
        raise HybridcorefError(f"{resolution.document.name}: {cause}") from error


def with_labels(resolution: Resolution) -> Resolution:
    """Entities with the label and sex that the list of characters has, unless theirs were given."""
    figures = {figure.entity.id: figure for figure in roster_of(resolution)}
    entities = []
    for entity in resolution.entities:
        if figure := figures.get(entity.id):
            name = entity.name if entity.is_named else figure.label
            entity = replace(entity, name=name, gender=figure.sex)
        entities.append(entity)
    return replace(resolution, entities=entities)


def member_ids(resolution: Resolution) -> dict[int, list[int]]:
    """By entity id, the members of each group that has any."""
    groups = (figure for figure in roster_of(resolution) if figure.members)
    return {group.entity.id: [each.entity.id for each in group.members] for group in groups}


def others_of(resolution: Resolution, figures: Sequence[Figure]) -> list[Figure]:
    """The entities that are not on the list, the most mentioned first, under their own names."""
    listed = {figure.entity.id for figure in figures}
    others = [each for each in resolution.entities if each.id not in listed and each.mentions]
    others.sort(key=lambda entity: -len(entity.mentions))
    return [Figure(each, each.name) for each in others]


def labels_of(resolution: Resolution, figures: Sequence[Figure]) -> dict[int, str]:
    """For every entity, on the list or not."""
    names = {entity.id: entity.name for entity in resolution.entities}
    return names | {figure.entity.id: figure.label for figure in figures}


def numbered(names: Sequence[str]) -> list[str]:
    """No two alike: *König*, *König (2)*."""
    return list(map(_with_number, names, _numbers(names)))


def _numbers(names: Sequence[str]) -> Iterator[int]:
    taken = set(names)
    counts: Counter[str] = Counter()
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and _with_number(name, counts[name]) in taken:
            counts[name] += 1
        yield counts[name]


def _with_number(name: str, number: int) -> str:
    return f"{name} ({number})" if number > 1 else name


def _figures(
    resolution: Resolution,
    all_profiles: Mapping[Mention, Profile],
    all_phrases: Mapping[Mention, Phrase],
    lexicon: Lexicon,
    only_people: bool,
) -> Iterator[tuple[Figure, bool]]:
    """Each entity, and whether it is a character in its own right."""
    usage = WordUsage(resolution, all_profiles, all_phrases, lexicon)
    speeches = speeches_of(resolution)
    speech_counts = Counter(speech.speaker for speech in speeches)
    word_counts: Counter[int | None] = Counter()
    directions = directions_in(resolution.document)
    for speech in speeches:
        word_counts[speech.speaker] += words_in(resolution.document, speech, directions)
    speaker_names = _speaker_names(resolution.document, speeches)
    for entity in resolution.entities:
        if not entity.mentions:
            continue
        phrases = [all_phrases[mention] for mention in entity.mentions if mention in all_phrases]
        profiles = [all_profiles[mention] for mention in entity.mentions]
        pronouns = traits.pronouns_of(entity)
        is_group = not entity.gender and traits.is_group(profiles, phrases, lexicon)
        sex = entity.gender or traits.sex_of_entity(profiles, phrases, is_group, lexicon)
        called = usage.appellations(phrases, is_group, sex)
        is_listed = any(each.is_name for each in called) or not traits.is_no_one(entity, phrases)
        if only_people:
            is_listed &= traits.is_someone(called, pronouns, lexicon)
        is_listed |= bool(speech_counts[entity.id] or entity.gender or entity.is_named)
        given = entity.name if entity.is_named else None
        if not given and (speaker := speaker_names.get(entity.id)):
            # A name in the text says more than a code such as *SPK1*.
            if _PLAIN_NAME.fullmatch(speaker) or not any(each.is_name for each in called):
                given, sex = speaker, sex or lexicon.sex_of_phrase(speaker.split())
        name = given or (usage.fullest(called, sex).text if called else _pronoun(entity, pronouns))
        aliases = (each.text for each in usage.aliases(entity, called, is_group, sex))
        figure = Figure(
            entity,
            name,
            aliases=tuple(dict.fromkeys(text for text in aliases if text != name)),
            sex=sex,
            is_group=is_group,
            speeches=speech_counts[entity.id],
            words=word_counts[entity.id],
            is_named=bool(given),
            appellations=tuple(called),
        )
        yield figure, is_listed


def _speaker_names(document: Document, speeches: Sequence[Quote]) -> dict[int, str]:
    """By entity id, what a transcript calls the speakers that have no heading in its text."""
    turns = find_turns(document)
    headed = {turn.speaker for turn in turns if turn.heading}
    starts = {turn.tokens.start: turn.speaker for turn in turns if turn.speaker not in headed}
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for speech in speeches:
        if speech.speaker is not None and speech.first in starts:
            # A column of CoNLL has *Anna_Holm*, and an edition's pointer *#anna*.
            name = starts[speech.first].lstrip("#").replace("_", " ").strip()
            votes[speech.speaker][name.title() if name.islower() else name] += 1
    return {entity: names.most_common(1)[0][0] for entity, names in votes.items()}


def marks_phrases(resolution: Resolution) -> bool:
    """Whether mentions are whole phrases with their article, so that things are entities too."""
    tokens, mentions = resolution.document.tokens, resolution.mentions
    with_article = sum(
        m.first < m.last and bool(determiner_kind(tokens[m.first].norm)) for m in mentions
    )
    return with_article > _LEAST_SHARE_OF_ARTICLES * len(mentions)


def _pronoun(entity: Entity, pronouns: Sequence[Pronoun]) -> str:
    forms = Counter(_NOMINATIVES[each.family] for each in pronouns if each.family in _NOMINATIVES)
    return forms.most_common(1)[0][0] if forms else entity.name


def _with_members(figures: list[Figure], members: Mapping[int, Sequence[int]]) -> list[Figure]:
    """A group without a noun of its own is named after them. Then all namesakes are numbered."""
    by_id = {figure.entity.id: figure for figure in figures}
    named = []
    for figure in figures:
        names = [by_id[entity].name for entity in members.get(figure.entity.id, ())]
        has_noun = any(not each.is_count for each in figure.appellations)
        if names and not (has_noun or figure.is_named):
            figure = replace(figure, name=f"{', '.join(names[:-1])} und {names[-1]}")
        named.append(figure)
    by_id = {figure.entity.id: figure for figure in _with_numbers(named)}
    return [
        replace(figure, members=tuple(by_id[member] for member in members.get(entity, ())))
        for entity, figure in by_id.items()
    ]


def _is_someone(figure: Figure) -> bool:
    """A couple, or a chain of *er* that found no noun, is no character in its own right."""
    has_noun = any(not each.is_count for each in figure.appellations)
    return figure.is_named or has_noun or figure.name == "ich"


def _with_epithets(figures: list[Figure]) -> list[Figure]:
    """*alter König* and *junger König*: an adjective that the text uses for one of them only."""
    sizes = defaultdict(list)
    for figure in figures:
        sizes[figure.name].append(len(figure.entity.mentions))
    adjectives = [_adjectives(figure) if sizes[figure.name][1:] else [] for figure in figures]
    bearers: dict[tuple[str, str], set[int]] = defaultdict(set)
    for figure, stems in zip(figures, adjectives, strict=True):
        for stem in stems:
            bearers[figure.name, stem].add(figure.entity.id)
    result = []
    for figure, stems in zip(figures, adjectives, strict=True):
        epithet = next((stem for stem in stems if len(bearers[figure.name, stem]) == 1), None)
        # Beside a passing namesake, the one whom the story is about needs none.
        if epithet and len(figure.entity.mentions) >= _OUTWEIGHS * sizes[figure.name][1]:
            epithet = None
        if epithet and figure.appellations[0].agreement:
            figure = replace(figure, epithet=epithet)
        result.append(figure)
    return result


def _adjectives(figure: Figure) -> list[str]:
    """Those that introduce it or come with it often, the commonest first."""
    if figure.is_named or not figure.appellations:
        return []
    best = figure.appellations[0]
    if best.is_name or best.is_adjectival:
        return []
    counts = Counter(stem for use in best.uses for stem in use.attributes.adjectives[-1:])
    is_brief = len(figure.entity.mentions) <= _MANY_MENTIONS
    first = best.uses[0].attributes.adjectives if is_brief else ()
    return [
        stem
        for stem, count in counts.most_common()
        if stem not in _IDLE_ADJECTIVES
        and (stem in first or count >= _LEAST_SHARE_OF_AN_EPITHET * len(best.uses))
    ]


def _with_ranks(figures: list[Figure]) -> list[Figure]:
    """A longer text has more main characters, each with a smaller share: hence the root."""
    least_of_main = sqrt(sum(len(figure.entity.mentions) for figure in figures) / 2)
    least_of_minor = max(_FEWEST_OF_A_MINOR, _MINOR_SHARE_OF_A_MAIN * least_of_main)

    def rank(figure: Figure) -> str:
        count = len(figure.entity.mentions)
        if count >= least_of_main and _is_someone(figure):
            return MAIN
        return MINOR if count >= least_of_minor or figure.is_named else PASSING

    return [replace(figure, rank=rank(figure)) for figure in figures]


def _with_numbers(figures: list[Figure]) -> list[Figure]:
    """A given name keeps its label, or else the most mentioned does."""
    ranked = sorted(figures, key=lambda figure: not figure.is_named)
    numbers = _numbers([figure.label for figure in ranked])
    number_of = {figure.entity.id: number for figure, number in zip(ranked, numbers, strict=True)}
    return [replace(figure, number=number_of[figure.entity.id]) for figure in figures]
