"""Writes `DATA/openings/train` from the offsets beside this file and the sources of `novels`.

python -m recipes.openings.build DATA
"""

import sys
from pathlib import Path

from hybridcoref.core.files import write_whole
from hybridcoref.corpora import characters_of, read_copy, read_labels
from hybridcoref.formats.conllu import write_conllu


def write_openings(data: Path) -> None:
    for text in read_labels(Path(__file__).parent):
        labels = text.offsets.applied_to(characters_of(read_copy(data / text.copy), text.copy))
        write_whole(data / f"openings/train/{text.offsets.name}.conllu", write_conllu([labels]))


if __name__ == "__main__":
    write_openings(Path(sys.argv[1]))
