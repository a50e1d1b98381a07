"""Step 2, run where spaCy and de_core_news_lg are installed: the teacher tags and parses.

python -m recipes.parser.silver DATA WORK
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc

from hybridcoref.german.spelling import normalise_word
from hybridcoref.text.marks import CLOSING, OPENING, normalise_marks
from recipes.parser import corpora, tiger
from recipes.parser.corpora import DEPREL, FEATS, FORM, XPOS, Sentence

_FEATURES = ("Case", "Gender", "Mood", "Number", "Person", "PronType", "VerbForm")
_SUBTYPES = ("acl:relcl", "aux:pass", "compound:prt", "det:poss", "nsubj:pass", "obl:arg")
_VECTOR_WORDS, _VECTOR_WIDTH = 50_000, 56


def teach(teacher: Any, sentences: list[list[str]]) -> Iterator[list[tiger.Node]]:
    """The teacher's TIGER tree for each list of words."""
    docs = (
        Doc(teacher.vocab, words=words, sent_starts=[True] + [False] * (len(words) - 1))
        for words in sentences
    )
    for doc in teacher.pipe(docs, batch_size=256):
        nodes = [
            tiger.Node(word.i, word.text, word.lemma_, word.tag_, word.morph.to_dict(), word.dep_)
            for word in doc
        ]
        for node, word in zip(nodes, doc, strict=True):
            node.head = None if word.head == word else nodes[word.head.i]
            if not any(character.isalnum() for character in node.form):
                node.lemma, node.feats = node.form, {}
                node.tag = node.tag if node.tag.startswith("$") else "$("
        yield nodes


def silver_sentences(teacher: Any, sentences: list[list[str]]) -> Iterator[Sentence]:
    """The teacher knows newspapers and gets lost in long periods, so it sees clause by clause."""
    cut = [_clauses(words) for words in sentences]
    trees = teach(teacher, [clause for clauses in cut for clause in clauses])
    for clauses in cut:
        nodes: list[tiger.Node] = []
        spoken: list[tiger.Node] = []
        narrated: list[tiger.Node] = []
        for clause in clauses:
            tree = next(trees)
            tiger.convert(tree)
            roots = [node for node in tree if node.relation == "root"]
            (spoken if OPENING in clause or CLOSING in clause else narrated).extend(roots)
            nodes += tree
        if not spoken and not narrated:
            continue
        for position, node in enumerate(nodes):
            node.position = position
        root, *others = narrated + spoken
        for node in others:
            node.head = root
            node.relation = "ccomp" if narrated and node in spoken else "parataxis"
        tiger.attach_punctuation(nodes, root)
        yield [_row(node) for node in nodes]


def retagged(teacher: Any, blocks: list[str]) -> Iterator[Sentence]:
    """Gold trees with the teacher's tags: PUD's tags are not STTS, GSD's features noisy."""
    sentences = [corpora.words_of(block) for block in blocks]
    for words in sentences:
        marked = normalise_marks("\t".join(row[FORM] for row in words)).split("\t")
        for row, form in zip(words, marked, strict=True):
            row[FORM], row[8], row[9] = normalise_word(form), "_", "_"
            row[DEPREL] = _plain(row[DEPREL])
    forms = [[row[FORM] for row in words] for words in sentences]
    for words, nodes in zip(sentences, teach(teacher, forms), strict=True):
        for row, node in zip(words, nodes, strict=True):
            row[XPOS], row[FEATS] = _tags(node)
        yield words


def write_vectors(teacher: Any, data: Path, work: Path) -> None:
    """The teacher's vectors for the commonest words, reduced to their principal components."""
    counts: Counter[str] = Counter()
    for paragraphs in corpora.source_paragraphs(data):
        counts.update(re.findall(r"\w+", " ".join(paragraphs)))
    # Stanza looks words up in lower case, so the commoner spelling stands for both.
    spelling: dict[str, str] = {}
    for word in [*",.;:!?„“–()", *(normalise_word(word) for word, _ in counts.most_common())]:
        if len(spelling) < _VECTOR_WORDS and teacher.vocab.has_vector(word):
            spelling.setdefault(word.lower(), word)
    vectors = np.stack([teacher.vocab.get_vector(word) for word in spelling.values()])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    components, strengths, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    reduced = components[:, :_VECTOR_WIDTH] * np.sqrt(strengths[:_VECTOR_WIDTH])
    np.savez(work / "vectors.npz", words=list(spelling), vectors=reduced / reduced.std())


def _clauses(words: list[str]) -> list[list[str]]:
    clauses: list[list[str]] = [[]]
    for word in words:
        if word == OPENING:
            clauses.append([])
        clauses[-1].append(word)
        if word in (CLOSING, ";", ":"):
            clauses.append([])
    return [clause for clause in clauses if clause]


def _plain(relation: str) -> str:
    return relation if relation in _SUBTYPES else relation.partition(":")[0]


def _tags(node: tiger.Node) -> tuple[str, str]:
    # Stanza's parser ignores the features, so case and number ride on the tag.
    xpos = "+".join([node.tag, node.feats.get("Case", "0"), node.feats.get("Number", "0")])
    feats = "|".join(f"{name}={node.feats[name]}" for name in _FEATURES if name in node.feats)
    return xpos, feats or "_"


def _row(node: tiger.Node) -> list[str]:
    head = node.head.position + 1 if node.head else 0
    columns = (node.position + 1, node.form, node.lemma, node.upos, *_tags(node), head)
    return [*map(str, columns), _plain(node.relation), "_", "_"]


def main(data: Path, work: Path) -> None:
    teacher = spacy.load("de_core_news_lg", disable=["ner"])
    train, dev = corpora.treebank_blocks(data)
    sentences = json.loads((work / "sentences.json").read_text(encoding="utf-8"))
    for name, parsed in (
        ("gold", retagged(teacher, train)),
        ("dev", retagged(teacher, dev)),
        ("silver", silver_sentences(teacher, sentences)),
    ):
        (work / f"{name}.conllu").write_text(corpora.as_conllu(parsed), encoding="utf-8")
    write_vectors(teacher, data, work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
