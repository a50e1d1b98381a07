"""A cast file as it applies to one document."""

import logging
from collections.abc import Iterable
from pathlib import Path

from hybridcoref.characters.aliases import find_aliases, named_mentions
from hybridcoref.characters.cast_file import alias_words, read_cast
from hybridcoref.core.constraints import Character
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention

logger = logging.getLogger(__name__)


class Cast:
    def __init__(self, file: Path) -> None:
        self._file, self._characters = file, read_cast(file)

    def mentions(
        self, document: Document, mentions: Iterable[Mention], nested: bool, add: bool
    ) -> dict[Mention, Character]:
        """Who the mentions are that an alias names. What matches nothing is reported."""
        occurrences = find_aliases(document, self._characters)
        named = named_mentions(occurrences, mentions, nested, add)
        used, present = {each.words for each in occurrences}, set(named.values())
        for character in self._characters:
            unused = [repr(alias) for alias in character.aliases if alias_words(alias) not in used]
            if unused or character not in present:
                what = ", ".join(unused) if character in present else f"the entry {character.name}"
                place = (self._file, character.line, document.name, what)
                logger.warning("%s, line %d: no mention in %s matches %s", *place)
        return named

    def warn_of_ban(self, character: Character, ban: str, document: Document) -> None:
        if character in self._characters:  # and is no speaker that the text's markup names
            cause = f"the entry {character.name} joins what the ban {ban} keeps apart"
            place = (self._file, character.line, document.name, cause)
            logger.warning("%s, line %d: in %s, %s; the cast wins", *place)
