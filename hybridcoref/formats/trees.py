"""Dependency trees as files hold them."""

from collections.abc import Mapping, Sequence

from hybridcoref.core.document import Syntax

_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)
_RELATIONS = frozenset(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse"
    " dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis"
    " punct reparandum root vocative xcomp".split()
)


def is_universal(tag: str | None, relation: str | None) -> bool:
    """Whether both are of UD 2. ParZu, TIGER and spaCy's German models have labels of their own."""
    return tag in _TAGS and (relation or "").partition(":")[0] in _RELATIONS


def head_column(word: Syntax, sentence: range) -> str:
    return str(0 if word.head is None else word.head - sentence.start + 1)


def features_column(features: Mapping[str, str]) -> str:
    return "|".join(f"{key}={features[key]}" for key in sorted(features, key=str.lower)) or "_"


def first_in_circle(heads: Sequence[int | None]) -> int | None:
    """The first word whose heads never reach a root, if there is one."""
    rooted: set[int] = set()
    for start in range(len(heads)):
        path: set[int] = set()
        word: int | None = start
        while word is not None and word not in rooted:
            if word in path:
                return start
            path.add(word)
            word = heads[word]
        rooted |= path
    return None
