"""For those who write rules: a file's examples, the score of each pass, and what a file changes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Link, Mention, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.export.marked_text import located
from hybridcoref.export.reports import PassRow
from hybridcoref.io import expand_folders
from hybridcoref.metrics import score_pairs
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.pipeline.driver import Driver, Input
from hybridcoref.pipeline.options import FileOptions, Options
from hybridcoref.pipeline.parts import parser_for
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.rules import Rule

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


def check_rules(file: str, options: Options) -> tuple[list[str], bool]:
    """A report on the rules that this file or built-in domain defines, and whether all pass."""
    rules = load_rules(file) if options.domain is None else load_rules(options.domain, file)
    parser = parser_for(options)
    inherited = rules.base.rules if rules.base else ()
    sieves, lines, results = Sieves(rules), [], []
    for rule in (rule for rule in rules.rules if rule not in inherited):
        outcomes = [run_example(rule, example, sieves, parser.parse) for example in rule.examples]
        lines += _report(rule, outcomes)
        results += [outcome.passed for outcome in outcomes]
    lines.append(f"{file} is valid; {sum(results)} of {len(results)} examples pass.")
    return lines, all(results)


def _report(rule: Rule, outcomes: list[Outcome]) -> list[str]:
    lines = [rule.name if outcomes else f"{rule.name} has no examples"]
    for outcome in outcomes:
        lines.append(f"  {'ok  ' if outcome.passed else 'FAIL'} {outcome.example}")
        if not outcome.passed:
            lines.append(f"  got  {outcome.found}")
        lines += [f"  note {word!r} would not be found as a mention" for word in outcome.not_found]
    if outcomes and not rule.forbid and not any(outcome.fired for outcome in outcomes):
        lines.append("  note this rule made no link in any of its examples")
    return lines


_VERDICTS = {True: " (a right link)", False: " (a wrong link)", None: ""}

Pairs = list[tuple[Resolution, Resolution]]


def score_passes(inputs: Sequence[Input], singletons: bool) -> list[PassRow]:
    """For each pass, its links, how many of them are right, and the scores once it has run."""
    pairs = []
    for each in with_progress(inputs, "Resolving"):
        analysis = each.analyse()
        given = None if each.mentions is None else analysis.own(each.mentions)
        pairs.append((each.labels, each.parts.sieves.resolve(analysis.document, given)))
    links = Counter(link.source for _, result in pairs for link in result.links)
    right = Counter(
        link.source for labels, result in pairs for link in result.links if _joins(labels, link)
    )
    # Where the inputs are of several domains, each pass stands where the first of them has it.
    rules = (rule for each in inputs for rule in each.parts.sieves.rules.rules)
    names = list(dict.fromkeys(rule.name for rule in rules if not rule.forbid))
    rows = []
    for count, name in enumerate(names, start=1):
        so_far = []
        for each, (labels, result) in zip(inputs, pairs, strict=True):
            keep_singletons = (
                each.parts.sieves.rules.mentions.singletons
                or each.mentions is not None
                or count == len(names)
            )
            so_far.append((labels, _replayed(result, set(names[:count]), keep_singletons)))
        rows.append(PassRow(name, links[name], right[name], score_pairs(so_far, singletons)))
    return rows


def diff_rules(options: Options, corpora: Sequence[Path], system: str, mode: str) -> Iterator[str]:
    """The links and mentions that the top rule file adds and removes, and the change in score."""
    driver, how = Driver(options), FileOptions(mode)
    driver.parts.models.checked_systems([system])
    files = expand_folders(corpora)
    inputs = [each for file in files for each in driver.read(file, how, for_scoring=True)]
    before, after = _without_and_with(driver, inputs, system)
    tally: Counter[tuple[str, bool | None]] = Counter()
    for (labels, old), (_, new) in zip(before, after, strict=True):
        changes = [("+", link) for link in _links_beyond(new, old)]
        changes += [("-", link) for link in _links_beyond(old, new)]
        if changes:
            yield labels.document.name
        for sign, link in sorted(changes, key=lambda change: change[1].mention):
            verdict = _joins(labels, link) if labels.entities else None
            tally[sign, verdict] += 1
            support = f"; for: {', '.join(link.support)}" if link.support else ""
            yield f"{sign} {link.source}{_VERDICTS[verdict]}{support}"
            yield from (f"    {located(mention)}" for mention in (link.antecedent, link.mention))
    is_labelled = any(each.labels.entities for each in inputs)
    for sign, verb in (("+", "added"), ("-", "removed")):
        total = sum(count for (kind, _), count in tally.items() if kind == sign)
        judged = f" ({tally[sign, True]} right, {tally[sign, False]} wrong)" if is_labelled else ""
        yield f"Links {verb}: {total}{judged}"
    counts = [sum(len(result.mentions) for _, result in pairs) for pairs in (before, after)]
    yield f"Mentions: {counts[0]} -> {counts[1]}"
    if is_labelled:
        old_score, new_score = (
            score_pairs(pair for pair in pairs if pair[0].entities).conll
            for pairs in (before, after)
        )
        yield f"CoNLL F1: {old_score:.1f} -> {new_score:.1f} ({new_score - old_score:+.1f})"


def _without_and_with(driver: Driver, inputs: Sequence[Input], system: str) -> tuple[Pairs, Pairs]:
    """The system's results by the rules that the top file extends, and by all."""
    before: Pairs = []
    after: Pairs = []
    for each in with_progress(inputs, "Resolving"):
        rules, analysis = each.parts.sieves.rules, each.analyse()
        without = analysis.with_parts(driver.parts_with(rules.base or rules))
        before.append((each.labels, without.resolve(system, each.mentions, each.cast)))
        after.append((each.labels, analysis.resolve(system, each.mentions, each.cast)))
    return before, after


def _joins(resolution: Resolution, link: Link) -> bool:
    entity = resolution.entity_of.get(link.mention)
    return entity is not None and entity is resolution.entity_of.get(link.antecedent)


def _links_beyond(result: Resolution, other: Resolution) -> list[Link]:
    """Those that join what `other` keeps apart. Another way to the same entity is no change."""
    return [link for link in result.links if not _joins(other, link)]


def _replayed(result: Resolution, sources: set[str], keep_singletons: bool) -> Resolution:
    """The entities as they stood once the given rules had run."""
    group_of: dict[Mention, list[Mention]] = {mention: [mention] for mention in result.mentions}
    for link in result.links:
        if link.source in sources:
            small, large = sorted((group_of[link.mention], group_of[link.antecedent]), key=len)
            large += small
            group_of.update(dict.fromkeys(small, large))
    groups = {id(group): group for group in group_of.values() if keep_singletons or len(group) > 1}
    return Resolution(result.document, named_entities(groups.values()))
