import pytest

from hybridcoref.core import hashes
from hybridcoref.transfer.runs import code_digest

package_digest = hashes.package_digest.__wrapped__
modules_digest = hashes.modules_digest.__wrapped__


@pytest.fixture
def package(tmp_path, write, monkeypatch):
    write("toy/__init__.py", "")
    write("toy/top.py", "def late():\n    from toy import middle\n")
    write("toy/middle.py", "from toy.bottom import VALUE\n")
    write("toy/bottom.py", "VALUE = 1\n")
    write("toy/report/page.py", "")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(hashes, "_PACKAGE", tmp_path / "toy")


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("bottom.py", True),
        ("new/module.py", True),
        ("resources/words.yaml", True),
        ("report/page.py", False),
        ("__pycache__/top.pyc", False),
    ],
)
def test_every_file_counts_that_is_not_left_out(package, write, file, counts):
    before = package_digest(("report",))
    write(f"toy/{file}", "# changed")
    assert (package_digest(("report",)) != before) == counts


@pytest.mark.parametrize(("file", "counts"), [("bottom.py", True), ("report/page.py", False)])
def test_a_module_counts_with_all_that_it_imports(package, write, file, counts):
    before = modules_digest("toy.top")
    write(f"toy/{file}", "VALUE = 2")
    assert (modules_digest("toy.top") != before) == counts


def test_what_is_missing_is_never_hashed(package):
    with pytest.raises(FileNotFoundError, match="moved"):
        package_digest(("moved",))
    with pytest.raises(ModuleNotFoundError, match="moved"):
        modules_digest("toy.moved")


def test_each_job_of_an_experiment_has_its_own_hash():
    assert len(set(map(code_digest, ("network", "sieves", "merger", "scores")))) == 4
