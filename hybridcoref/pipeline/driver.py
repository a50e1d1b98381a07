"""The one way from a file to a result, which every command takes.

    for each in Driver(options).read(file):            # documents, domain, rules, models, cast
        analysis = each.analyse()                      # parse; encode when a network first asks
        analysis.resolve(system, each.mentions, each.cast)

The hybrid chooses mentions, has the sieves and the networks vote on them, and merges the votes.
Every system's result then obeys the cast.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybridcoref.characters.cast import Cast, Casting, obey, with_speakers
from hybridcoref.characters.cast_file import cast_beside
from hybridcoref.core.choices import (
    C2F,
    END_TO_END,
    GOLD_MENTIONS,
    HYBRID,
    PHRASES,
    SIEVES,
)
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes
from hybridcoref.entities import Character, without_singletons
from hybridcoref.formats.labels import (
    as_text,
    has_speakers,
    offsets_of,
    resolution_at,
    with_gold_speakers,
)
from hybridcoref.formats.plain import split_collection
from hybridcoref.formats.tei_reader import is_play
from hybridcoref.io import read_file, read_labelled
from hybridcoref.pipeline.domain import (
    DEFAULT_DOMAIN,
    DRAMA,
    domain_in_use,
    domain_of_phrases,
    labelled_scheme,
    load_rules,
    names_a_domain,
)
from hybridcoref.pipeline.options import FileOptions, Options
from hybridcoref.pipeline.parts import Models, Parts, parser_for, scheme_of_named_model
from hybridcoref.sieves.engine import Sieves, broken_bans, demands_of, mention_verdicts
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.speech.indirect import with_indirect_speech

if TYPE_CHECKING:
    from hybridcoref.neural.encoded_document import EncodedDocument

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    """One document with the parts for its domain.

    A system sees `document`, `mentions` and `cast`. The file's `labels` are only for scoring.
    """

    parts: Parts
    labels: Resolution
    document: Document
    mentions: list[Mention] | None = None
    cast_file: Path | None = None

    @property
    def cast(self) -> Cast | None:
        return Cast(self.cast_file, self.parts.sieves.rules.lexicon) if self.cast_file else None

    def analyse(self) -> "Analysis":
        return Analysis(self.parts, self.document)


class Driver:
    """Reads inputs, and gives each its parts. What has been loaded stays loaded.

    A domain that the user names holds for all. Else the mention scheme is that of the user's
    model, or of the input's labels, and a play without either gets phrases. Characters are
    resolved in `default_domain`. `parts` are those for a text that tells nothing.
    """

    def __init__(self, options: Options, default_domain: str = DEFAULT_DOMAIN) -> None:
        self.options = options
        self.parser = parser_for(options)
        self._parts: dict[str, Parts] = {}
        self._models: dict[str, Models] = {}
        self.is_domain_named = names_a_domain(options.domain, options.rules)
        self._model_scheme = None if self.is_domain_named else scheme_of_named_model(options)
        if self._model_scheme == PHRASES:
            logger.info(
                "%s marks whole phrases, so the domain is %s",
                options.model or options.merger,
                DRAMA,
            )
            default_domain = DRAMA
        self.parts = self.parts_in(default_domain)

    def read(
        self, path: Path, how: FileOptions | None = None, *, for_scoring: bool = False
    ) -> list[Input]:
        """A file's documents, with the cast that `how` names, or else the one beside the file."""
        how = how or FileOptions()
        if how.cast is None and (cast := cast_beside(path)):
            logger.info("Using the cast %s", cast)
            how = replace(how, cast=cast)
        corpus = read_file(path) if how.mode == END_TO_END else read_labelled(path)
        return self.inputs(corpus, how, path, for_scoring=for_scoring)

    def inputs(
        self,
        corpus: Sequence[Resolution],
        how: FileOptions | None = None,
        name: str | Path = "the corpus",
        *,
        for_scoring: bool = True,
        parts: Parts | None = None,
    ) -> list[Input]:
        """Documents that have been read. Those of one corpus share a mention scheme.

        `for_scoring` puts the labels on the same tokens as the system's document. `parts` take
        the place of those that would be chosen.
        """
        how = how or FileOptions()
        cast_file = Path(how.cast) if how.cast else None
        inputs = []
        chosen = [parts] * len(corpus) if parts else self.parts_for(corpus, name)
        for labels, own_parts in zip(corpus, chosen, strict=True):
            uses_speakers = how.gold_speakers and has_speakers(labels)
            if for_scoring or uses_speakers or how.mode == GOLD_MENTIONS:
                labels = self._on_real_tokens(labels)
            document, mentions = _as_the_system_sees_it(labels, how, name)
            for piece in split_collection(document) if how.split else [document]:
                inputs.append(Input(own_parts, labels, piece, mentions, cast_file))
        return inputs

    def parts_for(self, corpus: Sequence[Resolution], name: str | Path) -> list[Parts]:
        """For each document, the parts of its domain."""
        if self.is_domain_named:
            return [self.parts] * len(corpus)
        scheme = self._model_scheme or labelled_scheme(corpus)
        if scheme == PHRASES:
            domain = domain_of_phrases(corpus)
            if self.parts_in(domain) is not self.parts:
                logger.info("%s marks whole phrases, so the domain is %s", name, domain)
            return [self.parts_in(domain)] * len(corpus)
        chosen = []
        for labels in corpus:
            if scheme is None and is_play(labels.document):
                logger.info("%s is a play, so the domain is %s", labels.document.name, DRAMA)
                chosen.append(self.parts_in(DRAMA))
            else:
                chosen.append(self.parts)
        return chosen

    def parts_in(self, domain: str) -> Parts:
        """The parts for a built-in domain, unless the user has named another."""
        if domain not in self._parts:
            named, rules = self.options.domain, self.options.rules
            in_use = domain_in_use(named or domain, rules)
            self._parts[domain] = self.parts_with(load_rules(named, rules, domain), in_use)
        return self._parts[domain]

    def parts_with(self, rules: RuleSet, domain: str | Path | None = None) -> Parts:
        """These rules, with the models for their mention scheme."""
        scheme = rules.mentions.scheme
        models = self._models.setdefault(scheme, Models(self.options, scheme))
        return Parts(self.options, domain, self.parser, Sieves(rules), models)

    def _on_real_tokens(self, labels: Resolution) -> Resolution:
        """Labels that came without tokens get the tokenizer's, cut where a label needs it."""
        if not labels.document.makeshift:
            return labels
        return resolution_at(self.parser.tokenise(as_text(labels.document)), *offsets_of(labels))


