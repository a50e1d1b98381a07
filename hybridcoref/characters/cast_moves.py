"""Giving a mention or a speech to someone else, with all that hangs on it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from hybridcoref.characters.speeches import is_address
from hybridcoref.core.resolution import Entity, Link, Mention, Quote, Resolution
from hybridcoref.entities import CAST, named_entities
from hybridcoref.german.function_words import pronoun_of
from hybridcoref.speech.quotes import innermost_quotes

SPEAKER, ADDRESSEE = "speaker", "addressee"
# In tokens. A link that reaches further names a character, and not a place in the text.
_PRONOUN_REACH, _INQUIT_REACH = 200, 30


class Role(NamedTuple):
    """The speaker or the addressee of the speech that begins at the token `first`."""

    first: int
    kind: str


# What belongs to an entity.
Reference = Mention | Role


def owners_in(result: Resolution) -> dict[Reference, int | None]:
    """The id of the entity of each mention and role."""
    owners: dict[Reference, int | None] = {m: entity.id for m, entity in result.entity_of.items()}
    for quote in result.quotes:
        owners[Role(quote.first, SPEAKER)] = quote.speaker
        owners[Role(quote.first, ADDRESSEE)] = quote.addressee
    return owners


def hangs_on(result: Resolution) -> dict[Reference, Reference]:
    """What each pronoun and role goes along with. It may run in a circle.

    *Er* hangs on its antecedent, *ich* and *du* on the roles of their speech, a speaker on the
    mention in *sagte er*, and an addressee on the name that the speech calls it by.
    """
    quotes = sorted(result.direct_quotes, key=lambda quote: (quote.first, -quote.last))
    around = [
        None if at is None else quotes[at] for at in innermost_quotes(result.document, quotes)
    ]
    parents: dict[Reference, Reference] = dict(_antecedents(result))
    for mention in result.mentions:
        pronoun, quote = pronoun_of(mention.norm), around[mention.first]
        if not (pronoun and quote):
            continue
        is_addressee = result.entity_of[mention].id == quote.addressee
        if pronoun.family == "ich":
            parents[mention] = Role(quote.first, SPEAKER)
        elif pronoun.family == "du" or (
            is_addressee and (is_address(mention) or mention.norm.startswith(("Sie", "Ih")))
        ):
            parents[mention] = Role(quote.first, ADDRESSEE)
    return parents | dict(_anchors_of_roles(result, quotes, around))


def _antecedents(result: Resolution) -> Iterator[tuple[Mention, Mention]]:
    """Of the third person. Without a link, it is the entity's mention before."""
    links = {link.mention: link for link in sorted(result.links, key=lambda link: link.score)}
    for entity in result.entities:
        for before, mention in pairwise((None, *entity.mentions)):
            if mention is None or not (pronoun := pronoun_of(mention.norm)) or pronoun.person < 3:
                continue
            link = links.get(mention)
            antecedent = link.antecedent if link else before
            if (
                antecedent
                and result.entity_of.get(antecedent) is entity
                and abs(mention.first - antecedent.first) <= _PRONOUN_REACH
                and not (link and link.source == CAST)
            ):
                yield mention, antecedent


