"""What the parts say about one document, indexed for the merger's questions."""

from collections import defaultdict
from collections.abc import Mapping

from hybridcoref.core.choices import C2F, INCREMENTAL, SIEVES
from hybridcoref.core.constraints import Constraints, Demands
from hybridcoref.core.resolution import Link, Mention, Quote, Resolution
from hybridcoref.german.declension import PARTICLES, stem
from hybridcoref.german.pronouns import is_capital_midway, pronoun_of
from hybridcoref.mentions.main_names import MainNames
from hybridcoref.speech.quotes import innermost_quotes

Candidates = Mapping[Mention | None, float]
NOMINAL = ("name", "noun")
_SIEVE_MATES, _NAMESAKES = 8, 12


class Votes:
    """All resolutions are over the sieves' mentions, less those that a model discarded.

    The sieves find more quotes than the networks. Without an incremental model, c2f stands in.
    """

    def __init__(
        self,
        networks: Mapping[str, Resolution],
        sieves: Resolution,
        constraints: Constraints,
        demands: Demands | None = None,
        found: bool = False,
    ) -> None:
        self.network, self.sieves, self.constraints = networks[C2F], sieves, constraints
        self.incremental = networks.get(INCREMENTAL, self.network)
        self.parts = {**networks, SIEVES: sieves}
        self.demands, self.found = demands or Demands(), found
        self.document, self.mentions = sieves.document, sieves.mentions
        self.main_names = MainNames(self.mentions)
        self.kind = {mention: _kind(mention) for mention in self.mentions}
        nominal = [mention for mention in self.mentions if self.kind[mention] in NOMINAL]
        self.stem = {mention: _stem(mention) for mention in nominal}
        self.names = {mention: _names(mention) for mention in nominal}
        self._quote_numbers = innermost_quotes(self.document, list(sieves.quotes))
        self._place = {
            mention: place
            for entity in sieves.entities
            for place, mention in enumerate(entity.mentions)
        }
        self.namesakes: dict[Mention, list[Mention]] = {}
        bearers: dict[str, list[Mention]] = defaultdict(list)
        for mention in nominal:
            words = dict.fromkeys([self.stem[mention], *self.names[mention]])
            self.namesakes[mention] = [m for word in words for m in bearers[word][-_NAMESAKES:]]
            for word in words:
                bearers[word].append(mention)
        self.sieve_links: dict[Mention, dict[Mention, Link]] = defaultdict(dict)
        for link in sieves.links:
            self.sieve_links[link.mention][link.antecedent] = link
            self.sieve_links[link.antecedent][link.mention] = link
        self.anaphors: dict[Mention, dict[Mention, float]] = defaultdict(dict)
        for anaphor, candidates in self.network.evidence.antecedents.items():
            for candidate, probability in candidates.items():
                if candidate is not None and probability > 0.05:
                    self.anaphors[candidate][anaphor] = probability
        self.voices: dict[tuple[int, str], list[Mention]] = defaultdict(list)
        for mention in self.mentions:
            if quote := self.quote_of(mention):
                self.voices[quote.first, self.kind[mention]].append(mention)
        self.speaks: dict[Mention, dict[int, float]] = defaultdict(dict)
        for first, candidates in self.network.evidence.speakers.items():
            for candidate, probability in candidates.items():
                if candidate is not None:
                    self.speaks[candidate][first] = probability
        self.partners: dict[Mention, list[Mention]] = defaultdict(list)
        for quote in sieves.quotes:
            speaker, addressee = self._talking(quote)
            if speaker and addressee:
                self.partners[speaker].append(addressee)
                self.partners[addressee].append(speaker)

    def quote_of(self, mention: Mention) -> Quote | None:
        number = self._quote_numbers[mention.first]
        return None if number is None else self.sieves.quotes[number]

    def sieve_mates(self, mention: Mention) -> tuple[Mention, ...]:
        """The latest earlier mentions that the sieves put into this one's entity."""
        place = self._place[mention]
        return self.sieves.entity_of[mention].mentions[max(0, place - _SIEVE_MATES) : place]

    def _talking(self, quote: Quote) -> list[Mention | None]:
        """Speaker and addressee: the quote's own *ich* and *du*, or those that c2f is sure of."""
        evidence = self.network.evidence
        sides = []
        for voice, pointers in (("first", evidence.speakers), ("second", evidence.addressees)):
            sure = [who for who, chance in pointers.get(quote.first, {}).items() if chance > 0.5]
            sides.append([*self.voices[quote.first, voice], *sure, None][0])
        return sides


def _kind(mention: Mention) -> str:
    document = mention.document
    pronoun = pronoun_of(mention.norm)
    if pronoun is None:
        return "name" if _names(mention) else "noun"
    if pronoun.kind in ("reflexive", "demonstrative"):
        return "bound"
    if pronoun.family == "wir":
        return "we"
    if pronoun.person == 1:
        return "first"
    is_polite = is_capital_midway(document, mention.first)
    return "second" if pronoun.person == 2 or is_polite else "third"


def _core(mention: Mention) -> list[int]:
    """The head with the names that follow it: *dem [Herrn von Walde] aus Wien*."""
    document, head = mention.document, mention.head
    run = [head]
    for index in range(head + 1, mention.last + 1):
        word = document.tokens[index].norm
        if word[0].isupper():
            run.append(index)
        elif word not in PARTICLES:
            break
    return run


def _stem(mention: Mention) -> str:
    return stem(mention.document.tokens[_core(mention)[-1]].norm)


def _names(mention: Mention) -> tuple[str, ...]:
    document = mention.document
    proper = (
        at for at in _core(mention) if at > mention.head or document.parse[at].upos == "PROPN"
    )
    return tuple(stem(document.tokens[index].norm) for index in proper)
