"""Whether the list of characters has the right name, gender and aliases for the main characters.

It also checks the members of groups, against the people that the cast names a group after.

python benchmarks/character_list.py books/casts.tsv books/test saved/

`saved/` has a result for each labelled book. Without it, the list is made from the labels' chains.
The casts are a table of `document`, `entity`, `name` and `gender`, which may also be `group`.
"""

import argparse
import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hybridcoref.characters.roster import Figure, roster_of
from hybridcoref.core.choices import EXACT
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.evaluation.scoring import align_files
from hybridcoref.german.lexicon import bundled_lexicon, key_of
from hybridcoref.metrics import LEAST_SHARE, Alignment, paired

Cast = dict[int, dict[str, str]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("casts", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("results", type=Path, nargs="?")
    parser.add_argument("--errors", action="store_true", help="show what is wrong")
    given = parser.parse_args()
    alignments = align_files(given.key, given.results or given.key, True, EXACT)
    report(alignments, read_casts(given.casts), given.errors)


def read_casts(file: Path) -> dict[str, Cast]:
    casts: dict[str, Cast] = {}
    for row in csv.DictReader(file.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        casts.setdefault(row["document"], {})[int(row["entity"].lstrip("e"))] = row
    return casts


def report(alignments: list[Alignment], casts: dict[str, Cast], show_errors: bool) -> None:
    right: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    for alignment in alignments:
        for question, is_right, detail in checks(alignment, casts[alignment.document.name]):
            asked[question] += 1
            right[question] += is_right
            if show_errors and not is_right:
                print(f"{alignment.document.name}: {question}: {detail}")
    for question, count in asked.items():
        print(f"{question:<12} {right[question] / count:6.1%}  {right[question]} of {count}")


def checks(alignment: Alignment, cast: Cast) -> Iterator[tuple[str, bool, str]]:
    """Each main character of the labels against the row that shares most mentions with it."""
    total = sum(len(entity.mentions) for entity in alignment.key)
    main = [each for each in alignment.key if len(each.mentions) >= LEAST_SHARE * total]
    labelled_as = {mention: each.id for each in alignment.key for mention in each.mentions}
    document = alignment.response[0].mentions[0].document
    rows = {each.entity.id: each for each in roster_of(Resolution(document, alignment.response))}
    partners = {labelled_as[part.mentions[0]]: part.other.id for part in paired(alignment, main)}
    for entity in main:
        wanted, row = cast[entity.id], rows.get(partners.get(entity.id, 0))
        gender = row and ("group" if row.is_group else row.gender)
        detail = f"{wanted['name']} ({wanted['gender']}) is {row and row.label} ({gender})"
        if wanted["gender"] != "unknown":
            yield "gender", gender == wanted["gender"], detail
        if wanted["gender"] != "group":
            yield "name", bool(row and is_called(row.name, wanted["name"])), detail
        for called in row.appellations if row else ():
            if row and called.text in row.aliases:
                own = sum(labelled_as.get(use.mention) == entity.id for use in called.uses)
                yield "aliases", 2 * own >= len(called.uses), f"{called.text} for {row.label}"
    for row in rows.values():
        group = cast.get(most_like(row, labelled_as), {})
        if row.is_group and " und " in group.get("name", ""):
            detail = f"{group['name']} are {[each.label for each in row.members]}"
            yield "with members", bool(row.members), detail
            if row.members:
                names = (
                    cast.get(most_like(m, labelled_as), {}).get("name", "") for m in row.members
                )
                wanted_words = words_of(group["name"])
                yield "members", all(words_of(name) & wanted_words for name in names), detail


def most_like(row: Figure, labelled_as: dict[Mention, int]) -> int:
    return Counter(labelled_as.get(each, 0) for each in row.entity.mentions).most_common(1)[0][0]


def is_called(ours: str, name: str) -> bool:
    """They share a word, which must be more than a title if ours has more."""
    found, wanted = words_of(ours), words_of(name)
    telling = {key for key in found if not bundled_lexicon()["titles"].has([key])}
    return not wanted.isdisjoint(telling or found)


def words_of(name: str) -> set[str]:
    return {*map(key_of, re.findall(r"[A-ZÄÖÜ]\w+", name))} - {"der", "die", "das"}


if __name__ == "__main__":
    main()