def _anchors_of_roles(
    result: Resolution, quotes: Sequence[Quote], around: Sequence[Quote | None]
) -> Iterator[tuple[Role, Reference]]:
    mentions, paragraph_of = result.mentions, result.document.paragraph_of
    starts = [mention.first for mention in mentions]
    for before, quote in zip([None, *quotes], quotes, strict=False):
        reach = (quote.first - _INQUIT_REACH, quote.last + _INQUIT_REACH)
        near = mentions[bisect_left(starts, reach[0]) : bisect_left(starts, reach[1])]
        paragraphs = paragraph_of[quote.first], paragraph_of[quote.last]
        inquit = [
            mention
            for mention in near
            if result.entity_of[mention].id == quote.speaker
            and not quote.first <= mention.first <= quote.last
            and around[mention.first] is None
            and paragraph_of[mention.first] in paragraphs
        ]
        called = [
            mention
            for mention in near
            if result.entity_of[mention].id == quote.addressee
            and around[mention.first] is quote
            and not pronoun_of(mention.norm)
        ]
        speaker, addressee = Role(quote.first, SPEAKER), Role(quote.first, ADDRESSEE)
        if (
            before
            and before.speaker == quote.speaker
            and 0 < quote.first - before.last <= _INQUIT_REACH
            and paragraph_of[before.last] == paragraphs[0]
        ):
            yield speaker, Role(before.first, SPEAKER)
            if before.addressee == quote.addressee and not called:
                yield addressee, Role(before.first, ADDRESSEE)
        elif inquit:
            yield (
                speaker,
                min(inquit, key=lambda m: max(quote.first - m.last, m.first - quote.last)),
            )
        if called:
            yield addressee, called[0]


def with_dependants(
    moves: Mapping[Reference, int | None],
    parents: Mapping[Reference, Reference],
    fits: Callable[[Reference, int], bool] = lambda _reference, _entity: True,
) -> dict[Reference, int | None]:
    """The moves, and what follows them unless it is moved itself. Nothing follows to no one."""
    children = defaultdict(list)
    for child, parent in parents.items():
        children[parent].append(child)
    moved = dict(moves)
    # Whoever says *ich* speaks, so the speech goes with it.
    for reference, entity in moves.items():
        role = parents.get(reference)
        if entity is not None and isinstance(reference, Mention) and isinstance(role, Role):
            moved.setdefault(role, entity)
    waiting = list(moved)
    while waiting:
        parent = waiting.pop()
        if (entity := moved[parent]) is None:
            continue
        followers = [each for each in children[parent] if each not in moved and fits(each, entity)]
        moved |= dict.fromkeys(followers, entity)
        waiting += followers
    return moved


def move(
    result: Resolution, moves: Mapping[Reference, int | None], added: Sequence[Entity] = ()
) -> Resolution:
    """Each reference under the entity of that id, which may be an `added` one, or under no one.

    A mention that the result lacks is marked, and one that goes to no one is unmarked.
    """
    before = owners_in(result)
    owners = before | dict(moves)
    members = defaultdict(list)
    for reference, owner in owners.items():
        if isinstance(reference, Mention) and owner is not None:
            members[owner].append(reference)
    old = {entity.id: entity for entity in (*result.entities, *added)}
    old_id = {min(mentions): id for id, mentions in members.items()}
    entities = [
        named_as(entity, old[old_id[entity.mentions[0]]])
        for entity in named_entities(members.values())
    ]
    new_id: dict[int | None, int] = {old_id[each.mentions[0]]: each.id for each in entities}
    quotes = []
    for quote in result.quotes:
        roles = Role(quote.first, SPEAKER), Role(quote.first, ADDRESSEE)
        speaker, addressee = (new_id.get(owners[role]) for role in roles)
        if speaker == addressee and roles[0] in moves and roles[1] not in moves:
            addressee = None
        quotes.append(replace(quote, speaker=speaker, addressee=addressee))
    links = [
        link
        for link in result.links
        if owners.get(link.mention) is not None
        and owners[link.mention] == owners.get(link.antecedent)
    ]
    linked = {link.mention for link in links}
    for entity in entities:
        stayed = [each for each in entity.mentions if owners[each] == before.get(each)]
        came = [each for each in entity.mentions if owners[each] != before.get(each)]
        for mention in (each for each in came if each not in linked):
            home = stayed[max(0, bisect_left(stayed, mention) - 1)] if stayed else came[0]
            if home != mention:
                links.append(Link(mention, home, CAST, 1.0))
    return replace(result, entities=entities, quotes=quotes, links=links)


def named_as(entity: Entity, other: Entity) -> Entity:
    """With the other's name and gender, if those were given."""
    if not other.is_named:
        return entity
    return replace(entity, name=other.name, gender=other.gender, default_name=None)
