"""HTML, EPUB and Word files give the text and chapters that a reader sees."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.formats.plain import split_collection
from hybridcoref.io import expand_folders, read_file, render_bytes
from tests.helpers import TALE, labelled

TEXT = "Am Wehr\n\nDie Müllerin kam.\n\nwas dann geschah\n\nSie rief: „Veit!“"
CHAPTERS = ["Am Wehr", "was dann geschah"]
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.fixture
def read(write):
    def read(name, content):
        (labels,) = read_file(write(name, content))
        return labels.document

    return read


def chapters(document):
    return [document.text[each.start : each.end] for each in document.headings]


def zipped(files):
    data = BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def xhtml(body):
    head = '<head><title/><script src="a.js"/></head>'
    root = f'<html xmlns="http://www.w3.org/1999/xhtml">{head}<body>{body}</body></html>'
    return f'<?xml version="1.0" encoding="utf-8"?>\n{root}'


def epub_files(tag="h2", contents=None):
    def item(name, href, more=""):
        return f'<item id="{name}" href="{href}" media-type="application/xhtml+xml" {more}/>'

    items = item("b", "text/a.xhtml") + item("a", "text/z%201.xhtml") + item("n", "notes.xhtml")
    spine = '<itemref idref="a"/><itemref idref="n" linear="no"/><itemref idref="b"/>'
    if contents == "nav":
        items += item("nav", "nav.xhtml", 'properties="nav"')
        spine = f'<itemref idref="nav"/>{spine}'
    elif contents == "ncx":
        items += '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    entries = {"text/z%201.xhtml": "1. Am Wehr", "text/a.xhtml#two": "Was dann geschah"}
    links = (f'<li><a href="{link}">{title}</a></li>' for link, title in entries.items())
    points = (
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="{link}"/></navPoint>'
        for link, title in entries.items()
    )
    return {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="O/book.opf"/></container>',
        "O/book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        "O/text/a.xhtml": xhtml(
            f'<a id="two"/><{tag}>was dann geschah</{tag}><p>Sie rief: „Veit!“</p>'
        ),
        "O/text/z 1.xhtml": xhtml(f"<{tag}>Am Wehr</{tag}><p>Die Müllerin kam.</p>"),
        "O/notes.xhtml": xhtml("<p>Eine Anmerkung.</p>"),
        "O/nav.xhtml": xhtml(f"<h1>Inhalt</h1><nav><ol>{''.join(links)}</ol></nav>"),
        "O/toc.ncx": f"<ncx><navMap>{''.join(points)}</navMap></ncx>",
    }


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<p>Die M&uuml;l<b>lerin</b>\n   kam.<p>Sie &lt;ging&gt;.",
            "Die Müllerin kam.\n\nSie <ging>.",
        ),
        ("Es war<br>\neinmal<br><br>ein Veit", "Es war\neinmal\n\nein Veit"),
        ("<div>Er<!-- a --> kam<div>heim</div>zu ihr</div>", "Er kam\n\nheim\n\nzu ihr"),
        ("<p>Er rief <q>Halt</q>.</p>", "Er rief „Halt“."),
        ('<p><img alt="E" src="e.png">r kam<img alt="Ein Bild">.</p>', "Er kam."),
        (
            '<p>Ve<span class="pagenum">[7]</span>it<sup><a href="#n">1</a></sup> kam.</p>',
            "Veit kam.",
        ),
        ('<p>Veit<a href="#n">[2]</a> kam <a href="b">heim</a>.</p>', "Veit kam heim."),
        ('<p>Ja.</p><aside epub:type="footnote">Nein.</aside><p hidden>Nie.</p>', "Ja."),
        ("<html><title>T</title><style>p{}</style><nav>Start</nav>Ja.<script>a<b</script>", "Ja."),
        ("<body><div>Anmelden</div><main><p>Ja.</p></main>Impressum</body>", "Ja."),
        ("<html><body><p>Ja.</p></body></html><p>Nein.</p>", "Ja.\n\nNein."),
        (
            '<div><div class="line">Ein Vers</div> <div class="line">noch einer</div></div>',
            "Ein Vers\nnoch einer",
        ),
        (
            "<table><tr><td>Veit.</td><td>Ja!</td></tr><tr><td>Ende</td></tr></table>",
            "Veit. Ja!\n\nEnde",
        ),
        ("<div><pre>Er kam\nheim.\n\nSie ging.</pre></div>", "Er kam\nheim.\n\nSie ging."),
        ("<p>" + "<font>" * 400 + "Ja.</p><p>Nein.</p>", "Ja.\n\nNein."),
    ],
)
def test_html_is_read_as_a_browser_shows_it(read, markup, text):
    assert read("a.html", markup).text == text


@pytest.mark.parametrize("name", ["a.htm", "a.txt", "a"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_fragment_is_told_by_its_tags(read, name, encoding):
    markup = "<h1>Am Wehr</h1>Die Müllerin kam.<h2>was dann geschah</h2><p>Sie rief: „Veit!“"
    document = read(name, markup.encode(encoding))
    assert (document.text, chapters(document)) == (TEXT, CHAPTERS)


@pytest.mark.parametrize("text", ["<Komm her> rief er.", "Er schrieb <p> und\n\n<br>\n\nhin."])
def test_prose_with_angle_brackets_stays_prose(read, text):
    assert read("a.txt", text).text == text


def test_chapters_without_heading_tags_are_found_as_in_plain_text(read):
    parts = ["Erstes Kapitel", *TALE.split("\n\n"), "Zweites Kapitel", *TALE.split("\n\n")]
    document = read("a.html", "<h1>Die Axt</h1>" + "".join(f"<p>{part}</p>" for part in parts))
    assert chapters(document) == ["Die Axt", "Erstes Kapitel", "Zweites Kapitel"]


@pytest.mark.parametrize(("tag", "contents"), [("h2", None), ("p", "nav"), ("p", "ncx")])
def test_an_epub_is_read_in_the_order_of_its_spine(read, tag, contents):
    document = read("a.epub", zipped(epub_files(tag, contents)))
    assert (document.text, chapters(document)) == (TEXT, CHAPTERS)


def test_a_word_file_is_read_with_its_changes_accepted_and_without_notes(read):
    def run(text):
        return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'

    def paragraph(runs, style="Standard"):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'

    changed = f"<w:del><w:r><w:delText>ging</w:delText></w:r></w:del><w:ins>{run('kam')}</w:ins>"
    note = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    body = (
        paragraph(run("Am Wehr 1"), "Verzeichnis1")
        + paragraph(run("Am Wehr"), "Titel")
        + paragraph(run("Die Mül") + run("lerin ") + changed + run(".") + note)
        + paragraph("")
        + paragraph(run("was dann geschah"), "berschrift1")
        + paragraph(run("Sie rief: „Veit!“"))
    )
    names = {"Verzeichnis1": "toc 1", "Titel": "Title", "berschrift1": "heading 1"}
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in names.items()
    )
    notes = f'<w:footnote w:id="2">{paragraph(run("Vgl. oben."))}</w:footnote>'
    files = {
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {WORD}>{styles}</w:styles>",
        "word/footnotes.xml": f"<w:footnotes {WORD}>{notes}</w:footnotes>",
    }
    document = read("a.docx", zipped(files))
    assert (document.text, chapters(document)) == (TEXT, CHAPTERS)


LOCKED = '<encryption><CipherReference URI="O/text/a.xhtml"/></encryption>'
REFUSED = {
    "a PDF.*pdftotext": b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\x00",
    "old Word.*docx": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(40),
    "RTF": rb"{\rtf1\ansi Ja}",
    "Kindle": bytes(60) + b"BOOKMOBI",
    "not TEI, XMI or HTML": '<div xmlns="http://www.tei-c.org/ns/1.0"><p>Ja</p><p>Nein</p></div>',
    "cannot be read to the end": "<p>" + "<b>" * 5000 + "Ja",
    "neither EPUB nor Word": zipped({"content.xml": "<a/>"}),
    "cannot be unpacked": zipped(epub_files())[:-40],
    "unpacks to more than": zipped({"word/document.xml": bytes(31_000_000)}),
    "damaged Word": zipped({"word/document.xml": "<w:document"}),
    "lacks O/book.opf": zipped({k: v for k, v in epub_files().items() if k != "O/book.opf"}),
    "copy-protected": zipped(epub_files() | {"META-INF/encryption.xml": LOCKED}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_with_the_cause(read, cause):
    with pytest.raises(InputError, match=f"book.*: .*{cause}"):
        read("book", REFUSED[cause])


@pytest.mark.parametrize("format", ["characters", "mentions", "quotes", "html", "text"])
def test_our_own_tables_and_pages_are_refused(read, format):
    output = render_bytes(labelled("[Anna]1 sah [sich]1 ."), format)
    for saved in (output, output.replace(b";", b"\t").replace(b"\r\n", b"\n")):
        with pytest.raises(InputError, match="of results, which cannot be read back"):
            read("a.txt", saved)


def test_a_folder_gives_its_html_but_not_our_pages(write, tmp_path):
    text = write("a.html", "<p>Anna kam.</p>")
    write("b.html", render_bytes(labelled("[Anna]1 kam ."), "html"))
    write("~$a.docx", "a lock")
    assert expand_folders([tmp_path]) == [text]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p>Ja.</p><p class="pagebreak">Er kam.</p>', "Ja.\n\nEr kam."),
        ('<div class="chapter pagebreak"><p>Er kam.</p></div>', "Er kam."),
        ('<h2 class="pagebreak">II.</h2><p>Er kam.</p>', "II.\n\nEr kam."),
        ('<p>Er <span class="pagebreak">[S. 12]</span>kam.</p>', "Er kam."),
        ('<p>Er <span epub:type="pagebreak">xiv</span>kam.</p>', "Er kam."),
    ],
)
def test_text_that_starts_a_new_page_is_kept(read, markup, text):
    assert read("a.html", markup).text == text


TITLES = ["Die Nixe", "Der Riese", "Die Fee"]
STORY = f"<p>{TALE}</p>"


@pytest.mark.parametrize(
    ("name", "whole", "tale"),
    [
        ("a.html", "<h1>Märchen</h1>{}", f"<h2>{{}}</h2>{STORY}<h3>Der Abend</h3>{STORY}"),
        (
            "a.xml",
            "<TEI><text><body>{}</body></text></TEI>",
            f"<div><head>{{}}</head>{STORY}<div><head>Der Abend</head>{STORY}</div></div>",
        ),
    ],
    ids=["HTML", "TEI"],
)
def test_a_tale_keeps_its_deeper_headings(read, name, whole, tale):
    document = read(name, whole.format("".join(map(tale.format, TITLES))))
    assert [each.name for each in split_collection(document)] == TITLES


def test_a_higher_heading_at_the_end_fuses_no_tales(read):
    titles = [f"{title} {where}" for title in TITLES for where in ("im Wald", "am See", "im Moor")]
    tales = "".join(f"<h2>{title}</h2>{STORY}" for title in titles)
    document = read("a.html", f"<h1>Märchen</h1>{STORY}{tales}<h1>Zur Autorin</h1>{STORY}")
    assert [each.name for each in split_collection(document)][1:-1] == titles


def test_a_style_that_is_based_on_a_heading_marks_a_chapter(read):
    styles = (
        '<w:style w:type="paragraph" w:styleId="h"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:type="paragraph" w:styleId="own"><w:name w:val="Anna\'s Titel"/>'
        '<w:basedOn w:val="h"/></w:style>'
    )
    own = '<w:pPr><w:pStyle w:val="own"/></w:pPr>'
    body = "".join(
        f"<w:p>{own if part in CHAPTERS else ''}<w:r><w:t>{part}</w:t></w:r></w:p>"
        for part in TEXT.split("\n\n")
    )
    files = {
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {WORD}>{styles}</w:styles>",
    }
    assert chapters(read("a.docx", zipped(files))) == CHAPTERS


def test_a_rule_file_in_a_folder_is_no_text(write, caplog):
    tale = write("in/a.txt", TALE)
    write("in/rules.yaml", "extends: novel")
    assert expand_folders([tale.parent]) == [tale]
    assert "rules.yaml" in caplog.text
