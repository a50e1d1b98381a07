"""The table of all formats. A new format is a class here, and an entry in `_TABLE` at the end.

The command line imports this module for its help. So a format imports its reader and its writer
only when they are called.
"""

from __future__ import annotations

import codecs
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from hybridcoref.core.choices import CAST_SUFFIX, NetworkOptions
from hybridcoref.core.errors import HybridcorefError, InputError

if TYPE_CHECKING:
    from hybridcoref.core.resolution import Resolution
    from hybridcoref.export.spreadsheets import Table
    from hybridcoref.formats.input_file import InputFile

_COMMENT_LINE = r"(?:\s*+#[^\r\n]*+[\r\n])"


class Layer(Flag):
    """What a labelled document may have besides its words and chains."""

    NOTHING = 0
    QUOTES = auto()
    QUOTE_ENDS = auto()
    INDIRECT = auto()
    NAMES = auto()
    GENDERS = auto()
    HEADS = auto()
    LINKS = auto()
    PROVENANCE = auto()
    PARSE = auto()
    TURNS = auto()
    DIRECTIONS = auto()
    HEADINGS = auto()
    SKIPPED = auto()
    PARAGRAPHS = auto()
    TOKENS = auto()
    SPACING = auto()
    LINE_BREAKS = auto()


_LOST_OUTSIDE_JSON = Layer.LINKS | Layer.PROVENANCE | Layer.INDIRECT
_LOST_IN_TOKEN_FILES = (
    _LOST_OUTSIDE_JSON
    | (Layer.NAMES | Layer.GENDERS)
    | (Layer.DIRECTIONS | Layer.HEADINGS | Layer.SKIPPED | Layer.LINE_BREAKS)
)
_LOST_IN_BARE_CHAINS = (
    _LOST_IN_TOKEN_FILES | Layer.QUOTES | Layer.HEADS | Layer.PARAGRAPHS | Layer.SPACING
)


@dataclass(frozen=True)
class Style:
    """The options of `render`. Each format takes those that concern it."""

    colour: bool
    network: NetworkOptions
    min_confidence: float | None = None


class Format:
    """A format is an `InputFormat`, an `OutputFormat`, or both."""

    name: str


class InputFormat(Format, ABC):
    """A file is recognised by its bytes, or else by its text, or else by its suffix."""

    input_suffixes: tuple[str, ...] = ()

    def recognises_bytes(self, file: InputFile) -> bool:
        return False

    def recognises_text(self, text: str) -> bool:
        return False

    @abstractmethod
    def read(self, file: InputFile) -> list[Resolution]:
        """The file's documents, each with the labels that it has."""


class OutputFormat(Format, ABC):
    """Files written in it end in `suffix`. `-o` chooses it by that, or by `other_suffixes`."""

    suffix: str
    other_suffixes: tuple[str, ...] = ()
    # Many inputs make one table, keyed by document.
    is_table = False
    # Several outputs, printed one after another, are still one valid file.
    is_appendable = False
    # What stands between them.
    separator = b""
    holds_one_document = False
    # Control characters of the user's text: the writer masks them itself, or they are masked in a
    # pipe too, since it goes on to a pager. Else a pipe gets the exact data.
    masks_controls = is_prose = False
    is_binary = False
    # The options of a network concern it.
    is_network = False
    # Later steps take its tokens as given, so makeshift ones must not get into it.
    needs_tokens = False
    # `convert` parses a document that has no trees.
    needs_parse = False
    # `convert` takes a file's own lines away, so that the writer does not hand them back: those of
    # another format, and those that lack the new trees.
    drops_other_source = drops_unparsed_source = False
    # What `convert` warns of. None for a view on a result, which nobody expects to hold all of it.
    loses: Layer | None = None

    @abstractmethod
    def write(self, results: Sequence[Resolution], style: Style) -> str:
        """One output for all the results."""

    def write_bytes(self, results: Sequence[Resolution], style: Style) -> bytes:
        return self.write(results, style).encode(errors="replace")

    def check_joinable(self, files: Sequence[Path]) -> None:
        """Refuse, before the work, several inputs whose results cannot be printed as one."""
        if self.holds_one_document:
            raise HybridcorefError(self.needs_a_folder)

    @property
    def stem(self) -> str:
        """What an output for all inputs is called, if the user names only its folder."""
        return self.name

    @property
    def needs_a_folder(self) -> str:
        return (
            f"{self.name} holds one document, and there are several; give a folder, as in -o out/"
        )


