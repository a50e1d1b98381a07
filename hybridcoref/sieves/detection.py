"""Mention detection: a scheme's nouns and names, and the pronouns that can take them up."""

from collections import Counter

from hybridcoref.core.choices import PHRASES
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.declension import PARTICLES, stem
from hybridcoref.german.function_words import (
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    Pronoun,
    determiner_kind,
    is_contraction,
    pronoun_of,
    tagged_agreement,
)
from hybridcoref.german.lexicon import REMOVED, Lexicon, WordList, word_keys
from hybridcoref.mentions.phrases import is_bound_pronoun
from hybridcoref.mentions.profiling import is_name
from hybridcoref.mentions.pronouns import opens_relative_clause, relative_head
from hybridcoref.parsing.clauses import NOMINAL, is_speech_verb, predicate_above, subject_of
from hybridcoref.sieves.rules import MentionPolicy, RuleSet
from hybridcoref.speech.quotes import find_speech, subject_after_object
from hybridcoref.text.marks import CLOSING, OPENING

# Tokens from a noun to an *ihn*, and from a neuter character to an *es*, that may take it up.
_THING_REACH, _NEUTER_REACH = 25, 40

_PLACE_PREPOSITIONS = ("in", "im", "nach", "aus", "ins", "am")
_LEAST_ACTS = 3

_FALSE_NAMES = {
    "cries": "a cry",
    "places": "the name of a place",
    "firms": "a firm",
    "firm-nouns": "a firm",
    "parties": "a party",
    "institutions": "an institution",
}
_LONGEST_FIRM = 5  # tokens

_BEFORE_THE_HEAD = ("det", "amod", "nummod", "nmod", "compound", "flat")
_AFTER_THE_HEAD = ("flat", "nmod", "appos")


class MentionFinder:
    """Finds a parsed document's `mentions`, and says why any other word is none."""

    def __init__(self, document: Document, rules: RuleSet) -> None:
        self._document, self._lexicon = document, rules.lexicon
        self._bound_pronouns = rules.mentions.bound_pronouns
        self._norms = [token.norm for token in document.tokens]
        self._nouns = (
            NounPhrases(document, rules.lexicon, rules.mentions)
            if rules.mentions.scheme == PHRASES
            else CharacterNouns(document, rules.lexicon)
        )
        found = self._nouns.mentions()
        self._covered = {
            index
            for mention in found
            for index in ([mention.head] if rules.mentions.scheme == PHRASES else mention.indices)
        }
        pronouns = [(at, form) for at, norm in enumerate(self._norms) if (form := pronoun_of(norm))]
        # A reflexive may stand before its subject, so all subjects must be known first.
        for index, _ in sorted(pronouns, key=lambda item: item[1].kind == "reflexive"):
            if index not in self._covered and self.objection(index) is None:
                governed = index - 1 in document.children(index, "case")
                first = index - 1 if governed and rules.mentions.prepositions else index
                found.append(Mention(document, first, index))
                self._covered.add(index)
        self.mentions = sorted(set(found))

    def objection(self, index: int) -> str | None:
        """Why a token is no mention's head."""
        pronoun = pronoun_of(self._norms[index])
        if pronoun is None:
            return self._nouns.objection(index)
        if not self._bound_pronouns and is_bound_pronoun(Mention(self._document, index, index)):
            return "this domain marks no relative or reflexive pronoun"
        # By its form alone: the lemma of *ihr* is that of *sie*.
        if stated := self._lexicon.fact(word_keys(self._document, index)[:1], "mention"):
            return None if stated == "true" else REMOVED
        if pronoun.kind == "reflexive":
            predicate = predicate_above(self._document, index)
            subject = None if predicate is None else subject_of(self._document, predicate)
            is_mention = (
                subject is None or subject in self._covered or self._norms[subject] == "sich"
            )
            return None if is_mention else "its subject is no mention"
        if pronoun.kind == "demonstrative":
            return self._demonstrative_objection(index, pronoun)
        if pronoun.family == "es":
            return None if self._es_refers(index) else "it looks like an empty es"
        if pronoun.kind == "possessive":
            # *Sein* and *meinen* are verbs too. Other forms are pronouns whatever their tag.
            upos = self._document.parse[index].upos
            return None if upos in ("DET", "PRON") else f"it is tagged {upos}, not as a pronoun"
        return "it seems to take up a thing" if self._takes_up_a_thing(index) else None

    def _demonstrative_objection(self, index: int, pronoun: Pronoun) -> str | None:
        document, word = self._document, self._document.parse[index]
        if word.xpos in ("ART", "PDAT") and word.relation == "det":
            return "it is an article"
        if not opens_relative_clause(document, index):
            points = pronoun.family in ("der", "die") and word.relation == "nsubj"
            return None if points else "it is no subject, or is neuter, and so seldom a person"
        if relative_head(document, index) in self._covered:
            return None
        clause = predicate_above(document, index)
        if clause is not None and document.parse[clause].relation == "acl":
            if document.parse[clause].head in self._covered and pronoun.family != "das":
                return None
        return "its relative clause belongs to a word that is no mention"

    def _takes_up_a_thing(self, index: int) -> bool:
        """*Er nahm den Ring und warf ihn fort*: the nearest agreeing word is an object, too."""
        document, norm = self._document, self._norms[index]
        if norm not in ("ihn", "sie") or document.parse[index].relation != "obj":
            return False
        wanted = (MASCULINE,) if norm == "ihn" else (FEMININE, PLURAL)
        for before in range(index - 1, max(-1, index - _THING_REACH), -1):
            word = document.parse[before]
            agrees = word.upos in NOMINAL and tagged_agreement(word) in wanted
            if word.relation != "nsubj" and (agrees or self._norms[before] == norm):
                if before in self._covered or word.relation == "obj":
                    return before not in self._covered
        return False

    def _es_refers(self, index: int) -> bool:
        document = self._document
        predicate = predicate_above(document, index)
        return (
            document.parse[index].relation == "nsubj"
            and predicate is not None
            and document.parse[predicate].upos == "VERB"
            and not self._lexicon["impersonal-verbs"].has(word_keys(document, predicate))
            and any(
                before in self._covered and tagged_agreement(document.parse[before]) == NEUTER
                for before in range(max(0, index - _NEUTER_REACH), index)
            )
        )


