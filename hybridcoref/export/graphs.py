"""The character network as GEXF and GraphML, for Gephi, Cytoscape and the like."""

import io
import logging
import re
from collections.abc import Sequence

import networkx as nx

from hybridcoref.characters.roster import Figure, numbered, roster_of
from hybridcoref.characters.social_network import Edges, conversations, cooccurrence, smaller_unit
from hybridcoref.core.choices import CHAPTER, PARAGRAPH, SPEECH
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.limits import MOST_TIES
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.xml_file import xml_safe

logger = logging.getLogger(__name__)


def write_gexf(
    resolutions: Sequence[Resolution], network: str, unit: str | int, threshold: int
) -> str:
    output = io.BytesIO()
    nx.write_gexf(_graph(resolutions, network, unit, threshold), output)
    # Without today's date, one result always gives the same file.
    return re.sub(r' lastmodifieddate="[\d-]+"', "", output.getvalue().decode(), count=1)


def write_graphml(
    resolutions: Sequence[Resolution], network: str, unit: str | int, threshold: int
) -> str:
    output = io.BytesIO()
    graph = _graph(resolutions, network, unit, threshold)
    nx.write_graphml_xml(graph, output, named_key_ids=True)
    return output.getvalue().decode()


def _graph(
    resolutions: Sequence[Resolution], network: str, unit: str | int, threshold: int
) -> nx.Graph:
    """Documents share no node: `d2e5` is the entity 5 of the second."""
    graph = nx.DiGraph() if network == SPEECH else nx.Graph()
    keys = numbered([resolution.document.name for resolution in resolutions])
    ties = 0
    for number, (key, resolution) in enumerate(zip(keys, resolutions, strict=True), start=1):
        figures, document = roster_of(resolution), xml_safe(key, key)
        node = {figure.entity.id: f"d{number}e{figure.entity.id}" for figure in figures}
        graph.add_nodes_from((node[f.entity.id], _attributes(f, document)) for f in figures)
        edges = _edges(resolution, figures, network, unit, threshold)
        ties += len(edges)
        if ties > MOST_TIES:
            cause = f"the network would have over {MOST_TIES:,} ties"
            raise HybridcorefError(f"{cause}; try {smaller_unit(unit)}, or a higher --threshold")
        graph.add_weighted_edges_from(
            (node[a], node[b], weight) for (a, b), weight in edges.items()
        )
    return graph


def _attributes(figure: Figure, document: str) -> dict[str, object]:
    return {
        "label": xml_safe(figure.label, document),
        "document": document,
        "entity": figure.entity.id,
        "aliases": xml_safe(" | ".join(figure.aliases), document),
        "kind": figure.kind,
        "gender": figure.gender or "unknown",
        "mentions": len(figure.entity.mentions),
        "speeches": figure.speeches,
    }


def _edges(
    resolution: Resolution, figures: Sequence[Figure], network: str, unit: str | int, threshold: int
) -> Edges:
    if network == SPEECH:
        return conversations(resolution, figures, threshold)
    document, edges = resolution.document, cooccurrence(resolution, figures, unit, threshold)
    parts = {PARAGRAPH: document.paragraphs, CHAPTER: document.headings}
    if isinstance(unit, str) and unit in parts and len(parts[unit]) < 2 < len(figures):
        advice = "so everyone meets everyone; choose a smaller --unit"
        logger.warning("%s: the text is not divided into %ss, %s", document.name, unit, advice)
    return edges
