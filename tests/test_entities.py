from hybridcoref.core.resolution import Mention
from hybridcoref.entities import best_spans, likeliest
from tests.helpers import labelled


def test_probability_is_summed_over_an_entity():
    a, b, c = labelled("[Anna]1 [sie]1 [Eva]2").mentions
    assert likeliest({a: 0.25, b: 0.25, c: 0.4, None: 0.1}, {a: 1, b: 1, c: 2}) == 1
    assert likeliest({a: 0.2, None: 0.8}, {a: 1}) is None


def test_of_two_overlapping_spans_the_likelier_wins():
    document = labelled("Frau Holle kam").document
    whole, part, other = (Mention(document, *span) for span in [(0, 1), (1, 1), (2, 2)])
    assert best_spans({whole: 0.9, part: 0.7, other: 0.3}) == [whole]


def test_phrases_may_nest_but_not_cross():
    document = labelled("a b c d").document
    outer, inner, crossing = (Mention(document, *ends) for ends in ((0, 2), (0, 0), (2, 3)))
    assert best_spans({outer: 0.9, inner: 0.8, crossing: 0.7}, nested=True) == [inner, outer]
