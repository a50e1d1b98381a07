import textwrap

import pytest

from hybridcoref.core.document import Document, Passage
from hybridcoref.formats.plain import HEADER, LICENCE, read_plain, split_collection
from hybridcoref.io import read_file
from tests.helpers import PLAY, TALE

PROSE = "Ein König ritt durch den Wald" + " und über das Feld" * 10 + "."
NEW_HEADER = (
    "The Project Gutenberg eBook of Märchen\n\nTitle: Märchen\n\n"
    "*** START OF THE PROJECT GUTENBERG EBOOK MÄRCHEN AUS\nDEM WALD ***\n\n\n"
    "Produced by A. Leser and the Online Distributed\nProofreading Team"
)
NEW_LICENCE = (
    "End of Project Gutenberg's Märchen, by Niemand\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK MÄRCHEN ***\n\nThe terms of use follow."
)
OLD_HEADER = (
    "Copyright laws differ.\n\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*\n\n"
    'This Etext is in German.\n\nDas Buch stammt vom "Gutenberg Projekt-DE".'
)
OLD_LICENCE = "Ende dieses Projekt Gutenberg Etextes Märchen."


def read(*paragraphs):
    return read_plain("\n\n".join(paragraphs), "book.txt", "book")


def headings(*paragraphs):
    return [heading.label for heading in read(*paragraphs).headings]


def names(*paragraphs):
    return [tale.name for tale in split_collection(read(*paragraphs))]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("frame", [(NEW_HEADER, NEW_LICENCE), (OLD_HEADER, OLD_LICENCE)])
def test_gutenbergs_frame_is_skipped_with_a_notice(frame, line_end, caplog):
    header, licence = (part.replace("\n", line_end) for part in frame)
    document = read(header, "Die Müllerin", TALE, licence)
    assert [document.text[each.start : each.end] for each in document.skipped] == [header, licence]
    assert [heading.label for heading in document.headings] == ["Die Müllerin"]
    assert caplog.messages == [f"book.txt: skipped {HEADER} and {LICENCE}"]


def test_books_in_one_file_are_all_kept():
    tales = split_collection(read(*[NEW_HEADER, "Die Nixe", TALE, NEW_LICENCE] * 2))
    assert [tale.name for tale in tales] == ["Die Nixe", "Die Nixe (2)"]
    assert tales[1].text == f"Die Nixe\n\n{TALE}"


@pytest.mark.parametrize(
    "titles",
    [
        ["Der Froschkönig", "Tischlein deck dich"],
        ["Die sieben Raben.", "Hans im Glück."],
        ["1. Der Froschkönig", "2. Hans heiratet"],
        ["Erstes Kapitel.", "Einundzwanzigstes Capitel."],
        ["Kapitel 1: Er kommt!", "2. Kapitel"],
        ["I.", "II."],
        ["DER FROSCHKÖNIG.", "HANS HEIRATET."],
        ["# Wer kommt?", "## Er kam."],
    ],
    ids=lambda titles: titles[0],
)
@pytest.mark.parametrize("width", [60, 1000])
def test_a_collection_is_cut_at_its_headings(titles, width):
    prose = textwrap.fill(PROSE, width)
    document = read(titles[0], prose, titles[1], prose)
    tales = split_collection(document)
    assert [tale.name for tale in tales] == [title.strip("# .") for title in titles]
    assert "".join(tale.text for tale in tales) == document.text
    for tale, title in zip(tales, titles, strict=True):
        assert document.text.startswith(tale.text, tale.offset)
        assert [(each.start, each.end) for each in tale.headings] == [(0, len(title))]


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["Anna kam."],
        [PROSE, "1. Er soll kommen.", "2. Er soll schweigen."],
        [PROSE, "Er schwieg."],
        [PROSE, "Keine Antwort."],
        [PROSE, "„Guten Morgen“"],
        [PROSE, "Die Katze antwortete", "„Ich schlafe nicht,", "Ich wache.“"],
        [PROSE, "Da lachte Hans", PROSE, "Die Katze sagte zum Hund"],
        [PROSE, "Liebe Mutter!", PROSE, "Dein Karl"],
        [PROSE, "* * *"],
    ],
    ids=lambda paragraphs: paragraphs[-1],
)
def test_short_lines_of_the_story_are_no_headings(paragraphs):
    assert headings(*paragraphs, PROSE) == []


def test_a_speaker_is_no_heading():
    play = PLAY.replace("WIRT. ", "1. WIRT.\n\n").replace("GAST. ", "GAST.\n\n")
    assert headings("DER BRIEF", "ERSTER AKT.", play) == ["DER BRIEF", "ERSTER AKT."]


