"""Reading clauses off a Universal Dependencies tree."""

from hybridcoref.core.document import Document

NOMINAL = ("NOUN", "PROPN")
# These clauses may go without a subject, and then have that of the clause above.
_SHARES_SUBJECT = ("conj", "xcomp", "advcl", "acl", "parataxis", "ccomp", "aux", "cop", "csubj")


def is_finite(document: Document, index: int) -> bool:
    word = document.parse[index]
    return word.xpos.endswith(("FIN", "IMP")) or word.feats.get("VerbForm") == "Fin"


def predicate_above(document: Document, index: int) -> int | None:
    """The head of the clause that a word is in: a verb, or the noun or adjective of a copula."""
    for ancestor in document.ancestors(index):
        is_verb = document.parse[ancestor].upos in ("VERB", "AUX")
        if is_verb or document.children(ancestor, "cop", "nsubj"):
            return ancestor
    return None


def finite_verb(document: Document, predicate: int) -> int | None:
    verbs = (*document.children(predicate, "aux", "cop"), predicate)
    return next((verb for verb in verbs if is_finite(document, verb)), None)


def subject_of(document: Document, predicate: int) -> int | None:
    """A clause's subject, also where it is left out: *Er kam und setzte sich*."""
    for clause in (predicate, *document.ancestors(predicate)):
        if subjects := document.children(clause, "nsubj"):
            return subjects[0]
        word = document.parse[clause]
        if word.relation == "conj" and word.head is not None:
            # All conjuncts hang on the first, but the subject is that of the nearest.
            for sister in reversed(document.children(word.head, "conj")):
                if sister < clause and (subjects := document.children(sister, "nsubj")):
                    return subjects[0]
        if word.upos in ("VERB", "AUX") and word.relation not in _SHARES_SUBJECT:
            break
    return None


def is_coordinated(document: Document, index: int) -> bool:
    """Whether a noun is the first of several, as in *Hänsel und Grethel*."""
    return any(
        document.parse[conjunct].upos in (*NOMINAL, "PRON") and document.children(conjunct, "cc")
        for conjunct in document.children(index, "conj")
    )
