"""Telling a corpus's mention scheme from its labels."""

from collections.abc import Sequence

from hybridcoref.core.choices import CHARACTERS, PHRASES
from hybridcoref.core.resolution import Resolution

# Names make about 3% of head-word mentions wide, and articles 25% or more of phrases.
_WIDE_SHARE_OF_PHRASES = 0.15


def scheme_of(documents: Sequence[Resolution]) -> str:
    wide = [mention.first < mention.last for labels in documents for mention in labels.mentions]
    return PHRASES if sum(wide) > _WIDE_SHARE_OF_PHRASES * len(wide) else CHARACTERS