def test_a_title_may_follow_the_tale_before_it_without_a_gap():
    tales = (f"{title}\n\n\n{PROSE}\n\n{PROSE}" for title in ("Die Nixe.", "Der Riese."))
    assert names("\n".join(tales)) == ["Die Nixe", "Der Riese"]


def test_text_before_the_first_heading_is_kept():
    assert names(PROSE, "Die Nixe", PROSE, "DIE NIXE", PROSE) == [
        "book",
        "Die Nixe",
        "DIE NIXE (2)",
    ]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_table_of_contents_makes_no_tales(gap):
    contents = gap.join(["Inhalt", "1. Die Nixe ..... 3", "2. Der Riese ..... 9"])
    book = ["Märchen", "von Anna Berg", contents, "1. Die Nixe", PROSE, "2. Der Riese", PROSE]
    assert names(*book) == ["1. Die Nixe", "2. Der Riese"]
    (skipped,) = read(*book).skipped
    assert read(*book).text[skipped.start : skipped.end] == contents


def test_a_number_and_its_title_make_one_name():
    assert names("I.", "Die Nixe", PROSE, "II.", "Der Riese", PROSE) == [
        "I. Die Nixe",
        "II. Der Riese",
    ]


def test_a_tale_keeps_its_chapters():
    chapters = ["I.", PROSE, "II.", PROSE]
    assert names("Die Nixe", *chapters, "Der Riese", *chapters) == ["Die Nixe", "Der Riese"]


def test_turns_go_with_their_scene():
    scenes, turns = [Passage(0, 1, "I"), Passage(8, 10, "II")], [Passage(11, 16, "anna")]
    first, second = split_collection(
        Document("play", "I Geh.\n\nII Komm.", headings=scenes, turns=turns)
    )
    assert (first.turns, second.turns) == ([], [Passage(3, 8, "anna")])


def test_a_text_without_headings_stays_whole(caplog):
    document = read(TALE)
    assert split_collection(document) == [document]
    assert "no headings" in caplog.text


def collection(titles, above=4, below=2, body=f"{PROSE}\n\n{PROSE}"):
    """The numbers count the empty lines around each title."""
    return ("\n" * (above + 1)).join(title + "\n" * (below + 1) + body for title in titles)


ODD_TITLES = [
    "Wer zuletzt lacht, lacht am besten.",
    "Mühle, mahl!",
    "Wo bleibt der Schnee?",
    "Da war die Not groß",
    "»Nimm mich mit«",
    "Von einem Knecht, der sieben Jahre diente\nund am Ende doch nur einen alten Hut dafür bekam, "
    "der ihm nicht paßte.",
]


@pytest.mark.parametrize("title", ODD_TITLES)
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("number", ["", "{}.\n\n"], ids=["bare", "numbered"])
def test_a_line_that_is_set_off_like_the_titles_is_one(title, place, number):
    titles = ["Die Nixe.", "Der Riese."]
    titles.insert(place, title)
    titles = [number.format(at) + each for at, each in enumerate(titles, start=1)]
    body = "\n\n".join([textwrap.fill(PROSE, 70)] * 3)
    assert names(collection(titles, body=body)) == [
        " ".join(each.split()).rstrip(".") for each in titles
    ]


@pytest.mark.parametrize(
    ("form", "above"),
    [("{}", 3), ("_{}_", 1), ("7. {}", 1), (" " * 20 + "{}", 1), ("{}\n=====", 1)],
    ids=["space above", "emphasis", "numbered", "centred", "underlined"],
)
def test_titles_may_be_set_off_in_other_ways(form, above):
    titles = ["Die Nixe", "Mühle, mahl!", "Der Riese"]
    found = names(collection(map(form.format, titles), above, 1))
    assert [name.removeprefix("7. ") for name in found] == titles


def test_titles_need_not_look_like_titles_at_all():
    assert names(collection(ODD_TITLES[1:4])) == ODD_TITLES[1:4]


