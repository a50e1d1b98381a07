"""The parts of the hybrid, each loaded when it is first needed, and their work on one document."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hybridcoref.core.choices import C2F, SIEVES, SYSTEMS, check_choice
from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.core.resources import RESOURCES
from hybridcoref.domain import load_rules
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.rules import CHARACTERS
from hybridcoref.syntax.cache import default_folder
from hybridcoref.syntax.parser import Parser
from hybridcoref.syntax.stanza_models import BUNDLED

if TYPE_CHECKING:
    from hybridcoref.neural.bundle import Bundle
    from hybridcoref.neural.network import CoarseToFine
    from hybridcoref.neural.reading import Reading

logger = logging.getLogger(__name__)

Place = str | Path
_BUNDLED_MODEL = RESOURCES / "models/characters"
_MERGER_FILE = "merger.json"
_NO_MODEL = "no neural model is bundled for whole phrases, which this domain marks"


class Parts:
    def __init__(
        self,
        domain: Place | None = None,
        rules: Place | None = None,
        model: Place | None = None,
        encoder: Place | None = None,
        merger: Place | None = None,
        parser: Place = BUNDLED,
        cache: bool = True,
        default_domain: str | None = None,
    ) -> None:
        self.sieves = Sieves(load_rules(domain, rules, default_domain))
        self.parser = Parser(parser, default_folder() if cache else None)
        self._has_model = model is not None or self.sieves.rules.mentions.scheme == CHARACTERS
        self._model = Path(model or _BUNDLED_MODEL)
        self._encoder = Path(encoder) if encoder else None
        self._merger = Path(merger) if merger else None

    def checked_systems(self, asked: Sequence[str]) -> Sequence[str]:
        """Those that were asked for or, if none was, all that can run. The best comes last."""
        for system in asked:
            check_choice("system", system, SYSTEMS)
            if system != SIEVES and not self._has_model:
                raise ModelError(f"{_NO_MODEL}; use --system sieves, or name one with --model")
        if not asked and not self._has_model:
            logger.warning("Using the sieves alone: %s", _NO_MODEL)
        return asked or (SYSTEMS if self._has_model else [SIEVES])

    @cached_property
    def bundle(self) -> "Bundle":
        from hybridcoref.neural.bundle import Bundle

        return Bundle.open(self._model)

    @cached_property
    def network(self) -> "CoarseToFine":
        return self.bundle.load(self._encoder)

    @cached_property
    def merger(self) -> Merger:
        own = self._model / _MERGER_FILE
        return Merger.load(self._merger or (own if own.exists() else _BUNDLED_MODEL / _MERGER_FILE))


class Analysis:
    """One document, parsed and encoded once for however many systems and modes."""

    def __init__(self, parts: Parts, document: Document) -> None:
        self._parts = parts
        self.document = parts.parser.parse(document)

    @cached_property
    def reading(self) -> "Reading":
        return self._parts.network.read(self.document)

    @cached_property
    def proposals(self) -> dict[Mention, float]:
        return self.reading.proposals()

    def resolve(self, system: str, mentions: Iterable[Mention] | None = None) -> Resolution:
        if not self.document.tokens:
            return Resolution(self.document)
        given = None if mentions is None else self.own(mentions)
        sieves = self._parts.sieves
        if system == SIEVES:
            return sieves.resolve(self.document, given)
        if system == C2F:
            return self.reading.resolve(given)
        merger = self._parts.merger
        if given is None:
            given = self.chosen_mentions(merger, sieves)
        return merger.merge(self.votes(sieves, given))

    def chosen_mentions(self, merger: Merger, sieves: Sieves) -> list[Mention]:
        return merger.choose_mentions(self.proposals, sieves.find_mentions(self.document))

    def votes(self, sieves: Sieves, mentions: list[Mention]) -> Votes:
        by_rules, constraints = sieves.resolve_with_constraints(self.document, mentions)
        return Votes(self.reading.resolve(mentions), by_rules, constraints)

    def own(self, mentions: Iterable[Mention]) -> list[Mention]:
        """The same spans as views on the parsed document."""
        return [replace(mention, document=self.document) for mention in mentions]
