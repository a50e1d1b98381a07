"""What a user's own rules demand of the hybrid, whatever the network thinks."""

from collections.abc import Collection, Iterator

from hybridcoref.core.constraints import Demands
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.core.resources import is_bundled
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.sieves.state import State


def demands_of(rules: RuleSet) -> Demands:
    """A rule of confidence 1 is hard. What the other built-in ones are worth has been learnt."""
    hard = {rule.name for rule in rules.rules if rule.confidence == 1}
    own = {rule.name for rule in rules.rules if not is_bundled(rule.file)}
    return Demands(frozenset(hard), frozenset(own - hard))


def mention_verdicts(
    sieves: Sieves, document: Document, by_rules: Collection[Mention], proposed: Collection[Mention]
) -> dict[Mention, bool]:
    """The spans that must be mentions, or must not: by a user's `words`, or for a hard link."""
    rules, verdicts = sieves.rules, {}
    for span in (*proposed, *by_rules) if rules.own_words else ():
        keys = rules.lexicon.stated_keys(document, span.head)
        own_keys = [key for key in keys if key in rules.own_words]
        stated = rules.lexicon.fact(own_keys, "mention")
        if stated == "false" or (stated and span in by_rules):
            verdicts[span] = stated == "true"
    hard = {
        r.name for r in rules.rules if r.confidence == 1 and not (r.forbid or is_bundled(r.file))
    }
    for link in sieves.run(document, sorted(by_rules)).links if hard else ():
        if link.source in hard:
            verdicts[link.mention] = verdicts[link.antecedent] = True
    return verdicts


def broken_bans(
    sieves: Sieves, result: Resolution, named: Collection[Mention]
) -> Iterator[tuple[Mention, str]]:
    """For the entities of `named` mentions: one of these, and a ban that the entity breaks."""
    if not any(rule.forbid for rule in sieves.rules.rules):
        return
    state = State(result.document, result.mentions, sieves.rules)
    for mention in {result.entity_of[each].id: each for each in named}.values():
        sides: set[tuple[str, bool]] = set()
        broken = set()
        for member in result.entity_of[mention].mentions:
            own = state.lone_traits(member).bans
            broken |= {ban for ban, side in own if (ban, not side) in sides}
            sides |= own
        yield from ((mention, ban) for ban in sorted(broken))
