import os
import stat

import pytest

from hybridcoref.core.files import PrivateStore
from hybridcoref.parsing.parser import default_folder


@pytest.mark.parametrize("limit", [{"most_bytes": 35}, {"most_entries": 3}])
def test_what_was_used_longest_ago_goes(tmp_path, limit):
    store = PrivateStore(tmp_path, **limit)
    for age, key in enumerate("abc"):
        before = set(tmp_path.iterdir())
        store.put(key, key.encode() * 10)
        (file,) = set(tmp_path.iterdir()) - before
        os.utime(file, (age, age))
    assert store.get("a") == b"a" * 10
    store.put("d", b"d" * 10)
    assert [key for key in "abcd" if store.get(key)] == ["a", "c", "d"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_all_that_it_makes_is_private(tmp_path):
    PrivateStore(tmp_path / "program/entries").put("key", b"secret")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in sorted(tmp_path.rglob("*"))]
    assert modes == [0o700, 0o700, 0o600]


def test_the_tests_have_a_cache_of_their_own(tmp_path_factory):
    assert default_folder().is_relative_to(tmp_path_factory.getbasetemp())
