"""Where direct speech begins and ends: in quotation marks, and however else it is marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Quote
from hybridcoref.german.function_words import MASCULINE, is_endingless, pronoun_of, tagged_agreement
from hybridcoref.german.lexicon import Lexicon, word_keys
from hybridcoref.parsing.clauses import NOMINAL, is_finite, is_speech_verb
from hybridcoref.speech.turns import Turn, find_turns, find_voices
from hybridcoref.speech.unmarked import unmarked_speech
from hybridcoref.text.marks import CLOSING, OPENING, quote_ends

SENTENCE_ENDS = (".", "!", "?", "...", CLOSING, OPENING)
_CLAUSE_ENDS = (*SENTENCE_ENDS, ",", ":", ";", "und")
_REACH = 8  # tokens from a speech verb to its subject or addressee
_LONGEST_TERM, _LONGEST_CITATION = 3, 8  # tokens
_NAMING_VERBS = ("sein", "heißen", "nennen", "bedeuten")

_LONGEST_FORMULA, _LONGEST_LETTER = 10, 40  # tokens of a greeting, paragraphs of a letter


@dataclass(frozen=True)
class Speech:
    """A stretch of direct speech, with what the text itself says of its speaker.

    `label` is a play's heading or a letter's signature. Speeches with the same `voice` have one
    speaker, as a corpus has told.
    """

    quote: Quote
    label: range = range(0)
    turn: Turn | None = None
    voice: str | None = None

    @property
    def speaker(self) -> str | None:
        """What a play calls the speaker."""
        return self.turn.speaker if self.turn else None


# A document never changes, so its speech is found once, and kept for as long as it lives.
_QUOTES: WeakKeyDictionary[Document, Sequence[Quote]] = WeakKeyDictionary()
_SPEECH: WeakKeyDictionary[Document, dict[Lexicon, Sequence[Speech]]] = WeakKeyDictionary()


def find_quotes(document: Document) -> Sequence[Quote]:
    """Speech in quotation marks, nested quotes included, in text order. It needs no parse."""
    if document not in _QUOTES:
        _QUOTES[document] = [
            Quote(first, last)
            for first, last in quote_ends(document).items()
            if first < last and not _is_term(document, first, last)
        ]
    return _QUOTES[document]


def find_speech(document: Document, lexicon: Lexicon) -> Sequence[Speech]:
    """All direct speech of a parsed document, in text order.

    It stands in marks, in a play or a letter, after a dash, or beside a bare *sprach*.
    """
    by_lexicon = _SPEECH.setdefault(document, {})
    if lexicon not in by_lexicon:
        by_lexicon[lexicon] = _all_speech(document, lexicon)
    return by_lexicon[lexicon]


def innermost_quotes(document: Document, quotes: Sequence[Quote]) -> list[int | None]:
    """For each token, the number of the innermost quote around it."""
    numbers: list[int | None] = [None] * len(document.tokens)
    for number, quote in enumerate(quotes):
        numbers[quote.first : quote.last + 1] = [number] * (quote.last + 1 - quote.first)
    return numbers


def _is_term(document: Document, first: int, last: int) -> bool:
    """A title or name in marks is short, unpunctuated, and stands after a word: *das „Lamm“*."""
    if last - first - 1 > _LONGEST_TERM:
        return False
    inside = [token.norm for token in document.tokens[first + 1 : last]]
    before = document.tokens[first - 1].norm if first else ""
    return (
        all(word[0].isalnum() for word in inside)
        and any(word[0].isupper() for word in inside)
        and before.isalpha()
    )


def _is_cited(document: Document, quote: Quote, lexicon: Lexicon) -> bool:
    """A few words that are a part of the sentence around them: *er wollte sie „erziehen“*."""
    tokens, inside = document.tokens, range(quote.first + 1, quote.last)
    if len(inside) > _LONGEST_CITATION or not all(tokens[at].norm[0].isalnum() for at in inside):
        return False
    sentence = document.sentences[document.sentence_of[quote.first]]
    before = range(max(sentence.start, quote.first - _REACH), quote.first)
    after = range(quote.last + 1, min(quote.last + 3, len(tokens)))
    if any(is_speech_verb(document, at, lexicon) for at in (*before, *after)):
        return False
    if before:
        return tokens[before[-1]].norm.isalpha()
    return bool(after) and document.parse[after.start].lemma in _NAMING_VERBS


def _all_speech(document: Document, lexicon: Lexicon) -> list[Speech]:
    """Where two ways of marking meet, the surer one counts."""
    found = [Speech(quote) for quote in find_quotes(document)]
    taken = {at for speech in found for at in range(speech.quote.first, speech.quote.last + 1)}
    found = [speech for speech in found if not _is_cited(document, speech.quote, lexicon)]
    for find in (_in_plays, _in_letters):
        for speech in find(document, lexicon):
            first, last = speech.quote.first, speech.quote.last
            if first <= last and (speech.speaker or first not in taken):
                found.append(speech)
                taken.update(range(first, last + 1))
    found += map(Speech, unmarked_speech(document, lexicon, taken))
    voices = {at: turn.speaker for turn in find_voices(document) for at in turn.tokens}
    found = [replace(speech, voice=voices.get(speech.quote.first)) for speech in found]
    return sorted(found, key=lambda speech: (speech.quote.first, -speech.quote.last))


def words_after(document: Document, verb: int) -> range:
    """The tokens after a speech verb, up to the end of its clause."""
    reach = range(verb + 1, min(verb + 1 + _REACH, len(document.tokens)))
    ends = (at for at in reach if document.tokens[at].norm in _CLAUSE_ENDS)
    return range(reach.start, next(ends, reach.stop))


def subject_after_object(document: Document, verb: int, lexicon: Lexicon) -> int | None:
    """The noun of *unterbrach sie der Wirt*, where the parser takes *sie* for the subject.

    Only a masculine singular shows it: *der Mutter* is a dative, and *ihr Kind* may be an object.
    """
    tokens, parse, words = document.tokens, document.parse, words_after(document, verb)
    if not words or tokens[words.start].norm not in ("sie", "es"):
        return None
    # Whoever interrupts is named after the one who was speaking.
    if tokens[verb].norm.startswith(("unterbrach", "unterbricht")):
        named = next((at for at in words[1:5] if parse[at].upos in NOMINAL), words.start)
        between = range(words.start + 1, named)
        is_plain = all(parse[at].upos != "ADP" and tokens[at].norm != "den" for at in between)
        is_listed = lexicon["characters"].compound_head(word_keys(document, named))
        if is_plain and (is_listed or parse[named].upos == "PROPN" or named == words.start + 1):
            return named
    for at in words:
        word = tokens[at].norm
        if word in ("als", "wie"):
            break
        is_nominative = word in ("der", "dieser", "jener") or is_endingless(word)
        if not is_nominative or parse[at - 1].upos == "ADP":
            continue
        noun = next((i for i in range(at + 1, words.stop) if parse[i].upos != "ADJ"), None)
        if noun is None or parse[noun].upos not in NOMINAL:
            continue
        keys = word_keys(document, noun)
        # *Ihr* may be a dative itself: *sagte sie ihr Dank*.
        if word == "ihr" and not lexicon["characters"].compound_head(keys):
            continue
        if tagged_agreement(parse[noun]) == MASCULINE and not lexicon["women"].has(keys):
            return noun
    return None


def _in_plays(document: Document, _: Lexicon) -> Iterator[Speech]:
    for turn in find_turns(document):
        yield Speech(Quote(turn.heading.stop, turn.tokens[-1]), turn.heading, turn)


def _in_letters(document: Document, lexicon: Lexicon) -> Iterator[Speech]:
    """From a paragraph such as *Liebe Mutter!* to one such as *Dein Sohn Karl*."""
    tokens, greeting = document.tokens, None
    for number, paragraph in enumerate(document.paragraphs):
        if not 2 <= len(paragraph) <= _LONGEST_FORMULA:
            continue
        opening = tokens[paragraph.start].norm
        pronoun = pronoun_of(opening)
        if any(is_finite(document, index) for index in paragraph) or not opening.isalpha():
            continue
        if pronoun and pronoun.family in ("du", "euch", "ihr", "ihre"):
            if greeting is not None and 1 < number - greeting <= _LONGEST_LETTER:
                yield Speech(
                    Quote(document.paragraphs[greeting].start, paragraph[-1]), paragraph[1:]
                )
            greeting = None
        elif any(lexicon["greetings"].has(word_keys(document, at)) for at in paragraph[:2]):
            greeting = number
