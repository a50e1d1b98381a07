"""The parts of the hybrid, each loaded when it is first needed, and their work on one document."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hybridcoref.characters.cast import Cast
from hybridcoref.core.choices import (
    AUTO,
    C2F,
    DEVICES,
    HYBRID,
    INCREMENTAL,
    PHRASES,
    PRECISIONS,
    SIEVES,
    SYSTEMS,
    check_choice,
)
from hybridcoref.core.constraints import Character
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError, ModelError
from hybridcoref.core.files import BUNDLED_MODELS, FAST, is_bundled
from hybridcoref.core.grouping import without_singletons
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes
from hybridcoref.formats.tei.source import with_speakers
from hybridcoref.parsing.parser import Parser, default_folder
from hybridcoref.parsing.stanza_models import BUNDLED
from hybridcoref.pipeline.domain import domain_in_use, load_rules
from hybridcoref.sieves.engine import Sieves, broken_bans, demands_of, mention_verdicts

if TYPE_CHECKING:
    from hybridcoref.neural.bundle import Bundle
    from hybridcoref.neural.encoded_document import EncodedDocument
    from hybridcoref.neural.network import Network
    from hybridcoref.neural.precision import Precision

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
        fast: bool = False,
        precision: str = AUTO,
        device: str = AUTO,
    ) -> None:
        check_choice("precision", precision, PRECISIONS)
        check_choice("device", device, DEVICES)
        if fast and model:
            raise HybridcorefError("--fast and --model each choose a model; give one of them")
        self._fast, self._precision, self._device = fast, precision, device
        self.sieves = Sieves(load_rules(domain, rules, default_domain))
        self.domain = domain_in_use(domain or default_domain, rules)
        self.parser = Parser(parser, default_folder() if cache else None)
        scheme = self.sieves.rules.mentions.scheme
        bundled = BUNDLED_MODELS[FAST if fast and scheme != PHRASES else scheme]
        self._model = Path(model or bundled)
        self._encoder = Path(encoder) if encoder else None
        self._merger = Path(merger) if merger else None

    @property
    def model_folder(self) -> Path:
        return self._model

    @cached_property
    def merger_file(self) -> Path:
        """The one that was named, else the model's own, else the bundled one for its scheme."""
        own = self._model / _MERGER_FILE
        if self._merger or is_bundled(own):
            return self._merger or own
        scheme = self.bundle.config.scheme
        if own.exists():
            # A model may have been trained anew in its folder, on another corpus.
            fitted_to = Merger.load(own).fitted_to
            if fitted_to is None or fitted_to.scheme == scheme:
                return own
        return BUNDLED_MODELS[scheme] / _MERGER_FILE

    @property
    def is_calibrated(self) -> bool:
        """Whether the merger was fitted to these weights. One that does not say is trusted."""
        fitted_to = self.merger.fitted_to
        return fitted_to is None or fitted_to.weights_sha256 == self.bundle.weights_sha256

    @property
    def arithmetic(self) -> dict[str, str]:
        """The precision and device that the encoder runs with on this machine."""
        return {"precision": self._arithmetic.name, "device": self._arithmetic.device}

    def checked_systems(self, asked: Sequence[str]) -> Sequence[str]:
        """Those that were asked for or, if none was, all that can run."""
        for system in asked:
            check_choice("system", system, SYSTEMS)
        if INCREMENTAL in asked and INCREMENTAL not in self.neural_models:
            if self._fast:
                raise ModelError("--fast has no incremental model; leave out one of the two")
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
        if self._fast and scheme == PHRASES:
            logger.warning("There is no --fast model for plays and news, so the full one runs")
        return bundle

    @cached_property
    def network(self) -> "Network":
        return self.bundle.load(self._encoder, self._arithmetic)

    @cached_property
    def _arithmetic(self) -> "Precision":
        from hybridcoref.neural.precision import Precision

        return Precision.chosen(self._precision, self._device)

    @cached_property
    def merger(self) -> Merger:
        file, scheme = self.merger_file, self.bundle.config.scheme
        merger, remedy = Merger.load(file), "`hybridcoref train merger` fits one"
        name = f"the bundled merger for {file.parent.name}" if is_bundled(file) else file
        if merger.fitted_to is None:
            cause = "does not record its network, and holds only if it was fitted to"
            logger.warning("%s %s %s; %s that does", name, cause, self._model, remedy)
        elif merger.fitted_to.scheme != scheme:
            cause = f"was fitted to {merger.fitted_to.scheme}, but {self._model} marks {scheme}"
            raise ModelError(f"{name}: {cause}; leave out --merger, or name another")
        elif merger.fitted_to.weights_sha256 != self.bundle.weights_sha256:
            cause = f"was fitted to other weights than those of {self._model}"
            effect = "so the hybrid's scores are not probabilities"
            logger.warning("%s %s, %s; %s to these", name, cause, effect, remedy)
        return merger


