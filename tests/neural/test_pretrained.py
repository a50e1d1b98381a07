from hypothesis import given
from hypothesis import strategies as st

from hybridcoref.neural.pretrained import cut_segments
from tests.helpers import labelled


@given(st.lists(st.tuples(st.sampled_from(["a", "b", "."]), st.integers(1, 30)), min_size=1))
def test_every_token_is_in_one_segment_that_fits(words):
    document = labelled(" ".join(word for word, _ in words)).document
    pieces = [[index] * length for index, (_, length) in enumerate(words)]
    segments = cut_segments(document, pieces, 16, (-1, -2))
    assert all(len(segment.pieces) <= 16 for segment in segments)
    firsts = [segment.pieces[at] for segment in segments for at in segment.first_pieces]
    assert firsts == list(range(len(words)))


def test_segments_end_with_sentences():
    document = labelled("a b c . d e f . g h i .").document
    segments = cut_segments(document, [[1]] * 12, 12, (-1, -2))
    assert [segment.tokens for segment in segments] == [range(8), range(8, 12)]


def test_overlap_gives_context_and_no_token_twice():
    document = labelled("a b c . d e f . g h i .").document
    segments = cut_segments(document, [[index] for index in range(12)], 8, (-1, -2), overlap=2)
    assert [segment.pieces for segment in segments][1] == (-1, 2, 3, 4, 5, 6, 7, -2)
    firsts = [segment.pieces[at] for segment in segments for at in segment.first_pieces]
    assert firsts == list(range(12))