class Text(InputFormat, OutputFormat):
    """Plain text is what no other format recognises. It is written with its chains marked."""

    name, suffix = "text", ".txt"
    is_appendable = masks_controls = True
    separator = b"\n"

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.core.resolution import Resolution
        from hybridcoref.formats.plain import read_plain

        return [Resolution(read_plain(file.text, str(file.path), file.stem))]

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.export.marked_text import write_text

        return write_text(results, style.colour)


class Json(InputFormat, OutputFormat):
    name, suffix = "json", ".json"
    input_suffixes = (".json", ".jsonl", ".jsonlines")
    is_appendable = True
    loses = Layer.NOTHING

    def recognises_text(self, text: str) -> bool:
        return bool(re.match(r'\s*+(?:\[\s*+)?\{\s*"', text))

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.result_json import read_json

        return read_json(file.text, str(file.path), file.stem, file.unusable)

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.characters.roster import member_ids
        from hybridcoref.formats.result_json import write_json

        return write_json(results, member_ids)


class Jsonlines(Json):
    """It shares the JSON reader, which tells a result from a jsonlines document by its keys."""

    name, suffix = "jsonlines", ".jsonlines"
    other_suffixes = (".jsonl",)
    needs_tokens = True
    loses = _LOST_IN_BARE_CHAINS | Layer.PARSE

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.formats.jsonlines import write_jsonlines

        return write_jsonlines(results)


class Html(InputFormat, OutputFormat):
    """Any page is read for its text, and what is written is the reading page."""

    name, suffix = "html", ".html"
    other_suffixes = (".htm",)
    input_suffixes = (".html", ".htm", ".xhtml")

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.books import read_html

        return read_html(file.text, str(file.path), file.stem)

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.export.reading_page import write_html

        return write_html(results)


class Conllu(InputFormat, OutputFormat):
    name, suffix = "conllu", ".conllu"
    input_suffixes = (".conllu",)
    needs_tokens = drops_other_source = drops_unparsed_source = True
    loses = _LOST_IN_TOKEN_FILES | Layer.QUOTE_ENDS

    def recognises_text(self, text: str) -> bool:
        comment = r"\s*#\s*(?:newdoc|sent_id|global\.)"
        first_word = rf"{_COMMENT_LINE}*+\s*1(?:-\d+)?(?:\t[^\t\r\n]*){{9}}[\r\n]"
        return bool(re.match(f"{comment}|{first_word}", text)) and not Conll().recognises_text(text)

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.conllu import read_conllu

        return read_conllu(file.text, str(file.path), file.stem, file.unusable)

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.characters.roster import roster_of
        from hybridcoref.formats.conllu import write_conllu

        return write_conllu(results, lambda result: {each.entity.id for each in roster_of(result)})


class Conll(InputFormat, OutputFormat):
    name, suffix = "conll", ".conll"
    input_suffixes = ("conll", ".semeval")  # without its dot, for `.gold_conll` and the like
    is_appendable = needs_tokens = True
    drops_other_source = True  # or it would be written in SemEval's columns
    loses = _LOST_IN_BARE_CHAINS | Layer.PARSE

    def recognises_text(self, text: str) -> bool:
        if re.match(rf"{_COMMENT_LINE}*?\s*#\s*begin document", text):
            return True
        if not re.match(rf"{_COMMENT_LINE}*+\s*1\t", text) or "Entity=" in text:
            return False
        # CorZu's columns are ten, like those of CoNLL-U, but the last holds brackets or a dash.
        row = r"^\d+(?:\t[^\t\n]*){8,}\t(?:-|[(|]*+\d[\d()|]*+)\s*?$"
        return bool(re.search(row, text, re.MULTILINE))

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.conll import read_conll

        # Published files have mentions that never close. Only a strict reading stops at them.
        unusable = [] if file.unusable is None and not file.strict else file.unusable
        return read_conll(file.text, str(file.path), file.stem, unusable)

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.formats.conll import write_conll

        return write_conll(results)


class Semeval(Conll):
    name, suffix = "semeval", ".semeval"
    drops_other_source = False
    loses = _LOST_IN_BARE_CHAINS | Layer.TURNS

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.formats.conll import write_semeval

        return write_semeval(results)


