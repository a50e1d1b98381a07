import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.formats.conll_reader import read_conll
from hybridcoref.formats.conll_writer import write_conll
from hybridcoref.formats.conllu_reader import read_conllu
from hybridcoref.formats.conllu_writer import write_conllu
from hybridcoref.german.naming import named_entities
from tests.helpers import chains, labelled, spans

PLAY = """#begin document (play); part 000
play 0 0 Mein PPOSAT * - - - anna * (1|(0)
play 0 1 Vater NN * - - - anna * 1)

play 0 0 Ich PPER * - - - vater * (1)
#end document
"""


def read(content):
    return read_conll(content, "a.conll", "a")


@pytest.mark.parametrize(
    "content",
    [
        PLAY,
        PLAY.replace(" ", "\t").replace("#begin\tdocument\t", "#begin document "),
        PLAY.replace("\n", "\r\n"),
    ],
)
def test_chains_and_speakers_are_read(content):
    (labels,) = read(content)
    assert labels.document.name == "play"
    assert chains(labels) == [["Mein"], ["Mein Vater", "Ich"]]
    assert list(labels.document.speakers) == ["anna", "anna", "vater"]


def test_writing_keeps_the_other_columns():
    assert "Vater\tNN\t*\t-\t-\t-\tanna\t*\t2)" in write_conll(read(PLAY))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("anna * 1)", "anna * 1]", "line 3: the last column"),
        ("NN * - - -", "NN", "line 3: this line has 8 columns"),
        ("vater * (1)", "vater * (1", "line 5: .*never closed"),
    ],
)
def test_a_malformed_line_is_named(old, new, message):
    with pytest.raises(InputError, match=f"a.conll, {message}"):
        read(PLAY.replace(old, new))


def test_a_number_as_first_word_does_not_shift_the_columns():
    (labels,) = read("1 1812 1812 CARD -\n2 kam kommen VV -\n3 Anna Anna NE (1)\n")
    assert labels.document.text == "1812 kam Anna"


def crosses(a, b):
    return a[0] < b[0] < a[1] < b[1]


SPANS = st.tuples(st.integers(0, 6), st.integers(0, 6)).map(sorted).map(tuple)


@pytest.mark.parametrize(
    ("write", "read"), [(write_conll, read_conll), (write_conllu, read_conllu)]
)
@given(entity_of=st.dictionaries(SPANS, st.integers(1, 3), max_size=8))
def test_any_chains_survive_writing(write, read, entity_of):
    document = labelled("a b c d e f g").document
    groups = {}
    for span, entity in entity_of.items():
        # Brackets cannot tell two crossing mentions of one entity from two nested ones.
        others = [(mention.first, mention.last) for mention in groups.get(entity, [])]
        if not any(crosses(span, other) or crosses(other, span) for other in others):
            groups.setdefault(entity, []).append(Mention(document, *span))
    labels = Resolution(document, named_entities(groups.values()))
    assert spans(read(write([labels]), "a", "a")[0]) == spans(labels)
