"""What the elements of TEI mean for the text that a reader sees."""

import re

from hybridcoref.formats.tei.markup import Element


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


NAMESPACE = "http://www.tei-c.org/ns/1.0"
# The `resp` of all that we add: who wrote it, and in which version of the format.
AUTHOR, VERSION = "hybridcoref:", "1"
SIGNATURE = f'resp="{AUTHOR}{VERSION}"'

WORKS, CORPORA = _names("TEI TEI.2"), _names("teiCorpus teiCorpus.2")
DIVISIONS = _names("text front body back group div div0 div1 div2 div3 div4 div5 div6 div7")
PARAGRAPHS = DIVISIONS | _names(
    "p ab head lg sp spGrp speaker stage u list item table row opener closer salute signed dateline"
    " byline postscript epigraph argument trailer floatingText set prologue epilogue"
)
LINES = _names("l cell addrLine")
# Elements that hold text, and cannot hold an <rs>.
SEALED = _names(
    "w m c pc g ex am idno ident code att gi tag val altIdent locus geo postBox postCode dim"
    " depth height width dimensions measureGrp msName collection institution repository oRef pRef"
)
# Of the children of such an element one is read: one of these, or else the first.
ALTERNATIVES = {"choice": ("corr", "reg", "expan", "ex"), "app": ("lem",), "subst": ("add",)}
REFERENCES = _names("rs persName name")

_NO_TEXT = _names(
    "note noteGrp fw figure formula del surplus gap metamark index desc witDetail wit interp"
    " interpGrp spanGrp fs castList titlePage listPerson listPlace listBibl listWit"
)
_NO_TEXT_DIVISIONS = _names("notes contents toc index titlepage imprint advertisement")
_WORD = re.compile(r"[^\W\d]{2}")


def is_text(element: Element) -> bool:
    """Whether it belongs to the work. A <ref> without a word in it is the mark of a note."""
    if element.name in DIVISIONS:
        return element.attributes.get("type", "").lower() not in _NO_TEXT_DIVISIONS
    if element.name == "ref":
        return bool(_WORD.search(element.text()))
    return element.name not in _NO_TEXT


def is_ours(element: Element) -> bool:
    return element.attributes.get("resp", "").startswith(AUTHOR)


def works_in(root: Element) -> list[Element]:
    """Each <TEI> that has a text, in the order of the file."""
    own = [root] if root.name in WORKS and root.elements("text") else []
    return own + [work for child in root.elements(*WORKS, *CORPORA) for work in works_in(child)]