class Analysis:
    """One document, parsed and encoded once for however many systems and modes."""

    def __init__(self, parts: Parts, document: Document) -> None:
        self._parts = parts
        self._policy = parts.sieves.rules.mentions
        self._nested = self._policy.scheme == PHRASES
        self.document = parts.parser.parse(document)

    @cached_property
    def reading(self) -> "EncodedDocument":
        from hybridcoref.neural.encoded_document import Conventions, EncodedDocument

        policy = self._policy
        conventions = Conventions(
            policy.prepositions, policy.bound_pronouns, policy.new_entity_odds
        )
        network = self._parts.network
        outline = network.outline(self.document)
        return EncodedDocument(
            outline, network.word_vectors(outline.segments), network, conventions
        )

    def resolve(
        self, system: str, mentions: Iterable[Mention] | None = None, cast: Cast | None = None
    ) -> Resolution:
        if not self.document.tokens:
            return Resolution(self.document)
        given = None if mentions is None else self.own(mentions)
        sieves, found = self._parts.sieves, given is None
        if system == HYBRID:
            merger = self._parts.merger
            chosen = self.chosen_mentions(merger, sieves) if given is None else given
            named = self._named(cast, chosen, found)
            result = merger.merge(self.votes(sieves, sorted({*chosen, *named}), found, named))
            if found and not self._policy.singletons:
                result = without_singletons(result)
        else:
            if system == SIEVES:
                result = sieves.resolve(self.document, given)
            else:
                result = self.reading.resolve(given, system)
            named = self._named(cast, result.mentions, found)
        if not named:
            return result
        from hybridcoref.characters.cast import obey, with_genders

        result = with_genders(obey(result, named), named)
        if cast and system in (SIEVES, HYBRID):
            for mention, ban in broken_bans(sieves, result, named):
                cast.warn_of_ban(named[mention], ban, self.document)
        return result

    def chosen_mentions(self, merger: Merger, sieves: Sieves) -> list[Mention]:
        proposals, by_rules = self.reading.proposals, set(sieves.find_mentions(self.document))
        verdicts = mention_verdicts(sieves, self.document, by_rules, proposals)
        return merger.choose_mentions(proposals, by_rules, self._nested, verdicts)

    def votes(
        self,
        sieves: Sieves,
        mentions: list[Mention],
        found: bool = False,
        named: Mapping[Mention, Character] | None = None,
    ) -> Votes:
        by_rules, constraints = sieves.resolve_with_constraints(self.document, mentions)
        networks = self.reading.link(mentions, self._parts.neural_models, found)
        demands = replace(demands_of(sieves.rules), cast=named or {})
        return Votes(networks, by_rules, constraints, demands, found)

    def own(self, mentions: Iterable[Mention]) -> list[Mention]:
        """The same spans as views on the parsed document."""
        return [replace(mention, document=self.document) for mention in mentions]

    def _named(
        self, cast: Cast | None, mentions: list[Mention], add: bool
    ) -> dict[Mention, Character]:
        named = cast.mentions(self.document, mentions, self._nested, add) if cast else {}
        return with_speakers(self.document, mentions, named, add)
