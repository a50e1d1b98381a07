"""A cast applied to a document: any system's result, changed as little as it takes to obey it."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from hybridcoref.characters.cast_file import (
    CHAINS,
    MENTIONS,
    SPEECHES,
    SPOKEN_TO,
    Entry,
    Place,
    alias_words,
    read_cast,
)
from hybridcoref.characters.cast_matching import (
    Occurrence,
    PlaceFinder,
    find_aliases,
    mentions_at,
    mentions_by_token,
    named_mentions,
)
from hybridcoref.characters.cast_moves import (
    ADDRESSEE,
    SPEAKER,
    Reference,
    Role,
    hangs_on,
    move,
    named_as,
    owners_in,
    with_dependants,
)
from hybridcoref.characters.speeches import speeches_of
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity, Link, Mention, Quote, Resolution
from hybridcoref.entities import CAST, Character, cast_links, named_entities
from hybridcoref.formats.tei_reader import TeiSource, turn_of
from hybridcoref.german.function_words import NEUTER, is_capital_midway, pronoun_of
from hybridcoref.german.lexicon import Lexicon
from hybridcoref.speech.quotes import find_quotes
from hybridcoref.speech.turns import find_turns, speaker_mentions

logger = logging.getLogger(__name__)

_ROLE_OF = {SPEECHES: SPEAKER, SPOKEN_TO: ADDRESSEE}


class Cast:
    """A cast file, or its `entries`. The `lexicon` helps to tell names from ordinary words."""

    def __init__(self, file: Path, lexicon: Lexicon, entries: list[Entry] | None = None) -> None:
        self.file, self.lexicon = file, lexicon
        self.entries = read_cast(file) if entries is None else entries

    def on(self, document: Document, nested: bool, add: bool = True) -> "Casting":
        """Its mentions are `nested` phrases or not. With `add`, a missed alias becomes one."""
        return Casting(self, document, nested, add)


class Casting:
    """A cast, with its aliases and places found in one document.

    A resolver may build on `marked` and `known`. Any result is then `applied`.
    """

    def __init__(self, cast: Cast, document: Document, nested: bool, add: bool) -> None:
        self._file, self._entries = cast.file, cast.entries
        self._document, self._nested, self._add = document, nested, add
        self._occurrences: list[Occurrence] = []
        if any(entry.all_aliases for entry in cast.entries):
            self._occurrences = find_aliases(document, cast.entries, cast.lexicon)
        finder = PlaceFinder(document)
        self._places = [
            (entry, place, finder.find(place)) for entry in cast.entries for place in entry.places
        ]

    def named(self, mentions: Iterable[Mention]) -> dict[Mention, Character]:
        """Who the mentions are that a character's alias names."""
        return self._by_alias(mentions, are_characters=True)

    def marked(self, mentions: Sequence[Mention]) -> list[Mention]:
        """With the mentions that the cast marks, and without those that it unmarks."""
        placed = self._placed(MENTIONS, mentions)
        unmarked = {mention for mention, (entry, _) in placed.items() if not entry.is_character}
        return sorted({*mentions, *placed} - unmarked)

    def known(self, mentions: Sequence[Mention]) -> dict[Mention, Character]:
        """Those `named`, and the single nouns and pronouns that are given to their characters.

        Not a single name: the merger would send all later uses of that name after it.
        """
        named = self.named(mentions)
        present, parse = set(named.values()), self._document.parse
        proper = {self._document.tokens[at].norm for at, w in enumerate(parse) if w.upos == "PROPN"}
        placed: dict[Mention, Character] = {
            mention: entry
            for mention, (entry, _) in self._placed(MENTIONS, mentions).items()
            if entry in present and proper.isdisjoint(mention.norm.split())
        }
        return placed | named

    def applied(
        self, result: Resolution, known: Mapping[Mention, Character] | None = None
    ) -> Resolution:
        """Aliases first, then chains, then single places. What matches nothing is reported.

        `known` are the mentions whose character the resolver was told; by default, those `named`.
        """
        named = self.named(result.mentions)
        if known := named if known is None else known:
            result = obey(result, known, self._homonyms(result))
        chains = self._placed(CHAINS, result.mentions)
        anchors: dict[Mention, Character] = {m: entry for m, (entry, _) in chains.items()}
        if anchors:
            result = obey(result, named | anchors)
        result = self._with_single_places(result, named | anchors)
        self._report_aliases(named)
        return result

    def warn_of_ban(self, character: Character, ban: str) -> None:
        if character in self._entries:  # and is no speaker that the text's markup names
            cause = f"the entry {character.name} joins what the ban {ban} keeps apart"
            self._warn(character.line, f"in {self._document.name}, {cause}; the cast wins")

    def _by_alias(
        self, mentions: Iterable[Mention], are_characters: bool
    ) -> dict[Mention, Character]:
        wanted = {entry for entry in self._entries if entry.is_character == are_characters}
        occurrences = [each for each in self._occurrences if each.character in wanted]
        return named_mentions(occurrences, mentions, self._nested, self._add and are_characters)

    def _homonyms(self, result: Resolution) -> dict[Mention, Character]:
        """The mentions that only look like a character's name, as in *mit Ernst und Würde*."""
        homonyms = [each for each in self._occurrences if each.is_homonym and self._add]
        return {
            mention: occurrence.character
            for occurrence, mentions in mentions_at(homonyms, result.mentions, self._nested)
            for mention in mentions
            if self._nested or mention == occurrence.span
        }

    def _placed(self, key: str, mentions: Iterable[Mention]) -> dict[Mention, tuple[Entry, Place]]:
        """The mention at each unique place of this key, or else the marked words as a new one."""
        covering = mentions_by_token(mentions)
        unique = [each for each in self._places if each[1].key == key and len(each[2]) == 1]
        bounds = {(span.first, span.last) for *_, (span,) in unique}
        placed: dict[Mention, tuple[Entry, Place]] = {}
        for entry, place, (span,) in unique:
            around = sorted({mention for index in span.indices for mention in covering[index]})
            same = [each for each in around if (each.first, each.last) == (span.first, span.last)]
            # Another model may have drawn other boundaries.
            alike = [
                each
                for each in around
                if (each.first, each.last) not in bounds
                and (each.head == span.head if self._nested else len(around) == 1)
            ]
            placed.setdefault(next(iter(same or alike), span), (entry, place))
        return placed

    def _with_single_places(
        self, result: Resolution, known: Mapping[Mention, Character]
    ) -> Resolution:
        result, placed = self._references(result)
        homes = {who: result.entity_of[m].id for m, who in known.items() if m in result.entity_of}
        ids: dict[Character, int | None] = {}
        added, unused_id = [], 1 + max((entity.id for entity in result.entities), default=0)
        for entry in self._entries:
            ids[entry] = homes.get(entry, unused_id + entry.number) if entry.is_character else None
            if entry not in homes:
                added.append(Entity(unused_id + entry.number, entry.name, (), entry.gender))
        dropped = {homes.get(entry) for entry in self._entries if not entry.is_character}
        unnamed = self._by_alias(result.mentions, are_characters=False)
        for entity in {result.entity_of[m].id: result.entity_of[m] for m in unnamed}.values():
            if all(each in unnamed or pronoun_of(each.norm) for each in entity.mentions):
                dropped.add(entity.id)
        gone = [each for each, id in owners_in(result).items() if id is not None and id in dropped]
        if not (placed or gone or unnamed):
            return result
        gender_of = {ids[entry]: entry.gender for entry in self._entries}
        spoken = _spoken(self._document)

        def fits(each: Reference, id: int) -> bool:
            return isinstance(each, Role) or _fits(each, gender_of[id], each.first in spoken)

        wanted = dict.fromkeys(unnamed) | {each: ids[entry] for each, entry in placed.items()}
        exact = {each for each, entry in placed.items() if entry.is_exact}
        parents = dict(pair for pair in hangs_on(result).items() if exact.isdisjoint(pair))
        moves = dict.fromkeys(gone) | with_dependants(wanted, parents, fits)
        marked = {id for each, id in moves.items() if isinstance(each, Mention)}
        for entry in dict.fromkeys(placed.values()):
            if entry not in homes and ids[entry] not in marked and entry.is_character:
                cause = f"{entry.name} has no mention in {self._document.name}"
                self._warn(entry.line, f"{cause}, so its speeches are no one's; give it one")
        return move(result, moves, added)

    def _references(self, result: Resolution) -> tuple[Resolution, dict[Reference, Entry]]:
        """Whose each single place is. The result gains the speeches that it lacked."""
        placed: dict[Reference, Entry] = {
            mention: entry
            for mention, (entry, _) in self._placed(MENTIONS, result.mentions).items()
        }
        has_speeches = any(place.key in _ROLE_OF for _, place, _ in self._places)
        speeches = [*result.quotes, *speeches_of(result)] if has_speeches else []
        quotes = {quote.first: quote for quote in result.quotes}
        first_use: dict[object, tuple[Entry, Place]] = {}
        for entry, place, spans in self._places:
            found: Sequence[Mention | Quote] = spans
            if place.key in _ROLE_OF:
                found = _speeches_at(spans, speeches, place)
            if len(found) != 1:
                self._report_place(place, found)
                continue
            (one,) = found
            owner, other = first_use.setdefault((place.key, one.first, one.last), (entry, place))
            if owner != entry:
                cause = f"{str(place)!r} is given away in line {other.line} too, which counts"
                self._warn(place.line, cause)
            elif isinstance(one, Quote):
                quotes.setdefault(one.first, one)
                placed[Role(one.first, _ROLE_OF[place.key])] = entry
        if len(quotes) > len({quote.first for quote in result.quotes}):
            result = replace(result, quotes=[quotes[first] for first in sorted(quotes)])
        return result, placed

    def _report_place(self, place: Place, found: Sequence[Mention | Quote]) -> None:
        name, passage = self._document.name, repr(str(place))
        if found:
            cause = f"{passage} stands {len(found)} times in {name}; add words until it is unique"
        else:
            cause = (
                f"no {'speech' if place.key in _ROLE_OF else 'passage'} in {name} matches {passage}"
            )
        self._warn(place.line, cause)

    def _report_aliases(self, named: Mapping[Mention, Character]) -> None:
        used = {each.words for each in self._occurrences}
        present = {*named.values(), *(entry for entry in self._entries if entry.places)}
        for entry in self._entries:
            unused = [repr(alias) for alias in entry.aliases if alias_words(alias) not in used]
            is_present = entry in present or (
                not entry.is_character and not used.isdisjoint(map(alias_words, entry.all_aliases))
            )
            if unused or not is_present:
                what = ", ".join(unused) if is_present else f"the entry {entry.name}"
                self._warn(entry.line, f"no mention in {self._document.name} matches {what}")

    def _warn(self, line: int | None, cause: str) -> None:
        logger.warning("%s, line %s: %s", self._file, line, cause)


