"""Finishing an experiment's runs, and writing its reports."""

import logging
from collections.abc import Callable
from itertools import chain, product

from hybridcoref.batch.replacing import write_output
from hybridcoref.core.choices import MODES
from hybridcoref.core.errors import InputError
from hybridcoref.transfer.collecting import collect
from hybridcoref.transfer.estimate import describe_plan
from hybridcoref.transfer.experiment import Experiment
from hybridcoref.transfer.plan import Plan
from hybridcoref.transfer.report import charts, exports, tables
from hybridcoref.transfer.report.page import as_page
from hybridcoref.transfer.report.results import SIDES, Results
from hybridcoref.transfer.runs import Lab

logger = logging.getLogger(__name__)

_REPORTS: dict[str, Callable[[Results], str]] = {
    "results.json": exports.as_json,
    "scores.csv": exports.scores_csv,
    "drops.csv": exports.drops_csv,
    "table.tex": lambda results: tables.as_latex(tables.main_table(results), results),
    "metrics.tex": lambda results: "\n".join(
        tables.as_latex(tables.metrics_table(results, *case), results)
        for case in product(SIDES, MODES)
    ),
    "chart.svg": charts.scores_chart,
    "drops.svg": charts.drops_chart,
    "report.html": as_page,
}
_CURVE = "curve.svg"


def run_experiment(experiment: Experiment, lab: Lab, dry_run: bool = False) -> str:
    """Returns what there is to say in the terminal."""
    _check_places(experiment, lab)
    plan = Plan(experiment, lab)
    if dry_run:
        return describe_plan(plan)
    waiting = [run for run in plan.runs.values() if not run.record()]
    logger.info("%d of %d runs are finished already", len(plan.runs) - len(waiting), len(plan.runs))
    for number, run in enumerate(waiting, start=1):
        logger.info("Run %d of %d: %s", number, len(waiting), run.label)
        run.finish()
    results, folder = collect(plan), lab.folder
    for name, write in _REPORTS.items():
        write_output(folder / name, write(results))
    if results.curves:
        write_output(folder / _CURVE, charts.curve_chart(results))
    else:
        (folder / _CURVE).unlink(missing_ok=True)
    logger.info("Wrote %s, and beside it the charts, CSV, JSON and LaTeX", folder / "report.html")
    return tables.summary(results)


def _check_places(experiment: Experiment, lab: Lab) -> None:
    """Now, and not after hours of training."""
    outputs = [lab.folder, lab.encoder_cache, *(lab.folder / name for name in (*_REPORTS, _CURVE))]
    written = {path.resolve() for path in outputs}
    corpora = [(*each.train, *each.dev, *each.test) for each in experiment.corpora.values()]
    for path in chain([experiment.file], *corpora):
        if path.resolve() in written:
            raise InputError(path, "is an input, and would be written to; name another folder")
    for folder in (lab.folder, lab.encoder_cache):
        if folder.exists() and not folder.is_dir():
            raise InputError(folder, "is a file; name a folder")
    if lab.encoder and not lab.encoder.is_dir():
        raise InputError(lab.encoder, "no such encoder folder")
