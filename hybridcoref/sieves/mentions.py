"""Finding mentions: a scheme's nouns and names, and the pronouns that can take them up."""

from hybridcoref.core.choices import PHRASES
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.lexicon import REMOVED, word_keys
from hybridcoref.german.pronouns import (
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    Pronoun,
    pronoun_of,
    tagged_agreement,
)
from hybridcoref.mentions.boundaries import is_bound_pronoun
from hybridcoref.parsing.clauses import NOMINAL, predicate_above, subject_of
from hybridcoref.sieves.nominals import CharacterNouns
from hybridcoref.sieves.phrases import NounPhrases
from hybridcoref.sieves.pronouns import opens_relative_clause, relative_head
from hybridcoref.sieves.rules import RuleSet

# Tokens from a noun to an *ihn*, and from a neuter character to an *es*, that may take it up.
_THING_REACH, _NEUTER_REACH = 25, 40


class MentionFinder:
    def __init__(self, document: Document, rules: RuleSet) -> None:
        self._document, self._lexicon = document, rules.lexicon
        self._bound_pronouns = rules.mentions.bound_pronouns
        self._norms = [token.norm for token in document.tokens]
        self._nouns = (
            NounPhrases(document, rules.lexicon, rules.mentions.prepositions)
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
                found.append(
                    Mention(document, index - (governed and rules.mentions.prepositions), index)
                )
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
