"""A whole book as arrays over its mentions: what each says and where, and what ties it to others.

Nothing here depends on who is who, so it is gathered once for all the steps of `book_stage`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import solve_triangular
from scipy.sparse.csgraph import connected_components

from hybridcoref.core.resolution import Link, Mention
from hybridcoref.ensemble.book_names import BookNames, Form, Sparse, incidence
from hybridcoref.ensemble.mlp import Array
from hybridcoref.ensemble.votes import KINDS, Candidates, Draft, Votes
from hybridcoref.german.declension import stem
from hybridcoref.german.function_words import (
    DEFINITE,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    pronoun_of,
)
from hybridcoref.mentions.profile import NAME, PREDICATE, SUBJECT, VOCATIVE, Profile

NO_ONE = -1

GENDERS = (MASCULINE, FEMININE, NEUTER, PLURAL)
# Windows of this many tokens stand for a passage, a scene and a chapter.
_WINDOWS = {"passage": 150, "scene": 800, "chapter": 5000}
# A link over more than this many tokens is not local.
_LONGEST_LINK = 100
# A mention is tied to those with the nearest vectors, among some hundreds on either side.
_NEIGHBOURS, _BLOCK = 6, 400
# Keeps the whitening from magnifying directions of which a text has seen little.
_SHRINKAGE = 0.1
_LEAST_PROBABILITY = 0.01
# Speeches that are further apart than this many tokens are not one conversation.
_LONGEST_PAUSE = 150


class Book:
    """Mentions are known by their number in text order.

    Attributes:
        mentions: The mentions.
        number: The number of each.
        token: The first token of each.
        kind: Its place in `KINDS`.
        agreement: A bit for each of `GENDERS` that it may have.
        sex: [mentions, 2]: whether it shows a man, and whether a woman.
        form: The number of its name with all titles, or of its noun; `NO_ONE` for a pronoun.
        names: The book's names, and which of them are rivals.
        facts: What is true of each, by name.
        keys: For each kind of key, such as a name or a scene, a matrix [mentions, keys].
        ties: For each kind of evidence on pairs, a matrix [mentions, mentions].
        speaker, addressee, owner: The mention that says it, that hears it, and *seine* in *seine
            Mutter*; or `NO_ONE`.
        vectors: The encoder's, whitened and of length 1.
        links, binding: Those of the draft, as [2, links]: the later and the earlier mention.
        scores, is_local: Of each of the `links`.
        drafted: Each mention's entity in the draft.
        marks: What the user or the input says of some mentions.
    """

    def __init__(self, votes: Votes, draft: Draft) -> None:
        self.mentions = votes.mentions
        self.number = {mention: number for number, mention in enumerate(self.mentions)}
        profiles = [votes.profile_of[mention] for mention in self.mentions]
        self.token = np.array([mention.first for mention in self.mentions])
        self.kind = np.array([KINDS.index(votes.kind[mention]) for mention in self.mentions])
        self.agreement = np.array(
            [sum(1 << GENDERS.index(gender) for gender in each.agreement) for each in profiles]
        )
        self.sex = np.array([_sex(profile) for profile in profiles], "float32")
        self.marks = {self.number[m]: marks for m in self.mentions if (marks := votes.marks(m))}
        self.links, self.binding = self._ends(draft.links), self._ends(draft.binding)
        self.scores = np.array([link.score for link in draft.links])
        self.is_local = self.token[self.links[0]] - self.token[self.links[1]] <= _LONGEST_LINK
        self.drafted = self.connected(self.links)
        self.names = BookNames(profiles)
        self.form = _numbered(self.names.forms)
        self.facts = _table(_facts(votes, profile) for profile in profiles)
        self.facts |= self._word_facts()
        self.keys = _keys(profiles, self.names) | self._places(votes)
        roles = [[self._of(who) for who in votes.roles(quote)] for quote in votes.sieves.quotes]
        around = [(NO_ONE, NO_ONE) if p.quote is None else roles[p.quote] for p in profiles]
        self.speaker, self.addressee = np.array(around).T
        at_head = {profile.head: number for number, profile in enumerate(profiles)}
        self.owner = np.array([_owner(profile, at_head) for profile in profiles])
        pairs: dict[str, list[tuple[int, int, float]]] = defaultdict(list)
        for name, one, other, weight in (
            *self._pointers(votes, draft.antecedents),
            *self._grammar(votes, profiles, at_head),
            *self._speech(votes),
            *_turns(votes, roles),
        ):
            if NO_ONE not in (one, other):
                pairs[name].append((one, other, weight))
        self.ties = {name: self._matrix(found) for name, found in pairs.items()}
        self.vectors = self._whitened(votes.vectors)
        self.ties |= self._neighbours()

    def connected(self, *pairs: Array) -> Array:
        """A number for each mention, the same for all that these pairs connect."""
        ends = np.concatenate(pairs, axis=1)
        graph = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (len(self.token),) * 2)
        return connected_components(graph, directed=False)[1].astype(int)

    def _ends(self, links: Sequence[Link]) -> Array:
        ends = [(self.number[link.mention], self.number[link.antecedent]) for link in links]
        return np.sort(np.array(ends, int).reshape(-1, 2))[:, ::-1].T

    def _word_facts(self) -> dict[str, Array]:
        """How the book uses a mention's word. *Der Oberförster* is a name in all but grammar."""
        is_word, word = self.form != NO_ONE, self.form + 1
        uses = np.bincount(word)
        facts = {"word's uses": np.log(uses.clip(1))[word] * is_word / 3}
        for name in ("new", f"determiner={DEFINITE}", "kind=name"):
            means = np.bincount(word, self.facts.get(name, 0.0 * word)) / uses.clip(1)
            facts[f"word's {name}"] = means[word] * is_word
        return facts

    def _of(self, mention: Mention | None) -> int:
        return self.number.get(mention, NO_ONE) if mention else NO_ONE

    def _matrix(self, pairs: Sequence[tuple[int, int, float]]) -> Sparse:
        ones, others, weights = map(np.array, zip(*pairs, strict=True))
        return sparse.coo_array((weights, (ones, others)), shape=(len(self.mentions),) * 2)

    def _places(self, votes: Votes) -> dict[str, Sparse]:
        """A mention lies in two windows of each size, which overlap by half."""
        sentences = [[votes.profile_of[mention].sentence] for mention in self.mentions]
        places = {"sentence": incidence(sentences)}
        for name, size in _WINDOWS.items():
            halves = (2 * self.token // size).tolist()
            places[name] = incidence([half, half + 1] for half in halves)
        return places

    def _pointers(
        self, votes: Votes, merged: Mapping[Mention, Candidates]
    ) -> Iterator[tuple[str, int, int, float]]:
        for name, antecedents in (("c2f", votes.c2f.evidence.antecedents), ("merger", merged)):
            for mention, candidates in antecedents.items():
                own = self.number[mention]
                reach = "word" if self.form[own] != NO_ONE else "pronoun"
                for candidate, probability in candidates.items():
                    if candidate and probability >= _LEAST_PROBABILITY:
                        other = self.number[candidate]
                        # That a word follows itself says little about who it is.
                        is_same = reach == "word" and self.form[own] == self.form[other]
                        how = "same word" if is_same else reach
                        yield f"{name}, {how}, back", own, other, probability
                        yield f"{name}, {how}, on", other, own, probability
        for link in votes.sieves.links:
            own, other = self.number[link.mention], self.number[link.antecedent]
            is_same = self.form[own] == self.form[other] != NO_ONE
            yield from _both("sieves, same word" if is_same else "sieves", own, other, link.score)

    def _grammar(
        self, votes: Votes, profiles: Sequence[Profile], at_head: Mapping[int, int]
    ) -> Iterator[tuple[str, int, int, float]]:
        for own, profile in enumerate(profiles):
            traits = votes.constraints.lone_traits(profile.mention)
            for name, others in (("bound", traits.disjoint), ("firm", traits.firmly_disjoint)):
                for other in sorted(self.number[each.mention] for each in others):
                    yield name, own, other, 1.0
            if not profile.core:
                continue
            word = votes.document.parse[profile.head]
            if word.relation in ("appos", "flat") and word.head is not None:
                yield from _both("apposition", own, at_head.get(word.head, NO_ONE))
            for other in range(own + 1, min(own + 4, len(profiles))):
                if profiles[other].core and profiles[other].sentence == profile.sentence:
                    is_next = profiles[other].mention.first == profile.mention.last + 1
                    yield from _both("next word" if is_next else "meet", own, other)

    def _speech(self, votes: Votes) -> Iterator[tuple[str, int, int, float]]:
        """Each mention in a speech, with those that may speak it or be spoken to."""
        for own, mention in enumerate(self.mentions):
            if not (quote := votes.quote_of(mention)):
                continue
            voice = votes.kind[mention]
            if votes.profile_of[mention].role == VOCATIVE:
                voice = "second"
            elif voice not in ("first", "second"):
                voice = "other"
            for part, result in (("c2f", votes.c2f), ("sieves", votes.sieves)):
                told = result.evidence
                for role, pointers in (("speaker", told.speakers), ("addressee", told.addressees)):
                    for who, probability in pointers.get(quote.first, {}).items():
                        if probability >= _LEAST_PROBABILITY:
                            name = f"{part}, {voice} and {role}"
                            yield from _both(name, own, self._of(who), probability)

    def _whitened(self, encoded: Array) -> Array:
        """Directions that vary within a local chain, such as case, say little about who it is."""
        vectors = encoded.astype("float32")
        vectors -= _means(vectors, self.kind)[self.kind]
        chain_of = self.connected(self.links[:, self.is_local])
        sample = slice(None, None, len(vectors) // 20_000 + 1)
        within = vectors[sample] - _means(vectors, chain_of)[chain_of[sample]]
        covariance = within.T @ within / len(within)
        width = len(covariance)
        floor = (_SHRINKAGE + width / len(vectors)) * covariance.trace() / width + 1e-6
        root = np.linalg.cholesky(covariance + floor * np.eye(width, dtype="float32"))
        vectors = vectors @ solve_triangular(root, np.eye(width, dtype="float32"), lower=True).T
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
        return vectors

    def _neighbours(self) -> dict[str, Sparse]:
        """Ties by vector. Near mentions share a segment of the encoder, and are alike anyway."""
        count = len(self.token)
        found: dict[str, list[Array]] = defaultdict(list)
        for start in range(0, count, _BLOCK):
            own = np.arange(start, min(count, start + _BLOCK))
            others = np.arange(max(0, start - _BLOCK), min(count, start + 2 * _BLOCK))
            cosines = self.vectors[own] @ self.vectors[others].T
            distance = abs(self.token[own, None] - self.token[others])
            is_far = distance > 2 * _LONGEST_LINK
            for name, counts in (("near", ~is_far & (distance > 0)), ("far", is_far)):
                weights = np.where(counts, cosines.clip(0), 0)
                best = np.argsort(-weights, axis=1)[:, :_NEIGHBOURS]
                cells = own[:, None], others[best], np.take_along_axis(weights, best, 1) ** 2
                found[f"vector, {name}"].append(np.reshape(np.broadcast_arrays(*cells), (3, -1)))
        ties = {}
        for name, blocks in found.items():
            ones, others, weights = np.concatenate(blocks, axis=1)
            ends = ones.astype(int), others.astype(int)
            ties[name] = sparse.coo_array((5 * weights, ends), (count, count))
        return ties


def members(group_of: Array) -> Sparse:
    """[groups, mentions]"""
    count = len(group_of)
    return sparse.csr_array((np.ones(count, "float32"), (group_of, np.arange(count))))


def _means(vectors: Array, group_of: Array) -> Array:
    return members(group_of) @ vectors / np.bincount(group_of).clip(1)[:, None].astype("float32")


def _numbered(values: Iterable[Hashable]) -> Array:
    """A number for each value, the same for equal ones. An empty value gets `NO_ONE`."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(each, len(numbers)) if each else NO_ONE for each in values])


def _both(
    name: str, one: int, other: int, weight: float = 1.0
) -> list[tuple[str, int, int, float]]:
    return [(name, one, other, weight), (name, other, one, weight)]


def _turns(votes: Votes, roles: Sequence[Sequence[int]]) -> Iterator[tuple[str, int, int, float]]:
    """Who talks to whom, and who speaks and is spoken to in the turns before."""
    paragraph_starts = [paragraph.start for paragraph in votes.document.paragraphs]
    earlier: list[Sequence[int]] = []
    end, paragraph = 0, None
    for quote, (speaker, addressee) in zip(votes.sieves.quotes, roles, strict=True):
        yield from _both("talk", speaker, addressee)
        if quote.first - end > _LONGEST_PAUSE:
            earlier = []
        own_paragraph = int(np.searchsorted(paragraph_starts, quote.first, "right"))
        if own_paragraph == paragraph and earlier:
            before = earlier.pop()
            yield from _both("same turn", speaker, before[0])
            yield from _both("same turn", addressee, before[1])
        for name, before in zip(("last", "last but one"), reversed(earlier), strict=False):
            yield from _both(f"{name} turn, same role", speaker, before[0])
            yield from _both(f"{name} turn, same role", addressee, before[1])
            yield from _both(f"{name} turn, other role", speaker, before[1])
            yield from _both(f"{name} turn, other role", addressee, before[0])
        earlier = [*earlier[-2:], (speaker, addressee)]
        end, paragraph = quote.last, own_paragraph


def _sex(profile: Profile) -> list[bool]:
    """Not by a noun's gender, for *der Gast* may be a woman; nor by *sein*, as of *das Kind*."""
    if profile.core:
        return [profile.sex == sex and PLURAL not in profile.agreement for sex in GENDERS[:2]]
    return [profile.person == 3 and profile.agreement == {sex} for sex in GENDERS[:2]]


def _facts(votes: Votes, profile: Profile) -> dict[str, float]:
    mention, kind = profile.mention, votes.kind[profile.mention]
    facts = {
        f"kind={kind}": 1.0,
        "quoted": profile.quote is not None,
        "narrator": kind == "first" and profile.quote is None,
        "new": votes.c2f.evidence.antecedents.get(mention, {}).get(None, 0.0),
        "masculine": profile.agreement - {NEUTER} == {MASCULINE},
        "feminine": profile.agreement - {NEUTER} == {FEMININE},
        "plural": profile.agreement == {PLURAL},
    }
    if profile.role in (SUBJECT, VOCATIVE, PREDICATE):
        facts[f"role={profile.role}"] = 1.0
    if profile.core and profile.kind != NAME:
        facts[f"determiner={profile.determiner}"] = 1.0
    return facts


def _table(rows: Iterable[Mapping[str, float]]) -> dict[str, Array]:
    listed = list(rows)
    columns: dict[str, Array] = defaultdict(lambda: np.zeros(len(listed), "float32"))
    for number, row in enumerate(listed):
        for name, value in row.items():
            columns[name][number] = value
    return dict(columns)


def _keys(profiles: Sequence[Profile], names: BookNames) -> dict[str, Sparse]:
    found = [
        _keys_of(profile, form) | names.keys(profile)
        for profile, form in zip(profiles, names.forms, strict=True)
    ]
    return {name: incidence(each[name] for each in found) for name in found[0]}


def _keys_of(profile: Profile, form: Form) -> dict[str, Sequence[Hashable]]:
    document, names = profile.mention.document, profile.plain_names
    pronoun = None if profile.core else pronoun_of(document.tokens[profile.head].norm)
    nouns = [key for word in form if word != PLURAL and (key := stem(word)) not in profile.names]
    adjectives = [document.parse[at].lemma for at in document.children(profile.head, "amod")]
    is_narrators = profile.person < 3 and profile.quote is None
    has_title = len(form) > len(names)
    return {
        "name": [form] if names else [],
        "noun": [form] if form and not names else [],
        "name part": names,
        "first name": names[:1] if len(names) > 1 or not has_title else [],
        "surname": names[-1:] if len(names) > 1 or has_title else [],
        # Pet names keep the start or the end of a name.
        "syllable": [part for name in profile.names for part in (name[:3], "-" + name[-3:])],
        "title or noun": nouns,
        "compound": [profile.compound_head] if profile.compound_head else [],
        "adjective": adjectives,
        "phrase": [(adjective, form) for adjective in adjectives],
        "narrator": [pronoun.family] if pronoun and is_narrators else [],
        "address": [pronoun.family in ("du", "euch")] if pronoun and profile.person == 2 else [],
    }


def _owner(profile: Profile, at_head: Mapping[int, int]) -> int:
    """*Seine* in *seine Mutter*, or *Karls* in *Karls Mutter*."""
    owners = [profile.owner, *profile.mention.document.children(profile.head, "nmod")]
    return next((at_head[at] for at in owners if at is not None and at in at_head), NO_ONE)
