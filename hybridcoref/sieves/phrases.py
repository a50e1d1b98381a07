"""Nouns and names as mentions in the phrase scheme: whole noun phrases, of things as well."""

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.determiners import expand_contraction
from hybridcoref.german.lexicon import REMOVED, Lexicon
from hybridcoref.german.pronouns import pronoun_of
from hybridcoref.parsing.clauses import NOMINAL
from hybridcoref.sieves.speech import find_speech

_BEFORE_THE_HEAD = ("det", "amod", "nummod", "nmod", "compound", "flat")
_AFTER_THE_HEAD = ("flat", "nmod", "appos")


class NounPhrases:
    def __init__(self, document: Document, lexicon: Lexicon, prepositions: bool) -> None:
        self._document, self._lexicon, self._prepositions = document, lexicon, prepositions
        turns = find_speech(document, lexicon)
        self._headings = [speech.label for speech in turns if speech.speaker and speech.label]
        self._in_heading = {index for heading in self._headings for index in heading}

    def mentions(self) -> list[Mention]:
        document = self._document
        found = [Mention(document, heading.start, heading[-1]) for heading in self._headings]
        for head in range(len(document.tokens)):
            if self.objection(head) is None:
                found.append(self._phrase(head, self._end(head)))
                conjuncts = document.children(head, "conj")
                if conjuncts and document.parse[conjuncts[-1]].upos in NOMINAL:
                    found.append(self._phrase(head, self._end(max(head, conjuncts[-1]))))
        return found

    def objection(self, index: int) -> str | None:
        """Why this token heads no phrase; None if it does."""
        document, word = self._document, self._document.parse[index]
        if stated := self._lexicon.fact(self._lexicon.stated_keys(document, index), "mention"):
            return None if stated == "true" else REMOVED
        if word.upos not in NOMINAL or pronoun_of(document.tokens[index].norm):
            return f"it is tagged {word.upos}, not as a noun, name or pronoun"
        joined = word.relation in ("flat", "compound", "appos") and word.head == index - 1
        if index in self._in_heading or (joined and index - 1 not in self._in_heading):
            return "it is part of a longer name"
        return None

    def _phrase(self, head: int, last: int) -> Mention:
        document, first = self._document, head
        for child in document.children(head, *_BEFORE_THE_HEAD):
            first = min(first, self._start(child))
        # Never across punctuation or a heading: a wrong attachment would make the phrase huge.
        for index in range(first, head):
            is_pause = (
                document.parse[index].upos == "PUNCT" and document.parse[index - 1].upos != "ADJ"
            )
            if is_pause or index in self._in_heading:
                first = index + 1
        if first - 1 in document.children(head, "case"):
            # The article of *ins Haus* cannot be parted from its preposition.
            is_fused = len(expand_contraction(document.tokens[first - 1].norm)) > 1
            first -= self._prepositions or is_fused
        return Mention(document, first, last)

    def _start(self, index: int) -> int:
        return min([index, *map(self._start, self._document.children(index, "advmod", "det"))])

    def _end(self, head: int) -> int:
        document, last = self._document, head
        for child in document.children(head, *_AFTER_THE_HEAD):
            between = range(last + 1, child)
            if child > last and all(document.parse[at].upos != "PUNCT" for at in between):
                last = self._end(child)
        return last
