"""Writes CoNLL-U in the CorefUD 1.x notation. A CoNLL-U input gets its own lines back."""

import re
from collections import Counter
from collections.abc import Iterable

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.brackets import Bracket, brackets_by_token
from hybridcoref.formats.conllu_reader import ConlluSource
from hybridcoref.german.spelling import on_one_line

_DECLARATION = "# global.Entity = eid-etype-head-other"
# The last two point at the ids of the input's entities, which are gone.
_OLD_LABELS = ("Entity=", "Speaker=", "Addressee=", "Bridge=", "SplitAnte=")


def write_conllu(resolutions: Iterable[Resolution]) -> str:
    lines: list[str] = []
    used_ids = 0  # CorefUD wants an id to be unique in the whole file
    names: Counter[str] = Counter()
    for resolution in resolutions:
        if resolution.document.tokens:
            lines += _labelled_lines(resolution, used_ids, _unique_name(resolution.document, names))
            used_ids += len(resolution.entities)
    return "".join(f"{line}\n" for line in lines)


def _labelled_lines(resolution: Resolution, used_ids: int, name: str) -> list[str]:
    document = resolution.document
    source = (
        document.source if isinstance(document.source, ConlluSource) else _source(document, name)
    )
    labels: dict[int, dict[str, str]] = {}
    for token, brackets in brackets_by_token(resolution).items():
        first_line, last_line = source.word_lines[token]
        for bracket in brackets:
            label = f"e{used_ids + bracket.entity}"
            label += "[{}/{}]".format(*bracket.part) if bracket.part[1] > 1 else ""
            opening = f"({label}-person-{_head_position(bracket, source)}"
            # A mention of one multi-word token opens at its first word and closes at its last.
            marks = [(first_line, opening)] if bracket.opens else []
            if bracket.closes:
                is_one_word = bracket.opens and first_line == last_line
                marks.append((last_line, ")" if is_one_word else f"{label})"))
            for line, mark in marks:
                misc = labels.setdefault(line, {})
                misc["Entity"] = misc.get("Entity", "") + mark
    for quote in resolution.quotes:
        misc = labels.setdefault(source.word_lines[quote.first][0], {})
        misc["Speaker"] = f"e{used_ids + quote.speaker}" if quote.speaker else "unknown"
        if quote.addressee:
            misc["Addressee"] = f"e{used_ids + quote.addressee}"
    lines = [_relabelled(line, labels.get(at, {})) for at, line in enumerate(source.lines)]
    return _with_header(lines, name)


def _head_position(bracket: Bracket, source: ConlluSource) -> int:
    mention = bracket.mention
    before = (source.word_lines[index] for index in mention.indices if index < mention.head)
    return 1 + sum(last - first + 1 for first, last in before)


def _relabelled(line: str, labels: dict[str, str]) -> str:
    if not line or line.startswith("#"):
        return line
    columns, _, misc = line.rpartition("\t")
    kept = [item for item in misc.split("|") if item != "_" and not item.startswith(_OLD_LABELS)]
    new = [f"{key}={value}" for key, value in sorted(labels.items())]
    return f"{columns}\t{'|'.join(new + kept) or '_'}"


def _with_header(lines: list[str], name: str) -> list[str]:
    lines = [line for line in lines if not re.match(r"#\s*global\.Entity", line)]
    start = next((at for at, line in enumerate(lines) if re.match(r"#\s*newdoc\b", line)), None)
    if start is None:
        return [f"# newdoc id = {name}", _DECLARATION, *lines]
    return [*lines[: start + 1], _DECLARATION, *lines[start + 1 :]]


def _unique_name(document: Document, names: Counter[str]) -> str:
    """The parts of one CoNLL-2012 document share a name, but sentence ids must differ."""
    name = "_".join(document.name.split())
    names[name] += 1
    return name if names[name] == 1 else f"{name}_{names[name]}"


def _source(document: Document, name: str) -> ConlluSource:
    """The lines that the document would have had as CoNLL-U, with its parse."""
    source, tokens = ConlluSource(), document.tokens
    paragraph_starts = {paragraph.start for paragraph in document.paragraphs}
    for number, sentence in enumerate(document.sentences, start=1):
        forms = [on_one_line(tokens[index].text) for index in sentence]
        clings = [
            at + 1 < len(tokens) and tokens[at].end == tokens[at + 1].start for at in sentence
        ]
        text = "".join(form + " " * (not tight) for form, tight in zip(forms, clings, strict=True))
        source.lines += ["# newpar"] * (sentence.start in paragraph_starts)
        source.lines += [
            f"# sent_id = {name}-{number}",
            f"# text = {text.rstrip()}",
        ]
        for index, form, tight in zip(sentence, forms, clings, strict=True):
            columns = [str(index - sentence.start + 1), form, *_analysis(document, index, sentence)]
            source.word_lines.append((len(source.lines), len(source.lines)))
            source.lines.append("\t".join([*columns, "_", "SpaceAfter=No" if tight else "_"]))
        source.lines.append("")
    return source


def _analysis(document: Document, index: int, sentence: range) -> list[str]:
    if not document.parse:
        return ["_"] * 6
    word = document.parse[index]
    feats = "|".join(f"{key}={word.feats[key]}" for key in sorted(word.feats, key=str.lower))
    head = 0 if word.head is None else word.head - sentence.start + 1
    return [word.lemma, word.upos, word.xpos, feats or "_", str(head), word.deprel]
