import pytest
import stanza
from stanza.utils.conll import CoNLL

import hybridcoref
from hybridcoref.core.files import RESOURCES
from hybridcoref.formats.token_files import from_stanza
from tests.helpers import TALE, chains

PARSED = """\
1 Anna Anna PROPN NE Gender=Fem|Number=Sing 2 nsubj _ _
2 ging gehen VERB VVFIN _ 0 root _ _
3-4 zum _ _ _ _ _ _ _ _
3 zu zu ADP APPR _ 5 case _ _
4 dem der DET ART _ 5 det _ _
5 Tor Tor NOUN NN Gender=Neut|Number=Sing 2 obl _ SpaceAfter=No
6 . . PUNCT $. _ 2 punct _ _

1 Sie sie PRON PPER _ 2 nsubj _ _
2 sang singen VERB VVFIN _ 0 root _ _
""".replace(" ", "\t")


@pytest.fixture(scope="module")
def sieves():
    return hybridcoref.Pipeline("fairy-tale", system="sieves")


def test_a_documents_words_and_parse_are_taken_over(sieves):
    result = sieves.resolve(CoNLL.conll2doc(input_str=PARSED))
    assert result.document.text == "Anna ging zum Tor. Sie sang"
    assert [word.head for word in result.document.parse] == [1, None, 3, 1, 1, 6, None]
    assert ["Anna", "Sie"] in chains(result)


def test_the_offsets_of_a_multi_word_token_are_its_parents():
    sentences = [
        [
            {"id": (1, 2), "text": "Zum", "misc": "start_char=2|end_char=5"},
            {"id": 1, "text": "Zu"},
            {"id": 2, "text": "dem"},
            {"id": 3, "text": "Tor", "misc": "start_char=7|end_char=10"},
        ],
        [{"id": 1, "text": "Ja", "misc": "start_char=12|end_char=14"}],
    ]
    document = from_stanza(stanza.Document(sentences, text="  Zum  Tor\n\nJa"), "a")
    assert [token.text for token in document.tokens] == ["Zum", "Tor", "Ja"]
    assert list(document.paragraphs) == [range(2), range(2, 3)]
    assert not document.parse


def test_an_empty_document_gives_an_empty_result(sieves):
    assert chains(sieves.resolve(stanza.Document([], text=""))) == []


def test_the_processor_ends_a_stanza_pipeline(sieves, write):
    hybridcoref.register_stanza_processor()
    hybridcoref.register_stanza_processor()
    pipeline = stanza.Pipeline(
        "de",
        processors="tokenize,hybridcoref",
        download_method=None,
        resources_filepath=str(RESOURCES / "parser/resources.json"),
        tokenize_model_path=str(RESOURCES / "parser/tokenize.pt"),
        hybridcoref_domain="fairy-tale",
        hybridcoref_system="sieves",
        hybridcoref_cast=write("cast.yaml", "- {name: Kunz, aliases: [Konrad]}"),
        logging_level="ERROR",
    )
    first, second = pipeline.bulk_process(["Er kam.", TALE])
    assert chains(first.hybridcoref) == [["Er"]]
    result = second.hybridcoref
    assert [token.text for token in result.document.tokens] == [
        token.text for token in second.iter_tokens()
    ]
    assert len(result.document.paragraphs) == 2
    assert "Kunz" in [entity.name for entity in result.entities]
    assert result.provenance["options"]["domain"] == "fairy-tale"
