"""A cast drawn from the list of characters, for a user to correct.

An alias takes every mention that it matches. So each one is tried on the text, and is kept only if
it takes nothing from another character.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from hybridcoref.characters.cast_file import alias_words, write_cast
from hybridcoref.characters.cast_matching import Occurrence, find_aliases, mentions_at
from hybridcoref.characters.roster import Figure, lexicon_of, marks_phrases, roster_of
from hybridcoref.characters.traits import Appellation, pronouns_of
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.entities import Character
from hybridcoref.german.declension import NOMINATIVE, Designation
from hybridcoref.german.function_words import INDEFINITE, NEUTER, determiner_kind, pronoun_of
from hybridcoref.mentions.phrases import Phrase, phrases_of

_MOST_CHARACTERS, _MOST_ALIASES, _FEWEST_MENTIONS = 40, 8, 3
# For each match among a character's own mentions. In a long text, a few are always linked wrongly.
_MOST_OTHERS, _MOST_MISFITS = 0.05, 0.1
_MOST_STRAYS_OF_A_NAME, _MOST_STRAYS_OF_AN_ALIAS = 1.0, 1 / 3

Words = tuple[str, ...]


@dataclass(eq=False)
class _Entry:
    """A character of the draft. Results that list the same name share an entry."""

    name: str
    figures: dict[Resolution, Figure] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)
    objection: str = ""  # why it is commented out

    @property
    def size(self) -> int:
        return sum(len(figure.entity.mentions) for figure in self.figures.values())

    @property
    def character(self) -> Character:
        sexes = {_sure_sex(figure) for figure in self.figures.values()}
        return Character(self.name, tuple(self.aliases), sexes.pop() if len(sexes) == 1 else None)

    def is_proper_name(self, text: str) -> bool:
        called = (each for figure in self.figures.values() for each in figure.appellations)
        return any(each.is_name and each.text == text for each in called)


@dataclass
class _Matches:
    """What an alias takes. A stray lies outside the character, but reads just like its own."""

    own: int = 0
    strays: int = 0
    others: int = 0


def draft_cast(results: Iterable[Resolution]) -> str:
    """The main characters as a cast file. One whose name others share is commented out."""
    texts = [_Text(result) for result in results]
    entries = _entries([text.result for text in texts])
    # A longer alias takes its words from a shorter one, so dropping it may call for dropping more.
    while _drop_what_takes_others(entries, texts):
        pass
    notes = ["; ".join(filter(None, (f"{each.size} mentions", each.objection))) for each in entries]
    characters = [entry.character for entry in entries]
    return write_cast(characters, notes, {entry.name for entry in entries if entry.objection})


def _entries(results: Sequence[Resolution]) -> list[_Entry]:
    by_name: dict[Words, _Entry] = {}
    for result in results:
        for figure in roster_of(result):
            name = _name(figure)
            if figure.appellations and _can_be_alias(name) and figure.number == 1:
                by_name.setdefault(alias_words(name), _Entry(name)).figures.setdefault(
                    result, figure
                )
    entries = [entry for entry in by_name.values() if entry.size >= _FEWEST_MENTIONS]
    entries = sorted(entries, key=lambda entry: -entry.size)[:_MOST_CHARACTERS]
    uses: Counter[tuple[_Entry, str]] = Counter()
    for entry in entries:
        for figure in entry.figures.values():
            for each in figure.appellations:
                if each.text in figure.aliases and not each.is_indefinite:
                    uses[entry, each.text] += len(each.uses)
    taken = {alias_words(entry.name) for entry in entries}
    for (entry, alias), _ in uses.most_common():
        is_free = _can_be_alias(alias) and alias_words(alias) not in taken
        if is_free and "," not in alias and ";" not in alias and len(entry.aliases) < _MOST_ALIASES:
            taken.add(alias_words(alias))
            entry.aliases.append(alias)
    return entries


def _name(figure: Figure) -> str:
    """*der alte König* for the label *alter König*, since that is how the text says it."""
    if not figure.epithet:
        return figure.name
    words, agreement = tuple(figure.name.split()), figure.appellations[0].agreement
    return Designation(words, frozenset(), agreement, (figure.epithet,)).declined(NOMINATIVE)


def _can_be_alias(text: str) -> bool:
    return bool(alias_words(text)) and not pronoun_of(text)


def _sure_sex(figure: Figure) -> str | None:
    """A cast's gender makes one person of a group, and parts *die Wache* from her *sie*."""
    if figure.is_group or not figure.sex:
        return None
    if figure.entity.gender:
        return figure.entity.gender
    pronouns = [each for each in pronouns_of(figure.entity) if each.person == 3]
    misfits = sum(each.agreement.isdisjoint({figure.sex, NEUTER}) for each in pronouns)
    return figure.sex if misfits <= _MOST_MISFITS * len(pronouns) else None


