"""The people of a generated text, with their names declined."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

CASES = "nad"
_PRONOUNS = {"m": ("er", "ihn", "ihm"), "f": ("sie", "sie", "ihr")}
_DEFINITE = {"m": ("der", "den", "dem"), "f": ("die", "die", "der")}
_INDEFINITE = {"m": ("ein", "einen", "einem"), "f": ("eine", "eine", "einer")}

Words = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Person:
    """Known by a `name`, or by a `noun`. `Bote/Boten` gives a weak noun's other cases."""

    gender: str
    name: str = ""
    short_name: str = ""
    noun: str = ""
    adjective: str = ""
    # Whether the adjective is all that tells this person from another.
    needs_adjective: bool = False

    def phrase(self, case: str, is_new: bool, indefinite: bool, chance: random.Random) -> str:
        """The phrase, with its mention in square brackets."""
        if self.name:
            name = self.name if is_new or chance.random() < 0.4 else self.short_name or self.name
            return f"[{name if case in 'nv' else name.replace('Herr ', 'Herrn ')}]"
        plain, _, weak = self.noun.partition("/")
        if case == "v":
            return f"[{plain}]"
        noun = plain if case == "n" else weak or plain
        articles = _INDEFINITE if indefinite else _DEFINITE
        words = [articles[self.gender][CASES.index(case)], f"[{noun}]"]
        if self.adjective and (is_new or self.needs_adjective or chance.random() < 0.3):
            ending = "e" if case == "n" or (case, self.gender) == ("a", "f") else "en"
            is_strong = indefinite and (case, self.gender) == ("n", "m")
            words.insert(1, self.adjective + ("er" if is_strong else ending))
        return " ".join(words)

    def pronoun(self, case: str) -> str:
        return _PRONOUNS[self.gender][CASES.index(case)]

    def article(self, case: str) -> str:
        return _DEFINITE[self.gender][CASES.index(case)]

    @property
    def possessive(self) -> str:
        return "sein" if self.gender == "m" else "ihr"


def cast(kind: str, genders: str, words: Words, chance: random.Random) -> list[Person]:
    """One person for each gender. The first two are as `kind` says, and no two share a label."""
    while True:
        people = [_person(kind, gender, words, chance) for gender in genders]
        labels = [word for each in people for word in (each.name or each.noun).split()[-2:]]
        if len(set(labels)) == len(labels):
            break
    if kind == "adjectives" or (
        kind == "any" and genders[0] == genders[1] and chance.random() < 0.06
    ):
        noun = chance.choice([n for n in words[f"nouns-{genders[0]}"] if n != people[2].noun])
        pair = chance.sample(chance.choice(words["opposites"]).split("/"), 2)
        people[:2] = [Person(genders[0], "", "", noun, each, True) for each in pair]
    elif kind == "namesakes" or (kind in ("any", "names") and chance.random() < 0.3):
        people[:2] = _namesakes(genders[:2], words, chance)
    return people


def _person(kind: str, gender: str, words: Words, chance: random.Random) -> Person:
    if kind == "nouns" or (kind == "any" and chance.random() < 0.45):
        adjective = chance.choice(words["adjectives"]) if chance.random() < 0.25 else ""
        return Person(gender, noun=chance.choice(words[f"nouns-{gender}"]), adjective=adjective)
    first, last = chance.choice(words[f"names-{gender}"]), chance.choice(words["surnames"])
    title = chance.choice(words[f"titles-{gender}"])
    bare = last if gender == "m" else ""
    forms = [
        Person(gender, first),
        Person(gender, f"{title} {last}", chance.choice(["", bare])),
        Person(gender, f"{first} {last}", chance.choice([first, bare])),
    ]
    return chance.choices(forms, [6, 2, 1.5])[0]


def _namesakes(genders: str, words: Words, chance: random.Random) -> list[Person]:
    """Two whose names share one word: a title, a first name or a surname."""
    part = chance.choice(["titles", "names"])
    while True:
        openings = [chance.choice(words[f"{part}-{gender}"]) for gender in genders]
        surnames = chance.sample(words["surnames"], 2)
        if genders[0] == genders[1] and chance.random() < 0.65:
            openings[1] = openings[0]
            break
        surnames[1] = surnames[0]
        # *Herr Berg* may well be *Doktor Berg*, but *Frau Berg* is not *Fräulein Berg*.
        if part == "titles" and genders == "ff":
            openings = chance.sample(["Frau", "Fräulein"], 2)
        elif part == "titles" and genders == "mm":
            openings = chance.sample(words["names-m"], 2)
        if openings[0] != openings[1]:
            break
    people = [Person(gender) for gender in genders]
    return [
        replace(person, name=f"{opening} {surname}")
        for person, opening, surname in zip(people, openings, surnames, strict=True)
    ]
