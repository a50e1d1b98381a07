"""A result in a notebook's cell."""

from itertools import pairwise

from hybridcoref.core.resolution import Resolution
from hybridcoref.export.page.edition import Edition
from hybridcoref.export.page.templates import filled, page

_OPENING = 1_500  # characters


def notebook_html(resolution: Resolution) -> str:
    """The reading page in a sandboxed frame, and a plain summary for viewers that strip frames."""
    edition, text = Edition(resolution), resolution.document.text
    start = next((token.start for token in resolution.document.tokens), 0)
    end = min(len(text), start + _OPENING)
    # Each piece of the opening, with the numbers of the entities whose mentions end there.
    numbers: dict[int, list[int]] = {}
    for mention in reversed(edition.mentions):
        if mention.end <= end:
            entity = resolution.entity_of[mention]
            numbers.setdefault(mention.end, []).append(edition.number_of[entity.id])
    cuts = sorted({start, *numbers, end})
    return filled(
        "notebook",
        edition=edition,
        page=page("reading", editions=[edition]),
        opening=[(text[a:b], numbers.get(b, [])) for a, b in pairwise(cuts)],
        is_cut=end < len(text),
    )
