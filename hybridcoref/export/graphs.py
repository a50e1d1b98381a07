"""The character network as GEXF and GraphML, for Gephi, Cytoscape and the like."""

import io
import re
from collections.abc import Sequence

import networkx as nx

from hybridcoref.characters.roster import Figure, numbered
from hybridcoref.characters.social_network import (
    Network,
    centralities_of,
    networks_of,
    smaller_unit,
)
from hybridcoref.core.choices import SPEECH, NetworkOptions
from hybridcoref.core.errors import MOST_TIES, HybridcorefError
from hybridcoref.core.escaping import xml_safe
from hybridcoref.core.resolution import Resolution

# The shortest paths between all of a novel's thousand characters would take most of a minute.
_MOST_WITH_CENTRALITIES = 200


def write_gexf(resolutions: Sequence[Resolution], options: NetworkOptions) -> str:
    output = io.BytesIO()
    nx.write_gexf(_graph(resolutions, options), output)
    # Without today's date, one result always gives the same file.
    return re.sub(r' lastmodifieddate="[\d-]+"', "", output.getvalue().decode(), count=1)


def write_graphml(resolutions: Sequence[Resolution], options: NetworkOptions) -> str:
    output = io.BytesIO()
    nx.write_graphml_xml(_graph(resolutions, options), output, named_key_ids=True)
    return output.getvalue().decode()


def _graph(resolutions: Sequence[Resolution], options: NetworkOptions) -> nx.Graph:
    """Documents and chapters share no node: `d2e5` is the entity 5 of the second document."""
    graph = nx.DiGraph() if options.ties == SPEECH else nx.Graph()
    keys = numbered([resolution.document.name for resolution in resolutions])
    ties = 0
    for number, (key, resolution) in enumerate(zip(keys, resolutions, strict=True), start=1):
        networks = networks_of(resolution, options)
        ties += sum(len(network.edges) for network in networks)
        if ties > MOST_TIES:
            cause = f"the network would have over {MOST_TIES:,} ties"
            advice = f"try --keep main, {smaller_unit(options.unit)}, or a higher --threshold"
            raise HybridcorefError(f"{cause}; {advice}")
        is_small = all(len(each.figures) <= _MOST_WITH_CENTRALITIES for each in networks)
        for network in networks:
            _add(graph, network, f"d{number}", xml_safe(key, key), with_centralities=is_small)
    return graph


def _add(
    graph: nx.Graph, network: Network, prefix: str, document: str, with_centralities: bool
) -> None:
    place: dict[str, object] = {}
    if network.chapter is not None:
        prefix += f"c{network.chapter}"
        place = {"chapter": network.chapter, "heading": xml_safe(network.heading, document)}
    centralities = centralities_of(network) if with_centralities else {}
    for figure in network.figures:
        entity = figure.entity.id
        measures = centralities[entity]._asdict() if centralities else {}
        graph.add_node(f"{prefix}e{entity}", **_attributes(figure, document), **place, **measures)
    for (a, b), weight in network.edges.items():
        graph.add_edge(f"{prefix}e{a}", f"{prefix}e{b}", weight=weight)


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
        "rank": figure.rank,
    }
