"""Files and folders in any format that we read, recognised by content and name."""

import re
from collections.abc import Iterable
from pathlib import Path

from hybridcoref.core.choices import FORMATS
from hybridcoref.core.document import Document
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.conll_reader import read_conll
from hybridcoref.formats.conllu_reader import read_conllu
from hybridcoref.formats.decoding import read_text

_CASTS = (FORMATS["cast"], ".cast.yml")
_CONLL = re.compile(r"(?:\s*#[^\r\n]*[\r\n])*?\s*#\s*begin document")
_CONLLU = re.compile(
    r"\s*#\s*(?:newdoc|sent_id|global\.)|(?:\s*#[^\r\n]*[\r\n])*\s*1(?:-\d+)?(?:\t[^\t\r\n]*){9}[\r\n]"
)
_MARKUP = re.compile(r"\s*(?:<\?xml|<TEI|<!DOCTYPE|<html|\{\s*\"|\{\\rtf|%PDF)", re.IGNORECASE)


def stem_of(path: Path) -> str:
    """`tale` for `tale.conllu.gz`."""
    return Path(path.name.removesuffix(".gz")).stem


def cast_beside(path: Path) -> Path | None:
    """`tale.cast.yaml` for `tale.txt`, if there is one."""
    files = (path.parent / (stem_of(path) + suffix) for suffix in _CASTS)
    return next(filter(Path.is_file, files), None)


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """Each file as it is, and for a folder the visible files directly in it, casts aside."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [file for file in sorted(path.iterdir()) if file.is_file() and file.name[0] != "."]
        found = [file for file in found if not file.name.endswith(_CASTS)]
        if not found:
            raise InputError(path, "there is no file directly in this folder")
        files += found
    return files


def read_file(path: Path, unusable: list[str] | None = None) -> list[Resolution]:
    """The documents of a file, each with the labels that it has. Plain text has none."""
    return read_content(read_text(path), path, unusable)


def read_content(content: str, path: Path, unusable: list[str] | None = None) -> list[Resolution]:
    suffix = Path(path.name.removesuffix(".gz")).suffix.lower()
    if _CONLL.match(content):
        reader = read_conll
    elif _CONLLU.match(content) or suffix == ".conllu":
        reader = read_conllu
    elif suffix.endswith("conll"):
        reader = read_conll
    elif _MARKUP.match(content):
        raise InputError(path, "this is markup; give plain text, CoNLL-U or CoNLL-2012")
    else:
        return [Resolution(Document(stem_of(path), content))]
    return reader(content, str(path), stem_of(path), unusable)


def read_labelled(path: Path, unusable: list[str] | None = None) -> list[Resolution]:
    """The documents of a file or folder that must be in a format with labels.

    Broken labels are errors, unless there is a list to note them in as `unusable`.
    """
    documents = []
    for file in expand_folders([path]):
        for labels in read_file(file, unusable):
            if labels.document.text.strip() and not labels.document.tokens:
                cause = "plain text has no labelled mentions; give CoNLL-U or CoNLL-2012"
                raise InputError(file, cause)
            documents.append(labels)
    return documents
