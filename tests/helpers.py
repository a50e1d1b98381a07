"""Small documents and files for tests."""

import re
from pathlib import Path

from hybridcoref.core.files import RESOURCES
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.formats.token_files import DocumentAssembler

SAMPLE_TEXTS, SAMPLE_LABELS = RESOURCES / "sample/texts", RESOURCES / "sample/labels"
RELEASED = Path(__file__).parent / "fixtures/release-0.1.0"
RELEASED_MODEL = {"model": RELEASED / "model", "encoder": RELEASED / "encoder"}

TALE = (
    "Es war einmal eine Müllerin, die hatte einen Sohn. Der Sohn hieß Konrad. "
    "Eines Tages sprach sie zu ihm: „Ich bin müde, geh du in den Wald.“\n\n"
    "Konrad nahm seine Axt und machte sich auf den Weg. Da traf er einen Jäger. "
    "„Wohin willst du?“ fragte der Jäger. „Ich hole Holz für meine Mutter“, sagte Konrad."
)

PLAY = (
    "WIRT. Wer klopft so spät an meine Tür?\n\n"
    "GAST. Ich bringe einen Brief, und ich suche meinen Bruder.\n\n"
    "WIRT. Gib mir den Brief. Dein Bruder schläft schon.\n\n"
    "GAST. Dann weck ihn, denn ich muss ihn sprechen."
)


def labelled(marked):
    """From `[Anna]1 sah [sich]1 .`: spaces part the tokens, and a full stop ends a sentence."""
    text, groups, opened = DocumentAssembler(), {}, []
    text.start_sentence()
    for item in marked.split():
        opening, word, closing = re.fullmatch(r"(\[*)(.+?)((?:\]\d+)*)", item).groups()
        opened += [len(text)] * len(opening)
        for entity in re.findall(r"\d+", closing):
            groups.setdefault(entity, []).append((opened.pop(), len(text)))
        text.add(word)
        if word == ".":
            text.start_sentence()
    document = text.document("test")
    mentions = ([Mention(document, *span) for span in spans] for spans in groups.values())
    return Resolution(document, named_entities(mentions))


def chains(resolution):
    return [[mention.text for mention in entity.mentions] for entity in resolution.entities]


def spans(resolution):
    return [[(m.first, m.last, m.gaps) for m in entity.mentions] for entity in resolution.entities]


def conllu(*rows):
    """Rows such as `1 Anna Entity=(e1)`: id, word and last column. Other rows stay as they are."""
    lines = []
    for row in rows:
        if row[:1].isdigit() and "\t" not in row:
            number, word, *misc = row.split()
            row = "\t".join([number, word, *"_______", *(misc or "_")])
        lines.append(row)
    return "\n".join(lines) + "\n\n"
