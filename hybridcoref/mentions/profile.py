"""What a mention is: its kind, names, agreement and role."""

from dataclasses import dataclass

from hybridcoref.core.resolution import Mention
from hybridcoref.german.determiners import BARE
from hybridcoref.german.pronouns import PLURAL, SINGULAR

NAME, NOUN, PRONOUN = KINDS = ("name", "noun", "pronoun")
PERSONAL, POSSESSIVE, REFLEXIVE, RELATIVE, DEMONSTRATIVE = PRONOUN_KINDS = (
    "personal",
    "possessive",
    "reflexive",
    "relative",
    "demonstrative",
)
SUBJECT, OBJECT, POSSESSOR, VOCATIVE, PREDICATE, HEADING, OTHER = ROLES = (
    "subject",
    "object",
    "possessor",
    "vocative",
    "predicate",
    "heading",
    "other",
)


@dataclass(eq=False, slots=True)
class Profile:
    """`agreement` lists what the mention may be: *Mädchen* is neuter or feminine."""

    mention: Mention
    head: int
    keys: tuple[str, str]
    sentence: int
    quote: int | None
    kind: str
    role: str
    agreement: frozenset[str]
    pronoun: str | None = None
    person: int = 3
    animate: bool | None = None
    determiner: str = BARE
    compound_head: str | None = None
    names: tuple[str, ...] = ()
    plain_names: tuple[str, ...] = ()  # the same for a name and its pet forms
    contrasts: frozenset[tuple[str, str]] = frozenset()  # a set such as arm/reich, and its word
    conjuncts: frozenset[str] = frozenset()  # of a *sie* after *Hänsel und Grethel*
    speaker: str | None = None  # in a play
    owner: int | None = None  # the token of *seine* in *seine Mutter*

    @property
    def numbers(self) -> set[str]:
        return {"singular" if value in SINGULAR else PLURAL for value in self.agreement}
