"""Coreference resolution for German. The names in `__all__` are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hybridcoref.characters.profiles import Predication, predications_of
    from hybridcoref.characters.roster import Figure, roster_of
    from hybridcoref.core.document import Document
    from hybridcoref.core.errors import HybridcorefError, InputError, ModelError
    from hybridcoref.core.resolution import Entity, Link, Mention, Quote, Resolution
    from hybridcoref.evaluation.evaluating import evaluate
    from hybridcoref.evaluation.scoring import score
    from hybridcoref.io import data_frame, render, render_bytes
    from hybridcoref.metrics import Scores
    from hybridcoref.pipeline.api import Pipeline, read_results, register_stanza_processor
    from hybridcoref.sieves.rules import register_condition

__all__ = [
    "Document",
    "Entity",
    "Figure",
    "HybridcorefError",
    "InputError",
    "Link",
    "Mention",
    "ModelError",
    "Pipeline",
    "Predication",
    "Quote",
    "Resolution",
    "Scores",
    "data_frame",
    "evaluate",
    "predications_of",
    "read_results",
    "register_condition",
    "register_stanza_processor",
    "render",
    "render_bytes",
    "roster_of",
    "score",
]

# Imported on first use, so that `hybridcoref --help` answers at once.
_MODULES = {
    "characters.profiles": ["Predication", "predications_of"],
    "characters.roster": ["Figure", "roster_of"],
    "core.document": ["Document"],
    "core.errors": ["HybridcorefError", "InputError", "ModelError"],
    "core.resolution": ["Entity", "Link", "Mention", "Quote", "Resolution"],
    "metrics": ["Scores"],
    "pipeline.api": ["Pipeline", "read_results", "register_stanza_processor"],
    "io": ["data_frame", "render", "render_bytes"],
    "sieves.rules": ["register_condition"],
    "evaluation.evaluating": ["evaluate"],
    "evaluation.scoring": ["score"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