class FalseNames:
    """Firms, parties, places and cries, which taggers and networks take for someone's name.

    With `things`, as in the phrase scheme, only a cry is no mention.
    """

    def __init__(self, document: Document, lexicon: Lexicon, things: bool = False) -> None:
        self._document, self._lexicon = document, lexicon
        self._norms = [token.norm for token in document.tokens]
        self._things = things
        names = ["cries"] if things else _FALSE_NAMES
        self._kind_of = {word: _FALSE_NAMES[name] for name in names for word in lexicon[name].words}
        self._legal_forms = set(lexicon["legal-forms"].entries)
        self.people = {stem(norm) for at, norm in enumerate(self._norms) if self._is_person(at)}

    def objection(self, first: int, last: int) -> str | None:
        """Why these tokens are no character's name; None if they may be one."""
        document, norm = self._document, self._norms[last]
        if not norm[0].isupper() and norm not in self._legal_forms:
            return None
        if self._lexicon.fact(self._lexicon.stated_keys(document, last), "mention"):
            return None
        if not self._things and self._is_in_firm(first, last):
            return "it is part of a firm's name"
        if first < last or stem(norm) in self.people:
            return None
        kind = self._kind_of.get(norm) or self._kind_of.get(norm.removesuffix("s"))
        has_article = first > 0 and determiner_kind(self._norms[first - 1]) is not None
        # *Die Polen* are people.
        if kind == _FALSE_NAMES["places"] and has_article and norm.endswith("n"):
            return None
        return f"it is {kind}" if kind else None

    def _is_person(self, at: int) -> bool:
        """*Herr Holland* and *der Verwalter Linke* are people, as is a *Paris* who speaks."""
        document, norm = self._document, self._norms[at]
        if not at or norm not in self._kind_of:
            return False
        before = self._norms[at - 1]
        if before in self._lexicon["titles"].words or self._lexicon.is_first_name(before):
            return True
        # *Der Nachbar Polen* is a country, and *der Sieger SPD* a party.
        could_be_a_surname = norm not in self._lexicon["places"].words and norm[1:].islower()
        noun = self._lexicon.noun(before) if could_be_a_surname else None
        if noun and noun.sex and not noun.is_compound:
            return True
        follows_speech = CLOSING in self._norms[max(0, at - 3) : at - 1]
        return follows_speech and is_speech_verb(document, at - 1, self._lexicon)

    def _is_in_firm(self, first: int, last: int) -> bool:
        """*Müller & Söhne GmbH* and *die Firma Müller*."""
        if (
            first
            and self._norms[first - 1] == "Firma"
            and self._document.parse[last].upos == "PROPN"
        ):
            return True
        for at in range(last, min(last + _LONGEST_FIRM, len(self._norms))):
            norm = self._norms[at]
            if norm in self._legal_forms:
                return True
            if not (norm[0].isupper() or norm == "&") or pronoun_of(norm):
                break
        return False


