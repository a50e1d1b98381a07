import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.io import read_file
from tests.helpers import chains

SAMPLE = """tok sentstart stwr speaker
" yes direct.speech.1 -
Bleib no direct.speech.1|reported.speech.2 -
" no direct.speech.1 -
bat no - -
der no - speaker.1_4
Wirt no - speaker.1_4
Sie yes - speaker.3
schwieg no reported.thought.3 -
Bitte yes direct.speech.4.nonfact -
Nie yes indirect.speech.5|direct.thought.6 -
""".replace(" ", "\t")


@pytest.mark.parametrize("content", [SAMPLE, "\ufeff\n" + SAMPLE.replace("\n", "\t\r\n")])
def test_direct_speech_and_its_speakers_are_read(write, content):
    (labels,) = read_file(write("a.tsv", content))
    assert [len(sentence) for sentence in labels.document.sentences] == [6, 2, 1, 1]
    assert chains(labels) == [["der Wirt"]]
    quotes = [(quote.first, quote.last, quote.speaker) for quote in labels.quotes]
    assert quotes == [(0, 2, 1), (8, 8, 1), (9, 9, None)]


@pytest.mark.parametrize(
    ("new", "cause"),
    [("bat", "has 3 columns"), ("bat\tja", "must be yes or no"), ("\tno", "word .* is empty")],
)
def test_a_malformed_line_is_named(write, new, cause):
    with pytest.raises(InputError, match=f"a.tsv, line 5: .*{cause}"):
        read_file(write("a.tsv", SAMPLE.replace("bat\tno", new)))
