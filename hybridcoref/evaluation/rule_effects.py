"""What rules do to a corpus: pass by pass, and against the rules that a file extends."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from hybridcoref.core.choices import END_TO_END
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Link, Mention, Resolution
from hybridcoref.export.marked_text import located
from hybridcoref.export.terminal_tables import PassRow
from hybridcoref.german.naming import named_entities
from hybridcoref.io.loading import expand_folders, read_file, read_labelled
from hybridcoref.metrics.scores import score_pairs
from hybridcoref.pipeline.parts import Analysis, Parts
from hybridcoref.sieves.engine import Sieves

_VERDICTS = {True: " (a right link)", False: " (a wrong link)", None: ""}

Pairs = list[tuple[Resolution, Resolution]]


def score_passes(
    parts: Parts, documents: Sequence[Resolution], mode: str, singletons: bool
) -> list[PassRow]:
    """For each pass, its links, how many of them are right, and the scores once it has run."""
    (pairs,) = _resolve(parts, [parts.sieves], documents, mode)
    links = Counter(link.source for _, result in pairs for link in result.links)
    right = Counter(
        link.source for labels, result in pairs for link in result.links if _joins(labels, link)
    )
    names = [rule.name for rule in parts.sieves.rules.rules if not rule.forbid]
    keep_singletons = parts.sieves.rules.mentions.singletons or mode != END_TO_END
    rows = []
    for count, name in enumerate(names, start=1):
        so_far = [
            (labels, _replayed(result, set(names[:count]), keep_singletons or count == len(names)))
            for labels, result in pairs
        ]
        rows.append(PassRow(name, links[name], right[name], score_pairs(so_far, singletons)))
    return rows


def diff_rules(parts: Parts, corpora: Sequence[Path], mode: str) -> Iterator[str]:
    """The links and mentions that the top rule file adds and removes, and the change in score."""
    read = read_file if mode == END_TO_END else read_labelled
    documents = [labels for file in expand_folders(corpora) for labels in read(file)]
    base = Sieves(parts.sieves.rules.base or parts.sieves.rules)
    before, after = _resolve(parts, [base, parts.sieves], documents, mode)
    tally: Counter[tuple[str, bool | None]] = Counter()
    for (labels, old), (_, new) in zip(before, after, strict=True):
        changes = [("+", link) for link in _links_beyond(new, old)]
        changes += [("-", link) for link in _links_beyond(old, new)]
        if changes:
            yield labels.document.name
        for sign, link in sorted(changes, key=lambda change: change[1].mention):
            verdict = _joins(labels, link) if labels.entities else None
            tally[sign, verdict] += 1
            yield f"{sign} {link.source}{_VERDICTS[verdict]}"
            yield from (f"    {located(mention)}" for mention in (link.antecedent, link.mention))
    is_labelled = any(labels.entities for labels in documents)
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


def _resolve(
    parts: Parts, variants: Sequence[Sieves], documents: Sequence[Resolution], mode: str
) -> list[Pairs]:
    results: list[Pairs] = [[] for _ in variants]
    for labels in with_progress(documents, "Resolving"):
        analysis = Analysis(parts, labels.document)
        given = None if mode == END_TO_END else analysis.own(labels.mentions)
        for sieves, pairs in zip(variants, results, strict=True):
            pairs.append((labels, sieves.resolve(analysis.document, given)))
    return results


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
