"""What a user's own rules demand of the hybrid, whatever the network thinks."""

from collections.abc import Collection

from hybridcoref.core.constraints import Demands
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.core.resources import is_bundled
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.sieves.words import word_keys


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
        own_keys = [key for key in word_keys(document, span.head) if key in rules.own_words]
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
