"""`data fetch` against a server on loopback: with corpora of our own making, and the real ones."""

import gzip
import json
import lzma
import os
import socket
import threading
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

import hybridcoref.corpora
from hybridcoref.core.errors import InputError
from hybridcoref.corpora import LABELS_FILE, read_catalogue, read_copy, read_labels
from hybridcoref.io import read_file
from recipes.corpora import content_of, write_resources

NAMES = ("droc", "grimm", "tales", "novels", "books", "modern", "gerdracor", "pcc")


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(path := unquote(self.path))
        if self.server.refusals:
            status, wait = self.server.refusals.pop(0)
            self.send_response(status)
            if wait:
                self.send_header("Retry-After", wait)
            self.end_headers()
            return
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
        server.refusals = []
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
    for corpus in read_catalogue(hybridcoref.corpora.BUNDLED).values():
        for source in corpus.sources:
            path = "/".join(["", *corpus.home_of(source), source.path])
            server.files[path] = folder / source.copy


def article(text):
    return json.dumps({"annotations": [{"text": "Die Bahn"}], "originalText": text}).encode()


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
    """Tiny corpora, which the recipe has catalogued and the server offers."""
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
    write(
        "data/droc/index.tsv",
        "document\tsplit\tpath_in_source_repository\ndroc-deich\tdev\txml/Am Deich.xmi.xml\n",
    )
    write("data/droc/dev/droc-deich.xml.gz", gzip.compress(tei.encode()))
    header = "document\tsplit\ttitle\trepository\tcommit\tpath\tlines\n"
    write("data/books/index.tsv", f"{header}buch\tdev\tAm Deich\ta/b\tc1\tlevel1/R1.xml\t\n")
    write("data/books/dev/buch.conllu.gz", gzip.compress(roman.replace("roman", "buch").encode()))
    write("data/books/dev-text/buch.txt.gz", gzip.compress(b"Jan & Gesa warten\n\nEbbe\n"))
    write("data/tales/index.tsv", f"{header}baer\ttrain\tDer Bär\td/e\tf2\t7-8.txt\t2-4\n")
    collection = "Die Sammlung\r\n_Bär_en[1] lief\r\ner\r\n\r\nEnde"
    write("data/sources/gutenberg/7-8.txt.gz", gzip.compress(collection.encode("latin-1")))
    bear = document("baer", "Bären lief er/Entity=(e1-person-1)", "Ende")
    write("data/tales/train/baer.conllu.gz", gzip.compress(bear.encode()))
    rows = "bahn\ttest\tStreik?\tg/h\ti3\t1 - Streik?.json\t\nzug\tdev\tZug\tj/k\tl4\tZug.txt\t\n"
    write("data/modern/index.tsv", header + rows)
    for split, name in (("test", "bahn"), ("dev", "zug")):
        report = document(name, "Die/Entity=(e1 Bahn/Entity=e1) fährt", "Sie/Entity=(e1) hält")
        write(f"data/modern/{split}/{name}.conllu.gz", gzip.compress(report.encode()))
    text = "Berlin – Die Bahn fa\u0308hrt\n\n== Halt\n\nSie hä\u00adlt\nQuellen"
    write("data/sources/modern/bahn.json.gz", gzip.compress(article(text)))
    write("data/sources/modern/zug.txt.gz", gzip.compress(text.encode()))
    write_resources(tmp_path / "data", tmp_path / "resources")
    monkeypatch.setattr("hybridcoref.corpora.BUNDLED", tmp_path / "resources")
    publish(server, tmp_path / "data")
    return tmp_path / "data"


def files_in(folder, *names):
    found = (file for name in names for file in (folder / name).rglob("*") if file.is_file())
    return sorted(file.relative_to(folder) for file in found)


def assert_same(built, original):
    if ".conllu" not in built.suffixes:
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


def test_the_real_corpora_come_back_the_same(fetch, server, data, output, monkeypatch, write):
    """Of each corpus a sample. With HYBRIDCOREF_EVERY_FILE=1 all of it, which takes minutes."""
    publish(server, data)
    if not (is_whole := bool(os.environ.get("HYBRIDCOREF_EVERY_FILE"))):
        keep_a_sample(monkeypatch)
    # The sources of `modern` are not at hand, so its own texts stand in for them.
    modern = read_catalogue(hybridcoref.corpora.BUNDLED)["modern"]
    for source in modern.sources:
        copy = Path(source.copy).with_suffix("")
        text = read_file(*data.glob(f"modern/*/{copy.stem}.*"))[0].document.text
        stand_in = write(copy.name, article(text) if copy.suffix == ".json" else text)
        server.files["/".join(["", *modern.home_of(source), source.path])] = stand_in
    assert fetch(*NAMES)[0] == 0
    files = [file for file in files_in(output, ".") if not file.is_relative_to("sources/modern")]
    assert {file.parts[0] for file in files} == {*NAMES, "sources"}
    if is_whole:
        assert {*files} == {*files_in(data, *NAMES, "sources")} - {Path("books/casts.tsv")}
    for file in files:
        if is_whole or file.name != "index.tsv":
            assert_same(output / file, data / file)