def _speeches_at(spans: Sequence[Mention], speeches: Sequence[Quote], place: Place) -> list[Quote]:
    """Those that open with a span, or else those around one. Bracketed words may be a new one."""
    opened, around = [], []
    for span in spans:
        tokens = span.document.tokens
        word = next(at for at in span.indices if any(map(str.isalnum, tokens[at].text)))
        if inner := [each for each in speeches if each.first <= word <= each.last]:
            around.append(speech := max(inner, key=lambda each: each.first))
            if not any(token.norm[:1].isalnum() for token in tokens[speech.first : word]):
                opened.append(speech)
        elif place.has_brackets:
            around.append(Quote(span.first, span.last))
    return opened or list(dict.fromkeys(around))


def obey(
    result: Resolution,
    cast: Mapping[Mention, Character],
    homonyms: Mapping[Mention, Character] | None = None,
) -> Resolution:
    """One entity for each character, with its name and gender, and no pronoun of the other one.

    One of the `homonyms` that was linked to the character whom it looks like is no mention.
    """
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and most texts have no cast

    entity_of = result.entity_of
    own = [
        link
        for link in sorted(result.links, key=lambda link: -link.score)
        if link.mention in entity_of and entity_of[link.mention] is entity_of.get(link.antecedent)
    ]
    # A file may have entities without the links that made them.
    implied = [Link(b, a, "", 0.0) for each in result.entities for a, b in pairwise(each.mentions)]
    links = [*cast_links(cast), *own, *implied]
    mentions = sorted({*result.mentions, *cast})
    who = _spread(cast, mentions, links)
    removed = {m for m, alike in (homonyms or {}).items() if who.get(m) == alike and m not in cast}
    mentions = [mention for mention in mentions if mention not in removed]
    links = [link for link in links if removed.isdisjoint((link.mention, link.antecedent))]
    spoken = _spoken(result.document)
    # Pronouns that do not fit are set aside, but stay with each other.
    misfits = {
        m for m, c in who.items() if not (c.is_exact or _fits(m, c.gender, m.first in spoken))
    }
    side = {mention: (who.get(mention), mention in misfits) for mention in mentions}
    sets, kept = DisjointSet(mentions), []
    members = defaultdict(list)
    for mention in mentions:
        if mention in who and mention not in misfits:
            members[who[mention]].append(mention)
    bridges = [Link(b, a, CAST, 1.0) for group in members.values() for a, b in pairwise(group)]
    for link in (*links, *bridges):
        is_allowed = side[link.mention] == side[link.antecedent]
        if is_allowed and sets.merge(link.mention, link.antecedent) and link.source:
            kept.append(link)

    character_of = {group[0]: character for character, group in members.items()}
    entities = []
    for entity in named_entities(sets.subsets()):
        if given := character_of.get(entity.mentions[0]):
            entity = replace(entity, name=given.name, gender=given.gender, default_name=None)
        elif who.keys().isdisjoint(entity.mentions):
            entity = named_as(entity, entity_of[entity.mentions[0]])
        entities.append(entity)
    id_of = {mention: entity.id for entity in entities for mention in entity.mentions}
    old = {each.id: [m for m in each.mentions if m in id_of] for each in result.entities}

    def successor(entity: int | None, token: int) -> int | None:
        """An entity that was split goes on as that part of it which is nearest."""
        if entity is None or not old[entity]:
            return None
        after = bisect_left(old[entity], token, key=lambda mention: mention.first)
        near = old[entity][max(0, after - 1) : after + 1]
        return id_of[min(near, key=lambda mention: abs(mention.first - token))]

    quotes = [
        replace(q, speaker=successor(q.speaker, q.first), addressee=successor(q.addressee, q.first))
        for q in result.quotes
    ]
    return replace(result, entities=entities, quotes=quotes, links=kept)


