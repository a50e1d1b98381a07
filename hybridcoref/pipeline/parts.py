"""The parts of the hybrid, each loaded when it is first needed, and the hashes that name them."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybridcoref.core.choices import (
    C2F,
    HYBRID,
    INCREMENTAL,
    PHRASES,
    SIEVES,
    SYSTEMS,
    check_choice,
)
from hybridcoref.core.errors import HybridcorefError, ModelError
from hybridcoref.core.files import BUNDLED_MODELS, RESOURCES, is_bundled
from hybridcoref.core.hashes import digest, files_digest, package_digest
from hybridcoref.ensemble.merger import Merger
from hybridcoref.parsing.parser import Parser, default_folder
from hybridcoref.pipeline.options import Options
from hybridcoref.sieves.engine import Sieves

if TYPE_CHECKING:
    from hybridcoref.neural.network import Bundle, Network
    from hybridcoref.neural.precision import Precision

logger = logging.getLogger(__name__)

_MERGER_FILE = "merger.json"
_MODEL_FILES = ("model.json", "weights.safetensors")


class Models:
    """The network and the merger for one mention scheme. Domains of that scheme share them."""

    def __init__(self, options: Options, scheme: str) -> None:
        self._options, self._scheme = options, scheme
        bundled = BUNDLED_MODELS[options.size if options.size and scheme != PHRASES else scheme]
        self.folder = Path(options.model or bundled)
        self._encoder = Path(options.encoder) if options.encoder else None
        self._named_merger = Path(options.merger) if options.merger else None

    @cached_property
    def merger_file(self) -> Path:
        """The one that was named, else the model's own, else the bundled one for its scheme."""
        own = self.folder / _MERGER_FILE
        if self._named_merger or is_bundled(own):
            return self._named_merger or own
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
            if size := self._options.size:
                raise ModelError(f"--{size} has no incremental model; leave out one of the two")
            cause = "holds no incremental model; `hybridcoref train incremental --from` adds one"
            raise ModelError(f"{self.folder}: {cause}")
        return asked or [SIEVES, *self.neural_models, HYBRID]

    @cached_property
    def neural_models(self) -> list[str]:
        return [C2F, INCREMENTAL] if self.bundle.config.incremental_epochs else [C2F]

    @cached_property
    def bundle(self) -> "Bundle":
        from hybridcoref.neural.network import Bundle

        bundle, scheme = Bundle.open(self.folder), self._scheme
        if bundle.config.scheme != scheme:
            marked = (self.folder, bundle.config.scheme, scheme)
            logger.warning("%s marks %s, but the domain marks %s; see --domain", *marked)
        if (size := self._options.size) and scheme == PHRASES:
            logger.warning("There is no --%s model for plays and news, so the usual one runs", size)
        return bundle

    @cached_property
    def network(self) -> "Network":
        return self.bundle.load(self._encoder, self._arithmetic)

    @cached_property
    def _arithmetic(self) -> "Precision":
        from hybridcoref.neural.precision import Precision

        return Precision.chosen(self._options.precision, self._options.device)

    @cached_property
    def merger(self) -> Merger:
        file, scheme = self.merger_file, self.bundle.config.scheme
        merger, remedy = Merger.load(file), "`hybridcoref train merger` fits one"
        name = f"the bundled merger for {file.parent.name}" if is_bundled(file) else file
        if merger.fitted_to is None:
            cause = "does not record its network, and holds only if it was fitted to"
            logger.warning("%s %s %s; %s that does", name, cause, self.folder, remedy)
        elif merger.fitted_to.scheme != scheme:
            cause = f"was fitted to {merger.fitted_to.scheme}, but {self.folder} marks {scheme}"
            raise ModelError(f"{name}: {cause}; leave out --merger, or name another")
        elif merger.fitted_to.weights_sha256 != self.bundle.weights_sha256:
            cause = f"was fitted to other weights than those of {self.folder}"
            effect = "so the hybrid's scores are not probabilities"
            logger.warning("%s %s, %s; %s to these", name, cause, effect, remedy)
        return merger


def parser_for(options: Options) -> Parser:
    return Parser(options.parser, default_folder() if options.cache else None)


def scheme_of_named_model(options: Options) -> str | None:
    """The scheme of the model or merger that the user has named, if any."""
    # A damaged file is reported by the system that needs it, and the sieves need neither.
    with suppress(HybridcorefError):
        if options.model:
            from hybridcoref.neural.network import Bundle

            return Bundle.open(Path(options.model)).config.scheme
        if options.merger and (fitted_to := Merger.load(Path(options.merger)).fitted_to):
            return fitted_to.scheme
    return None


@dataclass(eq=False)
class Parts:
    """All that resolves a document in one domain. `domain` is None for a user's own base."""

    options: Options
    domain: str | Path | None
    parser: Parser
    sieves: Sieves
    models: Models

    def provenance(self, system: str) -> dict[str, Any]:
        """What it takes to cite and repeat a result: no place, no time, and nothing unused."""
        used = ["rules", "model", "merger", "parser", "fast", "large", "precision", "device"]
        # The rules as they are loaded, and so with all that they extend and every word list.
        hashes = {
            "rules": digest(self.sieves.rules, files_digest(RESOURCES / "salience.json")),
            "parser": self.parser.models_digest,
        }
        if system == SIEVES:
            used = ["rules", "parser"]
        else:
            files = [self.models.folder / name for name in _MODEL_FILES]
            hashes["model"] = digest([files_digest(file) for file in files])
            if system == HYBRID:
                hashes["merger"] = files_digest(self.models.merger_file)
            else:
                used.remove("merger")
        options = {"system": system, "domain": _without_path(self.domain)}
        options |= {name: _without_path(getattr(self.options, name)) for name in used}
        additions = self.sieves.rules.lexicon.additions()
        return {
            "version": version("hybridcoref"),
            # A play gets other rules and models than those hashed above, and they count here.
            "code": digest(package_digest(("resources/parser",)), version("stanza")),
            "options": options,
            "hashes": hashes,
            # Tables and resolved text are also made from a saved result, without the rule file.
            **({"lexicon": additions} if additions else {}),
        }


def _without_path(value: object) -> object:
    return Path(value).absolute().name if isinstance(value, str | Path) else value
