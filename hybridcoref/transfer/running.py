"""Finishing an experiment's runs, adding up their folds, and writing the reports."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, product
from pathlib import Path
from statistics import fmean

from hybridcoref.batch.replacing import write_output
from hybridcoref.core.choices import HYBRID, MODES, SIEVES, SYSTEMS
from hybridcoref.core.errors import InputError
from hybridcoref.core.escaping import printable
from hybridcoref.metrics import METRICS, Counts, Scores
from hybridcoref.transfer.experiment import BOTH, GOLD, SOURCE_THEN_TARGET, TRAININGS, Experiment
from hybridcoref.transfer.plan import Plan, RowKey, describe_plan
from hybridcoref.transfer.results import (
    IN_PART,
    NO,
    SIDES,
    SOURCE,
    TARGET,
    YES,
    Curve,
    Results,
    Row,
    Sample,
    Trial,
    as_json,
    as_latex,
    as_page,
    count_documents,
    drops_csv,
    main_table,
    metrics_table,
    scores_csv,
    summary,
)
from hybridcoref.transfer.runs import KINDS, ScoresRun, Workspace

logger = logging.getLogger(__name__)

_REPORTS: dict[str, Callable[[Results], str]] = {
    "results.json": as_json,
    "scores.csv": scores_csv,
    "drops.csv": drops_csv,
    "table.tex": lambda results: as_latex(main_table(results), results),
    "metrics.tex": lambda results: "\n".join(
        as_latex(metrics_table(results, *case), results) for case in product(SIDES, MODES)
    ),
}
_CHARTS, _PAGE = ("chart.svg", "drops.svg", "curve.svg"), "report.html"

_TRAINED_ON = {
    SOURCE: "{source}",
    TARGET: "{target}",
    SOURCE_THEN_TARGET: "{source}, then {target}",
    BOTH: "{source} and {target} at once",
}
_SIEVES_CAVEAT = (
    "† Uses the sieves, which know both novels and tales: their salience factors were fitted on "
    "the train splits of the corpora novels and grimm, and their parser learnt from those texts."
)


def run_experiment(experiment: Experiment, workspace: Workspace, dry_run: bool = False) -> str:
    """Returns what there is to say in the terminal."""
    _check_places(experiment, workspace)
    plan = Plan(experiment, workspace)
    if dry_run:
        return describe_plan(plan)
    waiting = [run for run in plan.runs.values() if not run.record()]
    logger.info("%d of %d runs are finished already", len(plan.runs) - len(waiting), len(plan.runs))
    for number, run in enumerate(waiting, start=1):
        logger.info("Run %d of %d: %s", number, len(waiting), run.label)
        run.finish()
    results = collect(plan)
    _write_reports(results, workspace.folder)
    logger.info("Wrote %s, and beside it the charts, CSV, JSON and LaTeX", workspace.folder / _PAGE)
    return summary(results)


def _write_reports(results: Results, folder: Path) -> None:
    # Matplotlib is slow to import, and a dry run does without it.
    from hybridcoref.transfer.charts import svg_charts

    for name, write in _REPORTS.items():
        write_output(folder / name, write(results))
    charts = svg_charts(results)
    for name in _CHARTS:
        if name in charts:
            write_output(folder / name, charts[name])
        else:
            (folder / name).unlink(missing_ok=True)
    write_output(folder / _PAGE, as_page(results, charts))


def _check_places(experiment: Experiment, workspace: Workspace) -> None:
    """Now, and not after hours of training."""
    outputs = [
        workspace.folder,
        workspace.encoder_cache,
        *(workspace.folder / name for name in (*_REPORTS, *_CHARTS, _PAGE)),
    ]
    written = {path.resolve() for path in outputs}
    corpora = [(*each.train, *each.dev, *each.test) for each in experiment.corpora.values()]
    for path in chain([experiment.file], *corpora):
        if path.resolve() in written:
            raise InputError(path, "is an input, and would be written to; name another folder")
    for folder in (workspace.folder, workspace.encoder_cache):
        if folder.exists() and not folder.is_dir():
            raise InputError(folder, "is a file; name a folder")
    if workspace.encoder and not workspace.encoder.is_dir():
        raise InputError(workspace.encoder, "no such encoder folder")


def collect(plan: Plan) -> Results:
    experiment = plan.experiment
    variants = ["", *(variant.label for variant in experiment.variants)]

    def order(line: RowKey) -> tuple[int, ...]:
        places = SYSTEMS.index(line.system), TRAININGS.index(line.training)
        return variants.index(line.variant), *places

    rows = {line: _row(plan, line) for line in sorted(plan.cells, key=order)}
    return Results(
        experiment.title,
        _names(plan),
        experiment.metric,
        experiment.singletons,
        experiment.seeds,
        [row for line, row in rows.items() if line.documents is None],
        _curves(rows),
        [*filter(None, [experiment.note]), _SIEVES_CAVEAT, *_overlaps(plan)],
        " ".join(_protocol(plan)),
    )


def _row(plan: Plan, line: RowKey) -> Row:
    cells, is_sieves = plan.cells[line], line.system == SIEVES
    trials = {
        side: [_trial(None if is_sieves else seed, runs, line.system) for seed, runs in by.items()]
        for side, by in cells.items()
    }
    networks = [[run.network for run in runs if run.network] for runs in cells[TARGET].values()]
    dev = [[run.record()["dev"].get(line.system) for run in runs] for runs in networks]
    return Row(
        _label(plan, line),
        line.system,
        line.training,
        line.variant,
        {side: _has_seen(line, side, cells.get(side, {})) for side in SIDES},
        trials,
        0 if is_sieves else round(fmean(len(run.train) for run in networks[0]), 1),
        None if is_sieves or None in dev[0] else Sample([*map(fmean, dev)]),
    )


def _trial(seed: int | None, runs: Sequence[ScoresRun], system: str) -> Trial:
    folds = [run.record()["systems"][system] for run in runs]
    scores = {
        mode: Scores(
            *(sum((Counts(**fold[mode][key]) for fold in folds), Counts()) for key in METRICS)
        )
        for mode in MODES
    }
    found = {kind: _sums([fold["found"][kind] for fold in folds]) for kind in KINDS}
    return Trial(seed, scores, found)


def _sums(pairs: Sequence[Sequence[int]]) -> tuple[int, int]:
    return sum(first for first, _ in pairs), sum(second for _, second in pairs)


def _label(plan: Plan, line: RowKey) -> str:
    if line.system == SIEVES:
        name = "sieves, unadapted" if line.training == SOURCE else "sieves, adapted"
    else:
        name = f"{line.system}, trained on {_TRAINED_ON[line.training].format(**_names(plan))}"
    if line.variant:
        name += f" ({line.variant})"
    if line.system in (SIEVES, HYBRID):
        name += " †"
    if any(_seen(cell) for cell in plan.cells[line].values()):
        name += " ‡"
    return name


def _has_seen(line: RowKey, side: str, cell: Mapping[int, Sequence[ScoresRun]]) -> str:
    if line.training in (side, SOURCE_THEN_TARGET, BOTH):
        return YES
    return IN_PART if line.system in (SIEVES, HYBRID) or _seen(cell) else NO


def _seen(cell: Mapping[int, Sequence[ScoresRun]]) -> set[str]:
    return {name for runs in cell.values() for run in runs for name in run.record()["seen"]}


def _overlaps(plan: Plan) -> Iterator[str]:
    cells = (cell for sides in plan.cells.values() for cell in sides.values())
    if names := printable(", ".join(sorted(set[str]().union(*map(_seen, cells))))):
        yield f"‡ Its training texts share many passages with a test document among these: {names}."


def _curves(rows: Mapping[RowKey, Row]) -> list[Curve]:
    """A curve takes in the table's row of the same training, unless it has a point of that size."""
    points: dict[RowKey, dict[float, Row]] = defaultdict(dict)
    for line, row in rows.items():
        if line.documents:
            points[RowKey(line.system, line.training, line.variant)][line.documents] = row
    for line, sizes in points.items():
        if line in rows:
            sizes.setdefault(rows[line].documents, rows[line])
    ordered = ([sizes[size] for size in sorted(sizes)] for sizes in points.values())
    return [Curve(each[-1].label, each) for each in ordered]


def _protocol(plan: Plan) -> Iterator[str]:
    experiment = plan.experiment
    for side, corpus in experiment.corpora.items():
        splits = plan.splits[side]
        tested = count_documents(sum(len(split.test) for split in splits))
        folds = f" in {len(splits)} folds" if corpus.folds else ""
        speakers = ", with gold speakers" if corpus.speakers == GOLD else ""
        yield f"The {side} is {corpus.name}, tested on {tested}{folds}{speakers}."
    if experiment.hybrids:
        yield "The table's networks leave out every fifth train document; the mergers learn there."
    if experiment.curve_sizes and plan.splits[TARGET][0].dev:
        yield "Only the table's networks choose their epoch on dev, not those for the curve."
    if experiment.minutes:
        yield f"Each network had a budget of {experiment.minutes:g} min."


def _names(plan: Plan) -> dict[str, str]:
    return {side: corpus.name for side, corpus in plan.experiment.corpora.items()}