def _spread(
    cast: Mapping[Mention, Character], mentions: list[Mention], links: Iterable[Link]
) -> dict[Mention, Character]:
    """Who each mention is. Between two characters, the weakest link gives way."""
    from scipy.cluster.hierarchy import DisjointSet

    sets, character_of = DisjointSet(mentions), dict(cast)
    for link in links:
        one, other = (character_of.get(sets[end]) for end in (link.mention, link.antecedent))
        if not one or not other or one == other:
            sets.merge(link.mention, link.antecedent)
            if character := one or other:
                character_of[sets[link.mention]] = character
    return {m: character_of[sets[m]] for m in mentions if sets[m] in character_of}


def misfits_of(result: Resolution, gender: str) -> list[Mention]:
    """The pronouns that do not go along to a character of this gender."""
    spoken = _spoken(result.document)
    return [each for each in result.mentions if not _fits(each, gender, each.first in spoken)]


def _spoken(document: Document) -> set[int]:
    quoted = {at for quote in find_quotes(document) for at in range(quote.first, quote.last)}
    return quoted.union(*(turn.tokens for turn in find_turns(document)))


def _fits(mention: Mention, gender: str | None, is_spoken: bool) -> bool:
    """Neuter forms fit both, as in *das Mädchen … es*, and in speech *Sie* may be polite."""
    pronoun = pronoun_of(mention.norm)
    if gender is None or pronoun is None or pronoun.person < 3:
        return True
    may_be_polite = is_spoken or is_capital_midway(mention.document, mention.first)
    if may_be_polite and pronoun.family in ("sie", "ihr", "ihre", "ihnen"):
        return True
    return not pronoun.agreement.isdisjoint({gender, NEUTER})


def with_speakers(
    document: Document, mentions: Iterable[Mention], named: Mapping[Mention, Character], add: bool
) -> dict[Mention, Character]:
    """Those that a user's cast has `named`, and who the speakers of a TEI play are.

    It may `add` a speaker heading that is no mention yet.
    """
    if not (source := TeiSource.of(document)):
        return dict(named)
    ordered = sorted({*mentions, *named})
    speakers: dict[Mention, Character] = {}
    for part in source.parts:
        if part.is_joint:
            continue
        turn = turn_of(document, part)
        heading, ich = speaker_mentions(turn, ordered)
        words = [at for at in turn.heading if document.tokens[at].norm[:1].isalnum()]
        if heading is None and add and words:
            heading = Mention(document, words[0], words[-1])
        speakers |= {mention: part.character for mention in (heading, ich) if mention}
    # An entry that matches one of a speaker's headings stands for that speaker in all turns.
    entry_for = {who: named[mention] for mention, who in speakers.items() if mention in named}
    return {mention: entry_for.get(who, who) for mention, who in speakers.items()} | dict(named)
