"""A cast applied to a document: any system's result, changed as little as it takes to obey it."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from hybridcoref.characters.aliases import find_aliases, mentions_at, named_mentions
from hybridcoref.characters.cast_file import alias_words, read_cast
from hybridcoref.core.constraints import CAST, Character, cast_links
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Link, Mention, Resolution
from hybridcoref.formats.tei.source import TeiSource, turn_of
from hybridcoref.german.lexicon import Lexicon
from hybridcoref.german.naming import named_entities
from hybridcoref.german.pronouns import NEUTER, is_capital_midway, pronoun_of
from hybridcoref.speech.quotes import find_quotes
from hybridcoref.speech.turns import find_turns, speaker_mentions

logger = logging.getLogger(__name__)


class Cast:
    """A cast file. The `lexicon` helps to tell its names from ordinary words."""

    def __init__(self, file: Path, lexicon: Lexicon) -> None:
        self._file, self._characters, self._lexicon = file, read_cast(file), lexicon

    def mentions(
        self, document: Document, mentions: Iterable[Mention], nested: bool, add: bool
    ) -> dict[Mention, Character]:
        """Who the mentions are that an alias names. What matches nothing is reported."""
        occurrences = find_aliases(document, self._characters, self._lexicon)
        named = named_mentions(occurrences, mentions, nested, add)
        used, present = {each.words for each in occurrences}, set(named.values())
        for character in self._characters:
            unused = [repr(alias) for alias in character.aliases if alias_words(alias) not in used]
            if unused or character not in present:
                what = ", ".join(unused) if character in present else f"the entry {character.name}"
                place = (self._file, character.line, document.name, what)
                logger.warning("%s, line %d: no mention in %s matches %s", *place)
        return named

    def homonyms(self, result: Resolution, nested: bool) -> dict[Mention, Character]:
        """The mentions that only look like a character's name, as in *mit Ernst und Würde*."""
        occurrences = find_aliases(result.document, self._characters, self._lexicon)
        homonyms = [each for each in occurrences if each.is_homonym]
        return {
            mention: occurrence.character
            for occurrence, mentions in mentions_at(homonyms, result.mentions, nested)
            for mention in mentions
            if nested or mention == occurrence.span
        }

    def warn_of_ban(self, character: Character, ban: str, document: Document) -> None:
        if character in self._characters:  # and is no speaker that the text's markup names
            cause = f"the entry {character.name} joins what the ban {ban} keeps apart"
            place = (self._file, character.line, document.name, cause)
            logger.warning("%s, line %d: in %s, %s; the cast wins", *place)


def obey(
    result: Resolution,
    cast: Mapping[Mention, Character],
    homonyms: Mapping[Mention, Character] | None = None,
) -> Resolution:
    """One entity for each character, with its name and gender, and no pronoun of the other one.

    One of the `homonyms` that was linked to the character whom it looks like is no mention.
    """
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and most texts have no cast

    links = [*cast_links(cast), *sorted(result.links, key=lambda link: -link.score)]
    mentions = sorted({*result.mentions, *cast})
    who = _spread(cast, mentions, links)
    removed = {m for m, alike in (homonyms or {}).items() if who.get(m) == alike and m not in cast}
    mentions = [mention for mention in mentions if mention not in removed]
    links = [link for link in links if removed.isdisjoint((link.mention, link.antecedent))]
    document = result.document
    spoken = {at for quote in find_quotes(document) for at in range(quote.first, quote.last)}
    spoken.update(at for turn in find_turns(document) for at in turn.tokens)
    # Pronouns that do not fit are set aside, but stay with each other.
    misfits = {m for m in who if not _fits(m, who[m].gender, m.first in spoken)}
    side = {mention: (who.get(mention), mention in misfits) for mention in mentions}
    sets, kept = DisjointSet(mentions), []
    members = defaultdict(list)
    for mention in mentions:
        if mention in who and mention not in misfits:
            members[who[mention]].append(mention)
    bridges = [Link(b, a, CAST, 1.0) for group in members.values() for a, b in pairwise(group)]
    for link in (*links, *bridges):
        if side[link.mention] == side[link.antecedent] and sets.merge(
            link.mention, link.antecedent
        ):
            kept.append(link)

    character_of = {group[0]: character for character, group in members.items()}
    entities = []
    for entity in named_entities(sets.subsets()):
        if given := character_of.get(entity.mentions[0]):
            entity = replace(entity, name=given.name, gender=given.gender, default_name=None)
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
