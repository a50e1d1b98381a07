"""From a model's probabilities to entities, links and attributed quotes."""

from collections.abc import Mapping, Sequence

from hybridcoref.core.grouping import likeliest, pooled
from hybridcoref.core.resolution import Evidence, Link, Mention, Quote, Resolution
from hybridcoref.german.naming import named_entities
from hybridcoref.german.pronouns import pronoun_of
from hybridcoref.mentions.main_names import Homes, MainNames
from hybridcoref.neural.features import Outline
from hybridcoref.speech.turns import Turn, mentions_within, speaker_mentions, speakers_of_turns

Candidates = dict[Mention | None, float]
# A candidate that is less likely than this is not recorded.
LEAST_PROBABILITY = 0.001


def decode(
    outline: Outline, evidence: Evidence, names: MainNames | None, source: str
) -> Resolution:
    """With `names`, by entity: a mention joins the one whose mentions together are likeliest.

    Without, it follows its best antecedent.
    """
    group_of: dict[Mention, int] = {}
    groups: list[list[Mention]] = []
    links = []
    homes = Homes[int](names) if names else None
    turns = [turn for turn in outline.turns if turn.heading.stop < turn.tokens.stop]
    heading_of = _headings_by_ich(turns, list(evidence.antecedents))
    for mention, candidates in evidence.antecedents.items():
        if heading := heading_of.get(mention):
            candidates = {heading: 1.0}
        chances = pooled(candidates, group_of)
        best = max(candidates, key=candidates.__getitem__)
        group = homes.choose(mention, chances) if homes else likeliest({best: 1.0}, group_of)
        if group is None:
            group = len(groups)
            groups.append([])
        else:
            members = [other for other in candidates if other and group_of[other] == group]
            antecedent = max(members, key=candidates.__getitem__, default=groups[group][-1])
            links.append(Link(mention, antecedent, source, chances.get(group, LEAST_PROBABILITY)))
        if homes:
            homes.note(mention, group)
        group_of[mention] = group
        groups[group].append(mention)
    entities = named_entities(groups)
    id_of = {mention: entity.id for entity in entities for mention in entity.mentions}

    speakers, addressees = _roles_in_turns(turns, list(group_of))
    evidence = Evidence(
        evidence.antecedents,
        {**evidence.speakers, **speakers},
        {**evidence.addressees, **addressees},
    )
    spans = {(quote.first, quote.last) for quote in outline.quotes}
    spans |= {(turn.heading.stop, turn.tokens[-1]) for turn in turns}
    quotes = [
        Quote(
            first,
            last,
            likeliest(evidence.speakers.get(first, {}), id_of),
            likeliest(evidence.addressees.get(first, {}), id_of),
        )
        for first, last in sorted(spans, key=lambda span: (span[0], -span[1]))
    ]
    return Resolution(outline.document, entities, quotes, links, evidence)


def _headings_by_ich(turns: Sequence[Turn], mentions: Sequence[Mention]) -> dict[Mention, Mention]:
    """A turn's first *ich* is the one whom its heading names, whatever the model thinks."""
    pairs = (speaker_mentions(turn, mentions) for turn in turns)
    return {ich: heading for heading, ich in pairs if heading and ich and heading < ich}


def _roles_in_turns(
    turns: Sequence[Turn], mentions: Sequence[Mention]
) -> tuple[Mapping[int, Candidates], Mapping[int, Candidates]]:
    """A turn is spoken by its heading or *ich*, and to its own first *du*."""
    speakers: dict[int, Candidates] = {}
    addressees: dict[int, Candidates] = {}
    for turn, speaker in zip(turns, speakers_of_turns(turns, mentions), strict=True):
        if speaker:
            speakers[turn.heading.stop] = {speaker: 1.0}
        by_family: dict[str, Mention] = {}
        for mention in mentions_within(mentions, turn.tokens):
            if pronoun := pronoun_of(mention.norm):
                by_family.setdefault(pronoun.family, mention)
        if addressee := by_family.get("du") or by_family.get("euch"):
            addressees[turn.heading.stop] = {addressee: 1.0}
    return speakers, addressees
