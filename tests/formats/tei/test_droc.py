import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.io.loading import read_file, read_labelled

EDITION = """<TEI><teiHeader><p>Lizenz</p></teiHeader><text><body><p>
<persName type="Core" xml:id="cr1" ><w xml:id="w1">Frau</w>
<w xml:id="w2">Holm</w>
</persName>
<w xml:id="w3">kam</w>
<w xml:id="w4">.</w>
<quote type="directspeech"><sp who="#cr4"/><w xml:id="w5">"</w>
<w xml:id="w6">Gib</w>
<persName ><w xml:id="w7">mir's</w></persName>
<w xml:id="w8">,</w>
<persName type="AppA" xml:id="cr2" prev="#cr99"><w xml:id="w9">Kind</w></persName>
<w xml:id="w10">"</w>
</quote>
<w xml:id="w11">,</w>
<w xml:id="w12">bat</w>
<persName type="pron" xml:id="cr4" prev="#cr1"><w xml:id="w13">sie</w></persName>
<persName type="pron" xml:id="cr5" prev="#cr99"><w xml:id="w14">es</w></persName>
<w xml:id="w15">.</w>
<quote type="name"><w xml:id="w16">Ende</w></quote>
<p>
<join results="s" scope ="root" target="#w2 #w3 #w4 #w5 "/>
<join results="s" scope ="root" target="#w6 #w7 "/>
<join results="s" scope ="root" target="#w17 "/>
<join results="p" scope ="root" target="#w2 #w3 "/>
<join results="p" scope ="root" target="#w6 #w7 "/>
</p></p></body></text></TEI>"""


def test_text_sentences_and_paragraphs(write):
    (labels,) = read_file(write("chapter.xml", EDITION))
    assert labels.document.text == 'Frau Holm kam.\n\n"Gib mir\'s, Kind", bat sie es. Ende'
    assert labels.document.sentences == [range(4), range(4, 15), range(15, 16)]
    assert labels.document.paragraphs == [range(4), range(4, 16)]


def test_entities_and_speakers(write):
    (labels,) = read_file(write("chapter.xml", EDITION))
    chains = [[mention.text for mention in entity.mentions] for entity in labels.entities]
    assert chains == [["Frau Holm", "sie"], ["Kind", "es"]]
    assert [(quote.first, quote.last, quote.speaker) for quote in labels.quotes] == [(4, 9, 1)]


def test_a_broken_target_is_named_with_its_line(write):
    with pytest.raises(InputError, match=r"line 23.*'#x'"):
        read_file(write("chapter.xml", EDITION.replace('"#w17 "', '"#x"')))


def test_the_corpus_has_its_known_size(data):
    chapters = [x for part in ("train", "dev", "test") for x in read_labelled(data / "droc" / part)]
    assert (len(chapters), sum(len(labels.mentions) for labels in chapters)) == (90, 51_790)