class Tei(InputFormat, OutputFormat):
    name, suffix = "tei", ".xml"
    other_suffixes = (".tei",)
    loses = (
        _LOST_OUTSIDE_JSON
        | (Layer.QUOTES | Layer.HEADS | Layer.PARSE | Layer.TOKENS)
        | (Layer.TURNS | Layer.DIRECTIONS | Layer.SKIPPED)
    )

    def recognises_bytes(self, file: InputFile) -> bool:
        return file.xml_root in ("TEI", "TEI.2", "teiCorpus")

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.tei_reader import read_tei

        return read_tei(file.data, str(file.path), file.stem, file.unusable)

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.characters.roster import with_labels
        from hybridcoref.formats.tei_writer import write_tei_text

        return write_tei_text([with_labels(result) for result in results])

    def write_bytes(self, results: Sequence[Resolution], style: Style) -> bytes:
        """A user's own file keeps its encoding."""
        from hybridcoref.characters.roster import with_labels
        from hybridcoref.formats.tei_writer import write_tei

        output = write_tei([with_labels(result) for result in results])
        return output if isinstance(output, bytes) else output.encode(errors="replace")

    def check_joinable(self, files: Sequence[Path]) -> None:
        from hybridcoref.formats.tei_writer import NEEDS_ITS_OWN_OUTPUT

        if edition := next(filter(self._is_edition, files), None):
            raise InputError(edition, NEEDS_ITS_OWN_OUTPUT)

    def _is_edition(self, path: Path) -> bool:
        """A pipe is not looked into, and a file that cannot be read is named when it is read."""
        from hybridcoref.formats.input_file import InputFile, read_data

        with suppress(InputError):
            return path.is_file() and self.recognises_bytes(InputFile(path, read_data(path)))
        return False


class Xmi(InputFormat, OutputFormat):
    name, suffix = "xmi", ".xmi"
    holds_one_document = True
    loses = _LOST_OUTSIDE_JSON | Layer.HEADS | Layer.PARSE

    def recognises_bytes(self, file: InputFile) -> bool:
        return file.xml_root == "XMI"

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.xmi_reader import read_xmi

        return read_xmi(file.data, str(file.path), file.stem, file.unusable)

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.characters.roster import with_labels
        from hybridcoref.formats.xmi_writer import write_xmi

        return write_xmi([with_labels(result) for result in results])


class Book(InputFormat):
    """EPUB and Word, which are ZIP archives."""

    name = "book"

    def recognises_bytes(self, file: InputFile) -> bool:
        return file.data.startswith(b"PK\x03\x04")

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.books import read_book

        return read_book(file.data, str(file.path), file.stem)


class Redewiedergabe(InputFormat):
    name = "redewiedergabe"

    def recognises_text(self, text: str) -> bool:
        return bool(re.match(r"\s*tok\t(?:[^\r\n]*\t)?sentstart\s", text))

    def read(self, file: InputFile) -> list[Resolution]:
        from hybridcoref.formats.corpus_files import read_redewiedergabe

        return read_redewiedergabe(file.text, str(file.path), file.stem, file.unusable)


class Spreadsheet(OutputFormat):
    """A table, which is written as CSV, and is a data frame in Python."""

    is_table = True

    @abstractmethod
    def table(self, results: Sequence[Resolution], style: Style) -> Table:
        """The rows of all the results."""

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        return self.table(results, style).as_csv()

    def check_joinable(self, files: Sequence[Path]) -> None:
        from hybridcoref.formats.input_file import stem_of

        counts = Counter(map(stem_of, files))
        for file in files:
            if counts[stem := stem_of(file)] > 1:
                raise InputError(file, f"several inputs would be the document {stem} in the table")

    def write_bytes(self, results: Sequence[Resolution], style: Style) -> bytes:
        """Excel reads a table as UTF-8 only if it has a byte order mark."""
        return codecs.BOM_UTF8 + super().write_bytes(results, style)


class Characters(Spreadsheet):
    name, suffix = "characters", ".csv"

    def table(self, results: Sequence[Resolution], style: Style) -> Table:
        from hybridcoref.export.spreadsheets import characters_table

        return characters_table(results)


class Csv(Characters):
    name = "csv"

    @property
    def stem(self) -> str:
        return Characters.name


