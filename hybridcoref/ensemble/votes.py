"""What both parts say about one document, indexed for the merger's questions."""

from collections import defaultdict
from collections.abc import Mapping

from hybridcoref.core.constraints import Constraints
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.german.names import stem
from hybridcoref.german.pronouns import is_capital_midway, pronoun_of
from hybridcoref.syntax.quotes import innermost_quotes

Candidates = Mapping[Mention | None, float]
_SIEVE_MATES = 8


class Votes:
    """Both resolutions are over the same mentions. The sieves find more quotes than the network."""

    def __init__(self, network: Resolution, sieves: Resolution, constraints: Constraints) -> None:
        self.network, self.sieves, self.constraints = network, sieves, constraints
        self.document, self.mentions = sieves.document, sieves.mentions
        self.kind = {mention: _kind(mention) for mention in self.mentions}
        self.stem = {m: stem(self.document.tokens[m.last].norm) for m in self.mentions}
        self._quote_numbers = innermost_quotes(self.document, list(sieves.quotes))
        self._place = {
            mention: place
            for entity in sieves.entities
            for place, mention in enumerate(entity.mentions)
        }
        self.sieve_links: dict[Mention, dict[Mention, float]] = defaultdict(dict)
        for link in sieves.links:
            self.sieve_links[link.mention][link.antecedent] = link.score
            self.sieve_links[link.antecedent][link.mention] = link.score
        self.anaphors: dict[Mention, dict[Mention, float]] = defaultdict(dict)
        for anaphor, candidates in network.evidence.antecedents.items():
            for candidate, probability in candidates.items():
                if candidate is not None and probability > 0.05:
                    self.anaphors[candidate][anaphor] = probability
        self.voices: dict[tuple[int, str], list[Mention]] = defaultdict(list)
        for mention in self.mentions:
            if quote := self.quote_of(mention):
                self.voices[quote.first, self.kind[mention]].append(mention)
        self.speaks: dict[Mention, dict[int, float]] = defaultdict(dict)
        for first, candidates in network.evidence.speakers.items():
            for candidate, probability in candidates.items():
                if candidate is not None:
                    self.speaks[candidate][first] = probability

    def quote_of(self, mention: Mention) -> Quote | None:
        number = self._quote_numbers[mention.first]
        return None if number is None else self.sieves.quotes[number]

    def sieve_mates(self, mention: Mention) -> tuple[Mention, ...]:
        """The latest earlier mentions that the sieves put into this one's entity."""
        place = self._place[mention]
        return self.sieves.entity_of[mention].mentions[max(0, place - _SIEVE_MATES) : place]


def _kind(mention: Mention) -> str:
    document = mention.document
    pronoun = pronoun_of(mention.norm)
    if pronoun is None:
        return "name" if document.parse[mention.last].upos == "PROPN" else "noun"
    if pronoun.kind in ("reflexive", "demonstrative"):
        return "bound"
    if pronoun.family == "wir":
        return "we"
    is_polite = is_capital_midway(document, mention.first)
    return (
        "first"
        if pronoun.person == 1
        else "second"
        if pronoun.person == 2 or is_polite
        else "third"
    )