def _drop_what_takes_others(entries: Sequence[_Entry], texts: Sequence["_Text"]) -> bool:
    """Drops each alias or entry that takes others' mentions. Returns whether there was any."""
    active = [entry for entry in entries if not entry.objection]
    matches: dict[Words, _Matches] = defaultdict(_Matches)
    for text in texts:
        text.count_matches(active, matches)
    has_changed = False
    for entry in active:
        kept = []
        for alias in entry.aliases:
            found = matches[alias_words(alias)]
            most_strays = _MOST_STRAYS_OF_AN_ALIAS if entry.is_proper_name(alias) else 0
            if found.own and _is_safe(found, most_strays):
                kept.append(alias)
        has_changed |= kept != entry.aliases
        entry.aliases = kept
        found = matches[alias_words(entry.name)]
        if not _is_safe(found, _MOST_STRAYS_OF_A_NAME):
            _give_up_name(entry)
            has_changed = True
        elif not (found.own or kept):  # a given name need not stand in the text, if an alias does
            entry.objection = "the name matches none of them"
    return has_changed


def _give_up_name(entry: _Entry) -> None:
    """*Herr Berg* will do where *Berg* would take his wife. Else the user must decide."""
    for alias in entry.aliases:
        if entry.is_proper_name(alias) and entry.name in alias.split():
            entry.aliases.remove(alias)
            entry.name = alias
            return
    entry.objection = "others have this name too"


def _is_safe(found: _Matches, most_strays: float) -> bool:
    return found.others <= _MOST_OTHERS * found.own and found.strays <= most_strays * found.own


class _Text:
    """One result, on which a draft's aliases are tried."""

    def __init__(self, result: Resolution) -> None:
        self.result = result
        self._lexicon = lexicon_of(result)
        self._phrases = phrases_of(result.document, result.mentions, self._lexicon)
        self._nested = marks_phrases(result)

    def count_matches(self, entries: Sequence[_Entry], matches: dict[Words, _Matches]) -> None:
        by_name = {entry.name: entry for entry in entries}
        cast = [Character(entry.name, tuple(entry.aliases)) for entry in entries]
        occurrences = find_aliases(self.result.document, cast, self._lexicon)
        for occurrence, mentions in mentions_at(occurrences, self.result.mentions, self._nested):
            found = matches[occurrence.words]
            figure = by_name[occurrence.character.name].figures.get(self.result)
            if occurrence.is_homonym or (occurrence.is_doubtful and not mentions):
                continue
            if figure is None:
                found.others += 1
            elif mentions and all(self.result.entity_of[m] is figure.entity for m in mentions):
                found.own += 1
            elif self._is_stray(occurrence, mentions, figure):
                found.strays += 1
            else:
                found.others += 1

    def _is_stray(self, occurrence: Occurrence, mentions: set[Mention], figure: Figure) -> bool:
        """Whether a match outside a character may well be that character, missed or split off."""
        phrases = [self._phrases.get(mention) for mention in mentions]
        if any(not each or len(each.words) > len(occurrence.words) for each in phrases):
            return False  # *Frau von Berg* is not *Berg*
        own = (each for each in figure.appellations if _is_called(each, occurrence))
        if not (called := next(own, None)):
            return False
        if called.is_name:
            return True
        # Any text has several who are called *Mutter* or *Mann*.
        if any(called.text in self._lexicon[name].words for name in ("family", "general")):
            return False
        return bool(phrases) and all(_reads_like(each, called) for each in phrases if each)


def _is_called(appellation: Appellation, occurrence: Occurrence) -> bool:
    """Whether the alias is this name or noun, with or without an adjective."""
    words = alias_words(appellation.text)
    if appellation.is_name:
        return occurrence.words == words
    return occurrence.words[-len(words) :] == words


def _reads_like(phrase: Phrase, called: Appellation) -> bool:
    """*der König*, but not *die Könige*, *der fremde König* or a second *ein König*."""
    if phrase.is_generic or called.agreement not in phrase.agreement:
        return False
    if _is_introduction(phrase):
        first = called.uses[0]
        return phrase.mention < first.mention and not _is_introduction(first)
    known = {adjective for use in called.uses for adjective in use.attributes.adjectives}
    return known.issuperset(phrase.attributes.adjectives)


def _is_introduction(phrase: Phrase) -> bool:
    return determiner_kind(phrase.attributes.determiner) == INDEFINITE
