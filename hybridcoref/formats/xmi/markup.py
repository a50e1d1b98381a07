"""The TEI elements that CorefAnnotator keeps beside a text: a play's turns, headings, quotes.

It drops all types that it does not know, so these also carry what its own cannot say.
"""

import html
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from hybridcoref.core.document import STAGE, Document, Passage
from hybridcoref.formats.by_offsets import Chain, Speech
from hybridcoref.formats.xmi.cas import MARKUP, Cas
from hybridcoref.german.pronouns import FEMININE, MASCULINE

SEXES = {FEMININE: "FEMALE", MASCULINE: "MALE"}
ROLES = ("who", "toWhom")
_AROUND_THE_WORK = ("teiHeader", "front", "back")
_SKIPPED = (*_AROUND_THE_WORK, "note", "fw", "gap")
_ATTRIBUTE = re.compile(r'(?<!\S)([\w:]+)="([^"]*)"')


@dataclass(frozen=True)
class _Tagged:
    start: int
    end: int
    attributes: Mapping[str, str]


class Markup:
    def __init__(self, cas: Cas) -> None:
        self._cas = cas
        self._by_tag: dict[str, list[_Tagged]] = defaultdict(list)
        elements = cas.spans(cas.select("XMLElement", MARKUP))
        for element, span in sorted(elements, key=lambda found: found[1]):
            pairs = _ATTRIBUTE.findall(element.get("Attributes", ""))
            attributes = {key: html.unescape(value) for key, value in pairs}
            self._by_tag[element.get("Tag", "")].append(_Tagged(*span, attributes))

    def genders(self) -> dict[str, str]:
        """By `xml:id`."""
        return {
            person.attributes["xml:id"]: gender
            for person in self._by_tag["person"]
            for gender, sex in SEXES.items()
            if person.attributes.get("sex", "").upper() == sex and "xml:id" in person.attributes
        }

    def laid_out(self, document: Document, chains: Sequence[Chain]) -> Document:
        """Nothing is skipped that has a mention in it."""
        starts = sorted(parts[0][0] for chain in chains for parts in chain.mentions)
        skipped = [
            Passage(each.start, each.end, each.attributes.get("reason", tag))
            for tag in _SKIPPED
            for each in self._by_tag[tag]
            if bisect_left(starts, each.start) == bisect_left(starts, each.end)
        ]
        skipped.sort(key=lambda passage: passage.start)
        around = [passage for passage in skipped if passage.label in _AROUND_THE_WORK]
        headings = [
            Passage(each.start, each.end, each.attributes.get("n") or self._words(each))
            for each in self._by_tag["head"]
            if not any(other.start <= each.start < other.end for other in around)
        ]
        turns, directions = self._turns()
        return replace(
            document, skipped=skipped, headings=headings, turns=turns, directions=directions
        )

    def speeches(self, chains: Sequence[Chain]) -> list[Speech]:
        """The quotes that we wrote, and the turns of a play whose headings are mentions."""
        id_at = {(parts[0][0], parts[-1][1]): each.id for each in chains for parts in each.mentions}
        known = {f"#e{chain.id}": chain.id for chain in chains if isinstance(chain.id, int)}

        def holder(said: _Tagged, role: str) -> int | str | None:
            # By a mention first, so that the role follows when entities are merged or split.
            ends = re.fullmatch(r"(\d{1,10}) (\d{1,10})", said.attributes.get(f"{role}At", ""))
            start, end = map(self._cas.utf16.offset, map(int, ends.groups())) if ends else (0, 0)
            return id_at.get((start, end), known.get(said.attributes.get(role, "")))

        found = [
            Speech(said.start, said.end, *(holder(said, role) for role in ROLES))
            for said in self._by_tag["said"]
        ]
        id_from = {start: chain for (start, _), chain in id_at.items()}
        headings = self._by_tag["speaker"]
        for turn in self._by_tag["sp"]:
            at = bisect_left(headings, turn.start, key=lambda heading: heading.start)
            if at < len(headings) and self._cas.text[headings[at].end : turn.end].strip():
                found.append(Speech(headings[at].end, turn.end, id_from.get(headings[at].start)))
        return found

    def _turns(self) -> tuple[list[Passage], list[Passage]]:
        """The turns with the stage directions between them, and the directions within them."""
        turns = [
            Passage(each.start, each.end, " ".join(who.removeprefix("#") for who in speakers))
            for each in self._by_tag["sp"]
            if (speakers := each.attributes.get("who", "").split())
        ]
        stages = [Passage(each.start, each.end, STAGE) for each in self._by_tag["stage"]]
        outer: list[Passage] = []
        inner = []
        for turn in sorted(turns + stages, key=lambda turn: (turn.start, -turn.end)):
            if not outer or turn.start >= outer[-1].end:
                outer.append(turn)
            elif turn.label == STAGE:
                inner.append(turn)
        return outer, inner

    def _words(self, element: _Tagged) -> str:
        return " ".join(self._cas.text[element.start : element.end].split())