def _as_the_system_sees_it(
    labels: Resolution, how: FileOptions, source: str | Path
) -> tuple[Document, list[Mention] | None]:
    """The document and the given mentions, with no more of the labels than was asked for."""
    document = as_text(labels.document)
    if how.gold_speakers:
        if has_speakers(labels):
            document = with_gold_speakers(labels)
        else:
            logger.warning("%s: document %s marks no speaker", source, document.name)
    if how.mode == END_TO_END:
        return document, None
    if document.tokens and not labels.mentions:
        logger.warning("%s: document %s marks no mention", source, document.name)
    return document, labels.mentions


class Analysis:
    """One document, parsed and encoded once for however many systems and modes."""

    def __init__(self, parts: Parts, document: Document) -> None:
        self.parts = parts
        self._policy = parts.sieves.rules.mentions
        self._nested = self._policy.scheme == PHRASES
        self._encodings: dict[Models, tuple[Any, Any]] = {}
        self.document = parts.parser.parse(document)

    @classmethod
    def of_many(cls, inputs: Sequence[Input], encoded: bool) -> list["Analysis"]:
        """Short documents of one driver, parsed together and, if `encoded`, encoded together."""
        documents = inputs[0].parts.parser.parse_many([each.document for each in inputs])
        analyses = [cls(each.parts, own) for each, own in zip(inputs, documents, strict=True)]
        for models in {each.parts.models for each in inputs} if encoded else ():
            own = [
                each for each in analyses if each.parts.models is models and each.document.tokens
            ]
            outlines = [models.network.outline(each.document) for each in own]
            vectors = models.network.word_vectors_of_many([each.segments for each in outlines])
            for analysis, outline, words in zip(own, outlines, vectors, strict=True):
                analysis._encodings[models] = outline, words
        return analyses

    @cached_property
    def encoded(self) -> "EncodedDocument":
        from hybridcoref.neural.encoded_document import Conventions, EncodedDocument

        policy = self._policy
        conventions = Conventions(
            policy.prepositions,
            policy.contractions,
            policy.bound_pronouns,
            policy.new_entity_odds,
            partial(self.parts.sieves.rules.profiles, self.document),
        )
        models = self.parts.models
        if models not in self._encodings:
            outline = models.network.outline(self.document)
            self._encodings[models] = outline, models.network.word_vectors(outline.segments)
        outline, vectors = self._encodings[models]
        return EncodedDocument(outline, vectors, models.network, conventions)

    def with_parts(self, parts: Parts) -> "Analysis":
        """The same document under other rules. It is encoded anew only if the model differs."""
        other = Analysis(parts, self.document)
        other._encodings = self._encodings
        return other

    def resolve(
        self, system: str, mentions: Iterable[Mention] | None = None, cast: Cast | None = None
    ) -> Resolution:
        """One system's result. It finds the mentions, unless they are given."""
        if not self.document.tokens:
            return Resolution(self.document)
        given = None if mentions is None else self.own(mentions)
        casting = cast.on(self.document, self._nested, add=given is None) if cast else None
        if system == HYBRID:
            result, named = self._hybrid(given, casting)
        else:
            if system == SIEVES:
                result = self.parts.sieves.resolve(self.document, given)
            else:
                result = self.encoded.resolve(given, system)
            result = with_indirect_speech(result, self.parts.sieves.rules.lexicon)
            named = casting.named(result.mentions) if casting else {}
            named = with_speakers(self.document, result.mentions, named, add=given is None)
        if not casting:
            return obey(result, named) if named else result
        result = casting.applied(result, named)
        if system in (SIEVES, HYBRID):
            kept = [mention for mention in named if mention in result.entity_of]
            for mention, ban in broken_bans(self.parts.sieves, result, kept):
                casting.warn_of_ban(named[mention], ban)
        return result

    def _hybrid(
        self, given: list[Mention] | None, casting: Casting | None
    ) -> tuple[Resolution, dict[Mention, Character]]:
        """The merger's result, and the mentions whose character was known beforehand."""
        merger = self.parts.models.merger
        predicted = given is None
        mentions = self.chosen_mentions(merger) if given is None else given
        mentions = casting.marked(mentions) if casting else mentions
        named = casting.known(mentions) if casting else {}
        named = with_speakers(self.document, mentions, named, add=predicted)
        mentions = sorted({*mentions, *named})
        may_be_alone = predicted or self.encoded.include_singletons(mentions)
        votes = self.votes(mentions, may_be_alone, named, as_book=merger.is_book(mentions))
        result = with_indirect_speech(merger.merge(votes), self.parts.sieves.rules.lexicon)
        if predicted and not self._policy.singletons:
            result = without_singletons(result)
        return result, named

    def chosen_mentions(self, merger: Merger) -> list[Mention]:
        """The merger's choice among the spans that the network and the sieves propose."""
        sieves = self.parts.sieves
        proposals, by_rules = self.encoded.proposals, set(sieves.find_mentions(self.document))
        verdicts = mention_verdicts(sieves, self.document, by_rules, proposals)
        return merger.choose_mentions(proposals, by_rules, self._nested, verdicts)

    def votes(
        self,
        mentions: list[Mention],
        predicted: bool = False,
        named: Mapping[Mention, Character] | None = None,
        as_book: bool = False,
    ) -> Votes:
        """How the sieves and the networks link the mentions. `predicted` ones may be dropped.

        `as_book` leaves out the incremental model, which adds nothing to the stage over a book.
        """
        sieves = self.parts.sieves
        by_rules, constraints = sieves.resolve_with_constraints(self.document, mentions)
        profiles = constraints.profile_of.values()
        models = [C2F] if as_book else self.parts.models.neural_models
        networks = self.encoded.link(mentions, models, predicted, profiles)
        demands = replace(demands_of(sieves.rules), cast=named or {})
        vectors = self.encoded.vectors_of(by_rules.mentions)
        return Votes(networks, by_rules, constraints, demands, predicted, vectors)

    def own(self, mentions: Iterable[Mention]) -> list[Mention]:
        """The same spans as views on the parsed document."""
        return [replace(mention, document=self.document) for mention in mentions]