@pytest.mark.parametrize(
    ("titles", "above", "below", "inner"),
    [
        (["Die Nixe", "Der Riese", "Die Fee"], 4, 2, ["Der Aufbruch", "Die Heimkehr"]),
        (["Die Nixe", "Der Riese", "Die Fee"], 4, 1, ["\nDer Aufbruch", "\nDie Heimkehr"]),
        (["Die Nixe", "Der Riese", "Die Fee"], 1, 1, ["1. Der Aufbruch", "2. Die Heimkehr"]),
        (["Die Nixe", "Der Riese"], 1, 1, ["Erstes Kapitel", "Zweites Kapitel", "Drittes Kapitel"]),
        (["1. Die Nixe", "2. Der Riese", "3. Die Fee"], 1, 1, ["Der Aufbruch", "Die Heimkehr"]),
        (["1. Die Nixe", "2. Der Riese", "3. Die Fee"], 1, 1, ["I.", "II."]),
        (["DIE NIXE", "DER RIESE", "DIE FEE"], 1, 1, ["Der Aufbruch", "Die Heimkehr"]),
        (["# Die Nixe", "# Der Riese", "# Die Fee"], 1, 1, ["## Der Aufbruch", "## Die Heimkehr"]),
    ],
)
@pytest.mark.parametrize("tales_with_parts", [[0], [1], [-1], [0, 1, -1]], ids=str)
def test_a_tale_is_not_cut_at_its_inner_headings(titles, above, below, inner, tales_with_parts):
    tales = [collection([title], above, below) for title in titles]
    for at in {at % len(tales) for at in tales_with_parts}:
        tales[at] += "".join(f"\n\n{heading}\n\n{PROSE}\n\n{PROSE}" for heading in inner)
    assert names(("\n" * (above + 1)).join(tales)) == [title.strip("# ") for title in titles]


@pytest.mark.parametrize(
    "groups",
    [("Erster Band", "Zweiter Band"), ("TIERMÄRCHEN", "ZAUBERMÄRCHEN"), ("# Tiere", "# Zauber")],
)
def test_a_group_of_tales_is_not_one_tale(groups):
    titles = ["Der Fuchs", "Der Dachs", "Die Nixe", "Die Fee"]
    marked = [f"## {title}" if groups[0][0] == "#" else title for title in titles]
    halves = (f"{groups[at]}\n\n\n{collection(marked[2 * at :][:2], 2, 1)}" for at in (0, 1))
    assert names("\n\n\n\n\n".join(halves)) == titles


@pytest.mark.parametrize("gaps", [(2, 3, 2, 2), (1, 1, 2, 1), (4, 3, 4, 5), (1, 1, 3, 1)], ids=str)
def test_uneven_space_fuses_no_tales(gaps):
    titles = ["Die Nixe", "Der Riese", "Die Fee", "Der Zwerg", "Die Hexe"]
    tales = (
        "\n" * (gap + 1) + collection([t], 0, 1) for t, gap in zip(titles, (0, *gaps), strict=True)
    )
    assert names("".join(tales)) == titles


@pytest.mark.parametrize("form", ["{}\n\nAnna Berg", "Anna Berg\n\n{}", "{}\n\nvon Anna Berg"])
@pytest.mark.parametrize("above", [1, 4])
def test_the_author_is_no_part_of_a_title(form, above):
    titles = ["Die Nixe", "Der Riese", "Die Fee"]
    assert names(collection(map(form.format, titles), above, 1)) == titles


@pytest.mark.parametrize("above", [1, 4])
def test_the_end_of_a_tale_stays_with_it(above):
    text = collection(["Die Nixe", "Der Riese"], above, 1, f"{PROSE}\n\n{PROSE}\n\nENDE")
    tales = split_collection(read(text))
    assert [(tale.name, tale.text.split()[-1]) for tale in tales] == [
        ("Die Nixe", "ENDE"),
        ("Der Riese", "ENDE"),
    ]


def test_the_tales_are_counted_without_title_page_and_preface(caplog):
    caplog.set_level("INFO")
    titles = ["Vorwort", "1. Die Nixe", "2. Der Riese", "Anmerkungen"]
    found = names("Alte Märchen", "gedruckt bei Berg, 1850.\n\n", collection(titles))
    assert found == ["book", *titles]
    assert caplog.messages == [
        "book: found 2 tales, besides the text before them, Vorwort and Anmerkungen"
    ]


def test_contents_may_wrap_and_join_a_number_to_its_title():
    contents = (
        "Inhalt\n\nErstes Kapitel: Die Nixe    3\nZweites Kapitel: Wie der Riese\n"
        "   das Tanzen lernte    9\nDrittes Kapitel: Die Fee    15"
    )
    titles = [
        "Erstes Kapitel\n\nDie Nixe",
        "Zweites Kapitel\n\nDer Riese",
        "Drittes Kapitel\n\nDie Fee",
    ]
    document = read(contents, collection(titles))
    assert [document.text[each.start : each.end] for each in document.skipped] == [contents]


