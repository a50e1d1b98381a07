"""Prepositions fused with an article. Universal Dependencies treats each as two words."""

_CONTRACTIONS = {
    preposition + ending: (preposition, article)
    for prepositions, endings, article in (
        ("an auf durch für hinter in über um unter vor", ("s", "'s"), "das"),
        ("außer bei hinter über unter vor zu", ("m", "'m"), "dem"),
        ("zu", ("r",), "der"),
    )
    for preposition in prepositions.split()
    for ending in endings
} | {"am": ("an", "dem"), "im": ("in", "dem"), "vom": ("von", "dem")}


def expand_contraction(norm: str) -> tuple[str, ...]:
    """*Zum* as *Zu dem*; any other token as itself."""
    if norm.lower() not in _CONTRACTIONS:
        return (norm,)
    preposition, article = _CONTRACTIONS[norm.lower()]
    return (norm[0] + preposition[1:], article)
