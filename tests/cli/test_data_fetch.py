"""`data fetch` against a server on loopback: with corpora of our own making, and the real ones."""

import gzip
import json
import lzma
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.formats.reading import read_file
from hybridcoref.workflows.corpora import catalogue
from hybridcoref.workflows.corpora.download import read_copy
from recipes.corpora import content_of, write_resources

NAMES = ("grimm", "novels", "gerdracor", "pcc")


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(path := unquote(self.path))
        if path not in self.server.files:
            self.send_error(404)
            return
        content = read_copy(self.server.files[path])
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:5] if path.endswith(self.server.breaks_off) else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.asked, server.breaks_off = {}, [], ()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def output(tmp_path):
    return tmp_path / "output"


@pytest.fixture
def fetch(run, server, output):
    def fetch(*names, url=f"http://127.0.0.1:{server.server_port}/"):
        return run("data", "fetch", *names, "-o", output, "--base-url", url)

    return fetch


def publish(server, folder):
    for corpus in catalogue.read_catalogue(catalogue.BUNDLED).values():
        for source in corpus.sources:
            path = f"/{corpus.repository}/{corpus.commit}/{source.path}"
            server.files[path] = folder / source.copy


def document(name, *paragraphs):
    """CoNLL-U from `word/MISC` items."""
    lines = [f"# newdoc id = {name}"]
    for paragraph in paragraphs:
        lines.append("# newpar")
        for number, item in enumerate(paragraph.split(), start=1):
            word, _, misc = item.partition("/")
            lines.append("\t".join([str(number), word, *"_______", misc or "_"]))
        lines.append("")
    return "\n".join(lines)


@pytest.fixture
def originals(write, tmp_path, monkeypatch, server):
    """Four tiny corpora, which the recipe has catalogued and the server offers."""
    write(
        "data/sources/index.tsv",
        "document\tsplit\ttitle\tpath_in_source_repository\tcopy\n"
        "roman\tlong\tAm Deich\tlevel1/R1.xml\tsources/eltec/R1.xml.gz\n"
        "tale\ttest\tDie Möwe\ttales/Die Möwe (1).txt\tsources/grimm/tale.txt\n",
    )
    write("data/sources/grimm/tale.txt", "Die Möwe.\n\nFrau Möwe rief\n „komm“\n\nEr kam.")
    tale = document(
        "tale",
        "Frau/Entity=(e1-person-1 Möwe/Entity=e1) rief „/Addressee=e2|SpaceAfter=No|Speaker=e1 "
        "komm/SpaceAfter=No “",
        "Er/Entity=(e2-person-1) kam/SpaceAfter=No .",
    )
    write("data/grimm/test/tale.conllu", tale)
    write("data/grimm/test-text/tale.txt", "Frau Möwe rief „komm“\n\nEr kam.\n")
    tei = (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>Am Deich</teiHeader><text>'
        "<head>Eins</head><p>Jan &amp; <hi>Gesa</hi> war<pb/>ten</p><l>Ein Vers</l><p>Ebbe</p>"
        "</text></TEI>"
    )
    write("data/sources/eltec/R1.xml.gz", gzip.compress(tei.encode()))
    roman = document("roman", "Jan/Entity=(e1-person-1) & Gesa/Entity=(e2-person-1) warten", "Ebbe")
    write("data/novels/long/roman.conllu", roman)
    write("data/novels/long-text/roman.txt", "Jan & Gesa warten\n\nEbbe\n")
    conll = b"#begin document (x)\r\n0\tIch\t(1)\r\n\r\n#end document\r\n"
    write("data/gerdracor/dev/Spiel_Act1.part.conll.gz", gzip.compress(conll))
    write("data/gerdracor/whole/Spiel.conll.gz", gzip.compress(conll))
    for name in ("dev/a", "test/b", "train/c"):
        write(f"data/pcc/{name}.conll", conll)
    write_resources(tmp_path / "data", tmp_path / "resources")
    monkeypatch.setattr(catalogue, "BUNDLED", tmp_path / "resources")
    publish(server, tmp_path / "data")
    return tmp_path / "data"


def files_in(folder, *names):
    found = (file for name in names for file in (folder / name).rglob("*") if file.is_file())
    return sorted(file.relative_to(folder) for file in found)


def assert_same(built, original):
    if built.suffix != ".conllu":
        assert read_copy(built) == read_copy(original), built
        return
    (ours,), (theirs,) = read_file(built), read_file(original)
    assert content_of(ours) == content_of(theirs), built
    assert ours.document.source.heads == theirs.document.source.heads, built


def test_the_corpora_are_built_as_they_were_catalogued(fetch, originals, output):
    code, out, _ = fetch(*NAMES)
    assert (code, files_in(output, ".")) == (0, files_in(originals, "."))
    for file in files_in(output, "."):
        assert_same(output / file, originals / file)
    assert "CC BY-NC-SA 4.0" in out
    assert "all 3 files match their SHA-256" in out


