"""Answers to "why?" about a result."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from hybridcoref.core.choices import HYBRID, SIEVES
from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Entity, Link, Mention, Resolution
from hybridcoref.entities import pooled
from hybridcoref.export.marked_text import address, chain_of_links, located
from hybridcoref.german.function_words import FEMININE, MASCULINE, NEUTER, PLURAL
from hybridcoref.mentions.profile import Profile
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import FileOptions, Options
from hybridcoref.pipeline.parts import Parts
from hybridcoref.sieves.constraints import describe_veto
from hybridcoref.sieves.detection import MentionFinder
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.passes import Pass

logger = logging.getLogger(__name__)

_OF_THE_HYBRID = ("fast", "large", "model", "merger")
_PERSONS = {1: "first-person ", 2: "second-person "}


def explain(
    file: Path, words: Sequence[str], system: str, options: Options, how: FileOptions
) -> str:
    """For one word, how it came into its entity. For two, what joins or parts them."""
    driver = Driver(options)
    driver.parts.models.checked_systems([system])
    if system == SIEVES and (idle := [name for name in _OF_THE_HYBRID if getattr(options, name)]):
        logger.warning("This explains the sieves, which use no --%s", idle[0])
    inputs = driver.read(file, how)
    if len(inputs) != 1:
        raise InputError(file, f"holds {len(inputs)} documents, and explain takes one")
    (source,) = inputs
    analysis = source.analyse()
    parts, document, cast = source.parts, analysis.document, source.cast_file
    tokens = [_find_token(document, word, file) for word in words]
    given = None if source.mentions is None else analysis.own(source.mentions)
    result = analysis.resolve(system, given, source.cast)
    found = [_mention_at(result, token) for token in tokens]
    lines = []
    for token, mention in zip(tokens, found, strict=True):
        if mention is None:
            cause = "the input marks none here"
            if given is None and system != SIEVES:
                cause = _why_not_chosen(parts, analysis, token)
            elif given is None:
                cause = MentionFinder(document, parts.sieves.rules).objection(token) or (
                    "no rule linked it, and this domain drops singletons"
                )
            lines += [located(Mention(document, token, token)), f"This is no mention: {cause}."]
    if not lines:
        mentions = [mention for mention in found if mention]
        if len(words) == 1:
            lines = _on_one(result, mentions[0], system)
        else:
            # The cast may have added mentions that the sieves would not find.
            lines = _on_two(result, mentions, system, parts, result.mentions if cast else given)
            lines += [f"The cast {cast} stands above all of this."] if cast else []
        if system in (SIEVES, HYBRID):  # the networks assume nothing of the kind
            profiles = parts.sieves.rules.profiles(document, result.mentions)
            lines += [_assumed(profile) for profile in profiles if profile.mention in mentions]
    return "\n".join(lines)


def _assumed(profile: Profile) -> str:
    """As in *Assumed for sie#1: pronoun, feminine singular, or plural*."""
    genders = [gender for gender in (MASCULINE, FEMININE, NEUTER) if gender in profile.agreement]
    singular = "singular of any gender" if genders[2:] else f"{' or '.join(genders)} singular"
    readings = [singular] if genders else []
    readings += [PLURAL] if PLURAL in profile.agreement else []
    kind = _PERSONS.get(profile.person, "") + profile.kind
    return f"Assumed for {address(profile.mention)}: {kind}, {', or '.join(readings)}."


def _why_not_chosen(parts: Parts, analysis: Analysis, token: int) -> str:
    proposals = analysis.encoded.proposals
    chance = max((proposals[span] for span in proposals if span.head == token), default=0.0)
    objection = MentionFinder(analysis.document, parts.sieves.rules).objection(token)
    sieves = f"for the sieves, {objection}" if objection else "the sieves take it for one"
    singletons = "" if parts.sieves.rules.mentions.singletons else "; singletons are dropped"
    return f"the network gives it {chance:.2f}; {sieves}{singletons}"


def _on_one(result: Resolution, mention: Mention, system: str) -> list[str]:
    entity = result.entity_of[mention]
    if len(entity.mentions) == 1:
        subject = "No rule" if system == SIEVES else "Nothing"
        return [located(mention), f"{subject} linked this mention: it is an entity of its own."]
    # From an entity's first mention there is no way back, so show the way on to its second.
    goal = entity.mentions[mention == entity.mentions[0]]
    title = f"In entity {entity.id}, {entity.name}, of {len(entity.mentions)} mentions:"
    return [title, *chain_of_links(mention, _path(result, mention, goal))]


