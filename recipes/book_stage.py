"""Fits the stage over a whole book, which the bundled mergers share.

python -m recipes.book_stage DATA
"""

import logging
import sys
from pathlib import Path

from hybridcoref.core.files import BUNDLED_MODELS
from hybridcoref.ensemble.merger import Merger
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.training.book_fitting import fit_book_stage
from hybridcoref.training.merger_fitting import drafted_books, with_book_stage


def main(data: Path) -> None:
    books = read_corpora([data / "books/train", data / "openings/train"], [])
    driver = Driver(Options())
    stage = fit_book_stage(drafted_books(driver.parts.models.merger, books, driver, driver.parts))
    for folder in BUNDLED_MODELS.values():
        file = folder / "merger.json"
        with_book_stage(Merger.load(file), stage, books).save(file)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]))
