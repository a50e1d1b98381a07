"""The features of a chain of mentions against each character that it may be.

A character is always described without the chain itself, so that a chain's present entity is an
option like any other. A feature's name is the key of its weights in a stored merger.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import permutations

import numpy as np
from scipy import sparse

from hybridcoref.ensemble.book import GENDERS, NO_ONE, Book, members
from hybridcoref.ensemble.book_names import Sparse
from hybridcoref.ensemble.mlp import Array
from hybridcoref.ensemble.votes import KINDS

Columns = Iterator[tuple[str, Array]]

_FROM_LINKS, _FROM_WORDS, _FROM_STAGE, _FROM_VECTORS = 3, 3, 2, 2
_CAST = 50
_WORDS = ("name", "name part", "family and sex", "title or noun", "narrator")
# Two sides that have many of these keys, and share none, are seldom one character.
_IDENTIFYING_KEYS = (
    "mostly a first name",
    "mostly a surname",
    "name part",
    "family and sex",
    "title or noun",
)
# Of a chain's names and nouns. Someone who is called so only in speech has another name too.
_WORD_FACTS = (
    *("quoted", "role=vocative", "role=subject", "kind=name", "word's uses"),
    *("determiner=definite", "determiner=possessive"),
)
_MASKS = np.arange(1 << len(GENDERS))
_CLASHES = (_MASKS[:, None] & _MASKS == 0).astype("float32")
_NAME = KINDS.index("name")
# A side is of one sex if so many mentions show it, after three for each that shows the other.
_FEWEST_FOR_A_SEX, _OTHER_SEX_WEIGHT = 5, 3
_FAR = 100_000


class ChainOptions:
    """The characters that each chain may be, as rows that are sorted by chain.

    Args:
        book: The mentions.
        chain_of: Each mention's chain, numbered from 0. A chain lies within one entity.
        entity_of: Each mention's present entity.

    Attributes:
        chain: The chain of each row.
        entity: Its entity. Each chain has one row for `NO_ONE`.
        starts: Each chain's first row.
        stays: Whether a row leaves its chain where it is.
        home: Each chain's present entity.
        size: Each chain's number of mentions.
        is_major: Whether that is most of its entity.
        first: Each chain's first mention.
        neighbour: For each row, the entity's latest mention before the chain, or else a later one.
    """

    def __init__(self, book: Book, chain_of: Array, entity_of: Array) -> None:
        self._book, self.chain_of, self.entity_of = book, chain_of, entity_of
        self.size, self._entity_size = np.bincount(chain_of), np.bincount(entity_of)
        self.home = np.zeros(len(self.size), int)
        self.home[chain_of] = entity_of
        self.is_major = 2 * self.size > self._entity_size[self.home]
        self.first = np.unique(chain_of, return_index=True)[1]
        self._in_chain, self._in_entity = members(chain_of), members(entity_of)
        self._ties = {name: self._pooled(pairs) for name, pairs in book.ties.items()}
        self._vectors = self._summed_vectors(np.ones(len(chain_of), bool))
        self.chain, self.entity = self._candidates()
        self.starts = np.searchsorted(self.chain, np.arange(len(self.size)))
        self.stays = np.where(self.is_major, NO_ONE, self.home)[self.chain] == self.entity
        self._is_someone = self.entity != NO_ONE
        self._chain, self._entity = self.chain[self._is_someone], self.entity[self._is_someone]
        self._is_home = self.home[self._chain] == self._entity
        last = len(chain_of) - 1 - np.unique(chain_of[::-1], return_index=True)[1]
        self._ends = {"back": self.first[self._chain], "on": last[self._chain]}
        self._nearest = self._nearest_members()
        self.neighbour = np.full(len(self.chain), NO_ONE)
        self.neighbour[self._is_someone] = self._neighbours()

    def features(self) -> dict[str, Array]:
        """A value for each row. The row of no one has only those of the chain itself."""
        found = {name: values[self.chain] for name, values in self._of_chain()}
        found["no one"] = ~self._is_someone
        columns = (self._of_character(), self._of_ties(), self._of_keys(), self._of_vectors())
        for name, values in (column for each in columns for column in each):
            found[name] = np.zeros(len(self.chain), "float32")
            found[name][self._is_someone] = values
        return found

    def _pooled(self, pairs: Sparse) -> Sparse:
        """[chains, entities], without the pairs inside a chain."""
        chains = self.chain_of[pairs.row]
        out = chains != self.chain_of[pairs.col]
        cells = chains[out], self.entity_of[pairs.col[out]]
        return sparse.csr_array((pairs.data[out], cells), (len(self.size), len(self._entity_size)))

    def _candidates(self) -> tuple[Array, Array]:
        """Those that a part points at, that bear the chain's words, and that are on stage."""
        chains = np.arange(len(self.size))
        shape = len(self.size), len(self._entity_size)
        links = [
            ties for name, ties in self._ties.items() if name.endswith(("back", "on", "sieves"))
        ]
        by_words = sum(self._bearers(name) for name in _WORDS)
        found = (
            largest(sum(links, sparse.csr_array(shape)), _FROM_LINKS)
            + largest(by_words, _FROM_WORDS)
            + largest(self._bearers("passage") + self._bearers("scene"), _FROM_STAGE)
            + self._agreeing_on_stage()
            + self._alike_in_cast()
            + sparse.csr_array((np.ones(len(chains)), (chains, self.home)), shape)
        ).tocoo()
        # Two entities join from the smaller one's side, so that they never swap places.
        rank = np.argsort(np.argsort(-self._entity_size, kind="stable"))
        is_open = ~self.is_major[found.row] | (rank[found.col] < rank[self.home[found.row]])
        is_open &= ~self._bear_rival_names(found.row, found.col)
        is_open &= ~self._differ_in_sex(found.row, found.col)
        chain = np.concatenate([chains, found.row[is_open]])
        entity = np.concatenate([np.full(len(chains), NO_ONE), found.col[is_open]])
        order = np.lexsort((entity, chain))
        return chain[order], entity[order]

    def _bear_rival_names(self, chain: Array, entity: Array) -> Array:
        """A name is borne by who has most of its uses. Within an entity, the rarer one leaves."""
        names = self._book.names
        uses = names.uses.sum(0)
        shares = names.uses @ sparse.diags_array(1 / uses.clip(1))
        own, other = (1.0 * (side @ shares > 0.5) for side in (self._in_chain, self._in_entity))
        rivals = names.rivals.tocoo(copy=True)
        clashes = _cells(own @ rivals @ other.T, chain, entity)
        rivals.data *= uses[rivals.row] <= uses[rivals.col]
        at_home = (own @ rivals * (other[self.home] - own)).sum(1)
        return np.where(self.home[chain] == entity, at_home[chain], clashes) > 0

    def _differ_in_sex(self, chain: Array, entity: Array) -> Array:
        """*Ferber* and *Frau Ferber* share a name and a stage, and little else tells them apart."""
        sides = self._sums_for(self._book.sex, chain, entity)
        own, other = (x - _OTHER_SEX_WEIGHT * x[:, ::-1] >= _FEWEST_FOR_A_SEX for x in sides)
        return (own & other[:, ::-1]).any(1)

    def _agreeing_on_stage(self) -> Sparse:
        found = (self._bearers("scene", 8) + self._bearers("chapter", 8)).tocoo()
        own, other = self._agreements
        clash = ((own @ _CLASHES)[found.row] * other[found.col]).sum(1)
        clash /= self.size[found.row] * self._entity_size[found.col]
        found.data *= (1 - clash) ** 8
        return largest(found, _FROM_STAGE)

    @cached_property
    def _agreements(self) -> tuple[Array, Array]:
        kinds = np.eye(len(_MASKS), dtype="float32")[self._book.agreement]
        return self._in_chain @ kinds, self._in_entity @ kinds

    def _bearers(self, name: str, most: int = 5) -> Sparse:
        """[chains, entities]: for each key of a chain, the shares of those who have it most."""
        keys = self._book.keys[name]
        counts = largest((self._in_entity @ keys).T, most)
        shares = sparse.diags_array(1 / (counts.sum(1) + 1)) @ counts
        return self._in_chain @ keys @ shares

    def _sums(self, values: Array) -> tuple[Array, Array]:
        """For each row, the sum over the chain's mentions, and that over the character's others."""
        return self._sums_for(values, self._chain, self._entity)

    def _sums_for(self, values: Array, chain: Array, entity: Array) -> tuple[Array, Array]:
        """The same for any pairs of a chain and an entity."""
        own, other = (self._in_chain @ values)[chain], (self._in_entity @ values)[entity]
        is_home = self.home[chain] == entity
        other[is_home] -= own[is_home]
        return own, other

    def _of_chain(self) -> Columns:
        book, size = self._book, self.size
        yield "size", np.log(size)
        yield "is major", self.is_major
        yield "share of its entity", size / self._entity_size[self.home]
        yield "first is new", book.facts["new"][self.first]
        for name, values in book.facts.items():
            yield f"own {name}", self._in_chain @ values / size
        is_word, is_narrated = self._word_flags()
        words = self._in_chain @ is_word
        yield "words", np.log1p(words)
        yield "narrated words", np.log1p(self._in_chain @ is_narrated)
        yield "narrated names", np.log1p(self._in_chain @ (is_narrated * (book.kind == _NAME)))
        for name in _WORD_FACTS:
            counts = self._in_chain @ (book.facts.get(name, 0.0) * is_word)
            yield f"own words' {name}", counts / (words + 0.5)
        windows = (self._in_chain @ book.keys["scene"]).tocsr()
        yield "scenes", np.log(np.diff(windows.indptr))

    def _word_flags(self) -> tuple[Array, Array]:
        """Which mentions are names or nouns, and which are such in the narration."""
        is_word = 1.0 * (self._book.form != NO_ONE)
        return is_word, is_word * (1 - self._book.facts["quoted"])

    def _of_character(self) -> Columns:
        """Nothing of the character alone: by that, the ranker would learn its books by heart."""
        book = self._book
        own_size, size = self._sums(np.ones(len(book.token)))
        yield "is its entity", self._is_home
        yield "smaller size", np.log(np.minimum(size, own_size))
        own, other = self._agreements[0][self._chain], self._agreements[1][self._entity]
        other[self._is_home] -= own[self._is_home]
        yield "disagreement", ((own @ _CLASHES) * other).sum(1) / (own_size * size)
        genders = np.stack([book.facts[name] for name in ("masculine", "feminine", "plural")], 1)
        own, other = (sums / (sums.sum(1, keepdims=True) + 0.5) for sums in self._sums(genders))
        same = (own * other).sum(1)
        yield "same gender", same
        yield "other gender", own.sum(1) * other.sum(1) - same
        yield from self._complements(same)
        yield from self._distances()

    def _complements(self, same_gender: Array) -> Columns:
        """*Hermann* in speech and *Halwig* in the narration each have what the other lacks."""
        sums = {
            kind: self._sums(self._book.keys[f"mostly a {kind}"].sum(1))
            for kind in ("first name", "surname")
        }
        for kind, lacking in permutations(sums):
            (own, there), (_, other) = sums[kind], sums[lacking]
            is_lacking = (1 - there / (other + 1)).clip(0)
            yield f"adds a {kind}", np.log1p(np.minimum(own, other)) * is_lacking * same_gender
        (own_words, words), (own, other) = map(self._sums, self._word_flags())
        yield "is narrated more", other / (words + 0.5) - own / (own_words + 0.5)
        yield "both are narrated", np.log1p(np.minimum(own, other))

    def _nearest_members(self) -> dict[str, Array]:
        """The character's mention before the chain's first, and that after its last."""
        count = len(self.chain_of)
        places = np.sort(self.entity_of * count + np.arange(count))
        back = np.searchsorted(places, self._entity * count + self._ends["back"]) - 1
        on = np.searchsorted(places, self._entity * count + self._ends["on"], "right")
        nearest = {}
        for name, at in (("back", back), ("on", on)):
            entity, mention = np.divmod(places[at % count], count)
            is_there = (entity == self._entity) & (at >= 0) & (at < count)
            nearest[name] = np.where(is_there, mention, NO_ONE)
        return nearest

    def _neighbours(self) -> Array:
        back, on = self._nearest["back"], self._nearest["on"]
        # The character lies within the chain's span. Its largest chain is not this one.
        by_size = np.argsort(self.size, kind="stable")
        largest_chain = np.zeros(len(self._entity_size), int)
        largest_chain[self.home[by_size]] = by_size
        within = self.first[largest_chain[self._entity]]
        return np.where(back != NO_ONE, back, np.where(on != NO_ONE, on, within))

    def _distances(self) -> Columns:
        token = self._book.token
        for name, mention in self._nearest.items():
            tokens = np.where(
                mention == NO_ONE, _FAR, abs(token[mention] - token[self._ends[name]])
            )
            yield f"nearness {name}", np.log(_FAR / np.clip(tokens, 1, _FAR))
            yield f"nothing {name}", mention == NO_ONE

    def _of_ties(self) -> Columns:
        size = self.size[self._chain]
        smaller = np.minimum(size, self._sums(np.ones(len(self.chain_of)))[1])
        for name, ties in self._ties.items():
            weight = _cells(ties, self._chain, self._entity)
            yield f"{name}: sum", np.log1p(weight)
            yield f"{name}: share", weight / (ties.sum(1)[self._chain] + 0.2)
            if name in ("bound", "firm", "talk", "meet") or name.startswith("c2f, word"):
                yield f"{name}: rate", np.sqrt(weight / smaller)

    def _of_keys(self) -> Columns:
        """Of those who have the chain's keys elsewhere, how many are this character?"""
        for name, keys in (self._book.keys | self._relative_keys()).items():
            of_chain, of_entity = self._in_chain @ keys, self._in_entity @ keys
            own = of_chain[self._chain].tocoo()
            rows, count = own.row, len(self._chain)
            there = _cells(of_entity, self._entity[rows], own.col) - own.data * self._is_home[rows]
            elsewhere = of_entity.sum(0)[own.col] - own.data
            own_total, total = self._sums(keys.sum(1))
            weights = own.data / own_total[rows]
            for measure, values in (
                ("count", np.log1p(there)),
                ("share", there / (elsewhere + 0.5)),
                ("others", np.log1p(elsewhere - there)),
                ("likeness", np.sqrt(there / (total[rows] + 0.5) / weights)),
            ):
                yield f"{name}: {measure}", np.bincount(rows, weights * values, count)
            both = np.log1p(np.minimum(own_total, total))
            yield f"{name}: both have", both
            if name in _IDENTIFYING_KEYS:
                shared = np.bincount(rows, np.sqrt(weights * there / (total[rows] + 0.5)), count)
                yield f"{name}: both have others", both * (1 - 3 * shared).clip(0)

    def _relative_keys(self) -> dict[str, Sparse]:
        """*Mutter* and *du* mean one character for each speaker, and *Frau* one for each owner."""
        book = self._book
        speaker, addressee, owner = (
            np.where(who == NO_ONE, NO_ONE, self.entity_of[who])
            for who in (book.speaker, book.addressee, book.owner)
        )
        address = np.full(len(book.token), NO_ONE)
        address[book.keys["address"].row] = book.keys["address"].col
        is_first = np.where(book.kind == KINDS.index("first"), 0, NO_ONE)
        is_name = np.where(book.kind == _NAME, 0, NO_ONE)
        is_word = np.where(book.form != NO_ONE, 0, NO_ONE)
        voice = speaker + 1  # the narrator is 0
        return {
            "any name by voice": _paired(is_name, voice),
            "any word by voice": _paired(is_word, voice),
            "any word by page": _paired(is_word, book.token // 300),
            "drafted": _paired(book.drafted, 0 * book.drafted),
            "word by speaker": _paired(book.form, speaker),
            "word by owner": _paired(book.form, np.where(owner == NO_ONE, speaker, owner)),
            "word by chapter": _paired(book.form, book.token // 3000),
            "address by speaker": _paired(address, speaker),
            "ich by addressee": _paired(is_first, addressee),
        }

    def _of_vectors(self) -> Columns:
        is_word = self._book.form != NO_ONE
        sides = {"all": self._vectors, "words": self._summed_vectors(is_word)}
        for name, (own, other) in sides.items():
            blocks = np.array_split(np.arange(len(self._chain)), len(self._chain) // 256 + 1)
            products = np.concatenate(
                [_dots(own[self._chain[rows]], other[self._entity[rows]]) for rows in blocks]
            )
            own_square, square = _dots(own, own)[self._chain], _dots(other, other)[self._entity]
            square = np.where(self._is_home, square - 2 * products + own_square, square).clip(0)
            products = products - self._is_home * own_square
            cosines = 5 * products / np.sqrt((own_square + 0.01) * (square + 0.01))
            best = np.full(len(self.size), -np.inf)
            np.maximum.at(best, self._chain, cosines)
            yield f"cosine, {name}", cosines
            yield f"cosine, {name}: is best", best[self._chain] == cosines
            yield f"cosine, {name}: behind the best", best[self._chain] - cosines

    def _summed_vectors(self, counts: Array) -> tuple[Array, Array]:
        """Of the mentions that count: [chains, width] and [entities, width]."""
        own = (self._in_chain * counts) @ self._book.vectors
        return own, members(self.home) @ own

    def _alike_in_cast(self) -> Sparse:
        """Among the largest entities, those whose vectors are most like a chain's."""
        own, other = self._vectors
        cast = np.argsort(-self._entity_size, kind="stable")[:_CAST]
        scores = own @ other[cast].T / (np.linalg.norm(other[cast], axis=1) + 0.1)
        best = cast[np.argsort(-scores, axis=1)[:, :_FROM_VECTORS]]
        cells = np.arange(len(own)).repeat(best.shape[1]), best.ravel()
        return sparse.csr_array((np.ones(best.size), cells), (len(own), len(other)))


def _dots(one: Array, other: Array) -> Array:
    return np.einsum("ij,ij->i", one, other)


def _cells(matrix: Sparse, rows: Array, columns: Array) -> Array:
    matrix.sum_duplicates()  # also sorts each row, which is then searched by halves
    return matrix[rows, columns] if len(rows) else np.zeros(0)


def largest(matrix: Sparse, most: int) -> Sparse:
    """Only the `most` largest cells of each row."""
    cells = matrix.tocoo()
    order = np.lexsort((cells.col, -cells.data, cells.row))
    rows = cells.row[order]
    kept = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < most]
    return sparse.csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), cells.shape)


def _paired(one: Array, other: Array) -> Sparse:
    """[mentions, keys], with a key for each pair of values."""
    rows = np.flatnonzero((one != NO_ONE) & (other != NO_ONE))
    keys = np.unique(one[rows] * (other.max() + 1) + other[rows], return_inverse=True)[1]
    return sparse.coo_array((np.ones(len(rows)), (rows, keys)), (len(one), len(rows) + 1))
