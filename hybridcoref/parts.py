"""The parts of the hybrid, each loaded when it is first needed, and their work on one document."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hybridcoref.core.choices import C2F, HYBRID, INCREMENTAL, SIEVES, SYSTEMS, check_choice
from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.core.resources import BUNDLED_MODELS
from hybridcoref.domain import load_rules
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes
from hybridcoref.sieves.engine import Sieves
from hybridcoref.syntax.cache import default_folder
from hybridcoref.syntax.parser import Parser
from hybridcoref.syntax.stanza_models import BUNDLED

if TYPE_CHECKING:
    from hybridcoref.neural.bundle import Bundle
    from hybridcoref.neural.network import Network
    from hybridcoref.neural.reading import Reading

logger = logging.getLogger(__name__)

Place = str | Path
_MERGER_FILE = "merger.json"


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
        self._bundled = BUNDLED_MODELS[self.sieves.rules.mentions.scheme]
        self._model = Path(model or self._bundled)
        self._encoder = Path(encoder) if encoder else None
        self._merger = Path(merger) if merger else None

    def checked_systems(self, asked: Sequence[str]) -> Sequence[str]:
        """Those that were asked for or, if none was, all that can run."""
        for system in asked:
            check_choice("system", system, SYSTEMS)
        if INCREMENTAL in asked and INCREMENTAL not in self.neural_models:
            cause = "holds no incremental model; `hybridcoref train incremental --from` adds one"
            raise ModelError(f"{self._model}: {cause}")
        return asked or [SIEVES, *self.neural_models, HYBRID]

    @cached_property
    def neural_models(self) -> list[str]:
        return [C2F, INCREMENTAL] if self.bundle.config.incremental_epochs else [C2F]

    @cached_property
    def bundle(self) -> "Bundle":
        from hybridcoref.neural.bundle import Bundle

        bundle, scheme = Bundle.open(self._model), self.sieves.rules.mentions.scheme
        if bundle.config.scheme != scheme:
            marked = (self._model, bundle.config.scheme, scheme)
            logger.warning("%s marks %s, but the domain marks %s; see --domain", *marked)
        return bundle

    @cached_property
    def network(self) -> "Network":
        return self.bundle.load(self._encoder)

    @cached_property
    def merger(self) -> Merger:
        own = self._model / _MERGER_FILE
        return Merger.load(self._merger or (own if own.exists() else self._bundled / _MERGER_FILE))


class Analysis:
    """One document, parsed and encoded once for however many systems and modes."""

    def __init__(self, parts: Parts, document: Document) -> None:
        self._parts = parts
        self.document = parts.parser.parse(document)

    @cached_property
    def reading(self) -> "Reading":
        from hybridcoref.neural.conventions import Conventions

        policy = self._parts.sieves.rules.mentions
        return self._parts.network.read(self.document, Conventions(policy.prepositions))

    @cached_property
    def proposals(self) -> dict[Mention, float]:
        return self.reading.proposals

    def resolve(self, system: str, mentions: Iterable[Mention] | None = None) -> Resolution:
        if not self.document.tokens:
            return Resolution(self.document)
        given = None if mentions is None else self.own(mentions)
        sieves = self._parts.sieves
        if system == SIEVES:
            return sieves.resolve(self.document, given)
        if system != HYBRID:
            return self.reading.resolve(given, system)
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
