"""The names of systems and modes, shared by the API and the command line."""

from collections.abc import Sequence

from hybridcoref.core.errors import HybridcorefError

HYBRID, SIEVES, C2F = "hybrid", "sieves", "c2f"
SYSTEMS = (SIEVES, C2F, HYBRID)
END_TO_END, GOLD_MENTIONS = "end-to-end", "gold-mentions"
MODES = (END_TO_END, GOLD_MENTIONS)


def check_choice(what: str, value: str, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise HybridcorefError(f"unknown {what} {value!r}; choose one of {', '.join(allowed)}")
