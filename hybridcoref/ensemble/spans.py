"""Which of the spans that network and sieves propose are mentions."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean

from hybridcoref.core.resolution import Mention
from hybridcoref.ensemble.linear import Features, logit_of
from hybridcoref.german.declension import stem
from hybridcoref.german.pronouns import pronoun_of

PRIOR = {"network": 1.0}


def span_features(
    proposals: Mapping[Mention, float], by_rules: Collection[Mention]
) -> dict[Mention, Features]:
    found = set(by_rules)
    covered = {index for mention in found for index in mention.indices}
    spans = sorted({*proposals, *found})
    of_word: dict[str, list[float]] = defaultdict(list)
    for span in spans:
        of_word[stem(span.norm)].append(proposals.get(span, 0.0))
    mean_of = {word: fmean(values) for word, values in of_word.items()}
    described = {}
    for span in spans:
        probability, word = proposals.get(span, 0.0), stem(span.norm)
        pronoun, syntax = pronoun_of(span.norm), span.document.parse[span.head]
        kind = pronoun.family if pronoun else syntax.upos
        rules = "found" if span in found else "overlaps" if span.last in covered else "missed"
        features = {
            "network": logit_of(probability),
            "bias": 1.0,
            f"kind={kind}": 1.0,
            f"sieves={rules}": 1.0,
            f"kind={kind} sieves={rules}": 1.0,
            f"relation={syntax.relation}": 1.0,
            "several words": float(span.first < span.last),
        }
        # The network reads segment by segment, but a word that is a character once is so again.
        if not pronoun and (others := len(of_word[word]) - 1):
            elsewhere = (mean_of[word] * (others + 1) - probability) / others
            features["elsewhere"] = (2 * elsewhere - 1) * min(others, 4) / 2
        described[span] = features
    return described
