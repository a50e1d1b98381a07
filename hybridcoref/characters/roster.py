"""The list of a text's characters."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hybridcoref.characters import traits
from hybridcoref.characters.appellations import Appellation, Usage
from hybridcoref.characters.noun_phrases import Phrase, couples_of, phrases_of
from hybridcoref.characters.speeches import speeches_of
from hybridcoref.core.constraints import CAST
from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.german.declension import STRONG_ENDINGS
from hybridcoref.german.determiners import determiner_kind
from hybridcoref.german.naming import best_name
from hybridcoref.german.pronouns import FEMININE, MASCULINE, Pronoun

FEMALE, MALE = "female", "male"
_GENDERS: dict[str | None, str] = {FEMININE: FEMALE, MASCULINE: MALE}
_NOMINATIVES = {"ich": "ich", "wir": "wir", "du": "du", "euch": "ihr", "er": "er", "es": "es"}
_NOMINATIVES |= {"ihm": "er", "sein": "er"} | dict.fromkeys(("sie", "ihr", "ihre", "ihnen"), "sie")
# They say how the speaker feels or counts, and not who is meant.
_IDLE_ADJECTIVES = ("lieb", "eigen", "ganz", "gut", "einzig", "best", "teuer", "teur", "gnädig")
_LEAST_SHARE_OF_AN_EPITHET = 0.2
_LEAST_SHARE_OF_ARTICLES = 0.02
_MANY_MENTIONS = 100
_OUTWEIGHS = 8


@dataclass(frozen=True, slots=True)
class Figure:
    """A character or group. `gender` is `female`, `male` or None.

    No two figures of a text have one `label`: it is the `name`, with a number or with an
    `epithet` (an adjective's stem) where needed. `is_named` says that a cast or file gave the name.
    A group that has no noun of its own is named after its `members`, where the text shows them.
    """

    entity: Entity
    label: str
    aliases: tuple[str, ...]
    gender: str | None
    is_group: bool
    speeches: int
    name: str = field(default="", repr=False)
    is_named: bool = field(default=False, repr=False)
    epithet: str | None = field(default=None, repr=False)
    appellations: tuple[Appellation, ...] = field(default=(), repr=False)
    members: tuple["Figure", ...] = field(default=(), repr=False)

    @property
    def kind(self) -> str:
        return "group" if self.is_group else "individual"


def roster_of(resolution: Resolution) -> list[Figure]:
    """The characters, the most mentioned first, without things, comparisons and generalities."""
    phrases = phrases_of(resolution)
    figures = _with_members(list(_figures(resolution, phrases)), couples_of(resolution, phrases))
    figures.sort(key=lambda figure: -len(figure.entity.mentions))
    return _with_numbers(_with_epithets(figures))


def others_of(resolution: Resolution, figures: Sequence[Figure]) -> list[Figure]:
    """The entities that are not on the list, the most mentioned first, under their own names."""
    listed = {figure.entity.id for figure in figures}
    others = [each for each in resolution.entities if each.id not in listed and each.mentions]
    others.sort(key=lambda entity: -len(entity.mentions))
    return [Figure(each, each.name, (), None, False, 0, each.name) for each in others]


def labels_of(resolution: Resolution, figures: Sequence[Figure]) -> dict[int, str]:
    """For every entity, on the list or not."""
    names = {entity.id: entity.name for entity in resolution.entities}
    return names | {figure.entity.id: figure.label for figure in figures}


def numbered(names: Sequence[str]) -> list[str]:
    """No two alike: *König*, *König (2)*."""
    taken, labels = set(names), []
    numbers: Counter[str] = Counter()
    for name in names:
        label = name
        numbers[name] += 1
        if numbers[name] > 1:
            while (label := f"{name} ({numbers[name]})") in taken:
                numbers[name] += 1
        labels.append(label)
    return labels


def _figures(resolution: Resolution, all_phrases: Mapping[Mention, Phrase]) -> Iterator[Figure]:
    usage = Usage(resolution.document, all_phrases.values())
    speeches = Counter(speech.speaker for speech in speeches_of(resolution))
    named, has_things = _named(resolution), _has_things(resolution)
    for entity in resolution.entities:
        if not entity.mentions:
            continue
        phrases = [all_phrases[mention] for mention in entity.mentions if mention in all_phrases]
        pronouns = traits.pronouns_of(entity)
        is_group = not entity.gender and traits.is_group(entity, phrases, pronouns)
        gender = entity.gender or traits.gender_of(phrases, pronouns, is_group)
        called = usage.appellations(phrases, is_group, gender)
        is_named = entity.id in named
        if not (speeches[entity.id] or entity.gender):
            is_name = any(each.is_name for each in called)
            if not (is_named or is_name) and traits.is_no_one(entity, phrases):
                continue
            if has_things and not (is_named or traits.is_someone(called, pronouns)):
                continue
        name = entity.name if is_named else _own_name(entity, called, pronouns)
        yield Figure(
            entity,
            label=name,
            aliases=_aliases(entity, name, called),
            gender=_GENDERS.get(gender),
            is_group=is_group,
            speeches=speeches[entity.id],
            name=name,
            is_named=is_named,
            appellations=tuple(called),
        )


def _named(resolution: Resolution) -> set[int]:
    """The entities whose name a cast or a file gave, and not `best_name`."""
    named = {
        resolution.entity_of[link.mention].id for link in resolution.links if link.source == CAST
    }
    # A result that was saved without its parse has names that `best_name` no longer finds.
    lost_its_parse = resolution.links and not resolution.document.parse
    for entity in resolution.entities:
        if lost_its_parse:
            is_own = any(entity.name == best_name((mention,)) for mention in entity.mentions)
        else:
            is_own = bool(entity.mentions) and entity.name == best_name(entity.mentions)
        if entity.name and (entity.gender or not is_own):
            named.add(entity.id)
    return named


def _has_things(resolution: Resolution) -> bool:
    """Only the phrase scheme has them, and only its mentions include their article."""
    tokens, mentions = resolution.document.tokens, resolution.mentions
    with_article = sum(
        m.first < m.last and bool(determiner_kind(tokens[m.first].norm)) for m in mentions
    )
    return with_article > _LEAST_SHARE_OF_ARTICLES * len(mentions)


def _own_name(entity: Entity, called: Sequence[Appellation], pronouns: Sequence[Pronoun]) -> str:
    if called:
        return called[0].text
    forms = Counter(_NOMINATIVES[each.family] for each in pronouns if each.family in _NOMINATIVES)
    return forms.most_common(1)[0][0] if forms else entity.name


def _aliases(entity: Entity, name: str, called: Sequence[Appellation]) -> tuple[str, ...]:
    """In a long text, a noun that was used once is more often an error than an alias."""
    least = 1 + (len(entity.mentions) > _MANY_MENTIONS)
    texts = (each.text for each in called if each.is_name or len(each.uses) >= least)
    return tuple(dict.fromkeys(text for text in texts if text != name))


def _with_members(figures: list[Figure], couples: Mapping[int, tuple[int, int]]) -> list[Figure]:
    called = {each.entity.id: each for each in figures if each.appellations and not each.is_group}
    result = []
    for figure in figures:
        members = tuple(called[id] for id in couples.get(figure.entity.id, ()) if id in called)
        if figure.is_group and len(members) > 1 and not (figure.appellations or figure.is_named):
            name = " und ".join(member.name for member in members)
            figure = replace(figure, label=name, name=name, members=members)
        result.append(figure)
    return result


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
        if epithet and (agreement := figure.appellations[0].agreement):
            label = f"{epithet}{STRONG_ENDINGS[agreement]} {figure.name}"
            figure = replace(figure, label=label, epithet=epithet)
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


def _with_numbers(figures: list[Figure]) -> list[Figure]:
    """A given name keeps its label, or else the most mentioned does."""
    ranked = sorted(figures, key=lambda figure: not figure.is_named)
    labels = numbered([figure.label for figure in ranked])
    label_of = {figure.entity.id: label for figure, label in zip(ranked, labels, strict=True)}
    return [replace(figure, label=label_of[figure.entity.id]) for figure in figures]
