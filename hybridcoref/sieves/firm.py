"""The firm constraints: mentions that the hybrid never joins, and those that it always does.

The vetoes lean on the tree, and part one right pair in twenty. These
are their narrow cores, which ask for the word order too. Each must hold for 99% of its labelled
pairs, as `benchmarks/constraints.py` measures them.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from hybridcoref.german.determiners import DEFINITE, determiner_kind
from hybridcoref.german.lexicon import Lexicon
from hybridcoref.mentions.profile import (
    NAME,
    PERSONAL,
    POSSESSIVE,
    PRONOUN,
    SUBJECT,
    VOCATIVE,
    Profile,
)
from hybridcoref.speech.quotes import Speech
from hybridcoref.text.marks import CLOSING, OPENING

# *Er heißt Hans* and *sie blieb die Herrin* have two nominatives for one person.
_EQUATING = ("sein", "werden", "bleiben", "heißen", "scheinen", "nennen", "spielen", "machen")
_NAMING = ("heißen", "nennen", "Name", "taufen")
# These open another clause or a comparison without a comma.
_JOINTS = ("als", "wie", "und", "oder", "dass", "um")
_HONORIFICS = ("majest", "hoheit", "gnad", "durchlaucht", "exzellenz", "excellenz", "wenigkeit")
_FORMS_OF_ADDRESS = {"Herr": "Herr", "Herrn": "Herr", "Frau": "Frau", "Fräulein": "Fräulein"}
_MOST_WORDS_BETWEEN, _MOST_SENTENCES_BETWEEN, _MOST_MENTIONS_BETWEEN = 4, 3, 12


class Pair(NamedTuple):
    """Two mentions near each other, in text order."""

    first: Profile
    second: Profile
    lexicon: Lexicon

    @property
    def between(self) -> list[str]:
        first, second = self.first.mention, self.second.mention
        return [token.norm for token in first.document.tokens[first.last + 1 : second.first]]

    @property
    def in_one_clause(self) -> bool:
        if self.first.sentence != self.second.sentence or self.first.quote != self.second.quote:
            return False
        is_nested = self.second.mention.first <= self.first.mention.last
        return not is_nested and all(w.isalpha() and w not in _JOINTS for w in self.between)


def _subject_and_object(pair: Pair) -> bool:
    """*Er sah ihn*, *der Wirt rief den Knecht*, *Anna lobte Eva*."""
    subject, other = pair[:2] if pair.first.role == SUBJECT else (pair.second, pair.first)
    document = subject.mention.document
    verb, word = document.parse[subject.head].head, document.parse[other.head]
    if subject.role != SUBJECT or verb is None or verb != word.head or other.person != 3:
        return False
    if document.parse[verb].lemma in _EQUATING or not pair.in_one_clause:
        return False
    before = document.tokens[other.mention.first - 1].norm
    if other.pronoun == PERSONAL:
        # In *der ihm bekannte Weg*, the pronoun belongs to the adjective.
        is_near = len(pair.between) <= _MOST_WORDS_BETWEEN and not determiner_kind(before)
        return word.relation in ("obj", "iobj") or (word.relation == "obl" and is_near)
    if PRONOUN in (subject.kind, other.kind) or word.relation not in ("obj", "iobj"):
        return False
    return before in ("den", "dem") or (subject.kind == other.kind == NAME and bool(pair.between))


def _conjuncts(pair: Pair) -> bool:
    """*Hans und Grete*, *der Wirt und der Knecht kamen*. *Mein Herr und Gebieter* is one."""
    first, second, _ = pair
    if PRONOUN in (first.kind, second.kind) or first.mention.norm == second.mention.norm:
        return False
    match pair.between:
        case ["und"]:
            return first.kind == second.kind == NAME
        case ["und", article]:
            is_subject = first.mention.document.parse[first.head].relation == "nsubj"
            return is_subject and determiner_kind(article) == DEFINITE
    return False


def _owner_and_owned(pair: Pair) -> bool:
    """*Seine Mutter* is not he. But *Seine Majestät* is, and *ihr Kinder* is a call."""
    owner, owned, _ = pair
    if owned.owner != owner.head or owner.pronoun != POSSESSIVE or owned.role == VOCATIVE:
        return False
    is_plain = owner.mention.norm.lower() != "ihr" and not owned.keys[0].startswith(_HONORIFICS)
    return is_plain and owned.compound_head is not None


def _ich_and_du(pair: Pair) -> bool:
    """In one clause, *ich*, *du* and *er* are three."""
    first, second, _ = pair
    if not first.kind == second.kind == PRONOUN or first.person == second.person:
        return False
    third = [each.mention.norm.lower() for each in (first, second) if each.person == 3]
    return all(word in ("er", "ihn", "ihm") for word in third) and pair.in_one_clause


def _first_names(pair: Pair) -> bool:
    """*Anna* and *Berta*, or *Marie Berg* and *Paul Berg*, unless someone is being named."""
    first, second, lexicon = pair
    if not first.kind == second.kind == NAME or first.plain_names[0] in second.plain_names:
        return False
    lists = lexicon["male-names"], lexicon["female-names"]
    are_listed = all(any(each.has(name.names[:1]) for each in lists) for name in (first, second))
    are_kin = len(first.names) == len(second.names) == 2 and first.names[1] == second.names[1]
    is_apart = second.plain_names[0] not in first.plain_names and len(pair.between) > 0
    return (are_listed or are_kin) and is_apart and not _is_naming(second)


def _forms_of_address(pair: Pair) -> bool:
    """*Herr Berg*, *Frau Berg* and *Fräulein Berg*, unless a bride changes her name."""
    first, second, _ = pair
    if not first.kind == second.kind == NAME or _is_naming(second):
        return False
    forms = {_FORMS_OF_ADDRESS.get(each.mention.norm.split()[0]) for each in (first, second)}
    is_sure = "Herr" in forms or first.names[-1] == second.names[-1]
    return len(forms) == 2 and None not in forms and is_sure


def _old_and_new(pair: Pair) -> bool:
    """*Die alte Schule* and *die neue Schule*, or *der erste Sohn* and *der zweite Sohn*."""
    first, second, _ = pair
    if not (first.contrasts and second.contrasts) or first.keys[0] != second.keys[0]:
        return False
    sets = ({entry for entry, _ in each.contrasts} for each in (first, second))
    return first.contrasts.isdisjoint(second.contrasts) and bool(set.intersection(*sets))


def _is_naming(name: Profile) -> bool:
    document = name.mention.document
    return any(document.parse[at].lemma in _NAMING for at in document.sentences[name.sentence])


# Each with the veto whose core it is. A rule file that disables that disables this too.
FIRM: dict[str, tuple[str, Callable[[Pair], bool]]] = {
    "subject and object": ("binding", _subject_and_object),
    "conjuncts": ("binding", _conjuncts),
    "owner and owned": ("binding", _owner_and_owned),
    "ich, du and er": ("binding", _ich_and_du),
    "two first names": ("other-name", _first_names),
    "Herr, Frau and Fräulein": ("other-name", _forms_of_address),
    "the old and the new": ("contrast", _old_and_new),
}


def firm_pairs(
    profiles: Sequence[Profile], lexicon: Lexicon, disabled: Collection[str] = ()
) -> Iterator[tuple[str, Profile, Profile]]:
    """The pairs that are two for sure, each with the name of its constraint."""
    active = {name: holds for name, (veto, holds) in FIRM.items() if veto not in disabled}
    for place, first in enumerate(profiles, start=1):
        for second in profiles[place : place + _MOST_MENTIONS_BETWEEN]:
            distance = second.sentence - first.sentence
            if distance > (_MOST_SENTENCES_BETWEEN if first.kind == NAME or first.contrasts else 0):
                break
            if not distance or second.kind == NAME or second.contrasts:
                pair = Pair(first, second, lexicon)
                if name := next((name for name, holds in active.items() if holds(pair)), None):
                    yield name, first, second


def voice_of(profile: Profile, speeches: Sequence[Speech]) -> str | int | None:
    """For *ich* or *mein*: the speaker that the input gives, or else the number of its quote.

    All mentions of one voice are one. A quote counts only if marks show both its ends.
    """
    if profile.person != 1 or "singular" not in profile.numbers or profile.quote is None:
        return None
    document, quote = profile.mention.document, speeches[profile.quote].quote
    if profile.speaker and document.speakers:
        return profile.speaker
    marks = document.tokens[quote.first].norm, document.tokens[quote.last].norm
    return profile.quote if marks == (OPENING, CLOSING) and not profile.speaker else None
