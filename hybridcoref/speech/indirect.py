"""Indirect speech in the subjunctive, and who is reported: *Sie sagte, er komme nicht.*

It is found in the narration, after all else, and so changes no mention, link or direct speech.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from weakref import WeakKeyDictionary

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Quote, Resolution
from hybridcoref.german.lexicon import Lexicon, word_keys
from hybridcoref.parsing.clauses import (
    FIRST_SUBJUNCTIVE,
    INDICATIVE,
    NOMINAL,
    SECOND_SUBJUNCTIVE,
    cut_at_pauses,
    is_speech_verb,
    is_subordinate,
    mood_of,
    subject_of,
)
from hybridcoref.speech.quotes import find_speech, subject_after_object, words_after

# These have the subjunctive, and report nothing.
_NO_REPORT = re.compile(
    r"^(?:(?:und |gleichsam |wie |so )?als (?:ob|wenn)|damit|auf dass|sei es|Sei|Seien|Möge)\b"
    r"|\b(?:[Ee]s sei denn|sei Dank|[Ee]s lebe|dem auch sei|Gott (?:gebe|behüte|bewahre|möge))\b"
    r"|^Man (?:denke|stelle|nehme|beachte|vergleiche)\b|^sei$"
)
_SOURCE_NOUNS = ("Angaben", "Ansicht", "Auffassung", "Aussage", "Einschätzung", "Meinung", "Worten")
_LONGEST_LOOK_BACK = 4  # sentences


@dataclass(frozen=True)
class Report:
    """A stretch of indirect speech. `speaker` and `addressee` are the tokens that name them."""

    first: int
    last: int
    speaker: int | None = None
    addressee: int | None = None


@dataclass(frozen=True)
class _Clause:
    """`verb` is its first finite verb outside direct speech, and `mood` is that verb's."""

    tokens: range
    verb: int | None
    mood: str | None


Roles = tuple[int | None, int | None]

_REPORTS: WeakKeyDictionary[Document, dict[Lexicon, Sequence[Report]]] = WeakKeyDictionary()


def find_reports(document: Document, lexicon: Lexicon) -> Sequence[Report]:
    """The indirect speech of a parsed document, in text order."""
    by_lexicon = _REPORTS.setdefault(document, {})
    if lexicon not in by_lexicon:
        by_lexicon[lexicon] = _ReportFinder(document, lexicon).reports()
    return by_lexicon[lexicon]


def with_indirect_speech(result: Resolution, lexicon: Lexicon) -> Resolution:
    """The result with its indirect speech among the quotes, each given to one of its entities."""
    widest_first = sorted(result.mentions, key=lambda mention: mention.first - mention.last)
    entity_at: dict[int | None, int] = {
        at: result.entity_of[mention].id for mention in widest_first for at in mention.indices
    }
    quotes = list(result.quotes)
    for report in find_reports(result.document, lexicon):
        speaker, addressee = entity_at.get(report.speaker), entity_at.get(report.addressee)
        addressee = None if addressee == speaker else addressee
        quotes.append(Quote(report.first, report.last, speaker, addressee, indirect=True))
    return replace(result, quotes=sorted(quotes, key=lambda quote: (quote.first, -quote.last)))


