"""The character network as a figure for print: SVG, PDF or PNG, legible in black and white."""

import io
import logging
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import ceil, log1p, sqrt
from textwrap import fill
from typing import Any

import matplotlib.style
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.transforms import Bbox

from hybridcoref.characters.roster import MAIN, Figure
from hybridcoref.characters.social_network import Network, networks_of, undirected
from hybridcoref.core.choices import SPEECH, NetworkOptions
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.escaping import xml_safe
from hybridcoref.core.resolution import Resolution

logger = logging.getLogger(__name__)

Point = tuple[float, float]

_MOST_CHARACTERS, _MOST_PANELS = 100, 60
_COLUMNS, _PANELS_ON_A_PAGE = 3, 12
_INCHES, _INCHES_OF_A_PANEL, _INCHES_OF_THE_LEGEND = 6.3, 2.9, 0.45
_ROOMY = 20  # characters; with more, the figure grows
_LONGEST_LINE = 16
_INK = "#1a1a1a"
_FILLS = {"female": "#f0b64d", "male": "#2f6396", None: "#ffffff"}
_STYLE = {
    # Names stay text that can be edited, and dollar signs make no formula.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans"],
    "svg.hashsalt": "network",
    "savefig.dpi": 300,
}
# Where a name may stand beside its node.
_SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -0.7), (-1, -0.7), (1, 0.7), (-1, 0.7)])


@dataclass(frozen=True)
class _Scale:
    """What all panels share, so that they can be compared."""

    places: Mapping[int, Point]
    most_mentions: int
    strongest: int
    zoom: float

    def diameter(self, figure: Figure) -> float:
        return self.zoom * (5 + 23 * sqrt(len(figure.entity.mentions) / self.most_mentions))

    def stroke(self, weight: int) -> dict[str, Any]:
        """Where no tie is strong, none should look it."""
        share = weight / max(self.strongest, 8)
        return {"linewidth": self.zoom * (0.3 + 7 * share), "color": str(0.8 - 0.5 * sqrt(share))}


def draw_network(resolution: Resolution, options: NetworkOptions, format: str) -> bytes:
    """By chapter, each has a panel, in which a character always has the same place."""
    if options.keep is None and options.min_mentions == 1:
        options = replace(options, keep=MAIN)
    name = resolution.document.name
    networks = [each for each in networks_of(resolution, options) if each.figures]
    if not networks:
        logger.warning("%s: no character is kept, so the figure is empty; try --keep all", name)
    if format != "pdf" and len(networks) > _MOST_PANELS:
        raise HybridcorefError(f"{len(networks)} chapters do not fit on one sheet; write a PDF")
    scale = _scale(networks)
    step = _PANELS_ON_A_PAGE if format == "pdf" else _MOST_PANELS
    pages = [networks[at : at + step] for at in range(0, len(networks), step)] or [[]]
    style: list[Any] = ["default", _STYLE]
    with matplotlib.style.context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        content = _saved([_sheet(page, scale, options, name) for page in pages], format)
    # In SVG, the viewer's fonts draw the text.
    if format != "svg" and any("missing from" in str(each.message) for each in caught):
        logger.warning("%s: the figure's font lacks some letters of the names; write SVG", name)
    return content


def _saved(sheets: Sequence[Sheet], format: str) -> bytes:
    """Without a date, one result always gives the same file."""
    output = io.BytesIO()
    if format == "pdf":
        with PdfPages(output, metadata={"CreationDate": None}) as pages:
            for sheet in sheets:
                pages.savefig(sheet, bbox_inches="tight")
    else:
        sheets[0].savefig(output, format=format, bbox_inches="tight", metadata={"Date": None})
    return output.getvalue()


def _scale(networks: Sequence[Network]) -> _Scale:
    figures = [figure for network in networks for figure in network.figures]
    entities = list(dict.fromkeys(figure.entity.id for figure in figures))
    if len(entities) > _MOST_CHARACTERS:
        cause = f"a figure holds {_MOST_CHARACTERS} characters, and there are {len(entities)}"
        raise HybridcorefError(f"{cause}; try --keep 30")
    return _Scale(
        _places(entities, networks),
        most_mentions=max([1, *(len(figure.entity.mentions) for figure in figures)]),
        strongest=max((weight for each in networks for weight in each.edges.values()), default=0),
        zoom=0.6 if len(networks) > 1 else 1,
    )


def _places(entities: Sequence[int], networks: Sequence[Network]) -> dict[int, Point]:
    """Strongly tied characters stand close, but never so close that their names collide."""
    if len(entities) < 3:
        return {entity: (at - (len(entities) - 1) / 2, 0) for at, entity in enumerate(entities)}
    weights = dict.fromkeys(combinations(sorted(entities), 2), 0)
    for network in networks:
        for pair, weight in undirected(network.edges).items():
            weights[pair] += weight
    strongest = log1p(max(1, *weights.values()))
    distances: dict[int, dict[int, float]] = {entity: {} for entity in entities}
    for (a, b), weight in weights.items():
        distances[a][b] = distances[b][a] = 2.5 - 1.5 * log1p(weight) / strongest
    layout = nx.kamada_kawai_layout(nx.empty_graph(entities), dist=distances)
    return {entity: (x, y) for entity, (x, y) in layout.items()}


