import csv
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from scipy.stats import ttest_1samp, ttest_ind

from hybridcoref.metrics.scores import Counts, Scores
from hybridcoref.transfer.report import charts, experiment_results, result_tables
from hybridcoref.transfer.report.experiment_results import Curve, Results, Row, Trial
from hybridcoref.transfer.report.page import as_page

HOSTILE = r"=<script>&{0}_50%\input"


def trials(*seeds):
    """Each seed is its F1 end to end and with gold mentions."""

    def scores(f1):
        return Scores(*[Counts(f1, 100, f1, 100)] * 5)

    return [
        Trial(seed, {"end-to-end": scores(a), "gold-mentions": scores(b)}, {"animal": (1, 4)})
        for seed, (a, b) in enumerate(seeds)
    ]


def row(system, source, target, documents=0):
    by_side = {"source": trials(*source), "target": trials(*target)}
    seen = dict.fromkeys(by_side, "no")
    return Row(f"{system} {HOSTILE}", system, "source", "", seen, by_side, documents, None)


def point(documents, f1):
    return row("c2f", [(0, 0)] * 3, [(f1, f1 + 20)] * 3, documents)


SIEVES = row("sieves", [(60, 70)], [(50, 66)])
C2F = row("c2f", [(70, 75)] * 3, [(60, 72), (62, 72), (67, 72)], 40)
HYBRID = row("hybrid", [(72, 77)] * 3, [(68, 74), (69, 74), (71, 74)], 40)
CURVE = Curve(HOSTILE, [point(2, 51), point(4, 45), point(8, 52), point(16, 60)])
NAMES = {"source": "novels", "target": HOSTILE}
ROWS = [SIEVES, SIEVES, C2F, HYBRID]
RESULTS = Results(HOSTILE, NAMES, "lea", True, [0, 1, 2], ROWS, [CURVE], ["† caveat"], HOSTILE)


def test_the_drop_is_divided_into_mentions_and_links():
    drops = {part: sample.mean for part, sample in SIEVES.drops("lea").items()}
    assert drops == pytest.approx({"drop": 10, "lost_mentions": 6, "lost_links": 4})
    assert "63.0 ± 3.6" in result_tables.main_table(RESULTS).rows[2]


def test_welch_compares_seeds_and_takes_the_sieves_as_fixed():
    welch = ttest_ind([68, 69, 71], [60, 62, 67], equal_var=False).pvalue
    assert RESULTS.p_value(HYBRID, C2F, "target", "end-to-end") == pytest.approx(welch)
    single = ttest_1samp([60, 62, 67], 50).pvalue
    assert RESULTS.p_value(C2F, SIEVES, "target", "end-to-end") == pytest.approx(single)
    assert RESULTS.p_value(HYBRID, C2F, "target", "gold-mentions") is None
    assert not list(replace(RESULTS, seeds=[1]).pairs())


def test_a_curve_passes_the_rules_only_where_it_stays_above_them():
    assert CURVE.passes(SIEVES, "end-to-end", "lea") == 8
    assert CURVE.passes(HYBRID, "end-to-end", "lea") is None


@pytest.mark.parametrize("chart", [charts.scores_chart, charts.drops_chart, charts.curve_chart])
def test_a_chart_stands_alone_with_its_caveats(chart):
    text = " ".join(ElementTree.fromstring(chart(RESULTS)).itertext())
    assert SIEVES.label in text and "† caveat" in text


def test_the_main_chart_tells_corpora_apart_by_shape_and_places_them_by_score():
    marks = ElementTree.fromstring(charts.scores_chart(RESULTS)).findall("{*}path")[2:]
    assert marks[0].get("d") != marks[1].get("d")
    at_60, at_50, _, _, at_70 = (
        float(re.findall(r"[\d.]+", m.get("transform"))[0]) for m in marks[:5]
    )
    assert at_70 - at_60 == pytest.approx(at_60 - at_50, abs=0.2) and at_70 > at_60


def test_names_stay_text_in_every_format():
    page = as_page(RESULTS)
    assert "<script" not in page and not re.search(r"src=|href=|url\(|@import", page)
    latex = result_tables.as_latex(result_tables.main_table(RESULTS), RESULTS)
    assert r"\&\{0\}\_50\%\textbackslash{}input" in latex and r"\input" not in latex
    lines = list(csv.DictReader(io.StringIO(experiment_results.scores_csv(RESULTS))))
    assert {line["corpus"] for line in lines} == {"novels", f"'{HOSTILE}"}
    assert sum(line["part"] == "table" for line in lines) == 4 * (1 + 1 + 3 + 3)
    drops = list(csv.DictReader(io.StringIO(experiment_results.drops_csv(RESULTS))))
    assert float(drops[0]["lost_links"]) == pytest.approx(4)
