"""Writes CoNLL-U in the CorefUD 1.x notation. A CoNLL-U input gets its own lines back."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from hybridcoref.core.document import VOICE, Document
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.as_read import heads_in, is_as_read
from hybridcoref.formats.brackets import Stretch, brackets_at
from hybridcoref.formats.by_offsets import runs_of
from hybridcoref.formats.conllu_reader import ConlluSource
from hybridcoref.formats.conllu_sentences import spoken_by, with_sentences_joined
from hybridcoref.formats.trees import features_column, head_column
from hybridcoref.formats.writing import with_unique_names, word_of

logger = logging.getLogger(__name__)

_FIELDS = ("eid", "etype", "head", "other")
_NODE = re.compile(r"[\d.]+\t")  # a word or an empty node
# The last two point at the ids of the input's entities, which are gone.
_OLD_LABELS = ("Entity=", "Speaker=", "Addressee=", "Bridge=", "SplitAnte=")


def write_conllu(
    resolutions: Iterable[Resolution],
    persons_of: Callable[[Resolution], Collection[int]] = lambda resolution: (),
) -> str:
    """`persons_of` gives the ids of the entities whose type is `person`. The others get none."""
    documents = [resolution for resolution in resolutions if resolution.document.tokens]
    keeps_labels = _are_one_files_own(documents)
    lines: list[str] = []
    used_ids = 0  # CorefUD wants an id to be unique in the whole file
    for resolution, name in with_unique_names(documents):
        document, source = resolution.document, resolution.document.source
        if not isinstance(source, ConlluSource):
            source = _source(document, name)
        if keeps_labels:
            lines += _with_header(source.lines, name, source.fields or _FIELDS)
        else:
            labelled = _labelled_lines(resolution, source, used_ids, persons_of(resolution))
            lines += _with_header(_in_whole_sentences(labelled, resolution, source), name, _FIELDS)
            used_ids += len(resolution.entities)
    return "".join(f"{line}\n" for line in lines)


def _are_one_files_own(documents: Sequence[Resolution]) -> bool:
    """Then their ids cannot clash, and types, bridging and zeros can stay as they are."""
    sources = [each.document.source for each in documents if is_as_read(each)]
    files = [source.file for source in sources if isinstance(source, ConlluSource)]
    return len(files) == len(documents) and len(set(files)) == 1


def _labelled_lines(
    resolution: Resolution, source: ConlluSource, used_ids: int, persons: Collection[int]
) -> list[str]:
    document = resolution.document
    numbered = enumerate(resolution.entities, start=used_ids + 1)
    ids: dict[int | None, str] = {entity.id: f"e{number}" for number, entity in numbered}
    brackets = brackets_at([*_stretches(resolution, source, ids, persons)], document.name)
    labels = {line: {"Entity": "".join(marks)} for line, marks in brackets.items()}
    for quote in resolution.quotes:
        misc = labels.setdefault(source.word_lines[quote.first][0], {})
        misc["Speaker"] = ids.get(quote.speaker, "unknown")
        if quote.addressee in ids:
            misc["Addressee"] = ids[quote.addressee]
    return [_relabelled(line, labels.get(at, {})) for at, line in enumerate(source.lines)]


def _in_whole_sentences(
    lines: list[str], resolution: Resolution, source: ConlluSource
) -> list[str]:
    """Udapi and the UD validator refuse a mention that runs over the end of a sentence."""
    breaks = {
        at
        for mention in resolution.mentions
        for at in range(source.word_lines[mention.first][0], source.word_lines[mention.last][1])
        if not lines[at]
    }
    if not breaks:
        return lines
    cause = "lie inside mentions, which CoNLL-U does not allow; their sentences are joined"
    logger.warning("%s: %d sentence ends %s", resolution.document.name, len(breaks), cause)
    return list(with_sentences_joined(lines, breaks))


def _stretches(
    resolution: Resolution,
    source: ConlluSource,
    ids: Mapping[int | None, str],
    persons: Collection[int],
) -> Iterator[Stretch]:
    """By lines: a mention opens at a multi-word token's first word, and closes at its last."""
    word_lines = source.word_lines
    for mention, head in heads_in(resolution).items():
        parts = [(word_lines[first][0], word_lines[last][1]) for first, last in runs_of(mention)]
        nodes = [at for a, b in parts for at in range(a, b + 1) if _NODE.match(source.lines[at])]
        entity = resolution.entity_of[mention].id
        kind = "person" if entity in persons else ""
        details = f"-{kind}-{nodes.index(word_lines[head][0]) + 1}"
        for number, (first, last) in enumerate(parts, start=1):
            part = f"[{number}/{len(parts)}]" if len(parts) > 1 else ""
            yield Stretch(first, last, ids[entity] + part, details)