def _sheet(networks: Sequence[Network], scale: _Scale, options: NetworkOptions, name: str) -> Sheet:
    columns = min(_COLUMNS, len(networks)) or 1
    rows = ceil(len(networks) / columns) or 1
    side = _INCHES if scale.zoom == 1 else _INCHES_OF_A_PANEL
    side *= sqrt(max(1, len(scale.places) / _ROOMY))
    height = rows * side + _INCHES_OF_THE_LEGEND
    sheet = Sheet(figsize=(columns * side, height))
    bottom = _INCHES_OF_THE_LEGEND / height
    grid = sheet.add_gridspec(rows, columns, left=0, right=1, top=1, bottom=bottom, wspace=0.05)
    for at, network in enumerate(networks):
        axes = sheet.add_subplot(grid[at], xlim=(-1.3, 1.3), ylim=(-1.2, 1.2))
        axes.set_axis_off()
        if network.heading:
            title = fill(xml_safe(network.heading, name), 40, max_lines=2, placeholder="…")
            axes.set_title(title, fontsize=9, fontweight="bold", pad=0)
        _draw_ties(axes, network, scale, is_directed=options.ties == SPEECH)
        _draw_characters(axes, network, scale, name)
    if networks:
        _draw_legend(sheet, networks, scale, options)
    return sheet


def _draw_ties(axes: Axes, network: Network, scale: _Scale, is_directed: bool) -> None:
    radii = {figure.entity.id: scale.diameter(figure) / 2 for figure in network.figures}
    for (a, b), weight in sorted(network.edges.items(), key=lambda item: item[1]):
        ends, stroke = (scale.places[a], scale.places[b]), scale.stroke(weight)
        if is_directed:
            arrow = FancyArrowPatch(
                *ends,
                arrowstyle="-|>",
                connectionstyle="arc3,rad=0.12",
                mutation_scale=10 * scale.zoom,
                shrinkA=radii[a],
                shrinkB=radii[b] + 1,
                joinstyle="miter",
                **stroke,
            )
            axes.add_patch(arrow)
        else:
            axes.plot(*zip(*ends, strict=True), zorder=1, **stroke)


def _draw_characters(axes: Axes, network: Network, scale: _Scale, document: str) -> None:
    """Each name takes the side of its node that covers least, and else that of fewest ties."""
    pixels = axes.figure.dpi / 72
    taken = []
    for figure in network.figures:
        place, diameter = scale.places[figure.entity.id], scale.diameter(figure)
        axes.plot(*place, markersize=diameter, **_marker(figure.gender, figure.is_group))
        centre, radius = axes.transData.transform(place), pixels * diameter / 2
        taken.append(Bbox(centre + np.array([[-radius], [radius]])))
    for figure in network.figures:
        label = axes.annotate(
            fill(xml_safe(figure.label, document), _LONGEST_LINE, max_lines=3, placeholder="…"),
            scale.places[figure.entity.id],
            xytext=(0, 0),
            textcoords="offset points",
            fontsize=5 + 4 * scale.zoom**2,
            color=_INK,
            ha="center",
            va="center",
            bbox={"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.75, "linewidth": 0},
        )
        centred = label.get_window_extent()
        reach = np.array(centred.size) / 2 + pixels * (scale.diameter(figure) / 2 + 2)
        shift = min(
            (reach * side for side in _freest_sides(figure.entity.id, network, scale)),
            key=lambda shift: _covered(centred.translated(*shift), taken),
        )
        label.set_position(tuple(shift / pixels))
        taken.append(centred.translated(*shift).padded(pixels))


def _freest_sides(entity: int, network: Network, scale: _Scale) -> list[Any]:
    directions = _SIDES / np.linalg.norm(_SIDES, axis=1, keepdims=True)
    crowding = np.zeros(len(_SIDES))
    for pair, weight in network.edges.items():
        if entity in pair:
            way = np.subtract(scale.places[sum(pair) - entity], scale.places[entity])
            crowding += weight * np.maximum(directions @ way / np.linalg.norm(way), 0) ** 2
    return list(_SIDES[np.argsort(crowding, kind="stable")])


def _covered(box: Bbox, others: Sequence[Bbox]) -> float:
    shared = (Bbox.intersection(box, other) for other in others)
    return sum(each.width * each.height for each in shared if each is not None)


def _marker(gender: str | None, is_group: bool) -> dict[str, Any]:
    return {
        "linestyle": "none",
        "marker": "s" if is_group else "o",
        "markerfacecolor": _FILLS[None if is_group else gender],
        "markeredgecolor": _INK,
        "markeredgewidth": 0.6,
    }


def _draw_legend(
    sheet: Sheet, networks: Sequence[Network], scale: _Scale, options: NetworkOptions
) -> None:
    kinds = {
        "group" if figure.is_group else figure.gender or "gender unknown": figure
        for network in networks
        for figure in network.figures
    }
    keys = [
        Line2D([], [], label=kind, **_marker(figure.gender, figure.is_group))
        for kind, figure in sorted(kinds.items())
    ]
    if scale.strongest:
        unit = "window" if isinstance(options.unit, int) else options.unit
        counted = ("speech", "es") if options.ties == SPEECH else (f"shared {unit}", "s")
        label = f"{scale.strongest} {''.join(counted) if scale.strongest > 1 else counted[0]}"
        keys.append(Line2D([], [], label=label, **scale.stroke(scale.strongest)))
    sheet.legend(handles=keys, loc="lower center", ncols=len(keys), frameon=False, fontsize=8)
