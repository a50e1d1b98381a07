"""Scores as tables for the terminal."""

from collections.abc import Mapping, Sequence

from hybridcoref.metrics.scores import Scores

_METRICS = {"muc": "MUC", "b3": "B³", "ceafe": "CEAF-e", "lea": "LEA", "mentions": "Mentions"}


def score_table(scores: Scores) -> str:
    """A row for each metric."""
    values = scores.as_dict()
    rows = [[label, *_figures(values[key])] for key, label in _METRICS.items()]
    return _aligned(
        [["", "Precision", "Recall", "F1"], *rows, ["CoNLL", "", "", f"{scores.conll:.1f}"]]
    )


def systems_table(systems: Mapping[str, Scores]) -> str:
    """A row for each system, with precision, recall and F1 under each metric."""
    rows = [["", *_METRICS.values(), "CoNLL"], ["System", *["P     R    F1"] * len(_METRICS), "F1"]]
    for system, scores in systems.items():
        values = scores.as_dict()
        cells = [" ".join(f"{x:>5}" for x in _figures(values[key])).strip() for key in _METRICS]
        rows.append([system, *cells, f"{scores.conll:.1f}"])
    return _aligned(rows)


def _figures(metric: Mapping[str, float]) -> list[str]:
    return [f"{value:.1f}" for value in metric.values()]


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "".join(
        "   ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip() + "\n"
        for label, *cells in rows
    )