def _relabelled(line: str, labels: dict[str, str]) -> str:
    if not line or line.startswith("#"):
        return line
    columns, _, misc = line.rpartition("\t")
    kept = [item for item in misc.split("|") if item != "_" and not item.startswith(_OLD_LABELS)]
    new = [f"{key}={value}" for key, value in sorted(labels.items())]
    return f"{columns}\t{'|'.join(new + kept) or '_'}"


def _with_header(lines: list[str], name: str, fields: Sequence[str]) -> list[str]:
    declaration = f"# global.Entity = {'-'.join(fields)}"
    lines = [line for line in lines if not re.match(r"#\s*global\.Entity", line)]
    start = next((at for at, line in enumerate(lines) if re.match(r"#\s*newdoc\b", line)), None)
    if start is None:
        return [f"# newdoc id = {name}", declaration, *lines]
    return [*lines[: start + 1], declaration, *lines[start + 1 :]]


def _source(document: Document, name: str) -> ConlluSource:
    """The lines that the document would have had as CoNLL-U, with its parse."""
    source, tokens = ConlluSource(), document.tokens
    paragraph_starts = {paragraph.start for paragraph in document.paragraphs}
    spaced = {*paragraph_starts, len(tokens)}
    for number, sentence in enumerate(document.sentences, start=1):
        forms = [word_of(tokens[index]) for index in sentence]
        clings = [
            at + 1 not in spaced and tokens[at].end == tokens[at + 1].start for at in sentence
        ]
        text = "".join(form + " " * (not tight) for form, tight in zip(forms, clings, strict=True))
        source.lines += ["# newpar"] * (sentence.start in paragraph_starts)
        # In a sentence's id, a slash would name a parallel text.
        source.lines += [
            f"# sent_id = {name.replace('/', '_')}-{number}",
            f"# text = {text.rstrip()}",
        ]
        speakers = [_speaker(document, index) for index in sentence]
        main_speaker = Counter(speakers).most_common(1)[0][0]
        if main_speaker:
            source.lines.append(f"# speaker = {main_speaker}")
        for index, form, tight, speaker in zip(sentence, forms, clings, speakers, strict=True):
            misc = ["SpaceAfter=No"] if tight else []
            if speaker != main_speaker:
                misc.append(spoken_by(speaker))
            columns = [str(index - sentence.start + 1), form, *_analysis(document, index, sentence)]
            source.word_lines.append((len(source.lines), len(source.lines)))
            source.lines.append("\t".join([*columns, "_", "|".join(misc) or "_"]))
        source.lines.append("")
    return source


def _speaker(document: Document, index: int) -> str | None:
    """A voice only repeats what the quotes say."""
    speaker = document.speakers[index] if document.speakers else None
    return " ".join(speaker.split()) if speaker and not speaker.startswith(VOICE) else None


def _analysis(document: Document, index: int, sentence: range) -> list[str]:
    if not document.parse:
        return ["_"] * 6
    word = document.parse[index]
    feats, head = features_column(word.feats), head_column(word, sentence)
    return [word.lemma, word.upos, word.xpos, feats, head, word.deprel]