def keep_a_sample(monkeypatch):
    """Every twentieth text, and the tales whose sources have marks that they leave out."""
    corpora = read_catalogue(hybridcoref.corpora.BUNDLED)
    labelled = read_labels(hybridcoref.corpora.BUNDLED)
    texts = [text for text in labelled if text.corpus == "tales" and text.offsets.omitted]
    for name, corpus in corpora.items():
        texts += [text for text in labelled if text.corpus == name][::20]
        copies = {text.copy for text in texts}
        sources = [source for source in corpus.sources if source.copy in copies]
        corpora[name] = replace(corpus, sources=sources or corpus.sources[::20])
    monkeypatch.setattr("hybridcoref.corpora.read_catalogue", lambda _: corpora)
    monkeypatch.setattr("hybridcoref.corpora.read_labels", lambda _: texts)


def test_the_licence_is_shown_before_a_missing_file_stops_the_run(fetch, originals, server, output):
    server.files = {path: file for path, file in server.files.items() if file.name != "b.conll"}
    code, out, error = fetch("pcc")
    assert (code, error.count("\n")) == (2, 1)
    assert "NOT FOR COMMERCIAL USE" in out
    assert "coreference-conll/b.conll: the server answers 404" in error
    assert not (output / "pcc").exists()


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the HTTP library would have slept."""
    waits = []
    monkeypatch.setattr(
        "urllib3.util.retry.time", SimpleNamespace(sleep=waits.append, time=lambda: 0)
    )
    return waits


def test_a_busy_server_is_given_the_time_that_it_asks_for(fetch, originals, server, waits):
    server.refusals = [(429, "70"), (503, formatdate(300, usegmt=True)), (502, None), (500, "soon")]
    code, _, error = fetch("pcc")
    assert (code, waits) == (0, [70, 300, 4, 8])
    assert "The server answers 429; trying again in 70 s" in error


def test_a_server_that_stays_busy_is_given_up(fetch, originals, server, waits):
    server.refusals = [(503, None)] * 9
    code, _, error = fetch("pcc")
    assert (code, len(server.asked), waits) == (2, 6, [2, 4, 8, 16])
    assert "503 Service Unavailable, 6 times; run the command again" in error


def test_a_catalogue_and_offsets_without_the_newer_keys_are_read(fetch, originals, output):
    newer = ("plain_splits", "is_packed", "has_index", "omitted", "checksums", "marks_phrases")

    def without_them(data):
        content = json.loads(data, object_hook=lambda d: {k: d[k] for k in d if k not in newer})
        return json.dumps(content).encode()

    listed, labels = (
        hybridcoref.corpora.BUNDLED / name for name in ("catalogue.json", "labels.json.xz")
    )
    listed.write_bytes(without_them(listed.read_bytes()))
    labels.write_bytes(lzma.compress(without_them(lzma.decompress(labels.read_bytes()))))
    assert fetch("grimm", "novels")[0] == 0
    assert files_in(output, "grimm", "novels") == files_in(originals, "grimm", "novels")


def test_a_file_with_the_wrong_checksum_is_not_kept(fetch, originals, output):
    (originals / "sources/grimm/tale.txt").write_text("Ein anderes Märchen.", encoding="utf-8")
    code, _, error = fetch("grimm")
    assert (code, files_in(output, ".")) == (2, [])
    assert "(1).txt: wrong checksum" in unquote(error)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (article("Die Bahn fährt\n\nSie steht"), "sentence 2 of bahn is not in it"),
        (b"<html>Please log in</html>", "it holds no article"),
        (b'{"originalText": null}', "it holds no article"),
    ],
)
def test_a_source_is_checked_by_its_sentences(fetch, originals, output, content, cause):
    (originals / "sources/modern/bahn.json.gz").write_bytes(gzip.compress(content))
    code, _, error = fetch("modern")
    assert (code, files_in(output, ".")) == (2, [])
    assert f"Streik?.json: wrong checksum: {cause}" in unquote(error)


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
    assert f"choose one of {', '.join(NAMES)}" in fetch("pcc", "tiger")[2]
    assert "must start with https://" in fetch("pcc", url="my/mirror")[2]
    assert "is not valid" in fetch("pcc", url="http://")[2]
    assert (server.asked, output.exists()) == ([], False)


def test_labels_of_another_version_or_damaged_are_refused(fetch, originals):
    file = hybridcoref.corpora.BUNDLED / LABELS_FILE
    file.write_bytes(lzma.compress(b'{"format_version": 2}'))
    assert "has format_version 2" in fetch("grimm")[2]
    file.write_bytes(file.read_bytes()[:-8])
    assert "labels.json.xz: damaged" in fetch("grimm")[2]


def test_the_recipe_refuses_labels_that_do_not_fit_their_source(originals, tmp_path):
    (originals / "sources/grimm/tale.txt").write_text("Frau Möwe rief „geh“", encoding="utf-8")
    with pytest.raises(InputError, match="cannot be rebuilt"):
        write_resources(originals, tmp_path / "again")


def test_the_bundled_labels_are_small_and_hold_no_words():
    assert sum(file.stat().st_size for file in hybridcoref.corpora.BUNDLED.iterdir()) < 2_000_000
    copies = {
        source.copy
        for corpus in read_catalogue(hybridcoref.corpora.BUNDLED).values()
        for source in corpus.sources
    }
    for text in read_labels(hybridcoref.corpora.BUNDLED):
        numbers = json.dumps([value for key, value in vars(text.offsets).items() if key != "name"])
        assert '"' not in numbers
        assert text.copy in copies
