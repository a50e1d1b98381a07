import csv
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest
from lxml import html
from scipy.stats import ttest_1samp, ttest_ind

from hybridcoref.metrics import Counts, Scores
from hybridcoref.transfer import charts
from hybridcoref.transfer.results import (
    Curve,
    Results,
    Row,
    Trial,
    as_latex,
    as_page,
    drops_csv,
    main_table,
    scores_csv,
)

HOSTILE = r"=<script>&{0}_50%\input $x^$"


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
    assert "63.0 ± 3.6" in main_table(RESULTS).rows[2]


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


@pytest.fixture(scope="module")
def svgs():
    return charts.svg_charts(RESULTS)


@pytest.mark.parametrize("name", ["chart.svg", "drops.svg", "curve.svg"])
def test_a_chart_stands_alone_with_its_labels_and_caveats_as_text(svgs, name):
    texts = [each.text for each in ElementTree.fromstring(svgs[name]).findall(".//{*}text")]
    assert SIEVES.label in texts and "† caveat" in texts


@pytest.mark.filterwarnings("error::UserWarning")
def test_charts_depend_on_nothing_but_the_results():
    results = replace(RESULTS, curves=[], title="物語")
    first = charts.svg_charts(results)
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "red"}):
        assert charts.svg_charts(results) == first
    assert list(first) == ["chart.svg", "drops.svg"]


def test_the_main_chart_tells_corpora_apart_by_shape_and_places_them_by_score():
    source, target = (marks[0] for marks in charts.scores_chart(RESULTS).axes[0].containers)
    assert source.get_marker() != target.get_marker()
    assert list(source.get_xdata()) == pytest.approx([60, 60, 70, 72])
    assert list(target.get_xdata()[:3]) == pytest.approx([50, 50, 63])


def test_names_stay_text_in_every_format(svgs):
    page = as_page(RESULTS, svgs)
    assert "<script" not in page and not re.search(r'src=|href="[^#]|url\([^#]|@import', page)
    assert html.fromstring(page).findtext(".//th[@scope='row']") == SIEVES.label
    latex = as_latex(main_table(RESULTS), RESULTS)
    assert r"\&\{0\}\_50\%\textbackslash{}input" in latex and r"\input" not in latex
    lines = list(csv.DictReader(io.StringIO(scores_csv(RESULTS))))
    assert {line["corpus"] for line in lines} == {"novels", f"'{HOSTILE}"}
    assert sum(line["part"] == "table" for line in lines) == 4 * (1 + 1 + 3 + 3)
    drops = list(csv.DictReader(io.StringIO(drops_csv(RESULTS))))
    assert float(drops[0]["lost_links"]) == pytest.approx(4)