class _ReportFinder:
    def __init__(self, document: Document, lexicon: Lexicon) -> None:
        self._document, self._lexicon = document, lexicon
        self._norms = [token.norm for token in document.tokens]
        quotes = [speech.quote for speech in find_speech(document, lexicon)]
        self._spoken = {at for quote in quotes for at in range(quote.first, quote.last + 1)}
        self._found: list[Report] = []

    def reports(self) -> list[Report]:
        for sentence in self._document.sentences:
            clauses = self._clauses(sentence)
            for start, stop in self._subjunctive_runs(clauses):
                before, run, after = clauses[:start], clauses[start:stop], clauses[stop:]
                if (roles := self._roles(before, run, after)) is not None:
                    if self._is_interrupted(before):
                        self._add(before[0].tokens.start, before[0].tokens[-1], roles)
                    self._add(run[0].tokens.start, run[-1].tokens[-1], roles)
        return self._found

    def _clauses(self, sentence: range) -> list[_Clause]:
        """Without the direct speech at the sentence's ends, unless its own words lead into it."""
        document, clauses = self._document, []
        for tokens in cut_at_pauses(document, sentence, self._spoken):
            narrated = [at for at in tokens if at not in self._spoken]
            verb = next((at for at in narrated if mood_of(document, at)), None)
            mood = None if verb is None else mood_of(document, verb)
            is_phrase = verb is None and self._norms[tokens.start] in ("so", "wie", "heißt")
            if not narrated or is_phrase or (mood != INDICATIVE and self._is_no_report(tokens)):
                mood = INDICATIVE
            # A quote that goes on in another sentence cannot lie within the report.
            if narrated and sentence.start - 1 in self._spoken and tokens.start == sentence.start:
                tokens = range(narrated[0], tokens.stop)
            if narrated and sentence.stop in self._spoken and tokens.stop == sentence.stop:
                tokens = range(tokens.start, narrated[-1] + 1)
            clauses.append(_Clause(tokens, verb, mood))
        return clauses

    def _is_interrupted(self, before: Sequence[_Clause]) -> bool:
        """Whether these are *Der Plan, sagte sie*, of which the first part is reported too."""
        return len(before) == 2 and not before[0].mood and before[1].verb == before[1].tokens.start

    def _is_no_report(self, clause: range) -> bool:
        words = self._norms[clause.start : clause.stop]
        # *Als käme er* compares.
        compares = any(
            word.lower() == "als" and mood_of(self._document, at)
            for word, at in zip(words[:2], clause[1:], strict=False)
        )
        return compares or bool(_NO_REPORT.search(" ".join(words)))

    def _subjunctive_runs(self, clauses: Sequence[_Clause]) -> Iterator[tuple[int, int]]:
        """Verbless phrases belong to a run, and so does an indicative clause that it encloses."""

        def is_enclosed(at: int) -> bool:
            if not 0 < at < len(clauses) - 1 or not is_subordinate(
                self._document, clauses[at].tokens
            ):
                return False
            before, after = clauses[at - 1], clauses[at + 1]
            is_inside = before.mood != INDICATIVE and after.mood not in (INDICATIVE, None)
            return is_inside and self._reporting_verb([clauses[at]]) is None

        def may_report(at: int) -> bool:
            return clauses[at].mood != INDICATIVE or is_enclosed(at)

        for is_run, group in groupby(range(len(clauses)), key=may_report):
            places = list(group)
            if is_run and any(clauses[at].mood for at in places):
                yield places[0], places[-1] + 1

    def _roles(
        self, before: Sequence[_Clause], run: Sequence[_Clause], after: Sequence[_Clause]
    ) -> Roles | None:
        """Speaker and addressee; None if the subjunctive reports nothing.

        The first subjunctive is a sign of its own. The second needs a verb of saying, or a report
        to go on from, since it also says what merely might be.
        """
        is_sure = any(clause.mood == FIRST_SUBJUNCTIVE for clause in run)
        narrated = [clause for clause in before if clause.mood == INDICATIVE]
        verb_before = self._reporting_verb(narrated if is_sure else self._last_main(narrated))
        if verb_before is not None:
            return self._of_verb(verb_before)
        if after and (roles := self._in_inquit(after[0], is_sure and not narrated)):
            return roles
        if (source := self._source_in(run)) is not None and (is_sure or self._is_plural(run)):
            return source, None
        first = run[0].tokens.start
        if self._found and self._goes_on(first) and (is_sure or self._is_plural(run)):
            if not narrated or self._found[-1].last >= before[0].tokens.start:
                return self._found[-1].speaker, self._found[-1].addressee
        if not is_sure:
            return None
        if narrated:
            return self._actor(narrated), None
        return self._actor_before(self._document.sentence_of[first]), None

    def _last_main(self, clauses: Sequence[_Clause]) -> Sequence[_Clause]:
        """The last main clause, with the subordinate ones after it."""
        main = [
            at for at, each in enumerate(clauses) if not is_subordinate(self._document, each.tokens)
        ]
        return clauses[max(main, default=0) :]

    def _reporting_verb(self, clauses: Sequence[_Clause]) -> int | None:
        tokens = (at for clause in reversed(clauses) for at in reversed(clause.tokens))
        return next((at for at in tokens if at not in self._spoken and self._reports(at)), None)

    def _reports(self, at: int) -> bool:
        document, lexicon = self._document, self._lexicon
        return document.parse[at].upos == "VERB" and (
            is_speech_verb(document, at, lexicon)
            or lexicon["reporting-verbs"].has(word_keys(document, at))
        )

    def _in_inquit(self, clause: _Clause, takes_any_verb: bool) -> Roles | None:
        """*…, sagte sie*, *…, so die Ministerin* or *…, wie ein Sprecher mitteilte*."""
        opening = self._norms[clause.tokens.start]
        if clause.verb is None:
            return (self._first_noun(clause.tokens), None) if opening == "so" else None
        if clause.verb != clause.tokens.start and opening not in ("so", "wie"):
            return None
        verb = self._reporting_verb([clause])
        if verb is None and not (takes_any_verb and clause.verb == clause.tokens.start):
            return None
        return self._of_verb(clause.verb if verb is None else verb)

    def _of_verb(self, verb: int) -> Roles:
        document = self._document
        if (subject := subject_after_object(document, verb, self._lexicon)) is not None:
            return subject, verb + 1
        subject = subject_of(document, verb)
        if any(document.parse[at].deprel == "aux:pass" for at in document.children(verb, "aux")):
            return None, subject
        # The parser often misses the subject of an inquit.
        following = words_after(document, verb)
        if following and self._norms[verb - 1] == "," and subject not in following:
            noun = self._first_noun(following[:3])
            if noun is not None and (
                subject is None
                or self._norms[noun] in ("er", "sie")
                or document.parse[noun].relation == "nsubj"
            ):
                subject = noun
        for child in document.children(verb, "obj", "iobj", "obl"):
            markers = {self._norms[at] for at in document.children(child, "case")}
            if markers <= {"zu", "zum", "zur", "gegenüber"} and child != subject:
                return subject, child
        return subject, None

    def _source_in(self, run: Sequence[_Clause]) -> int | None:
        """*Laut Neumann*, *der Polizei zufolge* or *nach Angaben des Sprechers*."""
        for clause in run:
            for at in clause.tokens:
                norm, rest = self._norms[at], range(at + 1, min(at + 5, clause.tokens.stop))
                if norm.lower() == "laut" and self._document.parse[at].upos == "ADP":
                    return self._first_noun(rest)
                if norm in _SOURCE_NOUNS and "nach" in map(str.lower, self._norms[at - 2 : at]):
                    return self._first_noun(rest)
                if norm == "zufolge" and at > clause.tokens.start:
                    return at - 1
        return None

    def _first_noun(self, tokens: range) -> int | None:
        parse = self._document.parse
        return next((at for at in tokens if parse[at].upos in (*NOMINAL, "PRON")), None)

    def _is_plural(self, run: Sequence[_Clause]) -> bool:
        """*Sie hätten* stands in for the first subjunctive, which would look indicative."""
        verbs = (clause.verb for clause in run if clause.mood == SECOND_SUBJUNCTIVE)
        return any(verb is not None and self._norms[verb].endswith("n") for verb in verbs)

    def _goes_on(self, first: int) -> bool:
        sentence_of = self._document.sentence_of
        return sentence_of[first] - sentence_of[self._found[-1].last] <= 1

    def _actor(self, clauses: Sequence[_Clause]) -> int | None:
        """The subject of the last main clause."""
        main = self._last_main([clause for clause in clauses if clause.verb is not None])
        verb = main[0].verb if main else None
        return None if verb is None else self._of_verb(verb)[0]

    def _actor_before(self, number: int) -> int | None:
        """*Neumann lehnte den Plan ab. Er sei zu teuer.*"""
        for sentence in reversed(
            self._document.sentences[max(0, number - _LONGEST_LOOK_BACK) : number]
        ):
            narrated = [each for each in self._clauses(sentence) if each.mood == INDICATIVE]
            if (verb := self._reporting_verb(narrated)) is not None:
                return self._of_verb(verb)[0]
            if (
                narrated
                and narrated[-1].verb is None
                and (roles := self._in_inquit(narrated[-1], False))
            ):
                return roles[0]
            if (actor := self._actor(narrated)) is not None:
                return actor
        return None

    def _add(self, first: int, last: int, roles: Roles) -> None:
        """Sentences that follow each other with one speaker are one report."""
        paragraph_of = self._document.paragraph_of
        # A quote is known by its first token, so no two may begin together.
        while first in self._spoken:
            first += 1
        if first > last:
            return
        if self._found:
            latest = self._found[-1]
            is_next = first == latest.last + 2 and paragraph_of[first] == paragraph_of[latest.last]
            if is_next and (latest.speaker, latest.addressee) == roles:
                first = self._found.pop().first
        self._found.append(Report(first, last, *roles))
