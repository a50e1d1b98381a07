"""The gender of a name, from everything that the text shows about it."""

from collections import Counter
from collections.abc import Sequence

from hybridcoref.german.lexicon import Lexicon
from hybridcoref.german.pronouns import FEMININE, MASCULINE, NEUTER
from hybridcoref.sieves.profile import NAME, PERSONAL, POSSESSIVE, SUBJECT, Profile

_BOTH = frozenset({MASCULINE, FEMININE})
_LISTED_VOTES, _TITLE_VOTES, _LEAST_LEAD = 5, 2, 2


def guess_name_genders(profiles: Sequence[Profile], lexicon: Lexicon) -> None:
    """Narrow each name without a title to one gender, where the votes for it clearly lead."""
    lead: Counter[str] = Counter()  # feminine votes less masculine ones
    for name, following in zip(profiles, [*profiles[1:], None], strict=False):
        if name.kind != NAME:
            continue
        key = name.names[0]
        if key not in lead:
            listed = lexicon["female-names"].has([key]) - lexicon["male-names"].has([key])
            ending = name.mention.norm.endswith(("a", "ie", "ine", "tte", "lde"))
            lead[key] = _LISTED_VOTES * listed + ending
        # *Frau Berger* says nothing about a bare *Berger*, who is more likely her husband.
        if name.agreement & _BOTH == {MASCULINE}:
            lead[key] -= _TITLE_VOTES
        elif name.role == SUBJECT and following and following.sentence == name.sentence:
            if following.pronoun in (PERSONAL, POSSESSIVE) and following.person == 3:
                weight = 2 if following.pronoun == POSSESSIVE else 1
                sides = following.agreement
                lead[key] += weight * ((FEMININE in sides) - (MASCULINE in sides))
    for name in profiles:
        if name.kind == NAME and name.agreement >= _BOTH:
            votes = lead[name.names[0]]
            if abs(votes) >= _LEAST_LEAD:
                name.agreement &= {NEUTER, FEMININE if votes > 0 else MASCULINE}
