"""Finding references to characters: head words only, and names with their titles."""

from collections import Counter

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.determiners import determiner_kind
from hybridcoref.german.marks import CLOSING, OPENING
from hybridcoref.german.names import stem
from hybridcoref.german.pronouns import FEMININE, MASCULINE, NEUTER, PLURAL, pronoun_of, tagged_agreement
from hybridcoref.sieves.nouns import is_name
from hybridcoref.sieves.pronouns import opens_relative_clause, relative_head
from hybridcoref.sieves.words import Lists, word_keys
from hybridcoref.syntax.clauses import is_finite, predicate_above, subject_of

_NOMINAL = ("NOUN", "PROPN")
_PLACE_PREPOSITIONS = ("in", "im", "nach", "aus", "ins", "am")
_PARTICLES = ("von", "v.", "van", "de", "zu")
_LEAST_ACTS = 3
_THING_REACH = 25  # tokens
_NEUTER_REACH = 40  # tokens from a neuter character to an *es* that may take it up


def find_mentions(document: Document, lists: Lists) -> list[Mention]:
    return _Finder(document, lists).mentions()


class _Finder:
    def __init__(self, document: Document, lists: Lists) -> None:
        self._document, self._lists = document, lists
        self._norms = [token.norm for token in document.tokens]
        self._speaking = self._speaking_nouns()
        self._places = self._place_names()
        self._covered: set[int] = set()

    def mentions(self) -> list[Mention]:
        document, found = self._document, []
        for index in range(len(document.tokens)):
            if index not in self._covered and (last := self._nominal_end(index)) is not None:
                found.append(Mention(document, index, last))
                self._covered.update(range(index, last + 1))
        last_neuter = -_NEUTER_REACH
        reflexives = []
        for index, norm in enumerate(self._norms):
            pronoun = pronoun_of(norm)
            if index in self._covered:
                if tagged_agreement(document.parse[index]) == NEUTER:
                    last_neuter = index
            elif pronoun and pronoun.kind == "reflexive":
                reflexives.append(index)
            elif pronoun and self._pronoun_counts(index, index - last_neuter < _NEUTER_REACH):
                found.append(Mention(document, index, index))
                self._covered.add(index)
                if pronoun.family == "es":
                    last_neuter = index
        # A reflexive may stand before its subject, so all subjects must be known first.
        found += [Mention(document, at, at) for at in reflexives if self._subject_counts(at)]
        return sorted(found)

    def _nominal_end(self, index: int) -> int | None:
        """The last token of the name or noun that begins here, if it is a character."""
        document, lists = self._document, self._lists
        keys = word_keys(document, index)
        if pronoun_of(self._norms[index]) or lists["not-characters"].has(keys):
            return None
        is_title = lists["titles"].has(keys) and self._norms[index][0].isupper()
        if is_title or self._is_personal_name(index):
            last = self._name_end(index)
            if last > index or not is_title:
                return last
        if document.parse[index].upos in _NOMINAL and self._norms[index][0].isupper():
            listed = lists["characters"].compound_head(keys)
            return index if listed or keys[0] in self._speaking else None
        word = document.parse[index]
        if self._norms[index].lower() == "einer" and word.relation == "nsubj":
            return index
        return index if self._is_lone_adjective(index) else None

    def _name_end(self, first: int) -> int:
        document, titles = self._document, self._lists["titles"]
        end = document.sentences[document.sentence_of[first]].stop
        last = first
        while last + 1 < end:
            after_title = titles.has(word_keys(document, last))
            at = last + 1 + (self._norms[last + 1] in _PARTICLES and last + 2 < end)
            if not self._norms[at][0].isupper() or pronoun_of(self._norms[at]):
                break
            keys = word_keys(document, at)
            is_bare_noun = after_title and at == last + 1 and document.parse[at].upos in _NOMINAL
            attached = document.parse[at].relation in ("flat", "appos")
            if not (
                (self._is_personal_name(at) and (after_title or attached or at > last + 1))
                or (is_bare_noun and (attached or titles.has(keys)))
            ):
                break
            last = at
        return last

    def _is_personal_name(self, index: int) -> bool:
        norm = self._norms[index]
        return (
            is_name(self._document, index, self._lists)
            and len(norm) > 1
            and stem(norm) not in self._places
        )

    def _is_lone_adjective(self, index: int) -> bool:
        """*Der älteste* and *die beiden*, with no noun after them."""
        document = self._document
        if not index or not self._lists["stand-ins"].has(word_keys(document, index)):
            return False
        following = document.parse[index + 1].upos if index + 1 < len(document.parse) else ""
        return (
            determiner_kind(self._norms[index - 1]) is not None
            and self._norms[index - 1].lower() not in ("am", "zum", "im")
            and self._norms[index].endswith(("e", "en", "er"))
            and following not in (*_NOMINAL, "ADJ", "NUM")
        )

    def _pronoun_counts(self, index: int, near_neuter: bool) -> bool:
        document, word = self._document, self._document.parse[index]
        pronoun = pronoun_of(self._norms[index])
        # *Sein* and *meinen* are verbs too. Other forms are pronouns whatever the tagger thinks.
        if pronoun is None or (pronoun.kind == "possessive" and word.upos not in ("DET", "PRON")):
            return False
        if pronoun.family == "es":
            return near_neuter and word.relation == "nsubj" and self._has_personal_verb(index)
        if pronoun.kind != "demonstrative":
            following = word_keys(document, min(index + 1, len(self._norms) - 1))
            return not (self._lists["not-characters"].has(following) or self._is_thing(index))
        if word.xpos in ("ART", "PDAT") and word.relation == "det":
            return False
        if opens_relative_clause(document, index):
            clause = predicate_above(document, index)
            is_attached = clause is not None and document.parse[clause].relation == "acl"
            attached_to = document.parse[clause].head if clause and is_attached else None
            if relative_head(document, index) in self._covered:
                return True
            return attached_to in self._covered and pronoun.family != "das"
        return pronoun.family in ("der", "die") and word.relation == "nsubj"

    def _is_thing(self, index: int) -> bool:
        """*Er nahm den Ring und warf ihn fort*: the nearest agreeing word is an object, too."""
        document, norm = self._document, self._norms[index]
        if norm not in ("ihn", "sie") or document.parse[index].relation != "obj":
            return False
        wanted = (MASCULINE,) if norm == "ihn" else (FEMININE, PLURAL)
        for before in range(index - 1, max(-1, index - _THING_REACH), -1):
            word = document.parse[before]
            if word.relation != "nsubj" and (word.upos in _NOMINAL or self._norms[before] == norm):
                if tagged_agreement(word) in wanted or self._norms[before] == norm:
                    if before in self._covered or word.relation == "obj":
                        return before not in self._covered
        return False

    def _has_personal_verb(self, index: int) -> bool:
        predicate = predicate_above(self._document, index)
        return (
            predicate is not None
            and self._document.parse[predicate].upos == "VERB"
            and not self._lists["impersonal-verbs"].has(word_keys(self._document, predicate))
        )

    def _subject_counts(self, index: int) -> bool:
        predicate = predicate_above(self._document, index)
        subject = None if predicate is None else subject_of(self._document, predicate)
        return subject is None or subject in self._covered

    def _speaking_nouns(self) -> set[str]:
        """Whatever speaks is a character, be it a straw or a mirror."""
        document, speaking = self._document, set()
        for index, word in enumerate(document.parse):
            verb = word.head
            if word.upos not in _NOMINAL or word.relation != "nsubj" or verb is None:
                continue
            beside = self._norms[max(0, verb - 2) : verb] + self._norms[index + 1 : index + 3]
            if (
                (OPENING in beside or CLOSING in beside)
                and is_finite(document, verb)
                and self._lists["speech-verbs"].has(word_keys(document, verb))
            ):
                speaking.add(stem(self._norms[index]))
        # So is what acts again and again, be it a *Lindwurm* that no list knows.
        acting: Counter[str] = Counter()
        for norm, word in zip(self._norms, document.parse, strict=True):
            if word.upos in _NOMINAL and word.head is not None:
                acts = word.relation == "nsubj" and document.parse[word.head].upos == "VERB"
                acting[stem(norm)] += 1 if acts else -1
        return speaking | {key for key, lead in acting.items() if lead >= _LEAST_ACTS}

    def _place_names(self) -> set[str]:
        """A name is a place if it follows *in* or *nach* more often than it acts."""
        lead: Counter[str] = Counter()
        for index, word in enumerate(self._document.parse):
            if word.upos == "PROPN":
                key = stem(self._norms[index])
                lead[key] += 2 * (self._norms[index - 1].lower() in _PLACE_PREPOSITIONS)
                lead[key] += 5 * self._lists["places"].has([key]) - (word.relation == "nsubj")
        return {key for key, votes in lead.items() if votes > 0} - self._speaking
