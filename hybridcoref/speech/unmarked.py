"""Direct speech without quotation marks: *Komm, sagte er, es ist spät.*

An inquit shows that someone speaks. How far the speech reaches shows in its tone: the narrator
tells in the past and the third person, while characters say *du*, ask, and use the present.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby, pairwise

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Quote
from hybridcoref.german.function_words import determiner_kind, is_capital_midway, pronoun_of
from hybridcoref.german.lexicon import Lexicon
from hybridcoref.parsing.clauses import (
    FIRST_SUBJUNCTIVE,
    INDICATIVE,
    cut_at_pauses,
    is_finite,
    is_past,
    is_speech_verb,
    is_subordinate,
    mood_of,
)
from hybridcoref.text.marks import CLOSING, OPENING

SPOKEN, NARRATED, REPORTED, UNCLEAR, INQUIT = "spoken", "narrated", "reported", "unclear", "inquit"

_STOPS = (".", "!", "?", "...", ":")
_DASHES = ("–", "-", "--")
# With their particle or object, these are verbs of saying: *fuhr er fort*, *nahm sie das Wort*.
_IDIOMS = {
    "fuhr": ("fort",),
    "fing": ("an",),
    "hob": ("an",),
    "hub": ("an",),
    "fiel": ("ein", "Wort", "Rede"),
    "warf": ("ein",),
    "wandte": ("ein",),
    "setzte": ("hinzu",),
    "nahm": ("Wort",),
    "gab": ("Antwort", "zurück"),
    "war": ("Antwort",),
}
_TOKENS_FOR_AN_INQUIT = 1500
_LONGEST_CRY = 6  # tokens without a verb
_LONGEST_TALE = 3  # sentences in the past tense within a speech


@dataclass(frozen=True)
class _Piece:
    """A sentence, or a part of one that is an inquit or stands beside one."""

    tokens: range
    tone: str


def unmarked_speech(document: Document, lexicon: Lexicon, taken: Container[int]) -> Iterator[Quote]:
    """The speech outside the `taken` tokens, in text order."""
    return _Finder(document, lexicon, taken).quotes()


class _Finder:
    def __init__(self, document: Document, lexicon: Lexicon, taken: Container[int]) -> None:
        self._document, self._lexicon, self._taken = document, lexicon, taken
        self._norms = [token.norm for token in document.tokens]
        # Where the narrator says *ich* or tells in the present, these are no sign of speech.
        self._narrator_says_ich = any(
            norm == "ich" and at not in taken and self._is_narrators_verb(at - 1)
            for at, norm in enumerate(self._norms[2:], start=2)
        )
        self._dashed = self._led_by_dashes()
        verbs = [at for at in range(1, len(self._norms)) if self._begins_inquit(at)]
        self._inquits = set(verbs)
        self._tells_in_present = 2 * sum(is_past(document, at) for at in verbs) < len(verbs)

    def quotes(self) -> Iterator[Quote]:
        """In a text that mostly has marks, a speech without them ends with its sentence."""
        document = self._document
        stretches = [
            range(tokens[0], tokens[-1] + 1)
            for paragraph in document.paragraphs
            for is_taken, group in groupby(paragraph, self._taken.__contains__)
            if not is_taken and (tokens := list(group))
        ]
        is_custom = self._is_custom()
        is_talking = False
        for stretch in stretches:
            has_lead = self._norms[stretch.start - 1] == ":" and self._announces(stretch.start - 1)
            has_dash = stretch.start in self._dashed
            if not (has_lead or has_dash or is_talking or any(map(self._is_anchor, stretch))):
                continue
            pieces = list(self._pieces(stretch))
            spoken = self._spoken(pieces, has_lead, is_talking, is_custom or has_dash)
            spoken |= self._after_dashes(pieces) if has_dash else set()
            yield from self._joined(pieces, spoken)
            is_talking = is_custom and bool(spoken) and len(pieces) - max(spoken) <= 3

    def _led_by_dashes(self) -> set[int]:
        """The dashes of *– Komm, sagte er.* One such paragraph alone is only a pause."""
        starts = (each.start for each in self._document.paragraphs if len(each) > 1)
        led = {at for at in starts if self._norms[at] in _DASHES}
        led = {at for at in led if self._norms[at + 1][0].isupper()}
        return led if len(led) > 1 else set()

    def _after_dashes(self, pieces: Sequence[_Piece]) -> set[int]:
        """From each dash to the inquit. Narration may end what began as plain speech."""
        spoken: set[int] = set()
        for is_inquit, group in groupby(range(len(pieces)), lambda at: pieces[at].tone == INQUIT):
            run = list(dropwhile(lambda at: not self._has_dash(pieces[at]), group))
            if run and not is_inquit:
                ends_paragraph = run[-1] + 1 == len(pieces) and pieces[run[0]].tone == SPOKEN
                while ends_paragraph and pieces[run[-1]].tone == NARRATED:
                    run.pop()
                spoken.update(run)
        return spoken

    def _has_dash(self, piece: _Piece) -> bool:
        return self._norms[piece.tokens.start] in _DASHES

    def _is_custom(self) -> bool:
        """Whether this text does without marks as a rule."""
        marked = self._norms.count(OPENING)
        return len(self._inquits) > max(marked, len(self._norms) / _TOKENS_FOR_AN_INQUIT)

    def _is_narrators_verb(self, at: int) -> bool:
        follows_words = self._norms[at - 1] in (",", "!", "?", CLOSING)
        says = is_speech_verb(self._document, at, self._lexicon)
        return follows_words and says and is_past(self._document, at)

    def _is_anchor(self, at: int) -> bool:
        return at in self._inquits or (self._norms[at] == ":" and self._announces(at))

    def _begins_inquit(self, verb: int) -> bool:
        """*…, sagte er*: after words that are not narrated, and with its subject behind it."""
        document, norms = self._document, self._norms
        if norms[verb - 1] not in (",", "!", "?", ":", *_DASHES) or not norms[verb].islower():
            return False
        last = self._last_word_before(verb)
        if verb in self._taken or last in self._taken or verb + 1 == len(norms):
            return False
        clause, *_ = cut_at_pauses(document, range(verb, min(verb + 20, len(norms)))) or [range(0)]
        says = is_speech_verb(document, verb, self._lexicon) or any(
            norms[at] in _IDIOMS.get(norms[verb], ()) for at in clause
        )
        # *Ach! lachte sie*, but *Sage ich es?* and *meinst du?* are speech themselves.
        if is_past(document, verb):
            says |= norms[last] in "!?" and document.parse[verb].upos == "VERB"
        else:
            says &= norms[verb].endswith("t") and norms[verb + 1] not in ("du", "ihr", "man")
        has_subject = norms[verb + 1] in ("er", "sie", "ich") or any(
            document.parse[at].relation == "nsubj" or document.parse[at].upos == "PROPN"
            for at in clause[:7]
        )
        has_dash = document.paragraphs[document.paragraph_of[verb]].start in self._dashed
        return says and has_subject and (has_dash or self._sounds_direct(last, verb))

    def _sounds_direct(self, last: int, verb: int) -> bool:
        """Whether the sentence up to `last` may be what the `verb` after it quotes."""
        document, norms = self._document, self._norms
        start = document.sentences[document.sentence_of[last]].start
        start = max((at + 1 for at in range(start, last) if norms[at] in _STOPS), default=start)
        clauses = cut_at_pauses(document, range(start, last + 1))
        finite = [at for clause in clauses for at in clause if is_finite(document, at)]
        is_personal = self._is_personal(clauses)
        if not is_personal and any(
            mood_of(document, at) != INDICATIVE for at in (*finite[:1], *finite[-1:])
        ):
            return False
        if norms[last] in ("!", "?") or not clauses:
            return bool(clauses)
        # *Sich umwendend, sagte er: „…“* has its speech behind it.
        rest = range(verb, document.sentences[document.sentence_of[verb]].stop)
        mood = next(filter(None, (mood_of(document, at) for at in rest[1:])), None)
        leads_on = mood == FIRST_SUBJUNCTIVE or any(norms[at] in (":", OPENING) for at in rest)
        if leads_on and not is_personal:
            return False
        # A verb that comes first is an imperative, whatever its form.
        if finite in ([], [start]):
            return is_personal or (last - start < _LONGEST_CRY and not norms[last].endswith("nd"))
        is_narrated = is_past(document, finite[-1]) or not is_past(document, verb)
        # *Als ich kam, fragte sie* has a clause before the verb, not a speech.
        if all(is_subordinate(document, clause) for clause in clauses):
            return not is_narrated
        return is_personal or not is_narrated

    def _announces(self, colon: int) -> bool:
        """*Da sprach er zu ihr:*"""
        document = self._document
        start = document.sentences[document.sentence_of[colon]].start
        return colon not in self._taken and any(
            is_speech_verb(document, at, self._lexicon)
            or self._norms[colon - 1] in _IDIOMS.get(self._norms[at], ())
            for at in range(start, colon)
        )

    def _pieces(self, stretch: range) -> Iterator[_Piece]:
        norms, start, at = self._norms, stretch.start, stretch.start
        while at < stretch.stop:
            at += 1
            following = norms[at] if at < stretch.stop else "."
            is_stop = norms[at - 1] in _STOPS and (norms[at - 1] == ":" or not following.islower())
            if is_stop or at == stretch.stop or at in self._inquits:
                yield _Piece(range(start, at), self._tone(range(start, at)))
                start = at
                if at in self._inquits and at < stretch.stop:
                    at = self._end_of_inquit(range(at, stretch.stop))
                    yield _Piece(range(start, at), INQUIT)
                    start = at

    def _end_of_inquit(self, tokens: range) -> int:
        """It takes in *der Sohn des Wirts*, *sich erhebend* and *indem er aufstand*."""
        document, norms = self._document, self._norms
        stop = next((at + 1 for at in tokens if norms[at] in (*_STOPS, ";")), tokens.stop)
        cries: list[int] = []
        for clause in cut_at_pauses(document, range(tokens.start, stop))[1:]:
            verbs = [at for at in clause if is_finite(document, at)]
            has_participle = norms[clause[-1]].endswith("nd") and norms[clause[-1]] != "sind"
            is_present = verbs and not has_participle and not is_past(document, verbs[0])
            # A semicolon parts the inquit from the speech, whatever stands before it.
            if self._is_personal([clause]) or (is_present and norms[stop - 1] != ";"):
                return min(cries, default=clause.start)
            is_phrase = verbs or has_participle or determiner_kind(norms[clause.start])
            cries = [] if is_phrase or len(clause) > 2 else [*cries, clause.start]
        return min(cries) if cries and norms[stop - 1] in ("!", "?") else stop

    def _tone(self, tokens: range) -> str:
        document = self._document
        clauses = cut_at_pauses(document, tokens)
        verbs = [at for at in tokens if is_finite(document, at)]
        if self._is_personal(clauses):
            return SPOKEN
        if verbs and mood_of(document, verbs[0]) != INDICATIVE:
            return REPORTED
        is_lively = self._norms[tokens[-1]] in "!?"
        if verbs and (self._tells_in_present or is_past(document, verbs[0])):
            return UNCLEAR if is_lively else NARRATED
        return SPOKEN if verbs or is_lively else UNCLEAR

    def _is_personal(self, clauses: Sequence[range]) -> bool:
        """Whether they have *ich*, *du* or the polite *Sie*."""
        for at in (at for clause in clauses for at in clause):
            if not (pronoun := pronoun_of(self._norms[at])):
                continue
            if pronoun.person == 2 or (pronoun.person == 1 and not self._narrator_says_ich):
                return True
            if pronoun.family.startswith(("sie", "ih")) and is_capital_midway(self._document, at):
                return True
        return False

    def _spoken(
        self, pieces: Sequence[_Piece], has_lead: bool, is_talking: bool, is_custom: bool
    ) -> set[int]:
        """The numbers of the pieces that are speech: those beside an inquit, and what goes on."""
        spoken: set[int] = set()
        for number, piece in enumerate(pieces):
            previous = pieces[number - 1] if number else None
            if piece.tone == INQUIT:
                spoken.add(number - 1)
                spoken.update(self._reach(pieces, number - 1, -1) if is_custom else ())
                continue
            mark = self._norms[piece.tokens.start - 1]
            is_announced = mark == ":" and (
                self._announces(piece.tokens.start - 1) if previous else has_lead
            )
            if previous and previous.tone == INQUIT and not is_announced:
                begins = piece.tone == SPOKEN or (mark != "." and piece.tone == UNCLEAR)
                begins &= is_custom or mark != "."
            elif is_announced:
                begins = piece.tone != REPORTED and self._norms[piece.tokens.start].isalpha()
                begins &= piece.tone != NARRATED or self._norms[piece.tokens.start][0].isupper()
            else:
                begins = is_talking and not previous and piece.tone == SPOKEN
            if begins:
                spoken.add(number)
                spoken.update(self._reach(pieces, number, 1, is_custom))
        return {number for number in spoken if number >= 0 and pieces[number].tone != INQUIT}

    def _reach(
        self, pieces: Sequence[_Piece], start: int, step: int, is_custom: bool = True
    ) -> list[int]:
        """The pieces that a speech takes in from `start` on. It may tell of the past in between."""
        reached: list[int] = []
        pending: list[int] = []
        for number in range(start + step, len(pieces) if step > 0 else -1, step):
            piece = pieces[number]
            is_lead = self._norms[piece.tokens[-1]] == ":" and piece.tone == NARRATED
            if piece.tone == INQUIT or is_lead or len(pending) > _LONGEST_TALE:
                break
            if not is_custom and not self._is_personal([piece.tokens]):
                break
            pending.append(number)
            is_anchored = number + 1 < len(pieces) and pieces[number + 1].tone == INQUIT
            is_sure = self._is_personal([piece.tokens]) and not is_anchored
            if is_sure or (len(pending) == 1 and piece.tone != NARRATED):
                reached += pending
                pending = []
        return reached

    def _joined(self, pieces: Sequence[_Piece], spoken: set[int]) -> Iterator[Quote]:
        """A dash between two sentences parts two speeches, if the second has its own inquit."""
        for is_spoken, group in groupby(range(len(pieces)), spoken.__contains__):
            if not is_spoken:
                continue
            run = list(group)
            edges = [pieces[run[0]].tokens.start, pieces[run[-1]].tokens.stop]
            if run[0] and run[-1] + 1 < len(pieces) and pieces[run[-1] + 1].tone == INQUIT:
                starts = [pieces[number].tokens.start for number in run[1:]]
                dashes = [at for at in starts if self._norms[at] in _DASHES]
                if pieces[run[0] - 1].tone == INQUIT:
                    edges[1:1] = dashes[-1:] or starts[-1:]
            for start, stop in pairwise(edges):
                words = [at for at in range(start, stop) if self._norms[at][0].isalnum()]
                if words:
                    first = start if start in self._dashed else words[0]
                    yield Quote(first, self._last_word_before(stop))

    def _last_word_before(self, stop: int) -> int:
        last = stop - 1
        while last > 0 and self._norms[last] in (",", *_DASHES):
            last -= 1
        return last
