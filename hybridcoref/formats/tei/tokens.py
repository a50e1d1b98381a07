"""The spacing of a tokenised edition, in which each word is a <w> and each mark a <pc>."""

import re
from collections.abc import Sequence

from hybridcoref.formats.tei.markup import Element
from hybridcoref.text.marks import CLOSING, OPENING, normalise_marks

_CLINGS_LEFT = re.compile(rf"[.,;:!?)\]{CLOSING}](?!\.\.)")
_CLINGS_RIGHT = f"([{OPENING}"


def is_token(element: Element) -> bool:
    """Older editions have <c> for a mark, which is also the tag of a letter or a space."""
    if element.name == "c":
        return bool(re.fullmatch(r"[^\w\s]+", element.text()))
    return element.name in ("w", "pc")


def are_joined(before: Element | None, after: Element | None) -> bool:
    """Whether their attributes say that no space parts them. None is text outside any token."""
    left, right = (each.attributes if each else {} for each in (before, after))
    return (
        left.get("join") in ("right", "both")
        or right.get("join") in ("left", "both", "overlap")
        or (left.get("part") in ("I", "M") and right.get("part") in ("M", "F"))
    )


def clinging(text: str, spaces: Sequence[int]) -> list[bool]:
    """For each of these spaces, whether a printer would leave it out, as before a comma."""
    marked = normalise_marks(text)
    return [
        marked[at - 1] in _CLINGS_RIGHT or bool(_CLINGS_LEFT.match(marked, at + 1)) for at in spaces
    ]