def _on_two(
    result: Resolution, pair: list[Mention], system: str, parts: Parts, given: list[Mention] | None
) -> list[str]:
    earlier, later = sorted(pair)
    a, b = result.entity_of[earlier], result.entity_of[later]
    if a is b:
        title = f"Both are in entity {a.id}, {a.name}:"
        return [title, *chain_of_links(later, _path(result, later, earlier))]
    apart = [
        located(earlier),
        located(later),
        f"They are in different entities: {a.id}, {a.name}, and {b.id}, {b.name}.",
    ]
    if system != SIEVES:
        hint = "With --system sieves, each rule gives its objection."
        return [*apart, *_weighed(result, later, a), hint]
    veto, objections = why_apart(parts.sieves, result, given, pair)
    width = max(map(len, objections), default=0)
    return [
        *apart,
        f"No rule may join these entities, for {veto}."
        if veto
        else "No veto parts these entities.",
        *(f"  {name:<{width}}  {objection}" for name, objection in objections.items()),
    ]


def _weighed(result: Resolution, mention: Mention, other: Entity) -> list[str]:
    """The options that the later mention had, with the other's entity among them."""
    chances = pooled(result.evidence.antecedents.get(mention, {}), result.entity_of)
    unasked = other not in chances
    chances.setdefault(other, 0.0)
    options = sorted(chances, key=lambda entity: -chances[entity])
    lines = ["The later one's options were:"]
    for entity in options:
        if entity is other or chances[entity] >= 0.01:
            name = f"entity {entity.id}, {entity.name}" if entity else "a new entity"
            lines.append(f"  {chances[entity]:.2f}  {name}")
    if unasked:
        lines.append("No part suggested the other entity, or a ban or a rival name ruled it out.")
    return lines


def _path(result: Resolution, start: Mention, goal: Mention) -> list[Link]:
    """An entity's links form a tree, so there is exactly one way between two of its mentions."""
    around: dict[Mention, list[tuple[Mention, Link]]] = defaultdict(list)
    for link in result.links:
        around[link.mention].append((link.antecedent, link))
        around[link.antecedent].append((link.mention, link))
    towards_goal: dict[Mention, tuple[Mention, Link]] = {}
    queue = [goal]
    for mention in queue:
        for other, link in around[mention]:
            if other != goal and other not in towards_goal:
                towards_goal[other] = (mention, link)
                queue.append(other)
    path = []
    while start != goal:
        start, link = towards_goal[start]
        path.append(link)
    return path


def _mention_at(result: Resolution, token: int) -> Mention | None:
    """The narrowest mention that the token heads, or else that holds it."""
    around = [mention for mention in result.mentions if mention.first <= token <= mention.last]
    return min(around, key=lambda m: (m.head != token, m.last - m.first), default=None)


def _find_token(document: Document, address: str, file: Path) -> int:
    """`Hexe` is the first such word, `Hexe#3` the third, and `@120` the token at that offset."""
    tokens = document.tokens
    if offset := re.fullmatch(r"@(\d+)", address):
        for index, token in enumerate(tokens):
            if token.start <= int(offset[1]) < token.end:
                return index
        raise InputError(file, f"there is no word at offset {offset[1]}")
    numbered = re.fullmatch(r"(.+)#(\d+)", address)
    text, number = (numbered[1], int(numbered[2])) if numbered else (address, 1)
    words = text.split()
    starts = [
        at for at in range(len(tokens)) if [t.text for t in tokens[at : at + len(words)]] == words
    ]
    if not starts or not words:
        nearest = get_close_matches(text, {token.text for token in tokens}, n=1)
        hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
        raise InputError(file, f"there is no word {text!r}{hint}")
    if not 1 <= number <= len(starts):
        raise InputError(file, f"{text!r} is there {len(starts)} times, so there is no {address}")
    return starts[number - 1] + len(words) - 1


def why_apart(
    sieves: Sieves, result: Resolution, mentions: list[Mention] | None, pair: list[Mention]
) -> tuple[str | None, dict[str, str]]:
    """The veto between their entities, if any, and each rule's objection to the link.

    `mentions` are those that were given to the sieves for `result`.
    """
    earlier, later = sorted(pair)
    objections: dict[str, str] = {}

    def watch(current: Pass, profile: Profile) -> None:
        # A relation may lead forwards, as from *ich* to the speaker who is named after the quote.
        forwards = profile.mention == earlier and current.rule.relation
        if profile.mention == later or forwards:
            other = current.state.profile_of[earlier if profile.mention == later else later]
            objections[current.rule.name] = current.objection(profile, other)

    state = sieves.run(result.document, mentions, watch)
    a, b = state.profile_of[earlier], state.profile_of[later]
    by_rule = {
        rule.name: objections.get(rule.name)
        or f"for {later.text!r}, {rule.mention.objection(b, state.lexicon)}"
        for rule in sorted(sieves.rules.rules, key=lambda rule: rule.name not in objections)
        if not rule.forbid
    }
    veto = state.veto(a, b)
    return describe_veto(veto) if veto else None, by_rule