@pytest.mark.parametrize(
    ("insert", "label"),
    [
        ("[Illustration]", "illustrations"),
        ("[Illustration: Der König [links]\nund sein Pferd]", "illustrations"),
        ("![Der König](bilder/1.png)", "illustrations"),
        ("[Fußnote 1: Ein Vetter des Kaisers.]", "footnotes"),
        ("[1] Ein Vetter des Kaisers.", "footnotes"),
        ("[Anmerkungen zur Transkription:\n\nAlles ist getreu.]", "the editor's notes"),
    ],
)
def test_pictures_and_notes_are_skipped_and_set_nothing_off(insert, label, caplog):
    document = read("Die Nixe", f"{PROSE}[1]", insert, "Keine Antwort.", PROSE)
    assert [document.text[each.start : each.end] for each in document.skipped] == [insert]
    assert [heading.label for heading in document.headings] == ["Die Nixe"]
    assert caplog.messages == [f"book.txt: skipped {label}"]


@pytest.mark.parametrize(
    "text",
    [
        f"[1] {PROSE}\n\n[2] {PROSE}",
        f"---\nAnna: Komm her!\n---\n{PROSE}",
        f"[Bild und Ton] {PROSE}",
    ],
    ids=["numbered paragraphs", "rules", "brackets"],
)
def test_what_only_looks_like_an_editors_addition_is_kept(text):
    assert read(text).skipped == []


def test_a_real_collection_has_its_thirty_tales(data):
    (book,) = read_file(data / "sources/gutenberg/29796-8.txt.gz")
    numbers = [tale.name.partition(".")[0] for tale in split_collection(book.document)]
    assert [int(number) for number in numbers if number.isdecimal()] == list(range(1, 31))


@pytest.mark.parametrize(
    ("piece", "following"),
    [
        ("Die Katze antwortete", "„Ich schlafe nicht, ich wache.“"),
        ("Als es Abend wurde, holte der Knecht die", PROSE),
        ("„Schläfst du noch?", PROSE),
        ("Er ging heim. Dort schlief er.", PROSE),
        (PROSE[:150], PROSE),
    ],
    ids=["inquit", "page break", "open quote", "two sentences", "long"],
)
def test_a_piece_of_the_story_may_have_a_titles_room(piece, following):
    second = collection([piece], body=following)
    text = "\n\n\n\n\n".join(
        [collection(["Die Nixe.", "Der Riese."]), second, collection(["Die Fee."])]
    )
    assert names(text) == ["Die Nixe", "Der Riese", "Die Fee"]


def test_joined_files_stay_apart_if_one_opens_with_a_chapter():
    with_parts = f"Die Fee.\n\n\nErstes Märchen.\n\n{PROSE}\n\n\n\n\n\nZweites Märchen.\n\n{PROSE}"
    files = [collection(["Die Nixe."]), with_parts, collection(["Der Riese."])]
    assert names("\n".join(files)) == ["Die Nixe", "Die Fee", "Der Riese"]


@pytest.mark.parametrize("title", ["»Nimm mich mit!«", "vom Esel, der nicht wollte", "Wer kommt?"])
@pytest.mark.parametrize("count", ["{}. ", "{}) ", "Nr. {} "])
def test_the_last_counted_title_may_begin_in_any_way(title, count):
    titles = ["Die Nixe", "Der Riese", title]
    titles = [count.format(at) + each for at, each in enumerate(titles, start=1)]
    assert names(collection(titles, 1, 1)) == titles


@pytest.mark.parametrize("mark", ["## ", "{}. "])
def test_a_tale_may_begin_directly_under_its_title(mark):
    titles = ["Die Nixe", "Wer kommt?", "Mühle, mahl!", "Der Riese"]
    titles = [mark.format(at) + each for at, each in enumerate(titles, start=1)]
    body = f"{textwrap.fill(PROSE, 70)}\n\nAm Abend schlief er ein."
    assert headings(collection(titles, 1, 0, body)) == [each.strip("# ") for each in titles]


def test_any_title_may_have_its_author_under_it():
    titles = ["Die Nixe", *ODD_TITLES[1:4]]
    assert names(collection((f"{each}\n\nVon Anna Berg" for each in titles), 3, 1)) == titles


@pytest.mark.parametrize("keys", ["Title: Die Nixe", "# Entwurf\ntitle: Die Nixe", '"title": Nixe'])
def test_front_matter_is_skipped_as_people_type_it(keys):
    front = f"---\n{keys}\n---"
    assert read(front, PROSE).skipped == [Passage(0, len(front), "the front matter")]
