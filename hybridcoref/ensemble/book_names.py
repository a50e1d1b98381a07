"""The names of a whole book: first names and surnames, and which two are never one person's."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from hybridcoref.german.declension import PARTICLES, without_case_ending
from hybridcoref.german.function_words import BARE, FEMININE, MASCULINE, PLURAL
from hybridcoref.mentions.main_names import FEWEST_MEETINGS, LEAST_SHARE_OF_MEETINGS
from hybridcoref.mentions.profile import Profile

Sparse: TypeAlias = Any  # a sparse array of SciPy
# The words of a name with its titles, or of a noun, without case. A pronoun has none.
Form = tuple[str, ...]

_FEWEST_USES = 3
# *Hanni* and *Hanne* may be one person.
_SHARED_START = 4


class BookNames:
    """What all the uses of a name say about it.

    Attributes:
        forms: Each mention's form.
        uses: [mentions, names], for the forms that are names and have a few uses.
        rivals: [names, names]: those that are two people's. They are two first names or two
            surnames, or the narrator has both in one sentence time and again.
    """

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.forms = _forms(profiles)
        self._as_first_name: Counter[str] = Counter()
        self._as_surname: Counter[str] = Counter()
        self._bare: Counter[str] = Counter()
        self._families: dict[str, set[str]] = defaultdict(set)
        bearers: dict[Form, list[Profile]] = defaultdict(list)
        for profile, form in zip(profiles, self.forms, strict=True):
            if profile.plain_names:
                bearers[form].append(profile)
                self._count(profile, has_title=len(form) > len(profile.plain_names))
        frequent = {form: own for form, own in bearers.items() if len(own) >= _FEWEST_USES}
        self.uses = incidence(([form] if form in frequent else [] for form in self.forms), frequent)
        self.rivals = self._rivals(list(frequent.values()))

    def keys(self, profile: Profile) -> dict[str, Sequence[Hashable]]:
        """After *Helene von Walde*, *Helene* shares a key with *Fräulein von Walde*."""
        names, is_woman = profile.plain_names, MASCULINE not in profile.agreement
        families = sorted({names[-1], *self._families[names[0]]}) if names else []
        return {
            "family and sex": [(family, is_woman) for family in families],
            "mostly a first name": [name for name in names if self._is_first_name(name)],
            "mostly a surname": [name for name in names if self._is_surname(name)],
        }

    def _count(self, profile: Profile, has_title: bool) -> None:
        first, *others = profile.plain_names
        self._families[first].update(others[-1:])
        if others:
            self._as_first_name[first] += 1
            self._as_surname[others[-1]] += 1
        elif has_title:
            self._as_surname[first] += 1
        else:
            self._bare[first] += 1
            # Only a listed first name tells its bearer's sex.
            self._as_first_name[first] += profile.sex is not None

    def _is_first_name(self, name: str) -> bool:
        return self._as_first_name[name] > self._as_surname[name]

    def _is_surname(self, name: str) -> bool:
        return self._as_surname[name] > self._as_first_name[name]

    def _is_surely_a_surname(self, name: str) -> bool:
        """*Fräulein Lotti* is mostly just *Lotti*."""
        return self._is_surname(name) and self._as_surname[name] > self._bare[name]

    def _rivals(self, bearers: Sequence[Sequence[Profile]]) -> Sparse:
        names = [own[0].plain_names for own in bearers]
        first = np.array([self._is_first_name(own[0]) for own in names], bool)
        last = np.array([self._is_surely_a_surname(own[-1]) for own in names], bool)
        narrated = incidence({p.sentence for p in own if p.quote is None} for own in bearers)
        uses = np.array([len(own) for own in bearers])
        fewest = LEAST_SHARE_OF_MEETINGS * np.minimum.outer(uses, uses)
        meet = (narrated @ narrated.T).toarray() >= fewest.clip(FEWEST_MEETINGS)
        starts = incidence({name[:_SHARED_START] for name in own} for own in names)
        are_unlike = (starts @ starts.T).toarray() == 0
        are_rivals = are_unlike & (np.outer(first, first) | np.outer(last, last) | meet)
        return sparse.csr_array(np.pad(are_rivals, (0, 1)).astype("float32"))


def _forms(profiles: Sequence[Profile]) -> list[Form]:
    """Only case endings go. A stem would make *Auguste* of *August*."""
    tokens = profiles[0].mention.document.tokens
    words = [
        [word.lower() for at in each.core if (word := tokens[at].norm) not in (*PARTICLES, ".")]
        for each in profiles
    ]
    known = {"herr"}.union(*words)
    forms = [tuple(without_case_ending(word, known) for word in own) for own in words]
    misters = {form[1:] for form in forms if len(form) > 1 and form[0] == "herr"}
    for number, (profile, form) in enumerate(zip(profiles, forms, strict=True)):
        if form and profile.agreement == {PLURAL}:
            forms[number] = (*form, PLURAL)
        # Beside a *Herr Berg*, *Berg* is he and *die Berg* is his wife.
        elif form in misters and profile.determiner != BARE and profile.agreement == {FEMININE}:
            forms[number] = ("frau", *form)
    return forms


def incidence(keys: Iterable[Iterable[Hashable]], first: Iterable[Hashable] = ()) -> Sparse:
    """[rows, keys + 1], with the `first` keys in their order. The last column is empty."""
    numbers = {key: number for number, key in enumerate(first)}
    rows = [[numbers.setdefault(key, len(numbers)) for key in own] for own in keys]
    columns = np.array([column for row in rows for column in row], int)
    starts = np.cumsum([0, *map(len, rows)])
    shape = len(rows), len(numbers) + 1
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=shape).tocoo()