class Mentions(Spreadsheet):
    name, suffix = "mentions", ".mentions.csv"

    def table(self, results: Sequence[Resolution], style: Style) -> Table:
        from hybridcoref.export.spreadsheets import mentions_table

        return mentions_table(results)


class Quotes(Spreadsheet):
    name, suffix = "quotes", ".quotes.csv"

    def table(self, results: Sequence[Resolution], style: Style) -> Table:
        from hybridcoref.export.spreadsheets import quotes_table

        return quotes_table(results)


class Conversations(Spreadsheet):
    name, suffix = "conversations", ".conversations.csv"

    def table(self, results: Sequence[Resolution], style: Style) -> Table:
        from hybridcoref.export.spreadsheets import conversations_table

        return conversations_table(results)


class Profiles(Spreadsheet):
    name, suffix = "profiles", ".profiles.csv"
    needs_parse = True

    def table(self, results: Sequence[Resolution], style: Style) -> Table:
        from hybridcoref.export.spreadsheets import profiles_table

        return profiles_table(results)


class Centralities(Spreadsheet):
    name, suffix = "centralities", ".centralities.csv"
    is_network = True

    def table(self, results: Sequence[Resolution], style: Style) -> Table:
        from hybridcoref.export.spreadsheets import centralities_table

        return centralities_table(results, style.network)


class Gexf(OutputFormat):
    name, suffix = "gexf", ".gexf"
    is_network = True

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.export.graphs import write_gexf

        return write_gexf(results, style.network)


class Graphml(OutputFormat):
    name, suffix = "graphml", ".graphml"
    is_network = True

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.export.graphs import write_graphml

        return write_graphml(results, style.network)


class NetworkFigure(OutputFormat):
    holds_one_document = is_network = True

    def __init__(self, name: str, is_binary: bool) -> None:
        self.name, self.suffix, self.is_binary = name, f".{name}", is_binary

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        if self.is_binary:
            raise HybridcorefError(f"{self.name} is no text; call render_bytes")
        return self.write_bytes(results, style).decode()

    def write_bytes(self, results: Sequence[Resolution], style: Style) -> bytes:
        from hybridcoref.export.network_figure import draw_network

        if not results:
            raise HybridcorefError("a figure needs a result, and there is none")
        return draw_network(results[0], style.network, self.name)


class Resolved(OutputFormat):
    name, suffix = "resolved", ".resolved.txt"
    is_appendable = is_prose = True

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.characters.resolved_text import write_resolved

        return write_resolved(results, style.min_confidence)


class Cast(OutputFormat):
    name, suffix = "cast", CAST_SUFFIX
    other_suffixes = (".yaml", ".yml")

    def write(self, results: Sequence[Resolution], style: Style) -> str:
        from hybridcoref.characters.draft import draft_cast

        return draft_cast(results)


# In the order of `--help`. Of formats that recognise the same file or suffix, the first has it.
_TABLE: tuple[Format, ...] = (
    Text(),
    Json(),
    Html(),
    Conllu(),
    Conll(),
    Semeval(),
    Jsonlines(),
    Tei(),
    Xmi(),
    Book(),
    Redewiedergabe(),
    Characters(),
    Csv(),
    Mentions(),
    Quotes(),
    Conversations(),
    Profiles(),
    Centralities(),
    Gexf(),
    Graphml(),
    NetworkFigure("svg", is_binary=False),
    NetworkFigure("pdf", is_binary=True),
    NetworkFigure("png", is_binary=True),
    Resolved(),
    Cast(),
)
DEFAULT_FORMAT = Text.name
INPUT_FORMATS = {format.name: format for format in _TABLE if isinstance(format, InputFormat)}
OUTPUT_FORMATS = {format.name: format for format in _TABLE if isinstance(format, OutputFormat)}


def format_of(path: PurePath, is_folder: bool = False) -> str:
    """The format that an output's name asks for, or else readable text."""
    for suffix in ("".join(path.suffixes[-2:]).lower(), path.suffix.lower()):
        for format in OUTPUT_FORMATS.values():
            if suffix in (format.suffix, *format.other_suffixes):
                return format.name
    if is_folder or not path.suffix:
        return DEFAULT_FORMAT
    suffixes = ", ".join(dict.fromkeys(format.suffix for format in OUTPUT_FORMATS.values()))
    raise InputError(path, f"the suffix names no format; give --format, or use {suffixes}")
