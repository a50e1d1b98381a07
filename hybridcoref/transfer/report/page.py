"""An experiment's report as one HTML page, which loads nothing and runs no script."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import product

from hybridcoref.core.choices import MODES
from hybridcoref.transfer.report import charts, result_tables
from hybridcoref.transfer.report.experiment_results import SOURCE, TARGET, Results

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
p { max-width: 48rem }
svg { max-width: 100%; height: auto }
.table { overflow-x: auto; margin: 1.5rem 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: bold; padding-bottom: .4rem }
th, td { padding: .2rem .45rem; text-align: right; white-space: nowrap }
th[colspan] { text-align: center }
th[colspan]:not(:empty) { background: linear-gradient(#888, #888) bottom / 90% 1px no-repeat }
th[scope=row], .label { text-align: left }
th[scope=row] { font-weight: normal }
thead { border-top: 2px solid; border-bottom: 1px solid }
tbody { border-bottom: 2px solid }
tbody tr:nth-child(odd) { background: #f4f4f4 }
"""
_DROP = (
    "The drop is the end-to-end score on the source less that on the target. Lost links is the "
    "same difference with gold mentions, and lost mentions is the rest. A drop also reflects how "
    "hard each corpus is, so compare it between rows."
)
_WELCH = (
    "The test asks whether training again could undo a difference, not whether other test "
    "documents could. The p-values are two-sided, and not corrected for their number."
)


def as_page(results: Results) -> str:
    title = escape(results.title)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n<h1>{title}</h1>\n"
        + "".join(_sections(results))
        + "</html>\n"
    )


def _sections(results: Results) -> Iterator[str]:
    yield _paragraphs([results.protocol])
    yield charts.scores_chart(results)
    yield _table(result_tables.main_table(results))
    yield "<h2>What is lost</h2>\n" + _paragraphs([_DROP])
    yield charts.drops_chart(results)
    yield _table(result_tables.kinds_table(results))
    if results.curves:
        yield "<h2>How many documents it takes</h2>\n" + _paragraphs(
            result_tables.curve_findings(results)
        )
        yield charts.curve_chart(results)
        yield _table(result_tables.curve_table(results))
    if (welch := result_tables.welch_table(results)).rows:
        yield "<h2>Differences over seeds</h2>\n" + _paragraphs([_WELCH]) + _table(welch)
    yield "<h2>All metrics</h2>\n"
    for side, mode in product((TARGET, SOURCE), MODES):
        yield _table(result_tables.metrics_table(results, side, mode))
    yield "<h2>Who has seen what</h2>\n" + _table(result_tables.seen_table(results))
    yield _paragraphs(results.caveats)


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>\n" for text in texts)


def _table(table: result_tables.Table) -> str:
    def row(cells: Iterable[str], label: str, figure: str) -> str:
        forms = [label] * table.labels + [figure] * (len(table.columns) - table.labels)
        return f"<tr>{''.join(map(str.format, forms, map(escape, cells)))}</tr>\n"

    groups = "".join(f'<th colspan="{width}">{escape(name)}</th>' for name, width in table.groups)
    names = row((name for _, name in table.columns), '<th class="label">{}</th>', "<th>{}</th>")
    body = "".join(row(cells, '<th scope="row">{}</th>', "<td>{}</td>") for cells in table.rows)
    return (
        f'<div class="table"><table>\n<caption>{escape(table.caption)}</caption>\n'
        f"<thead><tr>{groups}</tr>\n{names}</thead>\n<tbody>\n{body}</tbody></table></div>\n"
    )