class CharacterNouns:
    """The nominal mentions of the character scheme: head words, and names with their titles."""

    def __init__(self, document: Document, lexicon: Lexicon) -> None:
        self._document, self._lexicon = document, lexicon
        self._norms = [token.norm for token in document.tokens]
        self._agents = self._speaking_or_acting()
        self._false_names = FalseNames(document, lexicon)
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
        if objection := self._false_names.objection(index, last):
            return objection
        if self._is_personal_name(index) or last > index:
            return None
        if word.upos == "PROPN" and keys[0] in self._places:
            return "it looks like the name of a place"
        if word.upos in NOMINAL and norm[0].isupper():
            if lexicon["characters"].compound_head(keys) or keys[0] in self._agents:
                return None
            return "it is not in the list characters, and neither speaks nor acts often"
        if _stands_in(self._document, index, lexicon["stand-ins"]):
            return None
        if norm.lower() == "einer" and word.relation == "nsubj":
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
                # *Peter Kranz* and *Lena Vogt* have a noun for a surname.
                is_surname = word.relation == "flat" and word.head == last == at - 1
                goes_on |= is_surname and not after_title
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

    def _speaking_or_acting(self) -> set[str]:
        """Whatever speaks is a character, be it a mirror. So is what acts more often than not."""
        document, speaking = self._document, set()
        acting: Counter[str] = Counter()
        for index, word in enumerate(document.parse):
            if word.upos == "VERB" and CLOSING in self._norms[max(0, index - 2) : index]:
                subject = subject_after_object(document, index, self._lexicon)
                if subject is not None and is_speech_verb(document, index, self._lexicon):
                    speaking.add(stem(self._norms[subject]))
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
        places = {key for key, votes in lead.items() if votes > 0}
        return places - self._agents - self._false_names.people


def _stands_in(document: Document, index: int, words: WordList) -> bool:
    """*Der älteste*, *die beiden* and *die 31-jährige*, with no noun after them."""
    if not index or not words.has_last_part(word_keys(document, index)):
        return False
    before, norm = (token.norm for token in document.tokens[index - 1 : index + 1])
    following = document.parse[index + 1].upos if index + 1 < len(document.parse) else ""
    return (
        determiner_kind(before) is not None
        and before.lower() not in ("am", "zum", "im")
        and norm.endswith(("e", "en", "er"))
        and following not in (*NOMINAL, "ADJ", "NUM")
    )


class NounPhrases:
    """The nominal mentions of the phrase scheme: whole noun phrases, of things as well."""

    def __init__(self, document: Document, lexicon: Lexicon, policy: MentionPolicy) -> None:
        self._document, self._lexicon, self._policy = document, lexicon, policy
        self._false_names = FalseNames(document, lexicon, things=True)
        speeches = find_speech(document, lexicon)
        self._headings = [speech.label for speech in speeches if speech.turn and speech.label]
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
        if objection := self._false_names.objection(index, index):
            return objection
        if word.upos == "ADJ" and word.relation != "amod":
            if _stands_in(document, index, self._lexicon["contrasts"]):
                return None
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
            is_fused = is_contraction(document.tokens[first - 1].norm)
            if self._policy.prepositions or (is_fused and self._policy.contractions):
                first -= 1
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
