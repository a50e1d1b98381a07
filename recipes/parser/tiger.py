"""From the teacher's TIGER trees to Universal Dependencies.

TIGER makes function words heads: prepositions, auxiliaries, copulas and conjunctions. UD hangs
them below their content words, so most of the work is turning arcs around.
"""

from dataclasses import dataclass, field

_UPOS = {
    tag: upos
    for upos, tags in {
        "ADJ": "ADJA ADJD",
        "ADP": "APPR APPRART APPO APZR PTKVZ KOKOM KOUI",
        "ADV": "ADV PROAV PWAV PTKA",
        "CCONJ": "KON",
        "DET": "ART PDAT PIAT PPOSAT PRELAT PWAT",
        "INTJ": "ITJ PTKANT",
        "NOUN": "NN NNE TRUNC",
        "NUM": "CARD",
        "PART": "PTKNEG PTKZU",
        "PRON": "PDS PIS PPER PPOSS PRELS PRF PWS",
        "PROPN": "NE",
        "PUNCT": "$, $. $(",
        "SCONJ": "KOUS",
    }.items()
    for tag in tags.split()
}
_RELATIONS = {
    label: relation
    for relation, labels in {
        "advmod": "ng",
        "appos": "app",
        "acl:relcl": "rc",
        "case": "ac",
        "cc": "ju cd",
        "compound": "nmc",
        "compound:prt": "svp",
        "conj": "cj",
        "discourse": "dm",
        "expl": "ep ph",
        "fixed": "avc",
        "flat": "pnc uc adc",
        "mark": "cp pm",
        "nmod": "ag pg",
        "obj": "oa oa2 og",
        "obl:arg": "da",
        "parataxis": "par",
        "vocative": "vo",
        "xcomp": "pd",
    }.items()
    for label in labels.split()
}
_CLAUSAL = ("conj", "advcl", "acl", "ccomp", "xcomp", "csubj", "parataxis", "appos")


@dataclass(eq=False)
class Node:
    """A word. `label` is TIGER's, and `relation` is set once the UD one is known."""

    position: int
    form: str
    lemma: str
    tag: str
    feats: dict[str, str]
    label: str
    head: "Node | None" = field(default=None, repr=False)
    relation: str = ""
    is_clause: bool = False

    @property
    def upos(self) -> str:
        if self.tag.startswith("V"):
            return (
                "AUX" if self.relation.startswith(("aux", "cop")) or self.tag[1] == "M" else "VERB"
            )
        return _UPOS.get(self.tag, "X")


def convert(nodes: list[Node]) -> None:
    """Rewrite one tree in place. Punctuation is left to `attach_punctuation`."""
    words = [node for node in nodes if node.upos != "PUNCT"]
    for node in words:
        node.is_clause = node.tag.startswith("V")
        while node.head is not None and node.head not in words:
            node.head = node.head.head
    for node in words:
        _demote_conjunction(node, words)
    for node in words:
        _demote_function_word(node, words)
    for node in words:
        names = _children(node, words, "pnc")
        if names and names[0].position < node.position and not node.relation:
            _promote(names[0], node, words, "flat")
    for node in words:
        while node.label == "cj" and not node.relation and node.head and node.head.label == "cj":
            if node.head.head is None:
                break
            node.head = node.head.head
    for node in words:
        node.relation = node.relation or _relation(node, words)


def attach_punctuation(nodes: list[Node], root: Node) -> None:
    """A comma belongs to the clause or conjunct that it sets off; a last mark to the root."""
    words = [node for node in nodes if node.upos != "PUNCT"]
    for mark in (node for node in nodes if node.upos == "PUNCT"):
        before = [node for node in words if node.position < mark.position]
        after = words[len(before) :]
        left = _top_within(before[-1], before) if before else root
        right = _top_within(after[0], after) if after else root
        if mark.form in "„(" or (
            right.head and right.relation.startswith(_CLAUSAL) and mark.form not in "“)"
        ):
            mark.head = right
        elif not after and mark.form not in "“)":
            mark.head = root
        else:
            mark.head = left if left.head or not right.head or mark.form in "“)" else right
        mark.relation = "punct"


def _top_within(node: Node, side: list[Node]) -> Node:
    """The highest ancestor that is reached without crossing the mark."""
    while node.head in side and node.head is not None:
        node = node.head
    return node


def _children(node: Node, words: list[Node], *labels: str) -> list[Node]:
    return [
        word
        for word in words
        if word.head is node and (not labels or (word.label in labels and not word.relation))
    ]


def _promote(child: Node, parent: Node, words: list[Node], relation: str) -> None:
    """`child` takes the place and the other dependents of `parent`, which now hangs below it."""
    for sibling in _children(parent, words):
        sibling.head = child
    child.head, child.label, child.is_clause = (
        parent.head,
        parent.label,
        child.is_clause or parent.is_clause,
    )
    parent.head, parent.relation = child, relation


def _demote_conjunction(node: Node, words: list[Node]) -> None:
    if node.label == "cd" and (conjuncts := _children(node, words, "cj")):
        _promote(conjuncts[0], node, words, "cc")
        conjuncts[0].label = "cj"


def _demote_function_word(node: Node, words: list[Node]) -> None:
    if node.relation:
        return
    promoted, relation = [], ""
    if node.tag.startswith("APP"):
        promoted, relation = _children(node, words, "nk"), "case"
        promoted = [word for word in promoted if word.upos in ("NOUN", "PROPN")][:1] or promoted[
            -1:
        ]
    elif node.tag.startswith(("VA", "VM")):
        verbs = _children(node, words, "oc")
        promoted = [verb for verb in verbs if verb.tag.endswith(("INF", "PP"))]
        passive = node.lemma == "werden" and promoted and promoted[0].tag == "VVPP"
        relation = "aux:pass" if passive else "aux"
        if not promoted and node.lemma == "sein":
            promoted, relation = _children(node, words, "pd"), "cop"
            if promoted and promoted[0].tag == "VVPP":
                relation = "aux:pass"
    if promoted:
        _promote(promoted[0], node, words, relation)
        _demote_function_word(promoted[0], words)


def _relation(node: Node, words: list[Node]) -> str:
    if node.head is None:
        return "root"
    if node.label in _RELATIONS:
        return _RELATIONS[node.label]
    children = _children(node, words)
    under_noun = node.head.upos in ("NOUN", "PROPN", "PRON") and not node.head.is_clause
    if node.label == "sb":
        passive = any(word.relation == "aux:pass" for word in _children(node.head, words))
        return ("csubj" if node.is_clause else "nsubj") + (":pass" if passive else "")
    if node.label == "cm":
        return "mark" if node.head.is_clause else "case"
    if node.label == "nk":
        if node.upos == "DET" or node.tag == "PIS":
            return "det:poss" if node.tag == "PPOSAT" else "det"
        return {"ADJ": "amod", "NUM": "nummod", "ADV": "advmod"}.get(node.upos, "appos")
    if node.is_clause:
        if under_noun:
            return "acl"
        if node.label not in ("oc", "rs", "re"):
            return "advcl"
        finite = any(word.tag.endswith(("FIN", "IMP")) for word in (node, *children))
        return "ccomp" if finite else "xcomp"
    has_case = any(word.relation == "case" for word in children)
    if has_case or node.upos in ("NOUN", "PROPN", "PRON", "NUM"):
        return "nmod" if under_noun or node.label == "mnr" else "obl"
    return "advmod"
