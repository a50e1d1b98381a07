import csv
import json
import os
import shutil

import pytest

from hybridcoref.pipeline.api import Pipeline

SIEVES = ("--system", "sieves")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def resolve(run, corpus, out, monkeypatch):
    """Runs over the corpus, and gives the letters of the files that were resolved."""
    done, resolve_file = [], Pipeline.resolve_file

    def noting(self, path, **options):
        done.append(path.stem)
        return resolve_file(self, path, **options)

    def resolve(*options, inputs=(corpus,), format="json", code=0):
        done.clear()
        found, _, resolve.error = run(
            "resolve", *inputs, *SIEVES, "--format", format, "-o", out, *options
        )
        assert found == code, resolve.error
        return "".join(done)

    monkeypatch.setattr(Pipeline, "resolve_file", noting)
    return resolve


def documents_in(table):
    rows = csv.reader(table.read_text(encoding="utf-8-sig").splitlines()[1:], delimiter=";")
    return list(dict.fromkeys(row[0] for row in rows))


@pytest.mark.parametrize("format", ["json", "characters"])
def test_only_what_has_changed_is_redone(resolve, corpus, write, format):
    assert resolve(format=format) == "abcdef"
    assert "6/6 files" in resolve.error
    os.utime(corpus / "a.conllu")
    assert resolve("--no-cache", "--domain", "novel", format=format) == ""
    write("in/b.conllu", (corpus / "a.conllu").read_bytes())
    write("in/c.cast.yaml", "- Winter")
    assert resolve(format=format) == "bc"
    write("in/c.cast.yaml", "- Bruder")
    assert resolve(format=format) == "c"


def test_other_options_rules_or_another_version_redo_all(resolve, corpus, write, monkeypatch):
    one = {"inputs": [corpus / "a.conllu", corpus / "b.conllu"]}
    write("words.yaml", "lists: {witches: [Hexe]}")
    options = ["--rules", write("mine.yaml", "extends: words.yaml")]
    assert resolve(**one) == resolve(*options, **one) == "ab"
    write("words.yaml", "# a comment\nlists: {witches: [Hexe]}")
    assert resolve(*options, **one) == ""
    write("words.yaml", "lists: {witches: [Hexe, Alte]}")
    assert resolve(*options, **one) == "ab"
    options += ["--mode", "gold-mentions"]
    assert resolve(*options, **one) == "ab"
    monkeypatch.setattr("hybridcoref.pipeline.parts.version", lambda _: "99")
    assert resolve(*options, **one) == "ab"
    monkeypatch.setattr("hybridcoref.pipeline.parts.package_digest", lambda _: "other code")
    assert resolve(*options, **one) == "ab"


def test_a_missing_or_changed_output_is_made_again_and_the_change_is_kept(resolve, out, contents):
    resolve()
    first = contents(out)
    (out / "a.json").unlink()
    (out / "b.json").write_text("my corrections")
    assert resolve() == "ab"
    assert contents(out) == first
    (copy,) = (out / ".hybridcoref/replaced").glob("b.json.*")
    assert copy.read_text() == "my corrections"
    assert str(copy) in resolve.error


@pytest.mark.parametrize("damage", ["", "[]", '{"format_version": 1}', '{"format_version": null}'])
def test_a_damaged_record_loses_nothing(resolve, out, contents, damage):
    resolve()
    first = contents(out)
    min((out / ".hybridcoref/records").iterdir()).write_text(damage)
    assert len(resolve()) == 1
    assert contents(out) == first
    assert "replaced" not in resolve.error


def test_the_records_of_a_later_release_are_left_alone(resolve, write):
    write("out/.hybridcoref/records/a.record", json.dumps({"format_version": 2}))
    assert resolve(code=2) == ""
    assert "format_version 2" in resolve.error


def test_a_bad_file_does_not_stop_the_others(resolve, write, out, contents):
    write("in/aa.conllu", "1\tkaputt\n")
    write("in/c.cast.yaml", "- er")
    resolve(code=2)
    assert sorted(contents(out)) == [f"{name}.json" for name in "abdef"]
    heading, *failures = resolve.error.splitlines()[-3:]
    assert "2 of 7 files failed" in heading
    assert ["aa.conllu, line 1" in failures[0], "c.cast.yaml" in failures[1]] == [True, True]
    assert resolve(code=2) == "aac"


def test_nor_does_a_file_that_trips_us_up(resolve, out, contents, monkeypatch):
    from hybridcoref.batch import workers

    render = workers.render_bytes

    def tripping(results, *arguments, **style):
        return render(results, *arguments, **style) if results[0].document.name != "b" else [][0]

    monkeypatch.setattr(workers, "render_bytes", tripping)
    resolve(code=2)
    assert len(contents(out)) == 5
    assert "b.conllu: IndexError" in resolve.error


def test_an_error_of_all_files_stops_at_once(resolve, write):
    assert resolve("--rules", write("mine.yaml", "rules: 3"), code=2) == ""
    assert resolve("--cast", write("cast.yaml", "- er"), code=2) == "a"
    assert resolve.error.count("\n") == 1


def test_the_result_of_another_input_is_safe_from_a_later_run(resolve, corpus, write, out):
    resolve()
    first = (out / "a.json").read_bytes()
    other = write("other/a.conllu", (corpus / "b.conllu").read_bytes())
    assert resolve(inputs=[other], code=2) == ""
    assert f"is the result of {corpus / 'a.conllu'}" in resolve.error
    assert (out / "a.json").read_bytes() == first
    (out / "a.json").unlink()
    assert resolve(inputs=[other]) == "a"


