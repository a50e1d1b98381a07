"""Who appears with whom and who speaks to whom, in a text or by chapter, and who is central."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from typing import NamedTuple

from hybridcoref.characters.roster import RANKS, Figure, roster_of
from hybridcoref.characters.speeches import chapter_of, speeches_of
from hybridcoref.core.choices import (
    CHAPTER,
    CONNECTED,
    PARAGRAPH,
    SENTENCE,
    SPEECH,
    NetworkOptions,
)
from hybridcoref.core.document import Document
from hybridcoref.core.errors import MOST_PAIRS, HybridcorefError
from hybridcoref.core.resolution import Mention, Quote, Resolution

logger = logging.getLogger(__name__)

Edges = dict[tuple[int, int], int]

_MANY_WITHOUT_TIES = 10


@dataclass(frozen=True)
class Network:
    """The characters that are kept, with their ties, in a whole text or in one chapter.

    Attributes:
        figures: The characters in the order of their list, with their mentions and speeches here.
        edges: The weight of each tie, by entity ids.
        chapter: Its number as in the tables, or None for the whole text.
        heading: The chapter's heading.
    """

    figures: Sequence[Figure]
    edges: Edges
    chapter: int | None = None
    heading: str = ""


class Centralities(NamedTuple):
    """Of one character. A strong tie is a short way, and both ways of a tie count as one."""

    degree: int
    weighted_degree: int
    betweenness: float
    closeness: float
    eigenvector: float


def networks_of(resolution: Resolution, options: NetworkOptions) -> list[Network]:
    """One for the text, or one for each chapter in which a character that is kept appears."""
    document, speeches = resolution.document, speeches_of(resolution)
    figures = _kept(roster_of(resolution), options)
    _warn_of_missing_units(document, options, len(figures))
    parts = [(Network(figures, {}), speeches)]
    if options.by_chapter:
        parts = _chapters(document, figures, speeches)
    networks = []
    for part, spoken in parts:
        if options.ties == SPEECH:
            edges = _speech_ties(spoken, part.figures, options.threshold)
        else:
            edges = cooccurrence(resolution, part.figures, options.unit, options.threshold)
        tied = {entity for pair in edges for entity in pair}
        connected = [each for each in part.figures if each.entity.id in tied]
        alone = len(part.figures) - len(connected)
        if options.keep == CONNECTED:
            part = replace(part, figures=connected)
        elif options.keep is None and options.threshold > 1 and not options.by_chapter:
            if alone >= _MANY_WITHOUT_TIES:
                advice = "--keep connected or --keep main leaves them out"
                logger.warning("%s: %d characters have no tie; %s", document.name, alone, advice)
        networks.append(replace(part, edges=edges))
    return networks


def centralities_of(network: Network) -> dict[int, Centralities]:
    """By entity id. The last three lie between 0 and 1."""
    import networkx as nx

    weights = undirected(network.edges)
    strongest = max(weights.values(), default=1)
    graph = nx.Graph()
    graph.add_nodes_from(figure.entity.id for figure in network.figures)
    for pair, weight in weights.items():
        graph.add_edge(*pair, weight=weight, share=weight / strongest, length=strongest / weight)
    betweenness = nx.betweenness_centrality(graph, weight="length")
    closeness = nx.closeness_centrality(graph, distance="length")
    eigenvector = dict.fromkeys(graph, 0.0)
    if weights:
        # Two parts of nearly equal strength take long to settle.
        eigenvector = nx.eigenvector_centrality(graph, max_iter=10**6, tol=1e-8, weight="share")
    return {
        entity: Centralities(
            graph.degree(entity),
            graph.degree(entity, weight="weight"),
            *(round(values[entity], 4) for values in (betweenness, closeness, eigenvector)),
        )
        for entity in graph
    }


def undirected(edges: Edges) -> Edges:
    weights: Counter[tuple[int, int]] = Counter()
    for pair, weight in edges.items():
        weights[min(pair), max(pair)] += weight
    return dict(weights)


def cooccurrence(
    resolution: Resolution, figures: Sequence[Figure], unit: str | int, threshold: int
) -> Edges:
    """For two entity ids, the lower first, the number of units that mention both."""
    present = defaultdict(set)
    for figure in figures:
        for mention in figure.entity.mentions:
            present[_unit_at(resolution.document, mention.first, unit)].add(figure.entity.id)
    counts: Counter[tuple[int, int]] = Counter()
    for ids in sorted(present.values(), key=len, reverse=True):
        if max(len(counts), comb(len(ids), 2)) > MOST_PAIRS:
            cause = f"over {MOST_PAIRS:,} pairs of characters meet, too many for a network"
            raise HybridcorefError(f"{cause}; try {smaller_unit(unit)}")
        counts.update(combinations(sorted(ids), 2))
    return _strong(counts, threshold)


def smaller_unit(unit: str | int) -> str:
    if isinstance(unit, int):
        return f"--unit {max(1, unit // 10)}"
    return {CHAPTER: "--unit paragraph", PARAGRAPH: "--unit sentence"}.get(unit, "--unit 20")


def conversations(resolution: Resolution, figures: Sequence[Figure], threshold: int = 1) -> Edges:
    """For a speaker's and an addressee's entity id, the number of speeches."""
    return _speech_ties(speeches_of(resolution), figures, threshold)


def _kept(figures: Sequence[Figure], options: NetworkOptions) -> list[Figure]:
    kept = [each for each in figures if len(each.entity.mentions) >= options.min_mentions]
    if isinstance(options.keep, int):
        return kept[: options.keep]
    if options.keep in RANKS:
        return [each for each in kept if RANKS.index(each.rank) <= RANKS.index(options.keep)]
    return kept


def _warn_of_missing_units(document: Document, options: NetworkOptions, characters: int) -> None:
    if options.by_chapter and not document.headings:
        logger.warning("%s: the text has no headings, so it is one chapter", document.name)
    parts = {PARAGRAPH: document.paragraphs, CHAPTER: document.headings}
    unit = str(options.unit)
    if options.ties != SPEECH and unit in parts and len(parts[unit]) < 2 < characters:
        advice = "so everyone meets everyone; choose a smaller --unit"
        logger.warning("%s: the text is not divided into %ss, %s", document.name, unit, advice)


def _chapters(
    document: Document, figures: Sequence[Figure], speeches: Sequence[Quote]
) -> list[tuple[Network, list[Quote]]]:
    """Each chapter's characters, as yet without ties, and its speeches."""
    spoken = defaultdict(list)
    for speech in speeches:
        spoken[chapter_of(document, speech.first)].append(speech)
    speech_counts = Counter((n, each.speaker) for n in spoken for each in spoken[n])
    parties = defaultdict(set)
    for number, own in spoken.items():
        for party in {party for each in own for party in (each.speaker, each.addressee)}:
            parties[party].add(number)
    present = defaultdict(list)
    for figure in figures:
        mentions: dict[int, list[Mention]] = {n: [] for n in parties[figure.entity.id]}
        for mention in figure.entity.mentions:
            mentions.setdefault(chapter_of(document, mention.first), []).append(mention)
        for number, here in mentions.items():
            entity = replace(figure.entity, mentions=tuple(here))
            count = speech_counts[number, entity.id]
            present[number].append(replace(figure, entity=entity, speeches=count))
    headings = ["", *(heading.label for heading in document.headings)]
    return [(Network(present[n], {}, n, headings[n]), spoken[n]) for n in sorted(present)]


def _speech_ties(speeches: Iterable[Quote], figures: Sequence[Figure], threshold: int) -> Edges:
    ids = {figure.entity.id for figure in figures}
    pairs = ((speech.speaker, speech.addressee) for speech in speeches)
    return _strong(Counter((a, b) for a, b in pairs if a in ids and b in ids and a != b), threshold)


def _unit_at(document: Document, token: int, unit: str | int) -> int:
    if unit == SENTENCE:
        return document.sentence_of[token]
    if unit == PARAGRAPH:
        return document.paragraph_of[token]
    return chapter_of(document, token) if unit == CHAPTER else token // int(unit)


def _strong(counts: Counter[tuple[int, int]], threshold: int) -> Edges:
    return dict(sorted(item for item in counts.items() if item[1] >= threshold))
