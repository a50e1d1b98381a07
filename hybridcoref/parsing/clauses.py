"""Reading clauses off a Universal Dependencies tree."""

import re
from collections.abc import Container
from itertools import pairwise

from hybridcoref.core.document import Document
from hybridcoref.german.lexicon import Lexicon, word_keys

NOMINAL = ("NOUN", "PROPN")
# These clauses may go without a subject, and then have that of the clause above.
_SHARES_SUBJECT = ("conj", "xcomp", "advcl", "acl", "parataxis", "ccomp", "aux", "cop", "csubj")
_PAUSES = frozenset((",", ";", ":", ".", "!", "?", "...", "–"))
_RELATIVE = re.compile("d(?:er|ie|as|e[mn]|e[nr]en|essen)|welche[mnrs]?")

INDICATIVE, FIRST_SUBJUNCTIVE, SECOND_SUBJUNCTIVE = "indicative", "subjunctive I", "subjunctive II"
_FIRST_FORMS = frozenset("sei seien könne müsse solle wolle dürfe möge wisse".split())
_PRESENT_FORMS = frozenset(
    "bin sind seid wird kann muss soll will darf mag weiß sei gib nimm sieh hilf sprich".split()
)
_PAST_IN_T = re.compile("(?:trat|bat|tat|bot|hielt|schalt|galt|riet|[lr]itt|schnitt|focht|test)$")
_SECOND_FORMS = re.compile(
    "(?:wär|hätt|würd|könnt|müsst|dürft|möcht|wüsst|käm|gäb|läg|säh|fänd|stünd|nähm|tät)en?"
    "|(?:ging|ließ|blieb|hieß|schien|hielt|fiel)e"
)


def is_finite(document: Document, index: int) -> bool:
    word = document.parse[index]
    return word.xpos.endswith(("FIN", "IMP")) or word.feats.get("VerbForm") == "Fin"


def is_speech_verb(document: Document, index: int, lexicon: Lexicon) -> bool:
    keys = word_keys(document, index)
    return document.parse[index].upos not in ("NOUN", "PROPN", "DET", "PRON") and (
        lexicon["speech-verbs"].has(keys) or lexicon["thought-verbs"].has(keys)
    )


def is_past(document: Document, index: int) -> bool:
    """Of a finite verb, by its form, since the tagger gives no tense."""
    norm, lemma = document.tokens[index].norm.lower(), document.parse[index].lemma
    is_plural = norm == lemma and norm.endswith("n")
    if norm in _PRESENT_FORMS or is_plural or lemma in (norm + "n", norm + "en"):
        return False
    return bool(_PAST_IN_T.search(norm)) or not norm.endswith(("t", "'"))


def mood_of(document: Document, index: int) -> str | None:
    """Of a finite verb; None for any other word. The form is surer here than the tagger."""
    norm, word = document.tokens[index].norm, document.parse[index]
    if norm in _FIRST_FORMS:
        return FIRST_SUBJUNCTIVE
    if _SECOND_FORMS.fullmatch(norm) and word.upos in ("VERB", "AUX"):
        return SECOND_SUBJUNCTIVE
    if not is_finite(document, index):
        return None
    # *Er komme* is a subjunctive, but *ich komme* and *komme bald* are none.
    if norm.islower() and norm.endswith("e") and word.lemma == norm + "n":
        sentence = document.sentences[document.sentence_of[index]]
        has_ich = any(document.tokens[at].norm.lower() == "ich" for at in sentence)
        if not has_ich and subject_of(document, index) is not None:
            return FIRST_SUBJUNCTIVE
    return INDICATIVE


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


def cut_at_pauses(document: Document, tokens: range, skipped: Container[int] = ()) -> list[range]:
    """The stretches between commas and stronger pauses, which in German are mostly clauses."""
    pauses = [at for at in tokens if document.tokens[at].norm in _PAUSES and at not in skipped]
    edges = pairwise([tokens.start - 1, *pauses, tokens.stop])
    return [range(before + 1, stop) for before, stop in edges if before + 1 < stop]


def is_subordinate(document: Document, clause: range) -> bool:
    """By its first words, *als er kam* or *mit dem sie sprach*, which are surer than the tree."""
    words = [at for at in clause[:3] if document.parse[at].upos not in ("CCONJ", "ADP", "PUNCT")]
    if not words:
        return False
    word = document.parse[words[0]]
    if word.upos == "SCONJ" or word.xpos in ("PRELS", "PRELAT"):
        return True
    # The tagger often takes a relative pronoun for an article, but the verb comes last.
    opens = word.xpos in ("PWAV", "PWS", "PDS") or _RELATIVE.fullmatch(
        document.tokens[words[0]].norm
    )
    verb = next((at for at in clause if is_finite(document, at)), None)
    if (
        not opens
        or verb is None
        or verb - words[0] < 2
        or not document.tokens[clause[0]].norm.islower()
    ):
        return False
    is_last = verb == clause[-1] or document.parse[verb + 1].upos == "CCONJ"
    return is_last and document.parse[words[0] + 1].upos not in ("NOUN", "ADJ")
