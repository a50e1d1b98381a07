"""What a mention is: its kind, names, agreement and role."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from hybridcoref.core.resolution import Mention
from hybridcoref.entities import Traits
from hybridcoref.german.function_words import BARE, PLURAL, SINGULAR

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
    """One mention, analysed once for the sieves, the merger and the list of characters.

    Attributes:
        mention: The span that it describes.
        head: The token of its head word.
        keys: The stems of that word and of its lemma, by which word lists are searched.
        sentence: The number of its sentence.
        quote: The number of the innermost speech around it, among those of `find_speech`.
        kind: One of `KINDS`.
        role: One of `ROLES`.
        agreement: The genders, or the plural, that it may have: *Mädchen* is neuter or feminine.
        core: The tokens of a noun with its titles and names: *der alte [Graf von Moor]*.
        sex: That of the person, if a first name, title or noun states it; also in the plural.
        pronoun: One of `PRONOUN_KINDS`, for a pronoun.
        person: 1, 2 or 3. Polite *Sie*, *Ihr* and *Er* are 2.
        animate: Whether it is a character or a thing; None if that is unknown.
        determiner: One of `function_words.DETERMINER_KINDS`.
        compound_head: The word for a character that its noun is or ends in.
        names: The stems of its names, without titles.
        plain_names: The same, with one key for a name and its pet forms.
        contrasts: Its modifiers that exclude others, each with its set, such as arm/reich.
        conjuncts: For a *sie* after *Hänsel und Grethel*, the stems of the two.
        speaker: The label of the speaker around it, where a play or a corpus gives one.
        owner: The token of *seine* in *seine Mutter*.
    """

    mention: Mention
    head: int
    keys: tuple[str, str]
    sentence: int
    quote: int | None
    kind: str
    role: str
    agreement: frozenset[str]
    core: range = range(0)
    sex: str | None = None
    pronoun: str | None = None
    person: int = 3
    animate: bool | None = None
    determiner: str = BARE
    compound_head: str | None = None
    names: tuple[str, ...] = ()
    plain_names: tuple[str, ...] = ()
    contrasts: frozenset[tuple[str, str]] = frozenset()
    conjuncts: frozenset[str] = frozenset()
    speaker: str | None = None
    owner: int | None = None

    @property
    def numbers(self) -> set[str]:
        return {"singular" if value in SINGULAR else PLURAL for value in self.agreement}


class Constraints(Protocol):
    """What the sieves know of a document's mentions before any link. The merger starts from it."""

    @property
    def profile_of(self) -> Mapping[Mention, Profile]:
        """Each mention's profile, in text order."""

    def lone_traits(self, mention: Mention) -> Traits:
        """The traits of an entity that holds nothing but this mention."""
