"""Small TEI editions for tests."""

import re

from hybridcoref.formats.labels import Chain, as_text, resolution_at
from hybridcoref.formats.tei_reader import read_tei

NAMESPACE = "http://www.tei-c.org/ns/1.0"
HEADER = """
  <teiHeader>
    <fileDesc><titleStmt><title>Am Wehr</title></titleStmt></fileDesc>{}
  </teiHeader>"""
CAST = """
    <profileDesc>
      <particDesc>
        <listPerson>
          <person xml:id="wirt" sex="MALE"><persName>Kaspar Veit</persName></person>
          <person xml:id="grete" sex="FEMALE"><persName>Grete</persName></person>
          <personGrp xml:id="bauern" sex="MALE"><name>Die Bauern</name></personGrp>
        </listPerson>
      </particDesc>
    </profileDesc>"""


def tei(body, profile="", prologue=""):
    text = f"<text><body>{body}</body></text>"
    return f'{prologue}<TEI xmlns="{NAMESPACE}">{HEADER.format(profile)}\n  {text}\n</TEI>\n'


def turn(who, heading, words):
    speaker = f"<speaker>{heading}</speaker>" if heading else ""
    return f"<sp{f' who={who!r}' if who else ''}>{speaker}<p>{words}</p></sp>\n"


def read_all(content):
    return read_tei(content.encode() if isinstance(content, str) else content, "a.xml", "a")


def read(content):
    (labels,) = read_all(content)
    return labels


def marked(document, *chains):
    """A result with these mentions, each being the first place where its words stand."""

    def span(words):
        start = document.text.index(words)
        return start, start + len(words)

    return resolution_at(as_text(document), [Chain([[span(m)] for m in each]) for each in chains])


def without_ours(content):
    """What we add, taken out by plain search, as a user would."""
    content = re.sub(r"\s*<listPerson resp=.*?</listPerson>", "", content, flags=re.DOTALL)
    for name in ("particDesc", "profileDesc", "standOff"):
        content = re.sub(rf"\s*<{name}>\s*</{name}>", "", content)
    ours = re.compile(r'<rs [^>]*"hybridcoref:1">((?:(?!<rs [^>]*hybridcoref).)*?)</rs>', re.DOTALL)
    while ours.search(content):
        content = ours.sub(r"\1", content)
    return content.replace("]]><![CDATA[", "")
