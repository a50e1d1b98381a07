"""Nouns and names as mentions in the character scheme: head words, and names with their titles."""

from collections import Counter

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.declension import PARTICLES, stem
from hybridcoref.german.determiners import determiner_kind
from hybridcoref.german.lexicon import REMOVED, Lexicon, word_keys
from hybridcoref.german.pronouns import pronoun_of
from hybridcoref.parsing.clauses import NOMINAL
from hybridcoref.sieves.nouns import is_name
from hybridcoref.sieves.speech import is_speech_verb
from hybridcoref.text.marks import CLOSING, OPENING

_PLACE_PREPOSITIONS = ("in", "im", "nach", "aus", "ins", "am")
_LEAST_ACTS = 3


class CharacterNouns:
    def __init__(self, document: Document, lexicon: Lexicon) -> None:
        self._document, self._lexicon = document, lexicon
        self._norms = [token.norm for token in document.tokens]
        self._agents = self._speaking_or_acting()
        self._places = self._place_names()

    def mentions(self) -> list[Mention]:
        found: list[Mention] = []
        for index in range(len(self._norms)):
            if (not found or index > found[-1].last) and self.objection(index) is None:
                found.append(Mention(self._document, index, self._name_end(index)))
        return found

    def objection(self, index: int) -> str | None:
        """Why no character's name or noun begins at this token; None if one does."""
        lexicon, norm, word = self._lexicon, self._norms[index], self._document.parse[index]
        keys = word_keys(self._document, index)
        if pronoun_of(norm):
            return "it is a pronoun"
        last = self._name_end(index)
        listed = [key for at in (index, last) for key in lexicon.stated_keys(self._document, at)]
        if stated := lexicon.fact(listed, "mention"):
            return None if stated == "true" else REMOVED
        if self._is_personal_name(index) or last > index:
            return None
        if word.upos == "PROPN" and keys[0] in self._places:
            return "it looks like the name of a place"
        if word.upos in NOMINAL and norm[0].isupper():
            if lexicon["characters"].compound_head(keys) or keys[0] in self._agents:
                return None
            return "it is not in the list characters, and neither speaks nor acts often"
        if self._stands_in(index) or (norm.lower() == "einer" and word.relation == "nsubj"):
            return None
        return f"it is tagged {word.upos}, not as a noun, name or pronoun"

    def _name_end(self, first: int) -> int:
        document, titles = self._document, self._lexicon["titles"]
        is_title = self._norms[first][0].isupper() and titles.has(word_keys(document, first))
        if not (is_title or self._is_personal_name(first)):
            return first
        end = document.sentences[document.sentence_of[first]].stop
        last = first
        while last + 1 < end:
            after_title = titles.has(word_keys(document, last))
            at = last + 1 + (self._norms[last + 1] in PARTICLES and last + 2 < end)
            if not self._norms[at][0].isupper() or pronoun_of(self._norms[at]):
                break
            word = document.parse[at]
            attached = word.relation in ("flat", "appos")
            if self._is_personal_name(at):
                goes_on = after_title or attached or at > last + 1
            else:
                is_bare_noun = after_title and at == last + 1 and word.upos in NOMINAL
                is_title_too = titles.has(word_keys(document, at))
                goes_on = is_bare_noun and (attached or is_title_too or word.upos == "PROPN")
            if not goes_on:
                break
            last = at
        return last

    def _is_personal_name(self, index: int) -> bool:
        norm = self._norms[index]
        return (
            is_name(self._document, index, self._lexicon)
            and len(norm) > 1
            and stem(norm) not in self._places
        )

    def _stands_in(self, index: int) -> bool:
        """*Der älteste* and *die beiden*, with no noun after them."""
        document = self._document
        if not index or not self._lexicon["stand-ins"].has(word_keys(document, index)):
            return False
        following = document.parse[index + 1].upos if index + 1 < len(document.parse) else ""
        return (
            determiner_kind(self._norms[index - 1]) is not None
            and self._norms[index - 1].lower() not in ("am", "zum", "im")
            and self._norms[index].endswith(("e", "en", "er"))
            and following not in (*NOMINAL, "ADJ", "NUM")
        )

    def _speaking_or_acting(self) -> set[str]:
        """Whatever speaks is a character, be it a mirror. So is what acts more often than not."""
        document, speaking = self._document, set()
        acting: Counter[str] = Counter()
        for index, word in enumerate(document.parse):
            if word.upos not in NOMINAL or (verb := word.head) is None:
                continue
            acts = word.relation == "nsubj" and document.parse[verb].upos == "VERB"
            acting[stem(self._norms[index])] += 1 if acts else -1
            beside = self._norms[max(0, verb - 2) : verb] + self._norms[index + 1 : index + 3]
            if acts and (OPENING in beside or CLOSING in beside):
                if is_speech_verb(document, verb, self._lexicon):
                    speaking.add(stem(self._norms[index]))
        return speaking | {key for key, lead in acting.items() if lead >= _LEAST_ACTS}

    def _place_names(self) -> set[str]:
        """A name is a place if it follows *in* or *nach* more often than it acts."""
        lead: Counter[str] = Counter()
        for index, word in enumerate(self._document.parse):
            if word.upos == "PROPN":
                key = stem(self._norms[index])
                lead[key] += 2 * (self._norms[index - 1].lower() in _PLACE_PREPOSITIONS)
                lead[key] += 5 * self._lexicon["places"].has([key]) - (word.relation == "nsubj")
        return {key for key, votes in lead.items() if votes > 0} - self._agents
