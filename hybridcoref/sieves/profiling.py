"""From bare mentions to their profiles."""

from collections.abc import Sequence

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Quote
from hybridcoref.german.pronouns import ANY
from hybridcoref.sieves.names import guess_name_genders
from hybridcoref.sieves.nouns import describe_noun
from hybridcoref.sieves.profile import (
    NOUN,
    OBJECT,
    OTHER,
    POSSESSOR,
    PREDICATE,
    SUBJECT,
    Profile,
)
from hybridcoref.sieves.pronouns import PronounReader
from hybridcoref.sieves.words import Lists, word_keys
from hybridcoref.syntax.quotes import innermost_quotes

_ROLE_OF = {"nsubj": SUBJECT, "obj": OBJECT, "iobj": OBJECT, "det": POSSESSOR}


def profiles_of(
    document: Document, mentions: Sequence[Mention], quotes: list[Quote], lists: Lists
) -> list[Profile]:
    quote_of = innermost_quotes(document, quotes)
    pronouns = PronounReader(document, quote_of)
    profiles = []
    for mention in mentions:
        head = mention.head
        profile = Profile(
            mention,
            head,
            word_keys(document, head),
            document.sentence_of[head],
            quote_of[head],
            NOUN,
            _role(document, head),
            ANY,
        )
        if not pronouns.describe(profile):
            describe_noun(profile, lists)
        profiles.append(profile)
    guess_name_genders(profiles, lists)
    return profiles


def _role(document: Document, head: int) -> str:
    word = document.parse[head]
    if document.children(head, "cop"):
        return PREDICATE
    if word.relation in ("appos", "flat") and word.head is not None:
        return _ROLE_OF.get(document.parse[word.head].relation, OTHER)
    if word.relation in ("nmod", "obl") and not document.children(head, "case"):
        return POSSESSOR if word.relation == "nmod" else OBJECT
    return _ROLE_OF.get(word.relation, OTHER)
