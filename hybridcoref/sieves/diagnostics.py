"""For rule writers: running a rule's examples, and saying why two mentions were not joined."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.mentions.profile import Profile
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.passes import Pass
from hybridcoref.sieves.rules import Rule
from hybridcoref.sieves.vetoes import describe_veto

_MARKED = re.compile(r"\[([^\[\]]+)\](\d+)")


@dataclass(frozen=True)
class Outcome:
    """`found` is the example as the sieves would have marked it."""

    example: str
    found: str
    passed: bool
    fired: bool
    not_found: list[str]


def run_example(
    rule: Rule, example: str, sieves: Sieves, parse: Callable[[Document], Document]
) -> Outcome:
    """The marked words count as mentions, beside those that the sieves find in the rest."""
    document = parse(Document(rule.name, _MARKED.sub(r"\1", example)))
    marked = _marked_mentions(rule, example, document)
    heads = {index for mention in marked for index in (mention.head, mention.last)}
    found = sieves.find_mentions(document)
    others = [mention for mention in found if heads.isdisjoint((mention.head, mention.last))]
    result = sieves.resolve(document, [*marked, *others])
    expected, got = _renumbered(list(marked.values())), _entity_numbers(result, list(marked))
    numbers = iter(got)
    return Outcome(
        example,
        _MARKED.sub(lambda match: f"[{match[1]}]{next(numbers)}", example),
        passed=expected == got,
        fired=any(link.source == rule.name for link in result.links),
        not_found=[mention.text for mention in marked if mention not in found],
    )


def _marked_mentions(rule: Rule, example: str, document: Document) -> dict[Mention, int]:
    first_at = {token.start: index for index, token in enumerate(document.tokens)}
    last_at = {token.end: index for index, token in enumerate(document.tokens)}
    marked = {}
    for match in _MARKED.finditer(example):
        start = len(_MARKED.sub(r"\1", example[: match.start()]))
        if start not in first_at or start + len(match[1]) not in last_at:
            raise InputError(rule.file, f"{match[0]} must enclose whole words", rule.line)
        marked[Mention(document, first_at[start], last_at[start + len(match[1])])] = int(match[2])
    if len(marked) < 2 or re.search(r"[\[\]]", document.text):
        cause = f"an example marks two words or more, each as in [Hexe]1, unlike {example!r}"
        raise InputError(rule.file, cause, rule.line)
    return marked


def _entity_numbers(result: Resolution, mentions: list[Mention]) -> list[int]:
    return _renumbered([result.entity_of[mention].id for mention in mentions])


def _renumbered(numbers: list[int]) -> list[int]:
    order = list(dict.fromkeys(numbers))
    return [order.index(number) + 1 for number in numbers]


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