def test_the_real_corpora_come_back_the_same(fetch, server, data, output):
    """Every file is built and all are compared, but for the CoNLL-U of `train`: one in ten."""
    publish(server, data)
    assert fetch(*NAMES)[0] == 0
    files = files_in(output, ".")
    assert files == files_in(data, *NAMES, "sources")
    for number, file in enumerate(files):
        if not file.match("train/*.conllu") or number % 10 == 0:
            assert_same(output / file, data / file)


def test_the_licence_is_shown_before_a_missing_file_stops_the_run(fetch, originals, server, output):
    server.files = {path: file for path, file in server.files.items() if file.name != "b.conll"}
    code, out, error = fetch("pcc")
    assert (code, error.count("\n")) == (2, 1)
    assert "NOT FOR COMMERCIAL USE" in out
    assert "coreference-conll/b.conll: the server answers 404" in error
    assert not (output / "pcc").exists()


def test_a_file_with_the_wrong_checksum_is_not_kept(fetch, originals, output):
    (originals / "sources/grimm/tale.txt").write_text("Ein anderes Märchen.", encoding="utf-8")
    code, _, error = fetch("grimm")
    assert (code, files_in(output, ".")) == (2, [])
    assert "(1).txt: wrong checksum" in unquote(error)


def test_an_unreachable_server_is_named(fetch, originals):
    with socket.socket() as deaf:  # bound, so that the port is ours, but not listening
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        code, _, error = fetch("pcc", url=url)
    assert (code, error.count("\n")) == (2, 1)
    assert url in error
    assert "refused" in error


def test_an_interrupted_run_goes_on_where_it_stopped(fetch, originals, server, output):
    server.breaks_off = "b.conll"
    code, _, error = fetch("grimm", "pcc")
    assert (code, (output / "pcc").exists()) == (2, False)
    assert "run the command again" in error
    server.breaks_off, server.asked = (), []
    assert fetch("grimm", "pcc")[0] == 0
    assert [path.rpartition("/")[2] for path in server.asked] == ["b.conll", "c.conll"]
    assert files_in(output, "pcc") == files_in(originals, "pcc")
    assert sorted(path.name for path in output.iterdir()) == ["grimm", "pcc", "sources"]


@pytest.mark.parametrize(
    "name", ["grimm/test/tale.conllu", "pcc/dev/a.conll", "sources/eltec/R1.xml.gz"]
)
def test_a_changed_file_is_never_overwritten(fetch, originals, output, name):
    fetch(*NAMES)
    (output / name).write_text("my corrections")
    code, _, error = fetch(*NAMES)
    assert (code, (output / name).read_text()) == (2, "my corrections")
    assert str(output / name) in error
    (output / name).unlink()
    assert fetch(*NAMES)[0] == 0
    assert_same(output / name, originals / name)


def test_the_index_lists_the_documents_of_all_runs(fetch, originals, output):
    index = "sources/index.tsv"
    fetch("grimm")
    assert "roman" not in (output / index).read_text(encoding="utf-8")
    fetch("novels")
    assert_same(output / index, originals / index)


def test_mistakes_in_the_command_stop_it_before_any_download(fetch, originals, server, output):
    assert "choose one of grimm, novels, gerdracor, pcc" in fetch("pcc", "droc")[2]
    assert "must start with https://" in fetch("pcc", url="my/mirror")[2]
    assert "is not valid" in fetch("pcc", url="http://")[2]
    assert (server.asked, output.exists()) == ([], False)


def test_labels_of_another_version_or_damaged_are_refused(fetch, originals):
    file = catalogue.BUNDLED / catalogue.LABELS_FILE
    file.write_bytes(lzma.compress(b'{"format_version": 2}'))
    assert "has format_version 2" in fetch("grimm")[2]
    file.write_bytes(file.read_bytes()[:-8])
    assert "labels.json.xz: damaged" in fetch("grimm")[2]


def test_the_recipe_refuses_labels_that_do_not_fit_their_source(originals, tmp_path):
    (originals / "sources/grimm/tale.txt").write_text("Frau Möwe rief „geh“", encoding="utf-8")
    with pytest.raises(InputError, match="cannot be rebuilt"):
        write_resources(originals, tmp_path / "again")


def test_the_bundled_labels_are_small_and_hold_no_words():
    assert sum(file.stat().st_size for file in catalogue.BUNDLED.iterdir()) < 1_500_000
    copies = {
        source.copy
        for corpus in catalogue.read_catalogue(catalogue.BUNDLED).values()
        for source in corpus.sources
    }
    for text in catalogue.read_labels(catalogue.BUNDLED):
        numbers = json.dumps([value for key, value in vars(text.offsets).items() if key != "name"])
        assert '"' not in numbers
        assert text.copy in copies
