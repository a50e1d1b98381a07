"""Why two mentions were not joined: what each rule objected when their turn came."""

from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.passes import Pass
from hybridcoref.sieves.profile import Profile
from hybridcoref.sieves.vetoes import describe_veto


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