def test_texts_may_be_moved_and_then_edited(resolve, corpus, tmp_path):
    resolve()
    moved = corpus.rename(tmp_path / "moved")
    assert resolve(inputs=[moved]) == ""
    shutil.copy(moved / "b.conllu", moved / "a.conllu")
    assert resolve(inputs=[moved]) == "a"


def test_results_beside_their_texts_are_no_texts(run, corpus, contents):
    for _ in range(2):
        assert run("resolve", corpus, *SIEVES, "--format", "json", "-o", corpus)[0] == 0
    assert len(contents(corpus)) == 12


def test_a_folder_gives_one_table_wherever_it_goes(resolve, run, corpus, out, contents, tmp_path):
    resolve(format="csv")
    assert list(contents(out)) == ["characters.csv"]
    assert documents_in(out / "characters.csv") == list("abcdef")
    assert run("resolve", corpus, *SIEVES, "-o", tmp_path / "x.csv")[0] == 0
    printed = run("resolve", corpus, *SIEVES, "--format", "csv")[1].encode()
    assert printed == (tmp_path / "x.csv").read_bytes() == contents(out)["characters.csv"]
    assert printed.count("\ufeff".encode()) == 1


def test_a_table_follows_its_folder(resolve, corpus, out):
    resolve(format="quotes")
    (out / "quotes.csv").unlink()
    (corpus / "c.conllu").unlink()
    shutil.copy(corpus / "a.conllu", corpus / "g.conllu")
    assert resolve(format="quotes") == "g"
    assert documents_in(out / "quotes.csv") == [*"abdef", "g/a"]


def test_a_table_keeps_the_rows_of_other_inputs(resolve, corpus, out):
    resolve(format="csv")
    resolve(inputs=[corpus / "a.conllu"], format="csv", code=2)
    assert "holds the result of" in resolve.error
    assert documents_in(out / "characters.csv") == list("abcdef")


def test_a_format_for_one_document_gives_a_file_for_each(resolve, run, corpus, write, out):
    a, b, c = ((corpus / f"{name}.conllu").read_bytes() for name in "abc")
    both = write("both/x.conllu", a + b + c)
    resolve(inputs=[both.parent], format="xmi")
    assert sorted(out.glob("x*")) == [out / f"x-{part}.xmi" for part in ("1-a", "2-b", "3-c")]
    write("both/x.conllu", a + c)
    resolve(inputs=[both.parent], format="xmi")
    assert sorted(out.glob("x*")) == [out / "x-1-a.xmi", out / "x-2-c.xmi"]
    for arguments in ([both, "-o", out / "y.xmi"], [both], [corpus]):
        code, printed, error = run("resolve", *arguments, *SIEVES, "--format", "xmi")
        assert (code, printed) == (2, "")
        assert "give a folder" in error


@pytest.mark.parametrize("command", [("resolve", *SIEVES), ("convert",)])
def test_the_suffix_of_a_folder_chooses_the_format_on_every_run(
    run, corpus, tmp_path, contents, command
):
    for _ in range(2):
        assert run(*command, corpus, "-o", tmp_path / "all.json")[0] == 0
        assert sorted(contents(tmp_path / "all.json")) == [f"{name}.json" for name in "abcdef"]


def test_a_suffix_that_is_no_format_is_only_part_of_a_folder_s_name(run, corpus, tmp_path):
    assert run("resolve", corpus, *SIEVES, "-o", tmp_path / "run.2")[0] == 0
    assert (tmp_path / "run.2/a.txt").is_file()


def test_the_result_of_a_text_that_is_gone_is_named_and_stays(resolve, corpus, out):
    resolve()
    (corpus / "a.conllu").unlink()
    resolve()
    assert f"a.conllu is gone, and its earlier result stays: {out / 'a.json'}" in resolve.error
    assert (out / "a.json").is_file()


def test_stale_results_leave_the_folder_and_are_kept(resolve, run, corpus, write, out, contents):
    resolve()
    before = contents(out)
    (corpus / "a.conllu").rename(corpus / "z.conllu")
    write("in/b.conllu", "1\tkaputt\n")
    write("in/c.cast.yaml", "- er")
    resolve(code=2)
    assert sorted(contents(out)) == [f"{name}.json" for name in "defz"]
    kept = contents(out / ".hybridcoref/replaced")
    assert sorted(kept.values()) == sorted(before[f"{name}.json"] for name in "abc")
    assert "b.conllu has failed, so its earlier result is moved to" in resolve.error
    assert run("convert", out, "-o", table := out.parent / "all.csv")[0] == 0
    assert documents_in(table) == [*"def", "z/a"]


def test_a_run_that_stops_early_withdraws_only_what_a_text_has_outdated(
    resolve, corpus, write, out, contents
):
    resolve()
    shutil.copy(corpus / "a.conllu", corpus / "f.conllu")
    resolve("--cast", write("cast.yaml", "- er"), code=2)
    assert sorted(contents(out)) == [f"{name}.json" for name in "abcde"]


def test_a_table_goes_when_its_only_text_fails(resolve, corpus, write, out, contents):
    one = {"inputs": [write("one/a.conllu", (corpus / "a.conllu").read_bytes()).parent]}
    resolve(format="csv", **one)
    table = (out / "characters.csv").read_bytes()
    write("one/a.conllu", "1\tkaputt\n")
    resolve(format="csv", code=2, **one)
    assert (contents(out), [*contents(out / ".hybridcoref/replaced").values()]) == ({}, [table])
