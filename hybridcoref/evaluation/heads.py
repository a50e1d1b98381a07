"""The heads by which mentions are matched."""

from hybridcoref.core.choices import check_choice
from hybridcoref.core.resolution import Mention
from hybridcoref.metrics.matching import HEAD, MATCHES, HeadOf


def heads_for(match: str) -> HeadOf | None:
    """What `align` needs for this kind of matching."""
    check_choice("match", match, MATCHES)
    return _head_of if match == HEAD else None


def is_guessed(mention: Mention) -> bool:
    """Whether its last token has to stand in for its head."""
    is_wide = mention.first < mention.last
    return is_wide and not mention.document.parse and mention not in mention.document.source.heads


def _head_of(mention: Mention) -> int:
    return mention.document.source.heads.get(mention, mention.head)
